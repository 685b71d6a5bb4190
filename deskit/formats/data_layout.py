"""Dividing a text file of numbers into cells, when a comma may or may not be part of a number."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from io import StringIO
from itertools import islice
from operator import itemgetter
from pathlib import Path
from typing import NamedTuple

from deskit.formats.data_times import is_one_time
from deskit.formats.files import read_saved_text
from deskit.formats.tables import SEPARATOR_LINE, each_row, likeliest_separator
from deskit.kernel.errors import ModelError, shortened

STARTS_AS_NUMBER = re.compile(r"""["'($€£<>~]?[-+−–]?[.,]?\d""")

# A spreadsheet writes its errors with a #, and they must not pass for remarks.
_REMARK = re.compile(r"#(?!N/A|DIV/0!|VALUE!|REF!|NAME\?|NUM!|NULL!)")
_ONE_NUMBER = re.compile(
    r"[-+−]?([0-9]+,[0-9]+([eE][+-]?[0-9]+)?"
    r"|[1-9][0-9]{0,2}(,[0-9]{3})+(\.[0-9]*)?"
    r"|[1-9][0-9]{0,2}(\.[0-9]{3})+,[0-9]+)"
)
# Not the no-break spaces, which group a number's digits.
_WORD = re.compile(r'"[^"]*"(?!\S)|(?:\S|(?<=[0-9])[\xa0\u202f](?=[0-9]{3}))+')

_NUMERIC_LINE = rf"""\n[ \t;,"]*{STARTS_AS_NUMBER.pattern}"""
_LINE_WITH_HASH = re.compile(r"(?m)^[^#\n]*#.*")
_ROWS_TO_JUDGE_BY = 200

ONE_COLUMN = "\n"
"""The separator of a file in which each line is one cell, spaces and all."""

Cells = tuple[int, list[str]]
"""The number of a row's line, and its cells."""


class DataTable(NamedTuple):
    rows: Callable[[], Iterator[Cells]]
    """Goes through the rows afresh at each call, since a million would take much memory to keep."""
    separator: str
    """Empty for a workbook."""


def text_table(path: Path, column: str | int | None, decimal: str | None, remarks: list[str]) -> DataTable:
    whole = read_saved_text(path)
    named = SEPARATOR_LINE.match(whole)
    whole, by_column = SEPARATOR_LINE.sub("", whole), column is not None
    text = whole
    if "#" in whole:
        text = _LINE_WITH_HASH.sub(lambda line: _without_remark(line[0], by_column), whole)
    has_numeric_lines = bool(re.search(_NUMERIC_LINE, f"\n{text}"))
    separator = named[1] if named else _separator(text, decimal, by_column, has_numeric_lines)
    if not named and _is_one_column(text, separator, column):
        separator = ONE_COLUMN
    if separator in ", " and "," in text and has_numeric_lines and not (named or decimal):
        _refuse_doubtful_commas(text)
    if len(text) < len(whole):
        text = _with_rows_restored(whole, text, separator, by_column, remarks)
    return DataTable(partial(_rows, text, separator), separator)


def _rows(text: str, separator: str) -> Iterator[Cells]:
    if separator not in (" ", ONE_COLUMN):
        return each_row(text, separator)
    if separator == " " and text.isascii() and '"' not in text:
        return filter(itemgetter(1), enumerate(map(str.split, StringIO(text)), start=1))
    rows = enumerate((_cells(line, separator) for line in StringIO(text)), start=1)
    return (row for row in rows if any(row[1]))


def _cells(line: str, separator: str) -> list[str]:
    """Divide one line, taking no notice of any separator in quotes but a space."""
    words = _WORD.findall(line) if separator == " " else line.strip("\n").split(separator)
    return [word.strip().strip('"') for word in words]


def _without_remark(line: str, by_column: bool) -> str:
    remark = _REMARK.search(line)
    before = line[: remark.start()] if remark else line
    # Where there are columns of text, a # can be part of one, as in `Job #` or a heading that is only #.
    is_text = re.search(r'[^\W\d_eE]|"', before) or re.match(r"#[,;\t][^\W\d]", line)
    return line if is_text and (by_column or before.count('"') % 2) else before


