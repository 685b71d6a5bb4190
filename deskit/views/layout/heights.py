"""Choosing the height of each place in a row of columns, so that as many arrows as possible run level."""

from collections.abc import Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from math import inf
from statistics import fmean

from deskit.views.layout.columns import Place

_ROUNDS = 12


def set_heights(columns: Sequence[list[Place]]) -> None:
    """Set each place's `y`. Places that are joined by a level arrow form a block, and move together."""
    block = _blocks(columns)
    over: dict[int, list[tuple[int, float]]] = {number: [] for number in block.values()}
    under: dict[int, list[tuple[int, float]]] = {number: [] for number in over}
    linked: dict[int, list[int]] = {number: [] for number in over}
    for column in columns:
        for upper, lower in pairwise(column):
            room = upper.below + lower.above + _space_between(upper, lower)
            over[block[lower]].append((block[upper], room))
            under[block[upper]].append((block[lower], room))
    for place, own in block.items():
        linked[own] += [block[n] for n in place.left + place.right if block.get(n, own) != own]
    order = list(TopologicalSorter({own: [b for b, _ in them] for own, them in over.items()}).static_order())
    y: dict[int, float] = {}
    for own in order:
        y[own] = max((y[other] + room for other, room in over[own]), default=0)
    for turn in range(_ROUNDS):
        for own in order[:: 1 if turn % 2 else -1]:
            highest = max((y[other] + room for other, room in over[own]), default=-inf)
            lowest = min((y[other] - room for other, room in under[own]), default=inf)
            if linked[own]:
                y[own] = min(lowest, max(highest, fmean([y[other] for other in linked[own]])))
    for place, own in block.items():
        place.y = y[own]


def _space_between(upper: Place, lower: Place) -> float:
    if upper.box or lower.box:
        return 13
    # A label must be nearer to its own arrow than to any other.
    return (
        10 if upper.below or lower.above else 8 + 10 * any(n.box for n in set(upper.left) & set(lower.left))
    )


def _blocks(columns: Sequence[list[Place]]) -> dict[Place, int]:
    block = {place: number for number, place in enumerate(columns[0])}
    for column, following in pairwise(columns):
        level: list[tuple[Place, Place]] = []
        for left, right in sorted(((p, n) for p in column for n in p.right), key=_reluctance):
            if all((left.order - a.order) * (right.order - b.order) > 0 for a, b in level):
                level.append((left, right))
                block[right] = block[left]
        for place in following:
            block.setdefault(place, len(block))
    return block


def _reluctance(link: tuple[Place, Place]) -> tuple[bool, bool, float]:
    """Long arrows are made level first, then forward ones, and of a box's several arrows the middle one."""
    left, right = link
    own, fan = (right, left.right) if left.box else (left, right.left)
    forward = [place.order for place in fan if not place.is_backward] or [own.order]
    return bool(left.box or right.box), own.is_backward, abs(own.order - fmean(forward))
