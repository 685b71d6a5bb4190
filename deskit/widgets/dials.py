"""A widget that is worked by a form of sliders and menus, each of which picks from a list of values."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import anywidget
import traitlets
from markupsafe import Markup

from deskit.kernel.errors import DeskitError
from deskit.views.markup import tag
from deskit.views.svg import intervals as interval_plots
from deskit.widgets.controls import slot
from deskit.widgets.panel import Message
from deskit.widgets.stepper import asset

_PLOT_CSS = Path(interval_plots.__file__).with_suffix(".css").read_text(encoding="utf-8")
_STYLES = asset("theme.css") + asset("stepper.css") + _PLOT_CSS + asset("experiment.css")
# An image cannot read the page's styles, so it brings its own, and a white ground that suits any theme.
_STILL_CSS = (
    "svg{--dk-text:#212121;--dk-quiet:#666;--dk-line:#ccc;--dk-accent:#1565c0;--dk-alert:#c62828;"
    "--dk-mark:#ffca55;background:#fff;font-family:sans-serif}"
    + "".join(rule for rule in asset("stepper.css").splitlines() if rule.startswith(".dk-plot"))
    + _PLOT_CSS.replace(".dk-intervals ", "")
)


@dataclass
class Dial:
    label: str
    values: Sequence[Any]
    at: int
    note: str = ""
    is_menu: bool = False
    style: str = ".10g"

    @classmethod
    def among(cls, label: str, values: Sequence[float], value: float, **options: Any) -> "Dial":
        """A slider that starts at `value`, whether or not that is one of the values."""
        ordered = sorted({*values, value})
        return cls(label, ordered, ordered.index(value), **options)

    @property
    def value(self) -> Any:
        return self.values[self.at]

    @property
    def text(self) -> str:
        return str(self.value) if self.is_menu else format(self.value, self.style)

    def control(self, name: str) -> Markup:
        if self.is_menu:
            options = (tag("option", v, value=at, selected=at == self.at) for at, v in enumerate(self.values))
            parts = [tag("select", *options, name=name, aria_label=self.label)]
        else:
            ends = {"min": 0, "max": len(self.values) - 1, "value": self.at}
            parts = [tag("input", type="range", name=name, aria_label=self.label, **ends), slot(name, "b")]
        return tag("label", tag("span", self.label), *parts, title=self.note or self.label)


class DialWidget(anywidget.AnyWidget):
    """A subclass answers each action in `_act`, and fills its page's slots in `_slots`."""

    _esm = asset("experiment.js")
    _css = _STYLES

    _page = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)

    _dials: Mapping[str, Dial]
    _problem = ""

    def _open(self, style: str, *contents: object) -> None:
        waiting = tag("div", "Waiting for the kernel…", cls="dk-waiting")
        page = tag("div", *contents, waiting, cls=f"dk-intervals {style}")
        super().__init__(_page=str(page), _frame=self._drawn())
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: Message, _buffers: object) -> None:
        try:
            self._handle(message)
        except (Exception, KeyboardInterrupt) as error:
            # An exception in a callback would go unseen.
            is_interrupt = isinstance(error, KeyboardInterrupt)
            self._problem = (
                "Interrupted." if is_interrupt else f"deskit itself failed, which is a bug: {error!r}"
            )
            slots = {**self._frame["slots"], "problem": str(self._alert())}
            self._frame = {**self._frame, "slots": slots, "busy": False, "ticket": message.get("ticket")}

    def _handle(self, message: Message) -> None:
        for name, at in message.get("fields", {}).items():
            self._dials[name].at = range(len(self._dials[name].values))[int(at)]
        try:
            self._act(message)
        except DeskitError as error:
            self._problem = str(error)
        self._frame = {**self._drawn(), "ticket": message.get("ticket")}

    def _turn_each_dial(self) -> None:
        for name, dial in self._dials.items():
            for at in ((dial.at + 1) % len(dial.values), dial.at):
                self._handle({"action": "slide", "fields": {name: at}})

    def _drawn(self) -> dict[str, Any]:
        slots = {name: Markup.escape(dial.text) for name, dial in self._dials.items()}
        slots |= {**self._slots(), "problem": self._alert()}
        return {
            "slots": {name: str(html) for name, html in slots.items()},
            "fields": {name: dial.at for name, dial in self._dials.items()},
            "busy": self._is_busy(),
        }

    def _alert(self) -> Markup:
        return tag("p", self._problem, role="alert") if self._problem else Markup()

    def _act(self, message: Message) -> None:
        raise NotImplementedError

    def _slots(self) -> dict[str, Markup]:
        raise NotImplementedError

    def _is_busy(self) -> bool:
        return False

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        words = tag("p", repr(self).splitlines()[0], " This is a picture: run the cell to get the sliders.")
        plots = [html for html in self._slots().values() if html.startswith("<svg")]
        still = tag("div", words, *(tag("div", _image(plot)) for plot in plots))
        return {**data, "text/html": str(still), "text/plain": repr(self)}, metadata


def _image(plot: Markup) -> Markup:
    # JupyterLab strips inline SVG from a notebook that is not yet trusted, and keeps images.
    opening, _, rest = str(plot).partition(">")
    svg = f'{opening} xmlns="http://www.w3.org/2000/svg"><style>{_STILL_CSS}</style>{rest}'
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode(errors='replace')).decode()}"
    return tag("img", src=source, alt="A plot from the panel", width=640)
