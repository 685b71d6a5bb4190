"""Which column of a gradebook an exercise's marks belong in."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from deskit.formats.tables import Row
from deskit.grading.gradebooks.names import words
from deskit.grading.gradebooks.tables import HeadedTable, cell_at, plain_heading
from deskit.kernel.errors import ModelError, suggestion

_EXERCISE_WORDS = ("ex", "exercise")
_OTHER_WORK = {"quiz", "exam", "test", "midterm", "final", "resit", "project", "essay", "attendance"}
_TOTAL = re.compile(
    r"(current|final|override) (score|points|grade)|\btotal \(real\)$|\((feedback|percentage|letter)\)$"
)


class Choice(NamedTuple):
    column: int
    may_replace: bool
    """Whether the column is so surely the right one that a mark already in it may be replaced."""


def is_empty(cell: str) -> bool:
    """Moodle writes a dash where there is no mark."""
    return cell in ("", "-")


def is_exempt(cell: str) -> bool:
    """Canvas writes EX for an excused student, and N/A for one who was not set the assignment."""
    return cell.casefold() in ("ex", "excused", "n/a")


def named_column(table: HeadedTable, name: str) -> Choice:
    wanted = plain_heading(name)
    exactly = [at for at, heading in enumerate(table.headings) if heading == wanted]
    found = exactly or [
        at for at, heading in enumerate(table.headings) if wanted in (_title(heading), _without_tag(heading))
    ]
    if len(found) != 1:
        raise ModelError(f"{len(found)} columns are headed {name}.{suggestion(name, table.header.cells)}")
    return Choice(found[0], may_replace=True)


def likeliest_column(table: HeadedTable, rows: Sequence[Row], exercise: str, is_alone: bool) -> Choice | None:
    """None means that no column is the exercise's. Where that is in doubt, the user is asked to choose."""
    name = _tokens(exercise)
    titles = {
        at: _tokens(_title(heading))
        for at, heading in enumerate(table.headings)
        if not _TOTAL.search(heading)
    }

    def marks_in(column: int) -> int:
        cells = (cell_at(row, column) for row in rows)
        return sum(not is_empty(cell) and not is_exempt(cell) for cell in cells)

    def refuse(columns: list[int], why: str) -> ModelError:
        headings = ", ".join(f'"{table.header.cells[at]}"' for at in columns)
        return ModelError(f"{exercise} could go in {headings}{why}. Pick one with --column.")

    exact = [at for at, title in titles.items() if title in (name, *([w, *name] for w in _EXERCISE_WORDS))]
    if len(exact) == 1:
        return Choice(exact[0], may_replace=True)
    # A column that only mentions the exercise, and already has marks, belongs to something else.
    near = exact or [
        at
        for at, title in titles.items()
        if title in _short_forms(name) or (_mentions(title, name) and not marks_in(at))
    ]
    if len(near) > 1:
        raise refuse(near, "")
    if near and 2 * marks_in(near[0]) > len(rows):
        raise refuse(near, ", but that already has marks")
    if near and _is_other_work(titles[near[0]], name):
        raise refuse(near, ", but that may be for other work")
    if near:
        return Choice(near[0], may_replace=False)
    assignments = [at for at in titles if _without_tag(table.headings[at]) != table.headings[at]]
    if is_alone and len(assignments) == 1 and not marks_in(only := assignments[0]):
        numbers = [{token for token in tokens if token.isdigit()} for tokens in (titles[only], name)]
        if not _is_other_work(titles[only], name) and (not all(numbers) or numbers[0] == numbers[1]):
            return Choice(only, may_replace=False)
    return None


def _without_tag(heading: str) -> str:
    """Without Canvas's number for the assignment, or Moodle's (Real)."""
    return re.sub(r"\s*\((\d+|real)\)$", "", heading)


def _title(heading: str) -> str:
    return _without_tag(heading).removeprefix("assignment: ")


def _tokens(text: str) -> list[str]:
    """Words and numbers apart, so that week1 is "Week 01" and is not the start of "Week 10"."""
    pieces = re.findall(r"\d+|\D+", " ".join(words(text)))
    return [token.lstrip("0") or "0" for piece in pieces for token in piece.split()]


def _short_forms(name: list[str]) -> list[list[str]]:
    """For 06-condensing these are "Condensing", "Exercise 6" and "Ex 6"."""
    if not name or not name[0].isdigit():
        return []
    return [form for form in (name[1:], *([word, name[0]] for word in _EXERCISE_WORDS)) if form]


def _mentions(title: list[str], name: list[str]) -> bool:
    forms = filter(None, (name, *_short_forms(name)))
    return any(title[at : at + len(form)] == form for form in forms for at in range(len(title)))


def _is_other_work(title: list[str], name: list[str]) -> bool:
    return bool(_OTHER_WORK & set(title) - set(name))
