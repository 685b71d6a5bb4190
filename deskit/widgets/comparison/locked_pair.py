"""Two runs, locked to one clock."""

from collections.abc import Iterable
from functools import partial
from math import inf, nextafter

from markupsafe import Markup

from deskit.analysis.equivalence.lockstep import Divergence, end_of_instant, next_time
from deskit.analysis.equivalence.observing import Difference, differences, first_difference
from deskit.kernel.errors import shortened
from deskit.kernel.stopping import StopRule
from deskit.language.containers import Array
from deskit.views.markup import bold, joined, tag
from deskit.views.numbers import value_text
from deskit.views.scene import HALF_STAGE
from deskit.widgets.stepper.controller import Controller
from deskit.widgets.stepper.session import Session

_MOST_STEPS_IN_AN_INSTANT = 1000
_MOST_CELLS_MARKED = 100


class LockedPair:
    """Within an instant the two step together. One that has finished the instant waits for the other."""

    def __init__(self, divergence: Divergence) -> None:
        self.divergence = divergence
        self.sessions = [
            Session(side.model, divergence.seed, 0, [], side.perturbation, HALF_STAGE)
            for side in divergence.contenders
        ]
        self.controllers = [Controller(session) for session in self.sessions]
        self.rewind_to_the_difference()

    @property
    def steps(self) -> tuple[int, ...]:
        return tuple(session.engine.steps for session in self.sessions)

    @property
    def clock(self) -> float:
        return max(session.engine.clock for session in self.sessions)

    @property
    def upcoming(self) -> float:
        return min(next_time(session.engine) for session in self.sessions)

    @property
    def instant_is_over(self) -> bool:
        return self.upcoming > end_of_instant(self.clock)

    def goto(self, steps: tuple[int, ...]) -> None:
        for controller, session, step in zip(self.controllers, self.sessions, steps, strict=True):
            controller.perform(partial(session.goto_past_invariants, step))

    def rewind_to_the_difference(self) -> None:
        self.goto(self.divergence.steps)

    def step(self) -> bool:
        before, due = self.steps, end_of_instant(self.upcoming)
        for controller, session in zip(self.controllers, self.sessions, strict=True):
            controller.perform(session.step if next_time(session.engine) <= due < inf else lambda: None)
        return self.steps != before

    def next_instant(self) -> None:
        for _ in range(_MOST_STEPS_IN_AN_INSTANT):
            if not self.step() or self.instant_is_over:
                break

    def back(self) -> None:
        """Replay the present instant, and stop one click short."""
        now, earlier = self.steps, nextafter(self.clock - (end_of_instant(self.clock) - self.clock), -inf)
        for session in self.sessions:
            session.timeline.rewind(max(0.0, earlier))
            while earlier >= 0 and session.advance(StopRule(until=earlier)) == "invariant":
                pass
        previous = self.steps
        while any(a < b for a, b in zip(self.steps, now, strict=True)):
            previous = self.steps
            if not self.step():
                break
        self.goto(previous)

    def align_with(self, leader: Session) -> None:
        """Bring the other to the same time, after a question has sent one of them back."""
        for session in self.sessions:
            if session is not leader:
                session.timeline.rewind(leader.engine.clock)
                while session.advance(StopRule(until=end_of_instant(leader.engine.clock))) == "invariant":
                    pass

    def differences(self) -> list[Difference]:
        """Return all that was compared and that differs now."""
        labels = [contender.observe for contender in self.divergence.contenders]
        return differences([session.engine for session in self.sessions], labels)

    def labels_to_mark(self, found: Iterable[Difference]) -> set[str]:
        """A difference names only the first element of an array that differs. The others are marked too."""
        labels = {difference.name for difference in found}
        for name in {label.partition("[")[0] for label in labels if "[" in label}:
            left, right = (session.engine.variables().get(name) for session in self.sessions)
            if isinstance(left, Array) and isinstance(right, Array) and len(left.shape) == 1:
                pairs = enumerate(zip(left.cells[:_MOST_CELLS_MARKED], right.cells, strict=False))
                labels.update(f"{name}[{at}]" for at, pair in pairs if first_difference(name, *pair))
        return labels

    def describe(self, found: Difference | None) -> Markup:
        if found is None:
            return joined(
                [bold("= "), "They agree now.", "" if self.instant_is_over else " The instant is not over."]
            )
        first, second = (
            value_text(v) if isinstance(v, int | float) else shortened(str(v), 40) for v in found[1:]
        )
        words = f"{found.name} is {first} on the left and {second} on the right"
        if self.instant_is_over:
            return tag("span", bold("≠ "), f"{words}, and the instant is over.", role="alert")
        return joined([bold("… "), f"{words}, but the instant is not over."])
