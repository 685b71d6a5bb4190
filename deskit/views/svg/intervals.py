"""Plots for experiments: sample paths, intervals in rows, and a hundred intervals round a true mean."""

from __future__ import annotations

from collections.abc import Sequence
from math import isfinite
from typing import TYPE_CHECKING

from markupsafe import Markup

from deskit.views.markup import classes, tag
from deskit.views.svg.axes import FONT_SIZE, Axes, Scale, path, plot, text, time_label
from deskit.views.text import abridged

if TYPE_CHECKING:
    from deskit.analysis.output.intervals import Interval


def sample_paths(
    times: Sequence[float], paths: Sequence[Sequence[float]], label: str, time_unit: str, warmup: float
) -> Markup:
    """The first path stands out. A path that is still being run has fewer values than there are times."""
    axes = Axes(Scale(times, 58, 580), Scale([0, *(value for own in paths for value in own)], 146, 20))
    parts = [
        axes.area("band", (0, axes.y.low), (warmup, axes.y.high)),
        axes.frame(time_label(time_unit), label),
        text("Sample paths", 58, 12, "name"),
        text(
            "the first run in bold; the warm-up shaded" if warmup else "the first run in bold", 580, 12, "end"
        ),
    ]
    for number, own in reversed(list(enumerate(paths))):
        if points := [point for point in zip(times, own, strict=False) if isfinite(point[1])]:
            parts.append(path(classes("path", other=number), axes.stairs(points)))
    return plot(600, 180, f"Sample paths of {label}", *parts)


def interval_rows(rows: Sequence[tuple[str, Interval | None]], label: str, places: int) -> Markup:
    """The first row stands out. Each is named above its bar, and has its figures at the right."""
    left, right, pitch = 58, 580, 31
    bottom = 20 + pitch * places
    x = Scale((end for _, found in rows if found for end in (found.low, found.high)), left, 470, 0.06)
    ticks = x.ticks(5) if any(found for _, found in rows) else []
    parts = [
        *(path("grid", f"M{at},20V{bottom}") for at, _ in ticks),
        Axes(x, Scale([0], bottom, bottom)).frame(label, "", ticks, []),
        text("95% intervals", left, 12, "name"),
        text("the latest first", right, 12, "end"),
    ]
    for row, (name, found) in enumerate(rows):
        y = 42 + pitch * row
        marks = [tag("title", name), text(abridged(name, right - left, FONT_SIZE), left, y - 9)]
        if found:
            marks += [
                path("bar", f"M{x(found.low)},{y}H{x(found.high)}"),
                tag("circle", cx=x(found.mean), cy=y, r=4),
                text(found, right, y + 4, classes("end", name=not row)),
            ]
        parts.append(tag("g", *marks, cls=classes(earlier=row)))
    return plot(600, bottom + 35, f"Intervals for {label}", *parts)


def hundred_intervals(intervals: Sequence[Interval], truth: float, reach: float) -> Markup:
    """The axis runs `reach` either side of the truth. A miss has a cross above it, as well as its colour."""
    top, bottom = 18, 218
    x, y = axes = Axes(
        Scale([-1, len(intervals)], 50, 780), Scale([truth - reach, truth + reach], bottom, top)
    )
    key = "each bar is a new experiment; × marks a miss, and a triangle a mean that is off the scale"
    parts = [axes.frame("", "interval for the mean", x_ticks=[]), text(key, 420, 235, "middle")]
    for place, found in enumerate(intervals):
        marks = [path("bar", axes.line([(place, found.low), (place, found.high)]))]
        if y.low <= found.mean <= y.high:
            marks.append(tag("circle", cx=x(place), cy=y(found.mean), r=2.3))
        else:
            marks.append(
                path("solid", f"M{x(place)},{y(found.mean)}l3,{6 if found.mean > y.high else -6}h-6Z")
            )
        if truth not in found:
            marks.append(text("×", x(place), top - 5, "middle"))
        parts.append(tag("g", tag("title", str(found)), *marks, cls=classes(miss=truth not in found)))
    parts += [
        path("truth", axes.line([(x.low, truth), (x.high, truth)])),
        text("true mean", x.last + 4, y(truth) + 4, "name"),
    ]
    return plot(860, 240, f"{len(intervals)} intervals, and the true mean of {truth:g}", *parts)
