"""Filling marks into an instructor's own Canvas or Moodle export."""

import re
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from deskit.formats.table_edits import write_with_cells
from deskit.formats.tables import Row, read_table
from deskit.grading.authoring.marks import Marksheet
from deskit.kernel.errors import ModelError, located, suggestion

_IDS = ("id", "identifier")
_LOGINS = ("sis user id", "sis login id", "id number", "username", "email address", "email")
_NAMES = ("student", "full name", "name")
_NAME_PARTS = ("first name", "last name", "surname")
_ROWS_TO_FIND_THE_HEADER = 20


class Gradebook:
    def __init__(self, path: Path, exercises: Sequence[str], column: str | None) -> None:
        """Reads it at once, so that a mistake shows before the marking and not after."""
        self.path = path
        with located(str(path)):
            self._table = read_table(path)
            rows = self._table.rows
            is_header = [
                bool({c.lower() for c in row.cells} & {*_NAMES, *_NAME_PARTS})
                for row in rows[:_ROWS_TO_FIND_THE_HEADER]
            ]
            if not any(is_header):
                raise ModelError(
                    "no row has a heading Student, Full name or First name, as an English export does."
                )
            self._header, *below = rows[is_header.index(True) :]
            self._headings = [heading.lower() for heading in self._header.cells]
            self._maxima = next((row for row in below if self._name(row).lower() == "points possible"), None)
            self._students = [row for row in below if row is not self._maxima and self._name(row)]
            if column is not None and len(exercises) > 1:
                raise ModelError(
                    f"--column names one column, but there are {len(exercises)} exercises to fill in."
                )
            self._columns = {name: self._column(name, column, len(exercises) == 1) for name in exercises}
            used = [at for at in self._columns.values() if at is not None]
            if len(used) > len(set(used)):
                raise ModelError("two exercises match one column. Mark them one at a time, with --column.")

    def _cell(self, row: Row, *headings: str) -> list[str]:
        return [
            cell
            for heading, cell in zip(self._headings, row.cells, strict=False)
            if heading in headings and cell
        ]

    def _name(self, row: Row) -> str:
        return " ".join(
            self._cell(row, *_NAMES)[:1] or self._cell(row, *_NAME_PARTS) or self._cell(row, *_IDS)
        )

    def _column(self, exercise: str, chosen: str | None, is_alone: bool) -> int | None:
        """None means a new column, at the end."""
        if chosen is not None:
            found = [
                at
                for at, heading in enumerate(self._headings)
                if chosen.lower() in (heading, _title(heading))
            ]
            if len(found) != 1:
                raise ModelError(
                    f"{len(found)} columns are headed {chosen}.{suggestion(chosen, self._header.cells)}"
                )
            return found[0]
        if "maximum grade" in self._headings and "grade" in self._headings:
            return self._headings.index("grade")
        number = re.match(r"\d*", exercise)[0].lstrip("0")  # type: ignore[index]
        words = _letters(exercise.lstrip("0123456789"))
        numbered = re.compile(rf"(^(assignment: )?|\b(ex|exercise)\W*)0*{number}\b" if number else r"(?!)")
        for matches in (lambda title: words and words in _letters(title), numbered.search):
            found = [
                at
                for at, heading in enumerate(self._headings)
                if matches(_title(heading)) and not _is_total(heading)
            ]
            if len(found) > 1:
                names = ", ".join(self._header.cells[at] for at in found)
                raise ModelError(
                    f"{exercise} could go in any of these columns: {names}. Pick one with --column."
                )
            if found:
                return found[0]
        # A lone, empty assignment can only be meant for this. A filled one belongs to something else.
        assignments = [
            at
            for at, heading in enumerate(self._headings)
            if _title(heading) != heading and not _is_total(heading)
        ]
        is_empty = len(assignments) == 1 and not any(
            _at(row, assignments[0]).strip("-") for row in self._students
        )
        return assignments[0] if is_alone and is_empty else None

    def fill(self, sheets: Sequence[Marksheet], target: Path) -> list[str]:
        """Write a copy with the marks in it, and return what could not be matched."""
        cells: dict[tuple[int, int], str | float] = {}
        unmatched, matched, width = [], set(), len(self._headings)
        columns = {}
        for exercise, column in self._columns.items():
            if column is None:
                column, width = width, width + 1
                cells[self._header.line, column] = exercise
                cells |= {(row.line, column): "" for row in self._table.rows if row.line > self._header.line}
                unmatched.append(
                    f"No column is named after {exercise}, so one was added. --column picks another."
                )
            columns[exercise] = column
        claims = [(sheet, self._rows_for(sheet)) for sheet in sheets]
        for sheet, rows in claims:
            rivals = [
                other for other, theirs in claims if theirs == rows and other.exercise == sheet.exercise
            ]
            if len(rows) != 1 or len(rivals) > 1:
                why = (
                    "no row"
                    if not rows
                    else "more than one row"
                    if len(rows) > 1
                    else "the same row as another"
                )
                unmatched.append(f"{sheet.student} matches {why} of the gradebook.")
                continue
            matched.add(rows[0].line)
            if sheet.score is None or not sheet.max_score:
                unmatched.append(f"{sheet.student} needs review, so the gradebook was left as it was.")
                continue
            column = columns[sheet.exercise]
            if self._maxima and self._columns[sheet.exercise] is None:
                cells[self._maxima.line, column] = sheet.max_score
            cells[rows[0].line, column] = round(
                sheet.score * self._scale(rows[0], column, sheet.max_score), 2
            )
        unmatched += [
            f"{self._name(row)} has no submission." for row in self._students if row.line not in matched
        ]
        with located(str(self.path)):
            write_with_cells(self.path, target, self._table.separator, cells)
        return unmatched

    def _scale(self, row: Row, column: int, out_of: float) -> float:
        """The gradebook's own maximum, where it has one, over the exercise's."""
        stated = next(
            iter(self._cell(row, "maximum grade")), _at(self._maxima, column) if self._maxima else ""
        )
        maximum = float(stated.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d{1,2})?", stated) else 0
        return maximum / out_of if maximum else 1.0

    def _rows_for(self, sheet: Marksheet) -> list[Row]:
        if sheet.student_id:
            by_id = [r for r in self._students if sheet.student_id in (_id(c) for c in self._cell(r, *_IDS))]
            if by_id or set(_IDS) & set(self._headings):
                return by_id
        wanted = sheet.student.casefold()
        by_login = [
            row
            for row in self._students
            if any(
                wanted in (c.casefold(), c.casefold().partition("@")[0])
                for c in self._cell(row, *_IDS, *_LOGINS)
            )
        ]
        return by_login or [row for row in self._students if _is_same_name(sheet.student, self._name(row))]


def _at(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _id(cell: str) -> str:
    """Without Moodle's "Participant", or the .0 that a table of numbers can gain."""
    return cell.split()[-1].removesuffix(".0")


def _title(heading: str) -> str:
    """Without Canvas's assignment number, or Moodle's (Real)."""
    return re.sub(r"\s*\((\d+|real)\)$", "", heading)


def _is_total(heading: str) -> bool:
    return bool(
        re.search(r"(current|final) (score|points|grade)|total|\((feedback|percentage|letter)\)", heading)
    )


def _words(text: str) -> list[str]:
    bare = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return re.findall(r"[^\W_]+", bare)


def _letters(text: str) -> str:
    return "".join(_words(text))


def _is_same_name(a: str, b: str) -> bool:
    return bool(_words(a)) and (sorted(_words(a)) == sorted(_words(b)) or _letters(a) == _letters(b))
