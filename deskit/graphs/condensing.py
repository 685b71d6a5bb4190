"""Merging a vertex into its predecessors."""

from __future__ import annotations

import ast
import re
from functools import partial
from math import inf
from textwrap import indent
from typing import TYPE_CHECKING

from deskit.graphs import effects
from deskit.graphs.conditions import exclusive
from deskit.graphs.effects import Effects
from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.errors import ModelError, located
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.language.model import Expression
from deskit.language.parsing import parse_expression, parse_statements

if TYPE_CHECKING:
    from deskit.graphs.model import EventGraph


def condensed(model: EventGraph, name: str) -> tuple[list[Vertex], list[Edge]]:
    vertex = model.vertex(name)
    with located(f"Cannot condense {name}"):
        _refuse_what_cannot_merge(model, vertex)
        while incoming := [at for at, edge in enumerate(model.edges) if edge.target == name]:
            model = _Merge(model, min(incoming, key=partial(_running_order, model))).result()
    return [v for v in model.vertices if v.name != name], [e for e in model.edges if e.source != name]


def _running_order(model: EventGraph, position: int) -> tuple[float, int]:
    """Where one event leads to the vertex twice, the copies go in the order in which they used to run."""
    edge = model.edges[position]
    if edge.preempts:
        return -inf, position
    priority = DEFAULT_PRIORITY if isinstance(edge.priority, str) else edge.priority
    return priority, position if model.ties == "fifo" else -position


def _refuse_what_cannot_merge(model: EventGraph, vertex: Vertex) -> None:
    incoming = [edge for edge in model.edges if edge.target == vertex.name]
    if vertex is model.vertices[0]:
        raise ModelError("it starts the run, and that has no predecessor.")
    if not incoming:
        raise ModelError("no edge leads to it. To be rid of it, use remove_vertex.")
    for edge in incoming:
        if edge.source == vertex.name and not edge.cancel:
            raise ModelError(
                "it is on a cycle of its own, so its changes would have to be copied without end."
            )
    for edge in incoming:
        if edge.cancel:
            raise ModelError(
                f"the edge {edge.label} cancels it, and only an event on the list can be cancelled."
            )
        if not (edge.is_immediate or edge.preempts):
            raise ModelError(
                f"the edge {edge.label} has a delay, so the two events happen at different times."
            )


