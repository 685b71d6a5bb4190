"""The rules that end a run."""

from dataclasses import dataclass
from math import inf
from numbers import Real

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError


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


NO_RULE = StopRule()
