"""The result of running a line, which can also report on components and entities."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, cast

from deskit.analysis.runs.result import Result, text_table
from deskit.analysis.runs.simulation_table import Column, variable_columns
from deskit.kernel.display import view
from deskit.kernel.driver import single_steps
from deskit.kernel.engine import Engine
from deskit.kernel.errors import ModelError, unknown_name
from deskit.kernel.progress import tracing
from deskit.lines.engine import LineEngine
from deskit.lines.model import Line
from deskit.lines.report import WAIT_FIGURES, report, resource_report, wait_report
from deskit.lines.stations import Entity, Visit

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

WARM_UP = "warm-up"
_SUMMARY = ["left", "mean time", "mean wait", "utilisation", "time blocked", "lost", "gave up"]


class LineResult(Result):
    """The result of a line, which also has tables of its components, entities and visits."""

    _model: Line

    def __init__(self, model: Line, engine: LineEngine, *arguments: Any) -> None:
        super().__init__(model, engine, *arguments)
        self._report, self._resources = report(engine), resource_report(engine)

    def components(self) -> pd.DataFrame:
        """Return a row for each component: throughput, waits, utilisation, time blocked and losses."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._report, orient="index").rename_axis("component")

    def resources(self) -> pd.DataFrame:
        """Return a row for each resource: its mean units on duty, busy and down, and its utilisation.

        Utilisation is busy time over time on duty. Work that runs on past a shift can take it above 1.

        >>> from deskit import load, run
        >>> float(run(load("emergency"), until=960).resources().loc["nurse", "on duty"].round(2))
        3.5
        """
        import pandas as pd

        columns = ["on duty", "busy", "down", "utilisation"]
        return pd.DataFrame.from_dict(self._resources, orient="index", columns=columns).rename_axis(
            "resource"
        )

    def waits(self, by: str | None = None) -> pd.DataFrame:
        """Return a row for each queue: how many waited, their mean and longest wait, and percentiles.

        It counts those who went on from the queue after the warm-up, and not those who gave up.

        Args:
            by: An attribute. Each queue then has a row for each value that entities had as they left it.

        >>> from deskit import load, run
        >>> list(run(load("emergency"), until=1440).waits(by="urgent").loc["waiting"].index)
        [0, 1]
        """
        import pandas as pd

        names = list(self._model.attributes)
        if by is not None and by not in names:
            raise unknown_name(f"No attribute is named {by}.", str(by), names)
        rows = wait_report(self._replayed(), None if by is None else names.index(by))
        table = pd.DataFrame(rows.values(), columns=WAIT_FIGURES)
        if by is None:
            return table.set_axis(pd.Index([queue for queue, _ in rows], name="component"))
        return table.set_axis(pd.MultiIndex.from_tuples(list(rows), names=["component", by]))

    def resource_chart(self) -> Figure:
        """Return a chart of each resource's units over time: on duty, busy and down."""
        if not self._model.resources:
            raise ModelError("This line has no resources to chart.")
        figure: Figure = view("resource_figure")(self._model, self._replayed().memory.levels, self.clock)
        return figure

    def entities(self) -> pd.DataFrame:
        """Return a row for each entity: when it came and went, how long it waited, and its attributes.

        After a run with a warm-up, the column "warm-up" is true for those that left or were lost during it.
        The run's statistics count the others.
        """
        import pandas as pd

        rows, entities = [], self._entities()
        for entity in entities:
            left = entity.entered if entity.fate == "left" else float("nan")
            ends = ((v.ready, self.clock if v.left is None else v.left) for v in entity.journey())
            waited = sum((end - ready for ready, end in ends if ready is not None), 0.0)
            where = entity.fate or "inside", entity.place
            rows.append(
                (entity.number, entity.born, left, left - entity.born, waited, *where, *entity.attributes)
            )
        columns = [
            "entity",
            "arrived",
            "left",
            "time in system",
            "waited",
            "status",
            "place",
            *self._model.attributes,
        ]
        table = pd.DataFrame(rows, columns=columns)
        if self.warmup:
            table[WARM_UP] = [bool(entity.fate) and entity.entered < self.warmup for entity in entities]
        return table.iloc[:, 1:].set_index(table.iloc[:, 0])

    def visits(self) -> pd.DataFrame:
        """Return a row for each stay of an entity in a component: when it entered, was ready, and left.

        After a run with a warm-up, the column "warm-up" is true for the stays that ended during it.
        """
        import pandas as pd

        rows = [(entity.number, *visit) for entity in self._entities() for visit in entity.journey()]
        table = pd.DataFrame(rows, columns=["entity", *Visit._fields])
        if self.warmup:
            table[WARM_UP] = table["left"].astype(float) < self.warmup
        return table

    def gantt(self, first: int = 1, last: int = 60) -> Figure:
        """Return a chart of where the entities numbered `first` to `last` spent their time."""
        chosen = [entity for entity in self._entities() if first <= entity.number <= last]
        figure: Figure = view("gantt_figure")(self._model, chosen, self.clock)
        return figure

    def _held_columns(self, engine: Engine) -> tuple[dict[str, Column], dict[str, Column]]:
        """A line has many figures, so each component shows its first, and lists the entities inside it."""
        every, others = variable_columns(self._model, engine, self.watch)
        usual = {name: column for name, column in every.items() if "." not in name or name in self.watch}
        usual |= {f"{r.name}.busy": every[f"{r.name}.busy"] for r in self._model.resources}
        lists = {}
        for name, station in cast(LineEngine, engine).stations.items():
            figures = station.plan.component.figures
            for figure in (
                (figures[0], *({"lost", "gave_up"} & set(figures))) if not station.is_passage else ()
            ):
                usual[f"{name}.{figure}"] = every[f"{name}.{figure}"]
            if "busy" in figures and not station.is_passage:
                lists[f"in {name}"] = Column("list", lambda station=station: list(station.inside))  # type: ignore[misc]
        in_order = {name: column for name, column in every.items() if name in usual}
        return in_order | lists, others | {
            name: column for name, column in every.items() if name not in usual
        }

    def _entities(self) -> list[Entity]:
        return self._replayed().entities()

    def _replayed(self) -> LineEngine:
        engine = cast(LineEngine, self._restart())
        engine.memory.forget_nothing()
        for _ in tracing(
            ((engine.steps, engine.clock) for _ in single_steps(engine, self.steps)), self.steps
        ):
            pass
        return engine

    def _tally_lines(self) -> list[str]:
        columns = [column for column in _SUMMARY if column in next(iter(self._report.values()))]
        rows = {name: [figures[column] for column in columns] for name, figures in self._report.items()}
        own = [name for name in self.tallies if name.rpartition(".")[0] not in self._report]
        pools = {name: list(figures.values()) for name, figures in self._resources.items()}
        return [
            *text_table(["component", *columns], rows),
            *(text_table(["resource", *next(iter(self._resources.values()))], pools) if pools else []),
            *self._tally_table(own),
        ]
