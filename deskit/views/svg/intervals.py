"""SVG plots for experiments: sample paths, intervals in rows, and a hundred intervals round a true mean."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil, floor, isfinite, log10
from typing import TYPE_CHECKING

from markupsafe import Markup

from deskit.kernel.errors import shortened
from deskit.views.markup import classes, tag

if TYPE_CHECKING:
    from deskit.analysis.output.intervals import Interval


class Axis:
    """Maps the values, with some room to spare, onto the pixels from `first` to `last`."""

    def __init__(self, values: Iterable[float], first: float, last: float, margin: float = 0.0) -> None:
        finite = [value for value in values if abs(value) < 1e300] or [0.0]
        low, high = min(finite), max(finite)
        spare = (high - low) * margin
        if high - low <= 1e-9 * max(abs(high), 1e-200):
            spare = abs(high) / 10 if abs(high) > 1e-200 else 1
        self.low, self.high, self._first, self._last = low - spare, high + spare, first, last

    def __call__(self, value: float) -> float:
        share = (min(max(value, self.low), self.high) - self.low) / (self.high - self.low)
        return round(float(self._first + (self._last - self._first) * share), 1)

    def ticks(self, most: int = 5) -> list[tuple[float, str]]:
        rough = (self.high - self.low) / most
        unit = 10.0 ** floor(log10(rough))
        gap = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
        counts = range(ceil(self.low / gap), floor(self.high / gap + 1e-9) + 1)
        return [(self(count * gap), f"{count * gap:.6g}") for count in counts]


def _svg(parts: Iterable[Markup], width: int, height: int, description: str) -> Markup:
    return tag(
        "svg", *parts, cls="dk-plot", viewBox=f"0 0 {width} {height}", role="img", aria_label=description
    )


def _upright(label: str, middle: float) -> Markup:
    return tag("text", shortened(label, 28), cls="middle", transform=f"translate(11 {middle}) rotate(-90)")


def sample_paths(
    times: Sequence[float], paths: Sequence[Sequence[float]], label: str, time_unit: str, warmup: float
) -> Markup:
    """The first path stands out. A path that is still being run has fewer values than there are times."""
    width, height, left, top, bottom = 600, 180, 58, 20, 146
    x = Axis(times, left, width - 20)
    y = Axis([0, *(value for path in paths for value in path)], bottom, top)
    key = "the first run in bold" + "; the warm-up shaded" * bool(warmup)
    parts = [
        tag("rect", cls="warm-up", x=left, y=top, width=x(warmup) - left, height=bottom - top),
        tag("path", cls="axis", d=f"M{left},{top}V{bottom}H{width - 20}"),
        *(tag("text", text, cls="middle", x=at, y=bottom + 15) for at, text in x.ticks(6)),
        *(tag("text", text, cls="end", x=left - 5, y=at + 4) for at, text in y.ticks(6)),
        tag("text", f"time ({time_unit})" if time_unit else "time", cls="middle", x=320, y=height - 4),
        tag("text", "Sample paths", cls="name", x=left, y=12),
        tag("text", key, cls="end", x=width - 20, y=12),
        _upright(label, (top + bottom) / 2),
    ]
    for number, path in reversed(list(enumerate(paths))):
        if points := [(x(t), y(v)) for t, v in zip(times, path, strict=False) if isfinite(v)]:
            stairs = "M{},{}".format(*points[0]) + "".join(f"H{across}V{up}" for across, up in points[1:])
            parts.append(tag("path", cls=classes("path", other=number), d=stairs))
    return _svg(parts, width, height, f"Sample paths of {label}")


def interval_rows(rows: Sequence[tuple[str, Interval | None]], label: str, places: int) -> Markup:
    """The first row stands out. Each is named above its bar, and has its figures at the right."""
    width, left, right, pitch = 600, 58, 470, 31
    bottom = 20 + pitch * places
    x = Axis((end for _, found in rows if found for end in (found.low, found.high)), left, right, 0.06)
    ticks = x.ticks() if any(found for _, found in rows) else []
    parts = [
        *(tag("path", cls="axis grid", d=f"M{at},20V{bottom}") for at, _ in ticks),
        *(tag("text", text, cls="middle", x=at, y=bottom + 15) for at, text in ticks),
        tag("path", cls="axis", d=f"M{left},{bottom}H{right}"),
        tag("text", shortened(label, 60), cls="middle", x=(left + right) / 2, y=bottom + 30),
        tag("text", "95% intervals", cls="name", x=left, y=12),
        tag("text", "the latest first", cls="end", x=width - 20, y=12),
    ]
    for row, (name, found) in enumerate(rows):
        y = 42 + pitch * row
        marks = [tag("title", name), tag("text", shortened(name, 85), x=left, y=y - 9)]
        if found:
            marks += [
                tag("path", cls="bar", d=f"M{x(found.low)},{y}H{x(found.high)}"),
                tag("circle", cx=x(found.mean), cy=y, r=4),
                tag("text", str(found), cls=classes("end", name=not row), x=width - 20, y=y + 4),
            ]
        parts.append(tag("g", *marks, cls=classes(earlier=row)))
    return _svg(parts, width, bottom + 35, f"Intervals for {label}")


def hundred_intervals(intervals: Sequence[Interval], truth: float, reach: float) -> Markup:
    """The axis runs `reach` either side of the truth. A miss has a cross above it, as well as its colour."""
    width, height, left, top, bottom = 860, 240, 50, 18, 218
    x, y = Axis([-1, len(intervals)], left, width - 80), Axis([truth - reach, truth + reach], bottom, top)
    parts = [
        tag("path", cls="axis", d=f"M{left},{top}V{bottom}H{width - 80}"),
        *(tag("text", text, cls="end", x=left - 5, y=at + 4) for at, text in y.ticks(6)),
        _upright("interval for the mean", (top + bottom) / 2),
        tag(
            "text",
            "each bar is a new experiment; × marks a miss, and a triangle a mean that is off the scale",
            cls="middle",
            x=420,
            y=height - 5,
        ),
    ]
    for place, found in enumerate(intervals):
        marks = [tag("path", cls="bar", d=f"M{x(place)},{y(found.low)}V{y(found.high)}")]
        if y.low <= found.mean <= y.high:
            marks.append(tag("circle", cx=x(place), cy=y(found.mean), r=2.3))
        else:
            is_above = found.mean > y.high
            tip, base = (top, top + 6) if is_above else (bottom, bottom - 6)
            marks.append(tag("path", cls="beyond", d=f"M{x(place)},{tip}l3,{base - tip}h-6Z"))
        if truth not in found:
            marks.append(tag("text", "×", cls="middle", x=x(place), y=top - 5))
        parts.append(tag("g", tag("title", str(found)), *marks, cls=classes(miss=truth not in found)))
    parts += [
        tag("path", cls="truth", d=f"M{left},{y(truth)}H{width - 80}"),
        tag("text", "true mean", cls="name", x=width - 76, y=y(truth) + 4),
    ]
    return _svg(parts, width, height, f"{len(intervals)} intervals, and the true mean of {truth:g}")
