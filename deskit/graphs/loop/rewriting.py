"""Rewriting translated expressions for the loop, where state is local and an array is a plain list."""

import ast
import re
from collections.abc import Collection, Iterable
from copy import copy
from typing import Any

from deskit.graphs.loop.nonnegative import Signs
from deskit.kernel.engine import MODEL_FAILURES
from deskit.language import runtime
from deskit.language.scope import Scope
from deskit.language.types import ArrayType, ListType

# A number under this can be added to any clock, or scale any draw, and give a finite time.
MODEST = 1e100
_IF_THE_MEAN_IS_MODEST = f"if 0.0 <= (mean := {{mean}}) < {MODEST} else give_up()"

CLOCK, TALLIES = "sim.clock", "sim.tallies"
_READ_ONLY_METHODS = ("peek", "count")


class Rewriter:
    """Also hands out the loop's local names, so that none of the model's hides one of `reserved`."""

    def __init__(
        self, scope: Scope, signs: Signs, scripted: Collection[str], reserved: Iterable[str]
    ) -> None:
        self._signs, self._scripted = signs, scripted
        self.symbols = {symbol.python: symbol for symbol in scope.symbols.values()}
        self._settings = {
            name: s.initial
            for name, s in self.symbols.items()
            if s.role == "setting" and s.type in (int, float)
        }
        self._namer = Scope()
        for word in reserved:
            self._namer.fresh(word)
        self._locals: dict[tuple[str, object], str] = {}
        self.used: dict[str, str] = {}
        """The local name of each symbol that has been met."""
        self.uniforms: dict[tuple[str, bool], str] = {}
        """The local name of the uniforms of each stream, or indexed family, whose draws are written out."""
        self.events: dict[str, str] = {}
        """The local name of each vertex's name. Comparing by identity is quickest, so these are interned."""
        self.depth = 0
        """How many `*` calls are under way. Each has temporaries of its own."""

    def local(self, wanted: str, owner: object = None) -> str:
        if (wanted, owner) not in self._locals:
            self._locals[wanted, owner] = self._namer.fresh(re.sub(r"\W", "_", wanted, flags=re.ASCII))
        return self._locals[wanted, owner]

    def event(self, vertex: str) -> str:
        word = vertex if vertex[0].isascii() and vertex[0].isalpha() else f"event_{vertex}"
        return self.events.setdefault(vertex, self.local(word[:40], ("event", vertex)))

    def text(self, node: ast.AST) -> str:
        return ast.unparse(self._rewritten(node))

    def term(self, node: ast.expr) -> str:
        """The same, fit to follow a plus sign."""
        new = self._rewritten(node)
        return ast.unparse(ast.BinOp(ast.Name(""), ast.Add(), new)).removeprefix(" + ")

    def constant(self, node: ast.expr) -> float | None:
        """Its value, if it is made of numbers and settings, and is modest."""
        known = {**runtime.NAMES, **self._settings}
        if any(isinstance(part, ast.Name) and part.id not in known for part in ast.walk(node)):
            return None
        try:
            value: float = eval(ast.unparse(node), {"__builtins__": {}, **known})
        except MODEL_FAILURES:
            return None
        return value if abs(value) < MODEST else None

    def is_sure_delay(self, node: ast.expr) -> bool:
        """Whether it cannot be negative or infinite."""
        match node:
            case ast.Call(ast.Attribute(ast.Subscript(ast.Name("streams"), key), variate), given):
                is_written_out = bool(self._draw(key, variate, given))
                return is_written_out and (variate != "uniform" or self.is_sure_delay(given[0]))
        value = self.constant(node)
        return value is not None and value >= 0

    def _rewritten(self, node: Any) -> Any:
        if isinstance(node, list):
            return [self._rewritten(item) for item in node]
        if not isinstance(node, ast.AST):
            return node
        if python := self._special(node):
            return ast.parse(python, mode="eval").body
        twin = copy(node)
        for field, value in ast.iter_fields(node):
            setattr(twin, field, self._rewritten(value))
        return twin

    def _special(self, node: ast.AST) -> str:
        match node:
            case ast.Attribute(ast.Name("sim"), "clock"):
                return "clock"
            case ast.Name(name) | ast.Attribute(ast.Name(name), "cells") if name in self.symbols:
                return self.used.setdefault(name, self.local(name))
            case ast.Call(ast.Name("int"), [test]) if _is_truth_value(test):
                return f"1 if {self.text(test)} else 0"
            case ast.Name(name) if name not in (*runtime.NAMES, *runtime.RUN_NAMES):
                return self.local(name, self.depth)
            case ast.Subscript(ast.Name(name) as array, index) if name in self.symbols:
                return self._element(array, index)
            case ast.Call(ast.Attribute(ast.Subscript(ast.Name("streams"), key), variate), given):
                return self._draw(key, variate, given)
            case ast.Call(ast.Attribute(ast.Name(name) as owner, method), given) if name in self.symbols:
                return self._method(owner, method, given)
        return ""

    def _element(self, array: ast.Name, index: ast.expr) -> str:
        """A list refuses a position that is too large. Any other bad subscript needs a test."""
        kind = self.symbols[array.id].type
        assert isinstance(kind, ArrayType)
        first, *others = index.elts if isinstance(index, ast.Tuple) else [index]
        if len(others) != len(kind.shape) - 1:
            return f"names[{array.id!r}][{self.text(index)}]"
        offset = self.text(first) if self._signs.is_natural(first) else self._within(first, kind.shape[0])
        for subscript, size in zip(others, kind.shape[1:], strict=True):
            offset = f"({offset}) * {size} + {self._within(subscript, size)}"
        return f"{self.text(array)}[{offset}]"

    def _within(self, subscript: ast.expr, size: int) -> str:
        value, text = self.constant(subscript), self.text(subscript)
        if value is not None and 0 <= value < size:
            return f"({text})"
        if isinstance(subscript, ast.Name) or (isinstance(subscript, ast.Subscript) and _is_brief(subscript)):
            test = f"{text} < {size}" if self._signs.is_natural(subscript) else f"0 <= {text} < {size}"
            return f"({text} if {test} else give_up())"
        return f"within({text}, {size})"

    def _method(self, owner: ast.Name, method: str, given: list[ast.expr]) -> str:
        kind = self.symbols[owner.id].type
        texts = [self.text(argument) for argument in given]
        if isinstance(kind, ListType) and kind.order != "ranked":
            if method == "put":
                end = "append" if kind.order == "fifo" else "appendleft"
                return f"{self.text(owner)}.{end}(({', '.join(texts)},))"
            if method in ("take", "peek") and not given:
                return self.text(owner) + (".popleft()" if method == "take" else "[0]")
        if method in ("stow", "fetch"):
            for position, argument in enumerate(given):
                if position and isinstance(argument, ast.Name):
                    texts[position] = f"names[{argument.id!r}]"
        return f"names[{owner.id!r}].{method}({', '.join(texts)})"

    def _draw(self, key: ast.expr, variate: str, given: list[ast.expr]) -> str:
        """The commonest formulas of `Variates`, written out. A uniform of 0 makes the loop give up."""
        family, *index = key.elts if isinstance(key, ast.Tuple) else [key]
        name = str(ast.literal_eval(family))
        if name in self._scripted or len(index) > 1 or any(map(has_effects, (*index, *given))):
            return ""
        match variate, [None if isinstance(node, ast.List) else self.constant(node) for node in given]:
            case "random", []:
                formula = "{u}() or give_up()"
            case "uniform", [int() | float() as low, int() | float() as high] if low <= high:
                formula = f"{float(low)!r} + {float(high - low)!r} * ({{u}}() or give_up())"
            case "exponential", [int() | float() as mean] if mean >= 0:
                formula = f"{float(-mean)!r} * ln({{u}}())"
            case "exponential", [None]:
                formula = f"-mean * ln({{u}}()) {_IF_THE_MEAN_IS_MODEST}"
            case "erlang", [2, _]:
                formula = f"-(mean / 2.0) * ln((draw := {{u}})() * draw()) {_IF_THE_MEAN_IS_MODEST}"
            case _:
                return ""
        source = name, bool(index)
        local = self.uniforms.setdefault(source, self.local(f"random_{name[:30]}", source))
        uniform = f"{local}[{self.text(index[0])}]" if index else local
        return formula.format(u=uniform, mean=self.text(given[-1]) if given else "")


