"""Keeping a drawing in the code of its own cell, as `Editor(drawing="...")`.

The notebook's file then holds the drawing, and running the cell rebuilds it with no browser. The browser
sends the cell's text, and puts back what is returned here.
"""

import ast
import linecache
import re
from contextlib import suppress
from types import FrameType
from typing import NamedTuple

from deskit.kernel.errors import ModelError

# The cell is not parsed, since it may hold IPython's magics, or a line that is still being typed.
_STRING = r"""[rRuU]?(?:('{3}|"{3})(?:\\.|[^\\])*?\1|'(?:\\.|[^'\\\n])*'|"(?:\\.|[^"\\\n])*")"""
_TOKEN = re.compile(rf"#[^\n]*|{_STRING}|\w+|\S", re.DOTALL)


class _Call(NamedTuple):
    """`start` and `end` span the value of drawing= or, if there is none, the place to add it."""

    start: int
    end: int
    prefix: str
    closing: int


class Keeper:
    """`caller` is the frame that called Editor, and `drawing` is what it gave."""

    def __init__(self, caller: FrameType, drawing: str | None) -> None:
        self._known = {hash(drawing)}
        self.cell_id, self.cell_as_run = _running_cell_id(), ""
        self._number, self._count = -1, 0
        if caller.f_code.co_name != "<module>" or caller.f_globals.get("__name__") != "__main__":
            return
        lines = linecache.getlines(caller.f_code.co_filename)
        _, line, _, column = list(caller.f_code.co_positions())[caller.f_lasti // 2]
        if line and line <= len(lines):
            end = sum(map(len, lines[: line - 1])) + len(lines[line - 1].encode()[:column].decode())
            self.cell_as_run = "".join(lines)
            closings = [call.closing for call in _calls(self.cell_as_run)]
            if end in closings:
                self._number, self._count = closings.index(end), len(closings)

    def rewritten(self, cell: str, drawing: str | None) -> str:
        """Return the cell's text with the drawing in it. None means that nothing has been drawn yet."""
        if self._number < 0:
            raise ModelError("Editor(...) is not called by that name from a cell's own code.")
        calls = _calls(cell)
        if len(calls) != self._count:
            raise ModelError("the cell's calls of Editor(...) have changed since it ran. Undo that change.")
        call = calls[self._number]
        try:
            held = None if call.prefix else ast.literal_eval(f"({cell[call.start : call.end]})")
        except (ValueError, SyntaxError):
            raise ModelError("the cell gives drawing= something other than text in quotes.") from None
        if held is not None and hash(str(held)) not in self._known:
            raise ModelError("the cell now holds another drawing. Delete its drawing= to keep this one.")
        if drawing is None or drawing == held:
            return cell
        self._known.add(hash(drawing))
        return f"{cell[: call.start]}{call.prefix}{drawing!r}{cell[call.end :]}"


def _running_cell_id() -> str:
    from IPython.core.getipython import get_ipython

    with suppress(AttributeError, LookupError, TypeError):
        return str(get_ipython().kernel.get_parent()["metadata"]["cellId"])  # type: ignore[union-attr]
    return ""


def _calls(cell: str) -> list[_Call]:
    tokens = [token for token in _TOKEN.finditer(cell) if not token[0].startswith("#")]
    words = [token[0] for token in tokens]
    openings = (at + 1 for at in range(len(words)) if words[at : at + 2] == ["Editor", "("])
    return [call for at in openings if (call := _call(tokens[at:]))]


def _call(tokens: list[re.Match[str]]) -> _Call | None:
    """Read the call that opens with the first token. It is None if its brackets do not close."""
    depth, start, end = 0, 0, 0
    for at, token in enumerate(tokens):
        word, before = token[0], tokens[at - 1]
        if depth == 1 and word == "=" and before[0] == "drawing" and at + 1 < len(tokens):
            start = tokens[at + 1].start()
        if depth == 1 and word in (",", ")") and start and not end:
            end = before.end()
        depth += (word in ("(", "[", "{")) - (word in (")", "]", "}"))
        if depth == 0:
            if start:
                return _Call(start, end, "", token.end())
            prefix = {"(": "drawing=", ",": " drawing="}.get(before[0], ", drawing=")
            return _Call(before.end(), before.end(), prefix, token.end())
    return None
