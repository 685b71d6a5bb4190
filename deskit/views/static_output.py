"""Static pictures and plain text, for notebooks that are read without a kernel."""

from base64 import b64encode
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

from markupsafe import Markup

from deskit.kernel.engine import Engine
from deskit.kernel.errors import shortened
from deskit.kernel.records import Step
from deskit.language.model import BaseModel
from deskit.views.markup import bold, heading_row, joined, tag
from deskit.views.numbers import event_text, time_text, value_text
from deskit.views.scene import Scene
from deskit.views.scenes import scene_for

PICTURE_CSS = (Path(__file__).parent / "picture.css").read_text(encoding="utf-8")

# An image cannot read the page's theme variables, but it is told whether the page is dark.
_STANDALONE_CSS = PICTURE_CSS + (Path(__file__).parent / "standalone.css").read_text(encoding="utf-8")
_MOST_ROWS = 16
_DETAILS = (".busy", ".waiting", ".left", ".turned_away")


def model_bundle(model: BaseModel) -> dict[str, str]:
    return {"text/html": image(scene_for(model), None, None), "text/plain": repr(model)}


def stepper_bundle(scene: Scene, engine: Engine, step: Step | None) -> dict[str, str]:
    """The text is a summary that does not vary with fonts or versions, for nbval to compare."""
    heading = (
        f"{scene.model.name}: step {engine.steps}, t = {time_text(engine.clock)}, seed {engine.streams.seed}"
    )
    future = [
        f"{event_text(e.event, e.args)} at {time_text(e.time)}" for e in engine.future.first(_MOST_ROWS)
    ]
    if len(engine.future) > len(future):
        future.append(f"and {len(engine.future) - len(future):,} more")
    variables = engine.variables().items()
    state = [f"{name} = {_brief(value)}" for name, value in variables if not name.endswith(_DETAILS)]
    rows = (tag("tr", *_left(cells)) for cells in zip_longest(future, state[:_MOST_ROWS], fillvalue=""))
    html = [
        tag("p", bold(heading), ". This is a picture: run the cell to get the stepper."),
        image(scene, engine, step),
        scene.explanation(engine, step) if step else "",
        tag("table", heading_row("Future event list", "State"), tag("tbody", *rows)),
    ]
    text = f"{heading}\nFuture event list: {'; '.join(future) or 'empty'}\nState: {'; '.join(state)}"
    return {"text/html": tag("div", joined(html)), "text/plain": text}


def _left(cells: Sequence[str]) -> list[Markup]:
    return [tag("td", cell, style="text-align:left") for cell in cells]


def _brief(value: Any) -> str:
    if isinstance(value, int | float):
        return value_text(value)
    if hasattr(value, "entries"):
        return f"a list of {len(value)}"
    if len(value.cells) > 8:
        return f"{' × '.join(map(str, value.shape))} values"
    return shortened(f"[{', '.join(map(value_text, value.cells))}]")


def image(scene: Scene, engine: Engine | None, step: Step | None) -> Markup:
    # JupyterLab strips inline SVG from a notebook that is not yet trusted, and keeps images.
    svg = scene.picture(engine, step, " ".join(_STANDALONE_CSS.split()))
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode(errors='replace')).decode()}"
    return tag("img", src=source, alt=f"Picture of {scene.model.name}", width=round(scene.width * 1.1))
