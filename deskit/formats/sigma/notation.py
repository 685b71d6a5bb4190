"""SIGMA's expressions, written out in our own language."""

import re
from functools import cache
from math import isfinite
from typing import Any, NamedTuple

from lark import Lark, Token, Tree, UnexpectedInput
from lark.exceptions import VisitError
from lark.visitors import Transformer_NonRecursive

from deskit.formats.sigma.symbols import BUILT_IN, Symbols
from deskit.kernel.errors import ModelError, shortened
from deskit.language.parsing import parse_expression
from deskit.language.types import AND, ATOM, COMPARISON, OR, PRODUCT, SIGN, SUM

_GRAMMAR = r"""
changes: change? ("," change?)*
values: [either] ("," [either])*
?change: place "=" either -> assignment
       | call -> action

?either: both (("|" | "||" | "or"i) both)*
?both: equality (("&" | "&&" | "and"i) equality)*
?equality: ordering | equality EQUALS ordering -> comparison
?ordering: sum | ordering ORDERS sum -> comparison
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: signed | product TIMES signed -> arithmetic
?signed: power | (PLUS | MINUS) signed -> sign
?power: atom | atom "^" signed
?atom: NUMBER -> number | place | call | "(" either ")"
place: NAME ("[" either ((";" | ",") either)* "]")?
call: NAME "{" either (";" either)* "}"
    | DISK either "}" -> disk
    | TRANSFER either "}" -> transfer

DISK.2: /DISK ?\{[^;{}]*;/i
TRANSFER.2: /(PUT|GET) ?\{[^;{}]*;/i
EQUALS: "==" | "!=" | "<>"
ORDERS: /<=|>=|<(?!>)|>/
PLUS: "+"
MINUS: "-"
TIMES: "*" | "/"
NUMBER: /([0-9]+(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?/
NAME: /[^\W\d]\w*/
%ignore " "
"""

# Each function's number of arguments, and how it is written here.
_VARIATES = {
    "NOR": (2, "normal({}, {})"),
    "TRI": (1, "triangular(0, {}, 1)"),
    "BET": (2, "beta({}, {})"),
    "GAM": (1, "gamma({}, 1)"),
    "ERL": (1, "erlang({0}, {0})"),
}
_MATHS = {
    "LN": (1, "log({})"),
    "SIN": (1, "sin({})"),
    "COS": (1, "cos({})"),
    "MIN": (2, "min({}, {})"),
    "MAX": (2, "max({}, {})"),
    "MOD": (2, ""),
}
_OPTIONS = {
    "PUT": {"FIF": "fifo", "LIF": "lifo", "INC": "increasing", "DEC": "decreasing"},
    "GET": {"FST": "first", "LST": "last", "KEY": "key"},
}
_SUPPORTED = sorted([*_VARIATES, *_MATHS, *_OPTIONS, "DISK"])


class Term(NamedTuple):
    """An expression in our language."""

    text: str
    is_real: bool
    binding: int = ATOM
    acts: bool = False
    """Whether working it out draws a number, reads a file or changes a list."""
    is_place: bool = False

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    def whole(self) -> str:
        return f"int({self.text})" if self.is_real else self.text

    def stored_in(self, place: "Term") -> str:
        return self.text if place.is_real else self.whole()

    def truth(self) -> str:
        """As 0 or 1, since Python's `and` and `or` would hand on the operand itself."""
        return self.within(AND) if self.binding <= COMPARISON else f"{self.text} != 0"


ZERO = Term("0", False)


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start=["changes", "values"])


def _made_of(parts: list[Term], text: str, is_real: bool, binding: int = ATOM, acts: bool = False) -> Term:
    return Term(text, is_real, binding, acts or any(part.acts for part in parts))


def _logical(parts: list[Term], word: str, binding: int, extreme: str) -> Term:
    """SIGMA works out every operand. Where a later one draws or reads, min or max of the truths does too."""
    truths = [part.truth() for part in parts]
    if any(part.acts for part in parts[1:]):
        return _made_of(parts, f"{extreme}({', '.join(truths)})", False)
    return _made_of(parts, word.join(truths), False, binding)


