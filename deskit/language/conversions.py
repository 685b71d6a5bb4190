"""Making conversions explicit: a truth value widens to an integer, and an integer to a real."""

from deskit.kernel.errors import ModelError
from deskit.language.tree import Constant, Draw, Expression, Node, Operation
from deskit.language.types import Number

_SMALL_STEP = 1000


def widened(value: Expression, target: Number) -> Expression:
    if value.type is target:
        return value
    if isinstance(value, Constant) and value.type is int:
        return Constant(float(value.value))
    return Operation("widen", (value,), target)


def as_written(value: Node) -> Node:
    """Return the value without the conversion that the checker may have put round it."""
    return value.operands[0] if isinstance(value, Operation) and value.name in ("widen", "checked") else value


def plain(value: Expression) -> Expression:
    """Return the value as an integer or a real, never as True or False."""
    return widened(value, int) if value.type is bool else value


def widest(*values: Expression) -> Number:
    return next(kind for kind in (float, int, bool) if any(value.type is kind for value in values))


def alike(*values: Expression) -> tuple[Expression, ...]:
    """Return the values, all as the widest of their types."""
    kind = widest(*values)
    return tuple(widened(value, kind) for value in values)


def stored(value: Expression, target: Number, name: str) -> Expression:
    """Return the value as the variable `name` will hold it."""
    if target is int and value.type is float:
        raise ModelError(
            f"{name} is an integer, and cannot be given a real. Make {name} a real by starting it "
            "at 0.0, or drop the fraction with int(...).",
            kind="type",
        )
    if target is int and _may_overflow(value):
        return Operation("checked", (value, Constant(name)), int)
    return widened(value, target)


def _may_overflow(value: Expression) -> bool:
    match value:
        case _ if value.type is bool:
            return False
        case Operation("+" | "-", [left, Constant(step)]) if step <= _SMALL_STEP:
            return _may_overflow(left)
        case Operation("%", [_, *operands]) | Operation("widen" | "and" | "or", [*operands]):
            return any(map(_may_overflow, operands))
        case Operation("min" | "max", [_, _, *_] as operands) | Operation(
            "negative", [Constant()] as operands
        ):
            return any(map(_may_overflow, operands))
        case Operation("if", [yes, _, no]):
            return _may_overflow(yes) or _may_overflow(no)
        case Operation(name):
            return name not in (
                "read",
                "disk",
                "len",
                "size",
                "count",
                "field",
                "argmin",
                "argmax",
                "stow",
                "fetch",
            )
    return isinstance(value, Draw)
