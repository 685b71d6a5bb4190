"""A different problem for each student.

A variant is a seed, from which the author's function makes the numbers of the task. A notebook says which
variant it is in one place, `Exercise(..., variant=seed)`, so changing that makes it another variant.
"""

import ast
import re
from collections.abc import Callable, Mapping
from typing import Any

from deskit.grading.authoring.answers import AnswerFailed, decode, encode
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, suggestion

STANDARD = 0
"""The variant of a copy that is for no student in particular."""

# The spaces tell a blank from LaTeX's doubled braces.
_BLANK = re.compile(r"\{\{ ([A-Za-z_]\w*)((?:\[\d+\])*) \}\}")

Variants = Callable[[int], Mapping[str, Any]]


def numbers_of(variants: Variants | None, seed: int) -> Mapping[str, Any]:
    """The numbers of one variant, as plain numbers, text and lists."""
    if variants is None:
        return frozen.Frozen()
    if not callable(variants):
        raise ModelError(f"variants must be a function of a seed, but it is {frozen.describe(variants)}.")
    try:
        first, second = (encode(frozen.mapping(variants(seed), "What variants returns")) for _ in range(2))
    except AnswerFailed:
        raise ModelError("The values that variants returns must be numbers, text or lists.") from None
    if first != second:
        raise ModelError(
            f"variants gives different numbers each time for the seed {seed}. "
            "Draw them from random.Random(seed)."
        )
    return frozen.Frozen(decode(first))


def filled_in(text: str, numbers: Mapping[str, Any]) -> str:
    """The text of a task, with each `{{ name }}` or `{{ name[2] }}` replaced by its number."""

    def fill(blank: re.Match[str]) -> str:
        if blank[1] not in numbers:
            raise ModelError(f"{blank[0]} is not one of the numbers.{suggestion(blank[1], numbers)}")
        value = numbers[blank[1]]
        for position in map(int, re.findall(r"\d+", blank[2])):
            if not isinstance(value, list) or position >= len(value):
                raise ModelError(f"{blank[0]} is not there, since {blank[1]} is {numbers[blank[1]]}.")
            value = value[position]
        return _written(value)

    return _BLANK.sub(fill, text) if numbers else text


def _written(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_written, value))
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def variant_in(source: str) -> int | None:
    """The variant that a cell's `Exercise(...)` names, or None if the cell has no such call with variants."""
    call = _call_with_variants(source)
    if call is None:
        return None
    given = _keyword(call, "variant")
    return given.value if isinstance(given, ast.Constant) and type(given.value) is int else STANDARD


def with_variant(source: str, seed: int) -> str:
    """The cell, with its `Exercise(...)` set to this variant. Any other cell is returned as it is."""
    call = _call_with_variants(source)
    if call is None or (seed == STANDARD and _keyword(call, "variant") is None):
        return source
    if old := _keyword(call, "variant"):
        start, end, text = _start_of(old, source), _end_of(old, source), str(seed)
    else:
        start = end = _end_of(call.keywords[-1], source)
        text = f", variant={seed}"
    encoded = source.encode()
    return encoded[:start].decode() + text + encoded[end:].decode()


def _call_with_variants(source: str) -> ast.Call | None:
    try:
        nodes = ast.walk(ast.parse(source)) if "variants" in source else ()
    except (SyntaxError, ValueError, RecursionError):
        return None
    calls = (node for node in nodes if isinstance(node, ast.Call) and _keyword(node, "variants"))
    return next((call for call in calls if ast.unparse(call.func).endswith("Exercise")), None)


def _keyword(call: ast.Call, name: str) -> ast.expr | None:
    return next((keyword.value for keyword in call.keywords if keyword.arg == name), None)


def _start_of(node: ast.expr, source: str) -> int:
    return _offset(source, node.lineno, node.col_offset)


def _end_of(node: ast.expr | ast.keyword, source: str) -> int:
    assert node.end_lineno is not None and node.end_col_offset is not None
    return _offset(source, node.end_lineno, node.end_col_offset)


def _offset(source: str, line: int, column: int) -> int:
    """A place in the source as a count of bytes, which is how Python's parser counts columns."""
    return sum(map(len, source.encode().splitlines(keepends=True)[: line - 1])) + column
