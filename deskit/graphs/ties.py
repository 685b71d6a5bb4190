"""Which of an event graph's edges can have events pending for one and the same time."""

import ast
from collections import deque
from collections.abc import Iterator
from itertools import combinations

from deskit.graphs import effects
from deskit.graphs.conditions import exclusive
from deskit.graphs.model import EventGraph
from deskit.graphs.parts import Edge
from deskit.kernel.sources import Script
from deskit.kernel.variates import VARIATES
from deskit.language.parsing import parse_expression, parse_statements

_DISCRETE_VARIATES = ("poisson", "discrete")
_ROUNDERS = ("int", "round", "ceil", "floor")
_MOST_OFFSETS = 12

Offsets = set[float | None]
"""The times after some occurrence at which an edge's event can be due. None stands for any time."""


def tying_edges(model: EventGraph) -> set[tuple[int, int]]:
    """Pairs of positions in `model.edges`.

    Two pending events always descend from two edges of one occurrence. They can tie
    only if no delay on the way down from there is drawn from a continuous distribution.
    """
    outgoing: dict[str, list[int]] = {vertex.name: [] for vertex in model.vertices}
    smooth = _smooth_variables(model)
    for at, edge in enumerate(model.edges):
        if not edge.cancel and not (isinstance(edge.delay, str) and _is_smooth(edge.delay, smooth)):
            outgoing[edge.source].append(at)
    pairs: set[tuple[int, int]] = set()
    for siblings in outgoing.values():
        below = {at: _descendants(model, at, outgoing) for at in siblings} if len(siblings) > 1 else {}
        for left, right in combinations(siblings, 2):
            if not exclusive(model.edges[left].when, model.edges[right].when):
                pairs.update(_meeting(below[left], below[right]))
    return {pair for pair in pairs if not any(model.edges[at].preempts for at in pair)}


def _meeting(left: dict[int, Offsets], right: dict[int, Offsets]) -> Iterator[tuple[int, int]]:
    for a, first in left.items():
        for b, second in right.items():
            if None in first or None in second or first & second:
                yield min(a, b), max(a, b)


def _descendants(model: EventGraph, top: int, outgoing: dict[str, list[int]]) -> dict[int, Offsets]:
    found: dict[int, Offsets] = {}
    unexplored: deque[tuple[int, float | None]] = deque([(top, 0.0)])
    while unexplored:
        at, start = unexplored.popleft()
        offsets, delay = found.setdefault(at, set()), _fixed_delay(model, model.edges[at])
        offset = None if start is None or delay is None or len(offsets) >= _MOST_OFFSETS else start + delay
        if offset not in offsets:
            offsets.add(offset)
            unexplored += [(following, offset) for following in outgoing[model.edges[at].target]]
    return found


def _fixed_delay(model: EventGraph, edge: Edge) -> float | None:
    delay = 0 if edge.preempts or edge.is_immediate else model.settings.get(str(edge.delay), edge.delay)
    return None if isinstance(delay, str) else float(delay)


def _is_smooth(text: str, smooth: set[str]) -> bool:
    """Whether the value is continuously distributed, and so equal to no other."""
    return text != "*" and _varies_smoothly(parse_expression(text), smooth)


def _varies_smoothly(node: ast.AST, smooth: set[str]) -> bool:
    match node:
        case ast.Name(name):
            return name in smooth
        case ast.Subscript(value):
            return _varies_smoothly(value, smooth)
        case ast.Compare() | ast.BinOp(_, ast.FloorDiv(), _):
            return False
        case ast.IfExp(_, body, orelse):
            return _varies_smoothly(body, smooth) and _varies_smoothly(orelse, smooth)
        case ast.Call(ast.Name(name)) if name in (*_ROUNDERS, *_DISCRETE_VARIATES):
            return False
        case ast.Call(ast.Name(name)) if name in VARIATES:
            stream = effects.stream_of(node)
            return f"scripted {stream}" not in smooth
    return any(_varies_smoothly(child, smooth) for child in ast.iter_child_nodes(node))


def _smooth_variables(model: EventGraph) -> set[str]:
    """Variables that are given continuous draws, and a mark for each stream that is scripted instead."""
    smooth = {f"scripted {name}" for name, source in model.streams.items() if isinstance(source, Script)}
    statements = (
        node for v in model.vertices for top in parse_statements(v.changes) for node in ast.walk(top)
    )
    given = [(node.targets[0], node.value) for node in statements if isinstance(node, ast.Assign)]
    for edge in model.edges:
        passed = zip(model.vertex(edge.target).params, edge.args, strict=False)
        given += [(parse_expression(parameter), parse_expression(str(value))) for parameter, value in passed]
    size = -1
    while size < len(smooth):
        size = len(smooth)
        smooth |= {
            ast.unparse(target).split("[")[0] for target, value in given if _varies_smoothly(value, smooth)
        }
    return smooth
