"""Welch's plot with a cut-off to drag, and the interval that each cut leaves."""

from math import isfinite
from numbers import Real
from typing import Any

import anywidget
import numpy as np
import traitlets
from markupsafe import Markup

from deskit.analysis.experiments.replication import as_count
from deskit.analysis.output.intervals import Interval, interval_of
from deskit.analysis.output.steady_state import SLICES, doubt_about, warm_up_quietly
from deskit.kernel import frozen
from deskit.kernel.engine import start
from deskit.kernel.errors import ModelError
from deskit.language.model import BaseModel
from deskit.views.markup import bold, heading_row, joined, tag
from deskit.views.svg.warm_up import PLOT_CSS, cutoff_plot, still_plot
from deskit.widgets.controls import slot
from deskit.widgets.panel import Message
from deskit.widgets.stepper import STYLES, asset

_WIDEST_WINDOW, _USUAL_WINDOW = 30, 5


class WarmUpSlider(anywidget.AnyWidget):
    """Drag a warm-up across the mean of `n` runs, and see the 95% interval from what is left.

    The arguments are those of `warm_up`. `exact` is a known long-run mean, to hold the intervals against.
    The runs are made once, so dragging costs no simulation.
    """

    _esm = asset("stepper.js")
    _css = STYLES + PLOT_CSS + asset("warm_up.css")

    _page = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        model: BaseModel,
        n: int = 10,
        until: float | None = None,
        seed: int | None = None,
        watch: str | None = None,
        *,
        tally: str | None = None,
        exact: float | None = None,
    ) -> None:
        start(model, seed, 0)  # refuses what is not a model
        if exact is not None and not (isinstance(exact, Real) and isfinite(exact)):
            raise ModelError(f"exact must be a finite number, but it is {frozen.describe(exact)}.")
        self._found = warm_up_quietly(model, as_count(n, least=2), until, seed, watch, tally)
        self._exact, self._doubt = exact, doubt_about(self._found)
        self._cut, self._window = 0, _USUAL_WINDOW
        super().__init__(_page=str(self._layout()), _frame=self._drawn())
        self.on_msg(self._receive)

    @property
    def cutoff(self) -> float:
        """The time at which the handle stands."""
        return float(self._found._edges[self._cut])

    def _layout(self) -> Markup:
        cut = tag("input", type="range", name="cut", min=0, max=SLICES, value=0, aria_label="cut-off")
        window = tag(
            "input",
            type="range",
            name="window",
            max=_WIDEST_WINDOW,
            value=self._window,
            aria_label="smoothing",
        )
        runs = len(self._found._totals)
        key = f"Grey: the mean of {runs:,} runs. Blue: its moving average. Band: your interval."
        aside = tag(
            "div",
            tag("label", "smoothing", window, slot("window", "b")),
            tag("p", key, " Dashes: the exact mean." * (self._exact is not None), cls="dk-quiet"),
        )
        return tag(
            "form",
            tag("p", bold("Drag the red line."), " Everything before it is thrown away."),
            tag("div", slot("plot"), cut, cls="dk-chart"),
            tag("div", slot("table"), aside, cls="dk-below"),
            tag("p", self._doubt, role="alert") if self._doubt else "",
            cls="dk-warm-up",
            data_action="slide",
            data_role="sliders",
        )

    def _receive(self, _widget: object, message: Message, _buffers: object) -> None:
        try:
            self._cut = min(max(0, int(message.get("cut", self._cut))), SLICES)
            self._window = min(max(0, int(message.get("window", self._window))), _WIDEST_WINDOW)
        except (TypeError, ValueError) as error:
            frame = {"slots": {"table": str(tag("p", str(error), role="alert"))}}
        else:
            frame = self._drawn()
        self._frame = {**frame, "ticket": message.get("ticket")}

    def _operate(self) -> None:
        for cut, window in [(SLICES, 0), (SLICES // 4, _WIDEST_WINDOW), (self._cut, self._window)]:
            self._receive(self, {"action": "slide", "cut": str(cut), "window": str(window)}, [])

    def _interval(self, cut: int) -> Interval | None:
        estimates = self._found._estimates(cut)
        return None if np.isnan(estimates).any() else interval_of(estimates, 0.95)

    def _plot(self) -> Markup:
        found = self._found
        curves = found.means, found.smoothed(self._window)
        return cutoff_plot(*curves, found._edges[-1], self.cutoff, self._interval(self._cut), self._exact)

    def _drawn(self) -> dict[str, Any]:
        return {
            "slots": {"plot": str(self._plot()), "table": str(self._table()), "window": str(self._window)}
        }

    def _rows(self) -> list[list[str]]:
        edges, rows = self._found._edges, []
        cuts = {"Your cut": self._cut, "No cut": 0, "MSER's cut": self._found._dropped}
        for name, cut in cuts.items():
            interval = self._interval(cut)
            rows.append([name, f"{edges[cut]:g}", str(interval or "too little left")])
            if self._exact is not None:
                rows[-1].append(
                    "" if not interval else "covers it" if self._exact in interval else "misses it"
                )
        return rows

    def _table(self) -> Markup:
        exact: list[str] = [] if self._exact is None else [f"exact: {self._exact:.4g}"]
        rows = (
            tag("tr", tag("th", name, scope="row"), *(tag("td", cell) for cell in cells))
            for name, *cells in self._rows()
        )
        headings = heading_row("", "warm-up", "95% interval", *exact)
        return tag("table", headings, tag("tbody", *rows), aria_label="Intervals")

    def __repr__(self) -> str:
        found = self._found
        heading = f"The mean of {found.name} in {len(found._totals):,} runs to time {found._edges[-1]:g}"
        rows = (f"{name} ({at}): {', '.join(filter(None, rest))}" for name, at, *rest in self._rows())
        return "\n".join([heading, *rows, *filter(None, [self._doubt])])

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        heading = tag("p", bold(repr(self).splitlines()[0]), ". Run the cell to get the slider.")
        still = [heading, still_plot(self._plot()), self._table(), tag("p", self._doubt)]
        return {**data, "text/html": str(tag("div", joined(still))), "text/plain": repr(self)}, metadata
