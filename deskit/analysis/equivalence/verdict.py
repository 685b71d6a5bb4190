"""What a comparison of two models found."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import Any, NamedTuple

from deskit.analysis.equivalence.lockstep import Divergence
from deskit.analysis.equivalence.observing import TALLY, Overlap
from deskit.kernel.display import view
from deskit.kernel.errors import ModelError, shortened

_WHICH = ("first", "second")
_FIGURE = re.compile(rf"(?:{TALLY})?(\w+)\.\w+")
_FIGURES_OF_A_WHOLE_COMPONENT = 2
_MOST_LISTED = 25


class Effort(NamedTuple):
    seeds: int
    steps: tuple[int, int]
    grid: float


@dataclass(frozen=True, repr=False)
class Verdict:
    """What `equivalent` found. It is true only if the outcome is "alike".

    Attributes:
        outcome: "alike", "alike unless times tie" or "different".
        cause: "logic", "draws", "error" or "ties", or "" if the two are alike.
        divergence: The earliest difference that was found, or None.
    """

    outcome: str
    cause: str
    divergence: Divergence | None
    _scope: Overlap
    _plain: Effort
    _tied: Effort | None
    _unshared: tuple[list[str], list[str]] = ([], [])

    def __bool__(self) -> bool:
        return self.outcome == "alike"

    @property
    def compared(self) -> tuple[str, ...]:
        """Everything on which the two were compared."""
        return self._scope.shared

    @property
    def steps(self) -> tuple[int, int]:
        """How many each model took over the same stretches of time, without rounding."""
        return self._plain.steps

    @property
    def steps_saved(self) -> float:
        """The share of the first model's steps that the second does without."""
        return 1 - self.steps[1] / self.steps[0] if self.steps[0] else 0.0

    def open(self) -> Any:
        """The two runs side by side, just before they part."""
        if self.divergence is None:
            raise ModelError("No difference was found, so there is nothing to open.")
        return view("Comparison")(self.divergence)

    def __repr__(self) -> str:
        paragraphs = [
            f"{self.outcome.capitalize()}. {self._finding()}",
            self._diagnosis(),
            self._coverage(),
            self._effort(),
        ]
        if self.divergence:
            paragraphs.append("To step through it, call .open() on this verdict.")
        return "\n".join(fill(paragraph, 105) for paragraph in paragraphs if paragraph)

    def _finding(self) -> str:
        if self.divergence is None:
            return "No difference was found. That is evidence, and not a proof."
        agreed = "They agreed until times were made to tie. " if self._tied else ""
        return agreed + describe(self.divergence)

    def _diagnosis(self) -> str:
        only = [
            f"Only the {which} draws from {shortened(', '.join(names), 120)}."
            for which, names in zip(_WHICH, self._unshared, strict=True)
            if names
        ]
        if self.cause == "draws":
            how = " ".join(only) or "They share out a stream's numbers differently."
            return (
                "Their random draws differ, and their logic does not seem to: given the same draws, "
                "they agree. "
                f"{how} Give each purpose a stream of its own, with the same name in both."
            )
        if self.cause == "logic":
            return " ".join(["Their logic differs: they disagree even when given the same draws.", *only])
        return ""

    def _coverage(self) -> str:
        scope = self._scope
        if scope.was_chosen:
            return f"Compared only {_joined(scope.shared)}, as asked."
        sentences = [f"Compared {_listed(scope.shared)}."]
        if scope.scratch:
            sentences.append(f"Left out {_listed(scope.scratch)} as scratch.")
        for which, labels in zip(_WHICH, (scope.only_first, scope.only_second), strict=True):
            if labels:
                sentences.append(f"Could not compare {_listed(labels)}, which only the {which} has.")
        return " ".join(sentences)

    def _effort(self) -> str:
        seeds, (first, second), _ = self._plain
        tried = f"Tried {seeds} seed{'' if seeds == 1 else 's'}, for {first:,} and {second:,} steps"
        if self._tied:
            tried += f", and {self._tied.steps[0]:,} more with delays rounded to {self._tied.grid:g}"
        if self.outcome == "different" or first == second:
            return f"{tried}."
        direction = "fewer" if second < first else "more"
        return f"{tried}. The second takes {abs(self.steps_saved):.0%} {direction} steps."


def describe(divergence: Divergence, names: tuple[str, str] = ("the first model", "the second")) -> str:
    grid = divergence.contenders[0].perturbation.grid
    where = f"With seed {divergence.seed}{f' and delays rounded to {grid:g}' if grid else ''}"
    if divergence.failure:
        which = names[divergence.failed]
        return f"{where}, {which} fails. {divergence.failure}"
    first, second = (shortened(_written(value), 60) for value in divergence.values)
    return (
        f"{where}, at time {divergence.time:.6g}, {divergence.variable} is {first} in {names[0]} "
        f"and {second} in {names[1]}."
    )


def _listed(labels: Sequence[str]) -> str:
    """Write the labels in a sentence. A component with several figures is named only once."""
    owners = Counter(found[1] for label in labels if (found := _FIGURE.fullmatch(label)))
    whole = [owner for owner, count in owners.items() if count >= _FIGURES_OF_A_WHOLE_COMPONENT]
    rest = [label for label in labels if not ((found := _FIGURE.fullmatch(label)) and found[1] in whole)]
    parts = [f"the figures of {_joined(whole)}"] if whole else []
    return _joined(
        [*rest[:_MOST_LISTED], *parts, *([f"{more} more"] if (more := len(rest[_MOST_LISTED:])) else [])]
    )


def _joined(words: Sequence[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else words[0]


def _written(value: Any) -> str:
    return "undefined" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)
