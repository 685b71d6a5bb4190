"""What a layout is given and what it returns, and the curves that every layout draws."""

from collections.abc import Iterable, Sequence
from math import dist, sqrt
from typing import NamedTuple

Point = tuple[float, float]

ARROWHEAD = 9
MARGIN = 6
_CORNER = 9
_LOOP_HEIGHT = 17


class Box(NamedTuple):
    width: float
    height: float
    is_ellipse: bool = False
    position: Point | None = None

    def reach(self, down: float) -> float:
        """Return how far the outline is from the upright centre line, that far below the middle."""
        narrowing = sqrt(max(0, 1 - (2 * down / self.height) ** 2)) if self.is_ellipse else 1
        return self.width / 2 * narrowing

    def rise(self, across: float) -> float:
        """Return how far the outline is above the middle, that far from the upright centre line."""
        return Box(self.height, self.width, self.is_ellipse).reach(across)


class Arrow(NamedTuple):
    """`tail` and `head` are places in the list of boxes."""

    tail: int
    head: int
    label: Box = Box(0, 0)


class Route(NamedTuple):
    curve: list[Point]
    """A start, and then three points for each cubic Bézier segment. It ends at the base of the arrowhead."""
    tip: Point
    label: Point
    """The centre of the label."""

    @classmethod
    def along(cls, curve: Sequence[Point], label: Point) -> "Route":
        """Make a route from a curve that runs right up to the box, leaving room for the arrowhead."""
        tip = curve[-1]
        behind = next((point for point in reversed(curve) if dist(point, tip) > 0.5), (tip[0] - 1, tip[1]))
        base = towards(tip, behind, ARROWHEAD)
        handle = towards(tip, behind, max(ARROWHEAD + 1, dist(tip, curve[-2])))
        return cls([*curve[:-2], handle, base], tip, label)


class Layout(NamedTuple):
    width: float
    height: float
    centres: list[Point]
    routes: list[Route]


def towards(start: Point, end: Point, distance: float) -> Point:
    share = distance / (dist(start, end) or 1)
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


def straight(start: Point, end: Point) -> list[Point]:
    """Return the three points of a segment that goes straight to `end`."""
    third = dist(start, end) / 3
    return [towards(start, end, third), towards(end, start, third), end]


def rounded(corners: Sequence[Point]) -> list[Point]:
    """Return the segments that go from the first corner to the last, rounding those between."""
    segments, at = [], corners[0]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        radius = min(_CORNER, dist(before, corner) / 2, dist(corner, after) / 2)
        turned = towards(corner, after, radius)
        segments += [*straight(at, towards(corner, before, radius)), corner, corner, turned]
        at = turned
    return [*segments, *straight(at, corners[-1])]


def points_on(curve: Sequence[Point], spacing: float) -> Iterable[Point]:
    """Yield points along the curve, about `spacing` apart."""
    for at in range(0, len(curve) - 1, 3):
        a, b, c, d = curve[at : at + 4]
        count = 1 + int((dist(a, b) + dist(b, c) + dist(c, d)) / spacing)
        for step in range(count + 1):
            t, u = step / count, 1 - step / count
            p, q, r, s = u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t
            yield p * a[0] + q * b[0] + r * c[0] + s * d[0], p * a[1] + q * b[1] + r * c[1] + s * d[1]


class Loops:
    """A box's arrows to itself. They stand on top of it, and each one encloses the one before."""

    def __init__(self, box: Box, arrows: dict[int, Arrow]) -> None:
        self._routes: dict[int, Route] = {}
        half, top = 0.0, -box.height / 2
        for nested, (number, arrow) in enumerate(arrows.items()):
            foot = min(9 + 6 * nested, 0.42 * box.width)
            left, right = (-foot, -box.rise(foot)), (foot, -box.rise(foot))
            if nested:
                half, knee, top = half + 6, -box.height / 2 - _LOOP_HEIGHT + 6, top - 6
                curve = rounded([left, (-half, knee), (-half, top), (half, top), (half, knee), right])
            else:
                top -= _LOOP_HEIGHT
                curve = [(-foot - 9, top - 5), (foot + 9, top - 8), right]
            self._routes[number] = Route.along([left, *curve], (0, top - 2 - arrow.label.height / 2))
            half, top = max(half, 14, arrow.label.width / 2), top - 2 - arrow.label.height
        self.width, self.above = max(box.width, 2 * half), -top
        """The width of the box with its loops, and how far they reach above its middle."""

    def routes(self, centre: Point) -> dict[int, Route]:
        return {number: moved(route, centre) for number, route in self._routes.items()}


def loops_of(boxes: Sequence[Box], arrows: Sequence[Arrow]) -> list[Loops]:
    return [
        Loops(box, {number: arrow for number, arrow in enumerate(arrows) if arrow.tail == arrow.head == own})
        for own, box in enumerate(boxes)
    ]


def moved(route: Route, by: Point) -> Route:
    *curve, tip, label = ((x + by[0], y + by[1]) for x, y in (*route.curve, route.tip, route.label))
    return Route(curve, tip, label)


def framed(
    boxes: Sequence[Box], arrows: Sequence[Arrow], centres: Sequence[Point], routes: dict[int, Route]
) -> Layout:
    """Move everything to just inside the top left corner, and measure it."""
    sized = [*zip(centres, boxes, strict=True), *((r.label, arrows[n].label) for n, r in routes.items())]
    points = [(x + s * box.width / 2, y + s * box.height / 2) for (x, y), box in sized for s in (-1, 1)]
    points += [point for route in routes.values() for point in points_on(route.curve, 150)]
    xs, ys = zip(*points, strict=True)
    across, down = MARGIN - min(xs), MARGIN - min(ys)
    return Layout(
        max(xs) + across + MARGIN,
        max(ys) + down + MARGIN,
        [(x + across, y + down) for x, y in centres],
        [moved(routes[number], (across, down)) for number in range(len(arrows))],
    )
