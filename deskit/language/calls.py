"""Checking a call of one of the functions in `built_ins.py`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from deskit.kernel.errors import ModelError, suggestion, unknown_name
from deskit.kernel.variates import VARIATES
from deskit.language.built_ins import ENTRY_FUNCTIONS, FUNCTIONS, Argument, Use
from deskit.language.conversions import alike, plain, stored, widened
from deskit.language.parsing import parse_expression, quoted
from deskit.language.tree import (
    Constant,
    Draw,
    Expression,
    Node,
    Observe,
    Operation,
    Place,
    TallyFigure,
    Variable,
)
from deskit.language.types import ArrayType, ListType, in_words

if TYPE_CHECKING:
    from deskit.language.expressions import Checker

_TRANSFERS = {"stow": ("fifo", "lifo", "increasing", "decreasing"), "fetch": ("first", "last", "key")}


def check(checker: Checker, node: ast.Call) -> Expression:
    name = name_of(node)
    if name in ("put", "tally"):
        raise ModelError(f"{name}(...) gives no value. Write it on its own, as a state change.")
    if name == "exp" and any(keyword.arg in ("stream", "mean") for keyword in node.keywords):
        raise ModelError(f"{quoted(node)} is e to a power. For a random time, write exponential(mean).")
    if name not in FUNCTIONS:
        raise unknown_name(f"there is no function named {name}.", name, FUNCTIONS)
    if checker.use < FUNCTIONS[name].use:
        where = "a vertex's state changes" if FUNCTIONS[name].use is Use.CHANGE else "an event or an edge"
        raise ModelError(f"{quoted(node)} would change the run, so it can only be used in {where}.")
    return _RULES.get(name, _by_the_table)(checker, node)


def check_action(checker: Checker, node: ast.Call) -> Node:
    """Check a call that stands on its own: put, take or tally."""
    if name_of(node) == "tally":
        name, value = bind(node, ["name", "value"]).values()
        head, *indexes = name.elts if isinstance(name, ast.Tuple) and len(name.elts) == 2 else [name]
        if isinstance(head, ast.Tuple | ast.JoinedStr | ast.BinOp):
            raise ModelError(f"a tally is 'wait', or ('wait', K) with one index, but this is {quoted(name)}.")
        tally, index = string(head, "a tally"), [checker.integer(part, "a tally's index") for part in indexes]
        checker.scope.tallies[tally] = bool(index) or checker.scope.tallies.get(tally, False)
        return Observe(tally, plain(checker.number(value)), *index)
    if name_of(node) != "put":
        return search(checker, node)
    records = _list(checker, node.args[0] if node.args else node)
    owner, kind = records.symbol.name, records.type
    given, fields = bind(node, [f"<{owner}>", *kind.fields]), zip(kind.fields, kind.types, strict=True)
    values = (stored(checker.number(given[field]), wanted, f"{field} in {owner}") for field, wanted in fields)
    return Operation("put", (records, *values), None)


def name_of(node: ast.Call) -> str:
    if isinstance(node.func, ast.Attribute):
        raise ModelError(
            f"{quoted(node.func)} cannot be called: models have no modules.{_instead(node, node.func)}"
        )
    if not isinstance(node.func, ast.Name):
        raise ModelError(f"{quoted(node.func)} cannot be called. Functions have plain names, as in sqrt(x).")
    return node.func.id


def _instead(call: ast.Call, function: ast.Attribute) -> str:
    """Say what to write for a call such as `np.random.exponential(5)` or `LINE.append(x)`."""
    name, given = function.attr, [ast.unparse(argument) for argument in (*call.args, *call.keywords)]
    if name == "expovariate":
        return (
            f" Write exponential(1 / {given[0] if given else 'rate'}), which takes the mean and not the rate."
        )
    if name in ("append", "pop", "popleft"):
        owner = ast.unparse(function.value)
        return f" Write put({', '.join([owner, *given])})." if name == "append" else f" Write take({owner})."
    if name in ("randint", "randrange", "integers"):
        return " Write randint(low, high), which includes both ends."
    if name not in FUNCTIONS:
        return suggestion(name, FUNCTIONS) or " Functions have plain names, as in sqrt(x)."
    parameters = list(FUNCTIONS[name].parameters)
    fits = len(call.args) == len(parameters) and not call.keywords and name != "triangular"
    return f" Write {name}({', '.join(given if fits or not parameters else parameters)})."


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


def _by_the_table(checker: Checker, node: ast.Call) -> Expression:
    name = name_of(node)
    built_in, is_variate = FUNCTIONS[name], name in VARIATES
    given = bind(node, list(built_in.parameters), optional="stream" if is_variate else None)
    stream, index = _stream(checker, node, given.get("stream")) if is_variate else ("", ())
    operands = tuple(
        [_argument(checker, node, given[key], key, kind) for key, kind in built_in.parameters.items()]
    )
    sizes = [operand.type.size for operand in operands if isinstance(operand.type, ArrayType)]
    if len(set(sizes)) > 1:
        raise ModelError(f"{quoted(node)} has {sizes[0]} values but {sizes[1]} probabilities.")
    result = built_in.result or (operands[0].type.element if sizes else operands[0].type)
    return Draw(name, operands, stream, index, result) if is_variate else Operation(name, operands, result)


def _argument(checker: Checker, call: ast.Call, node: ast.expr, name: str, kind: Argument) -> Expression:
    if kind == "number":
        return plain(checker.number(node))
    if kind == "integer":
        return checker.integer(node, name)
    symbol = checker.symbol(node.id) if isinstance(node, ast.Name) else None
    if kind == "data":
        if symbol is None or symbol.role != "data" or not isinstance(symbol.type, ArrayType):
            usage = f"{name_of(call)}(...) takes a name from the model's data"
            raise ModelError(f"{usage}, without quotes, not {quoted(node)}.")
        return _row(checker, node) if name_of(call) == "disk" else Variable(symbol)
    if isinstance(node, ast.List | ast.Tuple) and node.elts:
        elements = alike(*(plain(checker.number(element)) for element in node.elts))
        return Operation("array", elements, ArrayType(elements[0].type, (len(elements),)))
    if symbol and isinstance(symbol.type, ArrayType):
        if symbol.type.holds_lists:
            raise ModelError(
                f"{symbol.name} holds lists, not numbers. Keep their lengths in an array of their own."
            )
        return Operation("cells", (_row(checker, node) if kind == "row" else Variable(symbol),), symbol.type)
    raise ModelError(f"{quoted(node)} must be an array's name, or numbers in brackets such as [1, 2, 3].")


def _stream(checker: Checker, call: ast.Call, given: ast.expr | None) -> tuple[str, tuple[Expression, ...]]:
    head, *index = given.elts if isinstance(given, ast.Tuple) and given.elts else [given]
    name = (checker.default_stream or ast.unparse(call)) if head is None else string(head, "a stream")
    checker.scope.streams[name] = None
    checker.scope.draws.add((name, f"{name_of(call)}({', '.join(map(ast.unparse, call.args))})"))
    return name, tuple(checker.integer(part, "a stream's index") for part in index if part)


def _round(checker: Checker, node: ast.Call) -> Expression:
    if len(node.args) + len(node.keywords) == 1:
        return _by_the_table(checker, node)
    x, digits = bind(node, ["x", "digits"]).values()
    return Operation("round", (widened(checker.number(x), float), checker.integer(digits, "digits")), float)


def _extreme(checker: Checker, node: ast.Call) -> Expression:
    if len(node.args) < 2 or node.keywords:
        return _by_the_table(checker, node)
    operands = alike(*(plain(checker.number(argument)) for argument in node.args))
    return Operation(name_of(node), operands, operands[0].type)


def _row(checker: Checker, node: ast.expr) -> Variable:
    symbol = checker.symbol(node.id) if isinstance(node, ast.Name) else None
    kind = symbol and symbol.type
    if symbol is None or not isinstance(kind, ArrayType) or len(kind.shape) > 1 or kind.holds_lists:
        raise ModelError(f"{quoted(node)} must be the name of an array with one subscript.")
    return Variable(symbol)


def _transfer(checker: Checker, node: ast.Call) -> Expression:
    """Check stow or fetch, which move a whole array into or out of a numbered group of a list's entries."""
    name = name_of(node)
    given = bind(node, ["list", "group", "array", "how"], optional="ranks" if name == "stow" else None)
    records, array = _list(checker, given["list"]), _row(checker, given["array"])
    if array.symbol.role != "variable":
        raise ModelError(f"{array.symbol.name} must be in the model's state.")
    kind, cells = records.type, array.type
    if kind.order != "ranked" or kind.types != (int, *[cells.element] * min(cells.size, len(kind.types))):
        raise ModelError(
            f"{records.symbol.name} must be a ranked list with an integer field for the group, "
            f"and then a field of the same type for each element of {array.symbol.name}."
        )
    how = string(given["how"], "how")
    if how not in _TRANSFERS[name]:
        raise ModelError(f"{name} cannot take {how!r}.{suggestion(how, _TRANSFERS[name])}")
    if ("ranks" in given) != (how in ("increasing", "decreasing")):
        raise ModelError(
            f"in {quoted(node)}, 'increasing' and 'decreasing' need ranks=, and no others take it."
        )
    ranks = [_row(checker, given["ranks"])] if "ranks" in given else []
    return Operation(
        name, (records, checker.integer(given["group"], "a group"), array, Constant(how), *ranks), int
    )


