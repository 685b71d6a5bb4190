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
    """`to` names what comes next, which by default is the next component in the line.

    Where it names several, `split` chooses: "first open", "round robin", a list of
    probabilities, or an expression whose value is a position in `to`.
    """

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
    """Makes entities. Give one of:

    - `gaps`: the time from each arrival to the next;
    - `times`: a list of times;
    - `counts`: how many come in each `block` of time, with `spacing` "even" or "random";
    - `rate`: a Poisson rate. Either a list, with one for each `block`, or an expression of `clock`
      that never exceeds `peak`.

    It stops after `limit` entities, or at the time `until`. `changes` set each new entity's attributes.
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
    """A door. It holds nothing, so it is open only when what comes next is."""

    figures = ("left",)

    def __init__(
        self, name: str = "entry", *, to: Targets = (), split: Split = FIRST_OPEN, description: str = ""
    ) -> None:
        super().__init__(name, to, split, description)


class Queue(Component):
    """Holds up to `capacity` entities, each for at least its `transit` time.

    `order` is "fifo", "lifo" or "ranked", where the lowest `rank` goes first.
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
    """Works on up to `places` entities at once, and makes its `changes` to each when the `time` is up.

    If it is `stacked`, nobody overtakes: one that has finished waits for those that entered before it.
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
    """A lane that takes `time` to travel, with no overtaking."""

    _wrong_call_hint = (
        " This Path is deskit's lane, which `from deskit import *` puts in place of pathlib's. For a file, "
        'give its name as text, as in read_data("times.csv"), or import pathlib and use pathlib.Path.'
    )


class Bag(_Place):
    """A car park: each entity stays for its own `time`, and they leave in any order."""


class Exit(Component):
    """Takes entities out, and tallies their time in the system. Its count is of all that it has taken."""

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
