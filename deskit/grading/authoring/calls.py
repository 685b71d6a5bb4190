"""Calling a student's function so that a failure on one case costs only that case."""

from collections.abc import Callable, Iterator
from typing import Any

from deskit.grading.authoring.answers import CallFailed, ReturnedNothing, Unanswered

_EMPTY_CALLS_OF_A_BLANK = 3


class NoResult(float):
    """Stands for the result of a call that failed, so that the check can go on to its other cases.

    It is NaN, which equals nothing and survives arithmetic. It also passes for an empty list.
    """

    problem: str

    def __len__(self) -> int:
        return 0

    def __iter__(self) -> Iterator[Any]:
        return iter(())

    def __getitem__(self, key: object) -> "NoResult":
        return self


class WatchedFunction:
    """A student's function, which notes its failures where it would raise them."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._calls = self._empty_calls = 0
        self._problem = ""

    def __call__(self, *positional: object, **named: object) -> Any:
        self._calls += 1
        try:
            return self._function(*positional, **named)
        except CallFailed as failure:
            self._empty_calls += isinstance(failure, ReturnedNothing)
            if self.is_blank and self._calls >= _EMPTY_CALLS_OF_A_BLANK:
                raise Unanswered from None
            result = NoResult("nan")
            result.problem = str(failure)
            self._problem = self._problem or result.problem
            return result

    @property
    def is_blank(self) -> bool:
        """Whether it has been called, and has never done anything but return None."""
        return 0 < self._calls == self._empty_calls

    def take_problem(self) -> str:
        """The first failure since this was last asked, or "" if there was none."""
        problem, self._problem = self._problem, ""
        return problem
