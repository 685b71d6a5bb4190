"""The result of running a line, which can also report on components and entities."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from sys import maxsize
from typing import TYPE_CHECKING

from deskit.analysis.runs.result import Result, text_table
from deskit.kernel.stopping import StopRule
from deskit.lines.engine import LineEngine
from deskit.lines.model import Line
from deskit.lines.report import report
from deskit.lines.stations import Entity, Visit

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SUMMARY = ["left", "mean time", "mean wait", "utilisation", "time blocked", "lost"]


class LineResult(Result):
    _model: Line

    def __init__(
        self, model: Line, engine: LineEngine, rule: StopRule, watch: Sequence[str], warmup: float
    ) -> None:
        super().__init__(model, engine, rule, watch, warmup)
        self._report = report(engine)

    def components(self) -> pd.DataFrame:
        """A row for each component: throughput, waits, utilisation, time blocked and losses."""
        import pandas as pd

        return pd.DataFrame.from_dict(self._report, orient="index").rename_axis("component")

    def entities(self) -> pd.DataFrame:
        """A row for each entity: when it came and went, how long it waited, and its attributes."""
        import pandas as pd

        rows = []
        for entity in self._entities():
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
        return table.iloc[:, 1:].set_index(table.iloc[:, 0])

    def visits(self) -> pd.DataFrame:
        """A row for each stay of an entity in a component: when it entered, was ready to go, and left."""
        import pandas as pd

        rows = [(entity.number, *visit) for entity in self._entities() for visit in entity.journey()]
        return pd.DataFrame(rows, columns=["entity", *Visit._fields])

    def gantt(self, first: int = 1, last: int = 60) -> Figure:
        """A chart of where the entities with those numbers spent their time."""
        from deskit.views.figures.gantt import gantt_figure

        chosen = [entity for entity in self._entities() if first <= entity.number <= last]
        return gantt_figure(self._model, chosen, self.clock)

    def _entities(self) -> list[Entity]:
        engine = self._restart()
        assert isinstance(engine, LineEngine)
        engine.gone, engine.visits_remembered = deque(), maxsize
        for _ in range(self.steps):
            engine.step()
        return engine.entities()

    def _tally_lines(self) -> list[str]:
        rows = {name: [figures[column] for column in _SUMMARY] for name, figures in self._report.items()}
        own = [name for name in self.tallies if name.rpartition(".")[0] not in self._report]
        return text_table(["component", *_SUMMARY], rows) + self._tally_table(own)
