"""Static pictures and plain text, for notebooks that are read without a kernel."""

from base64 import b64encode
from collections.abc import Sequence
from html import unescape
from itertools import zip_longest
from pathlib import Path
from typing import Any

from markupsafe import Markup

from deskit.kernel.engine import Engine
from deskit.kernel.errors import shortened
from deskit.kernel.records import Step
from deskit.language.lists import ListArray
from deskit.language.model import BaseModel
from deskit.views.markup import bold, heading_row, joined, tag
from deskit.views.numbers import event_text, time_text, value_text
from deskit.views.scene import Scene
from deskit.views.scenes import scene_for

_HERE = Path(__file__).parent
STYLES = {
    "dk-picture": (_HERE / "picture.css").read_text(encoding="utf-8"),
    "dk-plot": (_HERE / "svg" / "plot.css").read_text(encoding="utf-8"),
}
"""The styles of each class of SVG. They use the colours of the page that it is on."""

# An image cannot read the page's colours, but it is told whether the page is dark.
OWN_COLOURS = (_HERE / "standalone.css").read_text(encoding="utf-8")
_MOST_ROWS = 16
_DETAILS = (".busy", ".waiting", ".left", ".turned_away")


def model_bundle(model: BaseModel) -> dict[str, str]:
    return {"text/html": as_image(scene_for(model).picture(None, None)), "text/plain": repr(model)}


def run_as_text(scene: Scene, engine: Engine) -> str:
    """Return a summary that does not vary with fonts or versions, for `deskit validate` to compare."""
    future, state = "; ".join(_future(engine)) or "empty", "; ".join(_state(engine))
    return f"{_heading(scene, engine)}\nFuture event list: {future}\nState: {state}"


def run_as_html(scene: Scene, engine: Engine, step: Step | None) -> Markup:
    pairs = zip_longest(_future(engine), _state(engine)[:_MOST_ROWS], fillvalue="")
    rows = (tag("tr", *_left(cells)) for cells in pairs)
    return joined(
        [
            tag("p", bold(_heading(scene, engine))),
            as_image(scene.picture(engine, step)),
            scene.explanation(engine, step) if step else "",
            tag("table", heading_row("Future event list", "State"), tag("tbody", *rows)),
        ]
    )


def _heading(scene: Scene, engine: Engine) -> str:
    return (
        f"{scene.model.name}: step {engine.steps}, t = {time_text(engine.clock)}, seed {engine.streams.seed}"
    )


def _future(engine: Engine) -> list[str]:
    events = [
        f"{event_text(e.event, e.args)} at {time_text(e.time)}" for e in engine.future.first(_MOST_ROWS)
    ]
    if len(engine.future) > len(events):
        events.append(f"and {len(engine.future) - len(events):,} more")
    return events


def _state(engine: Engine) -> list[str]:
    variables = engine.variables().items()
    return [f"{name} = {_brief(value)}" for name, value in variables if not name.endswith(_DETAILS)]


def _left(cells: Sequence[str]) -> list[Markup]:
    return [tag("td", cell, style="text-align:left") for cell in cells]


def _brief(value: Any) -> str:
    if isinstance(value, int | float):
        return value_text(value)
    if isinstance(value, ListArray):
        return shortened(f"lists of {[len(records) for records in value.cells]}")
    if hasattr(value, "entries"):
        return f"a list of {len(value)}"
    if len(value.cells) > 8:
        return f"{' × '.join(map(str, value.shape))} values"
    return shortened(f"[{', '.join(map(value_text, value.cells))}]")


def standalone(svg: Markup) -> str:
    """Return a picture or a plot as an SVG file, which carries its own styles."""
    opening, _, rest = str(svg).partition(">")
    styles = " ".join((STYLES[_attribute(svg, "class")] + OWN_COLOURS).split())
    return f'{opening} xmlns="http://www.w3.org/2000/svg"><style>{styles}</style>{rest}'


def as_image(svg: Markup) -> Markup:
    """JupyterLab strips inline SVG from a notebook that is not yet trusted, and keeps images."""
    source = f"data:image/svg+xml;base64,{b64encode(standalone(svg).encode(errors='replace')).decode()}"
    width = round(1.1 * float(_attribute(svg, "viewBox").split()[2]))
    return tag("img", src=source, alt=f"Picture of {_attribute(svg, 'aria-label')}", width=width)


def _attribute(svg: Markup, name: str) -> str:
    return unescape(str(svg).partition(f' {name}="')[2].partition('"')[0])
