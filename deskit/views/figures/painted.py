"""Painting one of deskit's own plain SVG pictures with matplotlib, to make a PDF or a PNG."""

import re
from collections.abc import Iterator
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.font_manager import get_font_names
from matplotlib.patches import Ellipse, FancyBboxPatch, Patch, PathPatch, Polygon
from matplotlib.path import Path
from matplotlib.transforms import Affine2D, Transform

_POINTS_IN_A_PIXEL, _PIXELS_IN_AN_INCH = 0.75, 96
_PNG_DPI, _LONGEST_PNG_SIDE = 288, 8000
_ARIALS = ("Arial", "Liberation Sans", "Helvetica", "Arimo")
_NUMBER = re.compile(r"-?[\d.]+(?:e[-+]?\d+)?")
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}


def painted(svg: Element, file_format: str) -> bytes:
    width, height = (float(svg.attrib[side]) for side in ("width", "height"))
    fonts = [name for name in _ARIALS if name in get_font_names()][:1]
    # The layout leaves room for Arial, and matplotlib's own font is wider.
    size = _POINTS_IN_A_PIXEL * (11 if fonts else 9.6)
    style: Any = {"font.family": [*fonts, "DejaVu Sans"], "font.size": size, "text.usetex": False}
    with rc_context({**style, "pdf.fonttype": 42, "savefig.bbox": None}):
        figure = Figure(figsize=(width / _PIXELS_IN_AN_INCH, height / _PIXELS_IN_AN_INCH))
        whole = Affine2D().scale(1 / width, -1 / height).translate(0, 1) + figure.transFigure
        for order, (element, transform) in enumerate(_leaves(svg, whole)):
            _paint(figure, element, transform, order)
        file = BytesIO()
        dpi = min(_PNG_DPI, _LONGEST_PNG_SIDE * _PIXELS_IN_AN_INCH / max(width, height))
        figure.savefig(file, format=file_format, dpi=dpi)
    return file.getvalue()


def _leaves(element: Element, transform: Transform) -> Iterator[tuple[Element, Transform]]:
    if shift := _numbers(element.get("transform", "")):
        transform = Affine2D().translate(*shift) + transform
    if element.tag not in ("svg", "g"):
        yield element, transform
    for child in element:
        yield from _leaves(child, transform)


def _paint(figure: Figure, element: Element, transform: Transform, order: int) -> None:
    get = element.get
    shared: dict[str, Any] = {
        "transform": transform,
        "zorder": order,
        "alpha": float(get("opacity", 0)) or None,
    }
    if element.tag == "text":
        font: dict[str, Any] = {"weight": get("font-weight", "normal"), "style": get("font-style", "normal")}
        x, y, align = float(get("x", 0)), float(get("y", 0)), _ALIGNMENTS[get("text-anchor", "start")]
        figure.text(x, y, element.text or "", color=get("fill"), ha=align, parse_math=False, **font, **shared)
        return
    patch, thickness = _patch(element), float(get("stroke-width", 1))
    dashes = [length / thickness for length in _numbers(get("stroke-dasharray", ""))]
    patch.set(
        facecolor=get("fill", "none"),
        edgecolor=get("stroke", "none"),
        linewidth=thickness * _POINTS_IN_A_PIXEL,
        linestyle=(0, dashes) if dashes else "solid",
        **shared,
    )
    figure.add_artist(patch)


def _patch(element: Element) -> Patch:
    def number(name: str) -> float:
        return float(element.get(name, 0))

    if element.tag == "rect":
        corner, rounding = (number("x"), number("y")), f"round,pad=0,rounding_size={number('rx')}"
        return FancyBboxPatch(corner, number("width"), number("height"), boxstyle=rounding)
    if element.tag in ("ellipse", "circle"):
        width, height = (2 * (number(radius) or number("r")) for radius in ("rx", "ry"))
        return Ellipse((number("cx"), number("cy")), width, height)
    if element.tag == "polygon":
        return Polygon(_points(element.attrib["points"]))
    points: list[tuple[float, float]] = []
    codes = []
    for command, text in re.findall(r"([MLCHV])([^MLCHV]*)", element.attrib["d"]):
        if command in "HV":
            text = f"{text},{points[-1][1]}" if command == "H" else f"{points[-1][0]},{text}"
        points += _points(text)
        codes += [{"M": Path.MOVETO, "C": Path.CURVE4}.get(command, Path.LINETO)] * len(_points(text))
    return PathPatch(Path(points, codes))


def _numbers(text: str) -> list[float]:
    return [float(number) for number in _NUMBER.findall(text)]


def _points(text: str) -> list[tuple[float, float]]:
    numbers = _numbers(text)
    return list(zip(numbers[::2], numbers[1::2], strict=True))
