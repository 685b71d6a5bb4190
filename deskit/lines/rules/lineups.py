"""Keeping entities in order: in a linked list, or in a pairing heap where one can overtake another."""

from __future__ import annotations

from typing import TYPE_CHECKING

from deskit.lines.stations import Entity, EntityLink, Lineup

if TYPE_CHECKING:
    pass


def add(lineup: Lineup, entity: Entity) -> None:
    if lineup.shape == "single":
        lineup.first = entity
    elif lineup.shape == "heap":
        entity.child = None
        if lineup.first:
            lineup.first = _joined(lineup.first, entity)
        else:
            lineup.first = entity
    else:
        entity.after = None
        if lineup.first:
            lineup.last.after = entity
            if lineup.shape == "list":
                entity.before = lineup.last
        else:
            lineup.first = entity
        lineup.last = entity


def remove(lineup: Lineup, entity: Entity) -> None:
    if lineup.shape == "single":
        lineup.first = None
    elif lineup.shape == "heap":
        _remove_from_heap(lineup, entity)
    elif lineup.shape == "queue" or entity is lineup.first:
        lineup.first = entity.after
    else:
        entity.before.after = entity.after
        if entity.after:
            entity.after.before = entity.before
        else:
            lineup.last = entity.before


def _remove_from_heap(lineup: Lineup, entity: Entity) -> None:
    """An entity's children are linked by `after`, and the first one's `before` is the parent."""
    children = _merged(entity.child)
    if entity is lineup.first:
        lineup.first = children
    else:
        if entity.before.child is entity:
            entity.before.child = entity.after
        else:
            entity.before.after = entity.after
        if entity.after:
            entity.after.before = entity.before
        if children:
            lineup.first = _joined(lineup.first, children)


def _joined(one: Entity, other: Entity) -> Entity:
    """Make one heap of two. The lowest rank goes first, and then the lowest turn."""
    if other.rank < one.rank or (other.rank == one.rank and other.turn < one.turn):
        parent, child = other, one
    else:
        parent, child = one, other
    child.before = parent
    child.after = parent.child
    if parent.child:
        parent.child.before = child
    parent.child = child
    return parent


def _merged(sibling: EntityLink) -> EntityLink:
    """Make one heap of a row of them: in pairs from the front, and then the pairs from the back."""
    pairs: EntityLink = None
    while sibling:
        pair = sibling
        sibling = pair.after
        if sibling:
            partner = sibling
            sibling = partner.after
            pair = _joined(pair, partner)
        pair.after = pairs
        pairs = pair
    whole = pairs
    if whole:
        pairs = whole.after
        while pairs:
            pair = pairs
            pairs = pair.after
            whole = _joined(whole, pair)
    return whole
