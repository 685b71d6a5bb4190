"""An event graph, and the edits that make a new one from it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Self

from deskit.graphs import english
from deskit.graphs.checker import structural_findings
from deskit.graphs.condensing import condensed
from deskit.graphs.engine import GraphEngine
from deskit.graphs.lowering import Lowering
from deskit.graphs.parts import PREEMPT, Edge, Vertex, expressions
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, Problems, located, suggestion, unknown_name
from deskit.kernel.future import TIE_RULES
from deskit.kernel.perturbation import UNDISTURBED, Perturbation
from deskit.kernel.sources import Generator
from deskit.kernel.stopping import StopRule
from deskit.language.built_ins import Use
from deskit.language.declarations import constant, declare
from deskit.language.expressions import Checker
from deskit.language.findings import Findings
from deskit.language.listing import Listing
from deskit.language.loop.cache import Loops
from deskit.language.loop.writer import Purpose
from deskit.language.model import BaseModel, Expression, constants, expression
from deskit.language.positions import GivenPositions, Positions
from deskit.language.program import Program
from deskit.language.scope import Scope
from deskit.language.slips import Part
from deskit.language.tree import Group, Schedule

_DIALECTS = ("deskit", "sigma")


class EventGraph(BaseModel):
    """A model made of vertices and edges. The first vertex starts the run, with the arguments in `start`.

    `stop` holds the arguments that end a run which is given no stop rule, as in `{"until": 100}`.
    It is checked when it is built and never changes: every edit returns a new graph.
    """

    kind = "event graph"

    def __init__(
        self,
        name: str,
        settings: Mapping[str, Any] | None = None,
        state: Mapping[str, Any] | None = None,
        vertices: Sequence[Vertex] = (),
        edges: Sequence[Edge] = (),
        *,
        start: Expression | Sequence[Expression] = (),
        data: Mapping[str, Any] | None = None,
        ties: str = "fifo",
        seed: int = 1,
        stop: Mapping[str, Any] | None = None,
        streams: Mapping[str, Any] | None = None,
        generator: Generator | None = None,
        invariants: str | Sequence[str] = (),
        watch: str | Sequence[str] = (),
        notes: Mapping[str, str] | None = None,
        time_unit: str = "",
        description: str = "",
        positions: GivenPositions = None,
        dialect: str = "deskit",
    ) -> None:
        super().__init__(
            name, settings, seed, streams, generator, invariants, watch, notes, time_unit, description
        )
        self.state = frozen.Frozen(
            (key, _initial(key, v)) for key, v in frozen.mapping(state, "state").items()
        )
        self.vertices: tuple[Vertex, ...] = frozen.instances(vertices, Vertex, "vertices")
        self.edges: tuple[Edge, ...] = frozen.instances(edges, Edge, "edges")
        self.start = expressions(start, "the first vertex's arguments")
        self.data = constants(data, "Data")
        if ties not in TIE_RULES:
            raise ModelError(f"There is no tie rule called {ties}.{suggestion(ties, TIE_RULES)}")
        if dialect not in _DIALECTS:
            raise ModelError(f"There is no dialect called {dialect}.{suggestion(dialect, _DIALECTS)}")
        self.ties, self.dialect = ties, dialect
        self._scope, problems = declare(self.settings, self.data, self.state), Problems()
        lowering = Lowering(self._scope, problems, self.streams_that_end(), delay_first=dialect == "sigma")
        events, first = lowering.lower(self.vertices, self.edges, self.start)
        self.positions = Positions.of(positions, list(events))
        self._check_shared_parts(problems)
        with problems.at("The stop rule", "stop"):
            given = frozen.mapping(stop, "it").items()
            self.stop = frozen.Frozen(
                (key, expression(value, key)) for key, value in given if value is not None
            )
            self._check_stop_rule(self._scope)
        problems.raise_first()
        self._program = Program(self._scope, events, first, ties, self._invariants, self._scripted_streams())
        self._loops = Loops(self._program)
        self._warn_of_slips()

    def _written_parts(self) -> Iterator[Part]:
        for vertex, event in zip(self.vertices, self._program.events.values(), strict=True):
            yield Part(event.place, "changes", vertex.changes, Group(event.changes))
        for number, link in self._program.links.items():
            edge = self.edges[number]
            if link.condition:
                yield Part(link.place, "condition", edge.when, link.condition)
            for text, argument in zip(edge.args, link.action.arguments, strict=True):
                yield Part(link.place, "argument", str(text), argument)
            if isinstance(link.action, Schedule):
                yield Part(link.place, "time", str(edge.delay), link.action.delay)

    def findings(self, condensing: str | None = None) -> Findings:
        structural = structural_findings(self, condensing)
        return Findings(super().findings().warnings + structural.warnings, structural.hints)

    def _check_stop_rule(self, scope: Scope) -> None:
        rule = frozen.build(StopRule, self.stop)
        if rule.vertex is not None:
            self.vertex(rule.vertex)
        elif "occurrence" in self.stop:
            raise ModelError("occurrence counts a vertex, so give vertex too.")
        if rule.condition is not None:
            Checker(scope, Use.OBSERVATION).text(frozen.text(rule.condition, "the condition"))

    def new_engine(
        self, seed: int, replication: int, perturbation: Perturbation = UNDISTURBED
    ) -> GraphEngine:
        streams = self._open_streams(seed, replication, perturbation)
        return GraphEngine(self._program, self._loops, streams, self.watch if self.dialect == "sigma" else ())

    @property
    def program(self) -> Program:
        """The checked graph, from which its code is written."""
        return self._program

    def usual_watch(self) -> list[str]:
        return [name for name in self.state if self._program.scope.symbols[name].type in (int, float)][:4]

    def english(self) -> str:
        """The model in plain English."""
        return Listing(english.describe(self))

    def python(self, loop: bool = False) -> str:
        """The Python that the model is translated to: a function for each vertex.

        With `loop=True`, the same folded into the one loop that a long run uses, if the model has one.
        """
        if loop and (folded := self._loops.get(Purpose(tuple(dict.fromkeys(self.watch))))):
            return Listing(folded.source)
        return Listing("\n".join(self._program.plain.printer.lines).rstrip())

    def with_settings(self, settings: Mapping[str, Any] | None = None, /, **more: Any) -> Self:
        """As for any model. A parameter of the first vertex stands for the setting that feeds it."""
        feeds = {_spelling(p): str(text) for p, text in zip(self.vertices[0].params, self.start, strict=True)}
        changes = {**frozen.mapping(settings, "the settings"), **more}
        return super().with_settings(
            {feeds.get(_spelling(key), key): value for key, value in changes.items()}
        )

    def vertex(self, name: str) -> Vertex:
        by_name = {vertex.name: vertex for vertex in self.vertices}
        if name not in by_name:
            raise unknown_name(f"No vertex is named {name}.", name, by_name)
        return by_name[name]

    def edge(self, source: str, target: str, which: int | None = None) -> Edge:
        """Where several edges join the two vertices, `which` picks one, counting from 0."""
        return self.edges[self._edge_position(source, target, which)]

    def add_vertex(self, vertex: Vertex | str, /, *more: Any, **fields: Any) -> Self:
        """Takes a Vertex, or the arguments for one."""
        added = vertex if isinstance(vertex, Vertex) and not more and not fields else None
        return self.replace(vertices=[*self.vertices, added or Vertex(vertex, *more, **fields)])  # type: ignore[arg-type]

    def change_vertex(self, vertex: str, /, **fields: Any) -> Self:
        """Its edges follow a change of name."""
        old = self.vertex(vertex)
        new = old.replace(**fields)
        ends = {vertex: new.name}
        return self.replace(
            vertices=[new if other is old else other for other in self.vertices],
            positions=self.positions.renamed(vertex, new.name),
            stop={**self.stop, "vertex": new.name} if self.stop.get("vertex") == vertex else self.stop,
            edges=[
                edge.replace(
                    source=ends.get(edge.source, edge.source), target=ends.get(edge.target, edge.target)
                )
                for edge in self.edges
            ],
        )

    def remove_vertex(self, vertex: str) -> Self:
        """Its edges go with it."""
        old = self.vertex(vertex)
        return self.replace(
            vertices=[other for other in self.vertices if other is not old],
            edges=[edge for edge in self.edges if vertex not in (edge.source, edge.target)],
        )

    def add_edge(self, edge: Edge | str, /, *more: Any, **fields: Any) -> Self:
        """Takes an Edge, or the arguments for one. It acts after the source's other edges."""
        added = edge if isinstance(edge, Edge) and not more and not fields else None
        return self.replace(edges=[*self.edges, added or Edge(edge, *more, **fields)])  # type: ignore[arg-type]

    def change_edge(self, source: str, target: str, /, which: int | None = None, **fields: Any) -> Self:
        at = self._edge_position(source, target, which)
        return self.replace(edges=[*self.edges[:at], self.edges[at].replace(**fields), *self.edges[at + 1 :]])

    def remove_edge(self, source: str, target: str, which: int | None = None) -> Self:
        at = self._edge_position(source, target, which)
        return self.replace(edges=[*self.edges[:at], *self.edges[at + 1 :]])

    def preempt(self, source: str, target: str, which: int | None = None) -> Self:
        """Turn a zero delay into `*`, whether or not that keeps the model's behaviour."""
        edge = self.edge(source, target, which)
        if edge.cancel or not (edge.is_immediate or edge.preempts):
            reason = "cancels an event" if edge.cancel else f"has the delay {edge.delay}"
            raise ModelError(f"Only a zero delay can become `*`, and the edge {edge.label} {reason}.")
        return self.change_edge(source, target, which, delay=PREEMPT)

    def condense(self, vertex: str) -> Self:
        """Remove a vertex, copying its changes and its edges into each of its predecessors."""
        vertices, edges = condensed(self, vertex)
        return self.replace(vertices=vertices, edges=edges)

    def add_variable(self, name: str, initial: Any = 0) -> Self:
        if name in self.state:
            raise ModelError(f"There is already a variable named {name}. Use change_variable to change it.")
        return self.replace(state={**self.state, name: initial})

    def change_variable(self, name: str, initial: Any) -> Self:
        self._need_variable(name)
        return self.replace(state={**self.state, name: initial})

    def remove_variable(self, name: str) -> Self:
        """Refused while a vertex, an edge or an expression still uses it."""
        self._need_variable(name)
        with located(f"Cannot remove {name}"):
            return self.replace(
                state={key: value for key, value in self.state.items() if key != name},
                notes={key: note for key, note in self.notes.items() if key != name},
                watch=[text for text in self.watch if text != name],
            )

    def _need_variable(self, name: str) -> None:
        if name not in self.state:
            raise unknown_name(f"No variable is named {name}.", name, self.state)

    def _edge_position(self, source: str, target: str, which: int | None) -> int:
        self.vertex(source), self.vertex(target)
        found = [at for at, edge in enumerate(self.edges) if (edge.source, edge.target) == (source, target)]
        if not found:
            targets = ", ".join(edge.target for edge in self.edges if edge.source == source) or "nothing"
            raise ModelError(f"There is no edge {source} -> {target}. {source} leads to {targets}.")
        if which is None and len(found) == 1:
            return found[0]
        if which not in range(len(found)):
            raise ModelError(
                f"{len(found)} edge(s) go from {source} to {target}. "
                f"Pick one with which=, from 0 to {len(found) - 1}."
            )
        return found[which or 0]


def _spelling(parameter: str) -> str:
    """A[1, 2], A[1,2] and SIGMA's A[1;2] are one element."""
    return parameter.replace(" ", "").replace(";", ",")


def _initial(name: str, value: Any) -> Any:
    with located(f"Variable {name}"):
        return value.strip() if isinstance(value, str) else constant(value)
