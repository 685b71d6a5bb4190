"""Pictures of random numbers: a distribution function being inverted, and a generator's lattice."""

from base64 import b64encode
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, pairwise, product
from math import cos, dist, radians, sin
from pathlib import Path

from markupsafe import Markup

from deskit.views.markup import tag

PLOT_CSS = (Path(__file__).parents[1] / "random_plots.css").read_text(encoding="utf-8")
_COLOURS = (Path(__file__).parents[1] / "standalone.css").read_text(encoding="utf-8")

Point = tuple[float, float]
_WIDTH, _HEIGHT = 460, 380
_LEFT, _RIGHT, _TOP, _AXIS, _BARS, _FLOOR = 50, 444, 12, 232, 272, 360
_CURVE_POINTS, _BINS, _MOST_RAYS = 1000, 30, 40


def inversion_plot(quantile: Callable[[float], float], chosen: float, uniforms: Sequence[float]) -> Markup:
    """The distribution function, the way from `chosen` to its variate, and a histogram of the others'."""
    from matplotlib.ticker import MaxNLocator

    shares = [(at + 0.5) / _CURVE_POINTS for at in range(_CURVE_POINTS)]
    curve, drawn = list(map(quantile, shares)), list(map(quantile, uniforms))
    levels = sorted(set(curve))
    is_discrete = len(levels) < _CURVE_POINTS / 5
    low, high = quantile(0.003), quantile(0.997)
    margin = (high - low) * (0.12 if is_discrete else 0.02) or 1
    low, high = low - margin, high + margin

    def across(x: float) -> float:
        return _LEFT + (_RIGHT - _LEFT) * min(max((x - low) / (high - low), 0), 1)

    def up(u: float) -> float:
        return _AXIS - (_AXIS - _TOP) * u

    def way(u: float) -> str:
        return f"M{_LEFT},{up(u):.1f}H{across(quantile(u)):.1f}V{_AXIS}"

    corners = [(across(x), up(u)) for x, u in zip(curve, shares, strict=True)]
    if is_discrete:
        firsts = [curve.index(level) for level in levels]
        outline = "".join(f"V{corners[at][1]:.1f}H{corners[at][0]:.1f}" for at in firsts) + f"V{_TOP}"
        bar = min(24, (_RIGHT - _LEFT) / (1.5 * len(levels)))
    else:
        outline = "".join(f"L{x:.1f},{y:.1f}" for x, y in [*corners[::5], corners[-1]])
        bar = (_RIGHT - _LEFT) / _BINS
    places = [across(x) for x in drawn if low < x < high]
    bars = Counter(round(x - (bar / 2 if is_discrete else (x - _LEFT) % bar), 1) for x in places)
    tallest = max([*bars.values(), 5])
    is_whole = all(isinstance(level, int) for level in levels)
    ticks = [x for x in MaxNLocator(7, integer=is_whole).tick_values(low, high) if low <= x <= high]
    return _picture(
        "A distribution function, with the way from a uniform number to its variate",
        _path("axis", f"M{_LEFT},{_TOP}V{_AXIS}H{_RIGHT}M{_LEFT},{_FLOOR}H{_RIGHT}"),
        *(tag("text", f"{u:g}", cls="end", x=_LEFT - 8, y=up(u) + 4) for u in (0, 0.25, 0.5, 0.75, 1)),
        *(tag("text", f"{x:.6g}", x=across(float(x)), y=_AXIS + 16) for x in ticks),
        tag("text", "U, and F(x)", transform=f"translate(11 {up(0.5)}) rotate(-90)"),
        tag("text", "x, the variate", x=(_LEFT + _RIGHT) / 2, y=_AXIS + 32),
        tag("text", "count", transform=f"translate(11 {(_BARS + _FLOOR) / 2}) rotate(-90)"),
        tag("text", tallest, cls="end", x=_LEFT - 8, y=_BARS + 8),
        tag("text", 0, cls="end", x=_LEFT - 8, y=_FLOOR + 4),
        tag("text", f"histogram of {len(drawn):,} draws", x=(_LEFT + _RIGHT) / 2, y=_FLOOR + 15),
        _path("rays", "".join(map(way, uniforms[-_MOST_RAYS:]))),
        _path("curve", f"M{_LEFT},{_AXIS}{outline}H{_RIGHT}"),
        _path("chosen", f"{way(chosen)}m-4,-8l4,8l4,-8"),
        _path(
            "bars",
            "".join(
                f"M{x},{_FLOOR}v{(_BARS - _FLOOR) * count / tallest:.1f}h{bar:.1f}V{_FLOOR}z"
                for x, count in bars.items()
            ),
        ),
    )


