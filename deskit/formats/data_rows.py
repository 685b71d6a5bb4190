"""Picking the words that are data out of a table's rows, past titles, headers and totals."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice

from deskit.formats.data_layout import ONE_COLUMN, STARTS_AS_NUMBER, Cells, DataTable
from deskit.formats.data_numbers import SPACED_THOUSANDS
from deskit.formats.data_times import CLOCK
from deskit.kernel.errors import ModelError, shortened, unknown_name

Word = tuple[int, str]
"""A line's number, and something on it that should be one value."""

_MISSING = re.compile(r"(?i)n/?a|nan|-?inf|null|none|missing|true|false|[-–?.]|#[A-Z/0]{3,6}[!?]?")
_STARTS_AS_DATE = re.compile(r"([A-Za-z]{3,9}\.?,? +){1,2}\d\d?\w{0,2},? (\w+,? )?\d")

_STATISTIC = (
    r"(sub-?)?totals?|sum|mean|averages?|avg|median|count|std|st\.? ?dev\w*|s\.?d|standard|variance|"
    r"minimum|maximum|percentile|quartile|overall|summe|gesamt|mittelwert|somme|moyenne|suma|promedio|totale"
)
_SUMMARY = re.compile(rf"(?i)({_STATISTIC})\b.*|.*\b({_STATISTIC})\W*(\(.*\))?|n ?[=:]")
# Max and Min are also names, so they are summaries only at the foot of a table or beside another summary.
_SUMMARY_OR_NAME = re.compile(r"(?i)(max|min)\b.*|(mode|range|longest|shortest)\W*")
_SUMMARY_AFTER_ANOTHER = re.compile(r"(?i)n|var|all|q[123]|p\d\d")


def is_value(cell: str) -> bool:
    """Say whether it is a number or a time, or was meant as one. A slip must not pass for a heading."""
    if STARTS_AS_NUMBER.match(cell) or _MISSING.fullmatch(cell):
        return True
    return bool(_STARTS_AS_DATE.match(cell) and CLOCK.search(cell))


def all_words(table: DataTable, remarks: list[str], whole_cells: bool) -> Iterator[Word]:
    """Yield every value, row by row. Unless `whole_cells`, spaces within a cell divide it."""
    separator = table.separator
    whole_cells = whole_cells or separator in ("", ONE_COLUMN)
    lines_by_shape: dict[int | tuple[bool, ...], array[int]] = defaultdict(lambda: array("L"))
    for line, cells in _without_summaries(_below_headings(table.rows(), remarks), remarks):
        lines_by_shape[len(cells) if all(cells) else tuple(map(bool, cells))].append(line)
        for cell in cells:
            if whole_cells or (" " not in cell and "," not in cell and cell.isprintable()):
                if cell:
                    yield line, cell
            elif (separator != "\t" or " " not in cell) and SPACED_THOUSANDS.fullmatch(cell):
                yield line, cell
            else:
                # A comma with a space after it cannot be part of a number.
                words = re.sub(r",(?!\S)", " ", cell) if cell[-1] == "," or " " in cell else cell
                for word in words.split():
                    yield line, word
    shapes = {(True,) * s if isinstance(s, int) else s: lines for s, lines in lines_by_shape.items()}
    gaps = chain.from_iterable(shapes[shape] for shape in _shapes_with_gaps(list(shapes), separator))
    remarks += [f"Line {line} has an empty cell, so the numbers after it move up." for line in sorted(gaps)]


def _below_headings(rows: Iterator[Cells], remarks: list[str]) -> Iterator[Cells]:
    doubtful: list[Cells] = []
    for line, cells in rows:
        if is_value(next(filter(None, cells))):
            remarks += [
                f"Line {at}, `{shortened(' '.join(words), 40)}`, is taken for a heading."
                for at, words in doubtful
            ]
            return chain([(line, cells)], rows)
        if any(map(is_value, cells)):
            doubtful.append((line, cells))
    if doubtful:
        raise ModelError(f"line {doubtful[0][0]} has both text and numbers. Pick the numbers with column=.")
    return rows


def _shapes_with_gaps(shapes: list[tuple[bool, ...]], separator: str) -> Iterator[tuple[bool, ...]]:
    """A row's shape says which of its cells are filled."""
    filled = {at for shape in shapes for at, is_filled in enumerate(shape) if is_filled}
    # Tabs also line numbers up, and then a gap between two says nothing.
    is_grid = separator != "\t" or len(set(map(len, shapes))) == 1
    for shape in shapes:
        is_short = not separator and sum(shape) < len(filled)
        if is_short or (
            is_grid and any(not is_filled and at in filled for at, is_filled in enumerate(shape))
        ):
            yield shape


