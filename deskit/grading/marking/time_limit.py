"""A limit on the time for judging. A model is only data, but running it can still take hours."""

import signal
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager


class Overdue(BaseException):
    """Not an Exception, so that no check can take it for a fault in an answer."""


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Raise Overdue in the main thread after this long. It works on systems that have no alarms.

    It has a handler of its own for the interrupt, since a background job starts with that signal ignored.
    """
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        interrupt_main()

    def on_interrupt(*_details: object) -> None:
        if expired.is_set():
            raise Overdue

    usual = signal.signal(signal.SIGINT, on_interrupt)
    timer = threading.Timer(max(0, seconds), expire)
    try:
        timer.start()
        yield
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, usual)
