"""The functions of the expression language: maths, variates, data, lists and tallies."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from deskit.kernel.errors import ModelError, suggestion, unknown_name
from deskit.kernel.variates import VARIATES
from deskit.language.parsing import parse_expression, quoted
from deskit.language.scope import Symbol
from deskit.language.types import ArrayType, Code, ListType, Number, alike, in_words

if TYPE_CHECKING:
    from deskit.language.expressions import Translator

_TO_REAL = ("cos", "exp", "float", "log", "sin", "sqrt", "tan")
_TO_INTEGER = ("ceil", "floor", "int")
STATEMENTS = ("put", "tally")
_TRANSFERS = {"stow": ("fifo", "lifo", "increasing", "decreasing"), "fetch": ("first", "last", "key")}


def translate(t: Translator, node: ast.Call) -> Code:
    name = name_of(node)
    if name in STATEMENTS:
        raise ModelError(f"{name}(...) gives no value. Write it on its own, as a state change.")
    if name not in _FUNCTIONS:
        raise unknown_name(f"there is no function named {name}.", name, [*_FUNCTIONS, *STATEMENTS])
    return _FUNCTIONS[name](t, node)


def name_of(node: ast.Call) -> str:
    if not isinstance(node.func, ast.Name):
        raise ModelError(f"{quoted(node.func)} cannot be called. Functions have plain names, as in sqrt(x).")
    return node.func.id


def bind(node: ast.Call, parameters: Sequence[str], optional: str | None = None) -> dict[str, ast.expr]:
    """The call's arguments by name, in the order of the parameters."""
    usage = f"write {name_of(node)}({', '.join(parameters)})"
    given = dict(zip(parameters, node.args, strict=False))
    for keyword in node.keywords:
        if keyword.arg is None or keyword.arg in given or keyword.arg not in (*parameters, optional):
            raise ModelError(f"{quoted(node)} cannot take {quoted(keyword)}: {usage}.")
        given[keyword.arg] = keyword.value
    if len(node.args) > len(parameters) or any(name not in given for name in parameters):
        raise ModelError(f"{quoted(node)} has the wrong number of arguments: {usage}.")
    return {name: given[name] for name in (*parameters, optional) if name in given}


def without_streams(text: str) -> str:
    """The expression as it is shown to a reader, to whom the streams' names are clutter."""
    if "stream" not in text:
        return text
    tree = parse_expression(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.Call):
            node.keywords = [keyword for keyword in node.keywords if keyword.arg != "stream"]
    return ast.unparse(tree)


def string(node: ast.expr, what: str) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isprintable():
        return node.value
    raise ModelError(f"{what} must be a name in quotes, but it is {quoted(node)}.")


def _maths(t: Translator, node: ast.Call) -> Code:
    name, x = name_of(node), t.number(bind(node, ["x"])["x"]).plain()
    kind = float if name in _TO_REAL else x.type if name == "abs" else int
    return Code(f"{name}({x.text})", kind, bounded=False)


def _round(t: Translator, node: ast.Call) -> Code:
    if len(node.args) + len(node.keywords) == 1:
        return _maths(t, node)
    x, digits = bind(node, ["x", "digits"]).values()
    return Code(f"round({t.number(x).widened(float).text}, {t.integer(digits, 'digits')})", float)


def _numbers(t: Translator, node: ast.expr) -> tuple[str, Number, int]:
    """Python for an array's name or for [1, 2, 3], with the elements' type and count."""
    if isinstance(node, ast.List | ast.Tuple) and node.elts:
        codes = alike([t.number(element).plain() for element in node.elts])
        return f"[{', '.join(code.text for code in codes)}]", codes[0].type, len(codes)
    if isinstance(node, ast.Name) and isinstance(kind := t.symbol(node.id).type, ArrayType):
        return f"{t.symbol(node.id).python}.cells", kind.element, kind.size
    raise ModelError(f"{quoted(node)} must be an array's name, or numbers in brackets such as [1, 2, 3].")


