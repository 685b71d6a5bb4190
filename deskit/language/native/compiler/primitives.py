"""What the subset has besides Python's own syntax. These have a meaning only once they are compiled."""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, NoReturn, Self, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


class Pointer:
    """The address of some 64-bit words. Adding moves it by whole words, and it is false if it is null.

    A subclass's annotations are its fields, one word each. A subscript reads a word as an `ELEMENT`, and
    stores whatever it is given.
    """

    ELEMENT: ClassVar[type] = int
    WORDS: ClassVar[int] = 0
    FIELDS: ClassVar[dict[str, tuple[int, type]]] = {}
    """Each field's position and type."""

    def __init_subclass__(cls) -> None:
        added = enumerate(cls.__annotations__.items(), cls.WORDS)
        cls.FIELDS = cls.FIELDS | {name: (position, kind) for position, (name, kind) in added}
        cls.WORDS = len(cls.FIELDS)

    if TYPE_CHECKING:

        def __init__(self, address: "Pointer | int") -> None: ...
        def __add__(self, words: int) -> Self: ...
        def __sub__(self, words: int) -> Self: ...
        def __lt__(self, other: "Pointer") -> bool: ...
        def __le__(self, other: "Pointer") -> bool: ...
        def __getitem__(self, position: int) -> Any: ...
        def __setitem__(self, position: int, value: Any) -> None: ...


class Reals(Pointer):
    ELEMENT = float


@cache
def structure(kind: Any) -> Any:
    """Return the ctypes structure through which Python sees those fields. A pointer is an integer there."""
    fields = [(name, c_type(field)) for name, (_, field) in kind.FIELDS.items()]
    return type(kind.__name__, (ctypes.Structure,), {"_fields_": fields, "__slots__": ()})


def c_type(kind: type) -> Any:
    return ctypes.c_double if kind is float else ctypes.c_int64


def _marked(**marks: object) -> Callable[[Function], Function]:
    def mark(function: Function) -> Function:
        vars(function).update(marks)
        return function

    return mark


apart = _marked(placing="apart")
"""Keeps one copy of the function for each set of argument types. Its result's type must be annotated."""

rare = _marked(placing="rare")
"""The same, for a function that is seldom called."""

shared = _marked(placing="shared")
"""Compiles the function once for all models, with every optimisation. It takes one pointer."""


def from_c(name: str) -> Callable[[Function], Function]:
    """Stands for a function of C's mathematical library, or for one of LLVM's own."""
    return _marked(placing="external", target=name)


def from_python(function: Callable[..., float]) -> Callable[[Function], Function]:
    """Stands for one of Python's built-in functions, which must not be given anything that it refuses."""
    return _marked(placing="external", target=function)


def give_up() -> NoReturn:
    """Set the run's `failed`, and return from every call under way."""
    raise NotImplementedError


def distance(start: Pointer, end: Pointer) -> int:
    """Return how many words lie from one address to the other."""
    raise NotImplementedError


def move(to: Pointer, source: Pointer, words: int) -> None:
    """Copy words, even if the two stretches overlap."""
    raise NotImplementedError


def is_below(number: int, bound: int) -> bool:
    """Return whether 0 <= number < bound, by one comparison. The bound must not be negative."""
    raise NotImplementedError


def truncated(x: float) -> int:
    """Return the integer part of a real, which must fit."""
    raise NotImplementedError


def call_back(address: Pointer) -> None:
    """Call the C function at that address, with the run as its one argument."""
    raise NotImplementedError


def exact(x: float) -> float:
    """Return the number as a real, and give up on an integer that this might round."""
    raise NotImplementedError
