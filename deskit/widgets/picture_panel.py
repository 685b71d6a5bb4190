"""A picture that is redrawn from a few menus and sliders."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import anywidget
import traitlets
from markupsafe import Markup

from deskit.kernel import frozen
from deskit.kernel.errors import DeskitError, ModelError
from deskit.views.markup import bold, joined, tag, with_code
from deskit.views.svg.random_numbers import PLOT_CSS, still_image
from deskit.widgets.controls import slot
from deskit.widgets.panel import Message
from deskit.widgets.stepper import STYLES, asset
from deskit.widgets.typed import typed_number


class Range(NamedTuple):
    low: float
    high: float
    step: float


class PicturePanel(anywidget.AnyWidget):
    """Each control is a slider's Range, or a menu's list of choices. A subclass gives `_draw`."""

    _esm = asset("stepper.js")
    _css = STYLES + asset("picture_panel.css") + PLOT_CSS

    _page = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)

    def __init__(self, controls: Mapping[str, Range | list[str]], values: Mapping[str, Any]) -> None:
        self._controls = controls
        frame = self._show(values)
        form = tag("form", *map(self._control, controls), data_action="slide", data_role="sliders")
        page = tag("div", tag("div", form, slot("words")), slot("plot"), cls="dk-picture-panel")
        super().__init__(_page=str(page), _frame=frame)
        self.on_msg(self._receive)

    def _draw(self, values: Mapping[str, Any]) -> tuple[Markup, Sequence[str]]:
        """The picture, and the paragraphs that go beside it."""
        raise NotImplementedError

    def _control(self, name: str) -> Markup:
        control, value = self._controls[name], self._values[name]
        if isinstance(control, Range):
            limits = {"min": control.low, "max": control.high, "step": control.step}
            slider = tag("input", type="range", name=name, **limits, value=value, aria_label=name)
            return tag("label", name, slider, slot(name, "b"))
        options = (tag("option", choice, value=choice, selected=choice == value) for choice in control)
        return tag("label", name, tag("select", *options, name=name, aria_label=name))

    def _show(self, values: Mapping[str, Any]) -> dict[str, Any]:
        readings = {}
        for name, control in self._controls.items():
            value = values[name]
            if isinstance(control, Range):
                if not isinstance(value, int | float) or not control.low <= value <= control.high:
                    span = f"from {control.low} to {control.high}"
                    raise ModelError(f"{name} must be {span}, but it is {frozen.describe(value)}.")
                readings[name] = f"{value:g}"
            elif value not in control:
                raise ModelError(
                    f"{name} must be {' or '.join(control)}, but it is {frozen.describe(value)}."
                )
        self._picture, self._words = self._draw(values)
        self._values = values
        return {"slots": {**readings, "plot": str(self._picture), "words": str(self._paragraphs())}}

    def _paragraphs(self) -> Markup:
        return joined(tag("p", with_code(words)) for words in self._words)

    def _receive(self, _widget: object, message: Message, _buffers: object) -> None:
        problem = ""
        try:
            frame = self._change(message)
        except DeskitError as error:
            problem = str(error)
        except Exception as error:
            problem = f"deskit itself failed, which is a bug: {error!r}"
        if problem:
            frame = {"slots": {"words": str(tag("p", problem, role="alert"))}}
        self._frame = {**frame, "ticket": message.get("ticket")}

    def _change(self, message: Message) -> dict[str, Any]:
        changes = {
            name: typed_number(message[name], name) if isinstance(control, Range) else message[name]
            for name, control in self._controls.items()
            if name in message
        }
        return self._show({**self._values, **changes})

    def _operate(self) -> None:
        for name, control in self._controls.items():
            settings = (control.low, control.high) if isinstance(control, Range) else control
            for value in (*settings, self._values[name]):
                self._frame = self._change({name: str(value)})

    def __repr__(self) -> str:
        return "\n".join(self._words).replace("`", "")

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        heading = tag("p", bold("This is a picture."), " Run the cell to get the sliders.")
        html = tag("div", heading, still_image(self._picture, repr(self)), self._paragraphs())
        return {**data, "text/html": str(html), "text/plain": repr(self)}, metadata
