"""Late work: Canvas's and Moodle's own signs of it, the instructor's extensions, and the penalty."""

import re
from collections.abc import Sequence
from math import ceil, inf
from pathlib import Path
from typing import NamedTuple

from deskit.grading.gradebooks.names import Identity
from deskit.grading.gradebooks.roster import Roster
from deskit.grading.gradebooks.tables import HeadedTable, decimal_mark, number_in
from deskit.grading.marking.hand_marks import sheets_named
from deskit.grading.marking.marksheets import Marksheet
from deskit.kernel.errors import ModelError, located, suggestion

_DAYS_IN = {"year": 365, "day": 1, "hour": 1 / 24, "min": 1 / 1440, "sec": 1 / 86400}
_AMOUNT = re.compile(rf"(\d+) ({'|'.join(_DAYS_IN)})s?")
_MOODLES_SIGN = re.compile(rf"((?:{_AMOUNT.pattern} )+)late\b")


class Penalty(NamedTuple):
    share: float = 0
    is_daily: bool = False

    @classmethod
    def parse(cls, text: str) -> "Penalty":
        found = re.fullmatch(r"(\d+(?:\.\d+)?) ?%( ?(?:/|per |a ) ?day)?", text.strip().lower())
        if not found or float(found[1]) > 100:
            raise ModelError(f"--late-penalty must be such as 10% or 10%/day, and not {text}.")
        return cls(float(found[1]) / 100, bool(found[2]))


class Lateness:
    """Made before the marking, from the sheets that are to be filled in, so that it can refuse early."""

    def __init__(
        self, sheets: Sequence[Marksheet], roster: Roster | None, penalty: Penalty, extensions: Path | None
    ) -> None:
        self._roster, self._penalty = roster, penalty
        self._extensions: dict[tuple[str, str], float] = {}
        self.notices: list[str] = []
        if extensions:
            self._read_extensions(extensions, sheets)
        has_signs = roster and "status" in roster.table.headings
        if penalty.share and not has_signs and not any(sheet.identity.system == "canvas" for sheet in sheets):
            raise ModelError(
                "Nothing here says who was late, so --late-penalty cannot be applied. It needs Canvas's "
                "download, or Moodle's grading worksheet as the --gradebook."
            )
        if penalty.is_daily and any(sheet.is_late and self._extension(sheet) is None for sheet in sheets):
            raise ModelError("Canvas does not say how late work is. Give --late-penalty without /day.")
        if late := {sheet.student for sheet in sheets if sheet.is_late or self._moodles_sign(sheet)}:
            cost = (
                "there is no penalty"
                if not penalty.share
                else "the penalty applies where there is no extension"
            )
            self.notices.append(f"Late work: {len(late)} handed in late, and {cost}.")

    def _read_extensions(self, path: Path, sheets: Sequence[Marksheet]) -> None:
        with located(str(path)):
            table = HeadedTable(path, lambda headings: "student" in headings, "a heading Student")
            if "days" not in table.headings and (other := set(table.headings) - {"student", "exercise", ""}):
                raise ModelError(
                    f"it has a column {min(other)}, but none headed Days. Add that, even if empty."
                )
        mark = decimal_mark(table.cell(row, "days") for row in table.rows)
        for row in table.rows:
            with located(f"{path}, line {row.line}"):
                table.refuse_stray_cells(row)
                name, written = table.cell(row, "student"), table.cell(row, "days")
                if not name:
                    raise ModelError("it names no student.")
                days = number_in(written, mark) if written else inf
                if days is None or days < 0:
                    raise ModelError(f"the days must be a number, or empty for no limit, and not {written}.")
                found = [
                    s
                    for s in self._sheets_of(name, sheets)
                    if table.cell(row, "exercise") in ("", s.exercise)
                ]
            if not found:
                self.notices.append(f"The extension for {name} is not used, since it matches no submission.")
            for sheet in found:
                self._extensions[sheet.student, sheet.exercise] = max(days, self._extension(sheet) or 0)

    def _sheets_of(self, name: str, sheets: Sequence[Marksheet]) -> list[Marksheet]:
        """An extension for one member of a group is the group's."""
        found = sheets_named(name, sheets)
        if not found and self._roster:
            people, remark = self._roster.find(Identity(name))
            if not people:
                raise ModelError(
                    f"{name} {remark} of the gradebook.{suggestion(name, map(str, self._roster.people))}"
                )
            found = [sheet for sheet in sheets if set(people) & set(self._roster.find(sheet.identity).people)]
        if len(students := {sheet.student for sheet in found}) > 1:
            raise ModelError(f"{name} could be {' or '.join(sorted(students))}. Write which.")
        return found

    def _extension(self, sheet: Marksheet) -> float | None:
        return self._extensions.get((sheet.student, sheet.exercise))

    def _statuses(self, sheet: Marksheet) -> list[str]:
        roster = self._roster
        if not roster or "status" not in roster.table.headings:
            return []
        return [roster.table.cell(person.row, "status") for person in roster.find(sheet.identity).people]

    def _moodles_sign(self, sheet: Marksheet) -> str:
        """Such as "2 days 3 hours". A group is only as late as its member with the longest extension."""
        signs = [
            found[1].strip() if (found := _MOODLES_SIGN.search(s)) else "" for s in self._statuses(sheet)
        ]
        return min(signs, key=_days, default="")

    def apply(self, sheet: Marksheet) -> None:
        if any(status.startswith("Draft") for status in self._statuses(sheet)):
            sheet.flags.append("Moodle has it as a draft, which was never submitted.")
        sign, extension = self._moodles_sign(sheet), self._extension(sheet)
        if not sign and not sheet.is_late:
            return
        late = f"It was handed in {sign} late" if sign else "It was handed in late"
        if extension is not None and _days(sign) <= extension:
            sheet.lateness = f"{late}, with an extension."
            if not sign and extension < inf:
                sheet.flags.append(
                    f"Canvas does not say whether it came within the {extension:g} days allowed."
                )
            return
        days = ceil(_days(sign) - (extension or 0) - 1e-9) if self._penalty.is_daily else 1
        sheet.penalty = min(1, self._penalty.share * days)
        if extension:
            late += ", past its extension"
        sheet.lateness = (
            f"{late}, which costs {100 * sheet.penalty:.4g}% of its score." if sheet.penalty else f"{late}."
        )


def _days(sign: str) -> float:
    return sum(int(count) * _DAYS_IN[unit] for count, unit in _AMOUNT.findall(sign))
