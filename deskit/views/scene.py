"""What the stepper needs from a kind of model in order to show it."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import NamedTuple

from markupsafe import Markup

from deskit.kernel.engine import Engine
from deskit.kernel.errors import ModelError
from deskit.kernel.records import Step
from deskit.language.model import BaseModel
from deskit.views.layout import Route
from deskit.views.markup import joined, tag
from deskit.views.tables.state import state_table


class Size(NamedTuple):
    width: float
    height: float


STAGE = Size(912, 264)
"""The room for a picture in JupyterLab on a 1366 x 768 screen."""
HALF_STAGE = Size(450, 190)


class Scene(ABC):
    """A model's picture and words. The picture is laid out for `room` when it is first asked for.

    In every method, `step` is the record of the step that led to the engine's state, or None at the start.
    """

    def __init__(self, model: BaseModel, room: Size = STAGE) -> None:
        self.model, self.room = model, room
        self.views = {"graph": "Graph"}

    @property
    @abstractmethod
    def size(self) -> Size:
        """The size of the picture when its smallest text is 11 pixels high."""

    @abstractmethod
    def drawing(self, engine: Engine | None, step: Step | None, followed: int = 0) -> Markup:
        """Return the contents of the picture. With no engine, it shows the model alone.

        The stage keeps the part with the class `current` in view, and if it can, those with `involved`.
        """

    @abstractmethod
    def explanation(self, engine: Engine, step: Step | None) -> Markup:
        """Say what the step did, and why."""

    @abstractmethod
    def definition(self, key: str, engine: Engine) -> Markup:
        """Describe the part of the picture that was clicked."""

    def state(self, engine: Engine, step: Step | None, differing: Collection[str] = ()) -> Markup:
        """Return the table of the state, with a mark on the values whose labels are in `differing`."""
        return state_table(engine.variables(), step, self.model.notes, differing)

    def other_view(self, view: str, engine: Engine, followed: int) -> Markup:
        """Return any of `views` but the first, which is the picture."""
        raise NotImplementedError

    def journey(self, engine: Engine, number: int) -> Markup:
        """Say where an entity is."""
        raise ModelError("Only a line has entities to follow.")

    def whereabouts(self, engine: Engine, number: int) -> object:
        """Return a value that changes whenever the entity moves, or None once it has gone for good."""
        raise ModelError("Only a line has entities to follow.")

    def picture(self, engine: Engine | None, step: Step | None, followed: int = 0) -> Markup:
        width, height = map(round, self.size)
        return tag(
            "svg",
            self.drawing(engine, step, followed),
            cls="dk-picture",
            viewBox=f"0 0 {width} {height}",
            style=f"--width:{width}px;--height:{height}px",
            role="group",
            aria_label=self.model.name,
        )


def arrow(route: Route) -> Markup:
    """Draw the curve, a wider invisible one to click on, and the arrowhead."""
    first, *rest = (f"{x:.1f},{y:.1f}".replace(".0", "") for x, y in route.curve)
    path = f"M{first}C{' '.join(rest)}"
    (x, y), (tip_x, tip_y) = route.curve[-1], route.tip
    wide, high = (tip_y - y) * 0.38, (x - tip_x) * 0.38
    head = f"{tip_x:.1f},{tip_y:.1f} {x + wide:.1f},{y + high:.1f} {x - wide:.1f},{y - high:.1f}"
    return joined(
        [tag("path", cls="hit", d=path), tag("path", cls="curve", d=path), tag("polygon", points=head)]
    )
