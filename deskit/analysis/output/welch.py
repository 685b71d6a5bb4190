"""Welch's average of several runs, and the cut-off that MSER picks from it."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from deskit.analysis.output.series import Array
from deskit.analysis.output.settling import unsettled
from deskit.analysis.output.slices import Slice
from deskit.kernel import frozen
from deskit.kernel.display import view

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False, eq=False)
class WarmUp:
    """A figure's mean over several runs as it moves along, and the `cutoff` that MSER picks."""

    name: str
    axis: str
    """What `edges` and `cutoff` are measured in."""
    edges: Array
    totals: Array
    """A row for each run, and a column for each slice between two edges. So is `weights`."""
    weights: Array

    @property
    def means(self) -> pd.Series:
        """Each slice's mean over all the runs, by the slice's middle. NaN where nothing was tallied."""
        return self.smoothed(0)

    def smoothed(self, window: int) -> pd.Series:
        """Return Welch's moving average, of `window` slices on each side. It narrows at the ends."""
        at = np.arange(len(self.edges) - 1)
        reach = np.minimum(np.minimum(at, at[::-1]), min(frozen.whole(window, "window"), len(at)))
        totals, weights = (np.append(0, part.sum(axis=0).cumsum()) for part in (self.totals, self.weights))
        first, last = at - reach, at + reach + 1
        means = _ratio(totals[last] - totals[first], weights[last] - weights[first])
        middles = pd.Index((self.edges[:-1] + self.edges[1:]) / 2, name=self.axis)
        return pd.Series(means, index=middles, name=self.name)

    @property
    def cutoff(self) -> float:
        """The cut in the first half that leaves the smallest marginal standard error."""
        filled = np.flatnonzero(self.weights.sum(axis=0))
        means = _ratio(self.totals.sum(axis=0), self.weights.sum(axis=0))[filled]
        dropped = _mser(means)
        edge = self.edges[filled[dropped] if dropped else 0]
        # A count of observations stays whole, so that it can be a subscript.
        return int(edge) if self.edges.dtype.kind == "i" else float(edge)

    @property
    def dropped(self) -> int:
        """How many slices come before the cut-off."""
        return int(np.searchsorted(self.edges, self.cutoff))

    def estimates(self, dropped: int) -> Array:
        """Return each run's mean, leaving out that many slices at the start."""
        return _ratio(self.totals[:, dropped:].sum(axis=1), self.weights[:, dropped:].sum(axis=1))

    def plot(self, window: int = 5) -> Figure:
        """Return Welch's plot, smoothed over `window` slices on each side."""
        figure: Figure = view("welch_figure")(
            self.means, self.smoothed(window), self.cutoff, len(self.totals)
        )
        return figure

    def __repr__(self) -> str:
        whole, kept = (self.totals[:, d:].sum() / self.weights[:, d:].sum() for d in (0, self.dropped))
        runs = "one run" if len(self.totals) == 1 else f"{len(self.totals):,} runs"
        return (
            f"MSER cuts at {self.cutoff:.10g} of {self.edges[-1]:.10g}. Over {runs}, "
            f"the mean of {self.name} is {kept:.4g} after the cut, and {whole:.4g} with no cut."
        )


def doubt_about(found: WarmUp) -> str:
    """Return a reason not to trust the cut-off, or nothing if there is none."""
    slices = list(map(Slice, found.totals.sum(axis=0).tolist(), found.weights.sum(axis=0).tolist()))
    means = found.means.dropna().to_numpy()
    if words := unsettled(found.name, slices):
        return words
    if _mser(means) == len(means) // 2:
        return "MSER would cut half of the run, which is the most that it may. Run for longer."
    return ""


def _mser(means: Array) -> int:
    backwards = (means - means[-1])[::-1]
    kept = np.arange(1, len(means) + 1)
    squares = np.cumsum(backwards**2) - np.cumsum(backwards) ** 2 / kept
    # The last few points often agree by chance, so the search stops half way.
    scores = (squares / kept**2)[::-1][: len(means) // 2 + 1]
    rounding = (1e-9 * np.abs(means).max()) ** 2
    return int(np.argmax(scores <= scores.min() + rounding))


def _ratio(totals: Array, weights: Array) -> Array:
    return totals / np.where(weights > 0, weights, nan)
