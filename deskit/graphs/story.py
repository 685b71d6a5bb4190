"""The story of one step of an event graph: what ran, what each condition saw, and what each edge did."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from deskit.kernel.future import Pending
from deskit.kernel.records import Change, Journal
from deskit.language.workspace import Readings, Workspace

# A step may make a million `*` calls. Their changes are all kept, but not their stories.
MOST_OCCURRENCES = 100
_MOST_EFFECTS_OF_A_LOOP = 6


@dataclass
class Branch:
    """An `if` among a vertex's changes."""

    condition: str
    held: bool
    readings: dict[str, float]


@dataclass
class Observation:
    tally: str
    value: float


@dataclass
class Loop:
    """A `for` among a vertex's changes, with what it came to in the end and not each pass."""

    counter: str
    values: str
    passes: int = 0
    broke_at: int | None = None
    """The counter's value, if `break` ended it."""
    effects: list[Change | Observation] = field(default_factory=list)
    untold: int = 0
    """How many more effects it had."""


@dataclass
class EdgeOutcome:
    """What became of one edge, which is `model.edges[edge]`."""

    edge: int
    held: bool = True
    readings: dict[str, float] = field(default_factory=dict)
    scheduled: Pending | None = None
    delay: float = 0.0
    cancelled: list[Pending] = field(default_factory=list)
    called: "Occurrence | None" = None


@dataclass
class Occurrence:
    """One vertex, run from the list or by a `*` edge."""

    vertex: str
    args: tuple[float, ...]
    effects: list[Change | Branch | Observation | Loop] = field(default_factory=list)
    outcomes: dict[int, EdgeOutcome] = field(default_factory=dict)

    def walk(self) -> list["Occurrence"]:
        """This occurrence and those nested in it, in the order in which they began."""
        called = (outcome.called for _, outcome in sorted(self.outcomes.items()))
        return [self, *(inner for call in called if call for inner in call.walk())]


class GraphJournal(Journal, Readings):
    """The `note` of the recording translation."""

    def __init__(self, workspace: Workspace) -> None:
        Journal.__init__(self)
        Readings.__init__(self)
        self._values: dict[str, Any] = workspace.variables()
        self._running: list[Occurrence] = []
        self._following: list[EdgeOutcome] = []
        self._begun = 0
        self._loop: Loop | None = None
        self._first_in_loop: dict[object, Change] = {}
        self._last_in_loop: dict[object, Change] = {}

    def begin(self, vertex: str, args: tuple[float, ...]) -> None:
        occurrence = Occurrence(vertex, args)
        self._begun += 1
        if not self._running:
            self.story = occurrence
        elif self._begun <= MOST_OCCURRENCES:
            self._following[-1].called = occurrence
        self._running.append(occurrence)
        self._following.append(EdgeOutcome(-1))

    def end(self) -> None:
        self._running.pop()
        self._following.pop()

    def did(self, name: str, value: float) -> None:
        # A temporary has no earlier value.
        change = Change(name, self._values.get(name, value), value)
        if name in self._values:
            self._values[name] = value
            self.changed(change)
        else:
            self._tell(change)

    def _tell(self, effect: Change | Observation) -> None:
        if self._loop is None:
            self._running[-1].effects.append(effect)
        elif len(self._loop.effects) < _MOST_EFFECTS_OF_A_LOOP:
            self._loop.effects.append(effect)
        else:
            self._loop.untold += 1

    def loop(self, counter: str, values: str, passes: Iterator[int]) -> Iterator[int]:
        self._loop = loop = Loop(counter, values)
        self._running[-1].effects.append(loop)
        for value in passes:
            loop.passes, loop.broke_at = loop.passes + 1, value
            yield value
        loop.broke_at = None

    def end_loop(self) -> None:
        for key, last in self._last_in_loop.items():
            super().changed(change := last._replace(old=self._first_in_loop[key].old))
            if change.entry is None and change.old != change.new:
                self._tell(change)
        self._loop, self._first_in_loop, self._last_in_loop = None, {}, {}

    def passed(self) -> None:
        """The parameters have been assigned. The arguments tell that part of the story already."""
        self._running[-1].effects.clear()

    def changed(self, change: Change) -> None:
        if self._loop is None:
            super().changed(change)
        else:
            # A loop can make a million changes, so they are merged only when it ends.
            self._first_in_loop.setdefault(key := (change.name, change.cell), change)
            self._last_in_loop[key] = change
        if self._loop is None or change.entry is not None:
            self._tell(change)

    def tallied(self, name: str, value: float) -> None:
        self._tell(Observation(name, value))

    def branch(self, condition: str, held: object) -> object:
        self._running[-1].effects.append(Branch(condition, bool(held), self._take_readings()))
        return held

    def test(self, edge: int, held: object) -> object:
        self._running[-1].outcomes[edge] = EdgeOutcome(edge, bool(held), self._take_readings())
        return held

    def follow(self, edge: int) -> None:
        self._following[-1] = self._running[-1].outcomes.setdefault(edge, EdgeOutcome(edge))

    def scheduled(self, pending: Pending, delay: float) -> None:
        super().scheduled(pending, delay)
        self._following[-1].scheduled, self._following[-1].delay = pending, delay

    def cancelled(self, removed: list[Pending]) -> None:
        super().cancelled(removed)
        self._following[-1].cancelled = removed

    def _take_readings(self) -> dict[str, float]:
        readings, self.readings = self.readings, {}
        return readings
