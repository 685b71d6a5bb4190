"""Turning a data file's words into numbers, when a point or a comma may mark decimals or thousands."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import isfinite

from deskit.analysis.inputs.units import ASK_FOR_A_UNIT
from deskit.formats.data_times import looks_like_time
from deskit.kernel.errors import ModelError, shortened

NUMBER = re.compile(r"[+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
SPACED_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}(\s[0-9]{3})+([.,][0-9]+)?")
_MOST_DIGITS = 18
_INTEGER = re.compile(rf"[+-]?[0-9]{{1,{_MOST_DIGITS}}}")
_WITH_COMMA = re.compile(r"[+-]?[0-9]*,[0-9]+([eE][+-]?[0-9]+)?")
_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9][0-9]{{0,2}}([{other}][0-9]{{3}})+([{mark}][0-9]*)?")
    for mark, other in (".,", ",.")
}
_OTHER_MARK = {".": ",", ",": "."}


def as_number(word: str) -> float:
    return int(word) if "." not in word and _INTEGER.fullmatch(word) else float(word)


def as_numbers(words: Sequence[str], lines: Sequence[int], mark: str) -> list[float]:
    """Return the numbers, given the decimal mark. The other mark can only separate thousands."""
    plain = words if mark == "." else (word.replace(",", ".") for word in words)
    # Most files hold only digits and decimal marks, and Python reads those much more quickly by itself.
    if not re.search(f"[^0-9{mark}]", "".join(words)) and max(map(len, words)) <= _MOST_DIGITS:
        with suppress(ValueError):
            return [float(word) if "." in word else int(word) for word in plain]
    return [_number(word, line, mark) for word, line in zip(words, lines, strict=True)]


def decimal_mark(
    words: Sequence[str], lines: Sequence[int], cells: Iterable[str], separator: str, remarks: list[str]
) -> str:
    """Return the mark that the words use for decimals. `cells` from the rest of the file settle a doubt."""
    comma, point = (next((at for at, w in enumerate(words) if m in w and _mark_of(w)), None) for m in ",.")
    if comma is not None and point is not None:
        raise ModelError(
            f"line {lines[comma]} has `{shortened(words[comma], 40)}` and line {lines[point]} has "
            f"`{shortened(words[point], 40)}`. Use one decimal mark throughout, and no separator for "
            "thousands, or give decimal=',' or '.'."
        )
    at, mark = (point, ".") if comma is None else (comma, ",")
    # A workbook's own numbers always come with a point.
    if at is None or (mark == "." and not separator):
        return "."
    if not all(_COULD_BE_THOUSANDS.fullmatch(word) for word in words if mark in word):
        return mark
    shown = {_mark_of(cell) for cell in cells if not _COULD_BE_THOUSANDS.fullmatch(cell)} - {""}
    if len(shown) == 1:
        return shown.pop()
    name = "comma" if mark == "," else "point"
    doubt = f"the {name} in `{words[at]}` could mark decimals or thousands"
    if shown or (mark == "," and separator != ";"):
        raise ModelError(f"line {lines[at]}: {doubt}. Give decimal=',' or '.'.")
    if (mark == "." and separator == ";") or any(len(word) == 3 and word.isdigit() for word in words):
        remarks.append(f"On line {lines[at]}, {doubt}. It is read as decimals, and decimal= settles it.")
    return mark


def _mark_of(word: str) -> str:
    """Return the one point or comma in a number, or nothing for any other word."""
    if _WITH_COMMA.fullmatch(word):
        return ","
    return "." if "." in word and NUMBER.fullmatch(word) else ""


def _number(word: str, line: int, mark: str) -> float:
    plain, thousands = word.replace("−", "-"), _OTHER_MARK[mark]
    if thousands in plain and _GROUPED[mark].fullmatch(plain):
        plain = plain.replace(thousands, "")
    if thousands not in plain and NUMBER.fullmatch(plain := plain.replace(mark, ".")):
        if isfinite(number := as_number(plain)):
            return number
        raise ModelError(f"line {line}: `{shortened(word, 40)}` is too large a number.")
    fix = "Start a remark with #, or pick a column with column=."
    if SPACED_THOUSANDS.fullmatch(word):
        fix = "It could be one number or several: take out the space, or put a separator there."
    elif looks_like_time(word[:100]):
        fix = f"It looks like a time. {ASK_FOR_A_UNIT}"
    elif _WITH_COMMA.fullmatch(word) or NUMBER.fullmatch(word) or ("." in word and "," in word):
        fix = f"The decimal mark is taken to be '{mark}', and decimal= changes it."
    raise ModelError(f"line {line}: `{shortened(word, 40)}` is not a number. {fix}")