def _with_rows_restored(whole: str, text: str, separator: str, by_column: bool, remarks: list[str]) -> str:
    """Put back each line of `whole` whose # begins a label, such as an order's number, and not a remark."""
    top = list(islice(_rows(text, separator), _ROWS_TO_JUDGE_BY))
    if not top:
        return text
    (first_line, first), widths = top[0], Counter(len(cells) for _, cells in top)
    width = max(widths.most_common(1)[0][0], 1 if _is_numeric(first[0]) else len(first))
    # A few marked rows among more that start with a number are likely to have been struck out.
    is_numbered = all(_is_numeric(cells[0]) for _, cells in top[1:])
    are_struck_out = is_numbered and len(re.findall(_NUMERIC_LINE, f"\n{text}")) > whole.count("\n#")
    kept, pairs = StringIO(), zip(StringIO(f"{whole}\n"), StringIO(f"{text}\n"), strict=True)
    for at, (line, cut) in enumerate(pairs, start=1):
        is_row = len(cut) < len(line) and _cuts_a_row_short(line, cut, separator, width)
        reads_as_remark = not cut.strip() and (are_struck_out or line.lstrip().startswith("# "))
        if is_row and by_column and not reads_as_remark:
            kept.write(line)
            continue
        if is_row and (at > first_line or not line.startswith("# ")):
            remarks.append(f"Line {at}, `{shortened(line, 40)}`, is left out as a remark, for its #.")
        kept.write(cut)
    return kept.getvalue()


def _cuts_a_row_short(line: str, cut: str, separator: str, width: int) -> bool:
    """Say whether the line is as wide as the table, with a number or a later value after its #."""
    if cut.strip() and line.startswith("# ", len(cut) - 1):
        return False
    cells, left = _cells(re.sub(r'"[^"]*"', "0", line), separator), max(1, len(_cells(cut, separator)))
    fits = left < width <= len(cells) and not any(cells[width:])
    is_numbered = bool(re.match(r"#\w*\d", line[len(cut) - 1 :]))
    return fits and (is_numbered or any(map(_is_numeric, cells[left:])))


def _is_numeric(line: str) -> bool:
    return bool(STARTS_AS_NUMBER.match(line.lstrip(' \t;,"')))


def _separator(text: str, decimal: str | None, by_column: bool, has_numeric_lines: bool) -> str:
    def is_in_body(mark: str) -> bool:
        if mark not in text or not has_numeric_lines:
            return mark in text
        return any(mark in line and _is_numeric(line) for line in StringIO(text))

    # Where the comma is the decimal mark, it can only separate cells that are in quotes.
    candidates = ";\t" if decimal == "," and not is_in_body('"') else ";\t,"
    if by_column:
        separator = likeliest_separator(text[:1_000_000], candidates)
        return separator if separator and is_in_body(separator) else " "
    return next(filter(is_in_body, candidates), " ")


def _is_one_column(text: str, separator: str, column: str | int | None) -> bool:
    """Say whether the spaces in each line, and the comma of a date, are all within one cell."""
    last = text[-1000:].rstrip().rpartition("\n")[2][:200].strip('" ')
    is_a_time = is_one_time(last) and not re.search(r"[;\t]|,\S", last)
    if not isinstance(column, str):
        return is_a_time and column in (None, 1) and (" " in last or column == 1)
    lines = [line.strip().strip('"') for line in text[:2000].casefold().splitlines()]
    heading = column.strip().casefold()
    is_in_a_header = any(heading in _cells(line, separator) for line in lines if line != heading)
    needs_whole_lines = is_a_time or (separator == " " and " " in heading)
    return needs_whole_lines and heading in lines and not is_in_a_header


def _refuse_doubtful_commas(text: str) -> None:
    """`2,5` is one number or two, unless a header or another row shows that commas separate."""
    doubt, heading = None, ""
    for at, line in enumerate(StringIO(text), start=1):
        if "," not in line and _is_numeric(line):
            continue
        bare = re.sub(r'"[^"]*"', "x", line).strip()
        if not _is_numeric(line):
            heading = bare if bare.strip(",") and doubt is None else heading
            continue
        for word in re.sub(r",(?!\S)", " ", bare).split():
            if "," in word and not _ONE_NUMBER.fullmatch(word):
                return
            if "," in word and doubt is None:
                if re.search(r",\S", heading) and heading.count(",") == bare.count(","):
                    return
                doubt = at, word
    if doubt:
        raise ModelError(
            f"line {doubt[0]}: `{shortened(doubt[1], 40)}` could be one number or several. Give decimal=',' "
            "or decimal='.', or write decimals with a point and put a space between numbers."
        )
