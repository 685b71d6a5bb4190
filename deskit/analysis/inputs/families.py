"""The variates that can be fitted to data, each with scipy's name for it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, stats

Values = NDArray[np.float64]


class Family(NamedTuple):
    """Parameters are always those of the expression language, in its order."""

    distribution: Any
    in_scipy: Callable[..., tuple[float, ...]]
    estimate: Callable[[Values], Sequence[float]]
    """Exact for data that were not rounded, unless `search` is set."""
    search: bool = False
    positive: bool = False
    bounded: bool = False

    def law(self, parameters: Sequence[float]) -> Any:
        return self.distribution(*self.in_scipy(*parameters))


def _gamma(values: Values) -> tuple[float, float]:
    shape, _, scale = stats.gamma.fit(values, floc=0)
    return shape, scale


def _weibull(values: Values) -> tuple[float, float]:
    # The logarithm of a Weibull variate has Gumbel's distribution.
    location, scale = stats.gumbel_l.fit(np.log(values))
    return 1 / scale, np.exp(location)


def _triangular(values: Values) -> tuple[float, float, float]:
    least, most = values.min(), values.max()
    margin = (most - least) / np.sqrt(len(values))
    low = max(least - margin, 0) if least >= 0 else least - margin
    return low, np.clip(3 * values.mean() - low - most - margin, least, most), most + margin


FAMILIES = {
    "exponential": Family(stats.expon, lambda mean: (0, mean), lambda x: [x.mean()]),
    "gamma": Family(stats.gamma, lambda shape, scale: (shape, 0, scale), _gamma, positive=True),
    "weibull": Family(stats.weibull_min, lambda shape, scale: (shape, 0, scale), _weibull, positive=True),
    "lognormal": Family(
        stats.lognorm,
        lambda mu, sigma: (sigma, 0, np.exp(mu)),
        lambda x: stats.norm.fit(np.log(x)),
        positive=True,
    ),
    "normal": Family(stats.norm, lambda mean, sd: (mean, sd), stats.norm.fit),
    "uniform": Family(
        stats.uniform,
        lambda low, high: (low, np.nextafter(high - low, np.inf)),
        lambda x: (x.min(), x.max()),
        bounded=True,
    ),
    "triangular": Family(
        stats.triang,
        lambda low, mode, high: (np.divide(mode - low, high - low), low, high - low),
        _triangular,
        search=True,
        bounded=True,
    ),
    "poisson": Family(stats.poisson, lambda mean: (mean,), lambda x: [x.mean()]),
}


def most_likely(family: Family, values: Values, unit: float) -> tuple[Values, float]:
    """The parameters that make the values likeliest, and the log-likelihood.

    If `unit` is not 0, each value stands for all that would be rounded to it.
    """
    distinct, counts = np.unique(values, return_counts=True)
    dist, never_negative = family.distribution, distinct[0] >= 0

    def log_likelihood(parameters: Values) -> float:
        shape = family.in_scipy(*parameters)
        if family.bounded and never_negative and parameters[0] < 0:
            return -np.inf  # it is probably a time, and a delay cannot be negative
        if dist is stats.poisson:
            logs = dist.logpmf(distinct, *shape)
        elif unit:
            low, high = distinct - unit / 2, distinct + unit / 2
            # Far out in either tail, one of these two differences is lost to rounding.
            below = dist.cdf(high, *shape) - dist.cdf(low, *shape)
            above = dist.sf(low, *shape) - dist.sf(high, *shape)
            logs = np.log(np.maximum(below, above))
            logs = np.where(np.isneginf(logs), dist.logpdf(distinct, *shape) + np.log(unit), logs)
        else:
            logs = dist.logpdf(distinct, *shape)
        total = float(counts @ logs)
        return total if np.isfinite(total) else -np.inf

    start = np.array(family.estimate(np.where(values == 0, unit / 4, values) if family.positive else values))
    if dist is stats.poisson or not (unit or family.search):
        return start, log_likelihood(start)
    # Measured in these, every parameter matters about as much, whatever the data's units.
    if dist is stats.lognorm or dist is stats.norm:
        strides = np.full(2, start[1])
    else:
        strides = np.full(len(start), values.std()) if family.bounded else start
    moves = np.zeros(len(start))
    for size in (0.1, 0.01):  # a second search, as the first can stall at a corner
        simplex = moves + size * np.vstack([np.zeros(len(start)), np.eye(len(start))])
        moves = optimize.minimize(
            lambda moves: -log_likelihood(start + moves * strides) / len(values),
            moves,
            method="Nelder-Mead",
            options={"initial_simplex": simplex, "xatol": 1e-6, "fatol": 1e-9},
        ).x
    best = start + moves * strides
    is_zero = family.bounded & (np.abs(best) < 1e-5 * strides)
    return np.where(is_zero, 0, best), log_likelihood(best)
