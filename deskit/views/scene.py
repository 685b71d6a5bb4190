"""What the stepper needs from a kind of model in order to show it."""

from abc import ABC, abstractmethod

from markupsafe import Markup

from deskit.kernel.engine import Engine
from deskit.kernel.records import Step
from deskit.language.model import BaseModel
from deskit.views.markup import tag
from deskit.views.tables import state as state_table


class Scene(ABC):
    """`step` is the record of the step that led to the engine's state, or None at the start."""

    smallest_scale = 0.55
    width = 600.0
    height = 120.0

    def __init__(self, model: BaseModel) -> None:
        self.model = model
        self.views = {"graph": "Graph"}

    @abstractmethod
    def drawing(self, engine: Engine | None, step: Step | None, followed: int = 0) -> Markup:
        """The contents of the picture. With no engine, it shows the model alone."""

    @abstractmethod
    def explanation(self, engine: Engine, step: Step | None) -> Markup: ...

    @abstractmethod
    def definition(self, key: str, engine: Engine) -> Markup:
        """What to say about the part of the picture that was clicked."""

    def state(self, engine: Engine, step: Step | None) -> Markup:
        return state_table.state_table(engine.variables(), step, self.model.notes)

    def other_view(self, view: str, engine: Engine, followed: int) -> Markup:
        """Any of `views` but the first, which is the picture."""
        raise NotImplementedError

    def journey(self, engine: Engine, number: int) -> Markup:
        """Where an entity is, for the kind of model that has them."""
        raise NotImplementedError

    def picture(self, engine: Engine | None, step: Step | None, style: str = "", followed: int = 0) -> Markup:
        """With `style`, a picture that can stand alone as a file."""
        # It may shrink or grow a little to fit the stage. Past that, the stage scrolls.
        least = self.smallest_scale
        bounds = f"min-width:{self.width * least:.0f}px;min-height:{self.height * least:.0f}px"
        return tag(
            "svg",
            tag("style", Markup(style)) if style else "",
            self.drawing(engine, step, followed),
            xmlns="http://www.w3.org/2000/svg",
            cls="dk-picture",
            viewBox=f"0 0 {self.width:.0f} {self.height:.0f}",
            style=None if style else f"{bounds};max-width:{self.width * 1.3:.0f}px",
            role="group",
            aria_label=self.model.name,
        )
