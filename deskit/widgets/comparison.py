"""Two steppers side by side, locked to one clock."""

from collections.abc import Callable
from math import inf
from typing import Any

import anywidget
import traitlets
from markupsafe import Markup

from deskit.analysis.equivalence.lockstep import Divergence
from deskit.analysis.equivalence.verdict import describe
from deskit.kernel.errors import DeskitError
from deskit.views import static_output as still
from deskit.views.markup import bold, button, joined, tag
from deskit.views.numbers import time_text
from deskit.views.tables.future import future_table
from deskit.widgets.controls import sheet, slot
from deskit.widgets.locked_pair import LockedPair
from deskit.widgets.operating import click_everything
from deskit.widgets.panel import Message
from deskit.widgets.stepper import STYLES, asset

_ROWS_IN_THE_LIST = 4


class Comparison(anywidget.AnyWidget):
    """Opens just before the instant in which two runs part."""

    _esm = asset("stepper.js")
    _css = STYLES + asset("comparison.css")

    _page = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)

    def __init__(self, divergence: Divergence, titles: tuple[str, str] = ("First", "Second")) -> None:
        self._pair, self._titles, self._frames = LockedPair(divergence), titles, 0
        super().__init__(_page=str(self._layout()), _frame=self._drawn())
        self.on_msg(self._receive)

    def _summary(self) -> str:
        return describe(self._pair.divergence, ("the model on the left", "the one on the right"))

    def _layout(self) -> Markup:
        toolbar = tag(
            "div",
            button("Reset", "reset", title="Go to the start (Home)"),
            button("Back", "back"),
            button("Step", "step", cls="dk-main"),
            button("Next instant", "instant"),
            button("Just before they part", "difference"),
            tag("span", "waiting for the kernel…", cls="dk-waiting"),
            slot("status", "span"),
            cls="dk-toolbar",
        )
        banner = tag("div", tag("p", self._summary(), cls="dk-quiet"), slot("observed", "p"), cls="dk-banner")
        parts = ("title", "stage", "explanation", "future", "state", "definition")
        sides = (
            tag("section", *(slot(f"{part} {side}") for part in parts), data_side=side) for side in (0, 1)
        )
        return joined([toolbar, banner, tag("div", *sides, cls="dk-sides")])

    def _receive(self, _widget: object, message: Message, _buffers: object) -> None:
        pair = self._pair
        moves: dict[str, Callable[[], object]] = {
            "step": pair.step,
            "back": pair.back,
            "instant": pair.next_instant,
            "reset": lambda: pair.goto((0, 0)),
            "difference": pair.rewind_to_the_difference,
        }
        try:
            if message["action"] in moves:
                moves[message["action"]]()
            else:
                panel, before = pair.panels[int(message.get("side") or 0)], pair.steps
                panel.handle(message)
                if pair.steps != before:
                    pair.align_with(panel.session)
        except DeskitError as error:
            pair.panels[1].error = str(error)
        self._frames += 1
        self._frame = {**self._drawn(), "ticket": message.get("ticket"), "count": self._frames}

    def _operate(self) -> None:
        click_everything(self)
        for panel in self._pair.panels:
            if panel.bug:
                raise panel.bug

    def _drawn(self) -> dict[str, Any]:
        pair = self._pair
        clock = joined(
            [tag("b", f"t = {time_text(pair.clock)}"), tag("span", f"seed {pair.divergence.seed}")], " "
        )
        slots = {"status": clock, "observed": pair.observed()}
        for side, (panel, session) in enumerate(zip(pair.panels, pair.sessions, strict=True)):
            engine, scene, step = session.engine, session.scene, session.record
            problem = panel.problem()
            alert = tag("p", bold("⚠ "), problem, role="alert") if problem else ""
            shown = {
                "title": joined(
                    [bold(f"{self._titles[side]}: "), f"{session.model.name}, step {engine.steps:,}"]
                ),
                "stage": scene.picture(engine, step),
                "explanation": joined([alert, panel.remark, scene.explanation(engine, step)]),
                "future": future_table(engine, step, panel.unfolded, panel.marked, _ROWS_IN_THE_LIST),
                "state": scene.state(engine, step),
                "definition": sheet(panel.definition, "definition")
                or sheet(panel.opened_variable(), "opened"),
            }
            slots |= {f"{name} {side}": html for name, html in shown.items()}
        return {
            "slots": {n: str(html) for n, html in slots.items()},
            "step": sum(pair.steps),
            "over": pair.upcoming == inf,
        }

    def __repr__(self) -> str:
        return f"Side by side, at steps {' and '.join(map(str, self._pair.steps))}. {self._summary()}"

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        pictures = (still.image(s.scene, s.engine, s.record) for s in self._pair.sessions)
        html = tag(
            "div", tag("p", bold(self._summary()), " Run the cell to get the stepper for both."), *pictures
        )
        return {**data, "text/html": str(html), "text/plain": repr(self)}, metadata
