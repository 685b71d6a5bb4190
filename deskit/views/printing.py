"""A model's picture as a file: SVG, PDF, PNG or TikZ."""

import re
from xml.etree.ElementTree import Element, fromstring, tostring

from deskit.graphs.model import EventGraph
from deskit.kernel.errors import ModelError
from deskit.language.model import BaseModel
from deskit.views.graph.printed import graph_picture, tikz
from deskit.views.layout import MOST_ARROWS, MOST_BOXES
from deskit.views.scene import Size
from deskit.views.scenes import scene_for
from deskit.views.static_output import OWN_COLOURS, STYLES

_PAGE = Size(1140, 100_000)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_RULE = re.compile(r"([^{}]+)\{([^{}]*)\}")
_INHERITED = ("color", "fill", "stroke", "stroke-width", "font-weight", "font-style", "text-anchor")


def picture_file(model: BaseModel, suffix: str) -> bytes:
    """Return the contents of a file whose name ends in .svg, .pdf, .png, .tex or .tikz."""
    if _is_too_large(model):
        raise ModelError(f"A model with over {MOST_BOXES} parts or {MOST_ARROWS} arrows is not drawn.")
    if suffix in (".tex", ".tikz"):
        if not isinstance(model, EventGraph):
            raise ModelError(
                "Only an event graph is written as TikZ. Save a line as .pdf, which LaTeX can include."
            )
        return tikz(model).encode()
    live = (
        graph_picture(model) if isinstance(model, EventGraph) else scene_for(model, _PAGE).picture(None, None)
    )
    svg = _plain_svg(_NOT_IN_XML.sub(" ", live))
    if suffix == ".svg":
        svg.set("xmlns", "http://www.w3.org/2000/svg")
        return tostring(svg, encoding="unicode").encode()
    try:
        from deskit.views.figures.painted import painted
    except ModuleNotFoundError as error:
        raise ModelError(f"A {suffix} file needs {error.name}, which is not here. Save it as SVG.") from None
    return painted(svg, suffix.removeprefix("."))


def _is_too_large(model: BaseModel) -> bool:
    if isinstance(model, EventGraph):
        return len(model.vertices) > MOST_BOXES or len(model.edges) > MOST_ARROWS
    plans = getattr(model, "plans", {}).values()
    return len(plans) > MOST_BOXES or sum(len(plan.targets) for plan in plans) > MOST_ARROWS


def _plain_svg(live: str) -> Element:
    """Put each element's styles in its own attributes, since few programs but browsers read a style sheet."""
    light = OWN_COLOURS.partition("@media")[0]
    colours = dict(re.findall(r"(--[\w-]+): (#\w+)", light))
    sheet = re.sub(r"var\((--[\w-]+)\)", lambda found: colours[found[1]], STYLES["dk-picture"])
    rules = [
        (selector.split(), dict(re.findall(r"([\w-]+): ([^;]+);", body)))
        for selectors, body in _RULE.findall(re.sub(r"/\*.*?\*/", "", sheet, flags=re.DOTALL))
        for selector in selectors.split(",")
    ]
    rules.sort(key=lambda rule: ("".join(rule[0]).count("."), len(rule[0])))

    def restyle(path: list[Element], inherited: dict[str, str]) -> None:
        element, own = path[-1], dict(inherited)
        for selector, declarations in rules:
            if _matches(selector, path):
                own.update(declarations)
        element[:] = [child for child in element if child.get("class") != "hit" and child.tag != "title"]
        for child in element:
            restyle([*path, child], {name: own[name] for name in _INHERITED if name in own})
        for name in ("class", "style", "role", "tabindex", "data-action", "data-key"):
            element.attrib.pop(name, None)
        if element.tag not in ("svg", "g"):
            # Without paint-order, which few programs know, the halo round a label would cover its letters.
            halo = (
                ("stroke", "stroke-width", "stroke-linejoin", "paint-order") if element.tag == "text" else ()
            )
            for name in sorted(own.keys() - {"color", *halo}):
                element.set(name, own[name].replace("currentColor", own.get("color", "#000")))

    svg = fromstring(live)
    restyle([svg], {})
    _, _, width, height = svg.attrib["viewBox"].split()
    svg.attrib.update(width=width, height=height)
    svg.attrib.update({"font-size": "11", "font-family": "Arial, 'Liberation Sans', Helvetica, sans-serif"})
    svg.insert(0, Element("rect", width=width, height=height, fill=colours["--dk-page"]))
    return svg


def _matches(selector: list[str], path: list[Element]) -> bool:
    """Return whether the last element is chosen. The picture's styles use only tags, classes and nesting."""

    def fits(step: str, element: Element) -> bool:
        name, *wanted = step.split(".")
        return name in ("", element.tag) and set(wanted) <= set(element.get("class", "").split())

    *outer, last = (step for step in selector if step != ">")
    ancestors = iter(path[:-1])
    return fits(last, path[-1]) and all(any(fits(step, each) for each in ancestors) for step in outer)
