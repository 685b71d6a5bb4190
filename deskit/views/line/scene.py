"""Drawing a line: each component with its entities and its data panel, and the last step's hand-overs."""

from itertools import islice, pairwise
from math import inf
from textwrap import wrap

from markupsafe import Markup

from deskit.kernel.engine import Engine
from deskit.kernel.errors import shortened
from deskit.kernel.records import Step
from deskit.lines.components import ROUND_ROBIN, Arrivals, Entry, Exit, Process, Queue
from deskit.lines.engine import LineEngine
from deskit.lines.english import sentences_for, written
from deskit.lines.model import Line
from deskit.lines.plans import Plan
from deskit.lines.stations import Entity, Moment, Station
from deskit.views import layout
from deskit.views.layout import Arrow, Box, Point
from deskit.views.line import tables as line_tables
from deskit.views.line import words as line_words
from deskit.views.markup import classes, clickable, joined, tag
from deskit.views.numbers import time_text
from deskit.views.scene import Scene

_BOX = Box(122, 136)
_LINK_LABEL = Box(44, 26)
_SLOTS, _SLOT_WIDTH = 5, 23


class LineScene(Scene):
    model: Line
    smallest_scale = 0.72

    def __init__(self, model: Line) -> None:
        super().__init__(model)
        self.views = {"graph": "Line", "entities": "Entities", "report": "Report"}
        plans = model.plans
        self._links = [(name, target) for name, plan in plans.items() for target in plan.targets]
        self._layout = None
        if len(plans) <= layout.MOST_NODES and len(self._links) <= layout.MOST_ARROWS:
            position = {name: number for number, name in enumerate(plans)}
            arrows = [Arrow(position[name], position[target], _LINK_LABEL) for name, target in self._links]
            self._layout = layout.lay_out([_BOX] * len(plans), arrows, gap=8)
            self.width, self.height = self._layout.width, self._layout.height

    def drawing(self, engine: Engine | None, step: Step | None, followed: int = 0) -> Markup:
        if self._layout is None:
            limit = f"A line with over {layout.MOST_NODES} components is not drawn."
            return tag("text", limit, x=300, y=60, cls="name")
        stations = engine.stations if isinstance(engine, LineEngine) else {}
        clock, traffic = engine.clock if engine else 0.0, _traffic(step)
        parts = []
        for link, route in zip(self._links, self._layout.routes, strict=True):
            words = traffic.get(link, [])
            moved = any(not word.startswith("✗") for word in words)
            lines = words[-2:] or [_share(self.model.plans[link[0]], link[1])]
            x, y = route.label
            top = y + 6 - 12 * (len(lines) - 1)
            texts = (tag("text", line, x=x, y=top + 12 * at) for at, line in enumerate(lines))
            style = classes("edge link", true=moved, refused=words and not moved)
            parts.append(tag("g", route.drawn(), *texts, cls=style))
        lit = step.event.rpartition(".")[0] if step else ""
        for number, ((name, plan), centre) in enumerate(
            zip(self.model.plans.items(), self._layout.centres, strict=True)
        ):
            station = stations.get(name)
            status = _status(station, stations) if station else ""
            body = [
                _frame(plan, status),
                self._data_panel(number + 1, station, clock) if station else _summary(plan),
            ]
            box = clickable(name, plan.component.title, classes("component", status, lit=name == lit), *body)
            parts.append(_placed(centre, box, _entities(plan, station, followed)))
        return joined(parts)

    def _data_panel(self, number: int, station: Station, clock: float) -> Markup:
        """What is older than the display delay fades. Working that out here needs no timer events."""

        def row(at: int, label: str, value: str, since: float = inf) -> Markup:
            y, style = 92 + 13 * at, classes("data", faded=clock >= since + self.model.display_delay)
            texts = (
                tag("text", label, x=6, y=y, cls="start"),
                tag("text", value, x=_BOX.width - 6, y=y, cls="end"),
            )
            return tag("g", *texts, cls=style)

        def moment(at: int, label: str, last: Moment | None) -> Markup:
            return (
                row(at, label, f"#{last.entity} at {time_text(last.time)}", last.time)
                if last
                else row(at, label, "")
            )

        count = (
            f"made {station.made}"
            if isinstance(station.plan.component, Arrivals)
            else f"count {station.count}"
        )
        since, activity = station.activity or (inf, "")
        return joined(
            [
                row(0, f"id {number}", count),
                moment(1, "in", station.last_entry),
                moment(2, "out", station.last_exit),
                row(3, "", activity, since),
            ]
        )

    def explanation(self, engine: Engine, step: Step | None) -> Markup:
        return line_words.explanation(self.model, step)

    def definition(self, key: str, engine: Engine) -> Markup:
        return line_words.definition(self.model.plans[key], _line(engine))

    def state(self, engine: Engine, step: Step | None) -> Markup:
        return line_tables.state_table(_line(engine), step)

    def other_view(self, view: str, engine: Engine, followed: int) -> Markup:
        if view == "report":
            return line_tables.report_table(_line(engine))
        return line_tables.entity_table(self.model, _line(engine), followed)

    def journey(self, engine: Engine, number: int) -> Markup:
        return line_words.journey(self.model, _line(engine), number)


