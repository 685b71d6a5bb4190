"""Filling marks into a copy of an instructor's own Canvas or Moodle export."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from deskit.grading.gradebooks.columns import Choice, is_empty, is_exempt, likeliest_column, named_column
from deskit.grading.gradebooks.filled_copy import filled_text, filled_workbook
from deskit.grading.gradebooks.roster import Person, Roster
from deskit.grading.gradebooks.tables import cell_at, decimal_mark, number_in
from deskit.grading.marking.marksheets import Marksheet
from deskit.kernel.errors import ModelError, located


class Points(NamedTuple):
    """What an exercise is out of."""

    automatic: float
    written: float = 0


class _Destination(NamedTuple):
    choice: Choice
    is_new: bool
    worth: Points
    """What full marks come to in the gradebook."""


@dataclass
class FilledCopy:
    content: bytes = b""
    unmatched: list[str] = field(default_factory=list)
    """Each submission whose mark did not go in, and each student who has none, with the reason."""
    replaced: list[str] = field(default_factory=list)


class Gradebook:
    """Call `choose_columns` before the marking, so that a mistake shows at once, and `fill` after it."""

    def __init__(self, path: Path) -> None:
        self.path, self.roster = path, Roster(path)
        self._table = table = self.roster.table
        self.is_worksheet = {"identifier", "grade"} <= set(table.headings)
        self._decimal_mark = decimal_mark(cell for row in table.rows for cell in row.cells)
        self._destinations: dict[str, _Destination] = {}

    def choose_columns(
        self,
        exercises: Mapping[str, Points],
        column: str | None = None,
        out_of: float | None = None,
        is_from_moodle: bool = False,
    ) -> list[str]:
        """Settle where each exercise's marks go and what they are worth, and return sentences that say so."""
        said, width = [], max(len(row.cells) for row in (self._table.header, *self._table.rows))
        with located(str(self.path)):
            for name, points in exercises.items():
                choice = self._choose(name, column, len(exercises) == 1, is_from_moodle)
                if choice is None:
                    place = "a new column, since none is named after it (--column picks one)"
                    worth, scaling = _worth(points, sum(points) if out_of is None else None, out_of)
                    self._destinations[name] = _Destination(Choice(width, False), True, worth)
                    width += 1
                else:
                    place = f'the column "{self._table.header.cells[choice.column]}"'
                    with located(place):
                        worth, scaling = _worth(points, self._maximum(choice.column, out_of), out_of)
                    self._destinations[name] = _Destination(choice, False, worth)
                said.append(f"{name} goes in {place}. {scaling}")
            if len({each.choice.column for each in self._destinations.values()}) < len(exercises):
                raise ModelError("two exercises match one column. Fill in one at a time, with --only.")
            self.fill([])  # a file that cannot be copied is refused now
        return said

    def _choose(
        self, exercise: str, column: str | None, is_alone: bool, is_from_moodle: bool
    ) -> Choice | None:
        if self.is_worksheet and "scale" in self._table.headings:
            raise ModelError("the assignment is marked on a scale of words. Change it to points in Moodle.")
        if column is not None:
            return named_column(self._table, column)
        if self.is_worksheet or {"maximum grade", "grade"} <= set(self._table.headings):
            # Moodle numbers participants afresh for each assignment, so a download fits only its own sheet.
            return Choice(self._table.headings.index("grade"), may_replace=is_from_moodle)
        return likeliest_column(self._table, [p.row for p in self.roster.people], exercise, is_alone)

    def _maximum(self, column: int, out_of: float | None) -> float | None:
        stated = {self._table.cell(person.row, "maximum grade") for person in self.roster.people} - {""}
        if not stated and self.roster.points_possible:
            stated = {cell_at(self.roster.points_possible, column)} - {""}
        maxima = {number_in(text, self._decimal_mark) for text in stated}
        if out_of is None and (None in maxima or len(maxima) > 1):
            raise ModelError(
                f"its maximum is given as {' and '.join(sorted(stated))}, which is not one clear number. "
                "Say what full marks are worth, with --out-of."
            )
        return maxima.pop() if len(maxima) == 1 else None

    def fill(self, sheets: Sequence[Marksheet]) -> FilledCopy:
        copy, cells = FilledCopy(), self._new_columns()
        claims = self._claims(sheets, copy.unmatched)
        rivals = Counter((person, sheet.exercise) for sheet, person in claims)
        incomplete = []
        for sheet, person in claims:
            destination = self._destinations.get(sheet.exercise)
            if rivals[person, sheet.exercise] > 1 and destination:
                copy.unmatched.append(f"{sheet.student} matches the same row as another: {person}.")
            elif not sheet.exercise:
                copy.unmatched.append(f"{sheet.student} needs review. {sheet.problem}")
            elif sheet.status == "incomplete" and destination:
                incomplete.append(sheet.student)
            elif sheet.score is None and destination:
                copy.unmatched.append(f"{sheet.student} needs review, so nothing was filled in.")
            elif destination is None:
                wanted = " or ".join(self._destinations)
                copy.unmatched.append(f"{sheet.student} handed in {sheet.exercise}, and not {wanted}.")
            elif (value := self._value_for(person, sheet, destination, copy)) is not None:
                cells[person.row.line, destination.choice.column] = value
        if incomplete:
            names = ", ".join(dict.fromkeys(incomplete))
            copy.unmatched.append(f"Left until their written answers are marked: {names}.")
        claimed = {person for _, person in claims}
        copy.unmatched += [f"{p} has no submission." for p in self.roster.people if p not in claimed]
        copy.unmatched = list(dict.fromkeys(copy.unmatched))
        if self._table.separator:
            # Both Canvas and Moodle read a point in any language, so it is used if the file shows no mark.
            copy.content = filled_text(self.path, self._table.separator, self._decimal_mark or ".", cells)
        else:
            copy.content = filled_workbook(self.path, self._table.sheet, cells)
        return copy

    def _new_columns(self) -> dict[tuple[int, int], str | float]:
        cells: dict[tuple[int, int], str | float] = {}
        for exercise, (choice, is_new, worth) in self._destinations.items():
            if is_new:
                cells |= {(row.line, choice.column): "" for row in self._table.rows}
                cells[self._table.header.line, choice.column] = exercise
                if self.roster.points_possible:
                    cells[self.roster.points_possible.line, choice.column] = sum(worth)
        return cells

    def _claims(self, sheets: Sequence[Marksheet], unmatched: list[str]) -> list[tuple[Marksheet, Person]]:
        claims: list[tuple[Marksheet, Person]] = []
        for sheet in sheets:
            people, remark = self.roster.find(sheet.identity)
            if not people and sheet.identity.name.startswith("anon_"):
                remark = "is anonymous, and Canvas's export does not say who that is. Use SpeedGrader"
            if remark:
                unmatched.append(f"{sheet.student} {remark}.")
            claims += [(sheet, person) for person in people]
        # What was kept from an earlier run gives way to what this download has.
        fresh = {(person, sheet.exercise) for sheet, person in claims if not sheet.is_kept}
        return [(s, person) for s, person in claims if not s.is_kept or (person, s.exercise) not in fresh]

    def _value_for(
        self, person: Person, sheet: Marksheet, to: _Destination, copy: FilledCopy
    ) -> float | None:
        """The mark to write, or None if the cell is to stay as it is."""
        value, old = sheet.scaled(*to.worth), cell_at(person.row, to.choice.column)
        if is_exempt(old):
            copy.unmatched.append(f"{person} is marked {old} in the gradebook, and stays so.")
        elif self._table.cell(person.row, "grade can be changed").lower() == "no":
            copy.unmatched.append(
                f"{person} has a grade that Moodle has locked, so {value:g} was not filled in."
            )
        elif is_empty(old):
            return value
        elif number_in(old, self._decimal_mark) != value:
            if to.choice.may_replace:
                copy.replaced.append(f"{person}, {sheet.exercise}: {old} in the gradebook becomes {value:g}.")
                return value
            copy.unmatched.append(
                f"{person} keeps {old}, and does not get {value:g}. To replace marks, give --column."
            )
        return None


def _worth(points: Points, maximum: float | None, out_of: float | None) -> tuple[Points, str]:
    """What full marks come to in a column with this maximum, and a sentence that says so."""
    total = sum(points)
    if out_of is None:
        if not maximum:
            raise ModelError(
                "the file does not say what it is out of. Say what full automatic marks are worth there, "
                f"as in --out-of 100. With --out-of {points.automatic or total:g} they go in unscaled."
            )
        worth = Points(points.automatic * maximum / total, points.written * maximum / total)
        if maximum == total:
            return worth, f"It is out of {maximum:g}, as the exercise is."
        return worth, (
            f"It is out of {maximum:g}, so the exercise's {total:g} points are scaled to that. "
            "If it holds points for other work too, give --out-of."
        )
    worth = Points(out_of, points.written) if points.automatic else Points(0, out_of)
    sentence = f"Full marks are worth {sum(worth):g}"
    if points.automatic and points.written:
        sentence += f" ({out_of:g} automatic, and {points.written:g} for written answers)"
    if maximum and sum(worth) > maximum + 1e-9:
        raise ModelError(f"{sentence}, but it is out of only {maximum:g}. Lower --out-of.")
    return worth, f"{sentence} of its {maximum:g}." if maximum else f"{sentence}."
