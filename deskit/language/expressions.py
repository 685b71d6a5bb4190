"""Checking an expression, which gives its typed tree."""

import ast
import math

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, too_deep, unknown_name
from deskit.language import calls
from deskit.language.built_ins import OPERATORS, Use
from deskit.language.conversions import alike, plain, widest
from deskit.language.parsing import parse_expression, quoted, within
from deskit.language.scope import Scope, Symbol
from deskit.language.tree import Compare, Constant, Element, Expression, Operation, Variable
from deskit.language.types import ArrayType, ListType, in_words

SIGNS: dict[type, str] = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%", ast.Pow: "**"
}  # fmt: skip
_COMPARISONS: dict[type, str] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="
}  # fmt: skip
_OPERATOR_HINTS = {
    ast.BitXor: " For a power, write **.",
    ast.BitAnd: " Write `and`.",
    ast.BitOr: " Write `or`.",
}
CLOCK = Symbol("clock", "clock", float, "sim.clock")
_CONSTANTS = {name: Symbol(name, "setting", float, name, getattr(math, name)) for name in ("inf", "pi")}


class Checker:
    """Checks the expressions of one event, which share their temporaries."""

    def __init__(self, scope: Scope, use: Use, default_stream: str = "", has_entity: bool = False) -> None:
        self.scope, self.use, self.default_stream, self._has_entity = scope, use, default_stream, has_entity
        self.temporaries: dict[str, Symbol] = {}
        self.assigned: set[str] = set()
        """The temporaries that are sure to have a value at this point."""

    def text(self, source: str | float) -> Expression:
        if not isinstance(source, str) and 0 <= source < math.inf:
            return self.number(ast.fix_missing_locations(ast.Constant(source)))
        try:
            return self.number(parse_expression(str(source)))
        except RecursionError:
            raise too_deep() from None

    def number(self, node: ast.expr) -> Expression:
        with within(node):
            checked = self._number(node)
        checked.syntax = checked.syntax or node
        return checked

    def _number(self, node: ast.expr) -> Expression:
        match node:
            case ast.Constant(int() | float() as value):
                return Constant(value if isinstance(value, bool) else frozen.number(value))
            case ast.Name(name):
                return Variable(self._scalar(name))
            case ast.Attribute(ast.Name(owner), figure) if (
                self.scope.has_figures and figure not in _CONSTANTS
            ):
                return Variable(self._scalar(f"{owner}.{figure}"))
            case ast.Attribute(_, "pi" | "inf" | "now" as name):
                raise ModelError(
                    f"models use no modules. For {quoted(node)}, write {name.replace('now', 'clock')}."
                )
            case ast.Subscript():
                if isinstance((element := self.element(node)).type, ListType):
                    raise _not_a_number(ast.unparse(node))
                return element
            case ast.BinOp(left, operator, right):
                return self.arithmetic(self.number(left), operator, self.number(right), node)
            case ast.UnaryOp(ast.Not(), operand):
                return Operation("not", (self.number(operand),), bool)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.UnaryOp(ast.USub(), operand):
                inner = self.number(operand)
                return Operation("negative", (inner,), float if inner.type is float else int)
            case ast.Compare(left, operators, rest) if all(type(op) in _COMPARISONS for op in operators):
                signs = tuple(_COMPARISONS[type(operator)] for operator in operators)
                return Compare(tuple(map(self.number, [left, *rest])), signs)
            case ast.BoolOp(operator, values):
                operands = alike(*map(self.number, values))
                return Operation("and" if isinstance(operator, ast.And) else "or", operands, operands[0].type)
            case ast.IfExp(test, body, orelse):
                when, (yes, no) = self.number(test), alike(self.number(body), self.number(orelse))
                return Operation("if", (yes, when, no), yes.type)
            case ast.Call():
                return calls.check(self, node)
        raise ModelError(f"{quoted(node)} is not part of the expression language, where values are numbers.")

    def arithmetic(
        self, left: Expression, operator: ast.operator, right: Expression, node: ast.AST
    ) -> Operation:
        if type(operator) not in SIGNS:
            hint = _OPERATOR_HINTS.get(type(operator), "")
            raise ModelError(f"{quoted(node)} uses an operator that models do not have.{hint}")
        sign, usual = SIGNS[type(operator)], float if widest(left, right) is float else int
        return Operation(sign, (left, right), OPERATORS[sign].result or usual)

    def symbol(self, name: str) -> Symbol:
        if name not in self.scope.symbols:
            owner, dot, _ = name.partition(".")
            owners = {key.partition(".")[0]: None for key in self.scope.symbols if "." in key}
            if dot and owner not in owners:
                raise unknown_name(f"no component is named {owner}.", owner, owners)
            known = [*self.scope.symbols, *self.assigned, "clock"]
            raise unknown_name(f"no variable or setting is named {name}.", name, known)
        symbol = self.scope.symbols[name]
        if self.use is Use.CONSTANT:
            if symbol.role not in ("setting", "data"):
                raise ModelError(
                    f"{name} is a variable, and only settings and data are known before the run."
                )
            self.scope.read_before_the_run.add(name)
        if symbol.role in ("attribute", "label") and not self._has_entity:
            raise ModelError(f"{name} belongs to an entity, and there is none here.")
        return symbol

    def element(self, node: ast.Subscript) -> Element:
        """A[i][j] is A[i, j]."""
        subscripts: list[ast.expr] = []
        base: ast.expr = node
        while isinstance(base, ast.Subscript):
            subscripts[:0] = base.slice.elts if isinstance(base.slice, ast.Tuple) else [base.slice]
            base = base.value
        if not isinstance(base, ast.Name):
            raise ModelError(f"in {quoted(node)}, only an array's name can take a subscript.")
        symbol = self.symbol(base.id)
        if not isinstance(symbol.type, ArrayType):
            raise ModelError(f"{symbol.name} is {in_words(symbol.type)}, so it takes no subscript.")
        if len(subscripts) != len(symbol.type.shape):
            raise ModelError(
                f"{symbol.name} is {in_words(symbol.type)}, so it takes {len(symbol.type.shape)} "
                f"subscript(s), but {quoted(node)} has {len(subscripts)}."
            )
        checked = tuple([self.integer(subscript, "a subscript") for subscript in subscripts])
        return Element(Variable(symbol), checked, symbol.type.element)

    def integer(self, node: ast.expr, what: str) -> Expression:
        value = plain(self.number(node))
        if value.type is float:
            raise ModelError(
                f"{what} must be an integer, but {quoted(node)} is a real. Use int(...).", kind="type"
            )
        return value

    def _scalar(self, name: str) -> Symbol:
        if name.startswith("_"):
            if name not in self.assigned:
                raise ModelError(
                    f"the temporary {name} may have no value here. It lives for one event, "
                    "and must be assigned first, whichever way each `if` goes.",
                    kind="unassigned",
                )
            return self.temporaries[name]
        if name == "clock":
            if self.use is Use.CONSTANT:
                raise ModelError("there is no clock before the run.")
            return CLOCK
        if name in _CONSTANTS and name not in self.scope.symbols:
            return _CONSTANTS[name]
        symbol = self.symbol(name)
        if isinstance(symbol.type, ArrayType):
            example = f"{name}{[0] * len(symbol.type.shape)}"
            raise ModelError(
                f"{name} is {in_words(symbol.type)}. Pick one, as in {example}, or use sum({name})."
            )
        if isinstance(symbol.type, ListType):
            raise _not_a_number(name)
        return symbol


def _not_a_number(records: str) -> ModelError:
    return ModelError(f"{records} is a list. For the number of entries, write len({records}).", kind="type")
