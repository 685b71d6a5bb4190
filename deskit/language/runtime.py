"""The only functions that translated code can reach."""

import math
from collections.abc import Sequence
from typing import Any

from deskit.kernel import limits
from deskit.kernel.errors import EventError, SimulationError
from deskit.kernel.frozen import fits
from deskit.kernel.streams import RanOut


def checked(value: int, name: str) -> int:
    if value.bit_length() >= limits.INTEGER_BITS and not fits(value):
        raise EventError(
            f"{name} no longer fits in an integer of {limits.INTEGER_BITS} bits", "limit", "INTEGER_BITS"
        )
    return value


def power(base: float, exponent: float) -> float:
    try:
        return math.pow(base, exponent)
    except ValueError:
        raise EventError(f"{base:g} to the power {exponent:g} is not a real number", "arithmetic") from None


def log(x: float) -> float:
    if x <= 0:
        raise EventError(f"log({x:g}) is not a real number", "arithmetic")
    return math.log(x)


def sqrt(x: float) -> float:
    if x < 0:
        raise EventError(f"sqrt({x:g}) is not a real number", "arithmetic")
    return math.sqrt(x)


def argmin(values: Sequence[float]) -> int:
    return values.index(min(values))


def argmax(values: Sequence[float]) -> int:
    return values.index(max(values))


def _range(*bounds: int) -> range:
    if bounds[2:] == (0,):
        raise EventError("a range cannot have a step of 0", "arithmetic")
    return range(*bounds)


NAMES: dict[str, Any] = {
    **{function.__name__: function for function in (abs, float, int, len, max, min, round, sum)},
    **{name: getattr(math, name) for name in ("ceil", "cos", "exp", "floor", "inf", "pi", "sin", "tan")},
    **{"argmin": argmin, "argmax": argmax, "range": _range},
    **{"checked": checked, "log": log, "power": power, "sqrt": sqrt, "RanOut": RanOut},
}

# Given to translated code afresh for each run.
RUN_NAMES = ("sim", "streams", "note", "counted")


def failure(error: BaseException, place: str, context: str = "") -> SimulationError:
    """Return the error to show for a failure of a model's code. The caller adds the time and the step."""
    kind, name = (error.kind, error.name) if isinstance(error, EventError) else ("arithmetic", "")
    reason = in_words(error) + context
    return SimulationError(f"{place}: {reason}", kind=kind, name=name, place=place, reason=reason)


def in_words(error: BaseException) -> str:
    """Why a model's arithmetic failed. Python's own wording changes between versions."""
    if isinstance(error, ZeroDivisionError):
        return "division by zero"
    if isinstance(error, OverflowError):
        return "a number has grown too large"
    if isinstance(error, RecursionError):
        return "calls are nested deeper than Python allows"
    if isinstance(error, ValueError):
        return "a function was given nan or inf, for which it has no answer"
    return str(error)
