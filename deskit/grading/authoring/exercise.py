"""An exercise, as its notebook defines it and as a student checks it."""

import json
import os
import sys
from collections import defaultdict
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

from deskit.grading.authoring.answers import call_as_data, decode, encode, remote_function
from deskit.grading.authoring.checks import Check
from deskit.grading.authoring.marks import Mark
from deskit.grading.authoring.questions import KINDS, Task
from deskit.grading.marking import in_kernel
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, suggestion

STUDENTS_SEED = 1

on_check: ContextVar[Callable[[Task, Any], None] | None] = ContextVar("on_check", default=None)
"""Takes the place of checking, while the marker reads a trusted notebook."""


class Exercise:
    """Holds the questions of one notebook. Its name is the notebook's, without .ipynb."""

    def __init__(self, name: str) -> None:
        self.name = frozen.label(name, "An exercise's name")
        self._tasks: dict[str, Task] = {}
        self._marks: dict[str, Mark] = {}
        self._recordings: defaultdict[str, dict[str, Any]] = defaultdict(dict)

    def question(
        self, number: int | str, title: str, *, points: float, answer: str, kind: str, starter: Any = None
    ) -> Callable[[Check], Check]:
        """Decorates a function of the answer and the checks.

        `answer` is the variable that the student sets.
        """
        if kind not in KINDS:
            raise ModelError(f"Question {number}: there is no kind called {kind}.{suggestion(kind, KINDS)}")
        if not frozen.number(points) > 0 or not frozen.text(answer, "answer").isidentifier():
            raise ModelError(f"Question {number} needs positive points, and a variable's name as its answer.")

        def register(check: Check) -> Check:
            task = Task(str(number), title, points, answer, kind, decode(encode(starter)), check)
            task.recordings = self._recordings[task.number]
            self._tasks[task.number] = task
            return check

        return register

    def hidden(self, number: int | str) -> Callable[[Check], Check]:
        """Decorates further checks, which are made only when marking from the masters."""

        def register(check: Check) -> Check:
            self._task(number).hidden_check = check
            return check

        return register

    def recorded(self, recordings: str) -> None:
        """Take the solution's runs of the scenarios. `deskit release` writes this call."""
        for number, scenarios in json.loads(recordings).items():
            self._recordings[number].update(scenarios)

    def check(self, number: int | str, strict: bool = False) -> None:
        """Judge the answer, and show the feedback.

        With `strict`, or under nbgrader, less than full marks raises.
        """
        task = self._task(number)
        answer = sys._getframe(1).f_globals.get(task.variable)
        if listener := on_check.get():
            listener(task, answer)
        elif in_kernel.is_marking():
            in_kernel.keep(task.number, answer)
        else:
            self._marks[task.number] = mark = task.judge(partial(as_data, answer), STUDENTS_SEED)
            if (strict or os.environ.get("NBGRADER_EXECUTION")) and mark.score != mark.points:
                raise AssertionError(str(mark))
            from deskit.grading.authoring.feedback import show_mark

            show_mark(mark)

    def summary(self) -> None:
        """Show the score, from the latest check of each question."""
        if not (on_check.get() or in_kernel.is_marking()):
            from deskit.grading.authoring.feedback import show_summary

            show_summary(list(self._tasks.values()), self._marks)

    def _task(self, number: int | str) -> Task:
        if str(number) not in self._tasks:
            raise ModelError(f"There is no question {number}.{suggestion(number, self._tasks)}")
        return self._tasks[str(number)]


def as_data(answer: Any) -> Any:
    """The answer as the marker would get it, so that a student is judged in the notebook just as later."""
    return remote_function(partial(call_as_data, answer)) if callable(answer) else decode(encode(answer))