def column_words(table: DataTable, column: str | int, remarks: list[str]) -> Iterator[Word]:
    """Yield the values in the column that has that heading, or that position from 1."""
    if isinstance(column, str):
        skipped, at = _find_heading(table, column)
    else:
        skipped, at = _rows_above_values(table, column, remarks), column - 1
    rows = table.rows()
    header_line, header = next(islice(rows, skipped - 1, None)) if skipped else (0, [])
    width = len(header) if _cell(header, at) and table.separator else None
    least, has_spaces = width, table.separator == " "
    for line, cells in _without_summaries(rows, remarks):
        if len(cells) == width and cells[at]:
            yield line, cells[at]
            continue
        if width and any(cells[width:]):
            raise ModelError(
                f"line {line} has more cells than the header on line {header_line}. "
                "If its commas are decimal commas, give decimal=','."
            )
        least = least or max(len(cells), at + 1)
        if has_spaces and len(cells) < least:
            raise ModelError(f"line {line} is short of a value, and spaces do not show which.")
        if at < len(cells) and cells[at]:
            yield line, cells[at]
        else:
            remarks.append(f"Line {line} has nothing in column {column}.")


def _rows_above_values(table: DataTable, column: int, remarks: list[str]) -> int:
    if all(len(cells) < column for _, cells in table.rows()):
        raise ModelError(f"no row has {column} columns.")
    count = 0
    for line, cells in table.rows():
        if is_value(_cell(cells, column - 1)):
            break
        count += 1
        if any(map(is_value, cells)):
            remarks.append(f"Line {line} is taken for a heading.")
    return count


def _find_heading(table: DataTable, heading: str) -> tuple[int, int]:
    """Return how many rows there are down to the header, and the position of the heading in it."""

    def spelling(text: str) -> str:
        return " ".join(text.casefold().split())

    wanted, found = spelling(heading), None
    for count, (line, cells) in enumerate(table.rows(), start=1):
        places = [at for at, cell in enumerate(cells) if spelling(cell) == wanted]
        if len(places) > 1:
            raise ModelError(f"line {line} has {len(places)} columns named {heading}. Give a position.")
        if places:
            found = count, places[0]  # a title above may have the same words
        elif found:
            break
    if found is None:
        top = (cell for _, cells in islice(table.rows(), 20) for cell in cells[:100])
        raise unknown_name(
            f"no column is named {heading}.", heading, [c for c in top if c and not is_value(c)]
        )
    return found


def _without_summaries(rows: Iterable[Cells], remarks: list[str]) -> Iterator[Cells]:
    """A spreadsheet's total or median would otherwise pass for one more observation."""
    block: list[Cells] = []
    for row in rows:
        label = row[1][0] or _label(row)
        if not block and ((label[-1].isdigit() and label[0].isdigit()) or not _may_be_summary(label, False)):
            yield row
            continue
        follows_one = bool(block) and (len(block) > 1 or bool(_SUMMARY.fullmatch(_label(block[0]))))
        if _may_be_summary(label, follows_one) and any(map(is_value, row[1])):
            block.append(row)
            continue
        if block:
            yield from _unless_summaries(block, remarks, is_last=False)
            block = []
        yield row
    yield from _unless_summaries(block, remarks, is_last=True)


@lru_cache(maxsize=1024)
def _may_be_summary(label: str, follows_one: bool) -> bool:
    if follows_one and _SUMMARY_AFTER_ANOTHER.fullmatch(label):
        return True
    return len(label) < 60 and bool(_SUMMARY.fullmatch(label) or _SUMMARY_OR_NAME.fullmatch(label))


def _unless_summaries(block: list[Cells], remarks: list[str], is_last: bool) -> list[Cells]:
    labels = {_label(row) for row in block}
    if not (is_last or len(labels) > 1 or any(map(_SUMMARY.fullmatch, labels))):
        return block
    remarks += [f"Line {row[0]} is labelled `{_label(row)}`, and is left out as a summary." for row in block]
    return []


def _label(row: Cells) -> str:
    return next(filter(None, row[1]))


def _cell(cells: list[str], at: int) -> str:
    return cells[at] if at < len(cells) else ""
