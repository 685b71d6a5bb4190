"""The state as a table, with old → new for what the last step changed."""

from collections.abc import Collection, Mapping
from itertools import islice, product
from typing import Any

from markupsafe import Markup

from deskit.kernel.records import Change, Step
from deskit.language.containers import Array
from deskit.language.lists import ListArray, RecordList
from deskit.views.markup import bold, button, classes, heading_row, joined, tag
from deskit.views.numbers import counted, value_text
from deskit.views.text import breakable, text_width

_CELLS_IN_LINE = 8
_ROWS_IN_VIEW = 10
_SHORT_NAME = 62
_MOST_VARIABLES = 300
_MOST_CELLS_UNFOLDED = 2000
_MOST_COLUMNS_UNFOLDED = 100

Changes = Mapping[tuple[int, ...], Change]


def changes_by_name(step: Step | None) -> dict[str, dict[tuple[int, ...], Change]]:
    found: dict[str, dict[tuple[int, ...], Change]] = {}
    for change in step.changes if step else ():
        found.setdefault(change.name, {})[change.cell] = change
    return found


def state_table(
    variables: Mapping[str, Any], step: Step | None, notes: Mapping[str, str], differing: Collection[str] = ()
) -> Markup:
    changed = changes_by_name(step)
    names = [name for at, name in enumerate(variables) if at < _MOST_VARIABLES or name in changed]
    has_short_names = all(text_width(name) <= _SHORT_NAME for name in names)
    is_roomy = has_short_names and len(names) <= _ROWS_IN_VIEW // 2
    rows = []
    for name in names:
        value, changes = variables[name], changed.get(name, {})
        is_number = isinstance(value, int | float)
        label = button(breakable(name), "why_value", name)
        cells = [
            tag("th", label, role="rowheader", title=notes.get(name, name)),
            tag("td", _contents(name, value, changes, differing), role="cell"),
        ]
        if is_roomy and is_number and name in notes:
            cells.append(tag("td", notes[name], cls="dk-quiet", role="cell"))
        differs = any(label.partition("[")[0] == name for label in differing)
        rows.append(
            tag("tr", *cells, cls=classes(changed=changes, wide=not is_number, differs=differs), role="row")
        )
    if len(rows) < len(variables):
        rows.append(tag("tr", tag("td", f"and {len(variables) - len(rows):,} more"), cls="wide"))
    style = classes("dk-state", paired=has_short_names and len(rows) > _ROWS_IN_VIEW, roomy=is_roomy)
    return tag("table", tag("tbody", *rows), cls=style, role="table", aria_label="State")


def value_button(
    label: str, value: float, change: Change | None, differing: Collection[str] = (), prefix: str = ""
) -> Markup:
    shown = joined([value_text(change.old), " → ", bold(value_text(value))]) if change else value_text(value)
    title = f"{label} = {value!r}. Click to see its last change."
    style = classes("value", changed=change, differs=label in differing)
    return button(tag("span", prefix, shown), "why_value", label, cls=style, title=title)


def _contents(name: str, value: Any, changes: Changes, differing: Collection[str]) -> Markup:
    if isinstance(value, RecordList):
        return _list(value, changes)
    if isinstance(value, ListArray):
        is_short = len(value.cells) <= _CELLS_IN_LINE
        lists = value.cells if is_short else [value[c if c[1:] else c[0]] for c in islice(changes, 3)]
        size = (
            ""
            if is_short
            else button(f"{' × '.join(map(str, value.shape))} lists", "open", name, cls="dk-link")
        )
        lines = (
            tag("div", tag("span", f"{list(each.cell)} ", cls="dk-quiet"), _list(each, changes))
            for each in lists
        )
        return joined([size, *lines])
    if not isinstance(value, Array):
        return value_button(name, value, changes.get(()), differing)
    if len(value.shape) == 1 and value.shape[0] <= _CELLS_IN_LINE:
        cells = (
            value_button(f"{name}[{at}]", cell, changes.get((at,)), differing)
            for at, cell in enumerate(value.cells)
        )
        return tag("span", joined(cells, " "), cls="cells")
    size = button(f"{' × '.join(map(str, value.shape))} values", "open", name, cls="dk-link")
    shown = [
        value_button(c.label, c.new, c, differing, f"{list(c.cell)} ") for c in islice(changes.values(), 3)
    ]
    return joined([size, *shown, f"and {len(changes) - 3:,} more" if len(changes) > 3 else ""], " ")


def _list(records: RecordList, changes: Changes) -> Markup:
    front = " ".join(f"({', '.join(map(value_text, entry))})" for entry in islice(records.entries, 6))
    length = value_button(records.label, len(records), changes.get(records.cell))
    link = button("entry" if len(records) == 1 else "entries", "open", records.label, cls="dk-link")
    return joined([length, link, front], " ")


def unfolded(name: str, value: Array | RecordList, step: Step | None, note: str) -> Markup:
    """The whole of an array or a list, or as much of it as a page can take."""
    if isinstance(value, RecordList):
        entries = list(islice(value.entries, _MOST_CELLS_UNFOLDED // len(value.type.fields)))
        head = heading_row("place", *value.type.fields)
        rows = [
            tag("tr", tag("th", place), *(tag("td", value_text(field)) for field in entry))
            for place, entry in enumerate(entries, start=1)
        ]
        hidden = len(value) - len(entries)
    elif isinstance(value, ListArray):
        head, changes = heading_row("list", "holds"), changes_by_name(step).get(name, {})
        lists = value.cells[:_MOST_VARIABLES]
        rows = [tag("tr", tag("th", each.label), tag("td", _list(each, changes))) for each in lists]
        hidden = len(value.cells) - len(rows)
    else:
        changes = changes_by_name(step).get(name, {})
        columns = range(min(value.shape[-1], _MOST_COLUMNS_UNFOLDED))
        head, rows = heading_row("", *columns), []
        for row in islice(product(*map(range, value.shape[:-1])), _MOST_CELLS_UNFOLDED // len(columns)):
            cells = [(*row, column) for column in columns]
            shown = (
                value_button(f"{name}{list(c)}", value[c if row else c[0]], changes.get(c)) for c in cells
            )
            rows.append(tag("tr", tag("th", ", ".join(map(str, row))), *(tag("td", cell) for cell in shown)))
        hidden = value.type.size - len(rows) * len(columns)
    remark = f"{note} Not shown: {counted(hidden, 'more value')}." if hidden else note
    table = tag("table", head, tag("tbody", *rows), cls="dk-grid", aria_label=name)
    return joined([tag("p", bold(name), " ", tag("span", remark, cls="dk-quiet")), table])
