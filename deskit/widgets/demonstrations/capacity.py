"""Sliders for the size of a buffer, with a simulation beside the formula."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from math import sqrt
from statistics import stdev
from sys import maxsize
from typing import NamedTuple

from markupsafe import Markup

from deskit.analysis.experiments.live_run import LiveRun
from deskit.analysis.experiments.measures import Measures
from deskit.analysis.output.formulas import mmck
from deskit.language.model import BaseModel
from deskit.library import load
from deskit.views.markup import bold, heading_row, joined, tag
from deskit.views.static_output import as_image
from deskit.views.svg.capacity import capacity_plot
from deskit.widgets.base.assets import styles
from deskit.widgets.base.controls import bounded_slider, labelled
from deskit.widgets.base.panel import Panel, slot

ARRIVALS, BATCHES = 15_000, 15
STUDENTS_T = 2.1447866879178
"""For a 95% interval from that many batches. It is written out so that a browser need not fetch scipy."""
_MOST_PLACES = 15


class Estimate(NamedTuple):
    simulated: float
    half_width: float
    """Of a 95% interval, by batch means."""
    formula: float


def estimates(waiting_places: int, servers: int, load_factor: float) -> dict[str, Estimate]:
    """Return each figure as simulated and by formula. A service takes 1 on average."""
    rate, room = load_factor * servers, servers + waiting_places
    until = ARRIVALS / rate
    losing = load("mmck").with_settings(arrival_rate=rate, service_rate=1, servers=servers, capacity=room)
    blocking = load("tandem").with_settings(
        first_rate=rate, second_rate=1, servers=servers, buffer=waiting_places
    )
    lost, admitted, served = zip(*_in_batches(losing, until, ["LOST", "IN", "OUT"]).values, strict=True)
    held = _in_batches(blocking, until, ["BLOCKED", "OUT"])
    blocked, passed = [0, *(totals[0].total for totals in held.totals[1:])], [row[1] for row in held.values]
    arrived = [away + let_in for away, let_in in zip(lost, admitted, strict=True)]
    # The blocked machine holds one more job, so the line is an M/M/c/K queue with one more place.
    exact, one_more = mmck(rate, 1, servers, room), mmck(rate, 1, servers, room + 1)
    return {
        "Turning away: share lost": _ratio(lost, arrived, exact.lost),
        "Turning away: throughput": _ratio(served, held.times, exact.throughput),
        "Blocking: share of time blocked": _ratio(blocked, held.times, one_more.lost),
        "Blocking: throughput": _ratio(passed, held.times, one_more.throughput),
    }


def _in_batches(model: BaseModel, until: float, watch: list[str]) -> LiveRun:
    run = LiveRun(model, Measures.of(model, until, None, watch, tally=[]), 0, BATCHES, first=0)
    run.go(maxsize)
    return run


def _ratio(above: Sequence[float], below: Sequence[float], formula: float) -> Estimate:
    """Both are running totals, read at the start and at the end of each batch."""
    batches = [(a2 - a1) / (b2 - b1) for (a1, b1), (a2, b2) in pairwise(zip(above, below, strict=True))]
    return Estimate(above[-1] / below[-1], STUDENTS_T * stdev(batches) / sqrt(BATCHES), formula)


class CapacitySliders(Panel):
    """Loss, blocking and throughput for a buffer of any size, simulated beside the M/M/c/K formulas.

    The sliders start at `waiting_places` (0 to 15), `servers` (1 to 5) and `load` (0.3 to 1.5).

    >>> CapacitySliders(waiting_places=0, servers=1, load=1.0)
    waiting places 0, servers 1, load 1
    Turning away: share lost: ... simulated, 0.500 by formula
    ...
    """

    _css = styles("demonstrations.css")

    def __init__(self, waiting_places: int = 4, servers: int = 1, load: float = 0.9) -> None:
        self._sliders = {
            "waiting places": bounded_slider("waiting_places", range(_MOST_PLACES + 1), waiting_places),
            "servers": bounded_slider("servers", range(1, 6), servers),
            "load": bounded_slider("load", [twentieths / 20 for twentieths in range(6, 31)], load),
        }
        self._on_change()
        left = tag("div", *map(labelled, self._sliders), slot("table"))
        super().__init__(
            "dk-demonstration dk-capacity", tag("div", left, slot("plot"), cls="dk-columns"), self._sliders
        )

    def _on_change(self) -> None:
        self._estimates = estimates(*(slider.value for slider in self._sliders.values()))

    def _slots(self) -> Mapping[str, Markup]:
        places, servers, load_factor = (slider.value for slider in self._sliders.values())
        losses = [mmck(load_factor * servers, 1, servers, servers + n).lost for n in range(_MOST_PLACES + 2)]
        lost, _, blocked, _ = self._estimates.values()
        curves = {"lost": (losses[:-1], lost.simulated), "blocked": (losses[1:], blocked.simulated)}
        return {"table": self._table(), "plot": capacity_plot(curves, places)}

    def _table(self) -> Markup:
        rows = (
            tag(
                "tr",
                tag("th", name, scope="row"),
                tag("td", _simulated(found)),
                tag("td", f"{found.formula:.3f}"),
            )
            for name, found in self._estimates.items()
        )
        table = tag(
            "table", heading_row("", "simulated", "formula"), tag("tbody", *rows), aria_label="Figures"
        )
        note = (
            f"About {ARRIVALS:,} arrivals. A service takes 1, on average. "
            "After ± is the sampling error: the half-width of a 95% interval."
        )
        return joined([table, tag("p", note, cls="dk-quiet")])

    def _settings(self) -> str:
        return ", ".join(f"{name} {slider.value:g}" for name, slider in self._sliders.items())

    def _picture(self) -> Markup:
        slots = self._slots()
        return joined([tag("p", bold(self._settings())), slots["table"], as_image(slots["plot"])])

    def __repr__(self) -> str:
        rows = (
            f"{name}: {_simulated(e)} simulated, {e.formula:.3f} by formula"
            for name, e in self._estimates.items()
        )
        return "\n".join([self._settings(), *rows])


def _simulated(estimate: Estimate) -> str:
    # A share that never left 0 has no spread, but that does not make it certain.
    error = f" ± {max(estimate.half_width, 0.001):.3f}" if estimate.half_width else " (none seen)"
    return f"{estimate.simulated:.3f}{error}"