def _len(checker: Checker, node: ast.Call) -> Expression:
    source = bind(node, ["list"])["list"]
    if isinstance(source, ast.Name) and isinstance((symbol := checker.symbol(source.id)).type, ArrayType):
        return Operation("size", (Variable(symbol), Constant(symbol.type.shape[0])), int)
    return Operation("len", (_list(checker, source),), int)


def _list(checker: Checker, node: ast.expr) -> Place:
    if not isinstance(node, ast.Name | ast.Subscript):
        raise ModelError(f"expected the name of a list, but got {quoted(node)}.")
    place = Variable(checker.symbol(node.id)) if isinstance(node, ast.Name) else checker.element(node)
    if not isinstance(place.type, ListType):
        is_many = isinstance(place.type, ArrayType) and place.type.holds_lists
        hint = f" Pick one, as in {place.symbol.name}[0]." if is_many else ""
        raise ModelError(f"{ast.unparse(node)} is {in_words(place.type)}, not a list.{hint}")
    return place


def search(checker: Checker, node: ast.Call) -> Operation:
    """Check take, peek or count, which pick entries with `field=value`. The first two give a whole entry."""
    name = name_of(node)
    if len(node.args) != 1:
        raise ModelError(
            f"{quoted(node)} is not understood: write {name}(list) or {name}(list, field=value)."
        )
    records, where = _list(checker, node.args[0]), []
    fields = records.type.fields
    for keyword in node.keywords:
        if keyword.arg not in fields:
            raise unknown_name(f"{records.symbol.name} has no field {keyword.arg}.", keyword.arg, fields)
        where.append(
            Operation("where", (Constant(fields.index(keyword.arg)), checker.number(keyword.value)), None)
        )
    return Operation(name, (records, *where), FUNCTIONS[name].result or records.type)


