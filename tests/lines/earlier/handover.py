"""Push and pull: the only two ways in which an entity moves.

An entity that becomes ready is pushed to the next component, if that is open.
A component that opens pulls from those that feed it. Each move may make more
of both possible, so they are kept on lists and not made by recursion.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING

from tests.lines.earlier.stations import Entity, Station
from tests.lines.earlier.story import Route

if TYPE_CHECKING:
    from tests.lines.earlier.engine import LineEngine


@dataclass(frozen=True, slots=True)
class Way:
    """A route, with its stations looked up."""

    route: Route
    hops: tuple[tuple[Station, Station], ...]
    source: Station
    end: Station
    is_plain: bool
    """Whether it has no passage and no round robin, in a line that cannot deadlock."""


class Handover:
    def __init__(self, engine: LineEngine, can_deadlock: bool) -> None:
        self._can_deadlock = can_deadlock
        self._engine, self._stations = engine, engine.stations
        self.pushes: deque[tuple[Station, Entity | None]] = deque()
        """Stations that have someone ready, each with the entity if it has only just become so."""
        self.pulls: deque[Station] = deque()
        self._ways_differ = any(s.plan.shares or s.plan.choice for s in self._stations.values())
        # These three are filled in as they are needed, since a long row of passages makes them costly.
        self._ways: dict[Route, Way] = {}
        self._fixed_ways: dict[Station, list[Way] | None] = {}
        self._feeding: dict[Station, list[Station]] = {}

    def forget(self) -> None:
        self.pushes.clear()
        self.pulls.clear()

    def settle(self) -> None:
        """Move entities until none can. Pulls go first, so no newcomer takes a waiting entity's turn."""
        pulls, pushes = self.pulls, self.pushes
        while pulls or pushes:
            if pulls:
                self._pull(pulls.popleft())
                continue
            station, newly_ready = pushes.popleft()
            if station.ready and (leaver := self._first_to_leave(station)):
                entity, way = leaver
                self._engine.move("push", entity, way)
                if newly_ready and entity is not newly_ready:
                    pushes.append((station, newly_ready))
            elif self._engine.journal and newly_ready:
                self._tell_why_it_stays(station, newly_ready)

    def _tell_why_it_stays(self, station: Station, entity: Entity) -> None:
        if station.inside.get(entity.number) is not entity:
            return
        if entity in station.leavers():
            self._engine.tell("refused", station.name, entity.number, tuple(self.routes(entity)))
        elif entity.ready is not None:
            self._engine.tell("behind", station.name, entity.number)

    def _pull(self, station: Station) -> None:
        """Where lines merge, the entity that has been ready for longest comes first."""
        if not station.is_open:
            return
        if station not in self._feeding:
            self._feeding[station] = list(self._feeders(station))
        first, offers = None, 0
        for feeder in self._feeding[station]:
            if feeder.ready and (leaver := self._first_to_leave(feeder)):
                offers += 1
                if first is None or leaver[0].ticket < first[0].ticket:
                    first = leaver
        if first:
            entity, way = first
            self._engine.move("pull", entity, way)
            if station.is_open and (offers > 1 or way.end is not station):
                self.pulls.append(station)
        elif self._engine.journal and station.plan.time and station.capacity == station.count + 1:
            self._engine.tell("idle", station.name)

    def _first_to_leave(self, station: Station) -> tuple[Entity, Way] | None:
        # Without a choice of ways, whatever stops the first entity stops them all.
        if fixed := self._fixed_ways.get(station):
            for way in fixed:
                if way.end.is_open or way.end is station:
                    entity = station.front() if station.overtakes else station.inside[station.ready[0][2]]
                    return (entity, way) if entity else None
            return None
        for entity in station.leavers():
            if found := self.open_route(entity):
                return entity, found
            if not self._ways_differ:
                break
        return None

    def open_route(self, entity: Entity) -> Way | None:
        station = self._stations[entity.place]
        if station not in self._fixed_ways:
            is_fixed = self._has_no_choice(station)
            self._fixed_ways[station] = list(map(self._way, self.routes(entity))) if is_fixed else None
        for way in self._fixed_ways[station] or map(self._way, self.routes(entity)):
            # An entity that is sent back to the component that it is in can have its own place again.
            if way.end.is_open or way.end is station:
                return way
        return None

    def _way(self, route: Route) -> Way:
        if route not in self._ways:
            stations = [self._stations[name] for name in route]
            is_plain = len(route) == 2 and not stations[0].takes_turns and not self._can_deadlock
            self._ways[route] = Way(route, tuple(pairwise(stations)), stations[0], stations[-1], is_plain)
        return self._ways[route]

    def _has_no_choice(self, station: Station) -> bool:
        """Whether every entity that leaves it tries the same routes, in the same order."""
        unexplored, seen = [station], {station}
        while unexplored:
            here = unexplored.pop()
            if here.plan.shares or here.plan.choice or here.takes_turns:
                return False
            passages = {s for s in map(self._stations.__getitem__, here.plan.targets) if s.is_passage} - seen
            seen |= passages
            unexplored += passages
        return True

    def routes(self, entity: Entity) -> Iterator[Route]:
        """Where the entity would go next, in order of preference, looking through passages."""
        unexplored: list[Route] = [(entity.place,)]
        seen = set()
        while unexplored:
            route = unexplored.pop()
            station = self._stations[route[-1]]
            if len(route) > 1 and not station.is_passage:
                yield route
            elif station.name not in seen:
                seen.add(station.name)
                unexplored += [(*route, target) for target in reversed(self._targets(station, entity))]

    def _targets(self, station: Station, entity: Entity) -> tuple[str, ...]:
        plan = station.plan
        if plan.shares or plan.choice:
            if station.name not in dict(entity.choices):
                entity.choices += ((station.name, self._engine.choose(station, entity)),)
            return (plan.targets[dict(entity.choices)[station.name]],)
        if station.takes_turns:
            return plan.targets[station.turn :] + plan.targets[: station.turn]
        return plan.targets

    def _feeders(self, station: Station) -> Iterator[Station]:
        """The stations that hold entities for this one, looking back through passages."""
        names, seen = deque(station.plan.feeders), set()
        while names:
            feeder = self._stations[names.popleft()]
            if feeder.name not in seen:
                seen.add(feeder.name)
                if feeder.is_passage:
                    names += feeder.plan.feeders
                else:
                    yield feeder
