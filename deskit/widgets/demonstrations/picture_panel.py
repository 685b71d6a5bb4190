"""A picture that is redrawn from a few menus and sliders."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from deskit.views.markup import joined, tag, with_code
from deskit.views.static_output import as_image
from deskit.widgets.base.assets import styles
from deskit.widgets.base.controls import Control, labelled
from deskit.widgets.base.panel import Panel, slot


class PicturePanel(Panel):
    """The controls and some words on the left, and a plot on the right. A subclass gives `_draw`."""

    _css = styles("demonstrations.css")

    def __init__(self, controls: Mapping[str, Control]) -> None:
        self._plot, self._words = self._draw({name: control.value for name, control in controls.items()})
        page = tag("div", tag("div", *map(labelled, controls), slot("words")), slot("plot"), cls="dk-columns")
        super().__init__("dk-demonstration dk-picture-panel", page, controls)

    def _draw(self, values: Mapping[str, Any]) -> tuple[Markup, Sequence[str]]:
        """Return the plot, and the paragraphs that go beside it."""
        raise NotImplementedError

    def _on_change(self) -> None:
        self._plot, self._words = self._draw(
            {name: control.value for name, control in self._controls.items()}
        )

    def _slots(self) -> Mapping[str, Markup]:
        return {"plot": self._plot, "words": joined(tag("p", with_code(words)) for words in self._words)}

    def _picture(self) -> Markup:
        return joined([as_image(self._plot), self._slots()["words"]])

    def __repr__(self) -> str:
        return "\n".join(self._words).replace("`", "")
