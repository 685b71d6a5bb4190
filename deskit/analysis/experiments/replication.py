"""Independent runs of a model, as a table."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise, product
from math import ceil, inf, isfinite
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from deskit.analysis.experiments.live_run import LiveRun
from deskit.analysis.experiments.measures import STOP_RULES, Functions, Measures, Names
from deskit.analysis.experiments.workers import Job, Replicator
from deskit.analysis.output import settling
from deskit.analysis.output.intervals import Interval, as_level, interval_of
from deskit.analysis.output.slices import Slice
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, suggestion, warn, warnings_to
from deskit.language.model import BaseModel

MOST_RUNS = 1_000_000

Precision = float | str


def replicate(
    model: BaseModel,
    n: int = 10,
    until: float | None = None,
    seed: int | None = None,
    watch: Names = None,
    *,
    final: Names = None,
    tally: Names = None,
    measure: Functions = None,
    warmup: float = 0.0,
    precision: Precision | Mapping[str, Precision] | None = None,
    level: float = 0.95,
    most: int = 10_000,
    workers: int | None = None,
    progress: bool | None = None,
    **stop: Any,
) -> pd.DataFrame:
    """A table with a row for each of `n` independent runs. Row r is `run(model, replication=r)`.

    The columns are the time average of each expression in `watch`, the last value of each in `final`
    (as "final Q"), the mean of each `tally`, and `measure={"name": function of a run's result}`. With
    none of these, they are the model's own watched expressions and tallies. Stop rules are `run`'s.

    With a `precision`, such as 0.1, "5%" or {"wait": "5%"}, runs are added to the first `n` until the
    intervals' half-widths are that small, or there are `most`. `workers=1` keeps to this process.
    """
    measures = Measures.of(
        model, until, seed, watch, final=final, tally=tally, measure=measure, warmup=warmup, **stop
    )
    targets = _targets(precision, measures.columns)
    wanted, level = as_count(n, least=2 if targets else 1), as_level(level)
    most = min(frozen.whole(most, "most", least=2), MOST_RUNS)
    replicator = Replicator(measures, workers, progress)
    while True:
        replicator.do([Job(model, replication) for replication in range(len(replicator.rows), wanted)])
        table = pd.DataFrame(replicator.rows, columns=measures.columns).rename_axis("replication")
        if replicator.interrupted:
            warn(f"Interrupted. The table has the first {len(table):,} replications of {wanted:,}.")
            return table
        wanted = _runs_wanted(table, targets, level, most)
        if wanted == len(table):
            _warn_unless_settled(Job(model, 0), measures)
            return table


def sweep(
    model: BaseModel,
    settings: Mapping[str, Iterable[Any]],
    n: int = 10,
    until: float | None = None,
    seed: int | None = None,
    watch: Names = None,
    *,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> pd.DataFrame:
    """`n` replications of every combination of the settings' values, with common random numbers.

    The table has a column for each setting, then "replication", then those that `replicate` would give.
    """
    measures = Measures.of(model, until, seed, watch, **options)
    grid = {
        name: frozen.sequence(values, f"The values of {name}")
        for name, values in frozen.mapping(settings, "The settings to sweep").items()
    }
    if not grid or not all(grid.values()):
        raise ModelError('Give each setting some values to try, as in {"machines": [1, 2, 3]}.')
    size = as_count(n)
    for name, values in grid.items():
        size *= len(values)
        if name in measures.columns:
            raise ModelError(f"Two columns would be named {name}: the setting, and a measure.")
    as_count(size)
    points = list(dict.fromkeys(product(*(map(_plain, values) for values in grid.values()))))
    designs = []
    for point in points:
        chosen = dict(zip(grid, point, strict=True))
        words = ", ".join(f"{name}={value}" for name, value in chosen.items())
        designs.append(Job(model.with_settings(chosen), 0, words, f"model.with_settings({chosen})"))
    runs = replicate_each(designs, n, Replicator(measures, workers, progress))
    rows = [(*point, r, *row) for point, own in zip(points, runs, strict=True) for r, row in enumerate(own)]
    return pd.DataFrame(rows, columns=[*grid, "replication", *measures.columns])


def replicate_each(designs: Sequence[Job], n: int, replicator: Replicator) -> list[list[tuple[float, ...]]]:
    """The rows of each design, from its own first replication on."""
    for design in designs:
        with located(design.design):
            replicator.measures.check(design.model)
    # A replication of each in turn, so that an interrupt leaves them all with as many.
    replicator.do([job._replace(replication=job.replication + r) for r in range(n) for job in designs])
    rounds = len(replicator.rows) // len(designs)
    if not rounds:
        raise KeyboardInterrupt
    if replicator.interrupted:
        warn(f"Interrupted. Each design has its first {rounds:,} replications of {n:,}.")
    else:
        for design in designs:
            _warn_unless_settled(design, replicator.measures)
    return [replicator.rows[at :: len(designs)][:rounds] for at in range(len(designs))]


def _warn_unless_settled(job: Job, measures: Measures) -> None:
    """Whoever asks for a warm-up is after a steady state. One more run shows whether there is one."""
    names, options = (*measures.watch, *measures.tally), measures.options
    is_timed = options["until"] is not None and all(options.get(rule) is None for rule in STOP_RULES)
    if not (names and is_timed and 0 < options["warmup"] < options["until"]):
        return
    again = LiveRun(job.model, measures, job.replication, settling.PARTS, first=options["warmup"])
    # Its warnings were given the first time that it ran.
    with warnings_to(lambda _message: None):
        again.go(sys.maxsize)
    for name, totals in zip(names, zip(*again.totals, strict=True), strict=True):
        slices = [Slice(b.total - a.total, b.weight - a.weight) for a, b in pairwise(totals)]
        if all(isfinite(part.total) for part in slices) and (words := settling.unsettled(name, slices)):
            warn(f"With {job.design}: {words}" if job.design else words)
            return


def as_count(n: object, least: int = 1) -> int:
    count = frozen.whole(n, "The number of replications", least)
    if count > MOST_RUNS:
        raise ModelError(f"That is {count:,} runs, and one experiment may have {MOST_RUNS:,}.")
    return count


def _plain(value: Any) -> Any:
    return tuple(map(_plain, value)) if frozen.is_sequence(value) else frozen.number(value)


class _Target(NamedTuple):
    size: float
    is_relative: bool

    def half_width(self, interval: Interval) -> float:
        return self.size * abs(interval.mean) if self.is_relative else self.size


def _targets(precision: Any, columns: list[str]) -> dict[str, _Target]:
    if precision is None:
        return {}
    targets = {}
    given = precision if isinstance(precision, Mapping) else dict.fromkeys(columns, precision)
    for column, value in given.items():
        if column not in columns:
            raise ModelError(f"precision: no column is named {column}.{suggestion(column, columns)}")
        is_relative = isinstance(value, str) and value.removesuffix("%").replace(".", "", 1).isdecimal()
        size = float(value[:-1]) / 100 if is_relative and value.endswith("%") else value
        if not isinstance(size, Real) or not 0 < float(size) < inf:
            raise ModelError(
                'A precision is a half-width such as 0.1, or a share of the mean such as "5%", '
                f"but it is {frozen.describe(value)}."
            )
        targets[column] = _Target(float(size), is_relative)
    return targets


def _runs_wanted(table: pd.DataFrame, targets: Mapping[str, _Target], level: float, most: int) -> int:
    """It depends on the figures alone, and never on how many workers there are."""
    wanted = done = len(table)
    for column, target in targets.items():
        with located(f"Column {column}"):
            interval = interval_of(table[column], level)
        goal = target.half_width(interval)
        if interval.half_width <= goal:
            continue
        needed = done * (interval.half_width / goal) ** 2 if goal else inf
        if done >= most:
            advice = (
                f"It would take about {needed:.2g}." if goal else "A mean of 0 has no relative precision."
            )
            warn(f"After {done:,} runs (most=), {column} is {interval}, short of ± {goal:.3g}. {advice}")
        else:
            # An early estimate of the variance is rough, so look again before going far.
            wanted = max(wanted, ceil(min(needed, 2 * done, most)))
    return wanted