def pairs_plot(numbers: Sequence[float]) -> Markup:
    side, left, top = 324, 78, 12
    return _picture(
        "Each random number, plotted against the one before it",
        _path("axis", f"M{left},{top}h{side}v{side}h-{side}z"),
        *(tag("text", f"{u:g}", x=left + side * u, y=top + side + 17) for u in (0, 0.5, 1)),
        *(tag("text", f"{u:g}", cls="end", x=left - 8, y=top + side * (1 - u) + 4) for u in (0, 0.5, 1)),
        tag("text", "a number", x=left + side / 2, y=_HEIGHT - 9),
        tag("text", "the next number", transform=f"translate({left - 38} {top + side / 2}) rotate(-90)"),
        _dots((left + side * u, top + side * (1 - v)) for u, v in pairwise(numbers)),
    )


def triples_plot(numbers: Sequence[float], turn: float, tilt: float) -> Markup:
    """The unit cube, turned about its upright axis and tilted towards the eye, both in degrees."""

    def place(*point: float) -> Point:
        across, up = projected(point, turn, tilt)
        return _WIDTH / 2 + 200 * across, _HEIGHT / 2 - 200 * up

    edges = (pair for pair in combinations(product((0, 1), repeat=3), 2) if dist(*pair) == 1)
    names = {"1st": (0.5, -0.14, -0.05), "2nd": (1.14, 0.5, -0.05), "3rd": (-0.09, -0.09, 0.5)}
    return _picture(
        "Each three successive random numbers, as a point in a cube",
        _path(
            "axis", "".join("M{:.1f},{:.1f}L{:.1f},{:.1f}".format(*place(*a), *place(*b)) for a, b in edges)
        ),
        _dots(map(place, numbers, numbers[1:], numbers[2:])),
        *(tag("text", name, x=place(*point)[0], y=place(*point)[1] + 4) for name, point in names.items()),
    )


def projected(point: Sequence[float], turn: float, tilt: float) -> Point:
    """Across and up from the cube's centre. With no perspective, a plane seen edge on is a line."""
    x, y, z = (coordinate - 0.5 for coordinate in point)
    a, b = radians(turn), radians(tilt)
    return x * cos(a) - y * sin(a), z * cos(b) + (x * sin(a) + y * cos(a)) * sin(b)


def still_image(picture: Markup, description: str) -> Markup:
    """JupyterLab strips inline SVG from a notebook that is not yet trusted, and keeps images."""
    svg = str(picture).replace(">", f"><style>{' '.join((PLOT_CSS + _COLOURS).split())}</style>", 1)
    source = f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"
    return tag("img", src=source, alt=description, width=_WIDTH)


def _dots(points: Iterable[Point]) -> Markup:
    dots = dict.fromkeys(f"M{x:.1f},{y:.1f}h0" for x, y in points)
    return tag("path", cls="dots", d="".join(dots), stroke_width=6 if len(dots) < 300 else 2.4)


def _path(style: str, outline: str) -> Markup:
    return tag("path", cls=style, d=outline)


def _picture(description: str, *parts: Markup) -> Markup:
    return tag(
        "svg",
        *parts,
        xmlns="http://www.w3.org/2000/svg",
        cls="dk-random-plot",
        viewBox=f"0 0 {_WIDTH} {_HEIGHT}",
        role="img",
        aria_label=description,
    )
