"""When the next entity arrives. A timetable never changes: it works from the clock and the count so far."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import inf
from typing import NamedTuple

from deskit.kernel.errors import EventError
from deskit.kernel.variates import Variates

# A rate may stay at 0 for ever, so thinning gives the clock back after this many candidates.
_MOST_CANDIDATES = 10_000


class Due(NamedTuple):
    time: float
    arrives: bool = True
    """False if nobody comes then, and the timetable is to be asked again."""


NEVER = Due(inf)


class Listed:
    def __init__(self, times: Sequence[float]) -> None:
        self.times = sorted(map(float, times))

    def after(self, clock: float, made: int, stream: Variates) -> Due:
        return Due(self.times[made]) if made < len(self.times) else NEVER


class Counted:
    """So many arrivals in each block of time."""

    def __init__(self, counts: Sequence[int], block: float, at_random: bool) -> None:
        self.counts, self.block, self.at_random = counts, block, at_random
        self._totals = list(accumulate(counts))

    def after(self, clock: float, made: int, stream: Variates) -> Due:
        at = bisect_right(self._totals, made)
        if at == len(self.counts):
            return NEVER
        start, count, remaining = at * self.block, self.counts[at], self._totals[at] - made
        if not self.at_random:
            return Due(start + (count - remaining + 1) * self.block / (count + 1))
        # The earliest of the remaining arrivals, each uniform over what is left of the block.
        since = max(clock, start)
        return Due(since + max(0.0, start + self.block - since) * (1 - stream.random() ** (1 / remaining)))


class Stepped:
    """A Poisson process whose rate is constant in each block, by inversion."""

    def __init__(self, rates: Sequence[float], block: float) -> None:
        self.rates, self.block = rates, block

    def after(self, clock: float, made: int, stream: Variates) -> Due:
        needed = stream.exponential(1)
        for at in range(int(clock // self.block), len(self.rates)):
            since = max(clock, at * self.block)
            expected = self.rates[at] * ((at + 1) * self.block - since)
            if expected > needed:
                return Due(since + needed / self.rates[at])
            needed -= expected
        return NEVER


def thinned(rate: Callable[[float], float], peak: float, clock: float, until: float, stream: Variates) -> Due:
    """Candidates come at the peak rate, and each is kept with probability rate / peak."""
    for _ in range(_MOST_CANDIDATES if peak else 0):
        clock += stream.exponential(1 / peak)
        if clock > until:
            return NEVER
        now = rate(clock)
        if not 0 <= now <= peak:
            raise EventError(
                f"the rate is {now:g} at time {clock:g}, but must be from 0 to the peak, {peak:g}"
            )
        if now == peak or stream.random() * peak < now:
            return Due(clock)
    return Due(clock, arrives=False) if peak else NEVER
