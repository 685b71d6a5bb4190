"""A run that a program can move through, one step at a time."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, cast

from deskit.kernel import frozen
from deskit.kernel.abilities import Moment, Movable
from deskit.kernel.display import view
from deskit.kernel.engine import Model, is_environment, start
from deskit.kernel.errors import ModelError
from deskit.kernel.future import Pending
from deskit.kernel.records import Step
from deskit.kernel.timeline import Timeline

if TYPE_CHECKING:
    from simpy import Environment


def refuse_a_seed(seed: int | None, replication: int) -> None:
    if seed is not None or replication:
        raise ModelError("A SimPy program draws its own random numbers, so give the seed to the program.")


class Simulation:
    """A run of a model that a program moves through, forward or back. It begins at step 0.

    A step that fails raises SimulationError and changes nothing. A step that breaks an invariant raises it
    too, but stands, so that the state can be seen.

    A SimPy program takes one of SimPy's events in a step, and prints as it always does. Going back reads a
    record, and runs no code again. A step of it that fails stands, and is its last.

    Args:
        model: An event graph, a line or a `simpy.Environment`.
        seed: The seed of its random streams. By default it is the model's own.
        replication: Which of the independent runs for that seed to make, from 0.

    Example:
        >>> from deskit import Simulation, load
        >>> simulation = Simulation(load("counter"))
        >>> simulation.goto(3)
        >>> simulation.step().event, simulation.clock, simulation.state["Q"]
        ('ENTER', 5.0, 1)
    """

    def __init__(self, model: "Model | Environment", seed: int | None = None, replication: int = 0) -> None:
        if is_environment(model):
            refuse_a_seed(seed, replication)
            self._timeline: Movable = view("live_playback")(model, "alone")
        else:
            self._timeline = Timeline(start(cast(Model, model), seed, replication), is_shown=False)

    @property
    def _engine(self) -> Moment:
        return self._timeline.engine

    def step(self) -> Step | None:
        """Run the next event and return the record of it, or None if the list is empty."""
        return self._timeline.step()

    def back(self) -> None:
        """Undo the last step, if there is one."""
        self._timeline.goto(max(0, self.steps - 1))

    def goto(self, n: int) -> None:
        """Move to the state after n steps, or to the end of a run that has fewer."""
        self._timeline.goto(frozen.whole(n, "The step to go to"))

    @property
    def steps(self) -> int:
        """How many steps have been taken."""
        return self._engine.steps

    @property
    def clock(self) -> float:
        """The time of the latest event."""
        return self._engine.clock

    @property
    def state(self) -> Mapping[str, Any]:
        """A copy of the variables, which later steps leave alone."""
        return self._engine.state()

    @property
    def future(self) -> list[Pending]:
        """The pending events, in the order in which they would run."""
        return self._engine.future.in_order()

    def __repr__(self) -> str:
        return f"<Simulation at step {self.steps}, time {self.clock:g}, {len(self._engine.future)} pending>"
