"""The errors that a user can meet."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches


class DeskitError(Exception):
    """A mistake in a model or in a request, explained by its message."""

    def _render_traceback_(self) -> list[str]:
        # IPython's hook: frames from inside deskit would bury the message.
        return [f"{type(self).__name__}: {self}"]


class ModelError(DeskitError, ValueError):
    """A model, or a request about one, that is refused."""


class SimulationError(DeskitError, RuntimeError):
    """A run that cannot go on."""


class InvariantError(SimulationError):
    """A step was completed, and left one of the model's invariants false."""


class Fault(Exception):
    """Something that went wrong inside an event. The engine adds where and when."""


class ModelWarning(UserWarning):
    """Something that was put up with, and that may not be what the user meant."""


# Python's own handling of warnings is shared by all threads, and a widget's callback may run on any of them.
_show_warning: ContextVar[Callable[[str], None] | None] = ContextVar("show_warning", default=None)


def warn(message: str) -> None:
    if show := _show_warning.get():
        show(message)
    else:
        # Unlike warnings.warn, this shows no line of deskit's, and speaks again when a cell is run again.
        warnings.warn_explicit(message, ModelWarning, "deskit", 0)


@contextmanager
def warnings_to(show: Callable[[str], object]) -> Iterator[None]:
    """Hand each different warning that deskit gives inside the block to `show`, and not to Python."""
    seen: set[str] = set()

    def show_once(message: str) -> None:
        if message not in seen:
            seen.add(message)
            show(message)

    token = _show_warning.set(show_once)
    try:
        yield
    finally:
        _show_warning.reset(token)


def suggestion(name: object, known: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the likeliest of the known names."""
    by_lower = {candidate.lower(): candidate for candidate in known}
    close = get_close_matches(str(name)[:100].lower(), by_lower, n=1)
    if close:
        return f" Did you mean {by_lower[close[0]]}?"
    if 0 < len(by_lower) <= 12:
        return f" The choices are {', '.join(by_lower.values())}."
    return ""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put the place in front of any ModelError raised inside."""
    try:
        yield
    except ModelError as error:
        raise ModelError(f"{place}: {error}") from None


def shortened(text: str, length: int = 80) -> str:
    """The text on one line, cut to fit in a message."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[: length - 3] + "..."
