"""The components in which entities wait, are worked on, or travel."""

from math import inf
from typing import Any

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located
from deskit.language.model import Expression, expression
from deskit.lines.components.base import (
    FIRST_OPEN,
    Component,
    Needs,
    Split,
    Targets,
    as_changes,
    as_flag,
    as_needs,
    one_of,
    optional,
)


class Queue(Component):
    """Holds entities until what comes next has room.

    Args:
        name: What links and expressions call it.
        capacity: The most that it holds.
        order: Who leaves first: "fifo", "lifo" or "ranked".
        rank: For a ranked queue, an expression. The entity with the lowest value goes first.
        transit: The least time that each entity spends in it.
        patience: How long an entity stays before it gives up, and is counted in `gave_up`.
        impatient_to: Where those who give up go. Without it, they leave the line.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, Process, Queue, run
    >>> line = Line("Example", [Arrivals(times=[1, 2, 3]), Queue(capacity=1), Process(time=5), Exit()])
    >>> run(line).state["arrivals.lost"]
    1
    """

    usual_figures = ("count", "busy", "waiting", "left", "turned_away")

    def __init__(
        self,
        name: str = "queue",
        capacity: Expression = inf,
        *,
        order: str = "fifo",
        rank: Expression | None = None,
        transit: Expression = 0,
        patience: Expression | None = None,
        impatient_to: str | None = None,
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.capacity = expression(capacity, "the capacity")
            self.order = one_of(order, ("fifo", "lifo", "ranked"), "order")
            self.rank, self.transit = optional(rank, "the rank"), expression(transit, "the transit time")
            if (order == "ranked") != (rank is not None):
                raise ModelError("order='ranked' and rank= go together.")
            self.patience = optional(patience, "the patience")
            self.impatient_to = None if impatient_to is None else frozen.text(impatient_to, "impatient_to")
            if impatient_to is not None and patience is None:
                raise ModelError(
                    "impatient_to= goes with patience=, the time after which an entity gives up."
                )

    @property
    def figures(self) -> tuple[str, ...]:
        return self.usual_figures if self.patience is None else (*self.usual_figures, "gave_up")


class Process(Component):
    """Works on entities. One that has finished keeps its place until what comes next has room.

    Args:
        name: What links and expressions call it.
        time: How long the work takes: a number, or an expression such as "exponential(5)".
        places: How many it can work on at once. Unless it is given, that is 1, or with `needs` any number.
        stacked: If true, nobody overtakes: one that has finished waits for those that entered before it.
        changes: Assignments to an entity's attributes and to the line's state, made when its time is up.
        needs: A resource's name, or a dict of names and units. They are taken all at once as an entity
            enters, and given back when its work ends.
        priority: An expression. Freed units go to the entity with the lowest value.
        preempts: If true, an entity may take the units of work that has a higher priority number.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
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
        places: Expression | None = None,
        stacked: bool = False,
        changes: str = "",
        needs: Needs | None = None,
        priority: Expression = 0,
        preempts: bool = False,
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.needs = None if needs is None else as_needs(needs)
            self.time = expression(time, "the time")
            self.places = self._usual_places if places is None else expression(places, "the places")
            self.stacked, self.changes = as_flag(stacked, "stacked"), as_changes(changes)
            self.priority, self.preempts = expression(priority, "the priority"), as_flag(preempts, "preempts")
            if needs is None and (preempts or self.priority != 0):
                raise ModelError(
                    "priority= and preempts= decide who gets a resource, so they go with needs=. "
                    "To put a queue in order, give it order='ranked' and rank=."
                )

    @property
    def _usual_places(self) -> float:
        return 1 if self.needs is None else inf

    def arguments(self) -> dict[str, Any]:
        given = super().arguments()
        if repr(self.places) == repr(self._usual_places):
            del given["places"]
        return given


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
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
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
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Bag, Exit, Line, run
    >>> line = Line("Example", [Arrivals(times=[0, 1]), Bag("park", "6 / number ** 2"), Exit()])
    >>> run(line).values("exit.time")
    [1.5, 6.0]
    """
