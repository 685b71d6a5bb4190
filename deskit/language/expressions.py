"""Checking an expression's syntax tree, and writing Python for it."""

import ast
from enum import IntEnum

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, unknown_name
from deskit.language import calls, types
from deskit.language.parsing import parse_expression, quoted, too_deep
from deskit.language.scope import Scope, Symbol
from deskit.language.types import ArrayType, Code, ListType, Number, alike, in_words, widest

_ARITHMETIC: dict[type, tuple[str, int]] = {
    ast.Add: ("+", types.SUM),
    ast.Sub: ("-", types.SUM),
    ast.Mult: ("*", types.PRODUCT),
    ast.Div: ("/", types.PRODUCT),
    ast.FloorDiv: ("//", types.PRODUCT),
    ast.Mod: ("%", types.PRODUCT),
}
_COMPARISONS: dict[type, str] = {
    ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="
}  # fmt: skip
_OPERATOR_HINTS: dict[type, str] = {
    ast.BitXor: " For a power, write **.",
    ast.BitAnd: " Write `and`.",
    ast.BitOr: " Write `or`.",
}
_SMALL_STEP = 1000


class Use(IntEnum):
    """Where an expression stands, which decides what it may do."""

    CONSTANT = 0  # reads settings and data
    OBSERVATION = 1  # also reads the state, the clock and tallies
    EDGE = 2  # draws random numbers and reads the next datum
    CHANGE = 3  # also changes lists


