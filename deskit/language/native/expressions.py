"""Printing the typed tree's expressions in the compiler's subset. Arithmetic is printed as usual."""

from deskit.language.expressions import CLOCK
from deskit.language.native.layout import Layout, Source, pointer_to
from deskit.language.program import Program
from deskit.language.python import Printed, Printer
from deskit.language.scope import Names, Symbol
from deskit.language.tree import Constant, Draw, Element, Expression, Operation, TallyFigure, Variable
from deskit.language.types import ATOM, ArrayType, ListType

_OF_AN_ARRAY = {
    "min": "least_of",
    "max": "greatest_of",
    "sum": "sum_of",
    "argmin": "argmin",
    "argmax": "argmax",
}
_SEARCHES = ("count", "peek", "peek_last", "take", "take_last")


class ExpressionPrinter(Printer):
    def __init__(self, program: Program) -> None:
        super().__init__(Names())
        self.program, self.layout = program, Layout()

    def typed(self, node: Expression, kind: object) -> str:
        """Return the expression as a value of just that type, since memory holds only bits."""
        if node.type is kind:
            return self.text(node)
        return f"{'float' if kind is float else 'int'}({self.text(node)})"

    def expression(self, node: Expression) -> Printed:
        match node:
            case Variable(symbol):
                return self._variable(symbol), ATOM
            case Element():
                return self._element(node), ATOM
            case Draw():
                return self._draw(node), ATOM
            case TallyFigure(figure, tally):
                return f"tallies.tally_{figure}({self.layout.tally(tally)})", ATOM
            case Operation() if text := self._operation(node):
                return text, ATOM
        return super().expression(node)

    def temporary(self, symbol: Symbol, field: int | None = None) -> str:
        """Return its local name. A whole record is kept as a local for each field."""
        return self.names.local("local", (symbol.name, symbol.type, field))

    def _variable(self, symbol: Symbol) -> str:
        if symbol.role == "temporary":
            return self.temporary(symbol)
        if symbol is CLOCK:
            return "run.clock"
        if symbol is not self.program.scope.symbols.get(symbol.name):
            return repr(symbol.initial)  # inf or pi
        return self.layout.symbol(symbol)

    def _element(self, node: Element) -> str:
        array, (first, *others) = self.layout.symbol(node.symbol), node.subscripts
        position = f"arrays.within({self.text(first)}, {array}_0)"
        for dimension, subscript in enumerate(others, 1):
            position = f"arrays.offset({position}, {array}_{dimension}, {self.text(subscript)})"
        return (
            f"lists.nth({array}, {position})" if isinstance(node.type, ListType) else f"{array}[{position}]"
        )

    def _cells(self, array: Expression) -> str:
        """Return two arguments: the array's cells, and their number."""
        return f"{self.text(array)}, {self.text(array)}_size"

    def _operation(self, node: Operation) -> str:
        """Return nothing for an operation that is printed as usual."""
        match node.name, node.operands:
            case "checked", [value, _]:
                return f"({self.text(value)})"  # any overflow has given up already
            case "**", operands:
                return f"arithmetic.power({self.listed(operands)})"
            case "cells", [array]:
                return self._cells(array)
            case "array", elements:
                assert isinstance(node.type, ArrayType)
                return f"*arrays.filled({self.layout.row(node.type)}, {self.listed(elements)})"
            case "size", [array, _]:
                return f"{self.text(array)}_0"
            case name, [array] if name in _OF_AN_ARRAY:
                return f"arrays.{_OF_AN_ARRAY[name]}({self.text(array)})"
            case "read" | "disk", [data, *rest]:
                reading = f"{self.text(data)}_reading, {self._cells(data)}"
                return f"streams.{node.name}({reading}, {self.listed(rest)})"
            case "field", [Variable(symbol), Constant(field)]:
                return self.temporary(symbol, field)
            case "field", [record, Constant(field)]:
                return f"{pointer_to(node.type).__name__}({self.text(record)})[{field}]"
            case _, [records, *_] if isinstance(records.type, ListType):
                return self._on_a_list(node, self.text(records), records.type)
        return ""

    def _on_a_list(self, node: Operation, records: str, kind: ListType) -> str:
        name, rest, width = node.name, node.operands[1:], len(kind.fields)
        if name == "put":
            return f"lists.put_{kind.order}({records}, {', '.join(map(self.typed, rest, kind.types))})"
        if name in ("len", "count") and not rest:
            return f"{records}.size"
        if name == "take" and not rest and kind.order != "ranked":
            return f"lists.take_front({records}, {width})"
        if name in _SEARCHES:
            pairs = [(where.children[0], where.children[1]) for where in rest]
            picks = (
                f", ({pointer_to(kind.types[field.value]).__name__}, {field.value}, {self.text(value)})"
                for field, value in pairs
                if isinstance(field, Constant) and isinstance(value, Expression)
            )
            return f"lists.{name}({records}, {width}{''.join(picks)})"
        group, array, how, *ranks = rest
        assert isinstance(how, Constant)
        start = f"{records}, {width}, {self.text(group)}, {self.text(array)}"
        if name == "fetch":
            return f"lists.fetch({start}, {how.value == 'last'}, {how.value == 'key'})"
        if ranks:
            return f"lists.stow_ranked({start}, {how.value == 'increasing'}, {self._cells(ranks[0])})"
        return f"lists.stow({start}, {how.value == 'fifo'})"

    def member(self, source: Source, index: tuple[Expression, ...]) -> str:
        return f"families.member({self.layout.family(source)}, {self.listed(index)})"

    def _draw(self, node: Draw) -> str:
        stream = f"Stream({self.member(Source(True, node.stream, len(node.index)), node.index)})"
        variate = f"{'streams' if node.variate in ('discrete', 'empirical') else 'Stream'}.{node.variate}"
        given = (
            self._in_order(node.arguments[0]) if node.variate == "empirical" else self.listed(node.arguments)
        )
        if node.stream in self.program.scripted:
            kind = "real" if node.type is float else "integer"
            return f"streams.{kind}_or_scripted({variate}, {stream}, {given})"
        return f"{variate}({stream}, {given})"

    def _in_order(self, array: Expression) -> str:
        match array:
            case Operation("cells", [Variable(symbol) as constant]) if symbol.role in ("setting", "data"):
                return f"{self.layout.sorted_symbol(symbol)}, {self.text(constant)}_size"
        self.layout.sorts = True
        return f"*arrays.in_order({self.text(array)})"
