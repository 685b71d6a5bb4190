"""Checking state changes, which gives their typed tree."""

import ast

from deskit.kernel.errors import ModelError
from deskit.language import calls
from deskit.language.built_ins import ENTRY_FUNCTIONS, Use
from deskit.language.conversions import plain, stored
from deskit.language.expressions import SIGNS, Checker
from deskit.language.parsing import parse_expression, parse_statements, quoted, within
from deskit.language.python import constant_value
from deskit.language.scope import Scope, Symbol
from deskit.language.tree import (
    Assign,
    Block,
    Constant,
    Element,
    Expression,
    For,
    Group,
    If,
    Jump,
    Node,
    Operation,
    Place,
    Update,
    Variable,
)
from deskit.language.types import ArrayType, ListType, Number, Type, in_words


class ChangeChecker(Checker):
    """Checks one event's state changes."""

    def __init__(self, scope: Scope, default_stream: str = "", has_entity: bool = False) -> None:
        super().__init__(scope, Use.CHANGE, default_stream, has_entity)
        self._loops_open = 0

    def changes(self, text: str) -> Block:
        return self._block(parse_statements(text))

    def parameter(self, text: str, position: int) -> Assign:
        """Return the assignment of the event's argument at that position to the parameter."""
        node = parse_expression(text)
        if isinstance(node, ast.Name) and node.id.startswith("_"):
            raise ModelError(
                f"a parameter is a state variable or an array element, and {text} is a temporary."
            )
        target, name = self._target(node), self.scope.names.local(f"arg{position + 1}")
        assignment = Assign(target, Variable(temporary(name, target.type)))
        assignment.syntax = node
        return assignment

    def _block(self, body: list[ast.stmt]) -> Block:
        block = []
        for node in (node for node in body if not isinstance(node, ast.Pass)):
            with within(node):
                block.append(self._statement(node))
            block[-1].syntax = node
        return tuple(block)

    def _statement(self, node: ast.stmt) -> Node:
        match node:
            case ast.If(test, body, orelse):
                return self._branches(test, body, orelse)
            case ast.For():
                return self._loop(node)
            case ast.Break() | ast.Continue() if self._loops_open:
                return Jump("break" if isinstance(node, ast.Break) else "continue")
            case ast.Break() | ast.Continue():
                raise ModelError(f"{quoted(node)} can only be used inside a `for` loop.")
            case ast.Assign([ast.Tuple(names)], ast.Call(ast.Name(name)) as call) if name in ENTRY_FUNCTIONS:
                return self._unpack(names, calls.search(self, call), node)
            case ast.Assign([ast.Name() | ast.Subscript() as left], right):
                return self._assign(left, self.number(right))
            case ast.AugAssign():
                return self._update(node)
            case ast.Expr(
                ast.Call(ast.Name("put" | "tally" | "take" | "take_last") | ast.Attribute()) as call
            ):
                return calls.check_action(self, call)
            case ast.Expr(ast.Compare(_, [ast.Eq()])):
                raise ModelError(f"{quoted(node)} compares, and changes nothing. To assign, write one =.")
        raise ModelError(
            f"{quoted(node)} is not a state change. Write assignments such as `Q += 1`, one variable "
            "at a time and separated by ; or a new line. `if`, `for`, put, take and tally are also allowed."
        )

    def _assign(self, left: ast.expr, value: Expression) -> Assign:
        target = self._target(left, plain(value).type)
        return Assign(target, stored(value, target.type, target.symbol.name))

    def _target(self, node: ast.expr, new_type: Number | None = None) -> Place:
        """`new_type` is the type that a temporary takes if this is its first assignment."""
        if isinstance(node, ast.Name) and node.id.startswith("_") and new_type:
            if node.id.startswith("__"):
                raise ModelError(f"a temporary starts with a single _, unlike {node.id}.")
            self.assigned.add(node.id)
            return Variable(self.temporaries.setdefault(node.id, temporary(node.id, new_type)))
        if isinstance(node, ast.Name) and node.id == "clock":
            raise ModelError("an event cannot set the clock. To let time pass, give an edge a delay.")
        if not isinstance(node, ast.Name | ast.Subscript):
            raise ModelError(f"{quoted(node)} is not a variable or an array element.")
        target = Variable(self.symbol(node.id)) if isinstance(node, ast.Name) else self.element(node)
        name, role = target.symbol.name, target.symbol.role
        if isinstance(target.type, ArrayType | ListType):
            raise ModelError(f"{name} is {in_words(target.type)}, and cannot be assigned as a whole.")
        if role == "label":
            raise ModelError(f"an entity's {name} cannot be changed.")
        if role not in ("variable", "attribute"):
            raise ModelError(f"{name} is constant during a run. Only variables and attributes can change.")
        return target

    def _update(self, node: ast.AugAssign) -> Node:
        old, operand = self.number(node.target), self.number(node.value)
        target, first = self._target(node.target, old.type), list[Node]()
        if isinstance(target, Element) and (
            target.effects.writes or target.effects.reads & operand.effects.writes
        ):
            # The subscripts may hold a draw, which must be made only once.
            cells = [Variable(temporary(f"__cell{at}", int)) for at in range(len(target.subscripts))]
            first += map(Assign, cells, target.subscripts)
            target = Element(target.array, tuple(cells), target.type)
        value = stored(self.arithmetic(target, node.op, operand, node), target.type, target.symbol.name)
        update = Update(target, value, SIGNS[type(node.op)])
        return Group((*first, update)) if first else update

    def _unpack(self, names: list[ast.expr], entry: Operation, node: ast.stmt) -> Node:
        kind = entry.operands[0].type
        if len(names) != len(kind.fields):
            raise ModelError(
                f"an entry has the fields ({', '.join(kind.fields)}), which {quoted(node)} does not match."
            )
        whole = Variable(temporary("__entry", kind))
        fields = (Operation("field", (whole, Constant(at)), field) for at, field in enumerate(kind.types))
        return Group((Assign(whole, entry), *map(self._assign, names, fields)))

    def _loop(self, node: ast.For) -> For:
        match node:
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), given, []), _, []) if 0 < len(given) < 4:
                bounds = tuple(self.integer(bound, "a range's bound") for bound in given)
            case _:
                raise ModelError(
                    "write a loop as `for _i in range(n):` or `for _i in range(start, stop, step):`, with no "
                    "`else`. To go through an array A, use range(len(A))."
                )
        if not name.startswith("_"):
            raise ModelError(f"a loop counts with a temporary. Write _{name} for {name}.")
        before, values = set(self.assigned), Operation("range", bounds, int)
        counter, values.syntax = self._target(node.target, int), node.iter
        if not isinstance(counter, Variable) or counter.type is not int:
            raise ModelError(f"{name} is already a real, so it cannot count a loop.", kind="type")
        self._loops_open += 1
        body = self._block(node.body)
        self._loops_open -= 1
        # The body may never run, and the counter has a value only if the range is known not to be empty.
        self.assigned = before | {name} if constant_value(values) else before
        stores = (n.target for top in body for n in top.walk() if isinstance(n, Assign))
        written = dict.fromkeys(target.symbol for target in stores if isinstance(target, Variable))
        kept = (s for s in written if s.role != "temporary" or s.name in self.assigned)
        return For(counter, values, body, tuple(kept))

    def _branches(self, test: ast.expr, body: list[ast.stmt], orelse: list[ast.stmt]) -> If:
        condition, before = self.number(test), set(self.assigned)
        yes = self._block(body)
        after_yes, self.assigned = self.assigned, before
        no = self._block(orelse)
        self.assigned &= after_yes
        return If(condition, yes, no)


def temporary(name: str, kind: Type) -> Symbol:
    return Symbol(name, "temporary", kind, name)
