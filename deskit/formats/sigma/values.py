"""The numbers that set up a run, in a model file or a batch file."""

import re
from math import isfinite
from typing import Any

from deskit.formats.data_numbers import NUMBER, as_number
from deskit.formats.sigma.outline import Text
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, shortened
from deskit.kernel.sources import GENERATORS
from deskit.kernel.stopping import as_time


def number(text: str) -> float:
    plain = re.sub(r"^\+(?=-)", "", text)
    if not NUMBER.fullmatch(plain) or not isfinite(float(plain)):
        raise ModelError(f"`{shortened(text)}` is not a number.")
    return as_number(plain)


def as_type(value: float, is_real: bool) -> float:
    """As SIGMA assigns it: an integer drops the fraction."""
    return frozen.number(float(value) if is_real else int(value))


def _whole(text: str, what: str, least: int) -> int:
    value = number(text)
    return frozen.whole(frozen.number(int(value)) if value == int(value) else value, what, least)


def seed_in(written: Text) -> int:
    with written.located():
        seed = _whole(written.text, "the seed", 0)
        GENERATORS["sigma"].check_seed(seed)
    return seed


def stop_rule(written: Text, vertex: str | None) -> dict[str, Any]:
    """The number is a time, or else counts the vertex's occurrences."""
    with written.located():
        if vertex is None:
            return {"until": as_time(number(written.text), "the ending time")}
        return {"vertex": vertex, "occurrence": _whole(written.text, f"the count of {vertex}", 1)}