def _line(engine: Engine) -> LineEngine:
    assert isinstance(engine, LineEngine)
    return engine


def _traffic(step: Step | None) -> dict[tuple[str, str], list[str]]:
    traffic: dict[tuple[str, str], list[str]] = {}
    for note in step.story if step else ():
        word = f"{note.kind} {note.entity}" if note.kind in ("push", "pull") else f"✗ {note.entity}"
        for route in note.routes:
            for link in pairwise(route):
                traffic.setdefault(link, []).append(word)
    return traffic


def _share(plan: Plan, target: str) -> str:
    at = plan.targets.index(target)
    if len(plan.targets) == 1:
        return ""
    if plan.shares:
        return f"{plan.shares[at]:.3g}"
    if plan.choice:
        return f"if {at}"
    return "in turn" if plan.component.split == ROUND_ROBIN else f"try {at + 1}"


def _status(station: Station, stations: dict[str, Station]) -> str:
    component = station.plan.component
    if isinstance(component, Arrivals | Exit):
        return ""
    if station.blocked and not isinstance(component, Queue):
        return "blocked"
    ahead, seen = [station], set()
    while ahead:
        other = ahead.pop()
        if other.is_open:
            return "open"
        if other.is_passage and other.name not in seen:
            seen.add(other.name)
            ahead += [stations[name] for name in other.plan.targets]
    return "closed" if isinstance(component, Entry) else "full"


def _placed(centre: Point, *contents: Markup) -> Markup:
    x, y = centre[0] - _BOX.width / 2, centre[1] - _BOX.height / 2
    return tag("g", *contents, transform=f"translate({x:.1f} {y:.1f})")


def _frame(plan: Plan, status: str) -> Markup:
    component = plan.component
    kind = "Stacked" if isinstance(component, Process) and component.stacked else component.kind
    room = f" ×{plan.capacity}" if plan.capacity < inf and not isinstance(component, Entry) else ""
    timing = plan.time or plan.gaps
    return joined(
        [
            tag("rect", width=_BOX.width, height=_BOX.height, rx=6, cls="box"),
            tag("path", d=f"M0,79H{_BOX.width}", cls="rule"),
            tag("text", shortened(component.name, 16), x=_BOX.width / 2, y=16, cls="name"),
            tag("text", shortened(kind + room, 13), x=6, y=31, cls="start quiet"),
            tag("text", status, x=_BOX.width - 6, y=31, cls="end status"),
            tag(
                "text",
                shortened(f"{'gaps' if plan.gaps else 'time'} {written(timing.source)}", 23),
                x=6,
                y=44,
                cls="start quiet time",
            )
            if timing
            else "",
        ]
    )


def _summary(plan: Plan) -> Markup:
    """With no run to report on, the data panel's place says what the component does."""
    lines = wrap(
        sentences_for(plan).split(". ")[0].removeprefix("It ").rstrip("."), 21, max_lines=4, placeholder="…"
    )
    return joined(tag("text", line, x=6, y=92 + 13 * at, cls="start quiet") for at, line in enumerate(lines))


def _entities(plan: Plan, station: Station | None, followed: int) -> Markup:
    """The front of the line is on the right, next to the way out."""
    if station and isinstance(plan.component, Arrivals) and station.lost:
        return tag("text", f"{station.lost:,} lost", x=_BOX.width / 2, y=66, cls="losses")
    shown: list[Entity] = []
    count = len(station.inside) if station else 0
    if station:
        room = _SLOTS if count <= _SLOTS else _SLOTS - 1
        ready = [] if plan.order == "fifo" else station.first_ready(room)
        rest = (entity for entity in station.inside.values() if entity not in ready)
        shown = [*ready, *islice(rest, room - len(ready))]
        if followed in station.inside and station.inside[followed] not in shown:
            shown[-1] = station.inside[followed]
    parts = []
    for slot in range(int(min(_SLOTS, plan.capacity if plan.capacity < inf else count))):
        x = _BOX.width - 15 - slot * _SLOT_WIDTH
        if slot < len(shown):
            parts.append(_token(shown[slot], x, plan, followed))
        elif count > len(shown):
            parts.append(tag("text", f"+{count - len(shown)}", x=x, y=66, cls="more"))
        else:
            parts.append(tag("circle", cx=x, cy=62, r=10, cls="place"))
    return joined(parts)


def _token(entity: Entity, x: float, plan: Plan, followed: int) -> Markup:
    """A disc is being worked on, a ring is waiting in a queue, and a square is blocked."""
    is_blocked = entity.ready is not None and not isinstance(plan.component, Queue)
    condition = "blocked" if is_blocked else "busy" if entity.ready is None else "waiting"
    shape = tag("rect", x=x - 10, y=52, width=20, height=20, rx=2 if is_blocked else 10)
    ring = tag("circle", cx=x, cy=62, r=14, cls="ring") if entity.number == followed else ""
    digits = str(entity.number)
    number = tag("text", digits, x=x, y=65.5, font_size=min(11.0, 32 / len(digits)))
    title = tag("title", f"#{entity.number}, {condition}. Click to follow it.")
    return clickable(
        digits, f"Entity {digits}", f"entity {condition}", title, ring, shape, number, action="follow"
    )
