"""The share lost or blocked, against the number of waiting places."""

from collections.abc import Mapping, Sequence
from math import ceil

from markupsafe import Markup

from deskit.views.markup import tag
from deskit.views.svg.axes import Axes, Scale, path, plot, text

_WIDTH, _HEIGHT, _RIGHT, _TOP = 430, 230, 418, 10


def capacity_plot(curves: Mapping[str, tuple[Sequence[float], float]], places: int) -> Markup:
    """Each curve is the formula's value for 0, 1, 2... places, and the simulated value for `places`."""
    top = ceil(10 * max(max(*formula, simulated) for formula, simulated in curves.values())) / 10
    last = len(next(iter(curves.values()))[0]) - 1
    axes = Axes(Scale([0, last], 56, _RIGHT), Scale([0, top], 192, _TOP))
    parts = [
        axes.frame("waiting places", "share", axes.x.marks(range(0, last + 1, 3)), axes.y.ticks(4, ".0%")),
        text("lines: formula; marks: simulated", _RIGHT, _TOP + 8, "end"),
    ]
    for row, (name, (formula, simulated)) in enumerate(curves.items()):
        key = _TOP + 24 + 16 * row
        curve = path("formula", f"{axes.line(enumerate(formula))}M{_WIDTH - 110},{key}h40")
        marks = _mark(name, axes.x(places), axes.y(simulated)), _mark(name, _WIDTH - 90, key)
        parts.append(tag("g", curve, *marks, text(name, _WIDTH - 64, key + 4), cls=name))
    return plot(_WIDTH, _HEIGHT, "The share lost or blocked, against the number of waiting places", *parts)


def _mark(name: str, x: float, y: float) -> Markup:
    return tag("circle", cx=x, cy=y, r=5) if name == "lost" else path("solid", f"M{x - 4},{y - 4}h8v8h-8z")
