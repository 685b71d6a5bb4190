"""The ways in which a tie could go, side by side."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from deskit.analysis.equivalence.observing import first_difference
from deskit.analysis.equivalence.other_orders import Ending
from deskit.kernel.errors import shortened
from deskit.views.markup import bold, heading_row, joined, tag
from deskit.views.numbers import event_text, time_text

_MOST_DIFFERENCES = 8


def tie_table(endings: Sequence[Ending]) -> Markup:
    rows: dict[str, list[str]] = {}
    for name in endings[0].state:
        values = [ending.state[name] for ending in endings]
        if (
            any(first_difference(name, values[0], other) for other in values)
            and len(rows) < _MOST_DIFFERENCES
        ):
            rows[name] = [shortened(_rounded(value), 60) for value in values]
    pending = [Counter((e.time, e.event, e.args) for e in ending.future) for ending in endings]
    common = pending[0].copy()
    for other in pending:
        common &= other
    if any(own != common for own in pending):
        only = (sorted((own - common).elements())[:4] for own in pending)
        rows["pending only here"] = [
            "; ".join(f"{event_text(e, a)} at {time_text(t)}" for t, e, a in own) or "nothing" for own in only
        ]
    if any(ending.problem for ending in endings):
        rows["trouble"] = [
            tag("span", f"⚠ {e.problem}", role="alert") if e.problem else "none" for e in endings
        ]
    verdict = (
        "The order matters: the instant ends differently."
        if rows
        else "The instant ends the same either way."
    )
    orders = [
        shortened(", ".join(event_text(e.event, e.args) for e in ending.events), 130) for ending in endings
    ]
    firsts = [event_text(ending.events[0].event, ending.events[0].args) for ending in endings]
    headings = heading_row(
        "", f"{firsts[0]} first, as the model has it", *(f"if {first} went first" for first in firsts[1:])
    )
    body = (
        tag("tr", tag("th", label, scope="row"), *(tag("td", cell) for cell in cells))
        for label, cells in {"events": orders, **rows}.items()
    )
    title = tag("p", bold(f"The tie at {time_text(endings[0].events[0].time)}. "), verdict)
    return joined(
        [title, tag("table", headings, tag("tbody", *body), cls="dk-ties", aria_label="Other orders")]
    )


def _rounded(value: object) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_rounded, value[:30]))}]"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
