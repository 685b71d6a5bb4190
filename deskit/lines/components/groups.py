"""The components that group, part, join and change entities, in no time."""

from deskit.kernel.errors import located
from deskit.language.model import Expression, expression
from deskit.lines.components.base import (
    FIRST_OPEN,
    Component,
    Split,
    Targets,
    as_changes,
    optional,
)


class Batch(Component):
    """Gathers entities into a batch, which goes on as one: its first member, carrying the others.

    Args:
        name: What links and expressions call it.
        size: How many make a batch.
        longest_wait: If given, a smaller batch goes once its first member has waited this long.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Batch, Exit, Line, run
    >>> line = Line("Example", [Arrivals(times=[1, 2, 3]), Batch("tray", 2, longest_wait=4), Exit()])
    >>> run(line).values("tray.wait")
    [1.0, 0.0, 4.0]
    """

    usual_figures = ("count", "left")

    def __init__(
        self,
        name: str,
        size: Expression,
        *,
        longest_wait: Expression | None = None,
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.size = expression(size, "the size")
            self.longest_wait = optional(longest_wait, "the longest wait")


class Separate(Component):
    """Parts a batch into its members, in their order. It is open again once they have all gone on.

    Args:
        name: What links and expressions call it.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Batch, Exit, Line, Process, Separate, run
    >>> parts = [Arrivals(times=[0, 0]), Batch("tray", 2), Separate(), Process("pack", 1), Exit()]
    >>> run(Line("Example", parts)).values("exit.time")
    [1.0, 2.0]
    """

    usual_figures = ("count", "blocked", "left", "turned_away")

    def __init__(
        self, name: str = "separate", *, to: Targets = (), split: Split = FIRST_OPEN, description: str = ""
    ) -> None:
        super().__init__(name, to, split, description)


class Assemble(Component):
    """Joins one entity from each of the components that lead to it. Parts wait in it for their partners.

    The part from the first of those components in the line goes on, and the others end here.

    Args:
        name: What links and expressions call it.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Assemble, Exit, Line, run
    >>> sources = [Arrivals("pots", times=[1, 2], to="assemble"), Arrivals("lids", times=[5])]
    >>> run(Line("Example", [*sources, Assemble(), Exit()])).values("exit.time")
    [4.0]
    """

    usual_figures = ("count", "left")

    def __init__(
        self, name: str = "assemble", *, to: Targets = (), split: Split = FIRST_OPEN, description: str = ""
    ) -> None:
        super().__init__(name, to, split, description)


class Assign(Component):
    """Changes a passing entity's attributes, or the line's state, in no time.

    Like an `Entry`, it holds nothing. But if the way on from it depends on an expression, the changes must
    come first, and so it has one place, where an entity waits while that way is closed.

    Args:
        name: What links and expressions call it.
        changes: Assignments, such as "stock -= 1".
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Assign, Exit, Line, run
    >>> parts = [Arrivals(times=[1, 2]), Assign("sell", "stock -= 1"), Exit()]
    >>> run(Line("Example", parts, state={"stock": 10})).state["stock"]
    8
    """

    usual_figures = ("count", "left")

    def __init__(
        self, name: str, changes: str, *, to: Targets = (), split: Split = FIRST_OPEN, description: str = ""
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.changes = as_changes(changes)
