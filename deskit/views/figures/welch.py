"""Welch's plot: the mean of several runs over time, with its moving average."""

from __future__ import annotations

from typing import TYPE_CHECKING

from deskit.kernel.errors import shortened
from deskit.views.numbers import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


def welch_figure(means: pd.Series, smoothed: pd.Series, cutoff: float, runs: int) -> Figure:
    from matplotlib import pyplot

    # Through pyplot, which is what makes a notebook draw it, but closed so that it is drawn only once.
    figure, axes = pyplot.subplots(figsize=(7.5, 3), layout="constrained")
    pyplot.close(figure)
    axes.plot(means.dropna(), color="#b0b0b0", lw=0.8, label=f"mean of {counted(runs, 'run')}")
    axes.plot(smoothed.dropna(), color="#1565c0", lw=2, label="moving average")
    axes.axvline(cutoff, color="#c62828", ls="--", label=f"MSER's cut-off, {cutoff:g}")
    axes.set_xlabel(means.index.name, parse_math=False)
    axes.set_ylabel(shortened(str(means.name), 36), parse_math=False)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
