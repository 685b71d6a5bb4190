"""A component in plain English."""

from collections.abc import Mapping
from math import inf

from deskit.kernel.errors import shortened
from deskit.language.calls import without_streams
from deskit.lines.components import (
    ROUND_ROBIN,
    SHORTEST,
    Arrivals,
    Assemble,
    Assign,
    Bag,
    Batch,
    Exit,
    Path,
    Process,
    Queue,
    Release,
    Seize,
    Separate,
)
from deskit.lines.plans import Plan, ResourcePlan

_ORDERS = {"fifo": "first in, first out", "lifo": "last in, first out"}


def sentences_for(plan: Plan) -> str:
    return " ".join(filter(None, [_work(plan), _needs(plan), _patience(plan), _changes(plan), _onward(plan)]))


def sentences_for_resource(plan: ResourcePlan) -> str:
    sentences = [f"It has {plan.units} unit{'' if plan.units == 1 else 's'}."]
    if plan.has_shifts:
        ending = "work stops, and resumes later" if plan.resource.interrupts else "work in hand is finished"
        sentences = [
            f"It has {written(plan.roster)} units on duty, in shifts of {plan.block:g} that repeat.",
            f"At the end of a shift, {ending}.",
        ]
    if plan.up and plan.down:
        sentences.append(
            f"Each fails after {written(plan.up.source)}, and takes {written(plan.down.source)} to repair."
        )
    return " ".join(sentences)


def some(resource: str, count: int) -> str:
    """Return "a nurse" or "2 units of nurse", since a name cannot be made plural."""
    if count != 1:
        return f"{count} units of {resource}"
    return f"{'an' if resource[0].lower() in 'aeiou' else 'a'} {resource}"


def units_of(needs: Mapping[str, int]) -> str:
    return " and ".join(some(name, count) for name, count in needs.items())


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
            again = ", over and over" if plan.repeats else ""
            groups = f" They come in groups of {written(plan.size.source)}." if plan.size else ""
            making = f"It makes entities {_pattern(component)}{again}.{groups}"
            return f"{making}{''.join(ends)} One that cannot get in is lost."
        case Queue() if not plan.is_passage:
            transit = f" Each needs {written(component.transit)} to reach the front." if plan.time else ""
            order = f"lowest {plan.rank.source} first" if plan.rank else _ORDERS[component.order]
            return f"It holds {room}, {order}.{transit}"
        case Process():
            order = " Nobody overtakes." if component.stacked else ""
            return f"It works on {room} at once, each for a time of {written(component.time)}.{order}"
        case Path():
            return f"It holds {room}, who each take {written(component.time)} to travel it. Nobody overtakes."
        case Bag():
            return f"It holds {room}, who each stay for {written(component.time)} and leave in any order."
        case Seize():
            return f"It gives each entity {units_of(plan.needs)}, to hold until a Release."
        case Release():
            return f"It takes back {units_of(plan.releases)} from each entity."
        case Batch():
            gathering = f"It gathers entities into batches of {plan.batch_size}."
            if plan.longest_wait is None:
                return gathering
            wait = written(plan.longest_wait.source)
            return f"{gathering} A smaller one goes once its first member has waited {wait}."
        case Separate():
            return "It parts each batch into its members."
        case Assemble():
            return "It joins one entity from each component that leads to it."
        case Assign():
            return "It changes entities as they pass, in no time."
        case Exit():
            return "It takes entities out, and records their time in the system."
    return "It holds nothing, so it is open only when what comes next is."


def _pattern(source: Arrivals) -> str:
    if source.gaps is not None:
        return f"with gaps of {written(source.gaps)}"
    if source.times is not None:
        return f"at the times {written(source.times)}" + (f" of each {source.block}" if source.repeat else "")
    blocks = "" if source.block is None else f", in blocks of {source.block}"
    if source.counts is not None:
        spacing = "evenly" if source.spacing == "even" else "at random"
        return f"by the counts {written(source.counts)}{blocks}, spaced {spacing}"
    return f"at random, at the rate {written(source.rate)}{blocks}"


def _needs(plan: Plan) -> str:
    sentences = [f"The work needs {units_of(plan.needs)}."] if plan.needs and plan.time else []
    if plan.priority:
        sentences.append(f"Its priority for units is {plan.priority.source}, and the lowest goes first.")
    if plan.preempts:
        sentences.append("It interrupts work that has a higher priority number.")
    return " ".join(sentences)


def _patience(plan: Plan) -> str:
    then = f"goes to {plan.impatient_to}" if plan.impatient_to else "leaves"
    return (
        f"One that is still there after {written(plan.patience.source)} gives up, and {then}."
        if plan.patience
        else ""
    )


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
    if plan.split == SHORTEST:
        return f"They go on to whichever of {names} is open and holds fewest."
    if plan.split == ROUND_ROBIN:
        return f"They go on to {names} in turn, passing over any that is full."
    return f"They go on to the first of {names} that is open."
