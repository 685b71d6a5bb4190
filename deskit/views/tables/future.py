"""The future event list as a table."""

from collections import Counter

from markupsafe import Markup

from deskit.kernel.abilities import Moment
from deskit.kernel.future import Pending
from deskit.kernel.records import Step
from deskit.views.markup import button, classes, heading_row, tag
from deskit.views.numbers import decimals_to_tell_apart, event_text, time_text, value_text
from deskit.views.text import breakable

ROWS_IN_VIEW = 9
MOST_ROWS = 200


def future_table(
    engine: Moment,
    step: Step | None,
    unfolded: bool = False,
    marked: int | None = None,
    room: int = ROWS_IN_VIEW,
) -> Markup:
    """Folded, it keeps the earliest, the new and the cancelled in view. `marked` is an event's tiebreak."""
    cancelled = set(step.cancelled[:MOST_ROWS]) if step else set()
    new = set(step.scheduled[:MOST_ROWS]) - set(step.cancelled) if step else set()
    earliest = engine.future.first(MOST_ROWS)
    events = sorted({*earliest, *new, *cancelled})
    total = len(engine.future) + len(cancelled)
    if not unfolded and total > room:
        wanted = sorted(
            events,
            key=lambda e: (
                e not in earliest[: 1 + (room > 4)],
                e.tiebreak != marked,
                e not in new | cancelled,
            ),
        )
        events = sorted(wanted[: room - 1])
    decimals = decimals_to_tell_apart(event.time for event in events)
    at_time = Counter(event.time for event in earliest)
    rows = []
    for event in events:
        is_next, is_gone = event in earliest[:1], event in cancelled
        place = "next" if is_next else "tie" if at_time[event.time] > 1 and not is_gone else ""
        remark = "cancelled" if is_gone else "new" if event in new else ""
        style = classes(next=is_next, new=event in new, cancelled=is_gone, marked=event.tiebreak == marked)
        key = f"{event.scheduled_by} {event.tiebreak}"
        rows.append(_row(event, decimals, place, remark, style, "why_event", key))
    if unfolded and total > room:
        beyond = f"{total - len(events):,} later events are not shown. " if total > len(events) else ""
        rows.append(_footer(f"{beyond}Fold the list"))
    elif total > len(events):
        rows.append(_footer(f"Show {total - len(events):,} more"))
    return _table(rows)


def unsorted_table(engine: Moment) -> Markup:
    """The list in the order of scheduling, which does not give away what is next."""
    events = sorted(engine.future.first(MOST_ROWS), key=lambda event: abs(event.tiebreak))
    decimals = decimals_to_tell_apart(event.time for event in events)
    return _table(
        [_row(event, decimals, "?", "", "", "guess_event", str(event.tiebreak)) for event in events]
    )


def _row(event: Pending, decimals: int, place: str, remark: str, style: str, action: str, key: str) -> Markup:
    name = event_text(event.event, event.args)
    hint = "Click to see what scheduled it" if action == "why_event" else "Click if this is next"
    return tag(
        "tr",
        tag("td", place),
        tag("td", time_text(event.time, decimals)),
        tag("td", button(breakable(name), action, key)),
        tag("td", value_text(event.priority)),
        tag("td", remark),
        cls=style,
        data_action=action,
        data_key=key,
        title=f"{name} at {event.time!r}. {hint}.",
    )


def _footer(label: str) -> Markup:
    return tag("tr", tag("td", button(label, "unfold", cls="dk-link"), colspan=5), cls="more")


def _table(rows: list[Markup]) -> Markup:
    body = tag("tbody", *rows or [tag("tr", tag("td", "empty", colspan=5), cls="more")])
    headings = heading_row("", "time", "event", "priority", "")
    return tag("table", headings, body, cls="dk-future", aria_label="Future event list")
