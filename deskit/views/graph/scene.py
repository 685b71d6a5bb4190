"""Drawing an event graph, with what the last step did marked on it."""

import ast
import re
from collections import Counter
from operator import itemgetter
from textwrap import wrap

from markupsafe import Markup

from deskit.graphs.model import EventGraph
from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.engine import Engine
from deskit.kernel.errors import shortened
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.kernel.records import Step
from deskit.language.calls import without_streams
from deskit.language.parsing import parse_statements
from deskit.views import layout
from deskit.views.graph import words as graph_words
from deskit.views.layout import Arrow, Box, Point, Route, text_width
from deskit.views.markup import classes, clickable, joined, tag
from deskit.views.scene import Scene

_NAME_SIZE, _LABEL_SIZE, _LINE_HEIGHT = 12, 11.5, 13
_RADIUS = 24
_MOST_VERTICES_WITH_CHANGES = 6
_LABEL_COLUMNS = 22
_MOST_PENDING_TO_COUNT = 20_000  # counting more would slow each step


class GraphScene(Scene):
    model: EventGraph

    def __init__(self, model: EventGraph, brief: bool = False) -> None:
        """A brief picture leaves out most of the words, to be legible in half the width."""
        super().__init__(model)
        self._vertices: list[tuple[Markup, Point]] = []
        self._edges: list[tuple[Markup, Point | None]] = []
        if len(model.vertices) > layout.MOST_NODES or len(model.edges) > layout.MOST_ARROWS:
            return
        position = {vertex.name: number for number, vertex in enumerate(model.vertices)}
        is_small = not brief and len(model.vertices) <= _MOST_VERTICES_WITH_CHANGES
        changes = [_changes(vertex) if is_small else [] for vertex in model.vertices]
        boxes = list(map(_ellipse, model.vertices, changes))
        labels = [_brief_label(edge) if brief else _label(edge) for edge in model.edges]
        arrows = [
            Arrow(position[edge.source], position[edge.target], _label_box(lines))
            for edge, lines in zip(model.edges, labels, strict=True)
        ]
        placed = layout.lay_out(boxes, arrows, gap=14 if len(boxes) > 5 else 34)
        self.width, self.height = placed.width, placed.height
        self._vertices = list(map(_vertex, model.vertices, changes, boxes, placed.centres))
        self._edges = list(map(_edge, model.edges, labels, placed.routes))

    def drawing(self, engine: Engine | None, step: Step | None, followed: int = 0) -> Markup:
        if not self._vertices:
            limit = f"{layout.MOST_NODES} vertices or {layout.MOST_ARROWS} edges"
            return tag("text", f"A graph with over {limit} is not drawn.", x=300, y=60, cls="name")
        occurrences = step.story.walk() if step else []
        ran = {occurrence.vertex for occurrence in occurrences}
        held: dict[int, bool] = {}
        for occurrence in occurrences:
            held.update((n, outcome.held or held.get(n, False)) for n, outcome in occurrence.outcomes.items())
        heap = engine.future if engine and len(engine.future) <= _MOST_PENDING_TO_COUNT else ()
        pending = Counter(map(itemgetter(3), heap))
        parts = []
        for number, (edge, (shape, corner)) in enumerate(zip(self.model.edges, self._edges, strict=False)):
            verdict = held.get(number)
            mark = (
                tag("text", "✓" if verdict else "✗", cls="mark", x=corner[0], y=corner[1]) if corner else ""
            )
            style = classes("edge", true=verdict, false=verdict is False, cancel=edge.cancel)
            parts.append(
                clickable(
                    f"edge {number}", f"Edge {edge.label}", style, shape, "" if verdict is None else mark
                )
            )
        for number, (vertex, (shape, corner)) in enumerate(
            zip(self.model.vertices, self._vertices, strict=True)
        ):
            style = classes("vertex", lit=step and vertex.name == step.event, ran=vertex.name in ran)
            badge = _badge(pending[vertex.name], corner)
            parts.append(clickable(f"vertex {number}", f"Vertex {vertex.name}", style, shape, badge))
        return joined(parts)

    def explanation(self, engine: Engine, step: Step | None) -> Markup:
        return graph_words.explanation(self.model, step)

    def definition(self, key: str, engine: Engine) -> Markup:
        kind, number = key.split()
        if kind == "edge":
            return graph_words.edge_definition(self.model.edges[int(number)])
        vertex = self.model.vertices[int(number)]
        return graph_words.vertex_definition(self.model, vertex, engine.occurrences[vertex.name])


