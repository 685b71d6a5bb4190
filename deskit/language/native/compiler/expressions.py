"""Compiling the subset's expressions."""

import ast
import builtins
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from deskit.language.native.compiler import operators
from deskit.language.native.compiler.builder import Builder, Value, constant, is_pointer, llvm_type
from deskit.language.native.compiler.primitives import Pointer


@dataclass(eq=False)
class Definition:
    """A function of the subset."""

    syntax: ast.FunctionDef
    names: Mapping[str, Any]
    """Its global names."""
    substitutes: Mapping[object, Any]
    """If it must do just what Python does: the functions that stand in for built-ins and operators.

    It then gives up when an integer overflows. With none, it has the machine's own arithmetic.
    """
    placing: str = "in place"


class ExpressionCompiler:
    """Compiles the expressions of one call of a function."""

    def __init__(self, code: Builder, definition: Definition, fixed: Mapping[str, int]) -> None:
        """The fields of the run that are in `fixed` are constants."""
        self.code, self.definition, self._fixed = code, definition, fixed
        self.bound: dict[str, Value] = {}
        """The local names that never change."""
        self.variables: dict[str, Value] = {}

    def call(self, function: Any, arguments: Sequence[Value]) -> Value:
        raise NotImplementedError

    def value(self, node: ast.expr) -> Value:
        code = self.code
        match node:
            case ast.Name(name):
                return self._named(name)
            case ast.Constant(value):
                return constant(value)
            case ast.Attribute(owner, name):
                if (found := self.value(owner)).type is object:
                    return constant(getattr(found.known, name))
                if found == code.run and name in self._fixed:
                    return constant(self._fixed[name])
                return code.load(code.field(found, name))
            case ast.Subscript():
                return code.load(self.place(node))
            case ast.Call(function, arguments, []):
                return self._call(function, arguments)
            case ast.BinOp(left, sign, right):
                return self.arithmetic(type(sign), self.value(left), self.value(right))
            case ast.Compare(left, [ast.In()], [ast.Tuple(options)]):
                return self.test(ast.BoolOp(ast.Or(), [ast.Compare(left, [ast.Eq()], [n]) for n in options]))
            case ast.Compare(left, signs, rest):
                return self._chain(self.value(left), signs, rest)
            case ast.UnaryOp(ast.Not(), operand):
                return code.negated(self.test(operand))
            case ast.UnaryOp(ast.USub(), operand):
                return operators.negative(code, self.value(operand), bool(self.definition.substitutes))
            case ast.BoolOp(word, operands):
                return self._either(word, operands, self.value)
            case ast.IfExp(test, yes, no):
                return self._choice(self.test(test), yes, no)
            case ast.Tuple(parts):
                return Value(tuple, known=tuple(self._values(parts)))
        raise SyntaxError(f"the subset has no `{ast.unparse(node)}`")

    def test(self, node: ast.expr) -> Value:
        """Return whether it is true. Here the operands of `and` and `or` may have any types."""
        if isinstance(node, ast.BoolOp):
            return self._either(node.op, node.values, self.test)
        return self.code.truth(self.value(node))

    def place(self, node: ast.expr) -> Value:
        """Return the address of a field or an element, as a value of the type that is there."""
        if isinstance(node, ast.Attribute):
            return self.code.field(self.value(node.value), node.attr)
        assert isinstance(node, ast.Subscript)
        pointer, position = self.value(node.value), self.code.widened(self.value(node.slice), int)
        return self.code.word(pointer, position.text, pointer.type.ELEMENT)

    def arithmetic(self, sign: type, left: Value, right: Value) -> Value:
        substitutes = self.definition.substitutes
        if sign is ast.Pow and left.type is right.type is int:
            return constant(left.known**right.known)
        if sign in substitutes:
            return self.call(substitutes[sign], [left, right])
        return operators.arithmetic(self.code, sign, left, right, may_overflow=bool(substitutes))

    def _named(self, name: str) -> Value:
        if name in self.bound:
            return self.bound[name]
        if name in self.variables:
            return self.code.load(self.variables[name])
        found = self.definition.names[name] if name in self.definition.names else getattr(builtins, name)
        return self.code.run if isinstance(found, Pointer) else constant(found)

    def _values(self, nodes: Sequence[ast.expr]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            values += self.value(node.value).known if isinstance(node, ast.Starred) else [self.value(node)]
        return values

    def _call(self, callee: ast.expr, arguments: Sequence[ast.expr]) -> Value:
        if isinstance(callee, ast.Attribute) and is_pointer((owner := self.value(callee.value)).type):
            return self.call(getattr(owner.type, callee.attr), [owner, *self._values(arguments)])
        function, values = self.value(callee).known, self._values(arguments)
        function = self.definition.substitutes.get(function, function)
        if function in operators.PRIMITIVES:
            return operators.PRIMITIVES[function](self.code, *values)
        if is_pointer(function):
            return operators.cast(self.code, function, *values)
        return self.call(function, values)

    def _chain(self, left: Value, signs: Sequence[ast.cmpop], rest: Sequence[ast.expr]) -> Value:
        code, right = self.code, self.value(rest[0])
        test = operators.comparison(code, type(signs[0]), left, right)
        if len(rest) == 1 or test.known is False:
            return test
        if test.known:
            return self._chain(right, signs[1:], rest[1:])
        result, onward, done = code.slot(bool), code.name(), code.name()
        code.store(result, test)
        code.branch(test, onward, done)
        code.start(onward)
        code.store(result, self._chain(right, signs[1:], rest[1:]))
        code.start(done)
        return code.load(result)

    def _either(
        self, word: ast.boolop, operands: Sequence[ast.expr], read: Callable[[ast.expr], Value]
    ) -> Value:
        """`and` and `or` give one of their operands, which must all have one type."""
        code, done, result = self.code, self.code.name(), None
        for operand in operands:
            value, onward = read(operand), code.name()
            code.store(result := result or code.slot(value.type), value)
            code.branch(value, *((done, onward) if isinstance(word, ast.Or) else (onward, done)))
            code.start(onward)
            if not code.is_open:
                break
        assert result
        code.start(done)
        return code.load(result)

    def _choice(self, test: Value, yes: ast.expr, no: ast.expr) -> Value:
        code = self.code
        if test.known is not None:
            return self.value(yes if test.known else no)
        if all(isinstance(option, ast.Name | ast.Constant) for option in (yes, no)):
            first, second = self.value(yes), self.value(no)
            assert llvm_type(first.type) == llvm_type(second.type)
            return code.value(first.type, f"select {code.truth(test)}, {first}, {second}")
        labels, done, result = (code.name(), code.name()), code.name(), None
        code.branch(test, *labels)
        for label, option in zip(labels, (yes, no), strict=True):
            code.start(label)
            value = self.value(option)
            code.store(result := result or code.slot(value.type), value)
            code.jump(done)
        code.start(done)
        assert result
        return code.load(result)
