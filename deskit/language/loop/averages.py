"""The loop's lines for one watched expression. They do the very arithmetic of `TimeAverage`, in locals."""

from contextlib import nullcontext

from deskit.language.effects import Names
from deskit.language.python import Printer
from deskit.language.tree import Assign, Constant, Element, Event, Expression, Update, Variable
from deskit.language.types import SUM


class Average:
    def __init__(self, position: int, node: Expression, printer: Printer) -> None:
        self._path, self._node, self._printer = f"paths[{position}]", node, printer
        self._text = printer.text(node, SUM)
        self._value, self._height, self._area, self._least, self._most = (
            printer.names.local(f"{word}{position + 1}", "path")
            for word in ("value", "height", "area", "least", "most")
        )
        if isinstance(node, Variable) and node.symbol.role != "clock":
            self._value = self._height = self._text

    def open(self) -> None:
        self._evaluate()
        self._printer.emit(f"{self._area}, {self._least}, {self._most} = {self._path}.totals()")

    def accumulate(self) -> None:
        self._printer.emit(f"{self._area} += {self._height} * elapsed")

    def update(self, events: list[Event], changed: Names) -> None:
        """Emit what follows these events, which may have changed those names."""
        if not self._node.effects.reads & changed:
            return
        printer, is_element = self._printer, isinstance(self._node, Element)
        # An element is often left alone by an event that changes its array.
        with printer.under(f"if {self._text} != {self._value}:") if is_element else nullcontext():
            self._evaluate()
            for comparison, extreme, sign in (("<", self._least, "+"), (">", self._most, "-")):
                if not self._moves_only_by(sign, events):
                    with printer.under(f"if {self._value} {comparison} {extreme}:"):
                        printer.emit(f"{extreme} = {self._value}")

    def close(self) -> None:
        self._printer.emit(
            f"{self._path}.resume(clock, {self._text}, {self._area}, {self._least}, {self._most})"
        )

    def _evaluate(self) -> None:
        if self._value != self._text:
            self._printer.emit(f"{self._value} = {self._text}")
            # The height is a real, since Python multiplies two reals quicker than an integer and a real.
            self._printer.emit(f"{self._height} = {self._value} * 1.0")

    def _moves_only_by(self, sign: str, events: list[Event]) -> bool:
        """Return whether the events only ever add a number to the variable, or only ever subtract one."""
        stores = (
            n for event in events for n in event.walk() if isinstance(n, Assign) and n.target == self._node
        )
        return self._value == self._text and all(
            isinstance(store, Update) and store.sign == sign and isinstance(store.operand, Constant)
            for store in stores
        )
