"""Two runs, locked to one clock."""

from math import inf, nextafter

from markupsafe import Markup

from deskit.analysis.equivalence.lockstep import (
    Contender,
    Divergence,
    end_of_instant,
    first_difference,
    next_time,
    watcher,
)
from deskit.kernel.errors import SimulationError, shortened
from deskit.kernel.stopping import StopRule
from deskit.views.markup import bold, joined, tag
from deskit.views.numbers import value_text
from deskit.views.scenes import scene_for
from deskit.widgets.panel import Panel
from deskit.widgets.session import Session

_MOST_STEPS_IN_AN_INSTANT = 1000


class LockedPair:
    """Within an instant the two step together. One that has finished the instant waits for the other."""

    def __init__(self, divergence: Divergence) -> None:
        self.divergence = divergence
        self.sessions = [_session(contender, divergence.seed) for contender in divergence.contenders]
        self.panels = [Panel(session) for session in self.sessions]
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
        for panel, session, step in zip(self.panels, self.sessions, steps, strict=True):
            panel.perform(lambda session=session, step=step: session.goto_past_invariants(step))  # type: ignore[misc]

    def rewind_to_the_difference(self) -> None:
        self.goto(self.divergence.steps)

    def step(self) -> bool:
        before, due = self.steps, end_of_instant(self.upcoming)
        for panel, session in zip(self.panels, self.sessions, strict=True):
            panel.perform(session.step if next_time(session.engine) <= due < inf else lambda: None)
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

    def observed(self) -> Markup:
        """The first thing on which they disagree now."""
        contenders, engines = self.divergence.contenders, [session.engine for session in self.sessions]
        try:
            values = [
                [watcher(e, text)() for text in c.observe] for c, e in zip(contenders, engines, strict=True)
            ]
        except SimulationError as error:
            return joined([str(error)])
        found = next(filter(None, map(first_difference, contenders[0].observe, *values)), None)
        if found is None:
            return joined(
                [bold("= "), "They agree now.", "" if self.instant_is_over else " The instant is not over."]
            )
        first, second = (
            value_text(v) if isinstance(v, int | float) else shortened(str(v), 40) for v in found[1:]
        )
        words = f"{found[0]} is {first} on the left and {second} on the right"
        if self.instant_is_over:
            return tag("span", bold("≠ "), f"{words}, and the instant is over.", role="alert")
        return joined([bold("… "), f"{words}, but the instant is not over."])


def _session(contender: Contender, seed: int) -> Session:
    session = Session(contender.model, seed, 0, [], contender.perturbation)
    session.scene = scene_for(contender.model, narrow=True)
    return session
