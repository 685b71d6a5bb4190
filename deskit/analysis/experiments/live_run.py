"""A run that can be taken a little at a time, and read at evenly spaced times."""

from deskit.analysis.experiments.measures import Measures
from deskit.analysis.output.slices import Slice
from deskit.kernel.driver import Driver
from deskit.kernel.engine import start
from deskit.kernel.statistics import Tally, TimeAverage
from deskit.kernel.stopping import StopRule
from deskit.language.model import BaseModel


class LiveRun:
    """It follows the watched expressions and then the tallies, from time `first` to the end in `parts` parts.

    At each time, `values` gets the expressions' values and the tallies' means, and `totals` their sums.
    """

    def __init__(
        self, model: BaseModel, measures: Measures, replication: int, parts: int, first: float
    ) -> None:
        self.replication, self._tallies = replication, measures.tally
        self._engine = engine = start(model, measures.options["seed"], replication)
        engine.warmup, until = float(measures.options["warmup"]), float(measures.options["until"])
        self.times = [*(first + (until - first) * part / parts for part in range(parts)), until]
        self.values: list[tuple[float, ...]] = []
        self.totals: list[list[Slice]] = []
        self._paths = {text: TimeAverage(engine.warmup) for text in measures.watch}
        self._driver = Driver(engine, self._paths)
        engine.is_shown, engine.backend = False, measures.backend

    @property
    def is_over(self) -> bool:
        return len(self.values) == len(self.times)

    @property
    def share_done(self) -> float:
        return self._engine.clock / self.times[-1]

    def go(self, steps: int) -> int:
        """Take at most so many steps, and say how many were taken."""
        engine, before = self._engine, self._engine.steps
        while not self.is_over:
            rule = StopRule(self.times[len(self.values)])
            if self._driver.advance(rule, pause_at=before + steps) == "pause":
                break
            if len(self.values) == len(self.times) - 1:
                self._driver.finish(rule)
            self._read(self.times[len(self.values)])
        return engine.steps - before

    def _read(self, time: float) -> None:
        span, known = time - self._engine.warmup, self._engine.tallies
        tallies = [known.get(name) or Tally() for name in self._tallies]
        # The averages are not moved on to this time, since a fast run takes them up from the latest event.
        paths, since = self._paths.values(), max(self._engine.clock, self._engine.warmup)
        areas = (
            Slice(path.totals()[0] + path.final * (time - since), span) if span > 0 else Slice(0, 0)
            for path in paths
        )
        self.values.append((*(path.final for path in paths), *(tally.mean for tally in tallies)))
        self.totals.append([*areas, *(Slice(tally.total, tally.count) for tally in tallies)])
