"""Ways to disturb a run from outside its model, in order to test the model."""

from collections.abc import Callable
from typing import Any, NamedTuple


class Perturbation(NamedTuple):
    grid: float = 0.0
    """If not 0, positive delays are rounded to a multiple of this, and never to 0, so that times tie."""
    stream: Callable[[str], Any] | None = None
    """Given a stream's name, it may return a stream to use instead. Scripts are left alone."""

    def rounded(self, delay: float) -> float:
        is_roundable = self.grid and 0 < delay < 2**52 * self.grid
        return max(1, round(delay / self.grid)) * self.grid if is_roundable else delay


UNDISTURBED = Perturbation()
