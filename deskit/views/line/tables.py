"""Tables for a running line: its state, its components' figures, and its entities."""

from collections.abc import Collection
from math import isnan

from markupsafe import Markup

from deskit.kernel.records import Step
from deskit.lines.engine import LineEngine
from deskit.lines.model import Line
from deskit.lines.report import report
from deskit.lines.stations import Entity
from deskit.views.figures.gantt import LEGEND, bars
from deskit.views.markup import button, classes, heading_row, joined, tag
from deskit.views.numbers import time_text, value_text
from deskit.views.tables.state import changes_by_name, value_button
from deskit.views.text import breakable

_SOURCE_COLUMNS = ("made", "lost", "")
_COLUMNS = ("count", "blocked", "left")
_MOST_ROWS = 100
_MOST_ENTITIES = 40


def state_table(engine: LineEngine, step: Step | None, differing: Collection[str]) -> Markup:
    """Sources have figures of their own, and so they have headings of their own."""
    changed, stations = changes_by_name(step), list(engine.stations.items())
    groups: dict[tuple[str, ...], list[Markup]] = {_SOURCE_COLUMNS: [], _COLUMNS: []}
    for name, station in stations[:_MOST_ROWS]:
        figures = station.plan.component.figures
        columns = _SOURCE_COLUMNS if "made" in figures else _COLUMNS
        cells = []
        for figure in columns:
            label = f"{name}.{figure}"
            change = changed.get(label, {}).get(())
            shown = (
                value_button(label, getattr(station, figure), change, differing) if figure in figures else ""
            )
            cells.append(tag("td", shown))
        groups[columns].append(tag("tr", tag("th", breakable(name), scope="row"), *cells))
    if len(stations) > _MOST_ROWS:
        groups[_COLUMNS].append(tag("tr", tag("td", f"and {len(stations) - _MOST_ROWS:,} more", colspan=4)))
    parts = (joined([heading_row("", *columns), tag("tbody", *rows)]) for columns, rows in groups.items())
    return tag("table", *parts, cls="dk-figures", aria_label="State")


def report_table(engine: LineEngine) -> Markup:
    figures = report(engine)
    rows = [
        tag(
            "tr",
            tag("th", breakable(name), scope="row"),
            *(tag("td", "" if isnan(v) else value_text(v)) for v in row.values()),
        )
        for name, row in list(figures.items())[:_MOST_ROWS]
    ]
    headings = heading_row("", *next(iter(figures.values())))
    return tag("table", headings, tag("tbody", *rows), cls="dk-report", aria_label="Report")


def entity_table(model: Line, engine: LineEngine, followed: int) -> Markup:
    """The latest entities, each with its bar of a Gantt chart."""
    entities = engine.entities()[-_MOST_ENTITIES:]
    if not entities:
        return tag("p", "No entity has arrived yet.", cls="dk-quiet dk-empty")
    start = entities[0].born
    rows = [_entity_row(model, entity, start, engine.clock, followed) for entity in entities]
    key = (tag("span", tag("i", cls=kind), f" {kind} ") for kind in LEGEND)
    axis = tag("div", tag("span", time_text(start)), tag("span", *key), tag("span", time_text(engine.clock)))
    headings = heading_row("entity", "came", "now", *model.attributes, axis)
    return tag("table", headings, tag("tbody", *rows), cls="dk-entities", aria_label="Entities")


def _entity_row(model: Line, entity: Entity, start: float, clock: float, followed: int) -> Markup:
    scale = 100 / (clock - start) if clock > start else 0
    chart = (
        tag(
            "i",
            bar.component,
            cls=bar.kind,
            style=f"left:{(bar.start - start) * scale:.2f}%;width:{(bar.end - bar.start) * scale:.2f}%",
            title=f"{bar.kind} in {bar.component}, {time_text(bar.start)} to {time_text(bar.end)}",
        )
        for bar in bars(model, entity, clock)
    )
    now = f"{entity.fate} at {time_text(entity.entered)}" if entity.fate else f"in {entity.place}"
    return tag(
        "tr",
        tag("td", button(f"#{entity.number}", "follow", entity.number, cls="dk-link")),
        tag("td", time_text(entity.born)),
        tag("td", now),
        *(tag("td", value_text(value)) for value in entity.attributes),
        tag("td", tag("div", *chart)),
        cls=classes(marked=entity.number == followed),
    )
