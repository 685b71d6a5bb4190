"""The base of every widget: a fixed page with slots, which each frame fills."""

from collections.abc import Callable, Mapping
from threading import RLock
from typing import Any
from uuid import uuid4

import anywidget
import ipywidgets
import traitlets
from markupsafe import Markup

from deskit.views.markup import tag
from deskit.widgets.base.assets import STATIC, script, styles
from deskit.widgets.base.controls import Control, positions_to_try
from deskit.widgets.base.outcome import Outcome
from deskit.widgets.base.self_test import click_everything

Message = Mapping[str, Any]
"""What a click or a form sends: its `action`, and a `key` or the form's fields."""

PICTURE_NOTICE = (
    "This is a picture. To make it live, run this cell after those above it, or choose Run ▸ Run All Cells."
)


def slot(name: str, element: str = "div") -> Markup:
    """Return a part of the page that each frame fills."""
    return tag(element, data_slot=name)


class Panel(anywidget.AnyWidget):
    """A widget that is always live, or waiting and saying so, or a picture that says how to make it live.

    A subclass gives its page, `_slots` and `_picture`, and a summary in text from `__repr__`. An action
    named "x" is carried out by its method `_on_x`, and a moved control by `_on_change`. All state is
    kept in Python, so a reloaded page shows just what it showed before.
    """

    _esm = script(STATIC / "plain.js")
    _css = styles()

    _id = traitlets.Unicode().tag(sync=True)
    _page = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)
    _controls = traitlets.Dict().tag(sync=True, **ipywidgets.widget_serialization)
    _answered = traitlets.Unicode().tag(sync=True)
    """The ticket of the last message from the browser, by which it knows that the wait is over."""

    def __init__(self, style: str, page: Markup, controls: Mapping[str, Control] | None = None) -> None:
        # JupyterLab can deliver a click on one thread while a cell moves the widget on another.
        self._lock = RLock()
        self._outcome, identity = Outcome(), uuid4().hex
        frame = self._drawn()
        frame["slots"]["alerts"] = ""
        super().__init__(
            model_id=identity,
            _id=identity,
            _page=str(tag("div", slot("alerts"), page, cls=f"dk {style}", tabindex=-1)),
            _frame=frame,
            _controls=dict(controls or {}),
        )
        self.on_msg(self._receive)
        for control in self._controls.values():
            control.observe(lambda _change: self._perform(self._on_change), "value")

    def _slots(self) -> Mapping[str, Markup]:
        """Return the contents of each slot of the page."""
        raise NotImplementedError

    def _flags(self) -> Mapping[str, Any]:
        """Return anything else that the script needs. While `busy` is true, it sends the action "work"."""
        return {}

    def _picture(self) -> Markup:
        """Return the HTML that a reader sees when there is no kernel."""
        raise NotImplementedError

    def _on_change(self) -> None:
        """Answer a control that has moved. The next frame is drawn whether or not this does anything."""

    def _act(self, message: Message) -> None:
        getattr(self, f"_on_{message['action']}")(message)

    def _receive(self, _widget: object, message: Message, _buffers: object) -> None:
        with self._lock, self.hold_sync():
            if message["action"] == "hello":
                self.send_state("_frame")
            elif message["action"] != "ping":
                self._perform(lambda: self._act(message))
            self._answered = message.get("ticket", "")

    def _perform(self, move: Callable[[], object]) -> None:
        """Make a move and show the frame that follows, with whatever went wrong in either."""
        with self._lock:
            self._outcome = outcome = Outcome()
            frame = {**self._frame, "busy": False}
            outcome.attempt(move)
            outcome.attempt(lambda: frame.update(self._drawn()))
            if outcome.bug:
                frame["busy"] = False
            self._frame = {**frame, "slots": {**frame["slots"], "alerts": str(outcome.alerts())}}

    def _drawn(self) -> dict[str, Any]:
        return {"slots": {name: str(html) for name, html in self._slots().items()}, **self._flags()}

    def _operate(self) -> None:
        """Work every control with no browser, for `deskit validate`, and raise any bug that shows."""
        for control in self._controls.values():
            for position in positions_to_try(control):
                control.index = position
                self._raise_any_bug()
        click_everything(lambda: {"": self._page, **self._frame["slots"]}, self._try)

    def _try(self, message: Message) -> None:
        self._receive(self, message, [])
        self._raise_any_bug()

    def _raise_any_bug(self) -> None:
        if self._outcome.bug:
            raise self._outcome.bug

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        with self._lock:
            picture = tag("div", tag("p", tag("em", PICTURE_NOTICE)), self._picture())
            return {**data, "text/html": str(picture), "text/plain": repr(self)}, metadata

    def close(self) -> None:
        """Close the widget and its controls."""
        for control in self._controls.values():
            control.close()
        super().close()
