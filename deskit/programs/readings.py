"""Expressions about a program, such as `len(till.queue) > 2`, worked out from recorded values alone."""

import ast
import re
from collections.abc import Callable, Collection, Mapping
from math import nan

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, SimulationError, shortened, unknown_name

CLOCK = ("clock", "now", "env.now")
_OPERATIONS = (ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare)


def label_for(text: str, labels: Collection[str]) -> str:
    """Return the recorded label that is meant. Owners may be left out or added: `nurse` is `model.nurse`."""
    text = re.sub(r"^len\((.*)\.users\)$", r"\1.count", text.strip().replace('"', "'"))
    if text in labels:
        return text
    alike = [label for label in labels if text in _shorter(label)] or [
        t for t in _shorter(text) if t in labels
    ]
    if len(alike) > 1:
        raise ModelError(f"{text} could be {' or '.join(alike[:4])}. Write it in full.")
    if not alike:
        raise unknown_name(f"The program has no number called {shortened(text)} so far.", text, labels)
    return alike[0]


def _shorter(label: str) -> list[str]:
    start = "len(" if label.startswith("len(") else ""
    parts = label.removeprefix(start).split(".")
    return [start + ".".join(parts[at:]) for at in range(1, len(parts))]


def reading(
    text: str, labels: Collection[str], values: Mapping[str, object], clock: Callable[[], float]
) -> Callable[[], float]:
    """Return a function for the expression's value as `values` then stand. A number not yet made is NaN."""

    def rewritten(node: ast.expr) -> ast.expr:
        if isinstance(node, ast.Constant) and isinstance(node.value, int | float):
            return node
        if not isinstance(node, _OPERATIONS):
            written = ast.unparse(node)
            label = "" if written in CLOCK and written not in labels else label_for(written, labels)
            return ast.Call(ast.Name("read", ast.Load()), [ast.Constant(label)], [])
        if isinstance(getattr(node, "op", None), ast.Pow | ast.LShift):
            raise ModelError(
                "An expression about a program may use + - * / // %, comparisons, and, or and not."
            )
        for field, child in ast.iter_fields(node):
            if isinstance(child, ast.expr):
                setattr(node, field, rewritten(child))
            elif field in ("values", "comparators"):
                setattr(node, field, list(map(rewritten, child)))
        return node

    def read(label: str) -> float:
        value = values.get(label) if label else clock()
        return value if isinstance(value, int | float) else nan

    try:
        tree = ast.Expression(
            rewritten(ast.parse(frozen.text(text, "The expression").strip(), mode="eval").body)
        )
        code = compile(ast.fix_missing_locations(tree), "<expression>", "eval")
    except (SyntaxError, RecursionError):
        raise ModelError(f"`{shortened(text)}` is not an expression, such as len(till.queue) > 2.") from None

    def value() -> float:
        try:
            return eval(code, {"read": read})  # type: ignore[no-any-return]
        except (ArithmeticError, TypeError) as error:
            raise SimulationError(
                f"{shortened(text)} has no value now: {error}.", kind="arithmetic"
            ) from None

    return value