def _summary(t: Translator, node: ast.Call) -> Code:
    name = name_of(node)
    if name != "sum" and len(node.args) > 1 and not node.keywords:
        codes = alike([t.number(argument).plain() for argument in node.args])
        text = f"{name}({', '.join(code.text for code in codes)})"
        return Code(text, codes[0].type, bounded=all(code.bounded for code in codes))
    text, kind, _ = _numbers(t, bind(node, ["array"])["array"])
    return t.noted(ast.unparse(node), Code(f"{name}({text})", kind, bounded=False))


def _variate(t: Translator, node: ast.Call) -> Code:
    t.need_effects(node)
    name = name_of(node)
    arguments = bind(node, VARIATES[name], optional="stream")
    stream = _stream(t, node, arguments.pop("stream", None))
    kind: Number = int if name == "poisson" else float
    if name in ("discrete", "empirical"):
        arrays = [_numbers(t, argument) for argument in arguments.values()]
        if arrays[0][2] != arrays[-1][2]:
            raise ModelError(f"{quoted(node)} has {arrays[0][2]} values but {arrays[1][2]} probabilities.")
        texts = [text for text, _, _ in arrays]
        kind = arrays[0][1] if name == "discrete" else float
    else:
        texts = [t.integer(v, "k") if key == "k" else t.number(v).text for key, v in arguments.items()]
    draw = Code(f"streams[{stream}].{name}({', '.join(texts)})", kind, bounded=False)
    return t.noted(without_streams(ast.unparse(node)), draw) if t.noting else draw


def _stream(t: Translator, call: ast.Call, given: ast.expr | None) -> str:
    head, *index = given.elts if isinstance(given, ast.Tuple) and given.elts else [given]
    name = (t.default_stream or ast.unparse(call)) if head is None else string(head, "a stream")
    t.drawn.append(name)
    t.scope.streams[name] = None
    t.scope.draws.add((name, f"{name_of(call)}({', '.join(map(ast.unparse, call.args))})"))
    return ", ".join([repr(name), *(t.integer(part, "a stream's index") for part in index if part)])


def _read(t: Translator, node: ast.Call) -> Code:
    t.need_effects(node)
    source = bind(node, ["data"])["data"]
    symbol = t.symbol(source.id) if isinstance(source, ast.Name) else None
    if symbol is None or symbol.role != "data" or not isinstance(symbol.type, ArrayType):
        raise ModelError(
            f"read(...) takes a name from the model's data, without quotes, not {quoted(source)}."
        )
    return t.noted(ast.unparse(node), Code(f"{symbol.python}.read()", symbol.type.element))


def _disk(t: Translator, node: ast.Call) -> Code:
    t.need_effects(node)
    source, n = bind(node, ["data", "n"]).values()
    symbol, kind = _row(t, source, "data")
    return t.noted(ast.unparse(node), Code(f"{symbol.python}.disk({t.integer(n, 'n')})", kind.element))


def _row(t: Translator, node: ast.expr, role: str | None = None) -> tuple[Symbol, ArrayType]:
    symbol = t.symbol(node.id) if isinstance(node, ast.Name) else None
    if symbol is None or not isinstance(symbol.type, ArrayType) or len(symbol.type.shape) > 1:
        raise ModelError(f"{quoted(node)} must be the name of an array with one subscript.")
    if role not in (None, symbol.role):
        raise ModelError(f"{symbol.name} must be in the model's {'data' if role == 'data' else 'state'}.")
    return symbol, symbol.type


def _transfer(t: Translator, node: ast.Call) -> Code:
    """stow and fetch, which move a whole array into and out of a numbered group of a list's entries."""
    t.need_effects(node)
    name = name_of(node)
    given = bind(node, ["list", "group", "array", "how"], optional="ranks" if name == "stow" else None)
    (symbol, kind), (array, cells) = list_in(t, given["list"]), _row(t, given["array"], "variable")
    if kind.order != "ranked" or kind.types != (int, *[cells.element] * min(cells.size, len(kind.types))):
        raise ModelError(
            f"{symbol.name} must be a ranked list with an integer field for the group, "
            f"and then a field of the same type for each element of {array.name}."
        )
    how = string(given["how"], "how")
    if how not in _TRANSFERS[name]:
        raise ModelError(f"{name} cannot take {how!r}.{suggestion(how, _TRANSFERS[name])}")
    if ("ranks" in given) != (how in ("increasing", "decreasing")):
        raise ModelError(
            f"in {quoted(node)}, 'increasing' and 'decreasing' need ranks=, and no others take it."
        )
    ranks = f", {_row(t, given['ranks'])[0].python}" if "ranks" in given else ""
    text = f"{symbol.python}.{name}({t.integer(given['group'], 'a group')}, {array.python}, {how!r}{ranks})"
    return t.noted(ast.unparse(node), Code(text, int))


