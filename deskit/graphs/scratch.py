"""Telling the variables that hold a model's state from those that an event only works with."""

import ast
from collections import defaultdict
from collections.abc import Iterable, Sequence

from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.engine import Usage
from deskit.language.parsing import parse_expression, parse_statements

_STRONGEST_FIRST: tuple[Usage, ...] = ("accumulated", "carried", "parameter", "working")


def usages(vertices: Sequence[Vertex], edges: Sequence[Edge]) -> dict[str, Usage]:
    """Return how each name is used. One that is only ever assigned, or never mentioned, is left out."""
    reader = _Reader()
    texts: dict[str, list[object]] = defaultdict(list)
    for edge in edges:
        texts[edge.source] += [edge.when, edge.delay, edge.priority, *edge.args]
    for vertex in vertices:
        assigned: set[str] = set()
        for parameter in map(parse_expression, vertex.params):
            reader.assign(parameter, assigned)
        for name in assigned:
            reader.found[name].add("parameter")
        reader.block(parse_statements(vertex.changes), assigned)
        for text in texts[vertex.name]:
            if isinstance(text, str) and text not in ("", "*"):
                reader.read(parse_expression(text), assigned)
    return {name: min(found, key=_STRONGEST_FIRST.index) for name, found in reader.found.items()}


class _Reader:
    """`assigned` holds the names that are sure to have been given a value earlier in the same event."""

    def __init__(self) -> None:
        self.found: dict[str, set[Usage]] = defaultdict(set)

    def block(self, statements: Iterable[ast.stmt], assigned: set[str]) -> None:
        for statement in statements:
            match statement:
                case ast.If(test, body, orelse) | ast.For(_, test, body, orelse):
                    self.read(test, assigned)
                    either, other = set(assigned), set(assigned)
                    self.block(body, either)
                    self.block(orelse, other)
                    assigned |= either & other
                case ast.Assign([target], value):
                    self.read(value, assigned)
                    for name in (_names(target) & _names(value)) - assigned:
                        self.found[name].add("accumulated")
                    self.assign(target, assigned)
                case ast.AugAssign(target, _, value):
                    self.read(value, assigned)
                    if not isinstance(target, ast.Name):
                        self.read(target, assigned)
                    elif target.id not in assigned:
                        self.found[target.id].add("accumulated")
                case _:
                    self.read(statement, assigned)

    def assign(self, target: ast.expr, assigned: set[str]) -> None:
        for part in target.elts if isinstance(target, ast.Tuple) else [target]:
            if isinstance(part, ast.Name):
                assigned.add(part.id)
            else:
                self.read(part, assigned)

    def read(self, node: ast.AST, assigned: set[str]) -> None:
        for name in _names(node):
            self.found[name].add("working" if name in assigned else "carried")


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
