"""Fitting text into a picture without cutting off the part that tells one name from another."""

import re
from unicodedata import combining, east_asian_width

from markupsafe import Markup

from deskit.views.markup import joined

SMALLEST_SIZE = 11
"""No text is shown smaller than this many pixels, unless the reader zooms out."""

# The widths of Arial's characters in ems. Measuring them would make a layout depend on the machine's fonts.
_WIDTHS = {
    character: width
    for width, characters in {
        0.23: "'ijl",
        0.28: " !,./:;I[\\]ft|",
        0.34: '"()-`r{}',
        0.39: "*",
        0.50: "J^cksvxyz",
        0.56: "#$0123456789?L_abdeghnopqu",
        0.61: "+<=>FTZ~",
        0.67: "&ABEKPSVXY",
        0.73: "CDHNRUw",
        0.78: "GOQ",
        0.84: "Mm",
        1.02: "%@W",
    }.items()
    for character in characters
}
_WITHIN_A_NAME = re.compile(r"(?<=_)(?=[^_])|(?<=[a-z])(?=[A-Z])|(?<=\w)(?=\.[^\d])")
# From the best place to break a line to the worst.
_BREAKS = (
    r"(?= (?:and|or|if|else) )",
    r"(?<=,)(?= )",
    r"(?<![-+*/<>=])(?= )",
    rf"(?<=[(\[])|{_WITHIN_A_NAME.pattern}",
    r"(?<=.)",
)
_MOST_CHARACTERS = 600


def text_width(text: str, size: float = SMALLEST_SIZE) -> float:
    return size * sum(_WIDTHS.get(character) or _other_width(character) for character in text)


def _other_width(character: str) -> float:
    return 0 if combining(character) else 1 if east_asian_width(character) in "WF" else 0.72


def wrapped(text: str, width: float, most_lines: int, size: float = SMALLEST_SIZE) -> list[str]:
    """Break the text into lines. Of too many, the middle ones go, as similar texts differ at an end."""
    text = " ".join(text.split())
    if len(text) > _MOST_CHARACTERS:
        text = f"{text[: _MOST_CHARACTERS // 2]}…{text[-_MOST_CHARACTERS // 2 :]}"
    lines = [line.strip() for line in _lines(text, width / size, 0) if line.strip()]
    if len(lines) <= most_lines:
        return lines
    first = most_lines // 2
    return [*lines[:first], f"… {lines[first - most_lines]}", *lines[len(lines) + first - most_lines + 1 :]]


def _lines(text: str, ems: float, level: int) -> list[str]:
    lines = [""]
    for piece in re.split(_BREAKS[level], text):
        if text_width((lines[-1] + piece).strip(), 1) <= ems:
            lines[-1] += piece
        elif text_width(piece.strip(), 1) <= ems or level == len(_BREAKS) - 1:
            lines.append(piece)
        elif level < 2:
            lines += _lines(piece, ems, level + 1)
        else:
            lines += _lines(lines.pop() + piece, ems, level + 1)
    return lines


def abridged(text: str, width: float, size: float = SMALLEST_SIZE) -> str:
    """Return the text on one line, with as much of its start and of its end as fits."""
    line = " ".join(text.split())
    if text_width(line[:_MOST_CHARACTERS], size) <= width:
        return line
    kept = min(len(line) // 2, _MOST_CHARACTERS)
    while kept > 1 and text_width(f"{line[:kept]}…{line[-kept:]}", size) > width:
        kept -= 1
    return f"{line[:kept]}…{line[-kept:]}"


def breakable(name: str) -> Markup:
    """Return a name as HTML that a browser may break between its words."""
    return joined(_WITHIN_A_NAME.split(name), Markup("<wbr>")) if len(name) > 12 else joined([name])
