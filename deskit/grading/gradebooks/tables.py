"""Tables with a row of headings, and the numbers in them, as gradebooks and instructors write them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from io import BytesIO
from pathlib import Path

from deskit.formats.files import read_bytes
from deskit.formats.tables import Row, is_workbook, read_table
from deskit.kernel.errors import ModelError

_ROWS_TO_FIND_THE_HEADER = 20
_NUMBER = re.compile(r"-?\d[\d.,' ]*|-?[.,]\d+")


class HeadedTable:
    """The rows below the first row that `is_header` accepts, in whichever sheet has one.

    `is_header` is given a row's cells as `plain_heading` writes them. `wanted` describes it, for the error.
    """

    def __init__(self, path: Path, is_header: Callable[[set[str]], object], wanted: str) -> None:
        found, failures = [], []
        for sheet in _sheet_names(path):
            try:
                table = read_table(path, sheet)
            except ModelError as error:
                failures.append(error)
                continue
            for at, row in enumerate(table.rows[:_ROWS_TO_FIND_THE_HEADER]):
                if is_header(set(map(plain_heading, row.cells))):
                    found.append((sheet or "", table.separator, table.rows[:at], table.rows[at:]))
                    break
        if not found:
            raise failures[0] if failures else ModelError(f"no row has {wanted}.")
        # A sheet of notes may have a column of students too, but it is far narrower than the export.
        if len(found) > 1:
            widest = max(len(list(filter(None, rows[0].cells))) for *_, rows in found)
            found = [each for each in found if 2 * len(list(filter(None, each[-1][0].cells))) > widest]
        if len(found) > 1:
            names = " and ".join(sheet for sheet, *_ in found)
            raise ModelError(f"the sheets {names} could each be the one to use. Hide or delete the others.")
        self.sheet, self.separator, self.titles, (self.header, *below) = found[0]
        self.headings = [plain_heading(cell) for cell in self.header.cells]
        self.rows = [row for row in below if row.cells != self.header.cells]

    def cells(self, row: Row, *headings: str) -> list[str]:
        """The row's cells under any of these headings, leaving out the empty ones."""
        pairs = zip(self.headings, row.cells, strict=False)
        return [cell for heading, cell in pairs if heading in headings and cell]

    def cell(self, row: Row, *headings: str) -> str:
        return next(iter(self.cells(row, *headings)), "")

    def refuse_stray_cells(self, row: Row) -> None:
        """A row that is wider than the header has usually been split at a comma inside a cell."""
        if any(row.cells[len(self.headings) :]):
            raise ModelError(
                "it has more cells than there are headings. Put quotes around a cell with a comma."
            )


def plain_heading(cell: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", cell).lower().replace("_", " ").split())


def cell_at(row: Row, column: int) -> str:
    return row.cells[column] if column < len(row.cells) else ""


def _sheet_names(path: Path) -> list[str | None]:
    if is_workbook(path):
        from openpyxl import load_workbook

        # Whatever is wrong with a damaged workbook is said by read_table.
        with suppress(Exception), closing(load_workbook(BytesIO(read_bytes(path)), read_only=True)) as book:
            return [sheet.title for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return [None]


def decimal_mark(cells: Iterable[str]) -> str:
    """The mark that most of the numbers among these cells have before their decimals, or "" if none shows."""
    marks = Counter(filter(None, map(_own_decimal_mark, cells)))
    return marks.most_common(1)[0][0] if marks else ""


def _own_decimal_mark(cell: str) -> str:
    """Empty where the number alone cannot tell, as in 1,000."""
    marks = re.findall(r"[.,]", cell)
    if not marks or not _NUMBER.fullmatch(cell) or marks.count(marks[-1]) > 1:
        return ""
    return "" if re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", cell) else str(marks[-1])


def number_in(cell: str, mark: str = "") -> float | None:
    """The number in a cell, or None if there is none or it can be read in two ways.

    `mark` is the decimal mark of the rest of the file, if that is known.
    """
    cell = unicodedata.normalize("NFKC", cell)
    if re.fullmatch(r"\d(\.\d+)?[eE][-+]?\d\d?", cell):
        return float(cell)
    mark = _own_decimal_mark(cell) or mark
    if not _NUMBER.fullmatch(cell) or (not mark and re.search(r"[.,]", cell)):
        return None
    whole, _, decimals = cell.partition(mark or ".")
    if not re.fullmatch(r"-?(\d*|\d{1,3}(\D\d{3})+)", whole) or re.search(r"\D", decimals):
        return None
    return float(f"{re.sub(r'[^0-9-]', '', whole)}.{decimals}0")
