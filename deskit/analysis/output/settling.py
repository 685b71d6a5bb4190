"""The warning that a figure is still on the move at the end of a run, and so has no long-run mean in it."""

from collections.abc import Sequence
from itertools import pairwise
from math import isfinite, sqrt
from statistics import fmean, stdev

from deskit.analysis.output.slices import Slice, grouped
from deskit.kernel.errors import shortened

PARTS = 20

_FEWEST_PARTS = 8
_STANDARD_ERRORS = 2.5
_ROUNDING = 1e-9


def unsettled(name: str, slices: Sequence[Slice]) -> str:
    """The warning's words, or nothing if the slices, which are in order of time, show no lasting drift.

    It tests the changes from one part of the run to the next. Those of a queue that settles cancel out
    however slowly it moves, whereas a fitted slope would take any long excursion for a trend.
    """
    means = [part.mean for part in grouped(slices, PARTS) if part.weight]
    if len(means) < _FEWEST_PARTS or not all(map(isfinite, means)):
        return ""
    changes = [after - before for before, after in pairwise(means)]
    drift, late_drift = fmean(changes), fmean(changes[len(changes) // 2 :])
    noise = max(stdev(changes) / sqrt(len(changes)), _ROUNDING * max(map(abs, means)))
    # A rise that has flattened out is only a warm-up.
    if abs(drift) <= _STANDARD_ERRORS * noise or late_drift / drift < 0.4:
        return ""
    cause = "Check that the load is below 1. If it is, run for longer." if drift > 0 else "Run for longer."
    return (
        f"The figure {shortened(name)} does not settle. It {'rises' if drift > 0 else 'falls'} from about "
        f"{_brief(means[0])} to {_brief(means[-1])} and is still going, so its mean is no estimate of a "
        f"steady state. {cause}"
    )


def _brief(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
