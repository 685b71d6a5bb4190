"""The components by which entities come and go."""

from math import inf

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located
from deskit.language.model import Expression, expression
from deskit.language.scope import check_name
from deskit.lines.components.base import (
    FIRST_OPEN,
    Component,
    Numbers,
    Split,
    Targets,
    as_changes,
    as_flag,
    one_of,
    one_or_many,
    optional,
)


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
        size: How many entities come together at each arrival: an integer, or an expression that gives one.
        repeat: If true, a list of counts or rates starts over at its end, and `times` after each `block`.
        limit: It stops after this many entities.
        until: It stops at this time.
        changes: Assignments to each new entity's attributes, and to the line's state.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, run
    >>> line = Line("Example", [Arrivals(gaps="exponential(2)", limit=5), Exit()])
    >>> run(line).state["exit.count"]
    5
    """

    usual_figures = ("made", "lost")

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
        size: Expression = 1,
        repeat: bool = False,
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
            self.gaps = optional(gaps, "the gaps")
            self.times = None if times is None else one_or_many(times, "the times")
            self.counts = None if counts is None else one_or_many(counts, "the counts")
            self.rate = None if rate is None else one_or_many(rate, "the rate")
            self.block, self.peak = optional(block, "the block"), optional(peak, "the peak")
            self.spacing = one_of(spacing, ("even", "random"), "spacing")
            self.size, self.repeat = expression(size, "the size"), as_flag(repeat, "repeat")
            self.limit, self.until = expression(limit, "the limit"), expression(until, "until")
            self.changes = as_changes(changes)


class Entry(Component):
    """A door. It holds nothing, so it is open only when what comes next is.

    Args:
        name: What links and expressions call it.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Entry, Exit, Line, Process, run
    >>> line = Line("Example", [Arrivals(times=[1, 2]), Entry(), Process(time=5), Exit()])
    >>> run(line).state["entry.left"]
    1
    """

    usual_figures = ("left",)

    def __init__(
        self, name: str = "entry", *, to: Targets = (), split: Split = FIRST_OPEN, description: str = ""
    ) -> None:
        super().__init__(name, to, split, description)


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

    usual_figures = ("count",)
    to, split = (), FIRST_OPEN

    def __init__(self, name: str = "exit", *, description: str = "") -> None:
        self.name = frozen.label(name, "A component's name")
        with located(self.title):
            check_name(name)
            self.description = frozen.text(description, "the description")