def _changes(vertex: Vertex) -> list[str]:
    """As much of the state changes as fits inside the vertex."""
    lines = [shortened(ast.unparse(statement), 15) for statement in parse_statements(vertex.changes)]
    return lines if len(lines) <= 3 else [*lines[:2], "..."]


def _ellipse(vertex: Vertex, changes: list[str]) -> Box:
    widths = [text_width(shortened(vertex.name, 20), _NAME_SIZE) * 1.06]
    widths += [text_width(line, _LABEL_SIZE) for line in changes]
    height = 2 * _RADIUS + (_LINE_HEIGHT + 2) * len(changes)
    # Lines above and below the middle have less of the ellipse's width.
    return Box(max(height, max(widths) * (1 + 0.08 * len(changes)) + 10), height, "ellipse")


def _vertex(vertex: Vertex, changes: list[str], box: Box, centre: Point) -> tuple[Markup, Point]:
    (x, y), across, down = centre, box.width / 2, box.height / 2
    top = y + 3 - _LINE_HEIGHT * len(changes) / 2
    parts = [
        tag("title", f"{vertex.name}: {shortened(vertex.changes or 'no state changes', 200)}"),
        tag("ellipse", cx=x, cy=y, rx=across, ry=down),
        tag("text", shortened(vertex.name, 20), cls="name", x=x, y=top),
        *(tag("text", line, x=x, y=top + _LINE_HEIGHT * (at + 1)) for at, line in enumerate(changes)),
    ]
    return joined(parts), (x, y + down - 1)


def _badge(count: int, centre: Point) -> Markup:
    if not count:
        return Markup()
    (x, y), width = centre, 9 + 7 * len(str(count))
    pill = tag("rect", x=x - width / 2, y=y - 8, width=width, height=16, rx=8)
    return tag("g", tag("title", f"{count} pending"), pill, tag("text", count, x=x, y=y + 4), cls="badge")


def _label(edge: Edge) -> list[tuple[str, str]]:
    """Lines of text, each with its class."""
    lines = [("when", line) for line in _wrapped(f"if {edge.when}")] if edge.when else []
    if edge.cancel:
        lines.append(("delay", "cancel all" if edge.cancel == "all" else "cancel"))
    elif edge.preempts:
        lines.append(("delay", "* at once"))
    elif not edge.is_immediate:
        lines += [("delay", line) for line in _wrapped(f"after {edge.delay}")]
    extras = f"[{', '.join(without_streams(str(arg)) for arg in edge.args)}]" if edge.args else ""
    if edge.priority != DEFAULT_PRIORITY and not (edge.cancel or edge.preempts):
        rank = edge.priority
        extras += f" p={without_streams(rank)}" if isinstance(rank, str) else f" p{rank}"
    return lines + [
        ("extras", line) for line in wrap(extras.strip(), _LABEL_COLUMNS, max_lines=2, placeholder="…")
    ]


def _brief_label(edge: Edge) -> list[tuple[str, str]]:
    timing = "cancel" if edge.cancel else "*" if edge.preempts else "" if edge.is_immediate else "later"
    words = f"{'if' if edge.when else ''} {timing}".strip()
    return [("when" if edge.when else "delay", words)] if words else []


def _wrapped(text: str) -> list[str]:
    word, expression = text.split(maxsplit=1)
    # Breaking at `and` and `or` first keeps each comparison on one line.
    clauses = re.split(r" (?=and |or )", f"{word} {' '.join(without_streams(expression).split())}")
    lines = [
        line
        for clause in clauses
        for line in wrap(clause, _LABEL_COLUMNS + 6 * (len(clause) < 29), break_long_words=len(clause) > 60)
    ]
    return lines if len(lines) <= 3 else [*lines[:2], lines[2] + " …"]


def _label_box(lines: list[tuple[str, str]]) -> Box | None:
    if not lines:
        return None
    # A condition leaves room on its left for a tick or a cross.
    room = 22 if lines[0][0] == "when" else 0
    widths = [text_width(text, _LABEL_SIZE) + (room if at == 0 else 0) for at, (_, text) in enumerate(lines)]
    return Box(max(widths) + 6, _LINE_HEIGHT * len(lines) + 4)


def _edge(edge: Edge, lines: list[tuple[str, str]], route: Route) -> tuple[Markup, Point | None]:
    x, middle = route.label
    top = middle - _LINE_HEIGHT * len(lines) / 2 + 9
    texts = [
        tag("text", text, cls=kind, x=x, y=top + _LINE_HEIGHT * at) for at, (kind, text) in enumerate(lines)
    ]
    corner = (x - text_width(lines[0][1], _LABEL_SIZE) / 2 - 6, top) if edge.when else None
    return joined([route.drawn(), *texts]), corner
