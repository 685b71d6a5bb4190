"""Keeping what each step prints."""

import sys
from typing import Any, Literal

MOST_CHARACTERS = 20_000
"""What is kept of one step's printing."""


class Printing:
    """Stands in for `sys.stdout` in a step. Text is "kept" from the stream, "copied", or left "alone"."""

    def __init__(self, way: Literal["alone", "copied", "kept"]) -> None:
        self._way, self._stream = way, sys.stdout
        self._texts: list[str] = []
        self._length = 0

    def __enter__(self) -> None:
        if self._way != "alone":
            self._stream, sys.stdout = sys.stdout, self

    def __exit__(self, *_error: object) -> None:
        if sys.stdout is self:
            sys.stdout = self._stream

    def write(self, text: str) -> int:
        if self._length <= MOST_CHARACTERS:
            self._texts.append(text)
            self._length += len(text)
        return len(text) if self._way == "kept" else self._stream.write(text)

    def writelines(self, lines: list[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def take(self) -> str:
        """Return what has been printed since this was last asked."""
        text, self._texts, self._length = "".join(self._texts), [], 0
        return (
            text if len(text) <= MOST_CHARACTERS else f"{text[:MOST_CHARACTERS]}… (the rest was not kept)\n"
        )
