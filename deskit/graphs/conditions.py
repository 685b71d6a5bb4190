"""Telling that two conditions cannot both be true."""

from collections.abc import Callable
from operator import eq, ge, gt, le, lt, ne

from deskit.language.conversions import as_written
from deskit.language.tree import Compare, Constant, Expression, Node, Operation, effects_of

_TESTS: dict[str, Callable[[float, float], bool]] = {"<": lt, "<=": le, "==": eq, "!=": ne, ">=": ge, ">": gt}

Claim = tuple[object, Callable[[float, float], bool], float]
"""Some quantity, a comparison, and the number that it is compared with."""


def exclusive(first: Expression | None, second: Expression | None) -> bool:
    """False means only that it is not obvious."""
    if not first or not second or effects_of([first, second]).writes:
        return False
    return any(_contradict(a, b) for a in _claims(first) for b in _claims(second))


def _contradict(a: Claim, b: Claim) -> bool:
    low, high = sorted([a[2], b[2]])
    tries = (low - 1, low, (low + high) / 2, high, high + 1)
    return a[0] == b[0] and not any(a[1](x, a[2]) and b[1](x, b[2]) for x in tries)


def _claims(condition: Node) -> list[Claim]:
    match as_written(condition):
        case Operation("and", operands):
            return [claim for operand in operands for claim in _claims(operand)]
        case Compare([left, Constant(number)], [sign]):
            return [(left, _TESTS[sign], number)]
        case Compare([_, _] as difference, [sign]):
            return [(difference, _TESTS[sign], 0)]
        case Operation("not", [operand]):
            return [(operand, eq, 0)]
    return [(as_written(condition), ne, 0)]
