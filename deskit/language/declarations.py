"""Turning a model's settings, data and state into a scope of typed symbols."""

import ast
import re
from collections.abc import Mapping
from typing import Any

from deskit.kernel import frozen, limits
from deskit.kernel.engine import MODEL_FAILURES
from deskit.kernel.errors import ModelError, Problems, located, shortened, unknown_name
from deskit.language import runtime
from deskit.language.built_ins import Use
from deskit.language.containers import nested
from deskit.language.expressions import Checker
from deskit.language.parsing import parse_expression, quoted
from deskit.language.scope import Scope, check_elements, check_name
from deskit.language.types import ArrayType, ListType, Number, Type, in_words
from deskit.language.workspace import Workspace

_MOST_DIMENSIONS = 8
_FIELD_TYPES: dict[str, Number] = {"int": int, "float": float}


def constant(value: Any) -> Any:
    """A number, or a rectangular array as nested tuples of one type."""
    if not frozen.is_sequence(value):
        return frozen.number(value)
    kind, cells = _flatten(value)
    return _nest(kind, cells)


def _flatten(value: Any) -> tuple[ArrayType, list[Any]]:
    shape: list[int] = []
    level = [value]
    while frozen.is_sequence(level[0]):
        rows = [frozen.sequence(row, "each row of an array") for row in level]
        if not rows[0] or any(len(row) != len(rows[0]) for row in rows) or len(shape) == _MOST_DIMENSIONS:
            raise ModelError(
                f"an array needs at least one number, rows of equal length, and at most {_MOST_DIMENSIONS} "
                "dimensions. For a list that starts empty, write a declaration such as 'fifo(arrived=float)'."
            )
        shape.append(len(rows[0]))
        check_elements(len(rows) * len(rows[0]))
        level = [item for row in rows for item in row]
    numbers = [frozen.number(cell) for cell in level]
    element = float if any(isinstance(cell, float) for cell in numbers) else int
    return ArrayType(element, tuple(shape)), numbers


def _nest(kind: ArrayType, cells: list[Any]) -> Any:
    return nested(tuple(map(float if kind.element is float else int, cells)), kind.shape)


def _typed(value: Any) -> tuple[Type, Any]:
    return _flatten(value) if isinstance(value, tuple) else (type(value), value)


def updated_settings(settings: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """The settings with new values, each of its default's type. A key may pick an element: "machines[1]"."""
    updated = dict(settings)
    for key, value in changes.items():
        element = re.fullmatch(r"(\w+)\[([\d, ]+)\]", key)
        name = element[1] if element else key
        if name not in updated:
            raise unknown_name(f"No setting is named {name}.", name, updated)
        with located(f"Setting {key}"):
            new = constant(value)
            if element:
                new = _with_element(updated[name], [int(i) for i in re.findall(r"\d+", element[2])], new)
            updated[name] = _as_type_of(updated[name], constant(new))
    return updated


def parse_setting(text: str) -> Any:
    """A setting's value as it is typed: 2, 0.5 or [3, 2, 4]."""
    try:
        value = ast.literal_eval(parse_expression(re.sub(r"\binf\b", "1e999", text)))
    except (ValueError, TypeError):
        value = None
    # Without brackets, 0,5 could be a decimal or two numbers.
    if not isinstance(value, int | float | list):
        raise ModelError(f"`{shortened(text)}` is not a number such as 0.5, or an array such as [3, 2, 4].")
    return value


def _with_element(array: Any, index: list[int], value: Any) -> Any:
    if not index:
        return value
    if not isinstance(array, tuple) or index[0] >= len(array):
        raise ModelError("there is no such element.")
    return (*array[: index[0]], _with_element(array[index[0]], index[1:], value), *array[index[0] + 1 :])


def _as_type_of(default: Any, value: Any) -> Any:
    (wanted, _), (given, cells) = _typed(default), _typed(value)
    if isinstance(wanted, ArrayType) and isinstance(given, ArrayType):
        if len(wanted.shape) == len(given.shape) and (wanted.element is float or given.element is int):
            return _nest(ArrayType(wanted.element, given.shape), cells)
    elif wanted is given or (wanted is float and given is int):
        return type(default)(value)
    hint = (
        " Give a whole number. A setting takes fractions only if the model gives its default a decimal point."
        if (wanted, given) == (int, float)
        else ""
    )
    raise ModelError(f"it is {in_words(wanted)}, but {frozen.describe(value)} is {in_words(given)}.{hint}")


def declare(settings: Mapping[str, Any], data: Mapping[str, Any], state: Mapping[str, Any]) -> Scope:
    scope, problems = Scope(), Problems()
    for name, value in settings.items():
        with problems.at(f"Setting {name}", "settings", name):
            scope.declare(name, "setting", *_typed(value))
    for name, value in data.items():
        with problems.at(f"Data {name}", "data", name):
            scope.declare(name, "data", *_typed(value))
    constants = Workspace(scope)
    for name, value in state.items():
        with problems.at(f"Variable {name}", "state", name):
            typed = _declaration(value, constants) if isinstance(value, str) else _typed(value)
            scope.declare(name, "variable", *typed)
    problems.raise_first()
    return scope


def _declaration(text: str, constants: Workspace) -> tuple[Type, Any]:
    match node := parse_expression(text):
        case ast.Call(ast.Name("integers" | "reals" as maker), sizes, keywords):
            if keywords or not sizes:
                raise ModelError(f"write {maker}(size), or {maker}(rows, columns).")
            return ArrayType(int if maker == "integers" else float, _shape(sizes, constants)), None
        case ast.Call(ast.Name("fifo" | "lifo" | "ranked" as order), positional, keywords):
            fields = {str(k.arg): _FIELD_TYPES.get(ast.unparse(k.value)) for k in keywords if k.arg}
            kinds = tuple(kind for kind in fields.values() if kind)
            if not keywords or len(kinds) < len(keywords):
                raise ModelError(
                    f"{quoted(node)} must name each field once, as in {order}(due=float, job=int)."
                )
            for field in fields:
                check_name(field)
            records = ListType(order, tuple(fields), kinds)
            if any(
                isinstance(size, ast.Name) and size.id not in constants.scope.symbols for size in positional
            ):
                raise ModelError(
                    f"{quoted(node)} must give each field a type, as in {order}(due=float, job=int)."
                )
            array = ArrayType(records, _shape(positional, constants))
            if array.size > limits.LISTS_IN_AN_ARRAY:
                most = f"{limits.LISTS_IN_AN_ARRAY:,} (limits.LISTS_IN_AN_ARRAY)"
                raise ModelError(f"this is an array of {array.size:,} lists, and the limit is {most}.")
            return array if positional else records, None
        case ast.Name(name) if name in constants.scope.symbols:
            symbol = Checker(constants.scope, Use.CONSTANT).symbol(name)
            return symbol.type, symbol.initial
    return _typed(evaluate(node, constants))


def _shape(sizes: list[ast.expr], constants: Workspace) -> tuple[int, ...]:
    if len(sizes) > _MOST_DIMENSIONS:
        raise ModelError(f"an array has at most {_MOST_DIMENSIONS} dimensions.")
    return tuple(frozen.whole(evaluate(size, constants), "an array's size", least=1) for size in sizes)


def evaluate(node: ast.expr, constants: Workspace) -> Any:
    value = Checker(constants.scope, Use.CONSTANT).number(node)
    try:
        return frozen.number(constants.function(value)())
    except ModelError:
        raise
    except MODEL_FAILURES as error:
        raise ModelError(f"{runtime.in_words(error)} in {quoted(node)}.") from None
