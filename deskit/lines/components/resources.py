"""Resources, and the components that hold them from one part of a line to another."""

from collections.abc import Sequence
from typing import ClassVar

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located
from deskit.kernel.value import Value
from deskit.language.model import Expression, expression
from deskit.language.scope import check_name
from deskit.lines.components.base import (
    FIRST_OPEN,
    Component,
    Needs,
    Split,
    Targets,
    as_flag,
    as_needs,
    one_or_many,
    optional,
)


class Resource(Value):
    """Staff, machines or beds, whose units any of a line's components can need.

    Args:
        name: What `needs` and expressions call it.
        units: How many there are. A list gives the number on duty in each `block` of time, and repeats.
        block: The length of a shift.
        interrupts: If true, work stops at the end of a shift. Otherwise work in hand is finished first.
        up: Each unit's time to failure, which runs whether or not it is working.
        down: Each unit's time to repair. Interrupted work later resumes with the time that it had left.
        description: What it stands for.

    >>> from deskit import Arrivals, Exit, Line, Process, Queue, Resource, run
    >>> parts = [Arrivals(times=[4]), Queue(), Process("cut", 3, needs="saw"), Exit()]
    >>> run(Line("Example", parts, resources=[Resource("saw", up=5, down=2)])).values("exit.time")
    [5.0]
    """

    figures: ClassVar[tuple[str, ...]] = ("on_duty", "busy", "idle", "down")
    _positional = 2

    def __init__(
        self,
        name: str,
        units: Expression | Sequence[Expression] = 1,
        *,
        block: Expression | None = None,
        interrupts: bool = False,
        up: Expression | None = None,
        down: Expression | None = None,
        description: str = "",
    ) -> None:
        self.name = frozen.label(name, "A resource's name")
        with located(self.title):
            check_name(name)
            self.units, self.block = one_or_many(units, "the units"), optional(block, "the block")
            self.interrupts = as_flag(interrupts, "interrupts")
            self.up, self.down = optional(up, "up"), optional(down, "down")
            self.description = frozen.text(description, "the description")
            if (up is None) != (down is None):
                raise ModelError("up=, the time to failure, and down=, the time to repair, go together.")

    @property
    def title(self) -> str:
        return f"Resource {self.name}"


class Seize(Component):
    """Takes units of resources for an entity, which holds them until it comes to a `Release`.

    It is open while the units are free. An entity that has them waits in it until what comes next has room.

    Args:
        name: What links and expressions call it.
        needs: A resource's name, or a dict of names and units, which are taken all at once.
        priority: An expression. Freed units go to the entity with the lowest value.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Bag, Exit, Line, Queue, Release, Resource, Seize, run
    >>> stay = [Seize("admit", "bed"), Bag("ward", 5), Release("discharge", "bed")]
    >>> line = Line("Example", [Arrivals(times=[0, 1]), Queue(), *stay, Exit()], resources=[Resource("bed")])
    >>> run(line).values("queue.wait")
    [0.0, 4.0]
    """

    usual_figures = ("count", "blocked", "left", "turned_away")

    def __init__(
        self,
        name: str,
        needs: Needs,
        *,
        priority: Expression = 0,
        to: Targets = (),
        split: Split = FIRST_OPEN,
        description: str = "",
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.needs, self.priority = as_needs(needs), expression(priority, "the priority")


class Release(Component):
    """Gives back units that an entity took at a `Seize`. It is always open.

    Args:
        name: What links and expressions call it.
        needs: A resource's name, or a dict of names and units.
        to: The name of what comes next, or several names. By default it is the next in the line.
        split: How to choose among several: "first open", "round robin", "shortest", a list of
            probabilities, or an expression whose value is a position in `to`.
        description: What it stands for.

    >>> from deskit import Arrivals, Bag, Exit, Line, Release, Resource, Seize, run
    >>> stay = [Seize("admit", "bed"), Bag("ward", 5), Release("discharge", "bed")]
    >>> line = Line("Example", [Arrivals(times=[0, 1, 6]), *stay, Exit()], resources=[Resource("bed")])
    >>> run(line).state["exit.count"]
    2
    """

    usual_figures = ("count", "blocked", "left")

    def __init__(
        self, name: str, needs: Needs, *, to: Targets = (), split: Split = FIRST_OPEN, description: str = ""
    ) -> None:
        super().__init__(name, to, split, description)
        with located(self.title):
            self.needs = as_needs(needs)
