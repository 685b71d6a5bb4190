"""Small changes to a piece of Python, or to a model's expression, such as a student makes by mistake."""

import ast
from collections.abc import Callable, Iterator, Mapping
from copy import copy
from typing import Any, NamedTuple

from deskit.kernel.errors import shortened

_OTHER_OPERATOR: dict[type, type] = {
    ast.Lt: ast.LtE,
    ast.LtE: ast.Lt,
    ast.Gt: ast.GtE,
    ast.GtE: ast.Gt,
    ast.Eq: ast.NotEq,
    ast.NotEq: ast.Eq,
    ast.Add: ast.Sub,
    ast.Sub: ast.Add,
    ast.And: ast.Or,
    ast.Or: ast.And,
}
_LARGEST_COUNT = 5
"""A larger whole number is taken for an amount, which one more or less hardly changes."""


class Edit(NamedTuple):
    source: str
    """The whole text, with the change made."""
    description: str
    line: int


def edits_of(
    source: str, constants: Mapping[str, Any], may_change: Callable[[int], bool] = lambda _line: True
) -> list[Edit]:
    """Every different text that one small change makes of the source.

    `constants` gives the number that a name is replaced by. `may_change` is asked about each line's number.
    """
    tree = ast.parse(source)
    original_text, found = ast.unparse(tree), dict[str, Edit]()
    for parent, field, position, node in list(_places(tree)):
        if not may_change(node.lineno):
            continue
        original = getattr(parent, field)
        for replacement in _replacements(node, parent, constants):
            if position is None:
                setattr(parent, field, replacement)
            else:
                rest = [*original[:position], *filter(None, [replacement]), *original[position + 1 :]]
                is_an_empty_block = not rest and field == "body" and parent is not tree
                setattr(parent, field, [ast.Pass()] if is_an_empty_block else rest)
            changed = ast.unparse(ast.fix_missing_locations(tree))
            setattr(parent, field, original)
            found.setdefault(changed, Edit(changed, _description(node, replacement), node.lineno))
    return [edit for text, edit in found.items() if text and text != original_text]


def nearby_numbers(number: float, is_a_bound: bool = False) -> list[float]:
    """A count or a bound goes up and down by one, and an amount by about a quarter."""
    if isinstance(number, int) and (is_a_bound or abs(number) <= _LARGEST_COUNT):
        return [number + 1, number - 1]
    if isinstance(number, int):
        return [round(number * 1.25), round(number * 0.75)]
    return [float(f"{number * factor:.6g}") for factor in (1.25, 0.75)] if number else [1.0]


def _places(tree: ast.AST) -> Iterator[tuple[ast.AST, str, int | None, Any]]:
    for parent in ast.walk(tree):
        for field, value in ast.iter_fields(parent):
            children = enumerate(value) if isinstance(value, list) else [(None, value)]
            for position, child in children:
                if isinstance(child, ast.expr | ast.stmt | ast.keyword):
                    yield parent, field, position, child


def _replacements(node: Any, parent: ast.AST, constants: Mapping[str, Any]) -> Iterator[Any]:
    """What may stand in the node's place. None means that it is left out."""
    is_a_bound = isinstance(parent, ast.Compare | ast.Slice) or _calls(parent, "range")
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            yield from map(ast.Constant, nearby_numbers(number, is_a_bound))
        case ast.Name(id=name, ctx=ast.Load()) if name in constants:
            yield ast.Constant(constants[name])
        case ast.Compare(ops=operators):
            for at, operator in enumerate(operators):
                if other := _OTHER_OPERATOR.get(type(operator)):
                    yield _with(node, ops=[*operators[:at], other(), *operators[at + 1 :]])
        case ast.BinOp(left=left, right=right):
            yield from (left, right)
        case ast.BoolOp(values=terms):
            for at in range(len(terms)):
                rest = terms[:at] + terms[at + 1 :]
                yield _with(node, values=rest) if len(rest) > 1 else rest[0]
        case ast.UnaryOp(operand=operand):
            yield operand
        case ast.Call(args=[_, _] as arguments) if _calls(node, "min") or _calls(node, "max"):
            yield from arguments
        case ast.keyword(arg=name) if name != "stream":
            yield None
        case ast.AugAssign(target=target, value=value):
            yield from (None, ast.Assign([target], value))
        case ast.Assign() | ast.Expr() | ast.If():
            yield None
    if other := _OTHER_OPERATOR.get(type(getattr(node, "op", None))):
        yield _with(node, op=other())
    is_a_limit = isinstance(parent, ast.Slice) or (_calls(parent, "range") and node in parent.args)  # type: ignore[attr-defined]
    if is_a_limit and not isinstance(node, ast.Constant):
        yield from (ast.BinOp(node, operator, ast.Constant(1)) for operator in (ast.Add(), ast.Sub()))


def _calls(node: ast.AST, function: str) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == function


def _with(node: Any, **fields: Any) -> Any:
    changed = copy(node)
    vars(changed).update(fields)
    return changed


def _description(node: ast.AST, replacement: ast.AST | None) -> str:
    old = shortened(ast.unparse(node), 60)
    if replacement is None:
        return f"`{old}` is left out"
    return f"`{old}` becomes `{shortened(ast.unparse(ast.fix_missing_locations(replacement)), 60)}`"
