"""The textbook's simulation table, as text and as HTML that also suits paper."""

import re
from itertools import groupby, zip_longest
from textwrap import fill, wrap
from typing import Any

from markupsafe import Markup

from deskit.analysis.runs.simulation_table import SimulationTable
from deskit.views.markup import joined, tag

_TITLES = {"state": "State", "list": "Lists", "total": "Running totals"}
_MOST_ENTRIES = 12
_WIDEST_TEXT = 36
# About how many characters of 8 points fit across a notebook's output on an upright page.
_PAGE_WIDTH = 92

# Every colour is the page's own, so that it reads in either theme, and on paper.
_STYLE = Markup("""<style>
table.dk-simulation { border-collapse: collapse; table-layout: auto; margin: 0; color: inherit; }
table.dk-simulation :is(th, td) { border: 1px solid #8888; padding: 2px 7px; text-align: right;
  vertical-align: top; white-space: nowrap; font-variant-numeric: tabular-nums; height: 1.5em; }
table.dk-simulation thead tr th { text-align: center !important;
  vertical-align: bottom; white-space: normal; }
table.dk-simulation td.dk-words { text-align: left; white-space: normal; }
table.dk-simulation td.dk-words span { white-space: nowrap; }
table.dk-simulation td.dk-blank { height: 2.4em; }
table.dk-simulation td.dk-blank.dk-words { min-width: 9em; }
table.dk-simulation caption { caption-side: bottom; text-align: left; padding-top: 4px; color: inherit; }
@media print {
  table.dk-simulation { font-size: 8pt; zoom: var(--dk-zoom); }
  table.dk-simulation :is(th, td) { padding: 1px 3px; }
  table.dk-simulation td.dk-blank.dk-words { min-width: 6em; }
  table.dk-simulation tr { break-inside: avoid; }
}
</style>""")


def simulation_text(table: SimulationTable) -> str:
    """Return the table in columns of plain text. A long list goes on over several lines."""
    lines: list[list[str]] = []
    for row in table.rows:
        cells = (_wrapped(_pieces(cell, group)) for cell, group in zip(row, table.groups, strict=True))
        lines += map(list, zip_longest(*cells, fillvalue=""))
    widths = [
        max(map(len, [*heading.split(), *cells]))
        for heading, cells in zip(table.columns, zip(*lines, strict=True), strict=True)
    ]
    # A heading is folded to the width of its column, and ends on the line above the rule.
    folded = (wrap(heading, width)[::-1] for heading, width in zip(table.columns, widths, strict=True))
    headings = [list(line) for line in zip_longest(*folded, fillvalue="")][::-1]
    lines = [*headings, ["-" * width for width in widths], *lines]
    sides = ["<" if _is_words(table, at) else ">" for at in range(len(widths))]
    written = (
        "  ".join(
            format(cell, f"{side}{width}") for cell, side, width in zip(line, sides, widths, strict=True)
        )
        for line in lines
    )
    return "\n".join([*map(str.rstrip, written), fill(table.note, 100)]).rstrip()


def simulation_html(table: SimulationTable) -> Markup:
    """Return the table with its columns under their groups, and in bold the state that each event changed."""
    titles, headings, at = [], [], 0
    for group, members in groupby(table.groups):
        own = table.columns[at : (at := at + len(list(members)))]
        if group in _TITLES:
            titles.append(tag("th", _TITLES[group], colspan=len(own), scope="colgroup"))
            headings += [tag("th", _breakable(heading), scope="col") for heading in own]
        else:
            titles += [tag("th", heading.capitalize(), rowspan=2, scope="col") for heading in own]
    head = tag("thead", tag("tr", *titles), tag("tr", *headings))
    classes = ["dk-words" if _is_words(table, at) else "" for at in range(len(table.columns))]
    rows = (
        tag("tr", *map(_html_cell, row, before, table.groups, classes))
        for before, row in zip([*table.rows[:1], *table.rows], table.rows, strict=False)
    )
    caption = tag("caption", table.note) if table.note else ""
    # Without the last two classes, Jupyter would take the text between two dollar signs for a formula.
    names, style = "dk-simulation mathjax_ignore tex2jax_ignore", f"--dk-zoom: {_zoom_on_paper(table):.2f}"
    return joined([_STYLE, tag("table", caption, head, tag("tbody", *rows), cls=names, style=style)])


def _zoom_on_paper(table: SimulationTable) -> float:
    """Paper cannot scroll, so a wide table is shrunk until its longest unbroken pieces fit side by side."""
    width = 0.0
    for at, (heading, group) in enumerate(zip(table.columns, table.groups, strict=True)):
        words = (1.15 * len(word) for word in re.split(r"(?<=\.)| ", heading))
        width += 1.5 + max(
            *words, 0, *(len(piece) for row in table.rows for piece in _pieces(row[at], group))
        )
    return min(1, _PAGE_WIDTH / width)


def _html_cell(cell: Any, before: Any, group: str, classes: str) -> Markup:
    if cell is None:
        return tag("td", cls=f"dk-blank {classes}")
    has_changed = group in ("state", "list") and cell != before
    pieces = Markup(" ").join(tag("span", piece) for piece in _pieces(cell, group))
    return tag("td", tag("b", pieces) if has_changed else pieces, cls=classes or None)


def _breakable(heading: str) -> Markup:
    return Markup(".<wbr>").join(heading.split("."))


def _is_words(table: SimulationTable, at: int) -> bool:
    is_array = any(isinstance(row[at], list) for row in table.rows[:1])
    return is_array or table.groups[at] in ("event", "list", "future")


def _pieces(cell: Any, group: str) -> list[str]:
    """Return the parts of a cell, each of which should stay on one line."""
    if cell is None:
        return []
    if isinstance(cell, str):
        return re.split(r"(?<=,) (?![^(]*\))", cell)
    if not isinstance(cell, list):
        return [_written(cell)]
    more = [f"and {len(cell) - _MOST_ENTRIES:,} more"] if len(cell) > _MOST_ENTRIES else []
    entries = [_written(entry) for entry in cell[:_MOST_ENTRIES]]
    if group == "state":
        return [" ".join([*entries, *more])] if len(cell) <= _MOST_ENTRIES else [*entries, *more]
    return [*entries, *more] or ["-"]


def _written(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"({', '.join(map(_written, value))})"
    if not isinstance(value, float):
        return str(value)
    # Three decimals keep the times of a long run apart, where a fixed number of digits would not.
    return f"{value:.3f}".rstrip("0").rstrip(".") if 0.1 <= abs(value) < 1e12 else f"{value:.3g}"


def _wrapped(pieces: list[str]) -> list[str]:
    lines = [""]
    for piece in pieces:
        if lines[-1] and len(lines[-1]) + len(piece) >= _WIDEST_TEXT:
            lines.append("")
        lines[-1] = f"{lines[-1]} {piece}".lstrip()
    return lines
