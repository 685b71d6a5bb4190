"""The stepper's page: its buttons and forms, and the slots that each frame fills."""

import json

from markupsafe import Markup

from deskit.views.markup import bold, button, joined, tag
from deskit.views.text import breakable
from deskit.widgets.base.panel import slot
from deskit.widgets.stepper.prediction import MODES
from deskit.widgets.stepper.session import Session

_SPEEDS = (1, 2, 5, 20, 100)
_LONGEST_ARRAY_TO_EDIT = 200
_LOWEST_STAGE, _LARGEST_SCALE = 170, 1.3


def page(session: Session) -> Markup:
    size, room = session.scene.size, session.scene.room
    height = size.height * max(1, min(_LARGEST_SCALE, room.width / size.width))
    stage = f"--stage:{max(_LOWEST_STAGE, min(room.height, height)) + 1:.0f}px"
    events = (tag("option", name, value=name) for name in session.engine.occurrences)
    menu = tag("select", *events, name="vertex", aria_label="Event", hidden="")
    run_to = run_to_form("an event", menu, f"{session.watch[0]} > 2" if session.watch else "clock > 10")
    sections = [
        section("Future event list", slot("pending", "span"), slot("future")),
        section("State", "click a value to see why", slot("state")),
        section("Over time", "", slot("plot")),
    ]
    return joined(
        [
            toolbar(),
            timeline(views_of(session), zoom_buttons()),
            tag("div", stage_slot("stage"), slot("opened"), run_to, cls="dk-upper", style=stage),
            tag(
                "div",
                tag("div", slot("explanation"), slot("note"), cls="dk-words", aria_live="polite"),
                tag("div", *sections, cls="dk-panels"),
                slot("definition"),
                cls="dk-lower",
            ),
        ]
    )


def stage_slot(name: str) -> Markup:
    """Return the slot for a picture. It is one stop for Tab, however many parts the picture has."""
    hint = "The model. The up and down arrows go through its parts."
    return tag("div", data_slot=name, cls="dk-stage", tabindex=0, role="group", aria_label=hint)


def zoom_buttons(has_picture: bool = True) -> Markup:
    buttons = [
        ("zoom-out", "−", "Zoom out", "−"),
        ("zoom-in", "+", "Zoom in", "+"),
        ("fit", "Fit", "Fit the whole picture", "0"),
        ("full-screen", "Full screen", "Full screen", "F"),
    ]
    return tag(
        "span",
        *(
            tag("button", label, type="button", data_role=role, aria_label=name, title=f"{name} ({key})")
            for role, label, name, key in buttons
            if has_picture or role == "full-screen"
        ),
        cls="dk-zoom",
    )


def views_of(session: Session) -> dict[str, str]:
    return {**session.scene.views, "trace": "Trace", "settings": "Settings"}


def section(title: str, remark: object, contents: Markup) -> Markup:
    return tag("section", tag("header", bold(title), " ", tag("span", remark, cls="dk-quiet")), contents)


def toolbar() -> Markup:
    speeds = (tag("option", f"{speed}/s", value=speed, selected=speed == 2) for speed in _SPEEDS)
    modes = (tag("option", f"Predict: {words}", value=mode) for mode, words in MODES.items())
    return tag(
        "div",
        button("Reset", "reset", title="Go to the start (Home)"),
        button("Back", "back", title="Undo one event (←)"),
        button("Step", "step", cls="dk-main", title="Run the next event (→)"),
        button("Next instant", "instant", title="Run the next event and all others at its time (Shift+→)"),
        tag("button", "Play", type="button", data_role="play"),
        tag("select", *speeds, data_role="speed", aria_label="Speed"),
        tag("button", "Run to…", type="button", data_role="run-to", aria_expanded="false"),
        tag("select", *modes, data_role="predict", aria_label="Predict"),
        slot("status", "span"),
        cls="dk-toolbar",
    )


def timeline(views: dict[str, str], *buttons: Markup) -> Markup:
    slider = tag("input", type="range", min=0, value=0, data_role="timeline", aria_label="Timeline")
    tabs = tag("span", *(button(label, "view", view) for view, label in views.items()), cls="dk-tabs")
    return tag("div", slider, tabs, *buttons, cls="dk-timeline")


def run_to_form(event: str, events: Markup, example: str) -> Markup:
    """`events` is a menu named "vertex", `event` says what it lists, and `example` is a condition."""
    kinds = {"time": "a time", "vertex": event, "condition": "a condition"}
    return tag(
        "form",
        "Run to ",
        tag(
            "select", *(tag("option", v, value=k) for k, v in kinds.items()), name="kind", aria_label="Run to"
        ),
        tag("input", name="time", placeholder="such as 100", autocomplete="off", aria_label="Time"),
        events,
        tag("input", name="condition", placeholder=f"such as {example}", aria_label="Condition", hidden=""),
        tag("button", "Go"),
        cls="dk-run-to",
        data_action="run_to",
        hidden="",
    )


def status(time: str, step: int, remark: str) -> Markup:
    return joined([tag("b", f"t = {time}"), tag("span", f"step {step:,}"), tag("span", remark)], " ")


def sheet(contents: Markup, key: str) -> Markup:
    """Contents that lie over the page until they are closed."""
    return (
        joined([button("Close", "close", key, cls="dk-close"), tag("div", contents)])
        if contents
        else contents
    )


def settings_form(session: Session) -> Markup:
    model = session.model
    fields = [
        _field("seed", "seed", str(session.engine.streams.seed), "Another seed gives other random numbers."),
        _field("watch", "watch", ", ".join(session.watch), "What to plot and trace, with commas between."),
    ]
    for name, value in model.settings.items():
        if _size(value) <= _LONGEST_ARRAY_TO_EDIT:
            written = json.dumps(value).replace("Infinity", "inf")
            fields.append(_field(f"setting {name}", name, written, model.notes.get(name, "")))
    return tag(
        "form",
        tag("div", *fields),
        tag("button", "Apply", cls="dk-main"),
        cls="dk-settings",
        data_action="settings",
    )


def _size(value: object) -> int:
    return len(value) * _size(value[0]) if isinstance(value, tuple) else 1


def _field(name: str, label: str, value: str, note: str) -> Markup:
    box = tag("input", name=name, value=value, autocomplete="off", aria_label=label)
    return tag("label", bold(breakable(label)), box, tag("span", note, cls="dk-quiet"))
