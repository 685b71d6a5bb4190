"""Where a model's parts are drawn. Positions have no effect on a run, or on whether two models are equal."""

from collections.abc import Collection, Mapping, Sequence
from typing import Self

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, suggestion

GivenPositions = Mapping[str, Sequence[float]] | None

FURTHEST = 1_000_000


class Positions(frozen.Frozen[tuple[float, float]]):
    """The centre of each vertex or component that has a position, in pixels to the right and down."""

    @classmethod
    def of(cls, given: GivenPositions, parts: Collection[str]) -> Self:
        """Check what a user gave. Positions that come from another model lose the parts that have gone."""
        if isinstance(given, cls):
            return cls((name, point) for name, point in given.items() if name in parts)
        with located("Positions"):
            points = frozen.mapping(given, "positions")
            for name in points:
                if name not in parts:
                    raise ModelError(f"nothing is named {name}.{suggestion(name, parts)}")
            return cls((name, _point(name, point)) for name, point in points.items())

    def renamed(self, old: str, new: str) -> Self:
        return type(self)((new if name == old else name, point) for name, point in self.items())


def _point(name: str, given: object) -> tuple[float, float]:
    numbers = [frozen.number(each) for each in frozen.sequence(given, f"the position of {name}")]
    if len(numbers) != 2 or max(map(abs, numbers)) > FURTHEST:
        raise ModelError(
            f"the position of {name} must be two numbers between {-FURTHEST:,} and {FURTHEST:,}, "
            f"such as [200, 50], but it is {frozen.describe(given)}."
        )
    return numbers[0], numbers[1]