def _only_field(checker: Checker, node: ast.Call) -> Expression:
    entry = search(checker, node)
    kind = entry.operands[0].type
    if len(kind.fields) > 1:
        example = ", ".join(f"_{field}" for field in kind.fields)
        raise ModelError(f"an entry has {len(kind.fields)} fields. Write `{example} = {ast.unparse(node)}`.")
    return Operation("field", (entry, Constant(0)), kind.types[0])


def _count(checker: Checker, node: ast.Call) -> Expression:
    return (_tally_figure if node.args and isinstance(node.args[0], ast.Constant) else search)(checker, node)


def _tally_figure(checker: Checker, node: ast.Call) -> Expression:
    figure, name = name_of(node), string(bind(node, ["tally"])["tally"], "a tally")
    if checker.use is not Use.OBSERVATION:
        # Otherwise a warm-up, which leaves observations out, would change what the model does.
        raise ModelError(f"{quoted(node)} can be watched, but the model itself cannot read a tally.")
    if not checker.scope.has_tally(name):
        raise unknown_name(f"no tally is named {name}.", name, checker.scope.tallies)
    return TallyFigure(figure, name, int if figure == "count" else float)


_RULES: dict[str, Callable[[Checker, ast.Call], Expression]] = {
    **dict.fromkeys(("min", "max"), _extreme),
    **dict.fromkeys(ENTRY_FUNCTIONS, _only_field),
    **dict.fromkeys(_TRANSFERS, _transfer),
    **{"round": _round, "len": _len, "count": _count, "mean": _tally_figure},
}
