"""From text to a syntax tree of a safe size."""

import ast
import re
import warnings
from contextlib import AbstractContextManager, suppress

from deskit.kernel import limits
from deskit.kernel.errors import ModelError, shortened, too_deep

_HINTS = (
    ("&&", "Write `and` for &&."),
    ("||", "Write `or` for ||."),
    ("++", "To add one, write `Q += 1`."),
    ("--", "To take one away, write `Q -= 1`."),
    ("=>", "Write >= for =>."),
    ("=<", "Write <= for =<."),
    ("; if ", "Start a new line for `if`."),
    ("≥", "Write >= for ≥."),
    ("≤", "Write <= for ≤."),
)


def parse_expression(text: str) -> ast.expr:
    tree = _parse(text.strip(), "eval")
    assert isinstance(tree, ast.Expression)
    return tree.body


def parse_statements(text: str) -> list[ast.stmt]:
    tree = _parse(text, "exec")
    assert isinstance(tree, ast.Module)
    return tree.body


def is_a_change(text: str) -> bool:
    """Return whether the text is an assignment, a call or a block, and so more than a list of values."""
    with suppress(ModelError):
        return any(
            not isinstance(s, ast.Expr) or isinstance(s.value, ast.Call) for s in parse_statements(text)
        )
    return False


def split_commas(text: str) -> list[str]:
    """The expressions in "TASK, QUE[G, 0]"."""
    if not text.strip():
        return []
    node = parse_expression(text)
    return [ast.unparse(part) for part in node.elts] if isinstance(node, ast.Tuple) else [text.strip()]


class within(AbstractContextManager[None]):
    """Give any ModelError raised inside the position of this node, unless it has a narrower one."""

    def __init__(self, node: ast.expr | ast.stmt) -> None:
        self._node = node

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, ModelError) and error.span is None:
            node = self._node
            error.span = node.lineno, node.col_offset, node.end_lineno or 0, node.end_col_offset or 0


def quoted(node: ast.AST) -> str:
    return f"`{shortened(ast.unparse(node))}`"


def _parse(text: str, mode: str) -> ast.AST:
    if len(text) > limits.EXPRESSION_LENGTH:
        raise ModelError(
            f"the text has {len(text):,} characters, and the limit is {limits.EXPRESSION_LENGTH:,} "
            "(limits.EXPRESSION_LENGTH)."
        )
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text, mode=mode)
    except (RecursionError, MemoryError):
        raise too_deep() from None
    except (SyntaxError, ValueError) as error:
        raise _unreadable(text, mode, error) from None
    # Each level takes a character at least, apart from a few that Python puts round the whole.
    if len(text) + 5 < limits.EXPRESSION_DEPTH:
        return tree
    level: list[ast.AST] = [tree]
    for _ in range(limits.EXPRESSION_DEPTH + 1):
        children = (child for node in level for child in ast.iter_child_nodes(node))
        level = [child for child in children if not isinstance(child, ast.expr_context)]
        if not level:
            return tree
    raise too_deep()


def _unreadable(text: str, mode: str, error: Exception) -> ModelError:
    reason = str(getattr(error, "msg", error)).rstrip(".")
    if "too many nested" in reason:
        return too_deep()
    if not text:
        return ModelError("an expression is needed here, but the text is empty.")
    lines, number = text.split("\n"), getattr(error, "lineno", None) or 1
    line = lines[min(number, len(lines)) - 1]
    hint = next((hint for sign, hint in _HINTS if sign in line), "")
    if isinstance(error, IndentationError):
        hint = "Indent the lines under an `if`, `else` or `for`, all by the same amount, and no others."
    if not hint and mode == "eval" and re.search(r"(?<![<>!=])(?<!stream)=(?!=)", text):
        hint = "To compare two values, write ==."
    if not hint and mode == "exec" and text.count("=") > 1 and "," in text and "\n" not in text:
        hint = "Separate state changes with ; or a new line."
    where = f"line {number}, `{shortened(line)}`" if len(lines) > 1 else f"`{shortened(text)}`"
    refusal = ModelError(f"cannot read {where}: {reason}. {hint}".strip(), kind="syntax")
    refusal.span = number, 0, number, len(line.encode())
    return refusal
