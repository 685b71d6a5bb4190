"""Data files: numbers or times, in text or in a workbook, perhaps under a title and a header."""

from array import array
from itertools import islice
from math import isclose
from pathlib import Path

from deskit.analysis.inputs.units import SECONDS_IN, seconds_in
from deskit.formats.data_layout import DataTable, text_table
from deskit.formats.data_numbers import as_numbers, decimal_mark
from deskit.formats.data_rows import all_words, column_words
from deskit.formats.data_times import as_seconds, looks_like_time
from deskit.formats.files import FilePath, as_path
from deskit.formats.tables import is_workbook, read_table
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, warn

_ROWS_TO_JUDGE_BY = 1000
_MOST_REMARKS = 3
# Among fewer numbers than this, the last is often the sum of the others by chance.
_FEWEST_WITH_A_TOTAL = 6


def read_data(
    path: FilePath,
    column: str | int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    *,
    unit: str | None = None,
    dayfirst: bool | None = None,
) -> list[float]:
    """Read the numbers or times in a text, CSV or .xlsx file, and return them as a list of numbers.

    Titles and headers are passed over. A row that is left out, such as a total, gets a warning.

    Args:
        path: The file.
        column: One column's heading, or its position from 1. By default every number is read, row by row.
        sheet: The name of a workbook's sheet.
        decimal: "." or ",", where the file leaves the decimal mark in doubt.
        unit: "seconds", "minutes", "hours" or "days", for a file of clock times, dates or durations. Times
            are counted from the midnight that begins the first day.
        dayfirst: Whether 05/01/2024 has the day first, where no date in the file shows it.

    Example:
        >>> from pathlib import Path
        >>> from tempfile import TemporaryDirectory
        >>> from deskit import read_data
        >>> with TemporaryDirectory() as folder:
        ...     log = Path(folder, "log.csv")
        ...     _ = log.write_text("arrived,items\\n09:00,3\\n09:02:30,1\\n")
        ...     read_data(log, "items"), read_data(log, "arrived", unit="minutes")
        ([3, 1], [540.0, 542.5])
    """
    remarks: list[str] = []
    with located(str(path)):
        _check_options(column, sheet, decimal, dayfirst)
        length = None if unit is None else seconds_in(unit)
        table = _table(as_path(path), column, sheet, decimal, remarks)
        lines, words = array("L"), []
        found = (
            all_words(table, remarks, bool(length))
            if column is None
            else column_words(table, column, remarks)
        )
        for line, word in found:
            lines.append(line)
            words.append(word)
        if not words:
            raise ModelError(" ".join(["the file has no numbers in it.", *remarks[:_MOST_REMARKS]]))
        if length and any(map(looks_like_time, words[:_ROWS_TO_JUDGE_BY])):
            numbers = [seconds / length for seconds in as_seconds(words, lines, dayfirst, remarks)]
        else:
            cells = (cell for _, row in islice(table.rows(), _ROWS_TO_JUDGE_BY) for cell in row)
            mark = decimal or decimal_mark(words, lines, cells, table.separator, remarks)
            numbers = as_numbers(words, lines, mark)
            if length and length != SECONDS_IN["days"] and _are_like_spreadsheet_times(numbers):
                remarks.append(
                    "These are plain numbers, so unit= leaves them as they are. If they are a spreadsheet's "
                    "dates or times, they count days: format the cells as times, and save the file again."
                )
    if _ends_with_its_total(numbers):
        remarks.append(f"Line {lines[-1]} is the sum of all before it. If it is a total, label or delete it.")
    if remarks:
        extra = len(remarks) - _MOST_REMARKS
        more = f" There are {extra:,} more like these." if extra > 0 else ""
        warn(f"{path}: {' '.join(remarks[:_MOST_REMARKS])}{more}")
    return numbers


def _check_options(column: object, sheet: object, decimal: object, dayfirst: object) -> None:
    if decimal not in (None, ".", ","):
        raise ModelError(f"decimal must be '.' or ',', but it is {frozen.describe(decimal)}.")
    if not isinstance(dayfirst, bool | None):
        raise ModelError(f"dayfirst must be True or False, but it is {frozen.describe(dayfirst)}.")
    if not isinstance(column, str | None):
        frozen.whole(column, "column, if it is not a heading,", least=1)
    if sheet is not None:
        frozen.text(sheet, "sheet")


def _table(
    path: Path,
    column: str | int | None,
    sheet: str | None,
    decimal: str | None,
    remarks: list[str],
) -> DataTable:
    if is_workbook(path) or sheet is not None:
        return DataTable(read_table(path, sheet).rows.__iter__, "")
    return text_table(path, column, decimal, remarks)


def _are_like_spreadsheet_times(numbers: list[float]) -> bool:
    """A spreadsheet counts days from 1900, and holds a clock time as a share of a day."""
    least, most = min(numbers), max(numbers)
    return 25_000 < least <= most < 75_000 or (0 <= least < most < 1 and numbers == sorted(numbers))


def _ends_with_its_total(numbers: list[float]) -> bool:
    return (
        len(numbers) >= _FEWEST_WITH_A_TOTAL and isclose(sum(numbers), 2 * numbers[-1]) and min(numbers) > 0
    )
