"""Tables for a running line: its state, its components' figures, and its entities."""

from math import isnan

from markupsafe import Markup

from deskit.kernel.records import Step
from deskit.lines.engine import LineEngine
from deskit.lines.model import Line
from deskit.lines.report import report
from deskit.lines.stations import Entity
from deskit.views.figures.gantt import LEGEND, bars
from deskit.views.markup import button, classes, heading_row, tag
from deskit.views.numbers import time_text, value_text
from deskit.views.tables.state import changes_by_name, value_button

_COLUMNS = ("count", "blocked", "left")
_MOST_ROWS = 100
_MOST_ENTITIES = 40


def state_table(engine: LineEngine, step: Step | None) -> Markup:
    changed, rows = changes_by_name(step), []
    for name, station in list(engine.stations.items())[:_MOST_ROWS]:
        figures = station.plan.component.figures

        def cell(figure: str, prefix: str = "", name: str = name) -> Markup:
            label = f"{name}.{figure}"
            return value_button(
                label, getattr(engine.stations[name], figure), changed.get(label, {}).get(()), prefix
            )

        if "made" in figures:
            cells = [tag("td", cell("made", "made "), " ", cell("lost", "lost "), colspan=len(_COLUMNS))]
        else:
            cells = [tag("td", cell(figure) if figure in figures else "") for figure in _COLUMNS]
        rows.append(tag("tr", tag("th", name, scope="row"), *cells))
    if len(engine.stations) > _MOST_ROWS:
        rows.append(tag("tr", tag("td", f"and {len(engine.stations) - _MOST_ROWS:,} more", colspan=4)))
    return tag("table", heading_row("", *_COLUMNS), tag("tbody", *rows), cls="dk-figures", aria_label="State")


def report_table(engine: LineEngine) -> Markup:
    figures = report(engine)
    rows = [
        tag(
            "tr",
            tag("th", name, scope="row"),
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
