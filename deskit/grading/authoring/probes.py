"""Running a student's model to the first place where it departs from what is expected."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from deskit.analysis.equivalence.lockstep import (
    Contender,
    Runner,
    end_of_instant,
    first_difference,
    next_time,
)
from deskit.kernel.engine import start
from deskit.kernel.errors import DeskitError, SimulationError, shortened
from deskit.kernel.perturbation import UNDISTURBED, Perturbation
from deskit.kernel.records import Step
from deskit.kernel.timeline import Timeline
from deskit.language.model import BaseModel
from deskit.views.numbers import event_text
from deskit.views.scenes import scene_for

MOST_STEPS = 50_000
_STEPS_TO_SEARCH_BACK = 50
_SCRIPT_RAN_OUT = re.compile(r"the stream (\S+) has run out after .*?then='repeat'")

Recording = list[list[Any]]
"""A row for time 0 and for each instant that changes something: the time, and then each observed value."""


@dataclass(frozen=True)
class Run:
    """Everything that fixes a run, so that it can be made again."""

    model: BaseModel
    seed: int
    perturbation: Perturbation = UNDISTURBED

    def runner(self, observe: Sequence[str]) -> Runner:
        return Runner(
            Contender(self.model, observe, self.perturbation),
            start(self.model, self.seed, 0, self.perturbation),
        )


@dataclass(frozen=True)
class Slip:
    """Where a run went wrong: in the instant at `time`, which is the steps after `before`, up to `after`."""

    run: Run
    time: float
    before: int
    after: int
    subject: str
    message: str
    cause: str = ""
    """What to name if the question knows no misconception that fits."""


def record(run: Run, observe: Sequence[str], until: float, most_rows: float = inf) -> Recording:
    runner, rows, time = run.runner(observe), Recording(), 0.0
    while time <= until and time < inf and len(rows) < most_rows:
        runner.run_through(end_of_instant(time), MOST_STEPS)
        if runner.failure:
            raise SimulationError(runner.failure)
        values = _rounded(runner.values())
        if not rows or values != rows[-1][1:]:
            rows.append([_rounded(time), *values])
        time = next_time(runner.engine)
    return rows


def _rounded(value: Any) -> Any:
    """To fewer digits than machines differ in, and more than the comparison needs."""
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return float(f"{value:.11g}") if isinstance(value, float) else value


def against_recording(run: Run, observe: Sequence[str], until: float, rows: Recording) -> Slip | None:
    runner, time, row = run.runner(observe), 0.0, 0
    while time <= until and time < inf:
        before, limit = runner.engine.steps, end_of_instant(time)
        runner.run_through(limit, MOST_STEPS)
        if runner.failure:
            return failure(run, time, before, runner)
        while row + 1 < len(rows) and rows[row + 1][0] <= limit:
            row += 1
        values = _rounded(runner.values())
        if found := next(filter(None, map(first_difference, observe, rows[row][1:], values)), None):
            return mismatch(run, time, before, runner.engine.steps, *found)
        time = min(next_time(runner.engine), rows[row + 1][0] if row + 1 < len(rows) else inf)
    return None


def against_invariant(run: Run, invariant: str, steps: int) -> Slip | None:
    runner = run.runner([invariant])
    while (time := next_time(runner.engine)) < inf and (before := runner.engine.steps) < steps:
        runner.run_through(end_of_instant(time), MOST_STEPS + steps)
        if runner.failure:
            return failure(run, time, before, runner)
        if not runner.values()[0]:
            try:
                evidence = runner.engine.evidence(invariant)
            except Exception:  # the invariant has no value, as with a subscript out of range
                evidence = ""
            message = f"At time {time:.6g}, `{invariant}` should hold, but it does not{evidence}."
            return Slip(run, time, before, runner.engine.steps, invariant, message)
    return None


def failure(run: Run, time: float, before: int, runner: Runner) -> Slip:
    steps = min(runner.engine.steps, before + _STEPS_TO_SEARCH_BACK)
    # The script is the instructor's, so the advice to lengthen it is no use to a student.
    reason, overdrawn = _SCRIPT_RAN_OUT.subn(r"it draws from the stream `\1` too often", str(runner.failure))
    cause = (
        "An event happens too often. Look at the conditions and priorities of the edges into it."
        if overdrawn
        else "The model fails or loops when it is run."
    )
    return Slip(run, time, before, steps, "", f"Your model cannot go on. {reason}", cause)


def mismatch(run: Run, time: float, before: int, after: int, subject: str, expected: Any, found: Any) -> Slip:
    wanted, got = (shortened(f"{v:.6g}" if isinstance(v, float) else str(v), 60) for v in (expected, found))
    message = f"At time {time:.6g}, {subject} should be {wanted}, but in your model it is {got}."
    return Slip(run, time, before, after, subject, message)


class Inquest:
    """Replays a slip, to find the event to blame and to test what is true afterwards."""

    def __init__(self, slip: Slip) -> None:
        self.slip, run = slip, slip.run
        self._timeline = Timeline(start(run.model.replace(invariants=()), run.seed, 0, run.perturbation))
        self._suspects = self._find_suspects()
        self.culprit = self._suspects[-1] if self._suspects else None

    def _steps(self) -> Iterator[Step]:
        first = max(self.slip.before, self.slip.after - _STEPS_TO_SEARCH_BACK)
        self._timeline.engine.invariants.clear()
        self._timeline.goto(first)
        for _ in range(first, self.slip.after):
            yield self._timeline.replay_recorded()

    def _find_suspects(self) -> list[Step]:
        """The instant's last event to touch what is wrong. If none did, all its events, which failed to."""
        steps = list(self._steps())
        words = set(re.findall(r"[\w.]+", self.slip.subject))
        guilty = [step for step in steps if any(change.name in words for change in step.changes)]
        return guilty[-1:] or steps

    def whereabouts(self) -> str:
        if not self.slip.subject:
            return ""
        if self.culprit is None:
            return "Your model has no event at that time."
        event = event_text(self.culprit.event, self.culprit.args)
        if (first := self._suspects[0]) is not self.culprit:
            since = f"step {first.number}, {event_text(first.event, first.args)}"
            return f"It goes wrong between {since}, and step {self.culprit.number}, {event}."
        return f"It goes wrong at step {self.culprit.number}, {event}."

    def explanation(self) -> str:
        scene = scene_for(self.slip.run.model)
        return str(scene.explanation(self._timeline.engine, self.culprit)) if self.culprit else ""

    def diagnosis(self, mistakes: str | Mapping[str, str], better_guess: str) -> str:
        """The first misconception whose condition is true at the slip. One with no condition is a guess."""
        for mistake, condition in ({mistakes: ""} if isinstance(mistakes, str) else mistakes).items():
            try:
                if self._timeline.engine.observer(condition)() if condition else self.slip.subject:
                    return mistake if condition else better_guess or mistake
            except DeskitError:
                continue
        return self.slip.cause
