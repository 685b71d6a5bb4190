"""Finding who can leave a station, and by which way. A search leaves its answer in each station's `way`."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from deskit.kernel.errors import EventError
from deskit.lines.rules import units
from deskit.lines.stations import Entity, EntityLink, Leg, Station

if TYPE_CHECKING:
    from deskit.lines.engine import LineEngine


def front(station: Station) -> EntityLink:
    """Return the first who may leave now, if there is somewhere to go."""
    first = station.lineup.first
    if station.lines_up_on_entry and first and first.ready == inf:
        return None
    return first


def first_to_leave(run: LineEngine, station: Station) -> EntityLink:
    """Without a choice of ways, whatever stops the first entity stops them all."""
    if not station.tries_each:
        first = front(station)
        return first if first and is_found(run, station, first) else None
    entity = station.lineup.first
    while entity and not is_found(run, station, entity):
        entity = entity.after
    return entity


def is_found(run: LineEngine, station: Station, entity: Entity) -> bool:
    """Return whether the entity has an open way on from the station."""
    if run.floor.has_forks:
        run.floor.searches += 1
    return _leads_on(run, station, entity, station)


def find_again(run: LineEngine, station: Station, entity: Entity) -> None:
    """Put back the answer of a search that succeeded, since later ones may have written over it."""
    if len(station.legs) > 1 or station.legs[0].end.is_fork:
        is_found(run, station, entity)


def _leads_on(run: LineEngine, station: Station, entity: Entity, origin: Station) -> bool:
    if station.plan.split == "choice":
        if not entity.choices[station.index]:
            entity.choices[station.index] = 1 + _chosen(run, station, entity)
        chosen = station.branches[entity.choices[station.index] - 1]
        return _any_open(run, station, chosen, entity, origin)
    if station.plan.split == "round robin":
        return _in_turn(run, station, entity, origin)
    if station.plan.split == "shortest":
        return _shortest(run, station, entity, origin)
    return _any_open(run, station, station.legs, entity, origin)


def _chosen(run: LineEngine, station: Station, entity: Entity) -> int:
    position, count = run.value(station, station.plan.choice, entity), len(station.targets)
    if not 0 <= position < count:
        raise EventError(
            f"the split gives {position}, but the positions in to= run from 0 to {count - 1}", "subscript"
        )
    return int(position)


def _in_turn(run: LineEngine, station: Station, entity: Entity, origin: Station) -> bool:
    tried, is_open = 0, False
    while tried < len(station.targets) and not is_open:
        branch = station.branches[(station.turn + tried) % len(station.targets)]
        is_open = _any_open(run, station, branch, entity, origin)
        tried += 1
    return is_open


def _shortest(run: LineEngine, station: Station, entity: Entity, origin: Station) -> bool:
    """Of the open ways, take the one whose end holds fewest, and the first of those at a tie."""
    best, fewest = -1, 0
    for leg in station.legs:
        if (best < 0 or leg.end.count < fewest) and _is_open(run, leg.end, entity, origin):
            best, fewest = leg.position, leg.end.count
    if best < 0:
        return False
    station.way = best
    return True


def _any_open(run: LineEngine, station: Station, legs: list[Leg], entity: Entity, origin: Station) -> bool:
    if len(station.legs) == 1:
        return _is_open(run, legs[0].end, entity, origin)
    for leg in legs:
        if _is_open(run, leg.end, entity, origin):
            station.way = leg.position
            return True
    return False


def _is_open(run: LineEngine, end: Station, entity: Entity, origin: Station) -> bool:
    if end.is_fork:
        if end.searched != run.floor.searches and _leads_on(run, end, entity, origin):
            return True
        end.searched = run.floor.searches
        return False
    # An entity that is sent back to the component that it is in can have its own place again.
    if not end.needs:
        return end is origin or end.has_room
    may_ask = run.floor.is_handing_out or not end.group.is_contested
    return (end is origin or end.has_room) and may_ask and units.can_supply(run, end, entity)


def turn_away(run: LineEngine, station: Station, entity: Entity) -> None:
    """Count an entity for which every way was closed at the first full component on its favourite way."""
    if station.plan.split == "choice":
        chosen = station.branches[entity.choices[station.index] - 1]
        _turn_away_from(run, chosen[0], entity)
    elif station.plan.split == "round robin":
        favourite = station.branches[station.turn]
        _turn_away_from(run, favourite[0], entity)
    else:
        _turn_away_from(run, station.legs[0], entity)


def _turn_away_from(run: LineEngine, leg: Leg, entity: Entity) -> None:
    for station in (*leg.passed, leg.end):
        if not station.is_passage or station.kind == "Queue":
            station.turned_away += 1
            if run.clock >= run.warmup:
                station.turned_away_after_warmup += 1
            return
    turn_away(run, leg.end, entity)


def forget_choices(station: Station, entity: Entity) -> None:
    for chooser in station.choosers:
        entity.choices[chooser.index] = 0
