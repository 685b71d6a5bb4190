"""Finding entities that wait for each other, for room or for resources. A deadlock, once made, lasts."""

from collections.abc import Hashable, Iterable, Mapping
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

from deskit.kernel.errors import shortened
from deskit.lines.routes import leavers, riders, ways_on
from deskit.lines.rules.ways import front
from deskit.lines.stations import RIDING, Entity, Pool, Station
from deskit.lines.wiring import Floor

_MOST_WAITS_TOLD = 6


class Deadlock(NamedTuple):
    cycle: tuple[str, ...]
    reason: str


class Risks(NamedTuple):
    """Which kinds of deadlock a line's layout allows, so that no other is looked for."""

    over_room: bool
    over_units: bool


def risks_of(floor: Floor) -> Risks:
    waits_for: dict[Station | Pool, list[Station | Pool]] = {}
    holders = [station for station in floor.pushing if station]
    for station in holders:
        waits_for[station] = [s for s in station.ahead if floor.pulling[s.index] and s is not station]
    over_room = bool(cycle_in(waits_for))
    if not floor.seized:
        return Risks(over_room, False)
    for station in holders:
        waits_for[station] += [pool for s in station.ahead for pool, _ in s.needs if pool.is_seized]
    for pool in floor.seized:
        waits_for[pool] = [station for station, counts in holdings(floor, pool).items() if any(counts)]
    return Risks(over_room, bool(cycle_in(waits_for)))


def holdings(floor: Floor, pool: Pool) -> dict[Station, set[int]]:
    """Return, for each station, how many of the pool's units an entity in it might have seized."""
    found: dict[Station, set[int]] = {station: set() for station in floor.stations}
    unexplored = [(source, 0) for source in floor.sources]
    while unexplored:
        station, count = unexplored.pop()
        change = dict(station.needs).get(pool, 0) if station.kind == "Seize" else 0
        # A batch gives back only its first member's units.
        counts = {
            count + change - dict(station.releases).get(pool, 0),
            *([count] if floor.has_batches and station.releases else []),
        }
        for new in counts - found[station]:
            found[station].add(new)
            if 0 <= new <= pool.plan.units:
                door = station.side_door.targets if station.side_door else []
                unexplored += [(target, new) for target in (*station.targets, *door)]
    return found


def over_room(start: Station) -> Deadlock | None:
    """Return a cycle of full components that nothing can leave, if `start` is in one or waits for one."""
    waits_for: dict[Station, list[Station]] = {}
    unexplored = [start]
    while unexplored:
        station = unexplored.pop()
        if station in waits_for:
            continue
        if station.has_room or station.plan.patience:
            return None
        ready = list(leavers(station))
        # Work in hand may yet free a place, unless it is stuck behind the front of the line.
        if (station.busy or station.paused) and not (station.plan.order == "fifo" and ready):
            return None
        waits_for[station] = [way[-1] for entity in ready for way in ways_on(station, entity)]
        if station in waits_for[station]:
            return None
        unexplored += waits_for[station]
    cycle = tuple(station.name for station in cycle_in(waits_for))
    return Deadlock(cycle, "Each is full, and is waiting for room in the next.") if cycle else None


def over_units(floor: Floor) -> Deadlock | None:
    """Suppose that all who wait are stuck, and then let off any who could go on once the others have."""
    waits = _Waits(floor)
    stuck = set(waits.ends)
    while freed := {e for e in stuck if not all(waits.obstacles(e, end, stuck) for end in waits.ends[e])}:
        stuck -= freed
    reasons = {
        entity: {
            other: why for end in ends for other, why in waits.obstacles(entity, end, stuck).items() if other
        }
        for entity, ends in waits.ends.items()
        if entity in stuck
    }
    entities = cycle_in(reasons)
    if not entities:
        return None
    first = min(range(len(entities)), key=lambda at: entities[at].number)
    entities = (*entities[first:-1], *entities[: first + 1])
    cycle, sentences = [], []
    for entity, other in pairwise(entities):
        wanted, holder = reasons[entity][other]
        cycle += [f"#{entity.number}", wanted.name]
        words = (
            f"needs {wanted.name}, which #{holder.number} holds"
            if isinstance(wanted, Pool)
            else f"needs room in {wanted.name}, where #{holder.number} is"
        )
        behind = "" if holder is other else f", and that cannot move before #{other.number}"
        sentences.append(f"#{entity.number}, in {entity.place}, {words}{behind}.")
    return Deadlock((*cycle, cycle[0]), shortened(" ".join(sentences[:_MOST_WAITS_TOLD]), 600))


class _Waits:
    """Where each entity is trying to go, of those that units or room depend on."""

    def __init__(self, floor: Floor) -> None:
        self._floor = floor
        self.ends: dict[Entity, list[Station]] = {}
        unexplored = [holder for pool in floor.seized for holder in _seizers(pool)]
        while unexplored:
            entity = self._first_to_move(unexplored.pop())
            if entity and entity not in self.ends:
                self.ends[entity] = [way[-1] for way in ways_on(floor.stations[entity.at], entity)]
                unexplored += [
                    e for end in self.ends[entity] if not end.has_room for e in end.inside.values()
                ]

    def _first_to_move(self, entity: Entity) -> Entity | None:
        """Return who must move before this entity can, which may be itself, or None if time will do."""
        if entity.at == RIDING:
            inside = (e for station in self._floor.stations for e in station.inside.values())
            entity = next(leader for leader in inside if leader.rider and entity in riders(leader))
        station = self._floor.stations[entity.at]
        if station.plan.patience and entity.is_timed:
            return None
        if entity.ready == inf and not station.lines_up_on_entry:
            return None
        first = entity if station.plan.order == "any" else front(station)
        return first if first and not first.is_timed else None

    def obstacles(
        self, entity: Entity, end: Station, stuck: set[Entity]
    ) -> dict[Any, tuple[Station | Pool, Entity]]:
        """Return the stuck entities that keep the station closed for good, each with what it withholds."""
        if not end.has_room and end.index != entity.at:
            inside = {self._first_to_move(e): (end, e) for e in end.inside.values()}
            if inside.keys() <= stuck:
                return dict(inside) or {None: (end, entity)}
        for pool, count in end.needs:
            holders = [(self._first_to_move(holder), holder) for holder in _seizers(pool)]
            lost = [(first, (pool, holder)) for first, holder in holders if first in stuck]
            if pool.plan.units - len(lost) < count:
                return dict(lost)
        return {}


def _seizers(pool: Pool) -> list[Entity]:
    return [unit.holder for unit in pool.units if unit.holder and unit.is_seized]


def cycle_in(waits_for: Mapping[Any, Iterable[Hashable]]) -> tuple[Any, ...]:
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        return tuple(reversed(error.args[1]))
    return ()
