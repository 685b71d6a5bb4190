"""Running a student's model to the first instant that it ends otherwise than expected."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from deskit.analysis.equivalence.lockstep import Contender, Runner, end_of_instant, next_time
from deskit.analysis.equivalence.observing import first_difference
from deskit.kernel.engine import Engine, start
from deskit.kernel.errors import SimulationError
from deskit.kernel.perturbation import UNDISTURBED, Perturbation
from deskit.language.model import BaseModel

MOST_STEPS = 50_000

Recording = list[list[Any]]
"""A row for time 0 and for each instant that changes something: the time, and then each observed value."""


@dataclass(frozen=True)
class Run:
    """Everything that fixes a run, so that it can be made again."""

    model: BaseModel
    seed: int
    perturbation: Perturbation = UNDISTURBED

    def engine(self) -> Engine:
        return start(self.model, self.seed, 0, self.perturbation)

    def runner(self, observe: Sequence[str]) -> Runner:
        return Runner(Contender(self.model, observe, self.perturbation), self.engine())


@dataclass(frozen=True)
class Mismatch:
    """The instant at `time` went wrong. Its steps are those after `before`, up to `after`.

    `expected` has what each of `observe` should have been, and is None where an invariant should have held.
    `error` says why the model could not finish the instant, if it could not.
    """

    run: Run
    time: float
    before: int
    after: int
    observe: Sequence[str]
    expected: Sequence[Any] | None
    error: SimulationError | None = None


def record(run: Run, observe: Sequence[str], until: float, most_rows: float = inf) -> Recording:
    runner, rows, time = run.runner(observe), Recording(), 0.0
    while time <= until and time < inf and len(rows) < most_rows:
        runner.run_through(end_of_instant(time), MOST_STEPS)
        if runner.error:
            raise runner.error
        values = _rounded(runner.values())
        if not rows or values != rows[-1][1:]:
            rows.append([_rounded(time), *values])
        time = next_time(runner.engine)
    return rows


def _rounded(value: Any) -> Any:
    """The value to fewer digits than machines differ in, and more than the comparison needs."""
    if isinstance(value, list | tuple):
        return list(map(_rounded, value))
    return float(f"{value:.11g}") if isinstance(value, float) else value


def differences(
    observe: Sequence[str], expected: Sequence[Any], found: Sequence[Any]
) -> dict[str, tuple[str, Any, Any]]:
    """For each observed expression that is wrong: the element that differs, and its two values."""
    each = zip(observe, map(first_difference, observe, expected, _rounded(found)), strict=True)
    return {text: difference for text, difference in each if difference}


def against_recording(run: Run, observe: Sequence[str], until: float, rows: Recording) -> Mismatch | None:
    runner, time, row = run.runner(observe), 0.0, 0
    while time <= until and time < inf:
        before, limit = runner.engine.steps, end_of_instant(time)
        runner.run_through(limit, MOST_STEPS)
        while row + 1 < len(rows) and rows[row + 1][0] <= limit:
            row += 1
        if runner.error or differences(observe, rows[row][1:], runner.values()):
            return Mismatch(run, time, before, runner.engine.steps, observe, rows[row][1:], runner.error)
        time = min(next_time(runner.engine), rows[row + 1][0] if row + 1 < len(rows) else inf)
    return None


def against_invariant(run: Run, invariant: str, steps: int) -> Mismatch | None:
    runner = run.runner([invariant])
    while (time := next_time(runner.engine)) < inf and (before := runner.engine.steps) < steps:
        runner.run_through(end_of_instant(time), MOST_STEPS + steps)
        if runner.error or not runner.values()[0]:
            return Mismatch(run, time, before, runner.engine.steps, [invariant], None, runner.error)
    return None
