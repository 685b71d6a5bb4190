"""Sample paths: one lane for each watched expression, over a shared time axis."""

from collections.abc import Sequence
from math import isfinite
from typing import NamedTuple

from markupsafe import Markup

from deskit.views.markup import tag
from deskit.views.numbers import time_text, value_text
from deskit.views.svg.axes import FONT_SIZE, Axes, Point, Scale, path, plot, text, time_label
from deskit.views.text import text_width, wrapped

MOST_LANES = 6

_WIDTH, _HEIGHT, _TIME_AXIS, _GAP, _LOWEST_LANE = 246, 178, 16, 7, 27
_WIDEST_NAME_BESIDE, _LINE = 50, 13


class Extent(NamedTuple):
    """What an expression did in some consecutive steps. Each figure is NaN if it had no value."""

    low: float
    high: float
    last: float


class Sample(NamedTuple):
    """One or more consecutive steps: the times of the first and the last, and an extent for each lane."""

    start: float
    end: float
    extents: Sequence[Extent]


def path_plot(names: Sequence[str], samples: Sequence[Sample], time_unit: str) -> Markup:
    """Short names stand beside their lanes, and long ones above."""
    if not names:
        return tag("p", "Nothing is watched. Choose what to plot under Settings.", cls="dk-quiet")
    names, now = names[:MOST_LANES], samples[-1].end
    widest = max(text_width(name, FONT_SIZE + 1) for name in names)
    is_beside = widest <= _WIDEST_NAME_BESIDE
    titles = [[] if is_beside else wrapped(name, _WIDTH, 3, FONT_SIZE + 1) for name in names]
    lanes = [_corners(samples, lane) for lane in range(len(names))]
    ranges = list(map(_range, lanes))
    left = 8 + max(text_width(_tick(end), FONT_SIZE) for ends in ranges for end in (*ends, 99))
    start = samples[0].start
    x = Scale(
        [start, now if now > start else start + 1], round(left + (widest if is_beside else 0)), _WIDTH - 4
    )
    height = max(_LOWEST_LANE, (_HEIGHT - _TIME_AXIS - _LINE * sum(map(len, titles))) // len(names))
    parts, top = [], 0
    for name, title, corners, ends in zip(names, titles, lanes, ranges, strict=True):
        parts += [text(line, 0, top + 12 + _LINE * at, "name") for at, line in enumerate(title)]
        top += _LINE * len(title)
        y = Scale(ends, top + height - 1, top + (_GAP if is_beside else 3))
        if is_beside:
            parts.append(text(name, 0, top + height / 2 + 7, "name"))
        ticks = [(y.first - 4, _tick(ends[0])), (y.last + 4, _tick(ends[1]))]
        parts += [Axes(x, y).frame(x_ticks=[], y_ticks=ticks), *_lane(Axes(x, y), corners, now)]
        top += height
    parts += [
        text(time_text(start) if start else 0, x.first, top + 13),
        text(time_label(time_unit), (x.first + x.last) / 2 - 16, top + 13, "middle"),
        text(time_text(now) if now > start else "", _WIDTH, top + 13, "end"),
    ]
    return plot(_WIDTH, top + _TIME_AXIS, f"{', '.join(names)} over time", *parts)


def _corners(samples: Sequence[Sample], lane: int) -> list[Point]:
    """A sample of several steps is drawn through both of its extremes, so that no peak is lost."""
    corners: list[Point] = []
    latest = None
    for start, end, extents in samples:
        low, high, last = extents[lane]
        if low == high == latest:
            continue
        middle = (start + end) / 2
        for time, value in ((start, low), (middle, high), (end, last)):
            if value != latest and isfinite(value):
                corners.append((time, latest := value))
    return corners


def _range(corners: list[Point]) -> tuple[float, float]:
    values = [0, *(value for _, value in corners)]
    low, high = min(values), max(values)
    return low, high if high > low else 1


def _lane(axes: Axes, corners: list[Point], now: float) -> list[Markup]:
    if not corners:
        return []
    end, floor = axes.x(now), axes.y(0)
    stairs = f"{axes.stairs(corners)}H{end}"
    return [
        path("area", f"{stairs}V{floor}H{axes.x(corners[0][0])}Z"),
        path("path", stairs),
        tag("circle", cx=end, cy=axes.y(corners[-1][1]), r=2.5),
    ]


def _tick(value: float) -> str:
    return value_text(int(value)) if value % 1 == 0 and abs(value) < 10_000 else f"{value:.3g}"