def _len(t: Translator, node: ast.Call) -> Code:
    source = bind(node, ["list"])["list"]
    if isinstance(source, ast.Name) and isinstance(kind := t.symbol(source.id).type, ArrayType):
        return Code(str(kind.shape[0]), int)
    return t.noted(ast.unparse(node), Code(f"len({list_in(t, source)[0].python})", int))


def list_in(t: Translator, node: ast.expr) -> tuple[Symbol, ListType]:
    if not isinstance(node, ast.Name):
        raise ModelError(f"expected the name of a list, but got {quoted(node)}.")
    symbol = t.symbol(node.id)
    if not isinstance(symbol.type, ListType):
        raise ModelError(f"{symbol.name} is {in_words(symbol.type)}, not a list.")
    return symbol, symbol.type


def search(t: Translator, node: ast.Call) -> tuple[str, ListType]:
    """Python for take, peek or count, which all pick entries with `field=value`."""
    name = name_of(node)
    if name == "take":
        t.need_effects(node, on_lists=True)
    if len(node.args) != 1:
        raise ModelError(
            f"{quoted(node)} is not understood: write {name}(list) or {name}(list, field=value)."
        )
    symbol, kind = list_in(t, node.args[0])
    where = []
    for keyword in node.keywords:
        if keyword.arg not in kind.fields:
            raise unknown_name(f"{symbol.name} has no field {keyword.arg}.", keyword.arg, kind.fields)
        where.append(f"({kind.fields.index(keyword.arg)}, {t.number(keyword.value).text})")
    return f"{symbol.python}.{name}({', '.join(where)})", kind


def _entry(t: Translator, node: ast.Call) -> Code:
    text, kind = search(t, node)
    if len(kind.fields) > 1:
        example = ", ".join(f"_{field}" for field in kind.fields)
        raise ModelError(f"an entry has {len(kind.fields)} fields. Write `{example} = {ast.unparse(node)}`.")
    return t.noted(ast.unparse(node), Code(f"{text}[0]", kind.types[0]))


def _count(t: Translator, node: ast.Call) -> Code:
    if node.args and isinstance(node.args[0], ast.Constant):
        return _tally_figure(t, node)
    return t.noted(ast.unparse(node), Code(search(t, node)[0], int))


def _tally_figure(t: Translator, node: ast.Call) -> Code:
    figure, name = name_of(node), string(bind(node, ["tally"])["tally"], "a tally")
    if not t.is_observation:
        # Otherwise a warm-up, which leaves observations out, would change what the model does.
        raise ModelError(f"{quoted(node)} can be watched, but the model itself cannot read a tally.")
    if name not in t.scope.tallies:
        raise unknown_name(f"no tally is named {name}.", name, t.scope.tallies)
    return t.noted(
        ast.unparse(node), Code(f"sim.tallies[{name!r}].{figure}", int if figure == "count" else float)
    )


_FUNCTIONS: dict[str, Callable[[Translator, ast.Call], Code]] = {
    **dict.fromkeys((*_TO_REAL, *_TO_INTEGER, "abs"), _maths),
    **dict.fromkeys(("min", "max", "sum"), _summary),
    **dict.fromkeys(VARIATES, _variate),
    **dict.fromkeys(("take", "peek"), _entry),
    **dict.fromkeys(_TRANSFERS, _transfer),
    "disk": _disk,
    **{"round": _round, "read": _read, "len": _len, "count": _count, "mean": _tally_figure},
}
