"""The components that a line is built from. These only describe; `stations.py` is what runs."""

from collections.abc import Sequence
from math import inf
from textwrap import dedent
from typing import Any, ClassVar

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, suggestion
from deskit.kernel.value import Value
from deskit.language.model import Expression, expression
from deskit.language.scope import check_name

FIRST_OPEN, ROUND_ROBIN = "first open", "round robin"

Targets = str | Sequence[str]
Split = Expression | Sequence[Expression]
Numbers = Expression | Sequence[Expression] | None


class Component(Value):
    """A part of a line, with the links to what comes next."""

    figures: ClassVar[tuple[str, ...]] = ("count", "busy", "blocked", "left", "turned_away")
    """The parts of its state, which expressions read as `name.figure`."""

    def __init__(self, name: str, to: Targets, split: Split, description: str) -> None:
        self.name = frozen.label(name, "A component's name")
        with located(self.title):
            check_name(name)
            self.to = frozen.texts(to, "the names in to=")
            self.split = _one_or_many(split, "the split")
            self.description = frozen.text(description, "the description")

    @property
    def kind(self) -> str:
        return type(self).__name__

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"


class Arrivals(Component):
    """Makes entities. Give exactly one of `gaps`, `times`, `counts` and `rate`.

    Args:
        name: What links and expressions call it.
        gaps: The time from each arrival to the next.
        times: A list of arrival times.
        counts: How many come in each block of time.
        rate: A Poisson rate: a list with one for each block, or an expression of the settings and `clock`.
        block: The length of a block.
        spacing: How `counts` are spread over their block: "even" or "random".
        peak: The most that a rate which varies ever reaches.
        limit: It stops after this many entities.
        until: It stops at this time.
        changes: Assignments to each new entity's attributes.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", a list of probabilities, or an
            expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, run
    >>> line = Line("Example", [Arrivals(gaps="exponential(2)", limit=5), Exit()])
    >>> run(line).state["exit.count"]
    5
    """

    figures = ("made", "lost")

    def __init__(
        self,
        name: str = "arrivals",
        *,
        gaps: Expression | None = None,
        times: Numbers = None,
        counts: Numbers = None,
        rate: Numbers = None,
        block: Expression | None = None,
        spacing: str = "even",
        peak: Expression | None = None,
        limit: Expression = inf,
        until: Expression = inf,
        changes: str = "",
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            if sum(way is not None for way in (gaps, times, counts, rate)) != 1:
                raise ModelError("give exactly one of gaps=, times=, counts= and rate=.")
            self.gaps = _optional(gaps, "the gaps")
            self.times = None if times is None else _one_or_many(times, "the times")
            self.counts = None if counts is None else _one_or_many(counts, "the counts")
            self.rate = None if rate is None else _one_or_many(rate, "the rate")
            self.block, self.peak = _optional(block, "the block"), _optional(peak, "the peak")
            self.spacing = _choice(spacing, ("even", "random"), "spacing")
            self.limit, self.until = expression(limit, "the limit"), expression(until, "until")
            self.changes = _changes(changes)


class Entry(Component):
    """A door. It holds nothing, so it is open only when what comes next is.

    Args:
        name: What links and expressions call it.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", a list of probabilities, or an
            expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Entry, Exit, Line, Process, run
    >>> line = Line("Example", [Arrivals(times=[1, 2]), Entry(), Process(time=5), Exit()])
    >>> run(line).state["entry.left"]
    1
    """

    figures = ("left",)

    def __init__(
        self, name: str = "entry", *, to: Targets = (), split: Split = FIRST_OPEN, description: str = ""
    ) -> None:
        super().__init__(name, to, split, description)


class Queue(Component):
    """Holds entities until what comes next has room.

    Args:
        name: What links and expressions call it.
        capacity: The most that it holds.
        order: Who leaves first: "fifo", "lifo" or "ranked".
        rank: For a ranked queue, an expression. The entity with the lowest value goes first.
        transit: The least time that each entity spends in it.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", a list of probabilities, or an
            expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, Process, Queue, run
    >>> line = Line("Example", [Arrivals(times=[1, 2, 3]), Queue(capacity=1), Process(time=5), Exit()])
    >>> run(line).state["arrivals.lost"]
    1
    """

    figures = ("count", "busy", "waiting", "left", "turned_away")

    def __init__(
        self,
        name: str = "queue",
        capacity: Expression = inf,
        *,
        order: str = "fifo",
        rank: Expression | None = None,
        transit: Expression = 0,
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.capacity = expression(capacity, "the capacity")
            self.order = _choice(order, ("fifo", "lifo", "ranked"), "order")
            self.rank, self.transit = _optional(rank, "the rank"), expression(transit, "the transit time")
            if (order == "ranked") != (rank is not None):
                raise ModelError("order='ranked' and rank= go together.")


class Process(Component):
    """Works on entities. One that has finished keeps its place until what comes next has room.

    Args:
        name: What links and expressions call it.
        time: How long the work takes: a number, or an expression such as "exponential(5)".
        places: How many it can work on at once.
        stacked: If true, nobody overtakes: one that has finished waits for those that entered before it.
        changes: Assignments to an entity's attributes, made when its time is up.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", a list of probabilities, or an
            expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, Process, run
    >>> line = Line("Example", [Arrivals(times=[1, 2]), Process("wash", 5, places=2), Exit()])
    >>> run(line).values("exit.time")
    [5.0, 5.0]
    """

    def __init__(
        self,
        name: str = "process",
        time: Expression = 0,
        *,
        places: Expression = 1,
        stacked: bool = False,
        changes: str = "",
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.time, self.places = expression(time, "the time"), expression(places, "the places")
            if not isinstance(stacked, bool):
                raise ModelError(f"stacked must be True or False, but it is {frozen.describe(stacked)}.")
            self.stacked, self.changes = stacked, _changes(changes)


class _Place(Component):
    def __init__(
        self,
        name: str,
        time: Expression,
        *,
        capacity: Expression = inf,
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.time, self.capacity = expression(time, "the time"), expression(capacity, "the capacity")


class Path(_Place):
    """A lane with no overtaking. It has nothing to do with files, for which there is `pathlib.Path`.

    Args:
        name: What links and expressions call it.
        time: How long it takes to travel.
        capacity: The most that it holds.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", a list of probabilities, or an
            expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, Path, run
    >>> line = Line("Example", [Arrivals(times=[0, 1]), Path("lane", "6 / number ** 2"), Exit()])
    >>> run(line).values("exit.time")
    [6.0, 5.0]
    """

    _wrong_call_hint = (
        " This Path is deskit's lane, which `from deskit import *` puts in place of pathlib's. For a file, "
        'give its name as text, as in read_data("times.csv"), or import pathlib and use pathlib.Path.'
    )


class Bag(_Place):
    """A car park: each entity stays for its own time, and they leave in any order.

    Args:
        name: What links and expressions call it.
        time: How long an entity stays.
        capacity: The most that it holds.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", a list of probabilities, or an
            expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Bag, Exit, Line, run
    >>> line = Line("Example", [Arrivals(times=[0, 1]), Bag("park", "6 / number ** 2"), Exit()])
    >>> run(line).values("exit.time")
    [1.5, 6.0]
    """


class Exit(Component):
    """Takes entities out, and tallies their time in the system. Its count is of all that it has taken.

    Args:
        name: What links and expressions call it.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, run
    >>> line = Line("Example", [Arrivals(times=[1, 2]), Exit("out")])
    >>> run(line).state["out.count"]
    2
    """

    figures = ("count",)
    to, split = (), FIRST_OPEN

    def __init__(self, name: str = "exit", *, description: str = "") -> None:
        self.name = frozen.label(name, "A component's name")
        with located(self.title):
            check_name(name)
            self.description = frozen.text(description, "the description")


KINDS: dict[str, type[Component]] = {
    kind.__name__.lower(): kind for kind in (Arrivals, Entry, Queue, Process, Path, Bag, Exit)
}


def _optional(value: object, what: str) -> Expression | None:
    return None if value is None else expression(value, what)


def _one_or_many(value: Any, what: str) -> Expression | tuple[Expression, ...]:
    if frozen.is_sequence(value):
        return tuple(expression(item, f"each of {what}") for item in value)
    return expression(value, what)


def _choice(value: str, choices: tuple[str, ...], what: str) -> str:
    if value not in choices:
        raise ModelError(f"{what} cannot be {frozen.describe(value)}.{suggestion(value, choices)}")
    return value


def _changes(text: object) -> str:
    return dedent(frozen.text(text, "the changes")).strip()
