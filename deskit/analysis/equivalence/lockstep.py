"""Running two models side by side, and comparing them at the end of each instant."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import inf, isclose
from typing import Any

from deskit.kernel.engine import Engine
from deskit.kernel.errors import SimulationError
from deskit.kernel.perturbation import UNDISTURBED, Perturbation
from deskit.language.model import BaseModel

# Two ways to write one formula can differ in the last digits, and those differences add up over a run.
TOLERANCE = 1e-9

_MOST_STEPS_IN_AN_INSTANT = 20_000
# A model is taken to be going nowhere once it has used this many steps for each of the other's.
_MOST_STEPS_FOR_ONE = 200


def end_of_instant(time: float) -> float:
    return time + TOLERANCE * time


def next_time(engine: Engine) -> float:
    return engine.future.heap[0][0] if engine.future.heap else inf


def watcher(engine: Engine, text: str) -> Callable[[], Any]:
    """Like the engine's observer, but the name of an array or a list gives its whole contents."""
    whole = engine.variables().get(text.strip())
    return whole.plain if hasattr(whole, "plain") else engine.observer(text)  # type: ignore[union-attr]


def first_difference(label: str, a: Any, b: Any) -> tuple[str, Any, Any] | None:
    """Where two values differ, down to the element. Reals are equal within the tolerance."""
    if a == b:
        return None
    if isinstance(a, list | tuple) and isinstance(b, list | tuple) and len(a) == len(b):
        found = (
            first_difference(f"{label}[{at}]".replace("][", ", "), *pair)
            for at, pair in enumerate(zip(a, b, strict=True))
        )
        return next(filter(None, found), None)
    are_reals = {type(a), type(b)} in ({float}, {int, float})
    if are_reals and (isclose(a, b, rel_tol=TOLERANCE, abs_tol=TOLERANCE) or (a != a and b != b)):
        return None
    return label, a, b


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


class Runner:
    def __init__(self, contender: Contender, engine: Engine) -> None:
        self.engine, self.failure = engine, ""
        self._watchers = [watcher(engine, text) for text in contender.observe]

    def run_through(self, time: float, most_steps: int) -> None:
        engine, heap = self.engine, self.engine.future.heap
        last = min(most_steps, engine.steps + _MOST_STEPS_IN_AN_INSTANT)
        try:
            while heap and heap[0][0] <= time:
                if engine.steps >= last:
                    events = ", ".join(dict.fromkeys(engine.step() for _ in range(20) if heap))
                    raise SimulationError(
                        f"It has taken {last:,} steps to reach only time {engine.clock:.10g}, "
                        f"and seems to be in a loop through {events}."
                    )
                engine.step()
        except SimulationError as error:
            self.failure = str(error)

    def values(self) -> list[Any]:
        return [_or_none(value) for value in self._watchers]


def _or_none(value: Callable[[], Any]) -> Any:
    try:
        return value()
    except SimulationError:
        return None


def race(
    contenders: tuple[Contender, Contender], engines: Sequence[Engine], until: float, most_steps: float
) -> Divergence | None:
    """Compare them up to a time, or until the first has taken so many steps. If both fail at once, raise."""
    a, b = (Runner(contender, engine) for contender, engine in zip(contenders, engines, strict=True))
    seed, time = a.engine.streams.seed, 0.0
    while time <= until and time < inf:
        before = a.engine.steps, b.engine.steps
        for runner, steps_of_the_other in zip((a, b), reversed(before), strict=True):
            runner.run_through(end_of_instant(time), _MOST_STEPS_FOR_ONE * (steps_of_the_other + 500))
        if a.failure and b.failure:
            raise SimulationError(f"Both models fail, with seed {seed}. The first says: {a.failure}")
        if a.failure or b.failure:
            return Divergence(
                seed, time, "", (None, None), before, contenders, a.failure or b.failure, int(not a.failure)
            )
        first, second = a.values(), b.values()
        if first != second:
            differences = map(first_difference, contenders[0].observe, first, second)
            if found := next(filter(None, differences), None):
                return Divergence(seed, time, found[0], found[1:], before, contenders)
        if (a.engine.steps if a.engine.future else b.engine.steps) >= most_steps:
            break
        time = min(next_time(a.engine), next_time(b.engine))
    return None
