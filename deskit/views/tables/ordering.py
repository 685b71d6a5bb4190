"""Why one pending event runs before another."""

from math import isclose

from deskit.kernel.abilities import Moment
from deskit.kernel.future import Pending
from deskit.kernel.records import Step
from deskit.views.numbers import decimals_to_tell_apart, event_text, time_text, value_text

_TIE_RULES = {"fifo": "was scheduled first (FIFO)", "lifo": "was scheduled last (LIFO)"}


def is_near_miss(a: float, b: float) -> bool:
    return a != b and isclose(a, b, rel_tol=1e-12)


def event_name(event: Pending | Step) -> str:
    """Return an event's name for use in a sentence. One that is a phrase itself is put in quotes."""
    text = event_text(event.event, event.args)
    return f"“{text}”" if " " in event.event else text


def why_before(first: Pending, other: Pending, ties: str) -> str:
    a, b = event_name(first), event_name(other)
    b = f"the other {b}" if a == b else b
    if is_near_miss(first.time, other.time):
        return (
            f"A near miss, not a tie: {a} is at {first.time!r} and {b} at {other.time!r}. "
            "Rounding has set their order, and priorities play no part."
        )
    if first.time != other.time:
        decimals = decimals_to_tell_apart([first.time, other.time])
        sooner, later = time_text(first.time, decimals), time_text(other.time, decimals)
        return f"{a} at {sooner} is earlier than {b} at {later}."
    tie = f"{a} ties with {b} at {time_text(first.time)}"
    if first.priority != other.priority:
        ranks = f"{value_text(first.priority)} against {value_text(other.priority)}"
        return f"{tie}, and goes first for its lower priority number: {ranks}."
    return (
        f"{tie}, both at priority {value_text(first.priority)}. It goes first because it {_TIE_RULES[ties]}."
    )


def why_next(engine: Moment) -> str:
    upcoming = engine.future.first(2)
    if not upcoming:
        return "The list is empty, so the run is over."
    first = upcoming[0]
    if len(upcoming) == 2 and (first.time == upcoming[1].time or is_near_miss(first.time, upcoming[1].time)):
        return why_before(first, upcoming[1], engine.future.ties)
    place = "is the only event on the list" if len(upcoming) == 1 else "is the earliest on the list"
    if first.time == engine.clock:
        move = "The clock will not move."
    elif is_near_miss(first.time, engine.clock):
        move = f"A near miss: it is at {first.time!r}, and the clock is at {engine.clock!r}."
    else:
        decimals = decimals_to_tell_apart([first.time, engine.clock])
        move = f"The clock will jump to {time_text(first.time, decimals)}."
    return f"{event_name(first)} {place}. {move}"
