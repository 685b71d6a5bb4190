"""Drawing an event graph, with what the last step did marked on it."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property, partial
from operator import itemgetter
from typing import NamedTuple

from markupsafe import Markup

from deskit.graphs.model import EventGraph
from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.engine import Engine
from deskit.kernel.errors import shortened
from deskit.kernel.records import Step
from deskit.views.graph import labels, words
from deskit.views.graph.labels import LINE_HEIGHT, MARK_WIDTH, TextLine
from deskit.views.layout import MOST_ARROWS, MOST_BOXES, Arrow, Box, Point, Route, lay_out
from deskit.views.markup import classes, clickable, joined, tag
from deskit.views.scene import STAGE, Scene, Size, arrow

_MOST_VERTICES_WITH_CHANGES, _MOST_VERTICES_THAT_CAN_FIT = 6, 14
_WIDE_LABEL, _NARROW_LABEL = 170, 96
_MOST_PENDING_TO_COUNT = 20_000  # Counting more would slow each step.


class _Part(NamedTuple):
    """What does not change in a vertex or an edge, and where its badge or its tick goes."""

    shape: Markup
    mark_at: Point | None


class _Parts(NamedTuple):
    size: Size
    vertices: list[_Part]
    edges: list[_Part]


class GraphScene(Scene):
    model: EventGraph

    @cached_property
    def _parts(self) -> _Parts:
        """Where the graph does not fit in the room, it is tried with fewer words."""
        model = self.model
        if len(model.vertices) > MOST_BOXES or len(model.edges) > MOST_ARROWS:
            return _Parts(Size(600, 120), [], [])
        wide, narrow = (partial(labels.edge_lines, width=width) for width in (_WIDE_LABEL, _NARROW_LABEL))
        if len(model.vertices) <= _MOST_VERTICES_WITH_CHANGES and self._fits(
            full := self._laid_out(wide, True)
        ):
            return full
        usual = self._laid_out(wide)
        if self._fits(usual):
            return usual
        if len(model.vertices) <= _MOST_VERTICES_THAT_CAN_FIT and self._fits(tight := self._laid_out(narrow)):
            return tight
        if self.room == STAGE:
            return usual
        # In a small room, panning over the picture that the reader knows beats wrapping it into many rows.
        brief = self._laid_out(labels.brief_edge_lines)
        return brief if self._fits(brief) else GraphScene(model)._parts

    def _fits(self, parts: _Parts) -> bool:
        return parts.size.width <= self.room.width + 5 and parts.size.height <= self.room.height

    def _laid_out(self, label: Callable[[Edge], list[TextLine]], with_changes: bool = False) -> _Parts:
        vertices, edges = self.model.vertices, self.model.edges
        number = {vertex.name: at for at, vertex in enumerate(vertices)}
        inside = [labels.vertex_lines(vertex, with_changes) for vertex in vertices]
        boxes = list(map(labels.vertex_box, inside, map(self.model.positions.get, number)))
        beside = list(map(label, edges))
        arrows = [
            Arrow(number[edge.source], number[edge.target], labels.label_box(lines))
            for edge, lines in zip(edges, beside, strict=True)
        ]
        placed = lay_out(boxes, arrows, self.room.width)
        return _Parts(
            Size(placed.width, placed.height),
            list(map(_vertex, vertices, inside, boxes, placed.centres)),
            list(map(_edge, beside, placed.routes)),
        )

    @property
    def size(self) -> Size:
        return self._parts.size

    def drawing(self, engine: Engine | None, step: Step | None, followed: int = 0) -> Markup:
        if not self._parts.vertices:
            limit = f"{MOST_BOXES} vertices or {MOST_ARROWS} edges"
            return tag("text", f"A graph with over {limit} is not drawn.", x=300, y=60, cls="name")
        occurrences = step.story.walk() if step else []
        ran = {occurrence.vertex for occurrence in occurrences}
        held: dict[int, bool] = {}
        for occurrence in occurrences:
            held.update((n, outcome.held or held.get(n, False)) for n, outcome in occurrence.outcomes.items())
        countable = engine.future if engine and len(engine.future) <= _MOST_PENDING_TO_COUNT else ()
        pending = Counter(map(itemgetter(3), countable))
        current = step.event if step else self.model.vertices[0].name
        edges, vertices = [], []
        for number, (edge, part) in enumerate(zip(self.model.edges, self._parts.edges, strict=True)):
            verdict = held.get(number)
            style = classes("edge", true=verdict, false=verdict is False, cancel=edge.cancel)
            mark = "" if verdict is None else _tick(verdict, part.mark_at)
            edges.append(clickable(f"edge {number}", f"Edge {edge.label}", style, part.shape, mark))
        for number, (vertex, part) in enumerate(zip(self.model.vertices, self._parts.vertices, strict=True)):
            is_current = vertex.name == current
            style = classes("vertex", lit=step and is_current, ran=vertex.name in ran, current=is_current)
            badge = _badge(pending[vertex.name], part.mark_at)
            vertices.append(clickable(f"vertex {number}", f"Vertex {vertex.name}", style, part.shape, badge))
        return joined([*edges, *vertices])

    def explanation(self, engine: Engine, step: Step | None) -> Markup:
        return words.explanation(self.model, step)

    def definition(self, key: str, engine: Engine) -> Markup:
        kind, number = key.split()
        if kind == "edge":
            return words.edge_definition(self.model.edges[int(number)])
        vertex = self.model.vertices[int(number)]
        return words.vertex_definition(self.model, vertex, engine.occurrences[vertex.name])


def _baselines(count: int, middle: float) -> list[float]:
    return [round(middle + 4 + LINE_HEIGHT * (at - (count - 1) / 2), 1) for at in range(count)]


def _vertex(vertex: Vertex, lines: list[TextLine], box: Box, centre: Point) -> _Part:
    x, y = centre
    shape = [
        tag("title", f"{vertex.name}: {shortened(vertex.changes or 'no state changes', 200)}"),
        tag("ellipse", cx=x, cy=y, rx=box.width / 2, ry=box.height / 2),
        *(
            tag("text", line.text, cls=line.style, x=x, y=baseline)
            for line, baseline in zip(lines, _baselines(len(lines), y), strict=True)
        ),
    ]
    return _Part(joined(shape), (x, y + box.height / 2 - 1))


def _badge(count: int, centre: Point | None) -> Markup:
    if not count or not centre:
        return Markup()
    (x, y), width = centre, 9 + 7 * len(str(count))
    pill = tag("rect", x=x - width / 2, y=y - 8, width=width, height=16, rx=8)
    return tag("g", tag("title", f"{count} pending"), pill, tag("text", count, x=x, y=y + 4), cls="badge")


def _edge(lines: list[TextLine], route: Route) -> _Part:
    (x, middle), mark_at = route.label, None
    texts: list[Markup] = []
    for line, baseline in zip(lines, _baselines(len(lines), middle), strict=True):
        has_mark = line.style == "when" and not texts
        if has_mark:
            mark_at = x - line.width / 2 - 0.5, baseline
        texts.append(
            tag("text", line.text, cls=line.style, x=x + MARK_WIDTH / 2 if has_mark else x, y=baseline)
        )
    return _Part(joined([arrow(route), *texts]), mark_at)


def _tick(held: bool, at: Point | None) -> Markup:
    return tag("text", "✓" if held else "✗", cls="mark", x=at[0], y=at[1]) if at else Markup()
