"""Welch's plot, with a cut-off and the interval that it leaves."""

from __future__ import annotations

from math import isfinite
from typing import TYPE_CHECKING

from markupsafe import Markup

from deskit.views.svg.axes import Axes, Scale, path, plot

if TYPE_CHECKING:
    import pandas as pd

    from deskit.analysis.output.intervals import Interval

# The widget's styles lay the handle over this same area.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 800, 240, 64, 776, 12, 200


def cutoff_plot(
    means: pd.Series,
    smoothed: pd.Series,
    until: float,
    cutoff: float,
    interval: Interval | None,
    exact: float | None,
) -> Markup:
    """The scale depends on the means alone, so that nothing moves but the cut-off and the interval."""
    ends = [0, means.min(), means.max() * 1.05, *([] if exact is None else [exact * 1.05])]
    axes = Axes(Scale([0, until], _LEFT, _RIGHT), Scale(ends, _BOTTOM, _TOP))

    def curve(series: pd.Series) -> str:
        return axes.line(point for point in series.items() if isfinite(point[1]))

    parts = [
        axes.area("dropped", (0, axes.y.low), (cutoff, axes.y.high)),
        axes.frame(str(means.index.name), str(means.name), axes.x.ticks(8)),
    ]
    if interval:
        parts += [
            axes.area("band", (cutoff, interval.low), (until, interval.high)),
            path("estimate", axes.line([(cutoff, interval.mean), (until, interval.mean)])),
        ]
    parts += [path("other", curve(means)), path("smooth", curve(smoothed))]
    if exact is not None:
        parts.append(path("exact", axes.line([(0, exact), (until, exact)])))
    description = f"The mean of {means.name} over time, with the part before {cutoff:g} left out"
    return plot(_WIDTH, _HEIGHT, description, *parts)
