"""One student's marks for one exercise."""

import re
from dataclasses import dataclass, field, replace
from hashlib import sha256
from typing import Literal

from deskit.grading.authoring.marks import Mark
from deskit.grading.gradebooks.names import Identity
from deskit.grading.writing import safe_name


@dataclass
class Block:
    """A piece of a written answer. An image is held as a `data:` address."""

    kind: Literal["text", "code", "output", "image"]
    content: str


@dataclass
class WrittenAnswer:
    blocks: list[Block]
    rubric: dict[str, float]
    prompt: str = ""
    model_answer: str = ""

    @property
    def fingerprint(self) -> str:
        """It starts with a letter, so that a spreadsheet does not take it for a number."""
        content = "\0".join(block.content for block in self.blocks)
        return "a" + sha256(content.encode(errors="replace")).hexdigest()[:8]


@dataclass
class Marksheet:
    """`student` is a name that no other submission has. `problem` says why no marks could be given."""

    student: str
    exercise: str
    identity: Identity
    marks: list[Mark] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    problem: str = ""
    max_score: float | None = None
    written: dict[str, WrittenAnswer] = field(default_factory=dict)
    has_hidden_checks: list[str] = field(default_factory=list)
    """The questions that have them."""
    code: dict[str, str] = field(default_factory=dict)
    """What the student typed for each question, less the lines that came with the exercise."""
    variant: int = 0
    answers: dict[str, str] = field(default_factory=dict)
    solutions: dict[str, str] = field(default_factory=dict)
    """For a personal copy, its answers and its own solutions as data, to tell whose problem was answered."""
    stated_variant: int = 0
    timed_out_at: int | None = None
    """The time limit for a cell, if anything ran past it."""
    is_late: bool = False
    """Whether Canvas said so."""

    # Each run adds the rest to a copy of the stored sheet.
    is_kept: bool = False
    """Whether it is from an earlier run, and not in this run's download."""
    lateness: str = ""
    penalty: float = 0
    """The share of the score that is lost for lateness."""
    override: float | None = None
    """A total given by hand, which takes the place of everything else."""
    comments: dict[str, str] = field(default_factory=dict)
    """The instructor's, by question. The one on the total is under ""."""
    flags: list[str] = field(default_factory=list)
    """Doubts for the instructor alone, which the student's page leaves out."""

    def copy(self) -> "Marksheet":
        """One whose marks, notes, comments and flags can be changed without changing these."""
        marks = [replace(mark) for mark in self.marks]
        return replace(
            self, marks=marks, notes=[*self.notes], comments={**self.comments}, flags=[*self.flags]
        )

    @property
    def file_stem(self) -> str:
        return re.sub(r"[^\w.-]", "-", f"{safe_name(self.student)}.{self.exercise or 'unmarked'}")

    @property
    def awaiting(self) -> list[str]:
        """The written questions that are still to be marked."""
        return [mark.question for mark in self.marks if mark.score is None and mark.question in self.written]

    @property
    def earned(self) -> float:
        """The points that are certain, before any penalty."""
        return round(sum(mark.score or 0 for mark in self.marks), 2)

    @property
    def score(self) -> float | None:
        if self.override is not None:
            return self.override
        if self.problem or any(mark.score is None for mark in self.marks):
            return None
        return round(self.earned * (1 - self.penalty), 2)

    def scaled(self, automatic_worth: float, written_worth: float) -> float:
        """The score, where full marks on the two kinds of question are worth so much."""
        assert self.max_score
        if self.override is not None:
            return round(self.override / self.max_score * (automatic_worth + written_worth), 2)
        written = [mark for mark in self.marks if mark.question in self.written]
        points, earned = sum(mark.points for mark in written), sum(mark.score or 0 for mark in written)
        total = written_worth * earned / points if written else 0.0
        if len(written) < len(self.marks):
            total += automatic_worth * (self.earned - earned) / (self.max_score - points)
        return round(total * (1 - self.penalty), 2)

    @property
    def status(self) -> str:
        if self.score is not None:
            return "marked with notes" if self.remarks or self.flags else "marked"
        undecided = [mark.question for mark in self.marks if mark.score is None]
        return "incomplete" if not self.problem and undecided == self.awaiting else "needs review"

    @property
    def remarks(self) -> list[str]:
        """What the student and the instructor should both know."""
        if self.override is not None:
            return [*filter(None, ["The total was set by hand.", self.problem, self.lateness]), *self.notes]
        undecided = [
            f"Question {mark.question}: {mark.remark}"
            for mark in self.marks
            if mark.score is None and mark.question not in self.written
        ]
        if self.awaiting:
            questions = " and ".join(f"question {number}" for number in self.awaiting)
            undecided.append(f"{self.earned:g} points so far. Still to be marked by hand: {questions}.")
        return [*filter(None, [self.problem, *undecided, self.lateness]), *self.notes]
