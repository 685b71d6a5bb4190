"""Rows of cells, from CSV with any usual separator or from an .xlsx workbook."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import closing, suppress
from io import BytesIO, StringIO
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZipFile

from deskit.formats.files import read_bytes, read_saved_text
from deskit.kernel import limits
from deskit.kernel.errors import ModelError, shortened, suggestion

SEPARATORS = "\t;,"
"""In order of preference: a comma is the likeliest to be part of a cell."""
SEPARATOR_LINE = re.compile(r'\A"?sep=([^\n])"?[;,\t]*$', re.MULTILINE)
"""Excel's way for a file to name its own separator."""

_ROWS_TO_CHOOSE_BY = 200
_LAST_ROW_OF_A_SHEET = 1_048_576


class Row(NamedTuple):
    line: int
    """Where the row starts in the file or the sheet, from 1."""
    cells: list[str]


class Table(NamedTuple):
    rows: list[Row]
    separator: str
    """Empty for a workbook."""


def read_table(path: Path, sheet: str | None = None) -> Table:
    """Every row that has something in it, titles and headers included, as text without outer spaces.

    Rows can differ in length. Errors name the line but not the file, which is the caller's to add.
    """
    if is_workbook(path):
        return Table(_workbook_rows(path, sheet), "")
    if sheet is not None:
        raise ModelError("only an .xlsx file has sheets to choose from.")
    text = read_saved_text(path)
    named = SEPARATOR_LINE.match(text)
    separator = named[1] if named else likeliest_separator(text) or ","
    return Table(split_rows(SEPARATOR_LINE.sub("", text), separator), separator)


def is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm")


def likeliest_separator(text: str, candidates: str = SEPARATORS) -> str:
    """The one that gives the most rows the same number of cells. Empty if none divides any row.

    csv.Sniffer is misled by a title above the header, and by decimal commas.
    """

    def agreement(separator: str) -> int:
        widths: Counter[int] = Counter()
        with suppress(csv.Error):
            rows = (row for row in csv.reader(StringIO(text), delimiter=separator) if "".join(row).strip())
            widths.update(len(row) for row in islice(rows, _ROWS_TO_CHOOSE_BY) if len(row) > 1)
        return max(widths.values(), default=0)

    best = max(candidates, key=agreement)
    return best if agreement(best) else ""


def split_rows(text: str, separator: str) -> list[Row]:
    return [Row(line, cells) for line, cells in each_row(text, separator)]


def each_row(text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Yield the line and the cells of each row that has something in it, without keeping them."""
    if separator not in f"{SEPARATORS}| ":
        raise ModelError(f"line 1: cells cannot be separated by {separator!r}.")
    reader = csv.reader(StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line, is_bare = 1, text.isascii() and not any(space in text for space in ' \t"'.replace(separator, ""))
    try:
        for cells in reader:
            if any(stripped := cells if is_bare else [*map(str.strip, cells)]):
                yield line, stripped
            line = reader.line_num + 1
    except csv.Error as error:
        raise ModelError(
            f"line {line}: the row cannot be read ({error}). Check its quotation marks."
        ) from None


def _workbook_rows(path: Path, sheet: str | None) -> list[Row]:
    content = read_bytes(path)
    try:
        with ZipFile(BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > limits.UNPACKED_BYTES:
                raise ModelError(
                    f"the workbook unpacks to more than {limits.UNPACKED_BYTES:,} bytes "
                    "(limits.UNPACKED_BYTES). Save the sheet as CSV."
                )
        # openpyxl warns of styles and extensions that it leaves out, which are not data.
        with warnings.catch_warnings(action="ignore"):
            return _sheet_rows(content, sheet)
    except ModelError:
        raise
    except Exception as error:  # a damaged workbook fails in zipfile, zlib, the XML parser or openpyxl
        raise ModelError(f"the file cannot be read as an .xlsx workbook: {shortened(str(error))}.") from None


def _sheet_rows(content: bytes, name: str | None) -> list[Row]:
    from openpyxl import load_workbook

    with closing(load_workbook(BytesIO(content), read_only=True, data_only=True)) as book:
        sheet = _chosen_sheet(book, name)
        rows, blanks = [], set[tuple[int, int]]()
        for line, cells in _cells(sheet):
            texts = ["" if cell.value is None else str(cell.value).strip() for cell in cells]
            blanks.update(
                (line, cell.column) for cell in cells if cell.value is None and _is_stored_number(cell)
            )
            if any(texts):
                rows.append(Row(line, texts))
    # A formula that no spreadsheet program has worked out looks like an empty cell.
    if blanks:
        with closing(load_workbook(BytesIO(content), read_only=True)) as book:
            for line, cells in _cells(book[sheet.title]):
                for cell in cells:
                    if cell.data_type == "f" and (line, cell.column) in blanks:
                        raise ModelError(
                            f"the formula in {cell.coordinate} has no stored result. "
                            "Open the workbook in a spreadsheet program, and save it."
                        )
    return rows


def _is_stored_number(cell: Any) -> bool:
    return cell.data_type == "n" and hasattr(cell, "column")


def _chosen_sheet(book: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if name is not None:
        if name not in sheets:
            raise ModelError(f"no sheet is named {name}.{suggestion(name, sheets)}")
        return sheets[name]
    visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    # A sheet of notes beside the one with the figures leaves no doubt.
    filled = [sheet for sheet in visible if _has(sheet, r"[-+]?[0-9.,]+([eE][-+]?[0-9]+)?")]
    filled = filled or [sheet for sheet in visible if _has(sheet, r"[-0-9 ]+(:[0-9.]+)+")]
    filled = filled or [sheet for sheet in visible if _has(sheet, r"(?s).+")]
    if len(filled) > 1:
        titles = shortened(", ".join(sheet.title for sheet in filled), 200)
        raise ModelError(f"the workbook has several sheets ({titles}). Say which to read.")
    return filled[0] if filled else book.worksheets[0]


def _has(sheet: Any, pattern: str) -> bool:
    values = (cell.value for _, cells in _cells(sheet) for cell in cells)
    return any(value is not None and re.fullmatch(pattern, str(value)) for value in values)


def _cells(sheet: Any) -> Iterator[tuple[int, Any]]:
    # The size that a sheet claims for itself is often wrong, and rows beyond it would be lost.
    sheet.reset_dimensions()
    count = 0
    for line, cells in enumerate(sheet.iter_rows(), start=1):
        count += len(cells)
        if count > limits.TABLE_CELLS or line > _LAST_ROW_OF_A_SHEET:
            raise ModelError(f"the sheet spans more than {limits.TABLE_CELLS:,} cells (limits.TABLE_CELLS).")
        if cells:
            yield line, cells
