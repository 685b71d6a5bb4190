"""Running forward until a stop rule says so."""

from collections.abc import Callable
from dataclasses import dataclass
from math import inf
from numbers import Real

from deskit.kernel import frozen, limits
from deskit.kernel.engine import Engine
from deskit.kernel.errors import ModelError, SimulationError, unknown_name


def as_time(value: object, what: str) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < inf:
        raise ModelError(f"{what} must be a finite time, 0 or more, but it is {frozen.describe(value)}.")
    return float(value)


@dataclass(frozen=True)
class StopRule:
    """A run stops at the first of these that it meets. Steps and occurrences count from its start."""

    until: float | None = None
    steps: int | None = None
    vertex: str | None = None
    occurrence: int = 1
    condition: str | None = None

    def __post_init__(self) -> None:
        if self.until is not None:
            as_time(self.until, "until")
        if self.steps is not None:
            frozen.whole(self.steps, "steps")
        if self.vertex is not None:
            frozen.text(self.vertex, "The vertex to stop at")
        frozen.whole(self.occurrence, "The occurrence to stop at", least=1)


def advance(engine: Engine, rule: StopRule, after_step: Callable[[str], None]) -> str:
    """Take steps, testing the invariants after each, and say which part of the rule ended them."""
    return repeat(engine, rule, lambda: after_step(engine.step()))


def repeat(engine: Engine, rule: StopRule, move: Callable[[], None]) -> str:
    """The same, where `move` takes a step, or several in which nothing calls for a stop."""
    vertex, heap = rule.vertex, engine.future.heap
    if vertex is not None and vertex not in engine.occurrences:
        raise unknown_name(f"No vertex is named {vertex}.", vertex, engine.occurrences)
    condition = None if rule.condition is None else engine.observer(rule.condition)
    until = inf if rule.until is None else rule.until
    last_step = inf if rule.steps is None else rule.steps
    patience = limits.STEPS_WITHOUT_STOP_RULE if rule == StopRule() else inf
    broken = engine.broken_invariants()
    while engine.steps < last_step:
        if not heap:
            return "empty"
        if heap[0][0] > until:
            return "until"
        # A stuck clock is left to reach its own limit, whose message is the more useful one.
        if engine.steps >= patience and heap[0][0] > engine.clock:
            raise SimulationError(
                f"The run is still going after {patience:,} steps (limits.STEPS_WITHOUT_STOP_RULE). "
                "Give it a stop rule, such as until=100 or steps=1000.",
                kind="limit",
                name="STEPS_WITHOUT_STOP_RULE",
                time=engine.clock,
                step=engine.steps,
            )
        move()
        if engine.invariants:
            broken = check_invariants(engine, broken)
        if vertex is not None and engine.occurrences[vertex] >= rule.occurrence:
            return "vertex"
        if condition is not None and condition():
            return "condition"
    return "steps"


def check_invariants(engine: Engine, broken_before: list[str]) -> list[str]:
    """Raise if the last step broke an invariant that held before it. Return those still broken."""
    broken = engine.broken_invariants()
    for invariant in broken:
        if invariant not in broken_before:
            raise engine.invariant_error(invariant)
    return broken
