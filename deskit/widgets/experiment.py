"""The experiment panel: sliders for a model's settings, with sample paths and intervals."""

from dataclasses import replace
from math import isfinite
from time import perf_counter

import pandas as pd
from markupsafe import Markup

from deskit.analysis.experiments.live_run import LiveRun
from deskit.analysis.experiments.measures import Measures, Names
from deskit.analysis.experiments.replication import as_count
from deskit.analysis.experiments.workers import Job, catching_warnings, failure
from deskit.analysis.output.intervals import Interval, interval_of
from deskit.kernel.errors import DeskitError, ModelError, SimulationError
from deskit.kernel.stopping import as_time
from deskit.language.model import BaseModel
from deskit.views.markup import bold, tag
from deskit.views.svg.intervals import interval_rows, sample_paths
from deskit.widgets.controls import slot
from deskit.widgets.dials import Dial, DialWidget
from deskit.widgets.panel import Message
from deskit.widgets.setting_dials import Wanted, setting_dials

PATHS, POINTS, ROWS = 5, 400, 5
SECONDS_IN_A_SLICE = 0.12
STEPS_AT_ONCE = 500
# The first picture is limited by steps and not by time, so that a stored notebook is always the same.
STEPS_BEFORE_OPENING = 100_000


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

    def interval(self, column: int, n: int) -> Interval | None:
        figures = [row[column] for row in self.rows[:n]]
        return interval_of(figures, 0.95) if len(figures) > 1 and all(map(isfinite, figures)) else None


