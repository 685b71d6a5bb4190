"""The text on an event graph's vertices and edges, and the room that it takes."""

import ast
from typing import NamedTuple

from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.errors import shortened
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.language.calls import without_streams
from deskit.language.parsing import parse_statements
from deskit.views.layout import Box, Point
from deskit.views.text import text_width, wrapped

LINE_HEIGHT = 12.5
MARK_WIDTH = 11
"""A condition leaves this much room on its left, for a tick or a cross."""

_BOLD_SIZE = 11.8
_NAME_WIDTH, _EXTRAS_WIDTH = 120, 130
_SMALLEST_VERTEX = 42


class TextLine(NamedTuple):
    style: str
    text: str

    @property
    def width(self) -> float:
        return text_width(self.text, _BOLD_SIZE) if self.style == "name" else text_width(self.text)


def vertex_lines(vertex: Vertex, with_changes: bool) -> list[TextLine]:
    statements = parse_statements(vertex.changes) if with_changes else []
    changes = [shortened(ast.unparse(statement), 18) for statement in statements[:4]]
    return [
        *(TextLine("name", text) for text in wrapped(vertex.name, _NAME_WIDTH, 6, _BOLD_SIZE)),
        *(TextLine("change", text) for text in (changes if len(changes) <= 3 else [*changes[:2], "…"])),
    ]


def vertex_box(lines: list[TextLine], position: Point | None) -> Box:
    """Return an ellipse that holds every line. Those above and below the middle have less of its width."""
    box = Box(1, max(_SMALLEST_VERTEX, 1.3 * LINE_HEIGHT * len(lines) + 14), is_ellipse=True)
    offsets = (LINE_HEIGHT * abs(at - (len(lines) - 1) / 2) + 4 for at in range(len(lines)))
    width = max(line.width / (2 * box.reach(down)) for line, down in zip(lines, offsets, strict=True))
    return box._replace(width=max(box.height, width + 9), position=position)


def edge_lines(edge: Edge, width: float) -> list[TextLine]:
    lines = _wrapped("when", "if", edge.when, width) if edge.when else []
    if edge.cancel:
        lines.append(TextLine("delay", "cancel all" if edge.cancel == "all" else "cancel"))
    elif edge.preempts:
        lines.append(TextLine("delay", "* at once"))
    elif not edge.is_immediate:
        lines += _wrapped("delay", "after", str(edge.delay), width)
    extras = f"[{', '.join(without_streams(str(arg)) for arg in edge.args)}]" if edge.args else ""
    if edge.priority != DEFAULT_PRIORITY and not (edge.cancel or edge.preempts):
        rank = edge.priority
        extras += f" p={without_streams(rank)}" if isinstance(rank, str) else f" p{rank}"
    return lines + [TextLine("extras", text) for text in wrapped(extras, _EXTRAS_WIDTH, 4)]


def brief_edge_lines(edge: Edge) -> list[TextLine]:
    """Say only whether the edge has a condition and a delay, for a picture that has half the width."""
    timing = "cancel" if edge.cancel else "*" if edge.preempts else "" if edge.is_immediate else "later"
    if edge.when:
        return [TextLine("when", f"if {timing}".strip())]
    return [TextLine("delay", timing)] if timing else []


def _wrapped(style: str, word: str, expression: str, width: float) -> list[TextLine]:
    return [TextLine(style, line) for line in wrapped(f"{word} {without_streams(expression)}", width, 10)]


def label_box(lines: list[TextLine]) -> Box:
    if not lines:
        return Box(0, 0)
    first = lines[0].width + (MARK_WIDTH if lines[0].style == "when" else 0)
    return Box(max(first, *(line.width for line in lines)) + 2, LINE_HEIGHT * len(lines) + 1)
