"""The stepper widget."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, SimulationError
from deskit.kernel.future import Pending
from deskit.kernel.perturbation import UNDISTURBED, Perturbation
from deskit.language.model import BaseModel
from deskit.lines.model import Line
from deskit.views import static_output as still
from deskit.widgets import controls
from deskit.widgets.operating import click_everything
from deskit.widgets.panel import Message, Panel
from deskit.widgets.session import Session

_HERE = Path(__file__).parent
_STEPS_TO_TRY = 20


def asset(name: str) -> str:
    return (_HERE / name).read_text(encoding="utf-8")


STYLES = asset("theme.css") + asset("stepper.css") + asset("lines.css") + still.PICTURE_CSS


class Stepper(anywidget.AnyWidget):
    """Step a model forward and back, and see why each event happens.

    `watch` chooses what is plotted and traced. It opens at step `at`, on the `view` "graph", "trace" or
    "settings". `predict` is "event" or "value". The methods do what the buttons do, and like them
    show a failure in the panel.
    """

    _esm = asset("stepper.js")
    _css = STYLES

    _page = traitlets.Unicode().tag(sync=True)
    _frame = traitlets.Dict().tag(sync=True)

    def __init__(
        self,
        model: BaseModel,
        seed: int | None = None,
        replication: int = 0,
        watch: str | Sequence[str] | None = None,
        *,
        at: int = 0,
        view: str = "graph",
        predict: bool | str = False,
        _perturbation: Perturbation = UNDISTURBED,
    ) -> None:
        panel = Panel(Session(model, seed, replication, watch, _perturbation))
        panel.on_view({"key": view})
        panel.on_predict({"key": "event" if predict is True else predict or ""})
        frozen.whole(at, "at")
        panel.perform(lambda: panel.session.goto(at))
        super().__init__(_page=str(controls.page(panel.session)), _frame=panel.frame())
        self._panel, self._frames = panel, 0
        self.on_msg(self._receive)

    def _receive(self, _widget: object, message: Message, _buffers: object) -> None:
        self._panel.handle(message)
        self._show(message.get("ticket"))

    def _move(self, move: Callable[[], object]) -> None:
        self._panel.perform(move)
        self._show(None)

    def _show(self, ticket: object) -> None:
        # The count makes every frame a change, so the browser always hears back.
        self._frames += 1
        self._frame = {**self._panel.frame(), "ticket": ticket, "count": self._frames}

    def _operate(self) -> None:
        """Work every control. A failure of the model counts too, unless the stepper opened on it."""
        panel, opened_on = self._panel, self._panel.problem()
        for _ in range(_STEPS_TO_TRY):
            self._receive(self, {"action": "step"}, [])
            if failure := panel.error:
                break
        for message in ({"action": "play", "key": 2}, {"action": "goto", "key": 2}):
            self._receive(self, message, [])
        for mode in ("", "event", "value"):
            self._receive(self, {"action": "predict", "key": mode}, [])
            click_everything(self)
        if panel.bug:
            raise panel.bug
        if failure and not opened_on:
            raise SimulationError(failure)

    def step(self) -> None:
        self._move(self._panel.session.step)

    def back(self) -> None:
        self.goto(max(0, self.steps - 1))

    def goto(self, n: int) -> None:
        frozen.whole(n, "The step to go to")
        self._move(lambda: self._panel.session.goto(n))

    def next_instant(self) -> None:
        self._move(self._panel.session.next_instant)

    def run_to(
        self, time: float | None = None, vertex: str | None = None, condition: str | None = None
    ) -> None:
        """Go to the last event up to a time, a vertex's next occurrence, or where a condition is true."""
        targets = {"time": time, "vertex": vertex, "condition": condition}
        given = [(kind, target) for kind, target in targets.items() if target is not None]
        if len(given) != 1:
            raise ModelError("Give run_to one of time=, vertex= and condition=.")
        self._move(lambda: self._panel.run_to(*given[0]))

    def follow(self, entity: int) -> None:
        """In a line, mark the entity with that number and say where it is. 0 stops following."""
        if not isinstance(self.model, Line):
            raise ModelError("Only a line has entities to follow.")
        self._panel.followed = frozen.whole(entity, "The entity's number")
        self._move(lambda: None)

    @property
    def model(self) -> BaseModel:
        """The model, with any settings that were changed in the panel."""
        return self._panel.session.model

    @property
    def steps(self) -> int:
        return self._panel.session.engine.steps

    @property
    def clock(self) -> float:
        return self._panel.session.engine.clock

    @property
    def state(self) -> Mapping[str, Any]:
        return self._panel.session.engine.state()

    @property
    def future(self) -> list[Pending]:
        return self._panel.session.engine.future.in_order()

    def _still(self) -> dict[str, str]:
        session = self._panel.session
        bundle = still.stepper_bundle(session.scene, session.engine, session.record)
        if problem := self._panel.problem():
            bundle["text/plain"] += f"\n{problem}"
        return bundle

    def __repr__(self) -> str:
        return self._still()["text/plain"]

    def _repr_mimebundle_(self, **options: Any) -> Any:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        return {**data, **self._still()}, metadata
