"""An event graph for slides and reports, with every state change written out, as SVG or as TikZ."""

import re
from typing import NamedTuple

from markupsafe import Markup

from deskit.graphs.model import EventGraph
from deskit.graphs.parts import Vertex
from deskit.views.graph import labels
from deskit.views.graph.labels import LINE_HEIGHT, TextLine
from deskit.views.layout import Arrow, Box, Layout, Point, lay_out
from deskit.views.markup import classes, tag
from deskit.views.scene import arrow
from deskit.views.text import wrapped

_CHANGE_WIDTH, _LABEL_WIDTH, _MOST_LINES = 190, 150, 40
_WIDEST = 2000
"""A wider picture is wrapped into rows. Scaling down serves a slide better until then."""
_STATEMENT = re.compile(r"""(?:'[^']*'|"[^"]*"|#.*|[^;])+""")
_TEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': "''",
    "…": r"\dots{}",
    "\N{NO-BREAK SPACE}": "~",
    # These would join the next sign in a ligature, or be read as an option of the line break before them.
    **{sign: f"{{{sign}}}" for sign in "-`[]*"},
}
_TEX_STYLES = {"name": r"\textbf", "delay": r"\textit"}


class _Placed(NamedTuple):
    inside: list[list[TextLine]]
    boxes: list[Box]
    beside: list[list[TextLine]]
    layout: Layout


def _placed(model: EventGraph) -> _Placed:
    number = {vertex.name: at for at, vertex in enumerate(model.vertices)}
    inside = list(map(_vertex_lines, model.vertices))
    boxes = list(map(labels.vertex_box, inside, map(model.positions.get, number)))
    beside = [labels.edge_lines(edge, _LABEL_WIDTH) for edge in model.edges]
    arrows = [
        Arrow(number[edge.source], number[edge.target], labels.label_box(lines))
        for edge, lines in zip(model.edges, beside, strict=True)
    ]
    return _Placed(inside, boxes, beside, lay_out(boxes, arrows, _WIDEST))


def _vertex_lines(vertex: Vertex) -> list[TextLine]:
    lines = labels.vertex_lines(vertex, with_changes=False)
    if vertex.params:
        lines += [
            TextLine("quiet", text) for text in wrapped(f"({', '.join(vertex.params)})", _CHANGE_WIDTH, 9)
        ]
    for line in vertex.changes.splitlines():
        # The text is centred, so a mark stands for each level of indenting.
        depth = "· " * -((len(line.lstrip()) - len(line)) // 4)
        for statement in _STATEMENT.findall(line):
            lines += [
                TextLine("change", depth + text) for text in wrapped(statement, _CHANGE_WIDTH, _MOST_LINES)
            ]
    return lines


def graph_picture(model: EventGraph) -> Markup:
    inside, boxes, beside, layout = _placed(model)
    parts = [
        tag("g", arrow(route), *_texts(lines, route.label), cls=classes("edge", cancel=edge.cancel))
        for edge, lines, route in zip(model.edges, beside, layout.routes, strict=True)
    ]
    for lines, box, (x, y) in zip(inside, boxes, layout.centres, strict=True):
        ellipse = tag("ellipse", cx=x, cy=y, rx=box.width / 2, ry=box.height / 2)
        parts.append(tag("g", ellipse, *_texts(lines, (x, y)), cls="vertex"))
    size = f"0 0 {layout.width:.0f} {layout.height:.0f}"
    return tag("svg", *parts, cls="dk-picture", viewBox=size, aria_label=model.name)


def _texts(lines: list[TextLine], centre: Point) -> list[Markup]:
    top = centre[1] + 4 - LINE_HEIGHT * (len(lines) - 1) / 2
    return [
        tag("text", line.text, cls=line.style, x=float(centre[0]), y=top + LINE_HEIGHT * at)
        for at, line in enumerate(lines)
    ]


def tikz(model: EventGraph) -> str:
    r"""Return a tikzpicture to `\input`. It needs only `\usepackage{tikz}`."""
    inside, boxes, beside, layout = _placed(model)
    lines = [
        r"% Needs \usepackage{tikz}. To fit a page: \resizebox{\linewidth}{!}{\input{this file}}",
        r"\begin{tikzpicture}[x=0.85pt, y=-0.85pt, >=stealth,",
        r"  vertex/.style={draw, fill=black!4}, schedule/.style={->}, cancel/.style={->, dashed},",
        r"  words/.style={align=center, inner sep=0pt, font=\sffamily\fontsize{8}{10}\selectfont}]",
    ]
    for text, box, centre in zip(inside, boxes, layout.centres, strict=True):
        radii = f"x radius={box.width / 2:.1f}, y radius={box.height / 2:.1f}"
        lines += [rf"  \draw[vertex] {_point(centre)} ellipse [{radii}];", _node(text, centre)]
    for edge, text, route in zip(model.edges, beside, layout.routes, strict=True):
        start, *rest = map(_point, route.curve)
        curve = "".join(
            " .. controls {} and {} .. {}".format(*rest[at : at + 3]) for at in range(0, len(rest), 3)
        )
        style = "cancel" if edge.cancel else "schedule"
        lines.append(rf"  \draw[{style}] {start}{curve} -- {_point(route.tip)};")
        if text:
            lines.append(_node(text, route.label))
    return "\n".join([*lines, r"\end{tikzpicture}", ""])


def _point(point: Point) -> str:
    return f"({point[0]:.1f},{point[1]:.1f})"


def _node(lines: list[TextLine], centre: Point) -> str:
    written = (f"{_TEX_STYLES.get(line.style, '')}{{{_escaped(line.text)}}}" for line in lines)
    text = r" \\ ".join(written)
    return rf"  \node[words] at {_point(centre)} {{{text}}};"


def _escaped(text: str) -> str:
    return "".join(_TEX.get(sign, sign if sign.isprintable() else " ") for sign in text)
