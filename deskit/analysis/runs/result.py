"""A finished run, and its statistics."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from deskit.kernel import frozen
from deskit.kernel.engine import Engine, Model, start
from deskit.kernel.errors import ModelError, suggestion
from deskit.kernel.pacing import Pacer
from deskit.kernel.progress import Progress, tracing
from deskit.kernel.statistics import TimeAverage
from deskit.kernel.stopping import StopRule

if TYPE_CHECKING:
    import pandas as pd

TRACE_COLUMNS = ("step", "time", "event")


@dataclass(frozen=True)
class PathSummary:
    mean: float
    min: float
    max: float
    final: float


@dataclass(frozen=True)
class TallySummary:
    count: int
    total: float
    mean: float
    std: float
    min: float
    max: float


class Result:
    """A finished run. `stopped` is "until", "steps", "vertex", "condition" or "empty".

    Whatever was not watched is found by running again, which gives the same events.
    """

    def __init__(
        self, model: Model, engine: Engine, rule: StopRule, watch: Sequence[str], warmup: float
    ) -> None:
        self._model, self._rule, self.warmup = model, rule, warmup
        self.seed, self.replication = engine.streams.seed, engine.streams.replication
        self.watch = tuple(dict.fromkeys(watch))
        self._paths = {text: TimeAverage(warmup) for text in self.watch}
        engine.warmup = warmup
        with Progress(rule) as progress:
            self.stopped = Pacer(engine, rule, self._paths).run(progress.report)
        self.steps, self.clock = engine.steps, engine.clock
        self.state: Mapping[str, Any] = engine.state()
        self.occurrences: Mapping[str, int] = frozen.Frozen(engine.occurrences)
        self.tallies: Mapping[str, TallySummary] = frozen.Frozen(
            {
                name: TallySummary(t.count, t.total, t.mean, t.std, t.min, t.max)
                for name, t in engine.tallies.items()
            }
        )

    def statistics(self, expression: str) -> PathSummary:
        """The expression's `.mean` over time, and its `.min`, `.max` and `.final` values."""
        if expression not in self._paths:
            again = Result(self._model, self._restart(), self._rule, [expression], self.warmup)
            self._paths.update(again._paths)
        path = self._paths[expression]
        return PathSummary(path.mean, path.min, path.max, path.final)

    def time_average(self, expression: str) -> float:
        """Each value counts for as long as it lasted. NaN if no time passed."""
        return self.statistics(expression).mean

    def tally(self, name: str) -> TallySummary:
        """The `.count`, `.mean`, `.std`, `.min`, `.max` and `.total` of the model's `tally(name, value)`."""
        if name not in self.tallies:
            raise ModelError(f"No tally is named {name}.{suggestion(name, self.tallies)}")
        return self.tallies[name]

    def rows(self, watch: str | Sequence[str] | None = None) -> Iterator[tuple[Any, ...]]:
        """The trace, a row at a time: step, time, event, and each watched value after the step."""
        engine = self._restart()
        observers: list[Callable[[], float]] = [engine.observer(text) for text in self.columns(watch)[3:]]
        for step in range(1, self.steps + 1):
            event = engine.step()
            yield step, engine.clock, event, *(value() for value in observers)

    def columns(self, watch: str | Sequence[str] | None = None) -> tuple[str, ...]:
        return *TRACE_COLUMNS, *(self.watch if watch is None else frozen.texts(watch, "the expressions"))

    def trace(self, watch: str | Sequence[str] | None = None) -> pd.DataFrame:
        """The trace as a table. With nothing watched, it has every variable that is a single number."""
        import pandas as pd

        if watch is None and not self.watch:
            watch = [name for name, value in self.state.items() if isinstance(value, int | float)]
        return pd.DataFrame(tracing(self.rows(watch), self.steps), columns=self.columns(watch))

    def _restart(self) -> Engine:
        engine = start(self._model, self.seed, self.replication)
        engine.warmup = self.warmup
        return engine

    def __repr__(self) -> str:
        rule = self._rule
        reason = {
            "until": "the time was up",
            "steps": "it had taken its steps",
            "vertex": f"{rule.vertex} had occurred {rule.occurrence:,} time(s)",
            "condition": f"{rule.condition} was true",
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
