"""A question, and how an answer to it becomes a mark."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import Any

from deskit.grading.authoring.answers import AnswerFailed, Unanswered
from deskit.grading.authoring.checks import Check, Checks, Stopped
from deskit.grading.authoring.marks import Mark, Part
from deskit.graphs.model import EventGraph
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError
from deskit.lines.model import Line

KINDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "graph": ("an EventGraph", lambda answer: isinstance(answer, EventGraph)),
    "line": ("a Line", lambda answer: isinstance(answer, Line)),
    "number": ("a number", lambda answer: type(answer) in (int, float)),
    "text": ("text in quotes", lambda answer: isinstance(answer, str)),
    "list": ("a list", lambda answer: isinstance(answer, list)),
    "dict": ("a dict", lambda answer: isinstance(answer, dict)),
    "function": ("a function", callable),
}


@dataclass
class Task:
    number: str
    title: str
    points: float
    variable: str
    kind: str
    starter: Any
    check: Check
    hidden_check: Check | None = None
    solution: Any = None
    recordings: dict[str, Any] = field(default_factory=dict)

    def is_blank(self, answer: Any) -> bool:
        if isinstance(answer, dict | list) and answer:
            return all(map(self.is_blank, answer.values() if isinstance(answer, dict) else answer))
        return answer is None or answer in ([], {}, "") or answer == self.starter

    def unanswered(self, remark: str = "") -> Mark:
        return Mark(self.number, self.title, self.points, 0, [], remark, answered=False)

    def judge(
        self, fetch: Callable[[], Any], seed: int, hidden: bool = False, may_record: bool = False
    ) -> Mark:
        """`fetch` gets the answer, as data or as a function that can be sent data."""
        checks, answer = Checks(seed, self.recordings, may_record), None
        try:
            answer = fetch()
            if self.is_blank(answer):
                raise Unanswered
            words, is_of_kind = KINDS[self.kind]
            if not is_of_kind(answer):
                raise AnswerFailed(f"`{self.variable}` must be {words}, but it is {frozen.describe(answer)}.")
            self.check(answer, checks)
            if hidden and self.hidden_check:
                self._check_in_secret(answer, checks)
        except Unanswered:
            returns = ", which must return a value" if self.kind == "function" else ""
            return self.unanswered(f"Put your answer in `{self.variable}`{returns}.")
        except AnswerFailed as failure:
            checks.parts.append(Part("The answer can be used", 0, False, str(failure)))
            return Mark(self.number, self.title, self.points, 0, checks.parts)
        except Stopped:
            return Mark(self.number, self.title, self.points, 0, checks.parts)
        except Exception as error:
            lost = [name for name in _settings(self.starter) if name not in _settings(answer)]
            if lost and isinstance(error, ModelError):
                message = f"The starter has a setting `{lost[0]}`, and your model does not."
                checks.parts.append(Part("It has the starter's settings", 0, False, message))
                return Mark(self.number, self.title, self.points, 0, checks.parts)
            remark = f"The check could not judge this answer: {type(error).__name__}: {error}"
            return Mark(self.number, self.title, self.points, None, checks.parts, remark)
        total = sum(part.weight for part in checks.parts)
        share = sum(part.weight for part in checks.parts if part.passed) / total if total else 1
        return Mark(self.number, self.title, self.points, round(self.points * share, 2), checks.parts)

    def _check_in_secret(self, answer: Any, checks: Checks) -> None:
        assert self.hidden_check
        shown, checks.solution = len(checks.parts), self.solution
        try:
            self.hidden_check(answer, checks)
        finally:
            for part in checks.parts[shown:]:
                part.hidden = True


def _settings(answer: Any) -> Collection[str]:
    return answer.settings if isinstance(answer, EventGraph | Line) else ()
