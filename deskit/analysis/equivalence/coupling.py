"""Making two models draw the same random numbers, even though they name or order their draws differently."""

from collections import Counter
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from deskit.kernel.engine import Engine
from deskit.kernel.streams import SeededStream
from deskit.kernel.variates import VARIATES


def renamed_streams(seed: int, names: Mapping[str, str]) -> Callable[[str], SeededStream | None]:
    """`names` maps this model's names for streams to the other model's."""

    def stream(name: str) -> SeededStream | None:
        family, bracket, index = name.partition("[")
        other = names.get(name) or (names[family] + bracket + index if family in names else None)
        return SeededStream.named(seed, 0, other) if other else None

    return stream


class DrawsByPurpose:
    """Stands in for every stream. A draw depends only on when it is made, and on its distribution.

    Two models that agree under these draws, but not under their own streams, differ only in how they draw.
    """

    def __init__(self, seed: int) -> None:
        self.engine: Engine | None = None
        self._seed, self._now = seed, ""
        self._asked: Counter[str] = Counter()

    def stream(self, _name: str) -> "DrawsByPurpose":
        return self

    def __getattr__(self, variate: str) -> Any:
        if variate not in VARIATES:
            raise AttributeError(variate)
        return partial(self._draw, variate)

    def _draw(self, variate: str, *parameters: Any) -> Any:
        # The digits are cut so that rounding errors do not count as differences.
        now = f"{self.engine.clock if self.engine else 0:.7g}"
        if now != self._now:
            self._now, self._asked = now, Counter()
        purpose = f"{variate}{[f'{p:.7g}' if isinstance(p, int | float) else list(p) for p in parameters]}"
        self._asked[purpose] += 1
        stream = SeededStream(f"{self._seed}/{now}/{purpose}/{self._asked[purpose]}")
        return getattr(stream, variate)(*parameters)
