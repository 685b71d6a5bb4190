"""Writing one function in LLVM's assembly language."""

import struct
from typing import Any, NamedTuple

from deskit.language.native.compiler.primitives import Pointer

LIKELY = ", !prof !0"
PRELUDE = '!0 = !{!"branch_weights", i32 2000, i32 1}'


class Value(NamedTuple):
    type: Any
    text: str = ""
    known: Any = None
    """What it is, if that is known while compiling. For a tuple, the values in it."""

    def __str__(self) -> str:
        return f"{llvm_type(self.type)} {self.text}"


NOTHING = Value(None)


def constant(value: Any) -> Value:
    if isinstance(value, bool):
        return Value(bool, str(value).lower(), value)
    if isinstance(value, int):
        return Value(int, str(value), value)
    if isinstance(value, float):
        return Value(float, f"0x{struct.pack('>d', value).hex()}", value)
    return Value(object, "", value)


def llvm_type(kind: Any) -> str:
    return _TYPES.get(kind, "ptr")


_TYPES = {int: "i64", float: "double", bool: "i1", None: "void"}


def is_pointer(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Pointer)


class Builder:
    """Collects a function's instructions. Those that could never be reached are dropped."""

    def __init__(self, result: Any, run: Value) -> None:
        self._result, self.run, self._count = result, run, 0
        self._slots: list[str] = []
        self._lines: list[str] = []
        self._reached: set[str] = set()
        self.is_open = True

    def is_reached(self, label: str) -> bool:
        return label in self._reached

    def name(self) -> str:
        self._count += 1
        return f"n{self._count}"

    def do(self, instruction: str) -> None:
        if self.is_open:
            self._lines.append(instruction)

    def value(self, kind: Any, instruction: str) -> Value:
        if not self.is_open:
            return Value(kind, "undef")
        self._lines.append(f"%{(name := self.name())} = {instruction}")
        return Value(kind, f"%{name}")

    def slot(self, kind: Any) -> Value:
        """Return the address of a new local variable, as a value of the variable's own type."""
        self._slots.append(f"%{(name := self.name())} = alloca {llvm_type(kind)}")
        return Value(kind, f"%{name}")

    def word(self, pointer: Value, position: object, kind: Any) -> Value:
        return self.value(kind, f"getelementptr i64, ptr {pointer.text}, i64 {position}")

    def field(self, pointer: Value, name: str) -> Value:
        return self.word(pointer, *pointer.type.FIELDS[name])

    def load(self, place: Value) -> Value:
        return self.value(place.type, f"load {llvm_type(place.type)}, ptr {place.text}")

    def store(self, place: Value, value: Value) -> None:
        self.do(f"store {self.widened(value, place.type)}, ptr {place.text}")

    def widened(self, value: Value, kind: Any) -> Value:
        if value.type is kind or (is_pointer(kind) and is_pointer(value.type)):
            return value._replace(type=kind)
        if (value.type, kind) not in _WIDENINGS:
            raise TypeError(f"{value.type} cannot be used as {kind}")
        if value.known is not None:
            return constant(kind(value.known))
        return self.value(kind, f"{_WIDENINGS[value.type, kind]} {value} to {llvm_type(kind)}")

    def truth(self, value: Value) -> Value:
        if value.known is not None:
            return constant(bool(value.known))
        if value.type is bool:
            return value
        test = "fcmp une" if value.type is float else "icmp ne"
        return self.value(bool, f"{test} {value}, zeroinitializer")

    def start(self, label: str) -> None:
        """Go on to the block of that name."""
        self.jump(label)
        self.is_open = label in self._reached
        self.do(f"{label}:")

    def end(self, instruction: str, *targets: str) -> None:
        if self.is_open:
            self._lines.append(instruction)
            self._reached.update(targets)
        self.is_open = False

    def jump(self, label: str) -> None:
        self.end(f"br label %{label}", label)

    def branch(self, test: Value, yes: str, no: str, weights: str = "") -> None:
        if (test := self.truth(test)).known is not None:
            self.jump(yes if test.known else no)
        else:
            self.end(f"br {test}, label %{yes}, label %{no}{weights}", yes, no)

    def negated(self, value: Value) -> Value:
        test = self.truth(value)
        return self.value(bool, f"xor {test}, true") if test.known is None else constant(not test.known)

    def give_up_if(self, test: Value) -> None:
        if (holds := self.negated(test)).known is not True:
            # What follows a sure failure is still written, since the types of later values come from it.
            self.branch(holds._replace(known=None), onward := self.name(), "failed", LIKELY)
            self.start(onward)

    def finished(self) -> str:
        """Return the function's body."""
        leave = f"ret {llvm_type(self._result)} zeroinitializer" if self._result else "ret void"
        self.end(leave)
        if self.is_reached("failed"):
            self.start("failed")
            self.store(self.field(self.run, "failed"), constant(1))
            self.end(leave)
        return "\n".join(["{", *self._slots, *self._lines, "}"])


_WIDENINGS = {(bool, int): "zext", (bool, float): "uitofp", (int, float): "sitofp"}
