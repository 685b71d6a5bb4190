"""Pictures of random numbers: a distribution function being inverted, and a generator's lattice."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, pairwise, product
from math import cos, dist, radians, sin

from markupsafe import Markup

from deskit.views.svg.axes import Axes, Point, Scale, path, plot, text

Quantile = Callable[[float], float]

_WIDTH, _HEIGHT, _LEFT, _RIGHT = 460, 380, 50, 444
_CURVE_POINTS, _BINS, _MOST_RAYS = 1000, 30, 40


def inversion_plot(quantile: Quantile, chosen: float, uniforms: Sequence[float]) -> Markup:
    """Draw the distribution function, the way from `chosen` to its variate, and a histogram of the others."""
    shares = [(at + 0.5) / _CURVE_POINTS for at in range(_CURVE_POINTS)]
    curve = list(zip(map(quantile, shares), shares, strict=True))
    levels = sorted({level for level, _ in curve})
    is_discrete = len(levels) < _CURVE_POINTS / 5
    low, high = _support(quantile)
    x, y = axes = Axes(
        Scale([low, high], _LEFT, _RIGHT, 0.12 if is_discrete else 0.02), Scale([0, 1], 232, 12)
    )

    def way(u: float) -> str:
        return axes.stairs([(x.low, u), (quantile(u), 0)])

    drawn = [value for value in map(quantile, uniforms) if low <= value <= high]
    if is_discrete:
        outline = axes.stairs([(x.low, 0), *dict(curve).items(), (x.high, 1)])
        width = (x.high - x.low) * min(0.06, 1 / (1.5 * len(levels)))
        bars = Counter(value - width / 2 for value in drawn)
    else:
        outline = axes.line([(x.low, 0), *curve[::5], curve[-1], (x.high, 1)])
        width = (high - low) / _BINS
        bars = Counter(low + width * min(_BINS - 1, (value - low) // width) for value in drawn)
    tallest = max([*bars.values(), 5])
    below = Axes(x, Scale([0, tallest], 360, 274))
    ticks = x.ticks(7, least_gap=1 if all(isinstance(level, int) for level in levels) else 0)
    return plot(
        _WIDTH,
        _HEIGHT,
        "A distribution function, with the way from a uniform number to its variate",
        axes.frame("x, the variate", "U, and F(x)", ticks, y.marks((0, 0.25, 0.5, 0.75, 1))),
        below.frame("", "count", [], below.y.marks((0, tallest))),
        text(f"histogram of {len(uniforms):,} draws", (_LEFT + _RIGHT) / 2, _HEIGHT - 5, "middle"),
        path("rays", "".join(map(way, uniforms[-_MOST_RAYS:]))),
        path("curve", outline),
        path("chosen", f"{way(chosen)}m-4,-8l4,8l4,-8"),
        path(
            "bars", "".join(f"{below.stairs([(at, 0), (at, n), (at + width, 0)])}z" for at, n in bars.items())
        ),
    )


def _support(quantile: Quantile) -> tuple[float, float]:
    """Return the ends of the histogram. Where the distribution has an end, a bar must not reach past it."""
    low, high = quantile(0.003), quantile(0.997)
    lowest, highest, near = quantile(1e-12), quantile(1 - 1e-12), (high - low) / 10
    return lowest if low - lowest <= near else low, highest if highest - high <= near else high


def pairs_plot(numbers: Sequence[float]) -> Markup:
    x, y = axes = Axes(Scale([0, 1], 78, 402), Scale([0, 1], 336, 12))
    return plot(
        _WIDTH,
        _HEIGHT,
        "Each random number, plotted against the one before it",
        axes.frame("a number", "the next number", x.ticks(2), y.ticks(2)),
        path("axis", axes.stairs([(0, 1), (1, 0)])),
        _dots((x(u), y(v)) for u, v in pairwise(numbers)),
    )


def triples_plot(numbers: Sequence[float], turn: float, tilt: float) -> Markup:
    """The unit cube, turned about its upright axis and tilted towards the eye, both in degrees."""

    def place(*point: float) -> Point:
        across, up = projected(point, turn, tilt)
        return _WIDTH / 2 + 200 * across, _HEIGHT / 2 - 200 * up

    edges = (pair for pair in combinations(product((0, 1), repeat=3), 2) if dist(*pair) == 1)
    names = {"1st": (0.5, -0.14, -0.05), "2nd": (1.14, 0.5, -0.05), "3rd": (-0.09, -0.09, 0.5)}
    return plot(
        _WIDTH,
        _HEIGHT,
        "Each three successive random numbers, as a point in a cube",
        path(
            "axis", "".join("M{:.1f},{:.1f}L{:.1f},{:.1f}".format(*place(*a), *place(*b)) for a, b in edges)
        ),
        _dots(map(place, numbers, numbers[1:], numbers[2:])),
        *(text(name, place(*point)[0], place(*point)[1] + 4, "middle") for name, point in names.items()),
    )


def projected(point: Sequence[float], turn: float, tilt: float) -> Point:
    """Across and up from the cube's centre. With no perspective, a plane seen edge on is a line."""
    x, y, z = (coordinate - 0.5 for coordinate in point)
    a, b = radians(turn), radians(tilt)
    return x * cos(a) - y * sin(a), z * cos(b) + (x * sin(a) + y * cos(a)) * sin(b)


def _dots(points: Iterable[Point]) -> Markup:
    dots = dict.fromkeys(f"M{x:.1f},{y:.1f}h0" for x, y in points)
    return path("dots large" if len(dots) < 300 else "dots", "".join(dots))
