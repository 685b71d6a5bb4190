"""The editor widget."""

import re
import sys
from base64 import b64encode
from collections.abc import Mapping
from hashlib import sha256
from typing import Any

import ipywidgets
import traitlets
from markupsafe import Markup

from deskit.formats.model_file import to_toml
from deskit.graphs.model import EventGraph
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, warn
from deskit.language.listing import Listing
from deskit.lines.model import Line
from deskit.views.layout import MOST_ARROWS, MOST_BOXES
from deskit.views.markup import joined, tag
from deskit.views.printing import picture_file
from deskit.views.scenes import scene_for
from deskit.views.static_output import as_image
from deskit.widgets.base.assets import STATIC, script, styles
from deskit.widgets.base.panel import Message, Panel
from deskit.widgets.editor import canvas, forms, page, proposals
from deskit.widgets.editor.building import Build
from deskit.widgets.editor.controller import Controller
from deskit.widgets.editor.draft import Draft, draft_of, from_text, to_text
from deskit.widgets.editor.keeping import Keeper
from deskit.widgets.stepper import Stepper


class Editor(Panel):
    """Draw an event graph or a line with the mouse, and step it in place.

    Args:
        model: A model to start from. Without one, the page is blank.
        drawing: The editor writes this into its own cell as you draw, so that the notebook keeps the
            drawing. It is opened in place of `model`. Delete it to start again.

    Attributes:
        model: The model as it is drawn now.
        source: The Python that builds it.

    Example:
        >>> from deskit import Editor, load
        >>> editor = Editor(load("carwash"))
        >>> editor.model == load("carwash")
        True
        >>> editor.source.startswith("EventGraph(")
        True
    """

    _esm = script(STATIC / "editor" / "editor.js")
    _css = styles("editor/editor.css")

    _inner = traitlets.Instance(Panel, allow_none=True).tag(sync=True, **ipywidgets.widget_serialization)
    """The stepper or the comparison that is shown in place of the drawing."""

    def __init__(self, model: EventGraph | Line | None = None, *, drawing: str | None = None) -> None:
        if model is not None and not isinstance(model, EventGraph | Line):
            raise ModelError(
                f"Editor opens an event graph or a line, but got {frozen.describe(model)}. "
                'For a file or a library model, write Editor(load("carwash")).'
            )
        self._origin = sha256(repr(model).encode(errors="replace")).hexdigest()[:8] if model else ""
        if drawing is None:
            draft = _opened(model) if model else Draft()
        else:
            draft, origin = from_text(drawing)
            if model and origin != self._origin:
                warn(
                    "This drawing did not begin from the model that Editor is now given. "
                    "To open that model, delete drawing= and its text from the cell."
                )
            self._origin = origin
        self._given, self._as_given = model, None if drawing else draft
        self._controller, self._keeper = Controller(draft), Keeper(sys._getframe(1), drawing)
        self._cell: str | None = None
        self._is_inner_shown = False
        super().__init__("dk-editor", page.page())

    @property
    def model(self) -> EventGraph | Line:
        """The model as it is drawn now. While the drawing has a problem, this raises it as a ModelError."""
        with self._lock:
            return self._untouched_model or proposals.finished(self._build)

    @property
    def source(self) -> str:
        """One Python expression, in deskit's public names, that builds `model`."""
        with self._lock:
            return Listing(repr(self._untouched_model) if self._untouched_model else self._build.source)

    @property
    def drawn_answer(self) -> EventGraph | Line | None:
        """What an exercise marks when the editor itself is the answer. A blank page is no answer."""
        return self.model if self._controller.draft.nodes else None

    @property
    def _build(self) -> Build:
        return self._controller.build

    @property
    def _untouched_model(self) -> EventGraph | Line | None:
        return self._given if self._controller.draft is self._as_given else None

    def _act(self, message: Message) -> None:
        self._cell = message.get("cell", self._cell)
        if hasattr(self, f"_on_{message['action']}"):
            super()._act(message)
        else:
            self._controller.handle(message)

    def _on_keep(self, _message: Message) -> None:
        """The message brings the cell's text, and the next frame says what should take its place."""

    def _on_step(self, _message: Message) -> None:
        self._show(Stepper(proposals.finished(self._build)))

    def _on_difference(self, _message: Message) -> None:
        if proposal := self._controller.proposal:
            self._show(proposal.verdict.open())

    def _on_edit(self, _message: Message) -> None:
        self._show(None)

    def _show(self, inner: Panel | None) -> None:
        old, self._inner = self._inner, inner
        self._is_inner_shown = inner is not None
        if old:
            old.close()

    def _on_save(self, message: Message) -> None:
        """Hand a file to the browser, which downloads it."""
        model, suffix = proposals.finished(self._build), f".{message['key']}"
        content = to_toml(model).encode() if suffix == ".toml" else picture_file(model, suffix)
        stem = "-".join(re.findall(r"\w+", model.name.lower())) or "model"
        self.send({"name": stem + suffix, "content": b64encode(content).decode(), "to": message.get("view")})

    def _slots(self) -> Mapping[str, Markup]:
        controller, remarks = self._controller, self._build.remarks
        draft, history, chosen = controller.draft, controller.history, controller.chosen
        return {
            "mode": page.mode(not self._is_inner_shown),
            "commands": page.commands(draft, bool(history.past), bool(history.future), bool(chosen)),
            "palette": page.palette(draft),
            "welcome": page.welcome(draft),
            "verdict": page.verdict(controller.proposal),
            "remarks": page.remark_list(draft, remarks),
            "form": forms.form(draft, chosen, remarks),
            "table": forms.table(draft, controller.table, remarks),
            "source": page.source_lines(self.source, self._build.source_of(chosen[0]) if chosen else ""),
        }

    def _flags(self) -> Mapping[str, Any]:
        controller = self._controller
        return {
            "shapes": canvas.shapes(controller.draft, self._build.remarks),
            "chosen": [item.id for item in controller.chosen],
            "focus": controller.focus,
            "completions": page.completions(controller.draft),
            "keeping": self._keeping(),
        }

    def _keeping(self) -> dict[str, str | None]:
        keeper, draft = self._keeper, self._controller.draft
        state = {"id": keeper.cell_id, "asRun": keeper.cell_as_run, "old": self._cell}
        if self._cell is None:
            return state
        is_unused = draft is self._as_given and not self._controller.history.future
        try:
            text = None if is_unused else to_text(draft, self._origin)
            return {**state, "new": keeper.rewritten(self._cell, text)}
        except ModelError as error:
            return {**state, "refusal": str(error)}

    def _operate(self) -> None:
        """Open each part's form and each table, and step the model. The drawing is left as it was."""
        for item in self._controller.draft.items:
            self._try({"action": "select", "key": item.id})
        for action in ("select", "step", "edit"):
            self._try({"action": action})

    def _picture(self) -> Markup:
        model = self._build.model
        words = "This is the drawing as it was when the cell last ran. Run the cell to see any later changes."
        shown = as_image(scene_for(model).picture(None, None)) if model else tag("pre", self.source)
        return joined([shown, tag("p", words)])

    def __repr__(self) -> str:
        draft, problems = self._controller.draft, self._build.problems
        if not draft.nodes:
            return "An editor, with nothing drawn yet."
        names = ", ".join(node.name for node in draft.nodes)
        return "\n".join([f"An editor of {draft.items[0].name}: {names}.", *(p.message for p in problems)])

    def close(self) -> None:
        """Close the editor, and any stepper inside it."""
        if self._inner:
            self._inner.close()
        super().close()


def _opened(model: EventGraph | Line) -> Draft:
    draft = draft_of(model)
    if len(draft.nodes) > MOST_BOXES or len(draft.arrows) > MOST_ARROWS:
        raise ModelError(f"A model with over {MOST_BOXES} parts or {MOST_ARROWS} arrows is not drawn.")
    return canvas.arranged(draft)
