"""The instructions for Python's operators, and for the primitives."""

import ast
import operator
from collections.abc import Callable
from typing import Any

from deskit.language.native.compiler import primitives
from deskit.language.native.compiler.builder import NOTHING, Builder, Value, constant, is_pointer

LARGEST_EXACT = 2**53
"""Every integer up to this size is also a real."""

DECLARATIONS = [
    *(f"declare {{i64, i1}} @llvm.s{name}.with.overflow.i64(i64, i64)" for name in ("add", "sub", "mul")),
    "declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)",
]

_ON_INTEGERS: dict[type, str] = {
    ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.FloorDiv: "sdiv", ast.Mod: "srem",
    ast.BitAnd: "and", ast.BitOr: "or", ast.BitXor: "xor", ast.LShift: "shl", ast.RShift: "lshr",
}  # fmt: skip
_ON_REALS: dict[type, str] = {ast.Add: "fadd", ast.Sub: "fsub", ast.Mult: "fmul", ast.Div: "fdiv"}
# For each comparison: Python's own, and the condition on integers and on reals.
_COMPARISONS: dict[type, tuple[Callable[[Any, Any], bool], str, str]] = {
    ast.Eq: (operator.eq, "eq", "oeq"), ast.NotEq: (operator.ne, "ne", "une"),
    ast.Lt: (operator.lt, "slt", "olt"), ast.LtE: (operator.le, "sle", "ole"),
    ast.Gt: (operator.gt, "sgt", "ogt"), ast.GtE: (operator.ge, "sge", "oge"),
}  # fmt: skip


def arithmetic(code: Builder, sign: type, left: Value, right: Value, may_overflow: bool) -> Value:
    """The machine's own arithmetic, in which `//` and `%` round towards 0 and `>>` shifts zeros in."""
    if is_pointer(left.type):
        return code.word(left, (negative(code, right, False) if sign is ast.Sub else right).text, left.type)
    if sign is ast.Div or float in (left.type, right.type):
        left, right = code.widened(left, float), code.widened(right, float)
        return code.value(float, f"{_ON_REALS[sign]} {left}, {right.text}")
    left, right = code.widened(left, int), code.widened(right, int)
    if not may_overflow:
        return code.value(int, f"{_ON_INTEGERS[sign]} {left}, {right.text}")
    both = code.value(int, f"call {{i64, i1}} @llvm.s{_ON_INTEGERS[sign]}.with.overflow.i64({left}, {right})")
    code.give_up_if(code.value(bool, f"extractvalue {{i64, i1}} {both.text}, 1"))
    return code.value(int, f"extractvalue {{i64, i1}} {both.text}, 0")


def negative(code: Builder, value: Value, may_overflow: bool) -> Value:
    if value.known is not None and value.known != -(2**63):
        return constant(-value.known)
    if value.type is float:
        return code.value(float, f"fneg {value}")
    return arithmetic(code, ast.Sub, constant(0), value, may_overflow)


def comparison(code: Builder, sign: type, left: Value, right: Value) -> Value:
    python, on_integers, on_reals = _COMPARISONS[sign]
    if left.known is not None and right.known is not None:
        return constant(python(left.known, right.known))
    if float in (left.type, right.type):
        return code.value(bool, f"fcmp {on_reals} {exactly(code, left)}, {exactly(code, right).text}")
    if not is_pointer(left.type):
        left, right = code.widened(left, int), code.widened(right, int)
    return code.value(bool, f"icmp {on_integers} {left}, {right.text}")


def exactly(code: Builder, value: Value) -> Value:
    """Return the value as a real. Python compares and divides integers exactly, so rounding gives up."""
    if value.type is int and value.known is not None:
        code.give_up_if(constant(abs(value.known) > LARGEST_EXACT))
    elif value.type is int:
        shifted = code.value(int, f"add {value}, {LARGEST_EXACT}")
        code.give_up_if(code.value(bool, f"icmp ugt {shifted}, {2 * LARGEST_EXACT}"))
    return code.widened(value, float)


def cast(code: Builder, kind: type, value: Value) -> Value:
    return code.value(kind, f"inttoptr {value} to ptr") if value.type is int else code.widened(value, kind)


def _give_up(code: Builder) -> Value:
    code.jump("failed")
    return NOTHING


def _distance(code: Builder, start: Value, end: Value) -> Value:
    first, last = (code.value(int, f"ptrtoint {pointer} to i64") for pointer in (start, end))
    return code.value(int, f"ashr exact {code.value(int, f'sub {last}, {first.text}')}, 3")


def _move(code: Builder, to: Value, source: Value, words: Value) -> Value:
    size = code.value(int, f"shl {words}, 3")
    code.do(f"call void @llvm.memmove.p0.p0.i64({to}, {source}, {size}, i1 false)")
    return NOTHING


def _call_back(code: Builder, address: Value) -> Value:
    code.do(f"call void {address.text}(ptr nocapture {code.run.text})")
    return NOTHING


def _enumerate(_code: Builder, values: Value) -> Value:
    pairs = (Value(tuple, known=(constant(at), value)) for at, value in enumerate(values.known))
    return Value(tuple, known=tuple(pairs))


PRIMITIVES: dict[object, Callable[..., Value]] = {
    primitives.give_up: _give_up,
    primitives.distance: _distance,
    primitives.move: _move,
    primitives.call_back: _call_back,
    primitives.is_below: lambda code, x, bound: code.value(bool, f"icmp ult {x}, {bound.text}"),
    primitives.exact: exactly,
    primitives.truncated: lambda code, x: code.value(int, f"fptosi {x} to i64"),
    float: lambda code, x: code.widened(x, float),
    bool: lambda code, x: code.truth(x),
    len: lambda _code, values: constant(len(values.known)),
    isinstance: lambda _code, x, kind: constant(issubclass(x.type, kind.known)),
    enumerate: _enumerate,
}
