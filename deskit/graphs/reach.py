"""Where an event graph's edges lead."""

from collections.abc import Iterable

from deskit.graphs.parts import Edge
from deskit.language.effects import Effects, any_of
from deskit.language.program import Program


def followed_from(vertex: str, edges: Iterable[Edge]) -> list[str]:
    """Return the vertex, and all that can be reached from it along these edges."""
    targets: dict[str, list[str]] = {}
    for edge in edges:
        targets.setdefault(edge.source, []).append(edge.target)
    found, seen = [vertex], {vertex}
    for name in found:
        fresh = [target for target in dict.fromkeys(targets.get(name, ())) if target not in seen]
        seen.update(fresh)
        found += fresh
    return found


def effects_from(program: Program, vertex: str, edges: Iterable[Edge]) -> Effects:
    """Return the effects of the vertex and of all that can be reached from it along these edges."""
    return any_of(program.events[name].effects for name in followed_from(vertex, edges))
