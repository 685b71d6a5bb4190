"""A layout that keeps the positions that the boxes were given, and finds a way for each arrow."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, product
from math import dist

from deskit.views.layout.shapes import Arrow, Box, Layout, Point, Route, framed, loops_of, points_on, towards

Cell = tuple[int, int]

_CELL = 6
_CLEARANCE = 22
_BENDS = (0, 26, -26, 55, -55, 95, -95, 150, -150)
_LABEL_PLACES = (0.5, 0.38, 0.62, 0.27, 0.73, 0.16, 0.84)
# The whole picture is spread out in turn by each of these, until no label is in the way of anything.
_SPREADS = (1, 1.25, 1.6, 2, 2.6)
_LARGEST_SPREAD, _LARGEST_SIDE = 8, 6000


def lay_out(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> Layout:
    points = _positions(boxes)
    least = _spread_that_separates(boxes, points)
    side = max(max(values) - min(values) for values in zip(*points, strict=True))
    least = min(least, _LARGEST_SIDE / (side or 1))
    attempts = []
    for spread in _SPREADS[: 2 if len(arrows) > 60 else None]:
        attempts.append(
            _Routing(boxes, arrows, [(x * least * spread, y * least * spread) for x, y in points])
        )
        if not attempts[-1].clashes:
            break
    best = min(attempts, key=lambda attempt: attempt.clashes)
    return framed(boxes, arrows, best.centres, best.routes)


def _positions(boxes: Sequence[Box]) -> list[Point]:
    """A box that has no position, or nearly the same as another, goes in a row underneath."""
    given = [box.position for box in boxes if box.position]
    x, y = min(x for x, _ in given), max(y for _, y in given) + 50 + max(box.height for box in boxes)
    points: list[Point] = []
    for box in boxes:
        if box.position and all(dist(box.position, other) > 1 for other in points):
            points.append(box.position)
        else:
            points.append((x + box.width / 2, y))
            x += box.width + 110
    return points


def _spread_that_separates(boxes: Sequence[Box], points: Sequence[Point]) -> float:
    spread = 1.0
    for (a, (ax, ay)), (b, (bx, by)) in combinations(zip(boxes, points, strict=True), 2):
        across = abs(ax - bx) / ((a.width + b.width) / 2 + _CLEARANCE)
        down = abs(ay - by) / ((a.height + b.height) / 2 + _CLEARANCE)
        spread = max(spread, 1 / max(across, down, 1 / _LARGEST_SPREAD))
    return spread


class _Routing:
    """Each arrow takes the clearest of a few arcs, and then each label the clearest place beside its arc."""

    def __init__(self, boxes: Sequence[Box], arrows: Sequence[Arrow], centres: list[Point]) -> None:
        self.centres, self.clashes = centres, 0
        self.routes: dict[int, Route] = {}
        self._boxes = boxes
        self._covered = {
            cell for box, centre in zip(boxes, centres, strict=True) for cell in _cells(centre, box)
        }
        self._crossed: Counter[Cell] = Counter()
        for loops, centre in zip(loops_of(boxes, arrows), centres, strict=True):
            self.routes.update(loops.routes(centre))
        for number, route in self.routes.items():
            self._take(_cells(route.label, arrows[number].label))
            self._crossed.update(_cells_on(route.curve))
        curves = {
            number: self._arc(arrow) for number, arrow in enumerate(arrows) if number not in self.routes
        }
        for number, curve in curves.items():
            self.routes[number] = Route.along(curve, self._label(curve, arrows[number].label))

    def _arc(self, arrow: Arrow) -> list[Point]:
        ends = {cell for end in arrow[:2] for cell in _cells(self.centres[end], self._boxes[end])}
        tried = []
        for bend in _BENDS:
            curve = self._bent(arrow, bend)
            cells = _cells_on(curve)
            shared = len(self._crossed.keys() & cells)
            blocked = len((cells & self._covered) - ends)
            tried.append((8 * blocked + 30 * shared / len(cells) + abs(bend) / 25, curve, cells))
            if not blocked and shared < len(cells) / 8:
                break
        _, curve, cells = min(tried, key=lambda attempt: attempt[0])
        self._crossed.update(cells)
        return curve

    def _bent(self, arrow: Arrow, bend: float) -> list[Point]:
        (ax, ay), (bx, by) = start, end = self.centres[arrow.tail], self.centres[arrow.head]
        out = 2 * bend / dist(start, end)
        apex = (ax + bx) / 2 + (by - ay) * out, (ay + by) / 2 - (bx - ax) * out
        start, end = (
            _outline(start, self._boxes[arrow.tail], apex),
            _outline(end, self._boxes[arrow.head], apex),
        )
        if not bend:
            apex = towards(start, end, dist(start, end) / 2)
        return [start, *(towards(point, apex, dist(point, apex) * 2 / 3) for point in (start, end)), end]

    def _label(self, curve: list[Point], label: Box) -> Point:
        points, tried = list(points_on(curve, 3)), []
        for share, side in product(_LABEL_PLACES, (1, -1)):
            at = int(share * (len(points) - 1))
            (x, y), (next_x, next_y) = points[at : at + 2]
            across, down = towards((0, 0), (next_y - y, x - next_x), side if next_x >= x else -side)
            away = (abs(across) * label.width + abs(down) * label.height) / 2 + _CELL
            centre = x + across * away, y + down * away
            cells = _cells(centre, label)
            tried.append((3 * len(cells & self._covered) + len(self._crossed.keys() & cells), centre, cells))
            if not tried[-1][0]:
                break
        _, centre, cells = min(tried, key=lambda attempt: attempt[0])
        self._take(cells)
        return centre

    def _take(self, cells: set[Cell]) -> None:
        self.clashes += bool(cells & self._covered or self._crossed.keys() & cells)
        self._covered |= cells


def _outline(centre: Point, box: Box, aim: Point) -> Point:
    """Return where the line from the centre towards `aim` leaves the box."""
    across, down = towards((0, 0), (aim[0] - centre[0], aim[1] - centre[1]), 1)
    shares = 2 * abs(across) / box.width, 2 * abs(down) / box.height
    return towards(centre, aim, 1 / ((dist(shares, (0, 0)) if box.is_ellipse else max(shares)) or 1))


def _cells(centre: Point, box: Box) -> set[Cell]:
    """Return the cells of a coarse grid whose middles are inside the box."""
    across, down = (
        range(round((middle - size / 2) / _CELL), round((middle + size / 2) / _CELL))
        for middle, size in zip(centre, box[:2], strict=True)
    )
    return set(product(across, down))


def _cells_on(curve: Sequence[Point]) -> set[Cell]:
    return {(int(x // _CELL), int(y // _CELL)) for x, y in points_on(curve, _CELL)}
