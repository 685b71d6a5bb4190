"""Marking a simulation table that was worked by hand, cell by cell."""

import re
from collections.abc import Iterator, Mapping, Sequence
from math import isclose
from typing import Any, NamedTuple

from deskit.analysis.runs.simulation_table import AREA, SimulationTable
from deskit.grading.authoring.answers import AnswerFailed
from deskit.grading.authoring.marks import Part
from deskit.kernel.errors import shortened, suggestion

_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?"
_FILLERS = re.compile(r"\b(at|and|then|empty|none|nothing)\b|[^\w]")

_ADVICE = {
    "clock": "The clock moves to the earliest time on the future event list of the row before.",
    "event": "The next event is the earliest on the future event list of the row before.",
    "state": "Show the value after this row's event.",
    "list": "Show who is in the list after this row's event, in order.",
    "future": "Take off the event that has just happened, add those that it schedules, and keep the rest.",
    "total": "An area grows by the value before the event, times the time since the row before.",
}


class _Event(NamedTuple):
    name: str
    args: list[float] | None
    """None where they were not written."""


class _Reading(NamedTuple):
    """What a cell holds, whether it was written as text or as lists."""

    events: list[_Event]
    numbers: list[float]
    has_other_words: bool


def table_parts(
    given: Any, expected: SimulationTable, name: str, starter: Any, tolerance: float, weight: float
) -> list[Part]:
    """Return a part for the share of the cells that are right, and one that names the first wrong cell.

    Steps' numbers, and cells that the starter fills in, earn nothing.
    """
    rows = _as_rows(given, expected.columns)
    supplied = _as_rows(getattr(starter, "rows", starter) or [], expected.columns)
    events = _event_names(expected)
    asked = [
        (row, column)
        for row in range(len(expected.rows))
        for column, group in enumerate(expected.groups)
        if group != "step" and _cell(supplied, row, column) is None
    ]
    wrong = [
        (row, column)
        for row, column in asked
        if not _is_right(_cell(rows, row, column), expected.rows[row][column], events, tolerance)
    ]
    extra = sum(any(cell is not None for cell in row) for row in rows[len(expected.rows) :])
    if not (wrong or extra):
        return [Part(name, weight, True)]
    right, total = len(asked) - len(wrong), len(asked) + extra * len(expected.columns)
    message = f"The table has {len(rows)} rows, and should end after row {len(expected.rows)}."
    hint = ""
    if wrong:
        message, hint = _first_wrong_cell(rows, expected, *wrong[0]), _advice(expected, wrong[0][1])
    earned = [Part(f"{name}: {right} of {len(asked)} cells", weight * right / total, True)] if right else []
    return [*earned, Part(name, weight * (1 - right / total), False, message, hint=hint)]


def _first_wrong_cell(rows: list[list[Any]], expected: SimulationTable, row: int, column: int) -> str:
    """Say where it is and what it holds, but never what it should hold."""
    if row >= len(rows):
        return f"The table stops after row {len(rows)}, and the run goes on."
    step = f" (step {expected.rows[row][expected.groups.index('step')]})" if "step" in expected.groups else ""
    place, heading = f"The first wrong cell is in row {row + 1}{step}", expected.columns[column]
    if (cell := _cell(rows, row, column)) is None:
        return f"{place}, under `{heading}`: it is blank."
    return f"{place}, under `{heading}`: {shortened(repr(cell), 80)} is not right."


def _advice(table: SimulationTable, column: int) -> str:
    is_tally = table.groups[column] == "total" and not table.columns[column].startswith(AREA)
    return "Include this row's observation, if any." if is_tally else _ADVICE[table.groups[column]]


