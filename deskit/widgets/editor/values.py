"""Between the text in a form and an argument's value. Text that is no value stays as it was typed."""

import ast
from collections.abc import Mapping, Sequence
from inspect import Parameter
from math import inf
from types import UnionType
from typing import Any, Union, get_args, get_origin

from deskit.kernel.errors import ModelError
from deskit.kernel.future import TIE_RULES
from deskit.language.parsing import parse_expression

_CHOICES: dict[str, dict[str, object]] = {
    "cancel": {"no": False, "the earliest match": True, "every match": "all"},
    "order": {order: order for order in ("fifo", "lifo", "ranked")},
    "spacing": {spacing: spacing for spacing in ("even", "random")},
    "ties": {rule: rule for rule in TIE_RULES},
    "dialect": {dialect: dialect for dialect in ("deskit", "sigma")},
}
# For these a single value means a list of one, so they need no brackets.
_ALWAYS_LISTS = ("args", "params", "start", "watch", "invariants")


def choices(parameter: Parameter) -> Mapping[str, object]:
    """Return the values to pick from, by their labels. There are none for an argument that is typed."""
    return {"no": False, "yes": True} if parameter.annotation is bool else _CHOICES.get(parameter.name, {})


def text_of(value: Any, parameter: Parameter) -> str:
    if offered := choices(parameter):
        return next((label for label, choice in offered.items() if choice == value), str(value))
    if isinstance(value, list | tuple) and parameter.name in _ALWAYS_LISTS:
        return ", ".join(map(str, value))
    return "" if value is None else _written(value)


def _written(value: Any) -> str:
    return f"[{', '.join(map(_written, value))}]" if isinstance(value, list) else str(value)


def value_of(text: str, parameter: Parameter) -> Any:
    """Return what the constructor is to be given, or None for nothing."""
    if offered := choices(parameter):
        return None if offered.get(text) == parameter.default else offered.get(text)
    types, trimmed = _types(parameter.annotation), text.strip()
    if not trimmed:
        return None
    if types == {str}:
        return trimmed if parameter.name == "name" else text
    try:
        node = parse_expression(trimmed)
    except ModelError:
        return text
    # Without brackets, 0,5 could be a decimal or two numbers.
    is_list = isinstance(node, ast.List) or (isinstance(node, ast.Tuple) and parameter.name in _ALWAYS_LISTS)
    if (is_list and types & {Sequence, object}) or (isinstance(node, ast.Dict) and types - {str, float}):
        return _value(node, trimmed)
    number = _number(node) if types & {int, float, object} else None
    return text if number is None else number


def _types(annotation: Any) -> set[Any]:
    if get_origin(annotation) in (Union, UnionType):
        return {each for part in get_args(annotation) for each in _types(part)}
    return {get_origin(annotation) or annotation}


def _number(node: ast.expr) -> float | None:
    match node:
        case ast.Constant(int() | float() as number) if not isinstance(number, bool):
            return number
        case ast.Name("inf"):
            return inf
        case ast.UnaryOp(ast.USub(), operand) if (size := _number(operand)) is not None:
            return -size
    return None


def _value(node: ast.expr, text: str) -> Any:
    match node:
        case ast.List(parts) | ast.Tuple(parts):
            return [_value(part, text) for part in parts]
        case ast.Dict(keys, parts) if None not in keys:
            return {str(_value(k, text)): _value(v, text) for k, v in zip(keys, parts, strict=True) if k}
        case ast.Constant(str() as words):
            return words
    number = _number(node)
    return ast.get_source_segment(text, node) if number is None else number