def _is_truth_value(node: ast.expr) -> bool:
    return (
        all(map(_is_truth_value, node.values))
        if isinstance(node, ast.BoolOp)
        else isinstance(node, ast.Compare)
    )


def _is_brief(element: ast.Subscript) -> bool:
    return isinstance(element.value, ast.Name) and isinstance(element.slice, ast.Name | ast.Constant)


def has_effects(node: ast.AST) -> bool:
    """Whether it draws a number, reads a datum or changes a list."""
    methods = (part.func for part in ast.walk(node) if isinstance(part, ast.Call))
    return any(isinstance(m, ast.Attribute) and m.attr not in _READ_ONLY_METHODS for m in methods)


def moves_entries(node: ast.AST) -> bool:
    """Whether it uses stow or fetch, the only ways in which an edge's expression can change the state."""
    return any(isinstance(part, ast.Attribute) and part.attr in ("stow", "fetch") for part in ast.walk(node))


def reads(node: ast.AST) -> set[str]:
    """The names that it uses, with CLOCK and TALLIES for those."""
    names = {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}
    return names | {ast.unparse(part) for part in ast.walk(node) if isinstance(part, ast.Attribute)}


def writes(node: ast.AST) -> set[str]:
    """The names that it may change, leaving aside what its `*` calls do."""
    changed = set()
    for part in ast.walk(node):
        match part:
            case ast.Name(name, ast.Store()) | ast.Subscript(ast.Name(name), _, ast.Store()):
                changed.add(name)
            case ast.Call(ast.Attribute(ast.Name(name), "fetch"), [_, ast.Name(array), _]):
                changed |= {name, array}
            case ast.Call(ast.Attribute(ast.Name(name), "put" | "take" | "stow")):
                changed.add(name)
            case ast.Call(ast.Attribute(_, "tally")):
                changed.add(TALLIES)
    return changed