class _Merge:
    """Copies a guest vertex into its host along one edge.

    The host's edges would have been worked out before the guest ran. Any part of
    them that the guest could disturb is therefore saved first, in a temporary.
    """

    def __init__(self, model: EventGraph, position: int) -> None:
        self.model, self.position, self.edge = model, position, model.edges[position]
        self.host, self.guest = model.vertex(self.edge.source), model.vertex(self.edge.target)
        self.own = {at: edge for at, edge in enumerate(model.edges) if edge.source == self.host.name}
        self.inherited = [edge for edge in model.edges if edge.source == self.guest.name]
        self.taken = set(model.program.temporaries[self.host.name])
        self.lines = [self.host.changes] if self.host.changes else []
        pairs = list(zip(self.guest.params, map(str, self.edge.args), strict=True))
        is_plain = all(parameter.isidentifier() for parameter, _ in pairs) and len(dict(pairs)) == len(pairs)
        self.passed = [(p, arg) for p, arg in pairs if not (is_plain and p == arg)]
        self.disturbed = effects.of_changes(self.guest.replace(params=[p for p, _ in self.passed])).changes
        self.disturbed |= effects.of_expressions([*self.edge.args, *(e.when for e in self.inherited)]).writes

    def result(self) -> EventGraph:
        self._refuse_to_overtake_a_call()
        own = self._saved_edges()
        edge = own[self.position]
        types = self.model.program.temporaries[self.guest.name]
        renamed = {old: self._fresh(old) for old in types}
        body = [
            f"{parameter} = {value}" for (parameter, _), value in zip(self.passed, edge.args, strict=True)
        ]
        body += [_renamed(self.guest.changes, renamed, statements=True)] if self.guest.changes else []
        inherited = [self._inherit(other, edge.when, renamed) for other in self.inherited]
        if edge.when and body:
            # A temporary must have a value for the edges whichever way the `if` goes.
            self.lines += [f"{renamed[old]} = {kind(0)}" for old, kind in types.items() if inherited]
            body = [f"if {edge.when}:", indent("\n".join(body), "    ")]
        host = self.host.replace(changes="\n".join(self.lines + body))
        place = self.position if self.edge.preempts else max(own)
        edges = []
        for at, other in enumerate(self.model.edges):
            edges += [own.get(at, other)] * (at != self.position) + inherited * (at == place)
        return self.model.replace(
            vertices=[host if v is self.host else v for v in self.model.vertices], edges=edges
        )

    def _precedes(self, at: int) -> bool:
        """Whether the host's edge at this position acts before the guest runs."""
        return at <= self.position or not self.edge.preempts

    def _refuse_to_overtake_a_call(self) -> None:
        model = self.model
        by_vertex = {vertex.name: effects.of_vertex(vertex, model.edges) for vertex in model.vertices}
        moved = Effects()
        moved.include(by_vertex[self.guest.name])
        moved.reads |= effects.of_expressions(self.edge.args).reads
        for edge in self.own.values():
            # What is saved in a temporary is worked out ahead of the call too.
            if (
                used := effects.of_expressions([*edge.args, edge.delay, edge.priority])
            ).reads & self.disturbed:
                moved.reads |= used.reads
        for at, edge in self.own.items():
            if edge.preempts and at != self.position and self._precedes(at):
                calls = [other for other in model.edges if other.preempts]
                called = effects.combined(effects.followed_from(edge.target, calls), by_vertex)
                shared = sorted(called.clashes(moved) | called.overwrites(moved))
                if shared and not exclusive(edge.when, self.edge.when):
                    raise ModelError(
                        f"{self.host.name} first runs {edge.target} with `*`, and the order matters to "
                        f"{shared[0]}. Condense {edge.target} first."
                    )

    def _saved_edges(self) -> dict[int, Edge]:
        # The merged edge's arguments are those that really need assigning.
        own = {**self.own, self.position: self.edge.replace(args=[value for _, value in self.passed])}
        early = {at: [*e.args, e.delay, e.priority] if self._precedes(at) else [] for at, e in own.items()}
        used = [effects.of_expressions([part]) for at, e in own.items() for part in (e.when, *early[at])]
        if any(part.writes and part.reads & self.disturbed for part in used) or self._draws(self.edge.when):
            # Once one draw is moved forward they all are, to keep their order.
            self.disturbed = self.disturbed.union(*(part.writes for part in used))
        guards = {at: edge.when for at, edge in own.items()}
        for at, edge in own.items():
            is_guard = at == self.position and not self.inherited and not self._draws(edge.when)
            must_save = self._is_disturbed(edge.when) or (
                self._draws(edge.when) and any(map(self._is_disturbed, early[at]))
            )
            if edge.when and must_save and not is_guard:
                guards[at] = self._save(f"_to_{edge.target}", edge.when)
        for at, edge in own.items():
            own[at] = edge = edge.replace(when=guards[at])
            if at == self.position and len(edge.args) < 2 and not any(map(self._draws, edge.args)):
                continue
            if self._precedes(at):
                *args, delay, priority = (self._kept(part, edge) for part in early[at])
                own[at] = edge.replace(args=args, delay=delay, priority=priority)
        return own

    def _kept(self, part: Expression, edge: Edge) -> Expression:
        if not self._is_disturbed(part):
            return part
        streams = {name.removeprefix("the stream ") for name in effects.of_expressions([part]).writes}
        if streams & self.model.streams_that_end():
            raise ModelError(
                f"a delay on {edge.label} draws from a script that ends, so it cannot be saved first."
            )
        if str(part).isidentifier():
            return self._save(f"_{part}", str(part))
        return self._save("_saved", f"({part}) if ({edge.when}) else 0" if edge.when else str(part))

    def _is_disturbed(self, part: Expression) -> bool:
        return bool(effects.of_expressions([part]).reads & self.disturbed)

    def _draws(self, part: Expression) -> bool:
        return bool(effects.of_expressions([part]).writes)

    def _save(self, wanted: str, expression: str) -> str:
        name = self._fresh(wanted)
        self.lines.append(f"{name} = {ast.unparse(parse_expression(expression))}")
        return name

    def _fresh(self, wanted: str) -> str:
        stem = "_" + re.sub(r"\W", "_", wanted, flags=re.ASCII).lstrip("_").lower()
        name = next(
            n for n in (stem, *(f"{stem}{k}" for k in range(2, len(self.taken) + 3))) if n not in self.taken
        )
        self.taken.add(name)
        return name

    def _inherit(self, edge: Edge, guard: str, names: dict[str, str]) -> Edge:
        def renamed(part: Expression) -> Expression:
            return _renamed(part, names) if isinstance(part, str) and part not in ("", "*") else part

        conditions = [
            f"({ast.unparse(parse_expression(str(condition)))})"
            for condition in (guard, renamed(edge.when))
            if condition
        ]
        return edge.replace(
            source=self.host.name,
            when=ast.unparse(parse_expression(" and ".join(conditions))) if conditions else "",
            args=list(map(renamed, edge.args)),
            delay=renamed(edge.delay),
            priority=renamed(edge.priority),
        )


def _renamed(text: str, names: dict[str, str], statements: bool = False) -> str:
    trees: list[ast.AST] = [*parse_statements(text)] if statements else [parse_expression(text)]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Call) and (stream := effects.unnamed_stream(node)):
            # The call's text is its stream's name, which renaming a temporary must not change.
            if any(isinstance(n, ast.Name) and names.get(n.id, n.id) != n.id for n in ast.walk(node)):
                node.keywords.append(ast.keyword("stream", ast.Constant(stream)))
        elif isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return "\n".join(map(ast.unparse, trees))
