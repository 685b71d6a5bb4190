"""Data beside the distributions fitted to them: a histogram, and a Q-Q plot."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib import pyplot
from matplotlib.figure import Figure
from numpy.typing import NDArray

_MOST_BINS, _MOST_POINTS = 50, 500
_STYLES = [("-", "o"), ("--", "s"), (":", "^"), ("-.", "D")]


def fit_plot(values: NDArray[np.float64], unit: float, laws: Mapping[str, Any], label: str) -> Figure:
    """`laws` are scipy's frozen distributions. `unit` is what the values were rounded to, or 0."""
    figure, (left, right) = pyplot.subplots(1, 2, figsize=(9, 3.5), dpi=90, layout="constrained")
    pyplot.close(figure)  # or a notebook would show it twice, and keep it for ever
    edges = bin_edges(values, unit)
    heights, *_ = left.hist(values, edges, density=True, color="0.82", edgecolor="white")
    ordered, ranks = np.sort(values), _ranks(len(values))
    for (name, law), (dashes, marker) in zip(laws.items(), cycle(_STYLES)):
        grid = np.linspace(edges[0], edges[-1], 400)
        density = law.pmf(grid.round()) if hasattr(law, "pmf") else law.pdf(grid)
        left.plot(grid, density, dashes, label=name)
        quantiles = law.ppf((ranks + 0.5) / len(values))
        right.plot(quantiles, ordered[ranks], marker, markersize=3.5, fillstyle="none", label=name)
    right.plot(ordered[[0, -1]], ordered[[0, -1]], color="0.3", linewidth=1, label="a perfect fit")
    # Some densities are infinite at 0.
    left.set_ylim(0, min(left.get_ylim()[1], 1.6 * np.max(heights)))
    left.set(title="Histogram", ylabel="density")
    left.set_xlabel(label, parse_math=False)
    right.set_title("Q-Q plot")
    right.set_xlabel(f"fitted: {label}", parse_math=False)
    right.set_ylabel(f"data: {label}", parse_math=False)
    left.legend(fontsize="small")
    right.legend(fontsize="small")
    return figure


def bin_edges(values: NDArray[np.float64], unit: float) -> NDArray[np.float64]:
    """Each bin spans as many of the rounded values as the next, or the bars would look like a comb."""
    bins = int(np.clip(1.5 * np.sqrt(len(values)), 5, _MOST_BINS))
    if not unit:
        return np.linspace(values.min(), values.max(), bins + 1)
    places = round(np.ptp(values) / unit) + 1
    per_bin = -(-places // bins)
    return np.asarray(values.min() + unit * (per_bin * np.arange(-(-places // per_bin) + 1) - 0.5))


def _ranks(count: int) -> NDArray[np.int_]:
    """A large sample is thinned in the middle, and keeps its tails."""
    tail = np.geomspace(1, count, _MOST_POINTS // 4).astype(int) - 1
    return np.unique([*tail, *np.linspace(0, count - 1, _MOST_POINTS).astype(int), *(count - 1 - tail)])
