"""Drawing a line: its components, the links between them, and the last step's hand-overs."""

from collections.abc import Collection
from functools import cached_property
from itertools import pairwise

from markupsafe import Markup

from deskit.kernel.engine import Engine
from deskit.kernel.records import Step
from deskit.lines.components import ROUND_ROBIN, Arrivals, Entry, Exit, Queue
from deskit.lines.engine import LineEngine
from deskit.lines.model import Line
from deskit.lines.plans import Plan
from deskit.lines.stations import Station
from deskit.views.layout import MOST_ARROWS, MOST_BOXES, Arrow, Box, Layout, Route, lay_out
from deskit.views.line import tables, words
from deskit.views.line.box import WIDTH, ComponentBox
from deskit.views.markup import classes, clickable, joined, tag
from deskit.views.scene import STAGE, Scene, Size, arrow

_LINK_LABEL = Box(44, 25)


class LineScene(Scene):
    model: Line

    def __init__(self, model: Line, room: Size = STAGE) -> None:
        super().__init__(model, room)
        self.views = {"graph": "Line", "entities": "Entities", "report": "Report"}
        self._links = [(name, target) for name, plan in model.plans.items() for target in plan.targets]

    @cached_property
    def _placed(self) -> tuple[list[ComponentBox], Layout]:
        """The boxes are compact if whole ones would make the picture too tall for the room."""
        plans = self.model.plans
        if len(plans) > MOST_BOXES or len(self._links) > MOST_ARROWS:
            return [], Layout(600, 120, [], [])
        number = {name: at for at, name in enumerate(plans)}
        arrows = [Arrow(number[name], number[target], _LINK_LABEL) for name, target in self._links]
        for is_compact in (False, True):
            boxes = [ComponentBox(plan, is_compact) for plan in plans.values()]
            sizes = [
                Box(WIDTH, box.height, position=self.model.positions.get(name))
                for name, box in zip(plans, boxes, strict=True)
            ]
            layout = lay_out(sizes, arrows, self.room.width)
            if layout.height <= self.room.height:
                break
        return boxes, layout

    @property
    def size(self) -> Size:
        return Size(*self._placed[1][:2])

    def drawing(self, engine: Engine | None, step: Step | None, followed: int = 0) -> Markup:
        boxes, layout = self._placed
        if not boxes:
            limit = f"A line with over {MOST_BOXES} components or {MOST_ARROWS} links is not drawn."
            return tag("text", limit, x=300, y=60, cls="name")
        stations = _line(engine).stations if engine else {}
        faded_before = (engine.clock if engine else 0) - self.model.display_delay
        traffic = _traffic(step)
        parts = [
            self._link(link, route, traffic.get(link, []))
            for link, route in zip(self._links, layout.routes, strict=True)
        ]
        lit = step.event.rpartition(".")[0] if step else ""
        involved = {name for link in traffic for name in link}
        # What matters most is where the step's first entity ended up, or was refused.
        first_moves = (note.routes[0][-1] for note in (step.story if step else ()) if note.routes)
        current = next(first_moves, lit or boxes[0].plan.component.name)
        for number, (box, (x, y)) in enumerate(zip(boxes, layout.centres, strict=True), start=1):
            component = box.plan.component
            name, station = component.name, stations.get(component.name)
            status = _status(station, stations) if station else ""
            style = classes(
                "component", status, lit=name == lit, current=name == current, involved=name in involved
            )
            lower = box.data_panel(number, station, faded_before) if station else box.summary()
            body = clickable(name, component.title, style, box.frame(status), lower)
            corner = f"translate({x - WIDTH / 2:.1f} {y - box.height / 2:.1f})"
            parts.append(tag("g", body, box.entities(station, followed), transform=corner))
        return joined(parts)

    def _link(self, link: tuple[str, str], route: Route, moves: list[str]) -> Markup:
        moved = any(not move.startswith("✗") for move in moves)
        lines = moves[-2:] or [_share(self.model.plans[link[0]], link[1])]
        x, y = route.label
        top = y + 9 - 12 * (len(lines) - 1)
        texts = (tag("text", line, x=x, y=top + 12 * at) for at, line in enumerate(lines))
        return tag(
            "g", arrow(route), *texts, cls=classes("edge link", true=moved, refused=moves and not moved)
        )

    def explanation(self, engine: Engine, step: Step | None) -> Markup:
        return words.explanation(self.model, step)

    def definition(self, key: str, engine: Engine) -> Markup:
        return words.definition(self.model.plans[key], _line(engine))

    def state(self, engine: Engine, step: Step | None, differing: Collection[str] = ()) -> Markup:
        return tables.state_table(_line(engine), step, differing)

    def other_view(self, view: str, engine: Engine, followed: int) -> Markup:
        if view == "report":
            return tables.report_table(_line(engine))
        return tables.entity_table(self.model, _line(engine), followed)

    def journey(self, engine: Engine, number: int) -> Markup:
        return words.journey(self.model, _line(engine), number)

    def whereabouts(self, engine: Engine, number: int) -> object:
        line = _line(engine)
        if entity := line.find(number):
            return None if entity.fate else (entity.place, entity.entered, entity.ready)
        return None if number <= line.entities_made else "still to come"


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
