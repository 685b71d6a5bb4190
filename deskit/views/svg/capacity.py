"""The share lost or blocked, against the number of waiting places."""

from collections.abc import Mapping, Sequence
from math import ceil

from markupsafe import Markup

from deskit.views.markup import tag

_WIDTH, _HEIGHT, _LEFT, _TOP, _BOTTOM = 430, 230, 56, 10, 192


def capacity_plot(curves: Mapping[str, tuple[Sequence[float], float]], places: int) -> Markup:
    """Each curve is the formula's value for 0, 1, 2... places, and the simulated value for `places`."""
    top = ceil(10 * max(max(*formula, simulated) for formula, simulated in curves.values())) / 10
    last = len(next(iter(curves.values()))[0]) - 1

    def point(at: float, share: float) -> tuple[float, float]:
        return _LEFT + (_WIDTH - _LEFT - 12) * at / last, _BOTTOM - (_BOTTOM - _TOP) * share / top

    def mark(name: str, x: float, y: float) -> Markup:
        return (
            tag("circle", cx=x, cy=y, r=5)
            if name == "lost"
            else tag("rect", x=x - 4, y=y - 4, width=8, height=8)
        )

    parts = [
        tag("path", cls="axis", d=f"M{_LEFT},{_TOP}V{_BOTTOM}H{_WIDTH - 12}"),
        *(tag("text", at, cls="middle", x=point(at, 0)[0], y=_BOTTOM + 16) for at in range(0, last + 1, 3)),
        *(tag("text", f"{s:.0%}", cls="end", x=_LEFT - 6, y=point(0, s)[1] + 4) for s in (0, top / 2, top)),
        tag("text", "waiting places", cls="middle", x=(_LEFT + _WIDTH) / 2, y=_HEIGHT - 4),
        tag("text", "share", cls="middle", transform=f"translate(11 {_BOTTOM / 2}) rotate(-90)"),
        tag("text", "lines: formula; marks: simulated", cls="end", x=_WIDTH - 12, y=_TOP + 8),
    ]
    for row, (name, (formula, simulated)) in enumerate(curves.items()):
        corners = "L".join("{:.1f},{:.1f}".format(*point(at, share)) for at, share in enumerate(formula))
        y = _TOP + 24 + 16 * row
        parts += [
            tag("path", cls=f"path {name}", d=f"M{corners}M{_WIDTH - 110},{y}h40"),
            mark(name, *point(places, simulated)),
            mark(name, _WIDTH - 90, y),
            tag("text", name, x=_WIDTH - 64, y=y + 4),
        ]
    description = "The share lost or blocked, against the number of waiting places"
    return tag(
        "svg", *parts, cls="dk-plot", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", role="img", aria_label=description
    )
