"""Two steppers side by side, locked to one clock."""

from collections.abc import Callable, Mapping
from math import inf
from typing import Any

from markupsafe import Markup

from deskit.analysis.equivalence.lockstep import Divergence
from deskit.analysis.equivalence.verdict import describe
from deskit.views.markup import bold, button, joined, tag
from deskit.views.numbers import time_text
from deskit.views.static_output import as_image
from deskit.views.tables.future import future_table
from deskit.widgets.base.assets import STATIC, script, styles
from deskit.widgets.base.panel import Message, Panel, slot
from deskit.widgets.comparison.locked_pair import LockedPair
from deskit.widgets.stepper.controller import Controller
from deskit.widgets.stepper.page import sheet, stage_slot, zoom_buttons

_ROWS_IN_THE_LIST = 4


class Comparison(Panel):
    """Two runs side by side. It opens just before the instant in which they part."""

    _esm = script(STATIC / "stepper.js")
    _css = styles("stepper.css", "tables.css", "lines.css", "comparison.css")

    def __init__(self, divergence: Divergence, titles: tuple[str, str] = ("First", "Second")) -> None:
        self._pair, self._titles = LockedPair(divergence), titles
        toolbar = tag(
            "div",
            button("Reset", "reset", title="Go to the start (Home)"),
            button("Back", "back"),
            button("Step", "step", cls="dk-main"),
            button("Next instant", "instant"),
            button("Just before they part", "difference"),
            zoom_buttons(),
            slot("status", "span"),
            cls="dk-toolbar",
        )
        banner = tag("div", tag("p", self._summary(), cls="dk-quiet"), slot("observed", "p"), cls="dk-banner")
        sides = tag("div", _side(0), _side(1), cls="dk-sides")
        super().__init__("dk-stepper dk-comparison", joined([toolbar, banner, sides]))

    def _summary(self) -> str:
        return describe(self._pair.divergence, ("the model on the left", "the one on the right"))

    def _act(self, message: Message) -> None:
        pair = self._pair
        moves: dict[str, Callable[[], object]] = {
            "step": pair.step,
            "back": pair.back,
            "instant": pair.next_instant,
            "reset": lambda: pair.goto((0, 0)),
            "difference": pair.rewind_to_the_difference,
        }
        if message["action"] in moves:
            moves[message["action"]]()
            return
        # A key, such as Escape, belongs to neither side and so acts on both.
        side = message.get("side")
        for controller in [pair.controllers[int(side)]] if side else pair.controllers:
            before = pair.steps
            controller.handle(message)
            if pair.steps != before:
                pair.align_with(controller.session)

    def _slots(self) -> Mapping[str, Markup]:
        pair, found = self._pair, self._pair.differences()
        clock = tag("b", f"t = {time_text(pair.clock)}"), tag("span", f"seed {pair.divergence.seed}")
        slots = {"status": joined(clock, " "), "observed": pair.describe(found[0] if found else None)}
        for side, controller in enumerate(pair.controllers):
            shown = _side_slots(controller, self._titles[side], pair.labels_to_mark(found))
            slots |= {f"{name} {side}": html for name, html in shown.items()}
        return slots

    def _flags(self) -> Mapping[str, Any]:
        return {"step": sum(self._pair.steps), "over": self._pair.upcoming == inf}

    def _picture(self) -> Markup:
        pictures = (as_image(s.scene.picture(s.engine, s.record)) for s in self._pair.sessions)
        return joined([tag("p", bold(self._summary())), *pictures])

    def __repr__(self) -> str:
        return f"Side by side, at steps {' and '.join(map(str, self._pair.steps))}. {self._summary()}"


def _side(side: int) -> Markup:
    below = (slot(f"{part} {side}") for part in ("explanation", "future", "state", "definition"))
    return tag("section", slot(f"title {side}"), stage_slot(f"stage {side}"), *below, data_side=side)


def _side_slots(controller: Controller, title: str, differing: set[str]) -> dict[str, Markup]:
    session = controller.session
    engine, scene, step = session.engine, session.scene, session.record
    remarks = controller.outcome.alerts(controller.problem()), controller.remark, controller.journey()
    return {
        "title": joined([bold(f"{title}: "), f"{session.model.name}, step {engine.steps:,}"]),
        "stage": scene.picture(engine, step, controller.followed),
        "explanation": joined([*remarks, scene.explanation(engine, step)]),
        "future": future_table(engine, step, controller.unfolded, controller.marked, _ROWS_IN_THE_LIST),
        "state": scene.state(engine, step, differing),
        "definition": sheet(controller.definition, "definition")
        or sheet(controller.opened_variable(), "opened"),
    }
