"""A layout that reads from left to right, and that wraps into rows as text does."""

from collections.abc import Sequence
from itertools import pairwise

from deskit.views.layout.columns import Columns, Place
from deskit.views.layout.heights import set_heights
from deskit.views.layout.shapes import (
    ARROWHEAD,
    MARGIN,
    Arrow,
    Box,
    Layout,
    Point,
    Route,
    framed,
    loops_of,
    rounded,
    straight,
)

# A row is broken only where few arrows have to be carried round to the next one.
_MOST_ARROWS_CARRIED = 6
_TRACK = 7
_PORT_SPACING = 11
_WIDEST_GAP, _MOST_STRETCH = 110, 22


def lay_out(boxes: Sequence[Box], arrows: Sequence[Arrow], width: float) -> Layout:
    loops = loops_of(boxes, arrows)
    graph = Columns(boxes, arrows, loops)
    page = _Page(graph.columns, width - 2 * MARGIN)
    centres = [page.centre(place) for place in graph.boxes]
    routes = {}
    for own, centre in zip(loops, centres, strict=True):
        routes.update(own.routes(centre))
    for number, chain in graph.chains.items():
        place, curve = graph.label_place(number), page.curve(chain)
        x, y = page.centre(place)
        label = x, y + (place.below - place.above) / 2
        routes[number] = Route.along(curve[::-1] if place.is_backward else curve, label)
    return framed(boxes, arrows, centres, routes)


class _Page:
    """The columns, broken into rows. Arrows run level within a column, and bend in the gaps between."""

    def __init__(self, columns: list[list[Place]], width: float) -> None:
        self._columns = columns
        self._widths = [max((place.width for place in column), default=0) for column in columns]
        self._lefts: list[float] = []
        self._detours: dict[Place, tuple[float, float, float]] = {}
        """For an arrow that is carried to the next row: the x of its way down, the y of its way back, and
        the x of its second way down."""
        set_heights(columns)
        rows, top = self._rows(width), 0.0
        for row in rows:
            top = self._place_row(row, top, width if len(rows) == 1 else 0, is_last=row is rows[-1])

    def _gap(self, column: int) -> float:
        """Return the room after a column. A steeper bend gets more."""
        links = [(place, right) for place in self._columns[column] for right in place.right]
        has_head = any(
            left.box if left.is_backward or right.is_backward else right.box for left, right in links
        )
        drop = max((abs(left.y - right.y) for left, right in links), default=0)
        return min(_WIDEST_GAP, 4.5 + drop / 5) + (ARROWHEAD if has_head else 0)

    def _rows(self, width: float) -> list[range]:
        needs = [own + self._gap(column) for column, own in enumerate(self._widths)]
        count = len(needs)
        breaks = [end for end in range(2, count, 2) if len(self._columns[end - 1]) <= _MOST_ARROWS_CARRIED]

        def need(first: int, end: int) -> float:
            detours = 0 if end == count else 2 * _TRACK * len(self._columns[end - 1]) + 20
            return sum(needs[first:end]) + detours - 5

        # A tangle that cannot be broken sets the width, and what is beside it is not worth a row of its own.
        unbroken = max(need(*ends) for ends in pairwise([0, *breaks, count]))
        width = width if unbroken <= width else 1.5 * unbroken
        starts = [0]
        while starts[-1] < count:
            starts.append(
                max(end for end in [*breaks, count] if end > starts[-1] and need(starts[-1], end) <= width)
            )
        return [range(*ends) for ends in pairwise(starts)]

    def _place_row(self, row: range, top: float, width: float, is_last: bool) -> float:
        """Place a row under `top`, stretched towards `width`, and return where the next row may start."""
        columns = self._columns[row.start : row.stop]
        set_heights(columns)
        places = [place for column in columns for place in column]
        shift = top - min(place.y - place.above for place in places)
        for place in places:
            place.y += shift
        gaps = [*map(self._gap, row[:-1]), 0]
        spare = width - sum(gaps) - sum(self._widths[row.start : row.stop])
        x, stretch = 0.0, max(0, min(_MOST_STRETCH, spare / len(gaps)))
        for column, gap in zip(row, gaps, strict=True):
            self._lefts.append(x)
            x += self._widths[column] + gap + stretch
        bottom = max(place.y + place.below for place in places) + 6
        carried = [] if is_last else columns[-1]
        for inner, place in enumerate(reversed(carried), start=1):
            outer = len(carried) - inner
            self._detours[place] = x + _TRACK * inner, bottom + _TRACK * inner, -20 - _TRACK * outer
        return bottom + _TRACK * len(carried) + 10

    def centre(self, place: Place) -> Point:
        return self._lefts[place.column] + self._widths[place.column] / 2, place.y

    def curve(self, chain: Sequence[Place]) -> list[Point]:
        """Return the curve through an arrow's places, from its left end to its right."""
        curve = [self._port(chain[0], chain[1])]
        for left, right in pairwise(chain):
            start, end = self._side(left, right), self._side(right, left)
            if start != curve[-1]:
                curve += straight(curve[-1], start)
            if left in self._detours:
                down, back, down_again = self._detours[left]
                corners = [(down, start[1]), (down, back), (down_again, back), (down_again, end[1])]
                curve += rounded([start, *corners, end])
            else:
                leaves_box = start == curve[0]
                enters_box = bool(right.box) and end == self._port(right, left)
                curve += _bend(start, end, leaves_box, enters_box)
        last = self._port(chain[-1], chain[-2])
        return curve if last == curve[-1] else curve + straight(curve[-1], last)

    def _port(self, place: Place, neighbour: Place) -> Point:
        """Return where an arrow meets a box. The arrows on one side are spread out in their order."""
        assert place.box
        is_right = neighbour.column > place.column
        fan = sorted(place.right if is_right else place.left, key=lambda other: other.order)
        level = [at for at, other in enumerate(fan) if other.y == place.y]
        middle = level[0] if level else (len(fan) - 1) / 2
        spacing = min(_PORT_SPACING, 0.38 * place.box.height / max(middle, len(fan) - 1 - middle, 1))
        down = (fan.index(neighbour) - middle) * spacing
        x, y = self.centre(place)
        return x + place.box.reach(down) * (1 if is_right else -1), y + down

    def _side(self, place: Place, neighbour: Place) -> Point:
        """Return where an arrow may start to bend towards the neighbouring column."""
        width = self._widths[place.column]
        x = self._lefts[place.column] + (width if neighbour.column > place.column else 0)
        if not place.box:
            return x, place.y
        port = self._port(place, neighbour)
        # It stays level until it is clear of anything wider in the column.
        is_clear = width - place.box.width < 12 and place.above == place.below
        return port if is_clear or abs(neighbour.y - port[1]) < 1 else (x, port[1])


def _bend(start: Point, end: Point, leaves_box: bool, enters_box: bool) -> list[Point]:
    """Return a segment that is level at each end, except that it meets a box at a slant."""
    across, down = end[0] - start[0], end[1] - start[1]
    slant = max(-abs(across), min(abs(across), down)) * 0.55
    first = start[0] + across * 0.5, start[1] + (slant if leaves_box else 0)
    second = end[0] - across * 0.5, end[1] - (slant if enters_box else 0)
    return [first, second, end]
