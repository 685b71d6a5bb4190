"""Which variables can never be negative, so that a subscript made of them needs no test for it."""

import ast
from collections.abc import Iterator, Mapping, Sequence

from deskit.language.scope import Scope, Symbol
from deskit.language.types import ArrayType, ListType

_KEEP_THE_SIGN = ("int", "float", "floor", "ceil", "round", "min", "max", "sum")


class Signs:
    """Supposes it of all that start so, then drops any that is given a doubtful value, until none is."""

    def __init__(self, scope: Scope, functions: Mapping[str, ast.FunctionDef], start: Sequence[str]) -> None:
        first = next(iter(functions.values()))
        assignments = [
            *_passed(first, [ast.parse(python, mode="eval").body for python in start]),
            *_assignments(functions),
        ]
        symbols = {symbol.python: symbol for symbol in scope.symbols.values()}
        self._sure = {name for name, symbol in symbols.items() if _starts_so(symbol)}
        self._sure |= {name for name, _ in assignments if name not in symbols}
        while doubtful := {n for n, value in assignments if n in self._sure and not self.is_natural(value)}:
            self._sure -= doubtful

    def is_natural(self, node: ast.expr | None) -> bool:
        """Whether it is sure not to be negative. No draw is, since a script can stand in for it."""
        match node:
            case ast.Constant(int() | float() as value):
                return value >= 0
            case ast.Name(name) | ast.Subscript(ast.Name(name)) | ast.Attribute(ast.Name(name), "cells"):
                return name in self._sure
            case ast.Compare() | ast.UnaryOp(ast.Not()) | ast.Call(ast.Name("abs" | "len")):
                return True
            case ast.Attribute(ast.Name("sim"), "clock"):
                return True
            case ast.BinOp(_, ast.Mod(), value) | ast.Call(ast.Name("checked"), [value, _]):
                return self.is_natural(value)
            case ast.BinOp(left, ast.Add() | ast.Mult() | ast.FloorDiv(), right) | ast.IfExp(_, left, right):
                return self.is_natural(left) and self.is_natural(right)
            case ast.Call(ast.Name(name), values) if name in _KEEP_THE_SIGN:
                return all(map(self.is_natural, values))
            case ast.Call(ast.Attribute(ast.Name(data), "read" | "disk")):
                return data in self._sure
        return False


def _starts_so(symbol: Symbol) -> bool:
    if isinstance(symbol.type, ArrayType):
        return bool(min(symbol.initial or [0]) >= 0)
    return not isinstance(symbol.type, ListType) and symbol.initial >= 0


def _assignments(functions: Mapping[str, ast.FunctionDef]) -> Iterator[tuple[str, ast.expr | None]]:
    """Each name that is given a value, or whose elements are, with that value if it is written out."""
    by_name = {function.name: function for function in functions.values()}
    for node in (node for function in functions.values() for node in ast.walk(function)):
        match node:
            case ast.Assign([ast.Name(name) | ast.Subscript(ast.Name(name))], value):
                yield name, value
            case ast.AugAssign(ast.Name(name) | ast.Subscript(ast.Name(name)) as target, operator, value):
                yield name, ast.BinOp(target, operator, value)
            case ast.Call(ast.Attribute(_, "fetch"), [_, ast.Name(array), _]):
                yield array, None
            case ast.Call(ast.Attribute(_, "schedule"), [ast.Constant(str(vertex))], keywords):
                for keyword in keywords:
                    if keyword.arg == "args" and isinstance(keyword.value, ast.Tuple):
                        yield from _passed(functions[vertex], keyword.value.elts)
                    elif keyword.arg == "args":
                        yield from ((parameter.arg, None) for parameter in functions[vertex].args.args)
            case ast.Call(ast.Name(name), values) if name in by_name:
                yield from _passed(by_name[name], values)


def _passed(function: ast.FunctionDef, values: Sequence[ast.expr]) -> Iterator[tuple[str, ast.expr]]:
    return zip((parameter.arg for parameter in function.args.args), values, strict=True)
