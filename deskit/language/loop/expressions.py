"""Printing expressions for the loop, where state is local and an array is a plain list."""

from collections.abc import Iterable

from deskit.language.loop.nonnegative import Nonnegative
from deskit.language.program import Program
from deskit.language.python import Printed, Printer, constant_value
from deskit.language.scope import Names, Symbol
from deskit.language.tree import (
    Constant,
    Draw,
    Element,
    Expression,
    For,
    Operation,
    Place,
    Variable,
    effects_of,
)
from deskit.language.types import ATOM, CHOICE, OR, PRODUCT, SUM, ArrayType, ListType

# A number under this can be added to any clock, or scale any draw, and give a finite time.
MODEST = 1e100
_IF_THE_MEAN_IS_MODEST = f"if 0.0 <= (mean := {{mean}}) < {MODEST} else give_up()"


def modest_value(node: Expression) -> float | None:
    value = constant_value(node)
    return value if value is not None and abs(value) < MODEST else None


class LocalPrinter(Printer):
    """Also notes what the loop must take out of the run before it starts."""

    def __init__(self, program: Program, reserved: Iterable[str]) -> None:
        super().__init__(Names(reserved))
        self.program, self._nonnegative = program, Nonnegative(program)
        self.used: dict[Symbol, str] = {}
        self.uniforms: dict[tuple[str, bool], str] = {}
        """The local name of the uniforms of each stream, or indexed family, whose draws are written out."""
        in_loops = (inner for node in program.walk() if isinstance(node, For) for inner in node.walk())
        self._puts_in_loops = any(isinstance(node, Operation) and node.name == "put" for node in in_loops)
        """If so, a step can add any number of entries, and each `put` must test the limit for itself."""
        self.calls_under_way = 0
        """Each `*` call is written out in place, and has temporaries of its own."""

    def expression(self, node: Expression) -> Printed:
        match node:
            case Variable(symbol):
                is_number = isinstance(node.type, type) or symbol.role == "temporary"
                return self._local(symbol) if is_number else f"names[{symbol.python!r}]", ATOM
            case Element() if isinstance(node.type, ListType):
                return super().expression(node)
            case Element() | Operation("cells"):
                return self.contents(node if isinstance(node, Element) else node.operands[0]), ATOM
            case Operation("widen" | "int", [test]) if test.type is bool and node.type is int:
                return f"1 if {self.text(test, OR)} else 0", CHOICE
            case Operation("len", [records]):
                return f"len({self.contents(records)})", ATOM
            case Operation(name, [records, *rest]) if isinstance(kind := records.type, ListType):
                if name == "put" and kind.order != "ranked" and not self._puts_in_loops:
                    end = "append" if kind.order == "fifo" else "appendleft"
                    return f"{self.contents(records)}.{end}({self.tupled(rest)})", ATOM
                if name in _ENDS and kind.order != "ranked" and not rest:
                    return self.contents(records) + _ENDS[name], ATOM
            case Draw() if formula := self._formula(node):
                source = node.stream, bool(node.index)
                uniforms = self.uniforms.setdefault(
                    source, self.names.local(f"random_{node.stream[:30]}", source)
                )
                u = f"{uniforms}[{self.listed(node.index)}]" if node.index else uniforms
                return formula[0].format(u=u, mean=self.listed(node.arguments[-1:])), formula[1]
        return super().expression(node)

    def _local(self, symbol: Symbol) -> str:
        if symbol.role == "temporary":
            return self.names.local(f"local{symbol.name}", self.calls_under_way)
        if symbol is not self.program.scope.symbols.get(symbol.name):
            return symbol.name  # the clock, inf or pi
        return self.used.setdefault(symbol, self.names.local(symbol.python, symbol))

    def contents(self, node: Expression) -> str:
        """Return Python for the bare cells or entries of a container, or for one element."""
        assert isinstance(node, Place)
        if isinstance(node, Variable):
            return self._local(node.symbol)
        # Python's list refuses a position that is too large. Any other bad subscript needs a test.
        (first, *others), (rows, *sizes) = node.subscripts, node.array.type.shape
        is_sure = node.symbol.name in self.program.unchecked or first in self._nonnegative
        offset = self.text(first, PRODUCT) if is_sure else self._within(first, rows)
        for at, (subscript, size) in enumerate(zip(others, sizes, strict=True)):
            offset = f"{f'({offset})' if at else offset} * {size} + {self._within(subscript, size)}"
        return f"{self._local(node.symbol)}[{offset}]"

    def _within(self, subscript: Expression, size: int) -> str:
        value, text = modest_value(subscript), self.text(subscript, ATOM)
        if value is not None and 0 <= value < size:
            return text
        if isinstance(subscript, Place) and all(
            isinstance(c, Variable | Constant) for c in subscript.children
        ):
            test = f"{text} < {size}" if subscript in self._nonnegative else f"0 <= {text} < {size}"
            return f"({text} if {test} else give_up())"
        return f"within({text}, {size})"

    def _formula(self, draw: Draw) -> Printed | None:
        """Write out the commonest formulas of `Variates`. A uniform of 0 makes the loop give up."""
        if draw.stream in self.program.scripted or len(draw.index) > 1 or effects_of(draw.children).writes:
            return None
        match (
            draw.variate,
            [None if isinstance(a.type, ArrayType) else modest_value(a) for a in draw.arguments],
        ):
            case "random", []:
                return "{u}() or give_up()", OR
            case "uniform", [int() | float() as low, int() | float() as high] if low <= high:
                return f"{float(low)!r} + {float(high - low)!r} * ({{u}}() or give_up())", SUM
            case "exponential", [int() | float() as mean] if mean >= 0:
                return f"{float(-mean)!r} * ln({{u}}())", PRODUCT
            case "exponential", [None]:
                return f"-mean * ln({{u}}()) {_IF_THE_MEAN_IS_MODEST}", CHOICE
            case "erlang", [2, _]:
                return f"-(mean / 2.0) * ln((draw := {{u}})() * draw()) {_IF_THE_MEAN_IS_MODEST}", CHOICE
        return None

    def is_sure_delay(self, node: Expression) -> bool:
        """Return whether it cannot be negative or infinite."""
        if isinstance(node, Draw):
            return bool(self._formula(node)) and (
                node.variate != "uniform" or self.is_sure_delay(node.arguments[0])
            )
        value = modest_value(node)
        return value is not None and value >= 0


_ENDS = {"take": ".popleft()", "take_last": ".pop()", "peek": "[0]", "peek_last": "[-1]"}
