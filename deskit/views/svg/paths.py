"""Sample paths: one lane for each watched expression, over a shared time axis."""

import re
from collections.abc import Sequence
from math import isfinite, nan

from markupsafe import Markup

from deskit.kernel.errors import shortened
from deskit.views.layout import text_width
from deskit.views.markup import tag
from deskit.views.numbers import time_text, value_text

MOST_LANES = 6

Sample = tuple[float, Sequence[float]]
"""A time, and each expression's value after a step at that time."""

_WIDTH, _HEIGHT, _AXIS, _GAP = 250, 180, 16, 7


def path_plot(names: Sequence[str], samples: Sequence[Sample], time_unit: str) -> Markup:
    if not names:
        return tag("p", "Nothing is watched. Choose what to plot under Settings.", cls="dk-quiet")
    labels = [shortened(name, 22) for name in names[:MOST_LANES]]
    # A dotted name takes two lines, which leaves more room for its path.
    stacked = [re.split(r"(?<=\w)(?=\.[a-z])", label, maxsplit=1) for label in labels]
    stacked = [[shortened(line, 12) for line in lines] for lines in stacked]
    left = max(text_width(line, 12.5) for lines in stacked for line in lines) + 26
    first, now = samples[0][0], samples[-1][0]
    scale = (_WIDTH - 6 - left) / (now - first) if now > first else 0.0
    height = (_HEIGHT - _AXIS) / len(labels)
    parts = []
    for lane, lines in enumerate(stacked):
        corners = _corners(samples, lane)
        low, high = min([0, *(value for _, value in corners)]), max([0, *(value for _, value in corners)])
        high = high if high > low else low + 1
        top, bottom = lane * height + _GAP, (lane + 1) * height - 2
        rise = (bottom - top) / (high - low)
        stairs = "".join(
            f"H{left + (time - first) * scale:.1f}V{bottom - (value - low) * rise:.1f}"
            for time, value in corners
        )
        end, floor = left + (now - first) * scale, bottom + low * rise
        parts += [
            tag("path", cls="axis", d=f"M{left:.1f},{top:.1f}V{bottom:.1f}H{_WIDTH - 6}"),
            tag("path", cls="area", d=f"M{left:.1f},{floor:.1f}{stairs}H{end:.1f}V{floor:.1f}Z"),
            tag("path", cls="path", d=f"M{left:.1f},{floor:.1f}{stairs}H{end:.1f}"),
            tag("circle", cx=end, cy=bottom - (corners[-1][1] - low) * rise, r=2.5) if corners else Markup(),
            *(
                tag("text", line, cls="name", x=0, y=(top + bottom) / 2 + 10 + 12 * at - 6 * len(lines))
                for at, line in enumerate(lines)
            ),
            tag("text", _tick(high), cls="end", x=left - 3, y=top + 6),
            tag("text", _tick(low), cls="end", x=left - 3, y=bottom),
        ]
    parts += [
        tag("text", time_text(first), x=left, y=_HEIGHT - 3),
        tag(
            "text",
            f"time ({time_unit})" if time_unit else "time",
            cls="middle",
            x=(left + _WIDTH) / 2,
            y=_HEIGHT - 3,
        ),
        tag("text", time_text(now) if now > first else "", cls="end", x=_WIDTH - 2, y=_HEIGHT - 3),
    ]
    description = f"{', '.join(labels)} over time"
    return tag(
        "svg", *parts, cls="dk-plot", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=description
    )


def _corners(samples: Sequence[Sample], lane: int) -> list[tuple[float, float]]:
    corners, last = [], nan
    for time, values in samples:
        if values[lane] != last and isfinite(last := values[lane]):
            corners.append((time, last))
    return corners


def _tick(value: float) -> str:
    return value_text(value) if isinstance(value, int) and abs(value) < 10_000 else f"{value:.2g}"
