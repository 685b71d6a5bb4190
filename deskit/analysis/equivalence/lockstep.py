"""Running two models side by side, and comparing them at the end of each instant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any

from deskit.analysis.equivalence.observing import TOLERANCE, first_difference, values_of, watcher
from deskit.kernel.driver import single_steps
from deskit.kernel.engine import Engine
from deskit.kernel.errors import SimulationError
from deskit.kernel.perturbation import UNDISTURBED, Perturbation
from deskit.language.model import BaseModel

_MOST_STEPS_IN_AN_INSTANT = 20_000
# A model is taken to be going nowhere once it has used this many steps for each of the other's.
_MOST_STEPS_FOR_ONE = 200


def end_of_instant(time: float) -> float:
    return time + TOLERANCE * time


def next_time(engine: Engine) -> float:
    return engine.future.heap[0][0] if engine.future.heap else inf


@dataclass(frozen=True)
class Contender:
    """One side of a comparison: a model, what is observed of it, and how its run is disturbed."""

    model: BaseModel
    observe: Sequence[str]
    perturbation: Perturbation = UNDISTURBED


@dataclass(frozen=True)
class Divergence:
    """The first instant that two models end differently, or in which one of them fails."""

    seed: int
    time: float
    variable: str
    values: tuple[Any, Any]
    steps: tuple[int, int]
    """How many each had taken before that instant."""
    contenders: tuple[Contender, Contender]
    failure: str = ""
    failed: int = 1
    """Which of the two failed, if one did."""
    error: SimulationError | None = None
    """The error whose message is `failure`."""


class Runner:
    """Takes one side through its instants. A failure is kept in `error`, with its message in `failure`."""

    def __init__(self, contender: Contender, engine: Engine) -> None:
        self.engine, self.failure = engine, ""
        self.error: SimulationError | None = None
        self._watchers = [watcher(engine, text) for text in contender.observe]

    def run_through(self, time: float, most_steps: int) -> None:
        """Take every step up to that time, unless there are so many that the model seems to loop."""
        engine = self.engine
        last = min(most_steps, engine.steps + _MOST_STEPS_IN_AN_INSTANT)
        try:
            for _ in single_steps(engine, last, time):
                pass
            if engine.steps >= last and engine.future and next_time(engine) <= time:
                events = ", ".join(dict.fromkeys(single_steps(engine, engine.steps + 20)))
                raise SimulationError(
                    f"It has taken {last:,} steps to reach only time {engine.clock:.10g}, "
                    f"and seems to be in a loop through {events}.",
                    kind="stuck clock",
                    time=engine.clock,
                    step=engine.steps,
                )
        except SimulationError as error:
            self.error, self.failure = error, str(error)

    def values(self) -> list[Any]:
        return values_of(self._watchers)


def race(
    contenders: tuple[Contender, Contender],
    engines: Sequence[Engine],
    until: float,
    most_steps: float,
    report: Callable[[int, float], None] | None = None,
) -> Divergence | None:
    """Compare them up to a time, or until the first has taken so many steps. If both fail at once, raise.

    `report` is told the first one's step and the time after each instant.
    """
    a, b = (Runner(contender, engine) for contender, engine in zip(contenders, engines, strict=True))
    seed, time = a.engine.streams.seed, 0.0
    while time <= until and time < inf:
        before = a.engine.steps, b.engine.steps
        for runner, steps_of_the_other in zip((a, b), reversed(before), strict=True):
            runner.run_through(end_of_instant(time), _MOST_STEPS_FOR_ONE * (steps_of_the_other + 500))
        if a.error and b.error:
            raise a.error.reworded(f"Both models fail, with seed {seed}. The first says: {a.error}")
        if error := a.error or b.error:
            failed = 0 if a.error else 1
            return Divergence(seed, time, "", (None, None), before, contenders, str(error), failed, error)
        first, second = a.values(), b.values()
        if first != second:
            differences = map(first_difference, contenders[0].observe, first, second)
            if found := next(filter(None, differences), None):
                return Divergence(seed, time, found.name, (found.left, found.right), before, contenders)
        if report:
            report(a.engine.steps, time)
        if (a.engine.steps if a.engine.future else b.engine.steps) >= most_steps:
            break
        time = min(next_time(a.engine), next_time(b.engine))
    return None
