"""How many replications it takes to make the intervals as narrow as was asked."""

from collections.abc import Mapping
from math import ceil, inf
from numbers import Real
from typing import Any, NamedTuple

import pandas as pd

from deskit.analysis.output.intervals import Interval, interval_of
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, suggestion, warn

Precision = float | str

RUNS_TO_SEE_A_RARE_EVENT = 100
"""Runs that all agree give an interval of no width, so this many are made before giving up."""


class _Target(NamedTuple):
    size: float
    is_relative: bool

    def half_width(self, interval: Interval) -> float:
        return self.size * abs(interval.mean) if self.is_relative else self.size


def targets_of(precision: Any, columns: list[str]) -> dict[str, _Target]:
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


def runs_wanted(table: pd.DataFrame, targets: Mapping[str, _Target], level: float, most: int) -> int:
    """Return how many runs there should be before the next look. If no more, warn of any target missed.

    It depends on the figures alone, and never on how many workers there are.
    """
    wanted = done = len(table)
    doubts = []
    for column, target in targets.items():
        with located(f"Column {column}"):
            interval = interval_of(table[column], level)
        goal = target.half_width(interval)
        if interval.half_width <= 1e-12 * abs(interval.mean):
            needed = float(RUNS_TO_SEE_A_RARE_EVENT)
            doubts.append(
                f"{column} was {interval.mean:.6g} in all {done:,} runs, so its precision is unknown. Either "
                "it never varies, or what would change it is rare: then try longer runs, or a larger n."
            )
        elif interval.half_width > goal:
            needed = done * (interval.half_width / goal) ** 2 if goal else inf
            advice = (
                f"It would take about {needed:.2g}." if goal else "A mean of 0 has no relative precision."
            )
            doubts.append(
                f"After {done:,} runs (most=), {column} is {interval}, short of ± {goal:.3g}. {advice}"
            )
        else:
            continue
        # An early estimate of the variance is rough, so look again before going far.
        wanted = max(wanted, ceil(min(needed, 2 * done, most)))
    for doubt in doubts if wanted == done else ():
        warn(doubt)
    return wanted
