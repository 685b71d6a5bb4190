"""Which of an event graph's edges can have events pending for one and the same time."""

from collections import deque
from collections.abc import Iterator
from itertools import combinations

from deskit.graphs.conditions import exclusive
from deskit.language.program import Program
from deskit.language.python import constant_value
from deskit.language.scope import Symbol
from deskit.language.tree import Draw, Element, Invoke, Link, Node, Operation, Schedule, Update, Variable

_MOST_OFFSETS = 12

Offsets = set[float | None]
"""The times after some occurrence at which an edge's event can be due. None stands for any time."""
Outgoing = dict[str, list[tuple[Link, float | None]]]
"""Each event's links that can lead to a tie, each with its delay if that is fixed."""


def tying_edges(program: Program) -> set[tuple[int, int]]:
    """Return pairs of positions in the graph's edges.

    Two pending events always descend from two edges of one occurrence. They can tie
    only if no delay on the way down from there is drawn from a continuous distribution.
    """
    smooth, outgoing = _Smoothness(program), Outgoing()
    for name, event in program.events.items():
        outgoing[name] = []
        for link in event.links:
            if isinstance(link.action, Invoke):
                outgoing[name].append((link, 0))
            elif isinstance(link.action, Schedule) and not smooth.holds_for(link.action.delay):
                outgoing[name].append((link, constant_value(link.action.delay)))
    pairs: set[tuple[int, int]] = set()
    for siblings in (links for links in outgoing.values() if len(links) > 1):
        below = [(link.condition, _descendants(link, delay, outgoing)) for link, delay in siblings]
        for (first, left), (second, right) in combinations(below, 2):
            if not exclusive(first, second):
                pairs.update(_meeting(left, right))
    return {pair for pair in pairs if all(isinstance(program.links[at].action, Schedule) for at in pair)}


def _meeting(left: dict[int, Offsets], right: dict[int, Offsets]) -> Iterator[tuple[int, int]]:
    for a, first in left.items():
        for b, second in right.items():
            if None in first or None in second or first & second:
                yield min(a, b), max(a, b)


def _descendants(top: Link, top_delay: float | None, outgoing: Outgoing) -> dict[int, Offsets]:
    found: dict[int, Offsets] = {}
    unexplored: deque[tuple[Link, float | None, float | None]] = deque([(top, top_delay, 0.0)])
    while unexplored:
        link, delay, start = unexplored.popleft()
        offsets = found.setdefault(link.number, set())
        offset = None if start is None or delay is None or len(offsets) >= _MOST_OFFSETS else start + delay
        if offset not in offsets:
            offsets.add(offset)
            unexplored += [(*following, offset) for following in outgoing[link.action.event]]
    return found


class _Smoothness:
    """Finds the values that are continuously distributed, and so equal to no other."""

    def __init__(self, program: Program) -> None:
        self._scripted, self._variables = program.scripted, set[Symbol]()
        given = [node for node in program.assignments() if not isinstance(node, Update)]
        while more := {node.target.symbol for node in given if self.holds_for(node.value)} - self._variables:
            self._variables |= more

    def holds_for(self, node: Node) -> bool:
        match node:
            case Variable() | Element():
                return node.symbol in self._variables
            case Draw(variate, _, stream):
                return node.type is float and variate != "discrete" and stream not in self._scripted
            case Operation("if", [yes, _, no]):
                return self.holds_for(yes) and self.holds_for(no)
            case Operation(name, operands) if node.type not in (int, bool) and name not in ("//", "round"):
                return any(map(self.holds_for, operands))
        return False
