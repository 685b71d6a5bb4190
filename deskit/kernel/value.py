"""The base of models and their parts: immutable, and defined by the constructor call that makes them."""

from collections.abc import Mapping
from functools import cached_property
from inspect import Parameter, signature
from math import isinf
from typing import Any, ClassVar, Self

from deskit.kernel import frozen

_LINE_WIDTH = 100


class Value:
    """A subclass keeps each argument in an attribute of the same name, and each can be set only once."""

    _parameters: ClassVar[Mapping[str, Parameter]]
    _positional = 1
    """How many arguments read well without their names."""
    _left_out_of_equality: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._parameters = signature(cls).parameters

    def __setattr__(self, name: str, value: object) -> None:
        if name in self.__dict__ or not (name in self._parameters or name.startswith("_")):
            raise AttributeError(
                f"{type(self).__name__} objects cannot be changed in place. "
                "Edits such as .replace(...) return a changed copy."
            )
        super().__setattr__(name, value)

    def arguments(self) -> dict[str, Any]:
        """The constructor's arguments, leaving out those at their default."""
        given = {}
        for name, parameter in self._parameters.items():
            value, default = getattr(self, name), parameter.default
            is_empty = isinstance(value, tuple | Mapping) and not value and not default
            if not (is_empty or (type(value) is type(default) and value == default)):
                given[name] = value
        return given

    def replace(self, /, **changes: Any) -> Self:
        """A copy with some of the constructor's arguments changed."""
        return frozen.build(type(self), {**self.arguments(), **changes})

    @cached_property
    def _identity(self) -> str:
        arguments = self.arguments().items()
        return self._call(
            {name: value for name, value in arguments if name not in self._left_out_of_equality}
        )

    def _call(self, arguments: Mapping[str, Any]) -> str:
        parameters = self._parameters
        written: list[tuple[str, Any]] = []
        for position, (name, value) in enumerate(arguments.items()):
            in_place = list(parameters)[position] == name
            by_position = in_place and parameters[name].kind is not Parameter.KEYWORD_ONLY
            written.append(("" if by_position and position < self._positional else f"{name}=", value))
        return _bracketed(f"{type(self).__name__}(", written, ")")

    def __repr__(self) -> str:
        return self._call(self.arguments()) if self._left_out_of_equality else self._identity

    def __eq__(self, other: object) -> bool:
        # Comparing the text keeps 0 and 0.0 apart: they give a variable different types.
        return type(other) is type(self) and other._identity == self._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return frozen.build, (type(self), self.arguments())


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return _bracketed("{", [(f"{_literal(key)}: ", item) for key, item in value.items()], "}")
    if isinstance(value, tuple):
        return _bracketed("[", [("", item) for item in value], "]")
    if isinstance(value, float) and isinf(value):
        return f'float("{value}")'
    if isinstance(value, str) and not {'"', "'"} & set(value):
        return f'"{repr(value)[1:-1]}"'
    return repr(value)


def _bracketed(opening: str, items: list[tuple[str, Any]], closing: str) -> str:
    """The items on one line if they fit or are all numbers, and otherwise one to a line."""
    texts = [prefix + _literal(value) for prefix, value in items]
    line = f"{opening}{', '.join(texts)}{closing}"
    if (len(line) <= _LINE_WIDTH and "\n" not in line) or all(type(v) in (int, float) for _, v in items):
        return line
    return opening + "".join(f"\n{text}," for text in texts).replace("\n", "\n    ") + f"\n{closing}"
