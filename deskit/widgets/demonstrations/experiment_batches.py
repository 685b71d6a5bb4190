"""The replications behind the experiment panel, which are done a few steps at a time."""

from math import isfinite
from typing import NamedTuple

from deskit.analysis.experiments.functions import FunctionModel
from deskit.analysis.experiments.live_run import LiveRun
from deskit.analysis.experiments.measures import Measures
from deskit.analysis.experiments.workers import Job, failure
from deskit.analysis.output.intervals import Interval, interval_of
from deskit.kernel.errors import SimulationError

PATHS, POINTS = 5, 400
# A function's run cannot be taken in parts, or its steps counted, so it is reckoned as this many.
_STEPS_IN_A_CALL = 10_000


class Batch:
    """The replications of one choice of settings, done a few steps at a time."""

    def __init__(self, job: Job, measures: Measures) -> None:
        self.job, self.measures = job, measures
        self.rows: list[list[float]] = []
        self.drawn: list[LiveRun] = []
        self.running: LiveRun | None = None
        self.failure = ""

    def go(self, steps: int) -> int:
        number = len(self.rows)
        try:
            if isinstance(self.job.model, FunctionModel):
                self.rows.append(list(self.measures.figures(self.job.model, number)))
                return _STEPS_IN_A_CALL
            if self.running is None:
                parts = POINTS if number < PATHS else 1
                self.running = LiveRun(self.job.model, self.measures, number, parts, first=0)
                self.drawn += [self.running] * (number < PATHS)
            taken = self.running.go(steps)
        except SimulationError as error:
            job = self.job._replace(replication=number)
            self.failure = str(failure(job, self.measures.options["seed"], error))
            return steps
        if self.running.is_over:
            self.rows.append([total.mean for total in self.running.totals[-1]])
            self.running = None
        return taken

    def restart_the_run(self) -> None:
        """Forget the run in hand, which an interrupt may have left in the middle of a step."""
        self.running = None
        del self.drawn[len(self.rows) :]

    def interval(self, column: int, n: int) -> Interval | None:
        figures = [row[column] for row in self.rows[:n]]
        return interval_of(figures, 0.95) if len(figures) > 1 and all(map(isfinite, figures)) else None


class Row(NamedTuple):
    """One interval on view. Rows that differ only in `n` share a batch."""

    batch: Batch
    n: int

    @property
    def has_work(self) -> bool:
        return not self.batch.failure and len(self.batch.rows) < self.n

    @property
    def remark(self) -> str:
        done = len(self.batch.rows)
        if done >= self.n:
            return ""
        return f" (failed after {done})" if self.batch.failure else f" ({done} done)"
