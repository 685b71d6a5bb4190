"""A run that can be taken a little at a time, and read at evenly spaced times."""

from deskit.analysis.experiments.measures import Measures
from deskit.analysis.output.slices import Slice
from deskit.kernel.engine import start
from deskit.kernel.statistics import TimeAverage
from deskit.kernel.stopping import StopRule, advance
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
        self._paths = [(TimeAverage(engine.warmup), engine.observer(text)) for text in measures.watch]
        if not engine.future or engine.future.heap[0][0] > 0:
            self._observe("")  # a line's first event can come late, and its first state lasts until then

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
            time = self.times[len(self.values)]
            if advance(engine, StopRule(time, before + steps), self._observe) == "steps":
                break
            self._read(time)
        return engine.steps - before

    def _observe(self, _event: str) -> None:
        for path, value in self._paths:
            path.update(self._engine.clock, value())

    def _read(self, time: float) -> None:
        span, tallies = time - self._engine.warmup, [self._engine.tallies[name] for name in self._tallies]
        if time == self.times[-1]:
            self._engine.clock = time
            self._observe("")
        for path, _ in self._paths:
            path.update(time, path.final)
        areas = (Slice(path.mean * span, span) if span > 0 else Slice(0, 0) for path, _ in self._paths)
        self.values.append((*(path.final for path, _ in self._paths), *(tally.mean for tally in tallies)))
        self.totals.append([*areas, *(Slice(tally.total, tally.count) for tally in tallies)])
