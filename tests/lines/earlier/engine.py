"""Running a line on the kernel. It has two kinds of event: an entity arrives, and an entity's time is up."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from math import inf, isclose
from typing import Any

from deskit.kernel import limits
from deskit.kernel.abilities import Observer
from deskit.kernel.engine import MODEL_FAILURES, NO_DEADLOCK
from deskit.kernel.errors import EventError, SimulationError, shortened
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.kernel.records import Change, Journal
from deskit.kernel.statistics import Tally
from deskit.kernel.streams import RanOut, Streams
from deskit.language import runtime
from deskit.language.scope import Scope
from deskit.language.workspace import WorkspaceEngine
from deskit.lines.components import Arrivals, Entry
from tests.lines.earlier.deadlock import deadlock_at
from tests.lines.earlier.handover import Handover, Way
from tests.lines.earlier.links import find_cycle
from tests.lines.earlier.plans import Formula, Plan
from tests.lines.earlier.stations import Entity, Moment, Station, Visit
from tests.lines.earlier.story import Note
from tests.lines.earlier.timetables import Due, thinned

# Lower than an arrival's, so that at a tie a place is freed before it is wanted.
COMPLETION_PRIORITY = 1

# What a run remembers for the screen. Beyond this, memory would grow with its length.
_ENTITIES_REMEMBERED, _VISITS_REMEMBERED = 40, 60
_STEPS_BETWEEN_TALLIES = 4096


class LineEngine(WorkspaceEngine):
    def __init__(
        self, scope: Scope, plans: Mapping[str, Plan], streams: Streams, invariants: Sequence[str]
    ) -> None:
        self.stations = {name: Station(plan) for name, plan in plans.items()}
        self._events = {
            f"{name}.{kind}": (self.stations[name], kind) for name in plans for kind in _events(plans[name])
        }
        super().__init__(scope, self._events, "fifo", streams)
        self.workspace.names.update((station.plan.python, station) for station in self.stations.values())
        self._attributes = [symbol for symbol in scope.symbols.values() if symbol.role == "attribute"]
        self._entity_names = [scope.symbols[name].python for name in ("number", "born")]
        self._entity_names += [symbol.python for symbol in self._attributes]
        formulas = (f for plan in plans.values() for f in plan.formulas())
        self._functions: dict[Formula, Observer] = {f: f.bound_to(self.workspace.names) for f in formulas}
        self._defaults = tuple(symbol.initial for symbol in self._attributes)
        self.invariants = {text: self.observer(text) for text in invariants}
        self._can_deadlock = bool(find_cycle(plans))
        if self._can_deadlock:
            self.invariants[NO_DEADLOCK] = lambda: not self.deadlock
        self.deadlock: tuple[str, ...] = ()
        self.entities_made = self._tickets = 0
        self.gone: deque[Entity] = deque(maxlen=_ENTITIES_REMEMBERED)
        self.visits_remembered = _VISITS_REMEMBERED
        self._handover = Handover(self, self._can_deadlock)
        self._touched: dict[Station, None] = {}
        self._doing: tuple[Station, Formula | None] | None = None
        try:
            for station in self.stations.values():
                if isinstance(station.plan.component, Arrivals):
                    self._book_arrival(station)
        except MODEL_FAILURES as error:
            failure = self.describe_failure(error)
            message = f"{failure}. This happened before the first step."
            raise failure.reworded(message, time=0.0, step=0) from None

    @property
    def tallies(self) -> dict[str, Tally]:
        self._catch_up_tallies()
        return self._tallies

    def _catch_up_tallies(self) -> None:
        """The stations collect their observations, since a tally takes many at once much faster."""
        for station in [station for station in self.stations.values() if station.times]:
            times, waits = self._tallies[f"{station.name}.time"], self._tallies.get(f"{station.name}.wait")
            has_work = station.plan.time and not station.is_passage
            # With no work to do, a stay is all wait, and one sum will do for both.
            are_twins = not has_work and waits == times
            times.extend(station.times)
            if are_twins:
                vars(waits).update(vars(times))
            elif waits:
                waits.extend(station.waits if has_work else station.times)
            station.times.clear()
            station.waits.clear()

    def execute(self, event: str, args: tuple[float, ...]) -> None:
        station, kind = self._events[event]
        before = self.variables() if self.journal else None
        if kind == "done":
            self._finish(station, station.inside[args[0]])  # type: ignore[index]
        else:
            if kind == "arrive":
                self._arrive(station)
            self._book_arrival(station)
        if self._can_deadlock:
            self._look_for_deadlock()
        if not self.steps % _STEPS_BETWEEN_TALLIES:
            self._catch_up_tallies()
        if self.journal and before:
            for name, value in self.variables().items():
                if value != before[name]:
                    self.journal.changed(Change(name, before[name], value))

    def _look_for_deadlock(self) -> None:
        if not self.deadlock:
            cycles = (deadlock_at(s, self.stations, self._handover) for s in self._touched if s.ready)
            self.deadlock = next(filter(None, cycles), ())
        self._touched.clear()

    def _arrive(self, source: Station) -> None:
        self.entities_made += 1
        source.made += 1
        entity = Entity(self.entities_made, self.clock, self._defaults, source.name, self.clock, self.clock)
        if self.is_shown:
            source.last_entry = Moment(self.clock, entity.number)
            self.tell("arrives", source.name, entity.number)
        if source.plan.changes:
            self._change(source, source.plan.changes, entity)
        if way := self._handover.open_route(entity):
            self.move("push", entity, way)
            self._handover.settle()
            return
        closed = tuple(self._handover.routes(entity))
        self.tell("lost", source.name, entity.number, closed)
        ahead = (self.stations[name] for name in closed[0][1:])
        full = next(station for station in ahead if not isinstance(station.plan.component, Entry))
        source.lost += 1
        full.turned_away += 1
        if self.clock >= self.warmup:
            source.lost_after_warmup += 1
            full.turned_away_after_warmup += 1
        source.activity, entity.fate = (self.clock, "lost one"), "lost"
        self.gone.append(entity)

    def _finish(self, station: Station, entity: Entity) -> None:
        if self.is_shown:
            self.tell("finishes", station.name, entity.number)
            station.activity = self.clock, "finished"
        if station.plan.changes:
            self._change(station, station.plan.changes, entity)
        station.add_up_time(self.clock, self.warmup)
        if self._can_deadlock:
            self._touched[station] = None
        self._make_ready(station, entity)
        self._handover.settle()

    def _make_ready(self, station: Station, entity: Entity) -> None:
        entry_turn = entity.ticket
        self._tickets = entity.ticket = self._tickets + 1
        entity.ready = self.clock
        if station.overtakes:
            rank = self._evaluate(station, station.plan.rank, entity) if station.plan.rank else 0
            if rank != rank:
                raise EventError("a rank of nan cannot be put in order", "arithmetic")
            station.line_up(entity, rank, entry_turn)
        else:
            station.ready.append((0, entry_turn, entity.number))
        self._handover.pushes.append((station, entity))

    def move(self, kind: str, entity: Entity, way: Way) -> None:
        """The entity leaves its station by a "push" or a "pull", and enters the one at the end of the way."""
        clock, warmup, source, end = self.clock, self.warmup, way.source, way.end
        if self.is_shown:
            self._remember(kind, entity, way)
        if not source.is_open:
            self._handover.pulls.append(source)
        if source.inside:
            source.release(entity.number, clock, warmup)
        source.left += 1
        if clock >= warmup:
            source.times.append(clock - entity.entered)
            if source.plan.time:
                source.waits.append(clock - entity.ready)  # type: ignore[operator]
        if not way.is_plain:
            self._pass_along(way)
        self._tickets = entity.ticket = self._tickets + 1
        entity.place, entity.entered, entity.choices = end.name, clock, ()
        if end.is_exit:
            self.exit(end, entity)
        else:
            if end.admit(entity, clock, warmup) > limits.LIST_ENTRIES:
                raise self.overflow(end)
            if end.plan.time:
                self.start(end, end.plan.time, entity)
            else:
                self._make_ready(end, entity)
        if source.ready:
            self._handover.pushes.append((source, None))

    def overflow(self, station: Station) -> EventError:
        self._doing = station, None
        return EventError(
            f"it holds {limits.LIST_ENTRIES:,} entities (limits.LIST_ENTRIES), and more keep coming",
            "limit",
            "LIST_ENTRIES",
        )

    def _pass_along(self, way: Way) -> None:
        """Count the entity through each passage, move each round robin on, and note who may be deadlocked."""
        for station, following in way.hops:
            if station.takes_turns:
                station.turn = (station.plan.targets.index(following.name) + 1) % len(station.plan.targets)
            if station.is_passage:
                station.left += 1
                if self.clock >= self.warmup:
                    station.times.append(0.0)
        if self._can_deadlock:
            self._touched[way.source] = self._touched[way.end] = None

    def start(self, station: Station, time: Formula, entity: Entity) -> None:
        entity.ready = None
        try:
            delay = self._evaluate(station, time, entity)
        except RanOut:
            return
        if self._grid:
            delay = self.streams.perturbation.rounded(delay)
        self.schedule(station.plan.done, (entity.number,), delay, COMPLETION_PRIORITY)
        if self.journal:
            self.tell("starts", station.name, entity.number, time=self.clock + delay)

    def exit(self, station: Station, entity: Entity) -> None:
        station.count += 1
        station.left += 1
        entity.ready, entity.fate = self.clock, "left"
        if self.clock >= self.warmup:
            station.times.append(self.clock - entity.born)
        if self.is_shown:
            self.tell("exits", station.name, entity.number, time=self.clock - entity.born)
            station.last_exit, station.activity = station.last_entry, (self.clock, "new exit")
            self.gone.append(entity)

    def _remember(self, kind: str, entity: Entity, way: Way) -> None:
        """Keep what the screen says of a move."""
        self.tell(kind, way.source.name, entity.number, (way.route,))
        if way.source.inside:
            visit = Visit(way.source.name, entity.entered, entity.ready, self.clock)
            entity.visits = (*entity.visits[-self.visits_remembered :], visit)
        for station, following in way.hops:
            station.last_exit = following.last_entry = Moment(self.clock, entity.number)
            station.activity = self.clock, "new exit"
            following.activity = self.clock, "new entry"

    def choose(self, station: Station, entity: Entity) -> int:
        """The position, among the station's targets, of the one that the entity must go to."""
        plan, count = station.plan, len(station.plan.targets)
        if plan.choice:
            position = self._evaluate(station, plan.choice, entity)
        else:
            self._doing = station, None
            position = self.streams[f"{station.name}.split"].discrete(range(count), plan.shares)
        if not 0 <= position < count:
            raise EventError(
                f"the split gives {position}, but the positions in to= run from 0 to {count - 1}", "subscript"
            )
        return int(position)

    def _book_arrival(self, source: Station) -> None:
        plan = source.plan
        if source.made >= plan.limit:
            return
        try:
            if plan.gaps:
                gap = self._evaluate(source, plan.gaps)
                if not 0.0 <= gap < inf:
                    raise EventError(
                        f"the gap is {gap:g}, but a gap must be finite and not negative", "delay"
                    )
                time, arrives = self.clock + gap, True
            else:
                time, arrives = self._next_arrival(source)
        except RanOut:
            return
        if time <= plan.until and time < inf:
            delay = time - self.clock if time > self.clock else 0.0
            self.schedule(
                plan.arrive if arrives else f"{source.name}.look", (), delay, DEFAULT_PRIORITY, time
            )
            if arrives and self.journal:
                self.tell("books", source.name, time=time)

    def _next_arrival(self, source: Station) -> Due:
        plan, now = source.plan, self.clock
        self._doing = source, None
        stream: Any = self.streams[source.name]
        if plan.timetable:
            return plan.timetable.after(now, source.made, stream)

        def rate_at(time: float) -> float:
            assert plan.rate
            self.clock = time
            try:
                return self._evaluate(source, plan.rate)
            finally:
                self.clock = now

        return thinned(rate_at, plan.peak, now, plan.until, stream)

    def _evaluate(self, station: Station, formula: Formula, entity: Entity | None = None) -> float:
        self._doing = station, formula
        if entity and formula.needs_entity:
            values = (entity.number, entity.born, *entity.attributes)
            self.workspace.names.update(zip(self._entity_names, values, strict=True))
        return self._functions[formula]()

    def _change(self, station: Station, changes: Formula, entity: Entity) -> None:
        self.workspace.passes = 0
        self._evaluate(station, changes, entity)
        old, new = entity.attributes, tuple([self.workspace.names[a.python] for a in self._attributes])
        entity.attributes = new
        if self.journal:
            told = zip((attribute.name for attribute in self._attributes), old, new, strict=True)
            self.tell("changes", station.name, entity.number, changes=tuple(c for c in told if c[1] != c[2]))

    def tell(self, *note: Any, **more: Any) -> None:
        """Add a Note to the step's story, if one is being kept."""
        if self.journal:
            self.journal.story.append(Note(*note, **more))

    def entities(self) -> list[Entity]:
        """Those in the line and those that went lately, by number."""
        inside = (entity for station in self.stations.values() for entity in station.inside.values())
        return sorted([*self.gone, *inside], key=lambda entity: entity.number)

    def find(self, number: int) -> Entity | None:
        inside = (station.inside.get(number) for station in self.stations.values())
        return next((entity for entity in (*inside, *self.gone) if entity and entity.number == number), None)

    def complaint(self, invariant: str, when: str = "") -> str:
        if invariant != NO_DEADLOCK:
            return super().complaint(invariant, when)
        cycle = shortened(" -> ".join(self.deadlock), 300)
        return f"Deadlock{when}: {cycle}. Each is full, and is waiting for room in the next."

    def describe_failure(self, error: BaseException) -> SimulationError:
        assert self._doing
        station, formula = self._doing
        title = station.plan.component.title
        return (
            self.failure_in(error, title, formula.tree, formula.source)
            if formula
            else runtime.failure(error, title)
        )

    def open_journal(self) -> Journal:
        journal = Journal()
        journal.story = []
        return journal

    def variables(self) -> dict[str, int]:
        stations = self.stations.items()
        return {f"{name}.{f}": getattr(s, f) for name, s in stations for f in s.plan.component.figures}

    def outputs(self) -> dict[str, Callable[[], Any]]:
        def attribute(position: int) -> list[float]:
            return [entity.attributes[position] for entity in self._leaving()]

        return {
            "the order of leaving": lambda: [entity.number for entity in self._leaving()],
            **{
                f"the {a.name} of those leaving": partial(attribute, n)
                for n, a in enumerate(self._attributes)
            },
        }

    def _leaving(self) -> list[Entity]:
        """Return those that left the line at the latest time at which any did, in order."""
        left = [entity for entity in self.gone if entity.fate == "left"]
        return [entity for entity in left if isclose(entity.entered, left[-1].entered)]

    def save_variables(self) -> tuple[Any, int]:
        stations = [station.save() for station in self.stations.values()]
        size = sum(100 + 30 * len(station.inside) for station in self.stations.values())
        return (stations, self.gone.copy(), self.entities_made, self._tickets, self.deadlock), size

    def restore_variables(self, saved: Any) -> None:
        stations, gone, self.entities_made, self._tickets, self.deadlock = saved
        self.gone = gone.copy()
        self._handover.forget()
        self._touched.clear()
        # In place, since translated code and the events refer to these very objects.
        for station, contents in zip(self.stations.values(), stations, strict=True):
            station.restore(contents)


def _events(plan: Plan) -> list[str]:
    if isinstance(plan.component, Arrivals):
        return ["arrive", "look"] if plan.rate else ["arrive"]
    return ["done"] if plan.time else []
