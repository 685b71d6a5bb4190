"""Checking an event graph's vertices and edges, which lowers them to the typed tree."""

from collections.abc import Sequence, Set

from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.errors import ModelError, Problems, unknown_name
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.language import tree
from deskit.language.built_ins import Use
from deskit.language.conversions import plain, stored
from deskit.language.expressions import Checker
from deskit.language.model import Expression
from deskit.language.scope import Scope
from deskit.language.statements import ChangeChecker
from deskit.language.tree import Constant, Event, Link, Schedule


class Lowering:
    """A part that is refused is added to `problems`, and left out of the tree."""

    def __init__(
        self, scope: Scope, problems: Problems, streams_that_end: Set[str], delay_first: bool
    ) -> None:
        self._scope, self._problems, self._streams_that_end = scope, problems, streams_that_end
        self._delay_first = delay_first
        self._parameters: dict[str, tuple[tree.Assign, ...]] = {}

    def lower(
        self, vertices: Sequence[Vertex], edges: Sequence[Edge], start: Sequence[Expression]
    ) -> tuple[dict[str, Event], Schedule]:
        """Return each vertex's event, and the statement that starts the run."""
        if not vertices:
            raise ModelError("An event graph needs at least one vertex: the first one starts the run.")
        for number, vertex in enumerate(vertices):
            with self._problems.at("", "vertices", number, "name"):
                if vertex.name in self._parameters:
                    raise ModelError(f"Two vertices are named {vertex.name}.")
            self._parameters[vertex.name] = ()
            with self._problems.at(f"Vertex {vertex.name}", "vertices", number, "params"):
                parameters = map(
                    ChangeChecker(self._scope).parameter, vertex.params, range(len(vertex.params))
                )
                self._parameters[vertex.name] = tuple(parameters)
        outgoing: dict[str, dict[int, Edge]] = {vertex.name: {} for vertex in vertices}
        for number, edge in enumerate(edges):
            for end, name in (("source", edge.source), ("target", edge.target)):
                with self._problems.at(f"Edge {edge.label}", "edges", number, end):
                    if name not in outgoing:
                        raise unknown_name(f"no vertex is named {name}.", name, outgoing)
            outgoing.get(edge.source, {})[number] = edge
        self._problems.raise_first()
        first, given = vertices[0].name, tuple[tree.Expression, ...]()
        with self._problems.at(f"The first vertex, {first}, takes its arguments from start=", "start"):
            given = self._arguments(Checker(self._scope, Use.CONSTANT), start, first)
        events = {v.name: self._event(number, v, outgoing[v.name]) for number, v in enumerate(vertices)}
        return events, Schedule(first, given, Constant(0), Constant(DEFAULT_PRIORITY))

    def _event(self, number: int, vertex: Vertex, edges: dict[int, Edge]) -> Event:
        place, checker, changes = f"Vertex {vertex.name}", ChangeChecker(self._scope), None
        with self._problems.at(place, "vertices", number, "changes"):
            changes = checker.changes(vertex.changes)
        checker.use, conditions, known = Use.EDGE, {}, len(self._problems)
        for at, edge in edges.items():
            with self._problems.at(f"Edge {edge.label}", "edges", at, "when"):
                conditions[at] = checker.text(edge.when) if edge.when else None
        actions = {at: self._action(checker, at, edge) for at, edge in edges.items()}
        links = tuple(Link(conditions.get(at), actions[at], at, f"Edge {edges[at].label}") for at in edges)
        if changes is None:
            # The refused changes may be what assigns the temporaries that the edges read.
            self._problems[known:] = [p for p in self._problems[known:] if p.kind != "unassigned"]
        return Event(
            vertex.name, self._parameters[vertex.name], changes or (), links, place, vertex.description
        )

    def _action(self, checker: Checker, number: int, edge: Edge) -> tree.Action:
        place, given = f"Edge {edge.label}", tuple[tree.Expression, ...]()
        with self._problems.at(place, "edges", number, "args"):
            given = () if edge.cancel and not edge.args else self._arguments(checker, edge.args, edge.target)
        action: tree.Action = tree.Invoke(edge.target, given)
        written = list(edge.args)
        if edge.cancel:
            action = tree.Cancel(edge.target, given, every=edge.cancel == "all")
        elif not edge.preempts:
            delay, priority = (self._timing(checker, number, edge, part) for part in ("delay", "priority"))
            drawn = {node.stream for node in delay.walk() if isinstance(node, tree.Draw)}
            may_end = bool(drawn & self._streams_that_end)
            action = Schedule(edge.target, given, delay, priority, may_end, self._delay_first)
            written += [edge.delay, edge.priority]
        action.syntax = ", ".join(part for part in written if isinstance(part, str))
        return action

    def _timing(self, checker: Checker, number: int, edge: Edge, part: str) -> tree.Expression:
        with self._problems.at(f"Edge {edge.label}", "edges", number, part):
            return plain(checker.text(getattr(edge, part)))
        return Constant(0)

    def _arguments(
        self, checker: Checker, args: Sequence[Expression], target: str
    ) -> tuple[tree.Expression, ...]:
        parameters = self._parameters[target]
        if len(args) != len(parameters):
            names = ", ".join(parameter.source for parameter in parameters)
            takes = f"{len(parameters)} argument(s), for {names}" if parameters else "no arguments"
            raise ModelError(f"{target} takes {takes}, but is given {len(args)}.")
        pairs = zip(map(checker.text, args), parameters, strict=True)
        return tuple(stored(value, p.target.type, p.target.symbol.name) for value, p in pairs)
