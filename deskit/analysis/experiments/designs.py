"""Comparing designs with a control, run for run."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import nan
from typing import TYPE_CHECKING, Any

import pandas as pd

from deskit.analysis.experiments.function_measures import prepared
from deskit.analysis.experiments.functions import Function
from deskit.analysis.experiments.measures import Names
from deskit.analysis.experiments.replication import as_count, replicate_each
from deskit.analysis.experiments.workers import Job, Replicator
from deskit.analysis.output.intervals import Interval, as_level, interval_of, written_beside
from deskit.kernel import frozen
from deskit.kernel.display import view
from deskit.kernel.errors import ModelError, located, suggestion
from deskit.language.model import BaseModel

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def compare(
    designs: Mapping[Any, BaseModel | Function] | Sequence[BaseModel | Function],
    n: int = 10,
    until: float | None = None,
    seed: int | None = None,
    watch: Names = None,
    *,
    control: Any = None,
    common: bool = True,
    level: float = 0.95,
    workers: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> Differences:
    """Compare designs run for run, and give an interval for each one's difference from a control.

    Give one measure, in any of the ways that `replicate` takes.

    Args:
        designs: A dict of names and models. The models of a list are named 0, 1, 2 and so on. They
            may all be functions, as for `replicate`, such as `partial(clinic, nurses=2)`.
        n: How many runs to make of each design.
        until: How long each run is.
        seed: The seed for all the designs. By default it is the control's own.
        watch: An expression whose average over time is the measure.
        control: The name of the design that the others are measured from. By default it is the first.
        common: Whether the designs share their random numbers, which usually narrows the intervals.
        level: The least chance that all the intervals hold together.
        workers: How many processes to use. By default a long job uses every core.
        progress: Whether a long job shows its progress. By default it does if someone is watching.
        **options: The other measures of `replicate`, its warmup, and its stop rules.

    Returns:
        The differences, which print as a table. Look one up by its design's name, or use `.runs`, `.table`
        and `.plot()`.

    Example:
        >>> from deskit import compare, load
        >>> one = load("carwash")
        >>> found = compare({"one": one, "two": one.with_settings(machines=2)}, 10, until=500, watch="Q")
        >>> found["two"].high < 0
        True
    """
    models = _named(designs)
    control = next(iter(models)) if control is None else control
    _check_name(control, list(models))
    n, level = as_count(n, least=2), as_level(level)
    as_count(n * len(models))
    # The control's seed serves for all: models with seeds of their own would have nothing in common.
    (_, *ready), measures = prepared([models[control], *models.values()], until, seed, watch, **options)
    jobs = [
        Job(model, 0 if common else place * n, f"design {name}", f"designs[{name!r}]")
        for place, (name, model) in enumerate(zip(models, ready, strict=True))
    ]
    replicator = Replicator(measures, workers, progress)
    replicator.learn_the_columns(jobs[0])
    if len(measures.columns) != 1:
        raise ModelError(
            f"Designs are compared on one measure, but there are {len(measures.columns)}: "
            f"{', '.join(map(str, measures.columns))}. Choose one, with watch=, final=, tally=, percentile=, "
            "service_level= or measure=."
        )
    figures = [[row[0] for row in rows] for rows in replicate_each(jobs, n, replicator)]
    names = pd.Index(list(models), tupleize_cols=False)
    runs = pd.DataFrame(zip(*figures, strict=True), columns=names).rename_axis("replication")
    return Differences(runs, control, measures.columns[0], level, common)


def _named(designs: Any) -> dict[Any, Any]:
    if not (isinstance(designs, Mapping) or frozen.is_sequence(designs)):
        raise ModelError('Give the designs together, as in compare({"old": a, "new": b}, 10, until=100).')
    models = dict(designs if isinstance(designs, Mapping) else enumerate(designs))
    if len(models) < 2:
        raise ModelError("A comparison needs at least two designs.")
    if all(map(callable, models.values())):
        return models
    for name, model in models.items():
        if callable(model):
            raise ModelError(f"Design {name} is a function, so all the designs must be functions.")
        if not isinstance(model, BaseModel):
            raise ModelError(f"Design {name} must be a model, but it is {frozen.describe(model)}.")
    return models


def _check_name(name: Any, names: list[Any]) -> None:
    if name not in names:
        raise ModelError(f"No design is named {frozen.describe(name)}.{suggestion(name, map(str, names))}")


class Differences:
    """`differences[name]` is the interval for that design minus the control.

    `runs` has the figure from every run, and `table` a row for each design.
    """

    def __init__(self, runs: pd.DataFrame, control: Any, measure: str, level: float, common: bool) -> None:
        self.runs, self.control, self.measure, self.level = runs, control, measure, level
        self._common = common
        others = [name for name in runs.columns if name != control]
        # Bonferroni: the chance that any interval misses is at most the sum of their separate chances.
        self._own_level = 1 - (1 - level) / len(others)
        self._means = {}
        for name in runs.columns:
            with located(f"Design {name}"):
                self._means[name] = interval_of(runs[name], level).mean
        self._intervals = {name: interval_of(runs[name] - runs[control], self._own_level) for name in others}

    def __getitem__(self, name: Any) -> Interval:
        _check_name(name, list(self._means))
        if name == self.control:
            raise ModelError(f"{name} is the control, from which the others' differences are measured.")
        return self._intervals[name]

    def _variance_saved(self, name: Any) -> float:
        """Independent runs would give the difference the sum of the two variances."""
        own, control = self.runs[name], self.runs[self.control]
        apart = own.var() + control.var()
        return float(1 - (own - control).var() / apart) if self._common and apart else nan

    @property
    def table(self) -> pd.DataFrame:
        columns = ["mean", "difference", "half_width", "low", "high", "variance saved", "verdict"]
        rows = [
            (self._means[name], d.mean, d.half_width, d.low, d.high, self._variance_saved(name), _verdict(d))
            for name, d in self._intervals.items()
        ]
        names = pd.Index(list(self._intervals), name="design", tupleize_cols=False)
        return pd.DataFrame(rows, names, columns)

    def plot(self) -> Figure:
        """Each difference with its interval, beside a line at zero."""
        figure: Figure = view("differences_figure")(
            self._intervals, f"{self.measure}: difference from {self.control}"
        )
        return figure

    def __repr__(self) -> str:
        narrowest = min(self._intervals.values(), key=lambda d: d.half_width or float("inf"))
        rows = [
            ["design", "mean", "difference", "verdict", "variance saved" if self._common else ""],
            [str(self.control), written_beside(narrowest, self._means[self.control]), "", "control", ""],
        ]
        for name, found in self._intervals.items():
            saved = self._variance_saved(name)
            # Rounding must not claim that all the variance has gone.
            share = f"{saved:.{1 if 0.99 < saved < 1 else 0}%}" if saved == saved else ""
            rows.append(
                [str(name), written_beside(narrowest, self._means[name]), str(found), _verdict(found), share]
            )
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        lines = [
            "   ".join(
                format(cell, f"{side}{width}") for cell, side, width in zip(row, "<>><>", widths, strict=True)
            )
            for row in rows
        ]
        numbers = "common" if self._common else "independent"
        confidence = f"The interval is at {100 * self.level:.4g}%."
        if len(self._intervals) > 1:
            confidence = (
                f"Each interval is at {100 * self._own_level:.4g}%, "
                f"so that all {len(self._intervals)} hold together at {100 * self.level:.4g}%."
            )
        heading = f"{self.measure}, from {len(self.runs):,} replications with {numbers} random numbers"
        return "\n".join([heading, "", *map(str.rstrip, lines), "", confidence])


def _verdict(difference: Interval) -> str:
    if difference.mean == difference.half_width == 0:
        return "identical"
    return "lower" if difference.high < 0 else "higher" if difference.low > 0 else "cannot tell"
