"""A component in plain English."""

from math import inf

from deskit.kernel.errors import shortened
from deskit.language.calls import without_streams
from deskit.lines.components import ROUND_ROBIN, Arrivals, Bag, Exit, Path, Process, Queue
from deskit.lines.plans import Plan

_ORDERS = {"fifo": "first in, first out", "lifo": "last in, first out"}


def sentences_for(plan: Plan) -> str:
    return " ".join(filter(None, [_work(plan), _changes(plan), _onward(plan)]))


def written(value: object) -> str:
    return (
        without_streams(value)
        if isinstance(value, str)
        else shortened(str(value).replace("(", "[").replace(")", "]"))
    )


def _work(plan: Plan) -> str:
    room = "any number" if plan.capacity == inf else f"up to {plan.capacity}"
    match component := plan.component:
        case Arrivals():
            ends = [f" It stops after {plan.limit}."] if plan.limit < inf else []
            ends += [f" It stops at time {plan.until:g}."] if plan.until < inf else []
            return f"It makes entities {_pattern(component)}.{''.join(ends)} One that cannot get in is lost."
        case Queue() if not plan.is_passage:
            transit = f" Each needs {written(component.transit)} to reach the front." if plan.time else ""
            order = _ORDERS.get(component.order, f"lowest {component.rank} first")
            return f"It holds {room}, {order}.{transit}"
        case Process():
            order = " Nobody overtakes." if component.stacked else ""
            return f"It works on {room} at once, each for a time of {written(component.time)}.{order}"
        case Path():
            return f"It holds {room}, who each take {written(component.time)} to travel it. Nobody overtakes."
        case Bag():
            return f"It holds {room}, who each stay for {written(component.time)} and leave in any order."
        case Exit():
            return "It takes entities out, and records their time in the system."
    return "It holds nothing, so it is open only when what comes next is."


def _pattern(source: Arrivals) -> str:
    if source.gaps is not None:
        return f"with gaps of {written(source.gaps)}"
    if source.times is not None:
        return f"at the times {written(source.times)}"
    blocks = "" if source.block is None else f", in blocks of {source.block}"
    if source.counts is not None:
        spacing = "evenly" if source.spacing == "even" else "at random"
        return f"by the counts {written(source.counts)}{blocks}, spaced {spacing}"
    return f"at random, at the rate {written(source.rate)}{blocks}"


def _changes(plan: Plan) -> str:
    return f"To each, it does {shortened(plan.changes.source, 200)}." if plan.changes else ""


def _onward(plan: Plan) -> str:
    names = ", ".join(plan.targets)
    if len(plan.targets) < 2:
        return f"They go on to {names}." if names else ""
    if plan.shares:
        odds = ", ".join(f"{name} {share:g}" for name, share in zip(plan.targets, plan.shares, strict=True))
        return f"They go on at random, with the probabilities {odds}."
    if plan.choice:
        return (
            f"They go on to one of {names}, at the position given by {plan.choice.source}, counting from 0."
        )
    if plan.component.split == ROUND_ROBIN:
        return f"They go on to {names} in turn, passing over any that is full."
    return f"They go on to the first of {names} that is open."
