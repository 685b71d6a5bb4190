"""Compiling the subset's statements, and so the body of a function."""

import ast
from collections.abc import Sequence
from functools import lru_cache

from deskit.language.native.compiler import operators
from deskit.language.native.compiler.builder import NOTHING, Value, constant
from deskit.language.native.compiler.expressions import ExpressionCompiler


class BodyCompiler(ExpressionCompiler):
    """Writes out one call of a function, in place."""

    def body(self, arguments: Sequence[Value]) -> Value:
        syntax, code = self.definition.syntax, self.code
        names = [parameter.arg for parameter in syntax.args.args]
        given = dict(zip(names, arguments, strict=syntax.args.vararg is None))
        if syntax.args.vararg:
            given[syntax.args.vararg.arg] = Value(tuple, known=tuple(arguments[len(names) :]))
        for name, value in given.items():
            if name in _assigned(syntax):
                self._set(name, value)
            else:
                self.bound[name] = value
        self._loops: list[tuple[str, str]] = []
        """Where `continue` and `break` go, for each loop that is open."""
        self._exit, self._result = code.name(), NOTHING
        *statements, last = syntax.body
        self._block(statements)
        if code.is_open and isinstance(last, ast.Return) and last.value and self._result is NOTHING:
            return self.value(last.value)
        self._block([last])
        if code.is_reached(self._exit):
            code.start(self._exit)
        return NOTHING if self._result is NOTHING else code.load(self._result)

    def _block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            if self.code.is_open:
                self._statement(statement)

    def _statement(self, node: ast.stmt) -> None:
        code = self.code
        match node:
            case ast.Expr(expression):
                self.value(expression)
            case ast.Assign(targets, expression):
                value = self.value(expression)
                for target in targets:
                    self._assign(target, value)
            case ast.AnnAssign(ast.Name(name), kind, ast.expr() as expression):
                self._set(name, code.widened(self.value(expression), self.value(kind).known))
            case ast.AugAssign(target, sign, operand):
                self._assign(target, self.arithmetic(type(sign), self.value(target), self.value(operand)))
            case ast.If(test, [*_, ast.Raise()] | [ast.Expr(ast.Call(ast.Name("give_up")))], otherwise):
                code.give_up_if(self.test(test))
                self._block(otherwise)
            case ast.If(test, body, otherwise):
                yes, no, done = code.name(), code.name(), code.name()
                code.branch(self.test(test), yes, no if otherwise else done)
                self._branches({yes: body, no: otherwise}, done)
            case ast.Match(subject, cases):
                self._switch(self.value(subject), cases)
            case ast.While(test, body):
                again, inside, done = code.name(), code.name(), code.name()
                code.start(again)
                code.branch(self.test(test), inside, done)
                code.start(inside)
                self._loop_body(body, again, done)
                code.start(done)
            case ast.For(ast.Name(name), ast.Call(ast.Name("range"), bounds), body):
                self._count(name, [code.widened(self.value(bound), int) for bound in bounds], body)
            case ast.For(target, values, body):
                for value in self.value(values).known:
                    self._bind(target, value)
                    self._block(body)
            case ast.Continue() | ast.Break():
                code.jump(self._loops[-1][isinstance(node, ast.Break)])
            case ast.Return(expression):
                if expression:
                    value = self.value(expression)
                    if self._result is NOTHING:
                        self._result = code.slot(value.type)
                    code.store(self._result, value)
                code.jump(self._exit)
            case ast.Raise():
                code.jump("failed")
            case ast.Pass():
                pass
            case _:
                raise SyntaxError(f"the subset has no `{ast.unparse(node)}`")

    def _set(self, name: str, value: Value) -> None:
        if name not in self.variables:
            self.variables[name] = self.code.slot(value.type)
        self.code.store(self.variables[name], value)

    def _assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self._set(name, value)
            case ast.Tuple(parts):
                for part, each in zip(parts, value.known, strict=True):
                    self._assign(part, each)
            case ast.Subscript():
                self.code.store(self.place(target)._replace(type=_as_word(value.type)), value)
            case _:
                self.code.store(self.place(target), value)

    def _bind(self, target: ast.expr, value: Value) -> None:
        if isinstance(target, ast.Name):
            self.bound[target.id] = value
        else:
            assert isinstance(target, ast.Tuple)
            for part, each in zip(target.elts, value.known, strict=True):
                self._bind(part, each)

    def _branches(self, blocks: dict[str, list[ast.stmt]], done: str) -> None:
        for label, block in blocks.items():
            self.code.start(label)
            self._block(block)
            self.code.jump(done)
        self.code.start(done)

    def _switch(self, subject: Value, cases: Sequence[ast.match_case]) -> None:
        """Each case is an integer, and one of them must match."""
        blocks = {self.code.name(): case.body for case in cases}
        targets = (
            f"i64 {ast.unparse(case.pattern)}, label %{label}"
            for case, label in zip(cases, blocks, strict=True)
        )
        self.code.end(f"switch {subject}, label %failed [{' '.join(targets)}]", "failed", *blocks)
        self._branches(blocks, self.code.name())

    def _loop_body(self, body: Sequence[ast.stmt], again: str, done: str) -> None:
        self._loops.append((again, done))
        self._block(body)
        self._loops.pop()
        self.code.jump(again)

    def _count(self, name: str, bounds: list[Value], body: Sequence[ast.stmt]) -> None:
        code, zero = self.code, constant(0)
        first, stop, step = [zero, *bounds, constant(1)] if len(bounds) == 1 else [*bounds, constant(1)][:3]
        code.give_up_if(operators.comparison(code, ast.Eq, step, zero))
        counter, again, inside, done = code.slot(int), code.name(), code.name(), code.name()
        code.store(counter, first)
        code.start(again)
        value, rises = code.load(counter), operators.comparison(code, ast.Gt, step, zero)
        below, above = (operators.comparison(code, sign, value, stop) for sign in (ast.Lt, ast.Gt))
        code.branch(code.value(bool, f"select {rises}, {below}, {above}"), inside, done)
        code.start(inside)
        self._set(name, value)
        code.store(counter, operators.arithmetic(code, ast.Add, value, step, may_overflow=step.known != 1))
        self._loop_body(body, again, done)
        code.start(done)


def _as_word(kind: type) -> type:
    return int if kind is bool else kind


@lru_cache(maxsize=512)
def _assigned(function: ast.FunctionDef) -> set[str]:
    if not function.args.args:
        return set()
    return {n.id for n in ast.walk(function) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
