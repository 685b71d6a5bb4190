"""Comparing an answer's value with the right one, and with those that known mistakes lead to."""

from collections.abc import Mapping
from math import isclose
from typing import Any

from deskit.kernel import frozen

_PERCENTAGE = "That is a percentage. Give a share, in which 1 stands for 100%."


def alike(given: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, str):
        return isinstance(given, str) and given.strip().casefold() == expected.casefold()
    if isinstance(expected, Mapping):
        same_keys = isinstance(given, Mapping) and given.keys() == expected.keys()
        return same_keys and all(alike(given[key], value, tolerance) for key, value in expected.items())
    if frozen.is_sequence(expected):
        if not frozen.is_sequence(given) or len(given) != len(expected):
            return False
        return all(alike(a, b, tolerance) for a, b in zip(given, expected, strict=True))
    return (
        isinstance(given, int | float) and abs(given) < 1e300 and isclose(given, expected, abs_tol=tolerance)
    )


def mistakes_behind(given: Any, expected: Any, mistakes: Mapping[str, Any], tolerance: float) -> list[str]:
    """The mistakes that lead to the given value."""
    # A wide tolerance can take in several mistakes, so those that give this very value go first.
    for allowed in (0, tolerance):
        if found := [mistake for mistake, value in mistakes.items() if alike(given, value, allowed)]:
            return found
    is_share = isinstance(expected, float) and 2 * tolerance < expected < 2
    return [_PERCENTAGE] if is_share and alike(given, 100 * expected, 100 * tolerance) else []


def written(value: Any, digits: int = 10) -> str:
    if isinstance(value, list):
        return f"[{', '.join(written(item, 7) for item in value[:50])}]"
    return f"{value:.{digits}g}" if isinstance(value, float) else repr(value)
