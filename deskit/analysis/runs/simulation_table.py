"""The textbook's simulation table: a row for each event, with all that a hand simulation writes down."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, product
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from deskit.analysis.equivalence.observing import overlap, watcher
from deskit.kernel import frozen
from deskit.kernel.display import view
from deskit.kernel.driver import Driver
from deskit.kernel.engine import Engine
from deskit.kernel.errors import ModelError, unknown_name
from deskit.kernel.progress import Progress
from deskit.kernel.statistics import Tally, TimeAverage
from deskit.kernel.stopping import StopRule
from deskit.language.model import BaseModel
from deskit.language.types import ArrayType, ListType

if TYPE_CHECKING:
    import pandas as pd

Group = Literal["step", "clock", "event", "state", "list", "future", "total"]

USUAL_STEPS, MOST_STEPS = 50, 10_000
_LARGEST_ARRAY, _MOST_LISTS = 8, 1000
MOST_ENTRIES = 5_000_000
FUTURE, AREA = "future events", "area of "


class Column(NamedTuple):
    group: Group
    read: Callable[[], Any]


@dataclass(frozen=True, repr=False)
class SimulationTable:
    """A run as a textbook tabulates it. Each row shows how things stand after its event.

    Attributes:
        columns: The headings.
        rows: A list of cells for each row. The future events are pairs, such as ("LEAVE", 7.0).
        groups: What each column is: "step", "clock", "event", "state", "list", "future" or "total".
        note: What the table leaves out, if anything.
    """

    columns: tuple[str, ...]
    rows: list[list[Any]]
    groups: tuple[Group, ...]
    note: str = ""

    def blank(self, keep: int = 1) -> SimulationTable:
        """Return a copy to fill in by hand, with None in every row after the first `keep`."""
        keep = frozen.whole(keep, "The number of rows to keep")
        # Answers reach a check as JSON, and one that is untouched must still equal its starter.
        rows = json.loads(json.dumps(self.rows[:keep]))
        for row in self.rows[keep:]:
            rows.append(
                [cell if group == "step" else None for cell, group in zip(row, self.groups, strict=True)]
            )
        return replace(self, rows=rows)

    def frame(self) -> pd.DataFrame:
        """Return the same as a pandas table."""
        import pandas as pd

        return pd.DataFrame(self.rows, columns=self.columns)

    def __repr__(self) -> str:
        return str(view("simulation_text")(self))

    def _repr_html_(self) -> str:
        return str(view("simulation_html")(self))


class Tabulator:
    """Makes a run again on a new engine, and writes down its rows."""

    def __init__(self, engine: Engine, instants: bool) -> None:
        self._engine, self._instants = engine, instants
        self._paths: dict[str, TimeAverage] = {}
        self._events: list[str] = []
        self._clock = 0.0
        self._entries = 0

    def columns(
        self, held: Mapping[str, Column], watch: Sequence[str], tallies: Sequence[str]
    ) -> dict[str, Column]:
        """Return the usual columns by heading. `held` has those of the state and the lists."""
        engine = self._engine
        columns = {
            "step": Column("step", lambda: engine.steps),
            "clock": Column("clock", lambda: self._clock),
            "event": Column("event", lambda: ", ".join(self._events)),
        }
        if self._instants:
            del columns["step"]
        # A variable can be named step or event, and must not hide that column.
        columns |= {f"{name} (variable)" if name in columns else name: own for name, own in held.items()}
        columns[FUTURE] = Column("future", self._future)
        columns |= {AREA + text: self._area(text) for text in watch}
        return columns | self.tally_columns(tallies)

    def tally_columns(self, names: Sequence[str]) -> dict[str, Column]:
        return {
            f"{figure} of {name}": Column("total", partial(self._tally_figure, name, figure))
            for name in names
            for figure in ("count", "total")
        }

    def chosen(self, headings: Sequence[str], known: Mapping[str, Column]) -> dict[str, Column]:
        """Return the columns of those headings, which may also be any expression or the area of one."""
        columns = {}
        for heading in headings:
            if heading in known:
                columns[heading] = known[heading]
            elif heading.startswith(AREA):
                columns[heading] = self._area(heading.removeprefix(AREA))
            else:
                try:
                    columns[heading] = Column("state", self._engine.observer(heading))
                except ModelError as error:
                    sentence = f"No column is named {heading}, and it is not an expression ({error.reason})."
                    raise unknown_name(sentence, heading, known) from None
        if not columns:
            raise ModelError("Give at least one column, such as columns=['clock', 'event'].")
        return columns

    def rows(self, columns: Sequence[Column], first: int, last: int, end: float | None) -> list[list[Any]]:
        """Return the rows of the steps from `first` to `last`, and one for the time `end` if it is later."""
        engine, rows = self._engine, []
        with Progress(StopRule(steps=last), "Tracing") as progress:
            driver = Driver(engine, self._paths, progress.report)
            for step in range(first, last + 1):
                driver.advance(StopRule(steps=step))
                self._clock = engine.clock
                if step:
                    self._events.append(event_text(engine.latest[3], engine.latest[4]))
                goes_on = step < last and engine.future.heap[0][0] <= engine.clock
                if not (self._instants and goes_on):
                    rows.append(self._row(columns))
        if end is not None and end > engine.clock:
            self._clock, self._events = end, ["end of run"]
            rows.append(self._row(columns))
        return rows

    def _row(self, columns: Sequence[Column]) -> list[Any]:
        row = [column.read() for column in columns]
        self._events = []
        self._entries += sum(len(cell) for cell in row if isinstance(cell, list))
        if self._entries > MOST_ENTRIES:
            raise ModelError(
                f"The table's lists would hold over {MOST_ENTRIES:,} entries. Ask for fewer rows or columns."
            )
        return row

    def _future(self) -> list[tuple[str, float]]:
        return [(event_text(due.event, due.args), due.time) for due in self._engine.future.in_order()]

    def _area(self, text: str) -> Column:
        engine = self._engine
        engine.observer(text)

        def area() -> float:
            # The average has been added up as far as the latest event.
            path, since = self._paths[text], max(engine.clock, engine.warmup)
            return path.totals()[0] + (path.final * (self._clock - since) if self._clock > since else 0.0)

        self._paths[text] = TimeAverage(engine.warmup)
        return Column("total", area)

    def _tally_figure(self, name: str, figure: str) -> Any:
        return getattr(self._engine.tallies.get(name) or Tally(), figure)


def variable_columns(
    model: BaseModel, engine: Engine, watch: Sequence[str]
) -> tuple[dict[str, Column], dict[str, Column]]:
    """Return a column for each variable: first those usually shown, and then scratch and large arrays."""
    scratch, symbols = overlap(engine, engine).scratch, model.scope.symbols
    state: dict[str, Column] = {}
    lists: dict[str, Column] = {}
    others: dict[str, Column] = {}
    for name in engine.variables():
        kind, read = symbols[name].type, watcher(engine, name)
        if isinstance(kind, ListType):
            lists[name] = Column("list", partial(_entries, read))
        elif isinstance(kind, ArrayType) and kind.holds_lists:
            for at, index in enumerate(islice(product(*map(range, kind.shape)), _MOST_LISTS)):
                (lists if kind.size <= _LARGEST_ARRAY else others)[f"{name}{list(index)}"] = Column(
                    "list", partial(_entries, engine.variables()[name].cells[at].plain)
                )
        elif name in scratch or (isinstance(kind, ArrayType) and kind.size > _LARGEST_ARRAY):
            (state if name in watch else others)[name] = Column("state", read)
        else:
            state[name] = Column("state", read)
    return state | lists, others


def _entries(read: Callable[[], list[tuple[float, ...]]]) -> list[Any]:
    """Return a list's records, each as a bare number if it has only one field."""
    return [record[0] if len(record) == 1 else record for record in read()]


def event_text(event: str, args: Sequence[float]) -> str:
    written = (f"{value:.6g}" if isinstance(value, float) else str(value) for value in args)
    return f"{event}({', '.join(written)})" if args else event


def steps_to_show(first: object, last: object, steps: int) -> tuple[int, int]:
    """Return the first and last step of a table, for a run that took so many."""
    start = frozen.whole(first, "The first step")
    if start > steps:
        raise ModelError(f"The table cannot start at step {start:,}, since the run took {steps:,}.")
    stop = min(
        steps, start + USUAL_STEPS if last is None else frozen.whole(last, "The last step", least=start)
    )
    if stop - start > MOST_STEPS:
        raise ModelError(f"A table can have {MOST_STEPS:,} steps. For more, use the result's trace().")
    return start, stop
