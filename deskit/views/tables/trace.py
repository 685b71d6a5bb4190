"""The steps so far, laid out like a textbook's hand trace."""

from collections.abc import Iterable, Sequence
from math import isnan

from markupsafe import Markup

from deskit.kernel.engine import Engine
from deskit.kernel.future import Pending
from deskit.views.markup import button, heading_row, tag
from deskit.views.numbers import event_text, time_text, value_text

_EVENTS_IN_A_ROW = 4


def trace_row(engine: Engine, values: Sequence[float]) -> Markup:
    """The row for the step that the engine has just taken."""
    taken = Pending(*engine.latest) if engine.steps else None
    upcoming = engine.future.first(_EVENTS_IN_A_ROW)
    future = [f"{event_text(e.event, e.args)} at {time_text(e.time)}" for e in upcoming] or ["empty"]
    if len(engine.future) > len(upcoming):
        future.append(f"{len(engine.future) - len(upcoming):,} more")
    return tag(
        "tr",
        tag("td", button(engine.steps, "goto", engine.steps, cls="dk-link")),
        tag("td", time_text(engine.clock)),
        tag("td", event_text(taken.event, taken.args) if taken else "", cls="words"),
        *(tag("td", "–" if isnan(value) else value_text(value)) for value in values),
        tag("td", "; ".join(future), cls="words"),
    )


def trace_table(names: Sequence[str], rows: Iterable[Markup]) -> Markup:
    headings = heading_row("step", "clock", "event", *names, "pending afterwards")
    return tag("table", headings, tag("tbody", *rows), cls="dk-trace", aria_label="Trace")
