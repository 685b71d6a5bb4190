"""Marks and comments given by hand. They live in hand-marks.csv, which a regrade reads and never changes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from deskit.formats.tables import Row
from deskit.grading.gradebooks.names import is_same_name
from deskit.grading.gradebooks.tables import HeadedTable, decimal_mark, number_in
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.marking.records import as_typed
from deskit.grading.writing import csv_bytes, write_if_changed
from deskit.kernel.errors import ModelError, located, suggestion

TOTAL = "total"
_HEADINGS = ["student", "exercise", "question", "points", "comment", "answer"]

Key = tuple[str, str, str]
"""The student, the exercise and the question."""
Questions = Mapping[str, Mapping[str, float]]
"""The points of each question, by exercise."""


class HandMark(NamedTuple):
    points: float | None
    """None for a comment alone."""
    comment: str = ""
    answer: str = ""
    """The fingerprint of the written answer that was read, to tell if another is handed in later."""
    line: int = 0


class HandMarks:
    """The file in a folder of marks, checked against the sheets that its rows are about."""

    def __init__(self, out: Path, sheets: Sequence[Marksheet], questions: Questions | None = None) -> None:
        self.path, self._sheets = out / "hand-marks.csv", sheets
        self._questions = {
            sheet.exercise: {mark.question: mark.points for mark in sheet.marks}
            for sheet in sheets
            if sheet.marks
        } | dict(questions or {})
        self._is_strict = questions is not None
        self.marks: dict[Key, HandMark] = {}
        self.read()

    def read(self) -> None:
        self._table, self.marks = None, {}
        if not self.path.exists():
            return
        with located(str(self.path)):
            wanted = {"student", "question", "points"}
            self._table = table = HeadedTable(
                self.path, wanted.issubset, "the headings student, question, points"
            )
        mark = decimal_mark(table.cell(row, "points") for row in table.rows)
        for row in table.rows:
            with located(f"{self.path}, line {row.line}"):
                self._read_row(table, row, mark)

    def _read_row(self, table: HeadedTable, row: Row, mark: str) -> None:
        table.refuse_stray_cells(row)
        name, exercise, question, written, comment, answer = (as_typed(table.cell(row, h)) for h in _HEADINGS)
        if not written and not comment:
            return
        if not name:
            raise ModelError("it names no student.")
        # The panel knows only the submissions that could be marked, and leaves other rows to the next run.
        if not self._is_strict and not sheets_named(name, self._sheets):
            return
        student, exercise = self._whose(name, exercise)
        out_of = {**self._questions[exercise], TOTAL: sum(self._questions[exercise].values())}
        spellings = question, question.lower(), question.lower().removeprefix("q").removesuffix(".0")
        number = next((each for each in spellings if each in out_of), None)
        if number is None:
            raise ModelError(f"{exercise} has no question {question}.{suggestion(question, out_of)}")
        points = number_in(written, mark) if written else None
        if written and (points is None or not 0 <= points <= (out_of[number] or points)):
            raise ModelError(f"the points must be a number from 0 to {out_of[number]:g}, and not {written}.")
        if earlier := self.marks.get((student, exercise, number)):
            raise ModelError(
                f"line {earlier.line} has {student}'s mark for that already. Keep one of the two."
            )
        self.marks[student, exercise, number] = HandMark(points, comment, answer, row.line)

    def _whose(self, name: str, exercise: str) -> tuple[str, str]:
        sheets = sheets_named(name, self._sheets)
        students = {sheet.student for sheet in sheets}
        if len(students) != 1:
            known = students or {sheet.student for sheet in self._sheets}
            raise ModelError(f"{len(students)} submissions are from {name}.{suggestion(name, sorted(known))}")
        handed_in = {sheet.exercise for sheet in sheets}
        possible = (
            self._questions.keys()
            if handed_in == {""} or (exercise and "" in handed_in)
            else handed_in - {""}
        )
        if not exercise and len(possible) == 1:
            (exercise,) = possible
        if exercise not in possible or exercise not in self._questions:
            raise ModelError(
                f"say which exercise of {name}'s it is for.{suggestion(exercise, sorted(possible))}"
            )
        return students.pop(), exercise

    def apply(self, sheets: Sequence[Marksheet]) -> None:
        by_key = {(sheet.student, sheet.exercise): sheet for sheet in sheets}
        for (student, exercise, number), given in self.marks.items():
            sheet = by_key.get((student, exercise)) or by_key[student, ""]
            mark = next((mark for mark in sheet.marks if mark.question == number), None)
            if given.comment:
                sheet.comments[number if mark else ""] = given.comment
            if given.points is None:
                continue
            if number == TOTAL:
                sheet.exercise, sheet.override = exercise, given.points
                sheet.max_score = sheet.max_score or sum(self._questions[exercise].values())
            elif mark is None:
                sheet.flags.append(
                    f"The hand mark for question {number} is not used. Give a {TOTAL} instead."
                )
            elif number in sheet.written:
                mark.score, mark.answered, mark.remark = given.points, True, ""
                if given.answer not in ("", sheet.written[number].fingerprint):
                    sheet.flags.append(
                        f"The answer to question {number} has changed since it was marked by hand."
                    )
            else:
                mark.score, mark.answered, mark.remark = given.points, True, "This mark was set by hand."
                sheet.notes.append(f"The mark for question {number} was set by hand.")

    def create(self) -> None:
        """Start the file with its headings, if there is none."""
        if not self.path.exists():
            write_if_changed(self.path, csv_bytes([_HEADINGS]))

    def save(self, key: Key, given: HandMark) -> None:
        """Change one row, keeping whatever anyone else has put in the file meanwhile."""
        with FileLock(self.path.with_name(".hand-marks.lock"), timeout=10):
            self.create()
            self.read()
            assert self._table
            table, points = self._table, "" if given.points is None else f"{given.points:g}"
            added = [heading for heading in _HEADINGS if heading not in table.headings]
            rows = {row.line: list(map(as_typed, row.cells)) for row in table.rows}
            row = rows.setdefault(self.marks[key].line if key in self.marks else 0, [])
            headings = [*table.headings, *added]
            row += [""] * (len(headings) - len(row))
            for heading, value in zip(_HEADINGS, (*key, points, given.comment, given.answer), strict=True):
                row[headings.index(heading)] = value
            above = [*(title.cells for title in table.titles), [*table.header.cells, *added]]
            write_if_changed(self.path, csv_bytes([*above, *rows.values()]))
            self.read()


def sheets_named(name: str, sheets: Sequence[Marksheet]) -> list[Marksheet]:
    """Those of the student whom grades.csv calls this, or failing that, who has this name or number."""
    return [sheet for sheet in sheets if sheet.student.strip() == name] or [
        sheet
        for sheet in sheets
        if name and (is_same_name(name, sheet.identity.name) or name == sheet.identity.id)
    ]
