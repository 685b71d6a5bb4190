"""The static types of variables and expressions."""

from dataclasses import dataclass
from math import prod

# bool marks an expression that gives True or False, which becomes 1 or 0 before it is stored.
Number = type[int] | type[float] | type[bool]


@dataclass(frozen=True)
class ListType:
    order: str
    fields: tuple[str, ...]
    types: tuple[Number, ...]


@dataclass(frozen=True)
class ArrayType:
    element: Number | ListType
    shape: tuple[int, ...]

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def holds_lists(self) -> bool:
        return isinstance(self.element, ListType)


Type = Number | ArrayType | ListType

# How tightly each kind of expression binds, from loosest to tightest.
CHOICE, OR, AND, NOT, COMPARISON, SUM, PRODUCT, SIGN, ATOM = range(9)


def in_words(kind: Type) -> str:
    if isinstance(kind, ArrayType):
        elements = "reals" if kind.element is float else "integers"
        if kind.holds_lists:
            elements = in_words(kind.element).replace("a list", "lists", 1)
        return f"an array of {' × '.join(map(str, kind.shape))} {elements}"
    if isinstance(kind, ListType):
        order = f"ranked by {kind.fields[0]}" if kind.order == "ranked" else f"in {kind.order.upper()} order"
        return f"a list of ({', '.join(kind.fields)}) {order}"
    return "a real" if kind is float else "an integer"
