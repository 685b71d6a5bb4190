"""Intervals for the differences between designs."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from deskit.analysis.output.intervals import Interval


def differences_figure(intervals: Mapping[Any, Interval], label: str) -> Figure:
    from matplotlib import pyplot

    # Through pyplot, which is what makes a notebook draw it, but closed so that it is drawn only once.
    figure, axes = pyplot.subplots(figsize=(7, min(9, 1 + 0.3 * len(intervals))), layout="constrained")
    pyplot.close(figure)
    axes.axvline(0, color="#444", lw=1, ls="--")
    for row, interval in enumerate(intervals.values()):
        colour, fill = ("#757575", "white") if 0 in interval else ("#1565c0", "#1565c0")
        axes.errorbar(
            interval.mean, row, xerr=interval.half_width, fmt="o", color=colour, mfc=fill, capsize=4
        )
    axes.set_yticks(range(len(intervals)), labels=[str(name) for name in intervals], parse_math=False)
    axes.set_ylim(len(intervals) - 0.4, -0.6)
    axes.set_xlabel(label, parse_math=False)
    axes.set_ylabel("design")
    return figure
