"""Sliders for the size of a buffer, with a simulation beside the formula."""

from typing import Any, NamedTuple

import anywidget
import traitlets
from markupsafe import Markup

from deskit.analysis.output.formulas import mmck
from deskit.analysis.runs.running import run
from deskit.kernel.errors import DeskitError, ModelError
from deskit.library import load
from deskit.views.markup import bold, heading_row, joined, tag
from deskit.views.svg.capacity import capacity_plot
from deskit.widgets.controls import slot
from deskit.widgets.panel import Message
from deskit.widgets.stepper import STYLES, asset

ARRIVALS = 15_000


class Slider(NamedTuple):
    label: str
    low: float
    high: float
    step: float


SLIDERS = {
    "waiting_places": Slider("waiting places", 0, 15, 1),
    "servers": Slider("servers", 1, 5, 1),
    "load": Slider("load", 0.3, 1.5, 0.05),
}


def figures(waiting_places: int, servers: int, load_factor: float) -> dict[str, tuple[float, float]]:
    """Each figure as simulated and by formula. A service takes 1 on average."""
    rate, room = load_factor * servers, servers + waiting_places
    until = ARRIVALS / rate
    losing = load("mmck").with_settings(arrival_rate=rate, service_rate=1, servers=servers, capacity=room)
    blocking = load("tandem").with_settings(
        first_rate=rate, second_rate=1, servers=servers, buffer=waiting_places
    )
    lost, held = run(losing, until, watch=[]).state, run(blocking, until, watch="BLOCKED")
    # The blocked machine holds one more job, so the line is an M/M/c/K queue with one more place.
    exact, one_more = mmck(rate, 1, servers, room), mmck(rate, 1, servers, room + 1)
    return {
        "Turning away: share lost": (lost["LOST"] / (lost["LOST"] + lost["IN"]), exact.lost),
        "Turning away: throughput": (lost["OUT"] / until, exact.throughput),
        "Blocking: share of time blocked": (held.time_average("BLOCKED"), one_more.lost),
        "Blocking: throughput": (held.state["OUT"] / until, one_more.throughput),
    }


class CapacitySliders(anywidget.AnyWidget):
    """Loss, blocking and throughput for a buffer of any size, beside the M/M/c/K formulas."""

    _esm = asset("stepper.js")
    _css = STYLES + asset("capacity.css")

    _page = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)

    def __init__(self, waiting_places: int = 4, servers: int = 1, load: float = 0.9) -> None:
        self._values: dict[str, Any] = {"waiting_places": waiting_places, "servers": servers, "load": load}
        for name, slider in SLIDERS.items():
            if (
                not isinstance(self._values[name], int | float)
                or not slider.low <= self._values[name] <= slider.high
            ):
                raise ModelError(f"{name} must be a number from {slider.low} to {slider.high}.")
        rows = (
            tag(
                "label",
                slider.label,
                tag(
                    "input",
                    type="range",
                    name=name,
                    min=slider.low,
                    max=slider.high,
                    step=slider.step,
                    value=self._values[name],
                    aria_label=slider.label,
                ),
                slot(name, "b"),
            )
            for name, slider in SLIDERS.items()
        )
        left = tag("div", tag("form", *rows, data_action="slide", data_role="sliders"), slot("table"))
        super().__init__(_page=str(tag("div", left, slot("plot"), cls="dk-capacity")), _frame=self._drawn())
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: Message, _buffers: object) -> None:
        try:
            self._values = {
                name: type(slider.step)(message.get(name, self._values[name]))
                for name, slider in SLIDERS.items()
            }
            frame = self._drawn()
        except (DeskitError, ValueError) as error:
            frame = {"slots": {"table": str(tag("p", str(error), role="alert"))}}
        self._frame = {**frame, "ticket": message.get("ticket")}

    def _operate(self) -> None:
        self._receive(self, {name: slider.high for name, slider in SLIDERS.items()}, [])

    def _drawn(self) -> dict[str, Any]:
        places, servers, load_factor = self._values.values()
        self._figures = figures(places, servers, load_factor)
        losses = [mmck(load_factor * servers, 1, servers, servers + n).lost for n in range(17)]
        simulated = [pair[0] for pair in self._figures.values()]
        slots = {
            **{name: f"{value:g}" for name, value in self._values.items()},
            "table": self._table(),
            "plot": capacity_plot(
                {"lost": (losses[:-1], simulated[0]), "blocked": (losses[1:], simulated[2])}, places
            ),
        }
        return {"slots": {name: str(html) for name, html in slots.items()}}

    def _table(self) -> Markup:
        rows = (
            tag("tr", tag("th", name, scope="row"), *(tag("td", f"{value:.3f}") for value in pair))
            for name, pair in self._figures.items()
        )
        table = tag(
            "table", heading_row("", "simulated", "formula"), tag("tbody", *rows), aria_label="Figures"
        )
        return joined(
            [table, tag("p", f"About {ARRIVALS:,} arrivals. A service takes 1, on average.", cls="dk-quiet")]
        )

    def __repr__(self) -> str:
        settings = ", ".join(f"{SLIDERS[name].label} {value:g}" for name, value in self._values.items())
        return "\n".join(
            [
                settings,
                *(f"{name}: {a:.3f} simulated, {b:.3f} by formula" for name, (a, b) in self._figures.items()),
            ]
        )

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        heading = tag("p", bold(repr(self).splitlines()[0]), ". Run the cell to get the sliders.")
        return {
            **data,
            "text/html": str(tag("div", heading, self._table())),
            "text/plain": repr(self),
        }, metadata
