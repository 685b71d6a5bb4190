"""The one table of operators and functions: what each takes, gives and changes, and how it is printed."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Literal, NamedTuple

from deskit.kernel.variates import VARIATES, Variates
from deskit.language.types import AND, ATOM, CHOICE, NOT, OR, PRODUCT, SIGN, SUM, Number


class Use(IntEnum):
    """Where an expression stands, which decides what it may do."""

    CONSTANT = 0  # reads settings and data
    OBSERVATION = 1  # also reads the state, the clock and tallies
    EDGE = 2  # draws random numbers and reads the next datum
    CHANGE = 3  # also changes lists


Argument = Literal["number", "integer", "numbers", "row", "data"]


class BuiltIn(NamedTuple):
    python: str = "{name}({all})"
    """A template of the operands by position, of `all` of them, and of the `rest` after the first."""
    parameters: Mapping[str, Argument] = {}
    """Empty for those that `calls.py` checks by a rule of their own."""
    result: Number | None = None
    """None where it is the type of the operands, or of their elements."""
    use: Use = Use.CONSTANT
    changes: tuple[int, ...] = ()
    """The positions of the operands that it changes."""
    sign: Literal["any", "kept", "nonnegative"] = "any"
    """A kept sign means that the result is not negative if no operand is."""
    binding: int = ATOM


_METHOD = "{0}.{name}({rest})"

OPERATORS = {
    "+": BuiltIn("{0} + {1}", sign="kept", binding=SUM),
    "-": BuiltIn("{0} - {1}", binding=SUM),
    "*": BuiltIn("{0} * {1}", sign="kept", binding=PRODUCT),
    "/": BuiltIn("{0} / {1}", result=float, binding=PRODUCT),
    "//": BuiltIn("{0} // {1}", sign="kept", binding=PRODUCT),
    "%": BuiltIn("{0} % {1}", binding=PRODUCT),
    "**": BuiltIn("power({all})", result=float),
    "negative": BuiltIn("-{0}", binding=SIGN),
    "not": BuiltIn("not {0}", result=bool, sign="nonnegative", binding=NOT),
    "and": BuiltIn(sign="kept", binding=AND),
    "or": BuiltIn(sign="kept", binding=OR),
    "if": BuiltIn("{0} if {1} else {2}", binding=CHOICE),
    # The checker puts these in, so that the tree leaves nothing for a back end to work out.
    "widen": BuiltIn("{type}({0})", sign="kept"),
    "checked": BuiltIn(sign="kept"),
    "cells": BuiltIn("{0}.cells", sign="kept"),
    "array": BuiltIn("[{all}]", sign="kept"),
    "range": BuiltIn(sign="kept"),
    "where": BuiltIn("({all})"),
    "field": BuiltIn("{0}[{1}]"),
    "size": BuiltIn("{1}", sign="nonnegative"),
}

FUNCTIONS = {
    **dict.fromkeys(
        ("cos", "exp", "log", "sin", "sqrt", "tan"), BuiltIn(parameters={"x": "number"}, result=float)
    ),
    **dict.fromkeys(
        ("ceil", "floor", "int", "round"), BuiltIn(parameters={"x": "number"}, result=int, sign="kept")
    ),
    "float": BuiltIn(parameters={"x": "number"}, result=float, sign="kept"),
    "abs": BuiltIn(parameters={"x": "number"}, sign="nonnegative"),
    **dict.fromkeys(("min", "max", "sum"), BuiltIn(parameters={"array": "numbers"}, sign="kept")),
    **dict.fromkeys(
        ("argmin", "argmax"), BuiltIn(parameters={"array": "row"}, result=int, sign="nonnegative")
    ),
    "read": BuiltIn(_METHOD, {"data": "data"}, use=Use.EDGE, changes=(0,), sign="kept"),
    "disk": BuiltIn(_METHOD, {"data": "data", "n": "integer"}, use=Use.EDGE, changes=(0,), sign="kept"),
    "len": BuiltIn(result=int, sign="nonnegative"),
    "count": BuiltIn(_METHOD, result=int, sign="nonnegative"),
    **dict.fromkeys(("peek", "peek_last"), BuiltIn(_METHOD)),
    **dict.fromkeys(("take", "take_last"), BuiltIn(_METHOD, use=Use.CHANGE, changes=(0,))),
    "put": BuiltIn(_METHOD, use=Use.CHANGE, changes=(0,)),
    "stow": BuiltIn(_METHOD, result=int, use=Use.EDGE, changes=(0,)),
    "fetch": BuiltIn(_METHOD, result=int, use=Use.EDGE, changes=(0, 2)),
    "tally": BuiltIn(use=Use.CHANGE),
    "mean": BuiltIn(result=float),
}


def _variate(name: str) -> BuiltIn:
    """A variate's entry comes from the annotations of its method."""
    types = getattr(Variates, name).__annotations__
    kinds: dict[type, Argument] = {int: "integer", float: "number"}
    parameters: dict[str, Argument] = {key: kinds.get(types[key], "numbers") for key in VARIATES[name]}
    return BuiltIn(
        parameters=parameters, result=None if name == "discrete" else types["return"], use=Use.EDGE
    )


FUNCTIONS.update((name, _variate(name)) for name in VARIATES)
ENTRY_FUNCTIONS = ("take", "take_last", "peek", "peek_last")
BUILT_INS = OPERATORS | FUNCTIONS
