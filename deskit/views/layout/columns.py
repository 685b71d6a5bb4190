"""Sorting boxes and arrows into columns, in an order with few crossings (Sugiyama's method).

Boxes stand in the even columns. An arrow takes a place in every column that it passes, and its label is
part of one of those places, so no arrow ever needs to cross a box or a label.
"""

from __future__ import annotations

from bisect import bisect_right, insort
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from deskit.views.layout.shapes import Arrow, Box, Loops

_SWEEPS = 8


@dataclass(eq=False)
class Place:
    """Room in a column for a box, or for an arrow that passes through it at the height `y`."""

    column: int
    width: float = 0.0
    above: float = 0.0
    below: float = 0.0
    box: Box | None = None
    is_backward: bool = False
    left: list[Place] = field(default_factory=list)
    right: list[Place] = field(default_factory=list)
    order: int = 0
    y: float = 0.0


class Columns:
    def __init__(self, boxes: Sequence[Box], arrows: Sequence[Arrow], loops: Sequence[Loops]) -> None:
        ranks = _ranks(len(boxes), [arrow for arrow in arrows if arrow.tail != arrow.head])
        self.boxes = [
            Place(2 * rank, own.width, own.above, box.height / 2, box)
            for rank, box, own in zip(ranks, boxes, loops, strict=True)
        ]
        self.chains = {n: self._chain(arrow) for n, arrow in enumerate(arrows) if arrow.tail != arrow.head}
        """The places of each arrow from left to right, with the boxes at its ends."""
        self.columns: list[list[Place]] = [[] for _ in range(2 * max(ranks) + 1)]
        chains = sorted(self.chains.values(), key=lambda chain: chain[1].is_backward)
        for place in [*self.boxes, *(place for chain in chains for place in chain[1:-1])]:
            place.order = len(self.columns[place.column])
            self.columns[place.column].append(place)
        self._untangle()
        for number in self.chains:
            place, label = self.label_place(number), arrows[number].label
            place.width = label.width
            if label.height:
                # The label of a return arrow goes on the outside of the cycle.
                is_below = place.is_backward and place.order > 0
                place.above, place.below = (0, label.height + 3) if is_below else (label.height + 3, 0)

    def label_place(self, number: int) -> Place:
        """Return the place next to the arrow's tail, which is where a reader looks for its condition."""
        chain = self.chains[number]
        return chain[-2] if chain[1].is_backward else chain[1]

    def _chain(self, arrow: Arrow) -> list[Place]:
        tail, head = self.boxes[arrow.tail], self.boxes[arrow.head]
        is_backward = head.column < tail.column
        first, last = (head, tail) if is_backward else (tail, head)
        between = (Place(column, is_backward=is_backward) for column in range(first.column + 1, last.column))
        chain = [first, *between, last]
        for left, right in pairwise(chain):
            left.right.append(right)
            right.left.append(left)
        return chain

    def _untangle(self) -> None:
        """Sort each column by the mean order of its places' neighbours, and keep the best of a few sweeps."""
        best, fewest = self.columns, None
        for sweep in range(_SWEEPS):
            side = "right" if sweep % 2 else "left"
            for column in self.columns[:: -1 if sweep % 2 else 1]:
                _sort(column, side)
            crossings = sum(map(_crossings, self.columns))
            if fewest is None or crossings < fewest:
                best, fewest = [list(column) for column in self.columns], crossings
            if not crossings:
                break
        self.columns = best
        for column in best:
            _number(column)


def _sort(column: list[Place], side: str) -> None:
    """A place with no neighbour on that side stays where it is."""
    means = {p: sum(n.order for n in near) / len(near) for p in column if (near := getattr(p, side))}
    movable = iter(sorted(means, key=means.__getitem__))
    column[:] = [next(movable) if place in means else place for place in column]
    _number(column)


def _number(column: list[Place]) -> None:
    for order, place in enumerate(column):
        place.order = order


def _crossings(column: list[Place]) -> int:
    count, ends = 0, list[int]()
    for place in column:
        for end in sorted(neighbour.order for neighbour in place.right):
            count += len(ends) - bisect_right(ends, end)
            insort(ends, end)
    return count


def _ranks(count: int, arrows: Sequence[Arrow]) -> list[int]:
    """Number the boxes' columns, so that no arrow joins two boxes in one column."""
    targets: list[list[int]] = [[] for _ in range(count)]
    for arrow in arrows:
        targets[arrow.tail].append(arrow.head)
    in_order, compact = _in_order_of_flow(targets), _by_distance(targets)

    def length(ranks: list[int]) -> int:
        return sum(abs(ranks[arrow.tail] - ranks[arrow.head]) for arrow in arrows)

    # The order of flow reads best, but it draws a tangled graph out into a very long strip.
    return compact if length(in_order) > max(3 * len(arrows), 1.3 * length(compact)) else in_order


def _in_order_of_flow(targets: list[list[int]]) -> list[int]:
    """Put each box to the right of all that lead to it, leaving aside the arrows that close a cycle."""
    finished: dict[int, int] = {}
    seen: set[int] = set()

    def visit(box: int) -> None:
        if box not in seen:
            seen.add(box)
            for target in targets[box]:
                visit(target)
            finished[box] = len(finished)

    for box in range(len(targets)):
        visit(box)
    onward = [[t for t in own if finished[t] < finished[box]] for box, own in enumerate(targets)]
    ranks = [0] * len(targets)
    for box in reversed(finished):
        for target in onward[box]:
            ranks[target] = max(ranks[target], ranks[box] + 1)
    for box in set(range(len(targets))).difference(*onward):
        ranks[box] = min((ranks[target] for target in onward[box]), default=1) - 1
    return ranks


def _by_distance(targets: list[list[int]]) -> list[int]:
    """Put each box as near to the first as it can be."""
    neighbours = [
        [*own, *(other for other, theirs in enumerate(targets) if box in theirs)]
        for box, own in enumerate(targets)
    ]
    ranks: dict[int, int] = {}
    for first in range(len(targets)):
        queue = [(first, 0)]
        for box, rank in queue:
            if box not in ranks:
                taken = {ranks.get(neighbour) for neighbour in neighbours[box]}
                ranks[box] = next(free for free in range(rank, rank + len(targets)) if free not in taken)
                queue += [(neighbour, ranks[box] + 1) for neighbour in neighbours[box]]
    return [ranks[box] for box in range(len(targets))]
