"""Looking at where entities would go, for explanations. Nothing here draws a number or changes anything."""

from collections.abc import Iterator
from heapq import heappop, heappush
from math import inf

from deskit.lines.rules.ways import front
from deskit.lines.stations import Entity, Station

Way = tuple[Station, ...]
"""A station, any passages that follow it, and the station at the end."""


def ways_on(station: Station, entity: Entity) -> Iterator[Way]:
    """Yield the entity's ways in order of preference. A split that is yet to choose gives all of its own."""
    unexplored: list[Way] = [(station,)]
    seen = set()
    while unexplored:
        way = unexplored.pop()
        here = way[-1]
        if len(way) > 1 and not here.is_passage:
            yield way
        elif here not in seen:
            seen.add(here)
            targets = here.targets[here.turn :] + here.targets[: here.turn]
            if here.plan.choice and (chosen := entity.choices.get(here.index)):
                targets = [targets[chosen - 1]]
            unexplored += [(*way, target) for target in reversed(targets)]


def way_found(station: Station) -> Way:
    """Return the way that the latest search from the station found open."""
    way = [station]
    while len(way) == 1 or way[-1].is_fork:
        leg = way[-1].legs[way[-1].way]
        way += [*leg.passed, leg.end]
    return tuple(way)


def leavers(station: Station) -> Iterator[Entity]:
    """Yield those who may leave now, if there is somewhere to go."""
    entity = front(station)
    while entity:
        yield entity
        entity = entity.after if station.plan.order == "any" and station.lineup.shape != "single" else None


def in_order_of_leaving(station: Station) -> Iterator[Entity]:
    """Yield all who are inside: those in its line from the front, and then the others as they entered."""
    if station.lineup.shape == "heap":
        yield from _by_rank(station.lineup.first)
    else:
        entity = station.lineup.first
        while entity:
            yield entity
            entity = None if station.lineup.shape == "single" else entity.after
    if not station.lines_up_on_entry and (station.busy or station.paused):
        yield from (entity for entity in station.inside.values() if entity.ready == inf)


def _by_rank(root: Entity | None) -> Iterator[Entity]:
    frontier = [(root.rank, root.turn, root)] if root else []
    while frontier:
        yield (entity := heappop(frontier)[2])
        child = entity.child
        while child:
            heappush(frontier, (child.rank, child.turn, child))
            child = child.after


def riders(leader: Entity) -> Iterator[Entity]:
    """Yield all that a batch carries, through any batches inside it."""
    unexplored = [leader.rider] if leader.rider else []
    while unexplored:
        yield (rider := unexplored.pop())
        unexplored += filter(None, (rider.next_rider, rider.rider))
