"""Sliders for a model's settings."""

from collections.abc import Iterable, Mapping, Sequence
from math import floor, isinf, log10
from typing import Any

from deskit.analysis.experiments.functions import FunctionModel
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, suggestion
from deskit.language.model import BaseModel
from deskit.widgets.base.controls import Control, slider

Wanted = str | Sequence[str] | Mapping[str, Iterable[float]] | None

_LONGEST_ARRAY = 12
_MOST_VALUES = 10_000


def setting_sliders(model: BaseModel | FunctionModel, wanted: Wanted) -> dict[str, Control]:
    """Return the sliders by setting. By default there is one for each number, short arrays included."""
    numbers = {key: number for name, value in model.settings.items() for key, number in _cells(name, value)}
    if wanted is None:
        wanted = [
            name for name, value in model.settings.items() if len(_cells(name, value)) <= _LONGEST_ARRAY
        ]
    chosen = wanted if isinstance(wanted, Mapping) else dict.fromkeys(frozen.texts(wanted, "the settings"))
    sliders = {}
    for name, values in chosen.items():
        keys = [key for key in numbers if name in (key, key.partition("[")[0])]
        if not keys:
            raise ModelError(f"No setting is named {name}.{suggestion(name, [*model.settings, *numbers])}")
        with located(f"Setting {name}"):
            given = None if values is None else _given(values)
        for key in keys:
            now = numbers[key]
            if given and type(now) is int and (fractions := [v for v in given if type(v) is not int]):
                raise ModelError(f"Setting {key} is an integer, so its slider cannot stop at {fractions[0]}.")
            sliders[key] = slider(given or around(now), now, on_release=True)
    return sliders


def _given(values: Any) -> list[float]:
    if isinstance(values, range) and len(values) > _MOST_VALUES:
        raise ModelError(f"a slider may have {_MOST_VALUES:,} values.")
    return [frozen.number(value) for value in frozen.sequence(values, "a slider's values")]


def _cells(name: str, value: Any, index: tuple[int, ...] = ()) -> list[tuple[str, float]]:
    if isinstance(value, tuple):
        return [cell for at, item in enumerate(value) for cell in _cells(name, item, (*index, at))]
    return [(f"{name}{list(index)}" if index else name, value)]


def around(value: float) -> list[float]:
    """Round values up to about twice this one. A real stays clear of 0, as it may be a rate or a mean."""
    if value < 0:
        return [-other for other in around(-value)]
    if isinf(value):
        return [float(places) for places in range(21)]
    if isinstance(value, int):
        step = 10 ** max(0, len(str(value // 4)) - 2)
        return list(range(0, max(2 * value, value + 5) + 1, step))
    if not 1e-300 < value < 1e300:
        return [tenths / 10 for tenths in range(11)]
    unit = 10.0 ** (floor(log10(value)) - 1)
    gap = unit / 2 if value < 20 * unit else unit
    return [float(f"{gap * count:.10g}") for count in range(1, round(2 * value / gap) + 1)]
