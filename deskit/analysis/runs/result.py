"""A finished run, and its statistics."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import nan
from typing import TYPE_CHECKING, Any

from deskit.analysis.runs.observations import (
    as_percent,
    check_tally,
    keep_observations,
    observations_of,
    percentile_of,
)
from deskit.analysis.runs.simulation_table import (
    Column,
    SimulationTable,
    Tabulator,
    steps_to_show,
    variable_columns,
)
from deskit.kernel import frozen
from deskit.kernel.driver import Driver, single_steps
from deskit.kernel.engine import Engine, start
from deskit.kernel.errors import warnings_to
from deskit.kernel.progress import Progress, tracing
from deskit.kernel.statistics import TimeAverage
from deskit.kernel.stopping import StopRule
from deskit.language.model import BaseModel

if TYPE_CHECKING:
    import pandas as pd

TRACE_COLUMNS = ("step", "time", "event")


@dataclass(frozen=True)
class PathSummary:
    """An expression over a run: its mean over time, its extremes and its last value."""

    mean: float
    min: float
    max: float
    final: float


@dataclass(frozen=True)
class TallySummary:
    """The observations of a tally. `std` is the sample standard deviation."""

    count: int
    total: float
    mean: float
    std: float
    min: float
    max: float


_NO_OBSERVATIONS = TallySummary(0, 0.0, nan, nan, nan, nan)


class Result:
    """A finished run, as `run` returns it.

    It stores no history. Whatever was not watched is found by running again, which gives the same events.

    Attributes:
        steps: How many events were run.
        clock: The time at the end.
        stopped: Why it ended: "until", "steps", "vertex", "condition", "empty", or a line's "finished".
        state: The variables at the end, by name.
        occurrences: How often each event occurred, by name.
        tallies: A summary of each tally, by name.
        generators: Each congruential generator as it stood at the end, for `model.after(result)`.
        backend: "native" if machine code was asked for or took over, and otherwise "python".
    """

    def __init__(
        self,
        model: BaseModel,
        engine: Engine,
        rule: StopRule,
        watch: Sequence[str],
        warmup: float,
        keep: Sequence[str] = (),
    ) -> None:
        """Take a new engine to the end of its run, keeping the observations of the tallies in `keep`."""
        self._model, self._rule, self.warmup = model, rule, warmup
        self.seed, self.replication = engine.streams.seed, engine.streams.replication
        self.watch = tuple(dict.fromkeys(watch))
        self._paths = {text: TimeAverage(warmup) for text in self.watch}
        engine.warmup = warmup
        keep_observations(engine, keep)
        with Progress(rule) as progress:
            self.stopped = Driver(engine, self._paths, progress.report).finish(rule)
        self._observations = {name: observations_of(engine, name) for name in keep}
        self._backend_asked_for = engine.backend
        self.backend = "native" if engine.native_steps or engine.backend == "native" else "python"
        self.steps, self.clock = engine.steps, engine.clock
        self.state: Mapping[str, Any] = engine.state()
        self.occurrences: Mapping[str, int] = frozen.Frozen(engine.occurrences)
        self.generators = frozen.Frozen(engine.streams.remainders())
        self.tallies: Mapping[str, TallySummary] = frozen.Frozen(
            {
                name: TallySummary(t.count, t.total, t.mean, t.std, t.min, t.max)
                for name, t in engine.tallies.items()
            }
        )

    def statistics(self, expression: str) -> PathSummary:
        """Return the expression's `.mean` over time, and its `.min`, `.max` and `.final` values."""
        if expression not in self._paths:
            self._paths.update(self._run_again(watch=[expression])._paths)
        path = self._paths[expression]
        return PathSummary(path.mean, path.min, path.max, path.final)

    def time_average(self, expression: str) -> float:
        """Return the mean of an expression such as "Q", weighted by time, or NaN if no time passed."""
        return self.statistics(expression).mean

    def tally(self, name: str) -> TallySummary:
        """Return the `.count`, `.mean`, `.std`, `.min`, `.max` and `.total` of a tally, such as "wait"."""
        return self.tallies.get(check_tally(self._model, name), _NO_OBSERVATIONS)

    def values(self, tally: str) -> list[float]:
        """Return a tally's observations after the warm-up, in the order in which they were made.

        The first call for a tally makes the run again, so a run that is never asked stores none.

        Args:
            tally: The tally's name, such as "wait", "wait[1]" or a line's "queue.wait".

        Example:
            >>> from deskit import load, run
            >>> run(load("counter")).values("wait")
            [0.0, 2.0, 5.0, 0.0, 1.5]
        """
        return list(self._observed(tally))

    def percentile(self, tally: str, q: float) -> float:
        """Return the value that q percent of a tally's observations lie below, or NaN if it has none.

        Between two observations it interpolates, as numpy does by default.

        Args:
            tally: The tally's name.
            q: A number from 0 to 100. The median is 50.

        Example:
            >>> from deskit import load, run
            >>> run(load("counter")).percentile("wait", 75)
            2.0
        """
        percent = as_percent(q)
        return percentile_of(self._observed(tally), percent)

    def _observed(self, tally: str) -> Sequence[float]:
        if check_tally(self._model, tally) not in self._observations:
            self._observations.update(self._run_again(keep=[tally])._observations)
        return self._observations[tally]

    def rows(self, watch: str | Sequence[str] | None = None) -> Iterator[tuple[Any, ...]]:
        """Yield the trace, a row at a time: step, time, event, and each watched value after the step."""
        engine = self._restart()
        observers: list[Callable[[], float]] = [engine.observer(text) for text in self.columns(watch)[3:]]
        for event in single_steps(engine, self.steps):
            yield engine.steps, engine.clock, event, *(value() for value in observers)

    def columns(self, watch: str | Sequence[str] | None = None) -> tuple[str, ...]:
        """Return the headings of the trace."""
        return *TRACE_COLUMNS, *(self.watch if watch is None else frozen.texts(watch, "the expressions"))

    def trace(self, watch: str | Sequence[str] | None = None) -> pd.DataFrame:
        """Return a pandas table with a row for each step, and a column for each expression in `watch`.

        With nothing watched, it has every variable that is a single number.
        """
        import pandas as pd

        if watch is None and not self.watch:
            watch = [name for name, value in self.state.items() if isinstance(value, int | float)]
        return pd.DataFrame(tracing(self.rows(watch), self.steps), columns=self.columns(watch))

    def simulation_table(
        self,
        columns: str | Sequence[str] | None = None,
        *,
        first: int = 0,
        last: int | None = None,
        instants: bool = False,
    ) -> SimulationTable:
        """Return the table of a hand simulation: clock, event, state, lists, future events and totals.

        The totals are the area under each watched expression, and the count and total of each tally.

        Args:
            columns: The headings to show. Any expression can be one, and so can "area of" an expression.
            first: The first step to show. Step 0 is how things stand before any event.
            last: The last step to show. By default it is 50 after the first.
            instants: Whether to give one row for each time, with all of its events, and not each step.

        Example:
            >>> from deskit import load, run
            >>> result = run(load("counter"), until=5)
            >>> result.simulation_table(["clock", "event", "Q", "future events"], instants=True)
            clock  event         Q  future events
            -----  ------------  -  ---------------------
                0  RUN           0  (ENTER, 2)
                2  ENTER, START  0  (ENTER, 5) (LEAVE, 7)
                5  ENTER         1  (ENTER, 6) (LEAVE, 7)
        """
        first, last = steps_to_show(first, last, self.steps)
        tabulator = Tabulator(engine := self._restart(), instants)
        usual, others = self._held_columns(engine)
        notes = []
        if columns is None:
            watch = self.watch or self._model.usual_watch()
            shown = tabulator.columns(usual, watch, self._model.usual_tallies(self.tallies))
            if left_out := dict.fromkeys(name.partition("[")[0] for name in others if "." not in name):
                notes.append(f"Left out as scratch or too large: {', '.join(left_out)}.")
        else:
            known = tabulator.columns(usual | others, (), list(self.tallies))
            shown = tabulator.chosen(frozen.texts(columns, "the columns"), known)
        if (first, last) != (0, self.steps):
            notes.append(f"Steps {first:,} to {last:,} of {self.steps:,}. For others, give first= and last=.")
        if self.warmup:
            notes.append(f"The totals begin at time {self.warmup:g}, after the warm-up.")
        rows = tabulator.rows(list(shown.values()), first, last, self.clock if last == self.steps else None)
        return SimulationTable(tuple(shown), rows, tuple(c.group for c in shown.values()), " ".join(notes))

    def _held_columns(self, engine: Engine) -> tuple[dict[str, Column], dict[str, Column]]:
        """Return the columns of state and lists that a table usually has, and those that it has if asked."""
        return variable_columns(self._model, engine, self.watch)

    def _run_again(self, watch: Sequence[str] = (), keep: Sequence[str] = ()) -> Result:
        # Its warnings were given the first time that it ran.
        with warnings_to(lambda _message: None):
            return Result(self._model, self._restart(), self._rule, watch, self.warmup, keep)

    def _restart(self) -> Engine:
        engine = start(self._model, self.seed, self.replication)
        engine.warmup, engine.backend = self.warmup, self._backend_asked_for
        return engine

    def __repr__(self) -> str:
        rule = self._rule
        reason = {
            "until": "the time was up",
            "steps": "it had taken its steps",
            "vertex": f"{rule.vertex} had occurred {rule.occurrence:,} time(s)",
            "condition": f"{rule.condition} was true",
            "finished": "only shifts and failures were left to happen",
            "empty": "the future event list was empty",
        }[self.stopped]
        lines = [
            f"{self.steps:,} steps to time {self.clock:.6g}, with seed {self.seed}. It stopped as {reason}."
        ]
        paths = {text: self._paths[text] for text in self.watch}
        lines += text_table(
            ["", "time average", "min", "max", "final"],
            {text: (path.mean, path.min, path.max, path.final) for text, path in paths.items()},
        )
        return "\n".join(lines + self._tally_lines())

    def _tally_lines(self) -> list[str]:
        return self._tally_table(list(self.tallies))

    def _tally_table(self, names: list[str]) -> list[str]:
        tallies = {name: self.tallies[name] for name in names}
        rows = {name: (tally.mean, tally.min, tally.max, tally.count) for name, tally in tallies.items()}
        return text_table(["tally", "mean", "min", "max", "count"], rows)


def text_table(headings: list[str], rows: Mapping[str, Sequence[float]]) -> list[str]:
    if not rows:
        return []
    cells = [headings] + [
        [
            name,
            *(
                str(value) if isinstance(value, int) else f"{value:.5g}".replace("nan", "-")
                for value in values
            ),
        ]
        for name, values in rows.items()
    ]
    width = max(len(row[0]) for row in cells)
    return ["", *(row[0].ljust(width) + "".join(f" {cell:>12}" for cell in row[1:]) for row in cells)]
