"""A line that says how far a long run has got, in a notebook or on a terminal, until the run ends."""

import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic
from typing import Any, Self

from deskit.kernel.stopping import StopRule

SECONDS_OF_SILENCE = 3.0
SECONDS_BETWEEN_UPDATES = 0.5
_ROWS_BETWEEN_REPORTS = 4096

_is_silenced = ContextVar("is_silenced", default=False)


class Progress:
    """Call `report` now and then, inside `with`."""

    def __init__(self, rule: StopRule, activity: str = "Running") -> None:
        self._rule, self._activity = rule, activity
        self._began = monotonic()
        self._due = self._began + SECONDS_OF_SILENCE
        self._display: Any = None
        self._width = 0

    def __enter__(self) -> Self:
        return self

    def report(self, steps: int, clock: float) -> None:
        if (now := monotonic()) >= self._due:
            self._due = now + SECONDS_BETWEEN_UPDATES
            # Another thread's output would land in whichever cell is running.
            if (
                threading.current_thread() is threading.main_thread()
                and not _is_silenced.get()
                and is_watched()
            ):
                self._show(self._text(steps, clock, now - self._began))

    def __exit__(self, *_failure: object) -> None:
        if self._display:
            self._display.update({}, raw=True)
        elif self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)

    def _text(self, steps: int, clock: float, seconds: float) -> str:
        rule, text = self._rule, f"{self._activity}: time {clock:,.0f}, step {steps:,}"
        done = max(clock / rule.until if rule.until else 0, steps / rule.steps if rule.steps else 0)
        if done < 1e-9:
            return text
        return f"{text}, {done:.0%}, about {_in_words(seconds * (1 - done) / done)} to go"

    def _show(self, text: str) -> None:
        if self._display:
            self._display.update({"text/plain": text}, raw=True)
        elif _kernel():
            # Unlike printed text, a display can be emptied without touching the cell's other output.
            display = sys.modules["IPython.display"].display
            self._display = display({"text/plain": text}, raw=True, display_id=True)
        else:
            self._width = max(self._width, len(text))
            print(f"\r{text.ljust(self._width)}", end="", file=sys.stderr, flush=True)


def tracing(rows: Iterable[tuple[Any, ...]], steps: int) -> Generator[tuple[Any, ...], None, None]:
    """The rows of a trace of so many steps, with progress shown as they are taken."""
    with Progress(StopRule(steps=steps), "Tracing") as progress:
        for row in rows:
            if not row[0] % _ROWS_BETWEEN_REPORTS:
                progress.report(row[0], row[1])
            yield row


@contextmanager
def silenced() -> Iterator[None]:
    """For a caller that shows the progress of many runs itself."""
    token = _is_silenced.set(True)
    try:
        yield
    finally:
        _is_silenced.reset(token)


def is_watched() -> bool:
    """Is there a person at a terminal or a notebook? A tool that executes notebooks allows no input."""
    if kernel := _kernel():
        request = kernel.get_parent() if hasattr(kernel, "get_parent") else {}
        return bool(request.get("content", {}).get("allow_stdin"))
    return sys.stderr is not None and sys.stderr.isatty()


def _kernel() -> Any:
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "kernel", None)


def _in_words(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * length:
            return f"{seconds / length:,.0f} {unit}"
    return f"{max(1, seconds):.0f} s"
