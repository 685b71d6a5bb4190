"""Copying a table with a few cells changed, and everything else just as it was."""

import csv
from collections.abc import Iterator, Mapping
from io import BytesIO, StringIO
from pathlib import Path

from deskit.formats.files import read_bytes

Cells = Mapping[tuple[int, int], str | float]
"""New values, by the line that a row starts on (from 1) and the column (from 0)."""


def filled_workbook(source: Path, sheet: str, cells: Cells) -> bytes:
    from openpyxl import load_workbook

    book = load_workbook(BytesIO(read_bytes(source)))
    for (line, column), value in cells.items():
        cell = book[sheet].cell(line, column + 1, value)
        if isinstance(value, str):
            cell.data_type = "s"
    book.save(saved := BytesIO())
    return saved.getvalue()


def filled_text(source: Path, separator: str, decimal_mark: str, cells: Cells) -> bytes:
    """The CSV file in its own encoding, with its own quoting and line endings."""
    from bs4 import UnicodeDammit

    content = read_bytes(source)
    decoded = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"])
    byte_order_mark = content[: len(content) - len(decoded.markup)]
    by_line: dict[int, dict[int, str]] = {}
    for (line, column), value in cells.items():
        text = value if isinstance(value, str) else f"{value:.12g}".replace(".", decimal_mark)
        by_line.setdefault(line, {})[column] = _as_field(text, separator)
    lines = list(StringIO(decoded.unicode_markup, newline=""))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    pieces, lines_read = [], 0
    for row in reader:
        text = "".join(lines[lines_read : reader.line_num])
        if changes := by_line.get(lines_read + 1):
            fields = list(_fields_as_written(row, text))
            ending = text[len(separator.join(fields)) :]
            fields += [""] * (max(changes) + 1 - len(fields))
            text = separator.join(changes.get(at, field) for at, field in enumerate(fields)) + ending
        pieces.append(text)
        lines_read = reader.line_num
    return byte_order_mark + "".join(pieces).encode(decoded.original_encoding or "utf-8", "replace")


def _fields_as_written(row: list[str], text: str) -> Iterator[str]:
    """The stretch of the text from which the csv module read each cell, with its spaces and quotes."""
    for cell in row:
        bare = text.lstrip(" ")
        quotes = 2 + cell.count('"') if bare.startswith('"') else 0
        length = len(text) - len(bare) + len(cell) + quotes
        yield text[:length]
        text = text[length + 1 :]


def _as_field(text: str, separator: str) -> str:
    field = StringIO()
    if text:
        csv.writer(field, delimiter=separator, lineterminator="").writerow([text])
    return field.getvalue()
