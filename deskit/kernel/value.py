"""The base of models and their parts: immutable, and defined by the constructor call that makes them."""

from collections.abc import Callable, Mapping
from functools import cached_property, wraps
from inspect import Parameter, signature
from math import isinf
from typing import Any, ClassVar, Self

from deskit.kernel.errors import ArgumentError, suggestion

_LINE_WIDTH = 100


class Value:
    """A subclass keeps each argument in an attribute of the same name, and each can be set only once."""

    _parameters: ClassVar[Mapping[str, Parameter]]
    _positional = 1
    """How many arguments read well without their names."""
    _left_out_of_equality: ClassVar[tuple[str, ...]] = ()
    _wrong_call_hint = ""

    def __init_subclass__(cls) -> None:
        cls._parameters = signature(cls).parameters
        if "__init__" in vars(cls):
            cls.__init__ = _explaining_wrong_calls(cls.__init__)  # type: ignore[method-assign]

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
        return self.rebuilt({**self.arguments(), **changes})

    @classmethod
    def rebuilt(cls, arguments: Mapping[str, Any]) -> Self:
        """Make a copy from `arguments()`. It gives none of the warnings that the original has given."""
        return cls(**arguments)

    @cached_property
    def _identity(self) -> str:
        arguments = self.arguments().items()
        return self.call_text(
            {name: value for name, value in arguments if name not in self._left_out_of_equality}
        )

    @classmethod
    def call_text(cls, arguments: Mapping[str, Any]) -> str:
        """Return the call of the constructor with these arguments, whether or not it would accept them."""
        parameters = cls._parameters
        written: list[tuple[str, Any]] = []
        for position, (name, value) in enumerate(arguments.items()):
            in_place = list(parameters)[position : position + 1] == [name]
            by_position = in_place and parameters[name].kind is not Parameter.KEYWORD_ONLY
            written.append(("" if by_position and position < cls._positional else f"{name}=", value))
        return _bracketed(f"{cls.__name__}(", written, ")")

    def __repr__(self) -> str:
        return self.call_text(self.arguments()) if self._left_out_of_equality else self._identity

    def __eq__(self, other: object) -> bool:
        # Comparing the text keeps 0 and 0.0 apart: they give a variable different types.
        return type(other) is type(self) and other._identity == self._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.rebuilt, (self.arguments(),)


def _explaining_wrong_calls(constructor: Callable[..., None]) -> Callable[..., None]:
    """Turn Python's complaint about a constructor's arguments into one that says what to write."""

    @wraps(constructor)
    def construct(self: Value, /, *given: Any, **named: Any) -> None:
        try:
            constructor(self, *given, **named)
        except TypeError as error:
            # An error from inside the constructor has passed through one more frame.
            if error.__traceback__ and error.__traceback__.tb_next:
                raise
            raise _wrong_call(type(self), given, named) from None

    return construct


def _wrong_call(kind: type[Value], given: tuple[Any, ...], named: dict[str, Any]) -> ArgumentError:
    title, parameters = kind.__name__, kind._parameters
    in_order = [name for name, p in parameters.items() if p.kind is not Parameter.KEYWORD_ONLY]
    placed = in_order[: len(given)]
    missing = [n for n, p in parameters.items() if p.default is p.empty and n not in (*placed, *named)]
    if unknown := [name for name in named if name not in parameters]:
        problem = f"has no argument named {unknown[0]}.{suggestion(unknown[0], parameters)}"
    elif twice := [name for name in placed if name in named]:
        problem = f"is given {twice[0]} twice: by name, and by position in ({', '.join(placed)})."
    elif missing:
        example = f"{title}({', '.join([*placed, *missing])})"
        problem = f"needs {' and '.join(missing)}. Write {example}.{kind._wrong_call_hint}"
    else:
        others = [f"{name}=" for name in parameters if name not in in_order]
        problem = f"is given {len(given)} values by position, and takes only ({', '.join(in_order)})."
        problem += f" Give the rest by name: {', '.join(others)}." if others else kind._wrong_call_hint
    return ArgumentError(f"{title}(...) {problem}", kind="argument", name=[*unknown, *missing, ""][0])


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return _bracketed("{", [(f"{_literal(key)}: ", item) for key, item in value.items()], "}")
    if isinstance(value, tuple | list):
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
