"""What the marker found in each submission, kept so that a later run need not find it again.

Every report is made from these records and the hand marks, so a run that stops halfway loses nothing.
"""

import json
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any, NamedTuple

from deskit.grading.authoring.marks import Mark, Part
from deskit.grading.gradebooks.names import Identity
from deskit.grading.gradebooks.tables import HeadedTable, decimal_mark, number_in
from deskit.grading.marking.marksheets import Block, Marksheet, WrittenAnswer
from deskit.grading.writing import write_if_changed
from deskit.kernel.errors import ModelError, located

FORMAT = 1


class Record(NamedTuple):
    sheet: Marksheet
    fingerprint: str = ""
    """Of everything that the marks depend on. Empty if they are known only from an old grades.csv."""
    notebooks: tuple[str, ...] = ()
    """A fingerprint of each notebook, with its place in the download."""


def read_records(out: Path) -> dict[tuple[str, str], Record]:
    """By student and exercise."""
    records = map(_read, sorted((out / "records").glob("*.json")))
    return {(record.sheet.student, record.sheet.exercise): record for record in records}


def write_record(out: Path, record: Record) -> None:
    content = {"format": FORMAT, **record._asdict(), "sheet": asdict(record.sheet)}
    write_if_changed(record_path(out, record.sheet), json.dumps(content).encode())


def record_path(out: Path, sheet: Marksheet) -> Path:
    return out / "records" / f"{sheet.file_stem}.json"


def _read(path: Path) -> Record:
    try:
        content = json.loads(path.read_bytes())
        if content["format"] > FORMAT:
            raise ModelError(f"{path} was written by a later version of deskit.")
        return Record(_sheet(**content["sheet"]), content["fingerprint"], tuple(content["notebooks"]))
    except ModelError:
        raise
    except (OSError, ValueError, TypeError, KeyError, AttributeError):
        raise ModelError(f"{path} is damaged. Delete it, and that submission will be marked again.") from None


def _sheet(identity: list[Any], marks: list[Any], written: dict[str, Any], **rest: Any) -> Marksheet:
    return Marksheet(
        identity=Identity(*identity),
        marks=[Mark(**mark | {"parts": [Part(**part) for part in mark["parts"]]}) for mark in marks],
        written={
            number: WrittenAnswer(**answer | {"blocks": [Block(**block) for block in answer["blocks"]]})
            for number, answer in written.items()
        },
        **rest,
    )


def sheets_in_grades(path: Path) -> Iterator[Marksheet]:
    """The rows of a grades.csv, which has the scores and not the reasons for them."""
    with located(str(path)):
        table = HeadedTable(path, {"student", "exercise", "score"}.issubset, "the headings of deskit's marks")
    mark = decimal_mark(cell for row in table.rows for cell in row.cells)
    for row in table.rows:
        student, exercise = as_typed(table.cell(row, "student")), table.cell(row, "exercise")
        sheet = Marksheet(student, exercise, Identity(student))
        for heading, cell in zip(table.header.cells, row.cells, strict=False):
            if heading.startswith("q") and cell:
                sheet.marks.append(Mark(heading[1:], "", 0, number_in(cell, mark)))
        sheet.max_score = number_in(table.cell(row, "max score"), mark)
        score = number_in(table.cell(row, "score"), mark)
        if score is None:
            sheet.problem = table.cell(row, "status") or "no score"
        elif score != sheet.score:
            sheet.override = score
        yield sheet


def as_typed(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from taking text for a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell


def fingerprint(parts: Iterable[object]) -> str:
    """Of some values, among which a path stands for its file's content."""
    digest = sha256()
    for part in parts:
        content = part.read_bytes() if isinstance(part, Path) else ascii(part).encode()
        digest.update(sha256(content).digest())
    return digest.hexdigest()[:32]


@cache
def marker_fingerprint() -> str:
    """A new version of deskit may judge differently, or run a model differently."""
    package = Path(__file__).parents[2]
    return fingerprint(sorted(path for kind in ("py", "toml") for path in package.rglob(f"*.{kind}")))
