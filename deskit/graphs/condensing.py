"""Merging a vertex into its predecessors."""

from __future__ import annotations

import ast
import re
from collections import defaultdict
from functools import partial
from math import inf
from textwrap import indent
from typing import TYPE_CHECKING, Any

from deskit.graphs.conditions import exclusive
from deskit.graphs.parts import Edge, Vertex
from deskit.graphs.reach import effects_from
from deskit.kernel.errors import ModelError, located
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.kernel.variates import VARIATES
from deskit.language import effects
from deskit.language.calls import name_of
from deskit.language.effects import Effects, any_of
from deskit.language.model import Expression
from deskit.language.parsing import parse_expression, parse_statements
from deskit.language.tree import Event, effects_of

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
        host, guest = model.program.events[self.host.name], model.program.events[self.guest.name]
        self.taken, self.guest_temporaries = set(_temporaries(host)), _temporaries(guest)
        self._effects: dict[Expression, Effects] = defaultdict(Effects)
        """Those of each text on the host's edges. A temporary that is made here has none."""
        for link in host.links:
            edge = model.edges[link.number]
            texts = [edge.when, *edge.args, edge.delay, edge.priority]
            nodes = [link.condition, *link.action.children]
            self._effects.update((text, effects_of([node])) for text, node in zip(texts, nodes, strict=False))
        self.lines = [self.host.changes] if self.host.changes else []
        pairs = list(zip(self.guest.params, map(str, self.edge.args), strict=True))
        is_plain = all(parameter.isidentifier() for parameter, _ in pairs) and len(dict(pairs)) == len(pairs)
        self.passed = [(p, arg) for p, arg in pairs if not (is_plain and p == arg)]
        assigned = [node for node, pair in zip(guest.parameters, pairs, strict=True) if pair in self.passed]
        tests = [*model.program.links[position].action.arguments, *(link.condition for link in guest.links)]
        self.disturbed = effects_of([*assigned, *guest.changes, *tests]).changes

    def result(self) -> EventGraph:
        self._refuse_to_overtake_a_call()
        own = self._saved_edges()
        edge = own[self.position]
        types = self.guest_temporaries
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
            if at != self.position:
                edges.append(own.get(at, other))
            if at == place:
                edges += inherited
        return self.model.replace(
            vertices=[host if v is self.host else v for v in self.model.vertices], edges=edges
        )

    def _precedes(self, at: int) -> bool:
        """Whether the host's edge at this position acts before the guest runs."""
        return at <= self.position or not self.edge.preempts

    def _refuse_to_overtake_a_call(self) -> None:
        program, link = self.model.program, self.model.program.links[self.position]
        # What is saved in a temporary is worked out ahead of the call too.
        used = [effects_of(program.links[at].action.children).reads for at in self.own]
        saved = [Effects(reads) for reads in used if reads & self.disturbed]
        moved = any_of([program.events[self.guest.name].effects, Effects(link.action.effects.reads), *saved])
        calls = [edge for edge in self.model.edges if edge.preempts]
        for at, edge in self.own.items():
            if edge.preempts and at != self.position and self._precedes(at):
                called = effects_from(program, edge.target, calls)
                shared = sorted(called.clashes(moved) | called.overwrites(moved))
                if shared and not exclusive(program.links[at].condition, link.condition):
                    raise ModelError(
                        f"{self.host.name} first runs {edge.target} with `*`, and the order matters to "
                        f"{shared[0]}. Condense {edge.target} first."
                    )

    def _saved_edges(self) -> dict[int, Edge]:
        # The merged edge's arguments are those that really need assigning.
        own = {**self.own, self.position: self.edge.replace(args=[value for _, value in self.passed])}
        early = {at: [*e.args, e.delay, e.priority] if self._precedes(at) else [] for at, e in own.items()}
        used = [self._effects[part] for at, e in own.items() for part in (e.when, *early[at])]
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
                # They are saved in the order in which the edge would have worked them out.
                first = self._kept(edge.delay, edge) if self.model.dialect == "sigma" else None
                args = [self._kept(part, edge) for part in edge.args]
                delay = self._kept(edge.delay, edge) if first is None else first
                priority = self._kept(edge.priority, edge)
                own[at] = edge.replace(args=args, delay=delay, priority=priority)
        return own

    def _kept(self, part: Expression, edge: Edge) -> Expression:
        if not self._is_disturbed(part):
            return part
        if self._effects[part].writes & set(map(effects.stream, self.model.streams_that_end())):
            raise ModelError(
                f"a delay on {edge.label} draws from a script that ends, so it cannot be saved first."
            )
        if str(part).isidentifier():
            return self._save(f"_{part}", str(part))
        return self._save("_saved", f"({part}) if ({edge.when}) else 0" if edge.when else str(part))

    def _is_disturbed(self, part: Expression) -> bool:
        return bool(self._effects[part].reads & self.disturbed)

    def _draws(self, part: Expression) -> bool:
        return bool(self._effects[part].writes)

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


def _temporaries(event: Event) -> dict[str, Any]:
    """Return the type of each temporary that the user wrote."""
    symbols = (symbol for statement in event.changes for symbol in statement.symbols())
    return {s.name: s.type for s in symbols if s.role == "temporary" and not s.name.startswith("__")}


def _renamed(text: str, names: dict[str, str], statements: bool = False) -> str:
    trees: list[ast.AST] = [*parse_statements(text)] if statements else [parse_expression(text)]
    for node in (node for tree in trees for node in ast.walk(tree)):
        if (
            isinstance(node, ast.Call)
            and name_of(node) in VARIATES
            and all(k.arg != "stream" for k in node.keywords)
        ):
            # The call's text is its stream's name, which renaming a temporary must not change.
            if any(isinstance(n, ast.Name) and names.get(n.id, n.id) != n.id for n in ast.walk(node)):
                node.keywords.append(ast.keyword("stream", ast.Constant(ast.unparse(node))))
        elif isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
    return "\n".join(map(ast.unparse, trees))
