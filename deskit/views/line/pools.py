"""Drawing resources: each one's units as they are now, and a chart of them over time."""

from collections.abc import Iterable, Sequence

from markupsafe import Markup

from deskit.lines.memory import Level
from deskit.lines.plans import ResourcePlan
from deskit.lines.stations import Pool, Unit
from deskit.views.line.waiting import condition
from deskit.views.markup import classes, clickable, joined, tag
from deskit.views.svg.axes import Axes, Scale, path, plot, text, time_label
from deskit.views.text import abridged, text_width

_ROW, _UNIT, _GAP, _LONGEST_NAME = 32, 44, 8, 120
_MOST_UNITS_DRAWN, _COUNTS = 8, 260
_CHART = 420, 130


class PoolStrip:
    """The resources, side by side above the line, in as many rows as the room's width needs."""

    def __init__(self, plans: Iterable[ResourcePlan], room: float) -> None:
        self._boxes: list[tuple[ResourcePlan, float, float, float, float]] = []
        self.width = self.height = 0.0
        x = room
        for plan in plans:
            label = min(_LONGEST_NAME, 1.1 * text_width(plan.resource.name)) + 14
            width = label + (_UNIT * plan.units if plan.units <= _MOST_UNITS_DRAWN else _COUNTS) + 2
            if x + width > room:
                x, self.height = _GAP, self.height + _ROW
            self._boxes.append((plan, x, self.height - _ROW + 3, label, width))
            x += width + _GAP
            self.width = max(self.width, x)

    def drawing(self, pools: dict[str, Pool], lit: str, followed: int) -> Markup:
        parts = []
        for plan, x, y, label, width in self._boxes:
            name = plan.resource.name
            frame = (
                tag("rect", width=round(width, 1), height=_ROW - 4, rx=6, cls="box"),
                tag("text", abridged(name, _LONGEST_NAME / 1.1), x=7, y=18, cls="name start"),
            )
            body = clickable(
                name,
                plan.resource.title,
                classes("component pool", lit=name == lit, current=name == lit),
                *frame,
            )
            parts.append(
                tag(
                    "g",
                    body,
                    _units(plan, pools.get(name), label, followed),
                    transform=f"translate({x:.1f} {y:.1f})",
                )
            )
        return joined(parts)


def _units(plan: ResourcePlan, pool: Pool | None, left: float, followed: int) -> Markup:
    if plan.units > _MOST_UNITS_DRAWN:
        words = [condition(unit) for unit in pool.units] if pool else []
        counts = ", ".join(f"{words.count(word):,} {word}" for word in ("busy", "idle", "off duty", "down"))
        return tag("text", counts if pool else f"{plan.units:,} units", x=round(left, 1), y=18, cls="start")
    units = pool.units if pool else [Unit(is_off=at >= plan.roster[0]) for at in range(plan.units)]
    return joined(_unit(unit, round(left + _UNIT * at, 1), followed) for at, unit in enumerate(units))


def _unit(unit: Unit, x: float, followed: int) -> Markup:
    state, width = condition(unit), _UNIT - 4
    holder = unit.holder.number if unit.holder else 0
    label = (
        str(holder)
        if state == "busy" and holder > 9999
        else f"#{holder}"
        if state == "busy"
        else state.split()[0]
    )
    parts = (
        tag("title", f"{state}, held by #{holder}. Click to follow it." if holder else state),
        tag("rect", x=x, y=4, width=width, height=20, rx=4),
        tag("text", label, x=x + width / 2, y=18),
    )
    style = classes("unit", state.split()[0], followed=holder and holder == followed)
    if holder:
        return clickable(str(holder), f"Unit held by entity {holder}", style, *parts, action="follow")
    return tag("g", *parts, cls=style)


def pool_chart(name: str, levels: Sequence[Level], clock: float, time_unit: str) -> Markup:
    """Busy units are a filled area, with those down stacked on them, under the line of those on duty."""
    width, height = _CHART
    levels = [*levels, levels[-1]._replace(time=clock)]
    most = max(max(level.on_duty, level.busy + level.down) for level in levels)
    axes = Axes(
        Scale([levels[0].time, max(clock, levels[0].time + 1)], 34, width - 16),
        Scale([0, max(1, most)], height - 34, 24),
    )

    def area(style: str, heights: list[int]) -> Markup:
        outline = axes.stairs(
            [(levels[0].time, 0), *zip((level.time for level in levels), heights, strict=True), (clock, 0)]
        )
        return path(style, outline)

    key = [
        text(word, width - 190 + 56 * at, 14, f"key {word.split()[-1]}")
        for at, word in enumerate(("■ busy", "■ down", "— on duty"))
    ]
    return plot(
        width,
        height,
        f"The units of {name} over time",
        area("units-down", [level.busy + level.down for level in levels]),
        area("units-busy", [level.busy for level in levels]),
        path("units-on-duty", axes.stairs([(level.time, level.on_duty) for level in levels])),
        axes.frame(time_label(time_unit), y_ticks=axes.y.ticks(3, least_gap=1)),
        text(abridged(name, 170, 12), 34, 14, "title"),
        *key,
    )
