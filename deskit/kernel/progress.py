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

_outermost: ContextVar["Progress | None"] = ContextVar("outermost", default=None)


class Progress:
    """The progress of one run, or of several `runs` that each end by the rule.

    Call `report` now and then, inside `with`. One that is opened inside another reports through it, so
    there is only ever one line. `shown` is None to show it only to a person who is watching.
    """

    def __init__(
        self, rule: StopRule, activity: str = "Running", runs: int = 1, shown: bool | None = None
    ) -> None:
        self.runs, self._runs_done = runs, 0
        self._rule, self._activity = rule, activity
        # Another thread's output would land in whichever cell is running.
        is_main = threading.current_thread() is threading.main_thread()
        self._is_shown = is_main and (is_watched() if shown is None else shown)
        self._began = monotonic()
        self._due = self._began + SECONDS_OF_SILENCE
        self._display: Any = None
        self._width = 0

    def __enter__(self) -> Self:
        self._line = _outermost.get() or self
        self._token = _outermost.set(self._line)
        return self

    def __exit__(self, *_failure: object) -> None:
        _outermost.reset(self._token)
        if self._display:
            self._display.update({}, raw=True)
        elif self._width:
            print(f"\r{' ' * self._width}\r", end="", file=sys.stderr, flush=True)

    def report(self, steps: int, clock: float) -> None:
        """Say how far the present run has got."""
        if self._line._is_due():
            rule = self._rule
            share = max(clock / rule.until if rule.until else 0, steps / rule.steps if rule.steps else 0)
            self._line._update(f"time {clock:,.0f}, step {steps:,}", min(share, 1))

    def count_run(self) -> None:
        """Say that one more run has ended."""
        self._runs_done += 1
        if self._line is self and self._is_due():
            self._update("", 0)

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Keep the line moving while this thread waits for runs in other processes."""
        is_over = threading.Event()

        def tick() -> None:
            while not is_over.wait(max(SECONDS_BETWEEN_UPDATES, 0.01)):
                if self._is_due():
                    self._update(f"{_in_words(monotonic() - self._began)} so far", 0)

        ticker = threading.Thread(target=tick, daemon=True)
        ticker.start()
        try:
            yield
        finally:
            is_over.set()
            ticker.join()

    def _is_due(self) -> bool:
        return self._is_shown and monotonic() >= self._due

    def _update(self, place: str, share_of_run: float) -> None:
        now, parts = monotonic(), [place]
        self._due = now + SECONDS_BETWEEN_UPDATES
        runs = max(self.runs, self._runs_done)
        if runs > 1:
            parts.insert(0, f"{self._runs_done:,} of {runs:,} runs done")
        if 1e-9 < (done := (self._runs_done + share_of_run) / runs) <= 1:
            parts.append(f"{done:.0%}, about {_in_words((now - self._began) * (1 - done) / done)} to go")
        self._show(f"{self._activity}: {', '.join(filter(None, parts))}")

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
    """Pass on the rows of a trace of so many steps, showing progress as they are taken."""
    with Progress(StopRule(steps=steps), "Tracing") as progress:
        for row in rows:
            if not row[0] % _ROWS_BETWEEN_REPORTS:
                progress.report(row[0], row[1])
            yield row


def is_watched() -> bool:
    """Say whether a person is at a terminal or a notebook. A tool that executes notebooks allows no input."""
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