class Notation(Transformer_NonRecursive[Token, Any]):
    """Lark calls the method named after each rule of the grammar, with what its parts came to."""

    def __init__(self, symbols: Symbols) -> None:
        super().__init__()
        self._symbols = symbols

    def read_changes(self, text: str) -> list[str]:
        return list(self._read(text, "changes"))

    def read_values(self, text: str) -> list[Term]:
        """Commas at the end are passed over. A gap between two is a missing value, which is 0."""
        text = text.rstrip(", ")
        return [term or ZERO for term in self._read(text, "values")] if text else []

    def read_value(self, text: str) -> Term | None:
        terms = self.read_values(text)
        if len(terms) > 1:
            raise ModelError(f"`{shortened(text)}` has {len(terms)} values, where there is room for one.")
        return terms[0] if terms else None

    def _read(self, text: str, start: str) -> list[Any]:
        # Before parsing, since a function that is unknown may have arguments of an unknown form.
        for name in re.findall(r"\b(\w+) ?\{", text):
            if name.upper() not in _SUPPORTED:
                known = ", ".join(_SUPPORTED)
                raise ModelError(f"the function {shortened(name)} is not supported. These are: {known}.")
        try:
            tree: Tree[Token] = _parser().parse(text, start=start)
            parts: list[Any] = self.transform(tree).children
        except UnexpectedInput as error:
            raise _unreadable(text, error) from None
        except VisitError as error:
            raise error.orig_exc from None
        for part in parts:
            if isinstance(part, Term):
                parse_expression(part.text)  # the limits on length and depth, while the line is known
        return parts

    def assignment(self, parts: list[Term]) -> str:
        place, value = parts
        if not place.is_place:
            raise ModelError("only a variable can be assigned to, not CLK, RND, TRUE or FALSE.")
        parse_expression(f"{place.text}, {value.stored_in(place)}")
        return f"{place.text} = {value.stored_in(place)}"

    def action(self, parts: list[Term]) -> str:
        return f"_unused = float({parts[0].text})"

    def either(self, parts: list[Term]) -> Term:
        return _logical(parts, " or ", OR, "max")

    def both(self, parts: list[Term]) -> Term:
        return _logical(parts, " and ", AND, "min")

    def comparison(self, parts: list[Any]) -> Term:
        left, sign, right = parts
        text = f"{left.within(SUM)} {sign.replace('<>', '!=')} {right.within(SUM)}"
        return _made_of([left, right], text, False, COMPARISON)

    def arithmetic(self, parts: list[Any]) -> Term:
        left, sign, right = parts
        binding = SUM if sign in "+-" else PRODUCT
        text = f"{left.within(binding)} {sign} {right.within(binding + 1)}"
        return _made_of([left, right], text, sign == "/" or left.is_real or right.is_real, binding)

    def sign(self, parts: list[Any]) -> Term:
        sign, term = parts
        if sign == "+":
            return Term(term.text, term.is_real, term.binding, term.acts)
        return _made_of([term], f"-{term.within(ATOM)}", term.is_real, SIGN)

    def power(self, parts: list[Term]) -> Term:
        return _made_of(parts, f"{parts[0].within(ATOM)} ** {parts[1].within(SIGN)}", True, SIGN)

    def number(self, parts: list[Token]) -> Term:
        (digits,) = parts
        if digits.isdigit() and len(digits) <= 18:
            return Term(str(int(digits)), False)
        if not isfinite(float(digits)):
            raise ModelError(f"the number {shortened(digits)} is too large.")
        return Term(repr(float(digits)), True)

    def place(self, parts: list[Any]) -> Term:
        name, *subscripts = parts
        if not subscripts and not self._symbols.is_declared(name):
            if name.upper() in BUILT_IN:
                return Term("clock", True) if name.upper() == "CLK" else Term("random()", True, acts=True)
            if name.upper() in ("TRUE", "FALSE") and not self._symbols.find(name):
                return Term(str(int(name.upper() == "TRUE")), False)
        variable = self._symbols.variable(name)
        if not variable.shape and all(subscript == ZERO for subscript in subscripts):
            return Term(variable.name, variable.is_real, is_place=True)
        if len(subscripts) != len(variable.shape):
            size = ",".join(map(str, variable.shape)) or 1
            wanted = f"{len(variable.shape)} subscript(s), not {len(subscripts)}"
            raise ModelError(f"{name} has size {size}, so it takes {wanted}.")
        text = f"{variable.name}[{', '.join(subscript.whole() for subscript in subscripts)}]"
        return _made_of(subscripts, text, variable.is_real)._replace(is_place=True)

    def call(self, parts: list[Any]) -> Term:
        name, arguments = parts[0].upper(), parts[1:]
        if name == "DISK" or name in _OPTIONS:
            raise ModelError(f"{name} takes 2 arguments, with ; between them.")
        count, form = _VARIATES.get(name) or _MATHS[name]
        if len(arguments) != count:
            raise ModelError(f"{name} takes {count} argument(s), but is given {len(arguments)}.")
        if name == "MOD":
            return self.arithmetic([arguments[0], "%", arguments[1]])
        texts = [argument.text for argument in arguments]
        if name == "ERL":
            if arguments[0].acts:
                raise ModelError("ERL cannot draw its own number of stages. Assign that to a variable first.")
            texts = [arguments[0].whole()]
        is_real = name not in ("MIN", "MAX") or any(argument.is_real for argument in arguments)
        return _made_of(arguments, form.format(*texts), is_real, acts=name in _VARIATES)

    def disk(self, parts: list[Any]) -> Term:
        data = self._symbols.file(_first_argument(parts[0]).strip('"'))
        return Term(f"disk({data.name}, {parts[1].whole()})", data.is_real, acts=True)

    def transfer(self, parts: list[Any]) -> Term:
        name, option = parts[0][:3].upper(), _first_argument(parts[0]).upper()
        if option not in _OPTIONS[name]:
            choices = ", ".join(_OPTIONS[name])
            raise ModelError(f"{name}{{{shortened(option)};...}} is not supported. {name} takes {choices}.")
        lists, entry = self._symbols.lists(), self._symbols.row("ENT", name).name
        ranks = f", ranks={self._symbols.row('RNK', option).name}" if option in ("INC", "DEC") else ""
        given = f"{lists}, {parts[1].whole()}, {entry}, {_OPTIONS[name][option]!r}{ranks}"
        return Term(f"{'stow' if name == 'PUT' else 'fetch'}({given})", False, acts=True)


def _first_argument(opening: str) -> str:
    return opening.partition("{")[2].removesuffix(";").strip()


def _unreadable(text: str, error: UnexpectedInput) -> ModelError:
    if getattr(getattr(error, "token", None), "type", "") == "$END":
        return ModelError(f"cannot read `{shortened(text)}`: it ends too soon.")
    rest = text[error.pos_in_stream or 0 :]
    hint = " To compare two values, write ==." if re.match("=(?!=)", rest) else ""
    return ModelError(f"cannot read `{shortened(text)}`, from `{shortened(rest, 30)}` on.{hint}")
