"""Gantt charts: a row for each entity, and a bar for each stretch of its time."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from deskit.lines.components import Queue
from deskit.lines.model import Line
from deskit.lines.stations import Entity

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each kind of time has a hatch as well as a colour.
LEGEND = {"waiting": ("#e0e0e0", ""), "busy": ("#7db7f0", ".."), "blocked": ("#f2a09b", "////")}


class Bar(NamedTuple):
    kind: str
    component: str
    start: float
    end: float


def bars(model: Line, entity: Entity, clock: float) -> list[Bar]:
    found = []
    for visit in entity.journey():
        ready, left = (clock if time is None else time for time in (visit.ready, visit.left))
        held = "waiting" if isinstance(model.component(visit.component), Queue) else "blocked"
        found += [Bar("busy", visit.component, visit.entered, ready), Bar(held, visit.component, ready, left)]
    return [bar for bar in found if bar.end > bar.start]


def gantt_figure(model: Line, entities: Sequence[Entity], clock: float) -> Figure:
    from matplotlib import pyplot
    from matplotlib.ticker import MaxNLocator

    # Through pyplot, which is what makes a notebook draw it, but closed so that it is drawn only once.
    figure, axes = pyplot.subplots(figsize=(8, min(9, 1.6 + 0.11 * len(entities))), layout="constrained")
    pyplot.close(figure)
    every = [(entity.number, bar) for entity in entities for bar in bars(model, entity, clock)]
    for kind, (colour, hatch) in LEGEND.items():
        if chosen := [(number, bar.end - bar.start, bar.start) for number, bar in every if bar.kind == kind]:
            rows, widths, starts = zip(*chosen, strict=True)
            axes.barh(
                rows, widths, left=starts, color=colour, hatch=hatch, edgecolor="#444", lw=0.5, label=kind
            )
    if lost := [entity for entity in entities if entity.fate == "lost"]:
        axes.plot([e.born for e in lost], [e.number for e in lost], "x", color="#c62828", label="lost")
    axes.set(xlabel=f"time ({model.time_unit})" if model.time_unit else "time", ylabel="entity")
    axes.xaxis.label.set_parse_math(False)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.invert_yaxis()
    if every or lost:
        figure.legend(loc="outside right upper")
    return figure
