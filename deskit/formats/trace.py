"""Traces as CSV."""

import csv
from collections.abc import Iterable
from contextlib import closing
from typing import Any, TextIO

from deskit.analysis.runs.result import Result
from deskit.formats.files import FilePath, as_path, replacing
from deskit.kernel.progress import tracing


def write_trace(result: Result, path: FilePath) -> None:
    with replacing(as_path(path)) as file, closing(tracing(result.rows(), result.steps)) as rows:
        write_rows(file, [result.columns()])
        write_rows(file, rows)


def write_rows(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    cells = ([_as_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    csv.writer(file, lineterminator="\n").writerows(cells)


def _as_text(cell: str) -> str:
    """Keep a spreadsheet from taking the text for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
