"""The outcome of judging an answer."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass
class Part:
    """One check. `mistake` names the likely misconception, in the same words for every student who has it."""

    name: str
    weight: float
    passed: bool
    message: str = ""
    mistake: str = ""
    event: str = ""
    """The step at which a model goes wrong, explained in HTML."""
    hidden: bool = False
    opener: Callable[[], Any] | None = field(default=None, repr=False)
    """Makes a stepper at that step."""
    hint: str = ""
    """Advice that claims nothing about the answer. It is shown where no cause could be named."""

    @property
    def advice(self) -> tuple[str, str]:
        """What follows the message, and the words that introduce it. Both are empty if there is nothing."""
        if self.mistake:
            return "Likely cause:", self.mistake
        return ("Worth checking:", self.hint) if self.hint else ("", "")


@dataclass
class Mark:
    """`score` is None where a person must decide."""

    question: str
    title: str
    points: float
    score: float | None
    parts: list[Part] = field(default_factory=list)
    remark: str = ""
    answered: bool = True

    @property
    def failures(self) -> list[Part]:
        return [part for part in self.parts if not part.passed]

    @property
    def headline(self) -> str:
        if not self.answered:
            return f"Question {self.question} is not answered yet ({self.points:g} points)."
        if self.score is None:
            return f"Question {self.question} needs review."
        return f"Question {self.question}: {self.score:g} of {self.points:g} points."

    def note_crash(self, error: str) -> None:
        """Record that the answer's cell ended in this error. That is an attempt, though it left no answer."""
        self.remark = f"Its cell did not finish: {error.removesuffix('.')}."
        self.answered = True

    def __str__(self) -> str:
        lines = [f"{self.headline} {self.remark}".strip()]
        for part in self.parts:
            failure = " ".join([f"✗ {part.name}.", part.message, *part.advice]).strip()
            lines.append(f"✓ {part.name}" if part.passed else failure)
        return "\n".join(lines)
