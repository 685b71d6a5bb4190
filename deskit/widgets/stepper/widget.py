"""The stepper widget."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, cast

import traitlets
from markupsafe import Markup

from deskit.kernel import frozen
from deskit.kernel.engine import is_environment
from deskit.kernel.errors import ModelError, SimulationError
from deskit.kernel.future import Pending
from deskit.kernel.perturbation import UNDISTURBED, Perturbation
from deskit.kernel.simulation import refuse_a_seed
from deskit.language.model import BaseModel
from deskit.widgets.base.assets import STATIC, script, styles
from deskit.widgets.base.panel import Message, Panel
from deskit.widgets.stepper.base_controller import BaseController
from deskit.widgets.stepper.controller import Controller
from deskit.widgets.stepper.session import BaseSession, Session

if TYPE_CHECKING:
    from simpy import Environment

    from deskit.programs.playback import Playback

_STEPS_TO_TRY = 20


class Stepper(Panel):
    """Step a model forward and back, and see why each event happens.

    `model` is an event graph or a line. `seed` and `replication` choose its random numbers. `watch` lists
    the expressions to plot and trace. The panel opens at step `at`, on the `view` "graph", "trace" or
    "settings". `predict` is "event" or "value", to be asked before each step.

    `model` may also be a `simpy.Environment`, in place of a call of `env.run`. The panel then shows the
    program's source, and `watch` names numbers such as "len(till.queue)". To step a whole SimPy cell as
    it stands, put `%%stepper` on its first line.

    The methods do what the buttons do, and like them they show a failure in the panel. `steps` is a
    trait, so it can be observed, or linked to a slider.

    >>> from deskit import load
    >>> stepper = Stepper(load("counter"), at=3)
    >>> stepper.step()
    >>> stepper.steps, stepper.clock
    (4, 5.0)
    """

    _esm = script(STATIC / "stepper.js")
    _css = styles("stepper.css", "tables.css", "lines.css", "program.css")

    steps = traitlets.CInt(help="How many steps have been taken. Setting it goes to that step.").tag(
        sync=True
    )

    def __init__(
        self,
        model: "BaseModel | Environment",
        seed: int | None = None,
        replication: int = 0,
        watch: str | Sequence[str] | None = None,
        *,
        at: int = 0,
        view: str = "graph",
        predict: bool | str = False,
        _perturbation: Perturbation = UNDISTURBED,
        _playback: "Playback | None" = None,
    ) -> None:
        controller: BaseController[Any]
        if is_environment(model):
            from deskit.widgets.stepper.program import ProgramController, ProgramSession

            refuse_a_seed(seed, replication)
            controller = ProgramController(ProgramSession(cast("Environment", model), watch, _playback))
        else:
            controller = Controller(Session(cast(BaseModel, model), seed, replication, watch, _perturbation))
        self._controller = controller
        controller.on_view({"key": view})
        controller.on_predict({"key": "event" if predict is True else predict or ""})
        frozen.whole(at, "at")
        controller.perform(lambda: self._session.goto(at))
        self.steps = self._session.engine.steps
        super().__init__("dk-stepper", controller.page())

    @property
    def _session(self) -> BaseSession:
        session: BaseSession = self._controller.session
        return session

    @traitlets.validate("steps")
    def _go_to_the_step(self, proposal: Mapping[str, Any]) -> int:
        """A step past the end of the run becomes the last one."""
        if (wanted := frozen.whole(proposal["value"], "The step to go to")) != self._session.engine.steps:
            super()._perform(lambda: self._controller.perform(lambda: self._session.goto(wanted)))
        return self._session.engine.steps

    def _perform(self, move: Callable[[], object]) -> None:
        with self._lock, self.hold_sync():
            super()._perform(move)
            self.steps = self._session.engine.steps

    def _move(self, move: Callable[[], object]) -> None:
        self._perform(lambda: self._controller.perform(move))

    def _act(self, message: Message) -> None:
        self._controller.handle(message)

    def _slots(self) -> Mapping[str, Markup]:
        return self._controller.slots()

    def _flags(self) -> Mapping[str, Any]:
        return self._controller.flags()

    def _operate(self) -> None:
        """Work every control. A failure of the model counts too, unless the stepper opened on it."""
        opened_on = self._controller.problem()
        for _ in range(_STEPS_TO_TRY):
            self._try({"action": "step"})
            if failure := self._controller.outcome.error:
                break
        for action in ("play", "goto"):
            self._try({"action": action, "key": 2})
        for mode in ("", "event", "value"):
            self._try({"action": "predict", "key": mode})
            super()._operate()
        if failure and not opened_on:
            raise SimulationError(failure)

    def step(self) -> None:
        """Run the next event."""
        self._move(self._session.step)

    def back(self) -> None:
        """Undo the last step."""
        self.goto(max(self._session.first, self.steps - 1))

    def goto(self, n: int) -> None:
        """Go to the state after `n` steps, or to the end of a run that has fewer."""
        frozen.whole(n, "The step to go to")
        self._move(lambda: self._session.goto(n))

    def next_instant(self) -> None:
        """Run the next event, and every other event at its time."""
        self._move(self._session.next_instant)

    def run_to(
        self, time: float | None = None, vertex: str | None = None, condition: str | None = None
    ) -> None:
        """Go to the last event up to a time, a vertex's next occurrence, or where a condition is true."""
        targets = {"time": time, "vertex": vertex, "condition": condition}
        given = [(kind, target) for kind, target in targets.items() if target is not None]
        if len(given) != 1:
            raise ModelError("Give run_to one of time=, vertex= and condition=.")
        self._move(lambda: self._controller.run_to(*given[0]))

    def follow(self, entity: int) -> None:
        """In a line, mark the entity with that number and say where it is. 0 stops following."""
        if not isinstance(self._controller, Controller):
            raise ModelError("Only a line has entities to follow.")
        session = self._controller.session
        session.scene.whereabouts(session.engine, frozen.whole(entity, "The entity's number"))
        self._controller.followed = entity
        self._move(lambda: None)

    @property
    def model(self) -> Any:
        """The model, with any settings that were changed in the panel, or the SimPy environment."""
        return self._controller.session.model

    @property
    def clock(self) -> float:
        """The time of the last event."""
        return self._session.engine.clock

    @property
    def state(self) -> Mapping[str, Any]:
        """A copy of the variables."""
        return self._session.engine.state()

    @property
    def future(self) -> list[Pending]:
        """The pending events, in the order in which they would run."""
        return self._session.engine.future.in_order()

    def _picture(self) -> Markup:
        return self._controller.picture()

    def __repr__(self) -> str:
        lines = self._controller.summary(), self._controller.problem()
        return "\n".join(filter(None, lines))
