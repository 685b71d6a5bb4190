"""Welch's plot: as a matplotlib figure, and as SVG with a cut-off and the interval that it leaves."""

from __future__ import annotations

from base64 import b64encode
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING

from markupsafe import Markup

from deskit.kernel.errors import shortened
from deskit.views.markup import tag
from deskit.views.numbers import counted

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from deskit.analysis.output.intervals import Interval

_HERE = Path(__file__).parents[1]
PLOT_CSS = (_HERE / "warm_up_plot.css").read_text(encoding="utf-8")

# warm_up.css lays the handle over this same area.
_WIDTH, _HEIGHT, _LEFT, _RIGHT, _TOP, _BOTTOM = 800, 240, 64, 776, 12, 200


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


def cutoff_plot(
    means: pd.Series,
    smoothed: pd.Series,
    until: float,
    cutoff: float,
    interval: Interval | None,
    exact: float | None,
) -> Markup:
    """The scale depends on the means alone, so that nothing moves but the cut-off and the interval."""
    from matplotlib.ticker import MaxNLocator

    ends = [0, means.min(), means.max(), *([] if exact is None else [exact])]
    levels = MaxNLocator(5).tick_values(min(ends), max(ends) if max(ends) > min(ends) else 1)
    low, high = float(levels[0]), float(levels[-1])

    def x(time: float) -> float:
        return float(_LEFT + (_RIGHT - _LEFT) * time / until)

    def y(value: float) -> float:
        return float(_BOTTOM - (_BOTTOM - _TOP) * min(1, max(0, (value - low) / (high - low))))

    def curve(series: pd.Series) -> str:
        return "M" + "L".join(f"{x(t):.1f},{y(v):.1f}" for t, v in series.items() if isfinite(v))

    name, cut = shortened(str(means.name), 28), x(cutoff)
    times = [time for time in MaxNLocator(8).tick_values(0, until) if 0 <= time <= until]
    parts = [
        tag("rect", cls="dropped", x=_LEFT, y=_TOP, width=cut - _LEFT, height=_BOTTOM - _TOP),
        tag("path", cls="axis", d=f"M{_LEFT},{_TOP}V{_BOTTOM}H{_RIGHT}"),
        *(tag("text", f"{time:g}", cls="middle", x=x(time), y=_BOTTOM + 16) for time in times),
        *(tag("text", f"{level:.4g}", cls="end", x=_LEFT - 9, y=y(level) + 4) for level in levels),
        tag("text", means.index.name, cls="middle", x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 5),
        tag("text", name, cls="middle", transform=f"translate(12 {(_TOP + _BOTTOM) / 2}) rotate(-90)"),
    ]
    if interval:
        top, bottom = y(interval.high), y(interval.low)
        parts += [
            tag("rect", cls="band", x=cut, y=top, width=_RIGHT - cut, height=bottom - top),
            tag("path", cls="estimate", d=f"M{cut:.1f},{y(interval.mean):.1f}H{_RIGHT}"),
        ]
    parts += [tag("path", cls="raw", d=curve(means)), tag("path", cls="smooth", d=curve(smoothed))]
    if exact is not None:
        parts.append(tag("path", cls="exact", d=f"M{_LEFT},{y(exact):.1f}H{_RIGHT}"))
    description = f"The mean of {name} over time, with the part before {cutoff:g} left out"
    box = f"0 0 {_WIDTH} {_HEIGHT}"
    return tag("svg", *parts, cls="dk-plot dk-welch", viewBox=box, role="img", aria_label=description)


def still_plot(plot: Markup) -> Markup:
    """As an image, which JupyterLab keeps in a notebook that is not yet trusted."""
    style = tag("style", Markup(PLOT_CSS + (_HERE / "standalone.css").read_text(encoding="utf-8")))
    svg = tag("svg", style, plot, xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}")
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode(errors='replace')).decode()}"
    return tag("img", src=source, alt="The mean of the runs over time", width=_WIDTH)
