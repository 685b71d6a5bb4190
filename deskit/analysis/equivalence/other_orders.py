"""What a tie would have led to, had it gone another way."""

from heapq import heapify
from math import inf
from typing import Any, NamedTuple

from deskit.analysis.equivalence.observing import visible_state
from deskit.kernel.engine import Engine
from deskit.kernel.errors import SimulationError
from deskit.kernel.future import Pending

_MOST_RIVALS = 2
_MOST_STEPS = 200


class Ending(NamedTuple):
    """How the present instant ends if it begins with the first of these events."""

    events: list[Pending]
    state: dict[str, Any]
    """All that `equivalent` compares by default, by label: tallies too, and no scratch variable."""
    future: list[Pending]
    problem: str


def rivals(engine: Engine) -> list[Pending]:
    """The next event and a few that tie with it, leaving out any that are just the same."""
    upcoming = engine.future.first(20)
    tied = {(e.event, e.args): e for e in reversed(upcoming) if e.time == upcoming[0].time}
    return sorted(tied.values())[: 1 + _MOST_RIVALS]


def endings(engine: Engine) -> list[Ending]:
    """One for each of the rivals. The engine is left as it was."""
    checkpoint, found = engine.checkpoint(), []
    for first in rivals(engine):
        try:
            found.append(_ending(engine, first))
        finally:
            engine.restore(checkpoint)
    return found


def _ending(engine: Engine, first: Pending) -> Ending:
    heap = engine.future.heap
    heap[heap.index(first)] = first._replace(priority=-inf)
    heapify(heap)
    events: list[Pending] = []
    problem = ""
    try:
        while heap and heap[0][0] == first.time and len(events) < _MOST_STEPS:
            events.append(Pending(*heap[0]))
            engine.step()
            problem = problem or " ".join(map(engine.complaint, engine.broken_invariants()))
    except SimulationError as error:
        problem = str(error)
    if len(events) == _MOST_STEPS:
        problem = problem or f"The instant was not over after {_MOST_STEPS} steps."
    return Ending(events, visible_state(engine), engine.future.in_order(), problem)