class Translator:
    """Translates the expressions of one event, which share their temporaries."""

    def __init__(self, scope: Scope, use: Use) -> None:
        self.scope, self.use = scope, use
        self.temporaries: dict[str, Number] = {}
        self.assigned: set[str] = set()
        """The temporaries that are sure to have a value at this point."""
        self.noting = False
        """Whether each value that is read is also told to `note`."""
        self.drawn: list[str] = []
        """The streams drawn from so far."""
        self.default_stream = ""
        self.has_entity = False

    @property
    def is_observation(self) -> bool:
        return self.use is Use.OBSERVATION

    def need_effects(self, node: ast.AST, on_lists: bool = False) -> None:
        if self.use < (Use.CHANGE if on_lists else Use.EDGE):
            where = "a vertex's state changes" if on_lists else "an event or an edge"
            raise ModelError(f"{quoted(node)} would change the run, so it can only be used in {where}.")

    def text(self, source: str | float) -> Code:
        try:
            return self.number(parse_expression(str(source)))
        except RecursionError:
            raise too_deep() from None

    def condition(self, node: ast.expr, noting: bool) -> str:
        self.noting = noting
        code = self.number(node)
        self.noting = False
        return code.text

    def number(self, node: ast.expr) -> Code:
        match node:
            case ast.Constant(bool() as value):
                return Code(repr(value), bool)
            case ast.Constant(int() | float() as value):
                return Code(repr(frozen.number(value)), type(value))
            case ast.Name(name):
                return self._name(name)
            case ast.Attribute(ast.Name(owner), figure) if self.scope.has_figures:
                return self._name(f"{owner}.{figure}")
            case ast.Subscript():
                symbol, index, element = self.cell(node)
                read = f"note.cell({symbol.python}, {index})" if self.noting else f"{symbol.python}[{index}]"
                return Code(read, element)
            case ast.BinOp():
                return self.arithmetic(self.number(node.left), node.op, self.number(node.right), node)
            case ast.UnaryOp(ast.Not(), operand):
                return Code(f"not {self.number(operand).within(types.NOT)}", bool, types.NOT)
            case ast.UnaryOp(ast.UAdd(), operand):
                return self.number(operand)
            case ast.UnaryOp(ast.USub(), operand):
                inner = self.number(operand)
                kind = float if inner.type is float else int
                return Code(f"-{inner.within(types.SIGN)}", kind, types.SIGN, inner.text.isdigit())
            case ast.Compare(left, operators, rest) if all(type(op) in _COMPARISONS for op in operators):
                text = self.number(left).within(types.SUM)
                for operator, right in zip(operators, rest, strict=True):
                    text += f" {_COMPARISONS[type(operator)]} {self.number(right).within(types.SUM)}"
                return Code(text, bool, types.COMPARISON)
            case ast.BoolOp(operator, operands):
                word, binding = (" and ", types.AND) if isinstance(operator, ast.And) else (" or ", types.OR)
                codes = alike([self.number(operand) for operand in operands])
                text = word.join(code.within(binding + 1) for code in codes)
                return Code(text, codes[0].type, binding, all(code.bounded for code in codes))
            case ast.IfExp(test, body, orelse):
                when = self.number(test).within(types.OR)
                yes, no = alike([self.number(body), self.number(orelse)])
                text = f"{yes.within(types.OR)} if {when} else {no.text}"
                return Code(text, yes.type, types.CHOICE, yes.bounded and no.bounded)
            case ast.Call():
                return calls.translate(self, node)
        raise ModelError(f"{quoted(node)} is not part of the expression language, where values are numbers.")

    def arithmetic(self, left: Code, operator: ast.operator, right: Code, node: ast.AST) -> Code:
        if isinstance(operator, ast.Pow):
            return Code(f"power({left.text}, {right.text})", float)
        if type(operator) not in _ARITHMETIC:
            hint = _OPERATOR_HINTS.get(type(operator), "")
            raise ModelError(f"{quoted(node)} uses an operator that models do not have.{hint}")
        sign, binding = _ARITHMETIC[type(operator)]
        kind = float if sign == "/" or widest(left, right) is float else int
        small_step = binding == types.SUM and right.text.isdigit() and int(right.text) <= _SMALL_STEP
        bounded = (small_step and left.bounded) or (sign == "%" and right.bounded)
        return Code(f"{left.within(binding)} {sign} {right.within(binding + 1)}", kind, binding, bounded)

    def noted(self, label: str, code: Code) -> Code:
        if not self.noting:
            return code
        return code._replace(text=f"note.saw({label!r}, {code.text})", binding=types.ATOM)

    def symbol(self, name: str) -> Symbol:
        if name not in self.scope.symbols:
            known = [*self.scope.symbols, *self.assigned, "clock"]
            raise unknown_name(f"no variable or setting is named {name}.", name, known)
        symbol = self.scope.symbols[name]
        if symbol.role not in ("setting", "data") and self.use is Use.CONSTANT:
            raise ModelError(f"{name} is a variable, and only settings and data are known before the run.")
        if symbol.role in ("attribute", "label") and not self.has_entity:
            raise ModelError(f"{name} belongs to an entity, and there is none here.")
        return symbol

    def cell(self, node: ast.Subscript) -> tuple[Symbol, str, Number]:
        """The array, Python for the subscripts, and the element's type. A[i][j] is A[i, j]."""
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
        index = ", ".join([self.integer(subscript, "a subscript") for subscript in subscripts])
        return symbol, index, symbol.type.element

    def integer(self, node: ast.expr, what: str) -> str:
        code = self.number(node).plain()
        if code.type is float:
            raise ModelError(f"{what} must be an integer, but {quoted(node)} is a real. Use int(...).")
        return code.text

    def _name(self, name: str) -> Code:
        if name.startswith("_"):
            if name not in self.assigned:
                raise ModelError(
                    f"the temporary {name} may have no value here. It lives for one event, "
                    "and must be assigned first, whichever way each `if` goes."
                )
            return self.noted(name, Code(name, self.temporaries[name]))
        if name == "clock":
            if self.use is Use.CONSTANT:
                raise ModelError("there is no clock before the run.")
            return self.noted(name, Code("sim.clock", float))
        if name in ("inf", "pi") and name not in self.scope.symbols:
            return Code(name, float)
        symbol = self.symbol(name)
        if isinstance(symbol.type, ArrayType):
            example = f"{name}{[0] * len(symbol.type.shape)}"
            raise ModelError(
                f"{name} is {in_words(symbol.type)}. Pick one, as in {example}, or use sum({name})."
            )
        if isinstance(symbol.type, ListType):
            raise ModelError(f"{name} is a list. For the number of entries, write len({name}).")
        return self.noted(name, Code(symbol.python, symbol.type))
