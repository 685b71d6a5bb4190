"""Checking the data that are to be fitted, and finding how they were rounded."""

import os
from datetime import date, time, timedelta
from numbers import Real
from typing import Any

import numpy as np

from deskit.analysis.inputs.families import Values
from deskit.analysis.inputs.units import ASK_FOR_A_UNIT, seconds_in
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError

_FEWEST_VALUES = 5
# Fewer different values than this can be evenly spaced by chance.
_FEWEST_CLASSES = 5


def checked_sample(values: Any, unit: str | None) -> Values:
    """Return the values as an array of numbers, with any time differences counted in the unit."""
    if isinstance(values, str | os.PathLike):
        raise ModelError(f"fit takes numbers. For a file, write fit(read_data({os.fspath(values)!r})).")
    if getattr(values, "ndim", 1) > 1:
        raise ModelError("fit takes one column of numbers, and this is a table. Pick a column.")
    seconds = None if unit is None else seconds_in(unit)
    # As a plain list, an array of times in nanoseconds would become integers.
    is_of_times = getattr(getattr(values, "dtype", None), "kind", "") in ("m", "M")
    given = list(values) if is_of_times else frozen.sequence(values, "The data to fit")
    items = [x if type(x) is float else _as_number(x, at, seconds) for at, x in enumerate(given, 1)]
    for position, item in enumerate(items, 1):
        if not isinstance(item, Real) or not abs(item) < 1e100:  # type: ignore[operator]
            shown = str(item) if isinstance(item, float) else frozen.describe(item)
            raise ModelError(
                f"Value {position:,} of the data is {shown}, which cannot be fitted. "
                "Find out why it is there, and then correct it or leave it out."
            )
    if len(items) < _FEWEST_VALUES:
        raise ModelError(
            f"A fit needs at least {_FEWEST_VALUES} values, and was given {len(items)}. Without data, "
            "ask for the least, likeliest and greatest value, and use triangular(low, mode, high)."
        )
    numbers = np.array(items, dtype=float)
    if np.ptp(numbers) <= max(1e-12 * np.abs(numbers).max(), 1e-100):
        raise ModelError(
            f"Every value is {numbers[0]:g}, so there is nothing to fit. Use that number itself."
        )
    return numbers


def rounding_unit(values: Values) -> float:
    """Return the width of the classes that the values stand for, or 0 if nothing shows any rounding."""
    distinct = np.unique(values)
    gaps = np.diff(distinct)
    # Differences of clock readings carry a little noise, which is no real gap.
    gaps = gaps[gaps > 1e-8 * np.median(np.abs(distinct - np.median(distinct)))]
    if len(gaps) == len(values) - 1 and 0 not in distinct:
        return float(np.all(values % 1 == 0) and gaps.min() < 1000)
    power = 10.0 ** np.floor(np.log10(gaps.min() * 1.001))
    least_gap = float(f"{gaps.min():.9g}")
    are_midpoints = _lies_on_grid(distinct - least_gap / 2, least_gap) or (
        len(gaps) + 1 >= _FEWEST_CLASSES and _lies_on_grid(distinct - distinct[0], least_gap)
    )
    if _lies_on_grid(distinct, least_gap) or are_midpoints:
        return least_gap
    return float(power) if _lies_on_grid(distinct, power) else 0.0


def _lies_on_grid(values: Values, unit: float) -> bool:
    multiples = values / unit
    return bool(np.abs(multiples).max() < 1e9 and np.abs(multiples - multiples.round()).max() < 1e-3)


def offset_from_multiples(values: Values, unit: float) -> float:
    """Return how far the values lie above multiples of the unit, which is 0 unless they are midpoints."""
    return 0.0 if _lies_on_grid(values, unit) else float(f"{values.min() % unit:.9g}")


def _as_number(item: Any, position: int, seconds: int | None) -> Any:
    """Count a time difference in a unit of so many seconds. Anything else but a time is left as it is."""
    if str(item) == "NaT":
        raise ModelError(
            f"Value {position:,} of the data is NaT, a missing time. Leave it out with .dropna()."
        )
    if isinstance(item, date | time | np.datetime64):
        raise ModelError(
            f"Value {position:,} of the data is a moment, {item}. Fit the gaps between moments, as in "
            "fit(numpy.diff(times), unit='minutes')."
        )
    if not isinstance(item, timedelta | np.timedelta64):
        return item
    if seconds is None:
        raise ModelError(f"Value {position:,} of the data is a length of time. {ASK_FOR_A_UNIT}")
    return float(
        item / (timedelta(seconds=seconds) if isinstance(item, timedelta) else np.timedelta64(seconds, "s"))
    )