def _as_rows(given: Any, columns: Sequence[str]) -> list[list[Any]]:
    """Take a list of rows, each a list or a dict, or else a dict of columns, as a pandas table becomes."""
    if isinstance(given, Mapping) and all(isinstance(cells, list) for cells in given.values()):
        length = max(map(len, given.values()), default=0)
        given = [{h: cells[at] for h, cells in given.items() if at < len(cells)} for at in range(length)]
    if not isinstance(given, list | tuple):
        raise AnswerFailed("The table must be a list of rows.")
    rows = []
    for number, row in enumerate(given, start=1):
        if isinstance(row, Mapping):
            rows.append(_in_order(row, columns))
        elif isinstance(row, list | tuple) and len(row) == len(columns):
            rows.append(list(row))
        else:
            raise AnswerFailed(f"Row {number} must be a list of {len(columns)} cells: {', '.join(columns)}.")
    return rows


def _in_order(row: Mapping[Any, Any], columns: Sequence[str]) -> list[Any]:
    by_spelling = {heading.casefold(): heading for heading in columns}
    cells = {h if h in columns else by_spelling.get(str(h).strip().casefold(), h): c for h, c in row.items()}
    for heading in cells:
        if heading not in columns:
            raise AnswerFailed(f"The table has no column named {heading}.{suggestion(heading, columns)}")
    return [cells.get(heading) for heading in columns]


def _cell(rows: list[list[Any]], row: int, column: int) -> Any:
    cell = rows[row][column] if row < len(rows) else None
    return None if cell != cell else cell  # pandas writes a blank as NaN


def _event_names(table: SimulationTable) -> re.Pattern[str]:
    """Return a pattern for the table's events, each with any arguments. A name can hold spaces and digits."""
    texts = (text for row in table.rows for cell in row for text in _leaves(cell) if isinstance(text, str))
    names = {name for text in texts for name in re.sub(r"\(.*?\)", "", text).casefold().split(", ") if name}
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)({choices})(?!\w)(?:\(([-+\d.e, ]*)\))?")


def _leaves(cell: Any) -> Iterator[Any]:
    if isinstance(cell, Mapping):
        cell = list(cell.items())
    if isinstance(cell, list | tuple):
        for item in cell:
            yield from _leaves(item)
    else:
        yield cell


def _read(cell: Any, names: re.Pattern[str]) -> _Reading:
    text = " ; ".join(str(int(leaf) if isinstance(leaf, bool) else leaf) for leaf in _leaves(cell)).casefold()
    events = [
        _Event(found[1], None if found[2] is None else list(map(float, re.findall(_NUMBER, found[2]))))
        for found in names.finditer(text)
    ]
    rest = names.sub(" ", text)
    numbers = list(map(float, re.findall(_NUMBER, rest)))
    return _Reading(events, numbers, bool(_FILLERS.sub("", re.sub(_NUMBER, " ", rest))))


def _is_right(given: Any, expected: Any, names: re.Pattern[str], tolerance: float) -> bool:
    def are_close(ours: Sequence[float], theirs: Sequence[float]) -> bool:
        pairs = zip(ours, theirs, strict=False)
        return len(ours) == len(theirs) and all(isclose(a, b, abs_tol=tolerance * 1.000001) for a, b in pairs)

    def is_same(event: _Event, wanted: _Event) -> bool:
        return event.name == wanted.name and (event.args is None or are_close(event.args, wanted.args or []))

    if given is None:
        return bool(expected == "")
    found, wanted = _read(given, names), _read(expected, names)
    if found.has_other_words != wanted.has_other_words or len(found.events) != len(wanted.events):
        return False
    if not (wanted.events and wanted.numbers):
        return all(map(is_same, found.events, wanted.events)) and are_close(found.numbers, wanted.numbers)
    # The future events may be written in any order. Those written with arguments are matched first.
    if len(found.numbers) != len(found.events):
        return False
    pending = list(zip(wanted.events, wanted.numbers, strict=True))
    for event, time in sorted(zip(found.events, found.numbers, strict=True), key=lambda p: p[0].args is None):
        match = next((due for due in pending if is_same(event, due[0]) and are_close([time], [due[1]])), None)
        if match is None:
            return False
        pending.remove(match)
    return True