class Experiment(DialWidget):
    """Sliders for a model's settings. Each move starts `n` replications, and redraws as they finish.

    The arguments are those of `replicate`. `settings` chooses the sliders: a list of names, or
    `{"machines": range(1, 6)}`. By default there is one for each number, short arrays included.
    """

    def __init__(
        self,
        model: BaseModel,
        n: int = 10,
        until: float | None = None,
        seed: int | None = None,
        watch: Names = None,
        *,
        tally: Names = None,
        warmup: float = 0.0,
        settings: Wanted = None,
    ) -> None:
        until = getattr(model, "stop", {}).get("until") if until is None else until
        self._measures = Measures.of(model, until, seed, watch, tally=tally, warmup=warmup)
        if until is None:
            raise ModelError("Say how long each run is, as in Experiment(model, 10, until=100).")
        if as_time(until, "until") <= as_time(warmup, "warmup"):
            raise ModelError(
                f"The warm-up ends at {warmup:g} and the run at {until:g}, which leaves no time."
            )
        lengths = [until * factor for factor in (0.1, 0.25, 0.5, 2, 4, 10, 100) if until * factor > warmup]
        self._model, self._settings = model, setting_dials(model, settings)
        self._defaults = [dial.value for dial in self._settings]
        self._dials = {
            "measure": Dial("measure", self._measures.columns, 0, is_menu=True),
            "n": Dial.among("replications", (2, 5, 10, 20, 40, 80, 160, 320, 640), as_count(n, least=2)),
            "until": Dial.among("run length", lengths, until),
            **{f"setting-{place}": dial for place, dial in enumerate(self._settings)},
        }
        self._batch = Batch(Job(model, 0), self._measures)
        self._kept: dict[str, tuple[Batch, int]] = {}
        self._paused, self._warning = False, ""
        self._choose(keep=True)
        self._work_at_first()
        controls = [dial.control(name) for name, dial in self._dials.items()]
        pause = tag("button", type="button", data_action="pause", data_slot="pause")
        side = tag(
            "div",
            tag("p", bold(model.name)),
            tag("form", *controls[:3], Markup("<hr>"), *controls[3:]),
            tag("div", pause, slot("progress", "span"), cls="dk-progress"),
            slot("problem"),
            slot("warning"),
        )
        self._open("dk-experiment", side, tag("div", slot("paths"), slot("intervals")))

    @property
    def model(self) -> BaseModel:
        """The model, with the sliders' settings."""
        return self._batch.job.model

    @property
    def table(self) -> pd.DataFrame:
        """The replications that have finished, as `replicate` would give them."""
        rows = self._batch.rows[: self._dials["n"].value]
        return pd.DataFrame(rows, columns=self._measures.columns).rename_axis("replication")

    def _changes(self) -> dict[str, float]:
        pairs = zip(self._settings, self._defaults, strict=True)
        return {dial.label: dial.value for dial, default in pairs if dial.value != default}

    def _label(self) -> str:
        changes = ", ".join(f"{name} {value:.10g}" for name, value in self._changes().items())
        return f"{changes or 'as given'}; {self._dials['n'].text} runs of {self._dials['until'].text}"

    def _choose(self, keep: bool) -> None:
        """Finished replications are used again for as long as the settings and the run length stand."""
        changes, options = self._changes(), {**self._measures.options, "until": self._dials["until"].value}
        code = f"model.with_settings({changes})" if changes else "model"
        batches = [self._batch, *(batch for batch, _ in self._kept.values())]
        batch = next((b for b in batches if (b.job.code, b.measures.options) == (code, options)), None)
        if batch is None:
            batch = Batch(Job(self._model, 0, code=code), replace(self._measures, options=options))
            try:
                batch.job = batch.job._replace(model=self._model.with_settings(changes))
                batch.measures.check(batch.job.model)
            except DeskitError as error:
                batch.failure = str(error)
            self._paused, self._warning = False, ""
        self._batch = batch
        if keep:
            others = {k: v for k, v in self._kept.items() if k != self._label() and len(v[0].rows) > 1}
            self._kept = {self._label(): (batch, self._dials["n"].value), **dict(list(others.items())[:ROWS])}

    def _is_busy(self) -> bool:
        return not self._paused and self._has_work()

    def _has_work(self) -> bool:
        return not self._batch.failure and len(self._batch.rows) < self._dials["n"].value

    def _note(self, warning: str) -> None:
        self._warning = warning

    def _work_at_first(self) -> None:
        steps = 0
        with catching_warnings(self._note):
            while self._is_busy() and steps < STEPS_BEFORE_OPENING:
                steps += max(self._batch.go(STEPS_AT_ONCE), STEPS_AT_ONCE)
        self._problem = self._batch.failure

    def _act(self, message: Message) -> None:
        if message["action"] == "slide":
            self._choose(keep=not message.get("dragging"))
        elif message["action"] == "pause":
            self._paused = not self._paused and self._has_work()
        deadline = perf_counter() + SECONDS_IN_A_SLICE
        try:
            with catching_warnings(self._note):
                while self._is_busy() and perf_counter() < deadline:
                    self._batch.go(STEPS_AT_ONCE)
        except KeyboardInterrupt:
            # It may have come in the middle of a step, so that run starts again.
            self._batch.running, self._paused = None, True
            del self._batch.drawn[len(self._batch.rows) :]
        self._problem = self._batch.failure

    def _progress(self) -> str:
        n, running = self._dials["n"].value, self._batch.running
        done = min(n, len(self._batch.rows))
        partway = f"; next at {running.share_done:.0%}" if running and self._has_work() else ""
        return f"{done:,} of {n:,} runs done{partway}"

    def _slots(self) -> dict[str, Markup]:
        batch, n, column = self._batch, self._dials["n"].value, self._dials["measure"].at
        name, is_tally = self._dials["measure"].text, column >= len(self._measures.watch)
        shown = [(self._label(), (batch, n)), *(row for row in self._kept.items() if row[0] != self._label())]
        rows = [
            (label + f" ({len(own.rows)} done)" * (len(own.rows) < count), own.interval(column, count))
            for label, (own, count) in shown[:ROWS]
        ]
        warning = self._warning
        if not all(isfinite(row[column]) for row in batch.rows[:n]):
            warning = f"{name} has no mean in some runs, so there is no interval. Try longer runs."
        times = batch.drawn[0].times if batch.drawn else [0, self._dials["until"].value]
        paths = [[values[column] for values in run.values] for run in batch.drawn[:n]]
        path_label, warmup = f"mean {name} so far" if is_tally else name, self._measures.options["warmup"]
        return {
            "pause": tag(
                "span", "Resume" if self._paused else "Pause", cls=not self._has_work() and "dk-idle"
            ),
            "progress": tag("span", self._progress(), cls="dk-quiet"),
            "warning": tag("p", warning, cls="dk-quiet"),
            "paths": sample_paths(times, paths, path_label, self._model.time_unit, warmup),
            "intervals": interval_rows(rows, f"{'mean' if is_tally else 'time average of'} {name}", ROWS),
        }

    def _operate(self) -> None:
        self._turn_each_dial()
        for action in ("pause", "pause", "work"):
            self._handle({"action": action})

    def __repr__(self) -> str:
        n = self._dials["n"].value
        intervals = (
            f"{name}: {self._batch.interval(column, n) or 'no interval'}"
            for column, name in enumerate(self._measures.columns)
        )
        lines = [f"{self._model.name}, {self._label()}.", self._progress(), *intervals, self._problem]
        return "\n".join(filter(None, lines))
