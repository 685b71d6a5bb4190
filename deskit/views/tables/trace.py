"""The steps so far, laid out like a textbook's hand trace."""

from collections.abc import Iterable, Sequence
from math import isnan
from typing import NamedTuple

from markupsafe import Markup

from deskit.kernel.abilities import Moment
from deskit.kernel.future import Pending
from deskit.views.markup import button, heading_row, joined, tag
from deskit.views.numbers import event_text, time_text, value_text
from deskit.views.text import breakable

_EVENTS_IN_A_ROW = 4


class TraceRow(NamedTuple):
    cells: Markup
    pending: str


def trace_row(engine: Moment, values: Sequence[float]) -> TraceRow:
    """The row for the step that the engine has just taken."""
    taken = Pending(*engine.latest) if engine.steps else None
    upcoming = engine.future.first(_EVENTS_IN_A_ROW)
    future = [f"{event_text(e.event, e.args)} at {time_text(e.time)}" for e in upcoming] or ["empty"]
    if len(engine.future) > len(upcoming):
        future.append(f"{len(engine.future) - len(upcoming):,} more")
    cells = [
        tag("td", button(engine.steps, "goto", engine.steps, cls="dk-link")),
        tag("td", time_text(engine.clock)),
        tag("td", event_text(taken.event, taken.args) if taken else "", cls="words"),
        *(tag("td", "–" if isnan(value) else value_text(value)) for value in values),
    ]
    return TraceRow(joined(cells), "; ".join(future))


def trace_table(names: Sequence[str], rows: Iterable[TraceRow], hide_pending: bool = False) -> Markup:
    """The pending events are in the order in which they will run, so they would give away a prediction."""
    body = (
        tag("tr", row.cells, tag("td", "?" if hide_pending else row.pending, cls="words")) for row in rows
    )
    headings = heading_row("step", "clock", "event", *map(breakable, names), "pending afterwards")
    return tag("table", headings, tag("tbody", *body), cls="dk-trace", aria_label="Trace")
