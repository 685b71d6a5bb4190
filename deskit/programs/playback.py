"""Moving through a program's record. Only a step past its end runs any of the program's code."""

import sys
from collections.abc import Callable, Iterator, Mapping
from math import inf
from typing import Any, Literal

from simpy import Environment

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, SimulationError, unknown_name
from deskit.kernel.future import FutureEventList
from deskit.kernel.records import Change, Step
from deskit.kernel.stopping import StopRule
from deskit.programs import internals
from deskit.programs.readings import reading
from deskit.programs.record import Frame, Record, Tables
from deskit.programs.recorder import Recorder


class Playback:
    """A recorded run at one of its steps. It is both the kernel's `Moment` and its `Movable`.

    With a `recorder`, it takes new steps when it is asked to go past the last. Without one, it only reads.
    """

    def __init__(self, record: Record, recorder: Recorder | None = None) -> None:
        self.record, self._recorder = record, recorder
        self.tables, self.steps = Tables(), 0
        self._future: FutureEventList | None = None
        self._seek(0)

    @property
    def engine(self) -> "Playback":
        self.catch_up()
        return self

    @property
    def frame(self) -> Frame:
        return self.record[self.steps]

    @property
    def clock(self) -> float:
        return self.frame.time

    @property
    def furthest(self) -> int:
        return self.record.last

    @property
    def latest(self) -> tuple[Any, ...]:
        return self.frame.taken or ()

    @property
    def occurrences(self) -> Mapping[str, int]:
        """The functions that have made processes. A run to one of them ends when one of those next runs."""
        return dict.fromkeys(self.record.functions, 0)

    @property
    def future(self) -> FutureEventList:
        if self._future is None:
            self._future = FutureEventList("fifo")
            self._future.heap += sorted(self.tables.events.values())
        return self._future

    @property
    def is_over(self) -> bool:
        return self._next_time() is None

    @property
    def is_at_a_new_mistake(self) -> bool:
        """Whether this step is the first to make some mistake at some line."""
        return any(self.record.mistakes[m.kind, m.place][0] == self.steps for m in self.frame.mistakes)

    def variables(self) -> Mapping[str, Any]:
        return self.tables.values

    def state(self) -> frozen.Frozen[Any]:
        return frozen.Frozen(self.tables.values.items())

    def observer(self, expression: str) -> Callable[[], float]:
        return reading(expression, self.record.series, self.tables.values, lambda: self.clock)

    def catch_up(self) -> None:
        """Take in what other code has done to the environment, such as starting another process."""
        if self._recorder and not self.record.ending:
            self._recorder.catch_up()
        self._seek(self.steps)

    def step(self) -> Step | None:
        self.catch_up()
        return self.last_record() if self._forward() else None

    def goto(self, step: int) -> None:
        """Go to that step, or to the end of the run. A step that has been dropped is refused."""
        self.catch_up()
        self._seek(max(self.record.first, min(step, self.record.last)))
        if step < self.record.first:
            raise ModelError(
                f"The steps before {self.record.first:,} have been dropped from the record, to keep it "
                "within limits.RECORD_BYTES. Run the program again to see them.",
                kind="limit",
                name="RECORD_BYTES",
            )
        while self.steps < step and self._forward():
            pass

    def advance(self, rule: StopRule) -> str:
        """Go forward until the rule is met, and say which part of it was.

        The rule's vertex is a function, a process's name, or a line, as "line 14" or "line 14 of FILE".
        """
        self.catch_up()
        condition = None if rule.condition is None else self.observer(rule.condition)
        if rule.vertex is not None:
            self._check_target(rule.vertex)
        while self.steps < (inf if rule.steps is None else rule.steps):
            if (time := self._next_time()) is None:
                return "empty"
            if rule.until is not None and time > rule.until:
                return "until"
            self._forward()
            if rule.vertex is not None and _involves(self.frame, rule.vertex):
                return "vertex"
            if condition and (value := condition()) and value == value:
                return "condition"
            if self.is_at_a_new_mistake:
                return "mistake"
        return "steps"

    def _check_target(self, target: str) -> None:
        """A process that has not been made yet can be run to, if the source has its function."""
        word = target.partition(" ")[0]
        sources = filter(None, self.record.sources.values())
        defined = {name for source in sources for name in source.functions}
        names = {process.name for process in self.tables.processes.values()}
        known = {*self.record.functions, *defined}
        if word != "line" and word.lower() not in map(str.lower, known) and target not in names:
            raise unknown_name(f"No process is named {target}.", target, sorted(known))

    def rewind(self, time: float) -> None:
        step = self.steps
        while step > self.record.first and self.record[step].time > time:
            step -= 1
        self._seek(step)

    def replay(self, first: int, last: int) -> Iterator[None]:
        for step in range(max(first, self.record.first), last + 1):
            self._seek(step)
            yield

    def last_record(self) -> Step | None:
        frame = self.frame
        if frame.taken is None:
            return None
        changes = tuple(Change(key, old, new) for table, key, old, new in frame.edits if table == "values")
        born = (key for table, key, old, _ in frame.edits if table == "events" and old is None)
        scheduled = tuple(self.tables.events[key] for key in born if key in self.tables.events)
        return Step(self.steps, frame.time, frame.taken.event, (), changes, scheduled, (), frame)

    def last_edit(self, table: str, key: object, latest: int) -> int:
        """Return the last step, up to `latest`, that changed that entry of the state, or 0."""
        for step in range(latest, self.record.first, -1):
            if any(edit[1] == key and edit[0] == table for edit in self.record[step].edits):
                return step
        return 0

    def _next_time(self) -> float | None:
        if self.steps < self.record.last:
            return self.record[self.steps + 1].time
        if self._recorder is None or self.record.ending:
            return None
        return self._recorder.env.peek() if internals.entries(self._recorder.env) else None

    def _forward(self) -> bool:
        if self.is_over:
            return False
        error = None
        if self._recorder and self.steps == self.record.last:
            error = self._recorder.step(self._recorder.env.step)
        self._seek(self.steps + 1)
        if self._recorder and self.record.is_full and self.steps == self.record.last:
            self.record.drop_the_oldest()
        if error and (failure := self.frame.failure):
            place = f"line {failure.place.line}" if failure.place else ""
            raise SimulationError(failure.message, place=place, time=self.clock, step=self.steps) from error
        return True

    def _seek(self, step: int) -> None:
        put, record = self.tables.put, self.record
        # The present step's edits are made again, since the recorder may have added to them.
        for forward in range(self.steps, step + 1):
            for table, key, _, new in record[forward].edits:
                put(table, key, new)
        for backward in range(self.steps, step, -1):
            for table, key, old, _ in reversed(record[backward].edits):
                put(table, key, old)
        self.steps, self._future = step, None


def _involves(frame: Frame, target: str) -> bool:
    if target.startswith("line "):
        return any(target in (f"line {at.line}", f"line {at.line} of {at.file}") for at in frame.lines)
    return any(target in (turn.name, turn.function) for turn in frame.turns)


def live_playback(env: Environment, printing: Literal["alone", "kept"]) -> Playback:
    """Start to record an environment, naming things after the variables of the code that asks."""
    recorder = Recorder(env, sys._getframe(), printing)
    return Playback(recorder.record, recorder)
