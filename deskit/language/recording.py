"""Printing Python that also tells `note` what it is doing, which is how a step gets its story."""

from deskit.language import tree
from deskit.language.calls import without_streams
from deskit.language.python import Printed, Printer
from deskit.language.tree import Draw, Element, Expression, Node, Operation, TallyFigure, Variable
from deskit.language.types import ATOM, ArrayType, ListType


class NotingPrinter(Printer):
    """Prints an expression that tells `note` each value that it reads."""

    def expression(self, node: Expression) -> Printed:
        match node:
            case _ if not isinstance(node.type, type):
                return super().expression(node)
            case Element(array, subscripts):
                return f"note.cell({self.text(array)}, {self.listed(subscripts)})", ATOM
            case Variable(symbol) if symbol.python not in ("inf", "pi"):
                label = symbol.name
            case Draw() | TallyFigure():
                label = without_streams(node.source)
            case Operation(name, [first, *_]) if name != "size" and isinstance(
                first.type, ArrayType | ListType
            ):
                label = node.source
            case _:
                return super().expression(node)
        return f"note.saw({label!r}, {super().expression(node)[0]})", ATOM


class RecordingPrinter(Printer):
    _outer_loop: tree.For | None = None
    """A loop is told as a whole, so nothing inside it tells `note` by itself."""

    def loop(self, node: tree.For) -> None:
        self._outer_loop = self._outer_loop or node
        super().loop(node)
        if self._outer_loop is node:
            self._outer_loop = None
            for symbol in node.kept:
                self.emit(f"note.did({symbol.name!r}, {symbol.python})")
            self.emit("note.end_loop()")

    def passes(self, node: tree.For) -> str:
        heading, passes = (node.counter.symbol.name, node.values.source), super().passes(node)
        return f"note.loop(*{heading!r}, {passes})" if self._outer_loop is node else passes

    def function_name(self, event: str) -> str:
        return self.names.local(f"recorded_{event}", ("recorded", event))

    def body(self, event: tree.Event) -> None:
        self.emit(f"note.begin({event.name!r}, {self.tupled([p.value for p in event.parameters])})")
        self.block(event.parameters)
        self.emit("note.passed()")
        self.block(event.changes)
        self.links(event.links)
        self.emit("note.end()")

    def test(self, node: Expression, link: tree.Link | None = None) -> str:
        if self._outer_loop:
            return self.text(node)
        noted = NotingPrinter().text(node)
        return f"note.test({link.number}, {noted})" if link else f"note.branch({node.source!r}, {noted})"

    def statement(self, node: Node) -> None:
        if isinstance(node, tree.Link):
            self.emit(f"note.follow({node.number})")
        super().statement(node)
        match node:
            # Arrays and lists report their own changes, and the checker's temporaries are not the user's.
            case tree.Assign(Variable(symbol)) if not (self._outer_loop or symbol.name.startswith("__")):
                self.emit(f"note.did({symbol.name!r}, {symbol.python})")
