"""Translating an event graph into Python: one function for each vertex.

The translation is made in two versions from the same code. The second also
tells `note` what it is doing, which is how a step gets its story.
"""

import re
from collections.abc import Sequence
from functools import cached_property
from types import CodeType
from typing import NamedTuple

from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.errors import ModelError, located, shortened, unknown_name
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.language.expressions import Translator, Use
from deskit.language.model import Expression
from deskit.language.parsing import parse_expression
from deskit.language.scope import Scope
from deskit.language.statements import ChangeTranslator, Line, Target
from deskit.language.types import Number
from deskit.language.workspace import compiled


class Version(NamedTuple):
    source: str
    code: CodeType
    functions: dict[str, str]
    """Each vertex's function, by the vertex's name."""
    origins: list[tuple[str, str]]
    """For each line, the vertex or edge that it came from, and the model's own text."""


class Program:
    """Checks a graph, and holds its translation."""

    def __init__(
        self,
        scope: Scope,
        vertices: Sequence[Vertex],
        edges: Sequence[Edge],
        start: Sequence[Expression],
        streams_that_end: set[str],
        scripted: set[str],
    ) -> None:
        self.scope, self.vertices, self.edges = scope, vertices, edges
        self._streams_that_end, self.scripted = streams_that_end, scripted
        self._locals: dict[str, str] = {}
        self._parameters: dict[str, list[Target]] = {}
        self.temporaries: dict[str, dict[str, Number]] = {}
        self._outgoing: dict[str, dict[int, Edge]] = {}
        self._read_vertices()
        self._read_edges()
        with located(f"The first vertex, {vertices[0].name}, takes its arguments from start="):
            self.start = self._arguments(Translator(scope, Use.CONSTANT), start, vertices[0].name)
        self.plain = self._translate(record=False)

    @cached_property
    def recording(self) -> Version:
        return self._translate(record=True)

    def _read_vertices(self) -> None:
        if not self.vertices:
            raise ModelError("An event graph needs at least one vertex: the first one starts the run.")
        for vertex in self.vertices:
            if vertex.name in self._parameters:
                raise ModelError(f"Two vertices are named {vertex.name}.")
            with located(f"Vertex {vertex.name}"):
                translator = ChangeTranslator(self.scope, record=False)
                self._parameters[vertex.name] = [translator.parameter(text, "") for text in vertex.params]
            self._outgoing[vertex.name] = {}

    def _read_edges(self) -> None:
        for number, edge in enumerate(self.edges):
            for end in (edge.source, edge.target):
                if end not in self._outgoing:
                    with located(f"Edge {edge.label}"):
                        raise unknown_name(f"no vertex is named {end}.", end, self._outgoing)
            self._outgoing[edge.source][number] = edge

    def _translate(self, record: bool) -> Version:
        prefix = "recorded_" if record else ""
        functions = {v.name: self.scope.fresh(prefix + _identifier(v.name)) for v in self.vertices}
        lines = [line for vertex in self.vertices for line in self._function(vertex, functions, record)]
        source = "\n".join("    " * line.depth + line.python for _, line in lines).rstrip()
        origins = [(place, line.source) for place, line in lines]
        return Version(source, compiled(source, f"<{prefix}event graph>", "exec"), functions, origins)

    def _function(self, vertex: Vertex, functions: dict[str, str], record: bool) -> list[tuple[str, Line]]:
        place, outgoing = f"Vertex {vertex.name}", self._outgoing[vertex.name]
        t = ChangeTranslator(self.scope, record)
        arguments = [self._local(f"arg{position + 1}") for position in range(len(vertex.params))]
        with located(place):
            for text, argument in zip(vertex.params, arguments, strict=True):
                t.parameter(text, argument)
            if record and arguments:
                t.lines.append(Line(0, "note.passed()"))
            t.changes(vertex.changes)
        t.use, self.temporaries[vertex.name] = Use.EDGE, t.temporaries
        body = [(place, Line(0, f"global {', '.join(t.globals)}"))] if t.globals else []
        if record:
            body.append((place, Line(0, f"note.begin({vertex.name!r}, {_tuple(arguments)})")))
        body += [(place, line) for line in t.lines]

        # Every condition is tested before any edge acts.
        flags: dict[int, str] = {}
        for number, edge in outgoing.items():
            if edge.when:
                twins = sum(outgoing[earlier].target == edge.target for earlier in flags)
                flags[number] = self._local(f"to_{_identifier(edge.target)}", twins)
                with located(f"Edge {edge.label}"):
                    test = t.condition(parse_expression(edge.when), record)
                test = f"note.test({number}, {test})" if record else test
                body.append((f"Edge {edge.label}", Line(0, f"{flags[number]} = {test}", edge.when)))
        for number, edge in outgoing.items():
            with located(f"Edge {edge.label}"):
                action = [Line(0, f"note.follow({number})")] if record else []
                action += self._action(t, edge, functions)
            if number in flags:
                action = [Line(0, f"if {flags[number]}:"), *_indented(action)]
            body += [(f"Edge {edge.label}", line) for line in action]

        if record or not body:
            body.append((place, Line(0, "note.end()" if record else "pass")))
        comment = f"  # {_one_line(vertex.description)}" if vertex.description else ""
        heading = Line(0, f"def {functions[vertex.name]}({', '.join(arguments)}):{comment}")
        indented = [(origin, line._replace(depth=line.depth + 1)) for origin, line in body]
        return [(place, heading), *indented, (place, Line(0, ""))]

    def _action(self, t: Translator, edge: Edge, functions: dict[str, str]) -> list[Line]:
        written = ", ".join(
            str(part) for part in (*edge.args, edge.delay, edge.priority) if isinstance(part, str)
        )
        given = [] if edge.cancel and not edge.args else self._arguments(t, edge.args, edge.target)
        args = f", args={_tuple(given)}" if given else ""
        if edge.cancel:
            every = ", every=True" if edge.cancel == "all" else ""
            return [Line(0, f"sim.cancel({edge.target!r}{args}{every})", written)]
        if edge.preempts:
            call = Line(1, f"{functions[edge.target]}({', '.join(given)})", written.removesuffix(", *"))
            return [Line(0, f"with sim.preempting({edge.target!r}):"), call]
        t.drawn.clear()
        delay = t.text(edge.delay).plain().text
        may_end = self._streams_that_end.intersection(t.drawn)
        rank = t.text(edge.priority).plain().text
        priority = "" if rank == str(DEFAULT_PRIORITY) else f", priority={rank}"
        if not may_end:
            wait = "" if delay == "0" else f", delay={delay}"
            return [Line(0, f"sim.schedule({edge.target!r}{args}{wait}{priority})", written)]
        values, wait = self._local("args"), self._local("delay")
        return [
            Line(0, f"{values} = {_tuple(given)}", written),
            Line(0, "try:"),
            Line(1, f"{wait} = {delay}", written),
            Line(0, "except RanOut:"),
            Line(1, "pass  # the script has ended, so nothing is scheduled"),
            Line(0, "else:"),
            Line(1, f"sim.schedule({edge.target!r}, args={values}, delay={wait}{priority})", written),
        ]

    def _arguments(self, t: Translator, args: Sequence[Expression], target: str) -> list[str]:
        parameters = self._parameters[target]
        if len(args) != len(parameters):
            names = ", ".join(parameter.python for parameter in parameters)
            takes = f"{len(parameters)} argument(s), for {names}" if parameters else "no arguments"
            raise ModelError(f"{target} takes {takes}, but is given {len(args)}.")
        return [t.text(arg).stored(p.type, p.name) for arg, p in zip(args, parameters, strict=True)]

    def _local(self, wanted: str, twin: int = 0) -> str:
        """A name for a local variable, which every function may use."""
        key = f"{wanted}/{twin}"
        if key not in self._locals:
            self._locals[key] = self.scope.fresh(wanted)
        return self._locals[key]


def _identifier(name: str) -> str:
    word = re.sub(r"\W", "_", name, flags=re.ASCII)
    return word if word[0].isalpha() else f"event_{word}"


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in shortened(text))


def _tuple(items: Sequence[str]) -> str:
    return f"({items[0]},)" if len(items) == 1 else f"({', '.join(items)})"


def _indented(lines: list[Line]) -> list[Line]:
    return [line._replace(depth=line.depth + 1) for line in lines]
