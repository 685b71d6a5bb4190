"""Compiling a function together with all that it calls."""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from deskit.language.native.compiler import operators
from deskit.language.native.compiler.builder import NOTHING, PRELUDE, Builder, Value, llvm_type
from deskit.language.native.compiler.expressions import Definition
from deskit.language.native.compiler.primitives import Pointer
from deskit.language.native.compiler.statements import BodyCompiler

ENTRY = "entry"
# Every function is given the run. Nothing else points into it, which lets LLVM keep its fields in registers.
_RUN = "ptr noalias nocapture %run"


@cache
def functions_in(module: Any) -> dict[str, ast.FunctionDef]:
    """Return the source of a module's functions and methods, by their qualified names."""

    def found(body: list[ast.stmt], prefix: str) -> Iterator[tuple[str, ast.FunctionDef]]:
        for node in body:
            if isinstance(node, ast.FunctionDef):
                yield prefix + node.name, node
            elif isinstance(node, ast.ClassDef):
                yield from found(node.body, f"{node.name}.")

    return dict(found(ast.parse(inspect.getsource(module)).body, ""))


class Module:
    """LLVM's assembly language for one entry point, whose one argument is a pointer of the type `run`."""

    def __init__(
        self, run: type[Pointer], fixed: Mapping[str, int], define: Callable[[Any], Definition]
    ) -> None:
        """`define` gives the definition of any Python function that is called."""
        self.run, self.fixed, self.define = Value(run, "%run"), fixed, define
        self.imports: dict[str, Any] = {}
        """The external and shared functions that it calls, by their names in the code."""
        self._parts = dict.fromkeys([PRELUDE, *operators.DECLARATIONS])
        self._names: dict[tuple[object, ...], str] = {}
        self._never_give_up: set[str] = set()

    def text(self, entry: Definition, arguments: Sequence[Value] = ()) -> str:
        code = Builder(None, self.run)
        _Call(code, entry, self).body(arguments)
        return "\n".join([*self._parts, f"define void @{ENTRY}({_RUN}) nounwind {code.finished()}"])

    def call_apart(self, code: Builder, definition: Definition, arguments: Sequence[Value]) -> Value:
        result = _Call(code, definition, self).value(definition.syntax.returns or ast.Constant(None)).known
        key = definition, *map(_shape, arguments)
        if key not in self._names:
            self._names[key] = f"{definition.syntax.name}.{len(self._names)}"
            self._write(self._names[key], definition, arguments, result)
        passed = ", ".join(map(str, [self.run, *_passed(arguments)]))
        value = _call(code, result, f"@{self._names[key]}({passed})")
        if self._names[key] not in self._never_give_up:
            code.give_up_if(code.load(code.field(self.run, "failed")))
        return value

    def _write(self, name: str, definition: Definition, arguments: Sequence[Value], result: Any) -> None:
        code = Builder(result, self.run)
        parameters = [_parameter(code, argument) for argument in arguments]
        value = _Call(code, definition, self).body(parameters)
        if result and code.is_open:
            code.end(f"ret {code.widened(value, result)}")
        listed = ", ".join([_RUN, *map(str, _passed(parameters))])
        marks = "noinline nounwind cold" if definition.placing == "rare" else "noinline nounwind"
        self._parts[f"define internal {llvm_type(result)} @{name}({listed}) {marks} {code.finished()}"] = None
        if not code.is_reached("failed"):
            self._never_give_up.add(name)

    def call_imported(self, code: Builder, function: Any, arguments: Sequence[Value]) -> Value:
        *kinds, result = function.__annotations__.values()
        name, marks = getattr(function, "target", ""), "nounwind"
        if not (isinstance(name, str) and name.startswith("llvm.")):
            # Under its usual name, LLVM would work a function out in ways of its own.
            self.imports[name := f"deskit.{function.__name__}"] = function
            marks += " willreturn memory(none)" if function.placing == "external" else ""
        types = ", ".join(map(llvm_type, kinds))
        self._parts[f"declare {llvm_type(result)} @{name}({types}) {marks}"] = None
        passed = (code.widened(value, kind) for value, kind in zip(arguments, kinds, strict=True))
        return _call(code, result, f"@{name}({', '.join(map(str, passed))})")


class _Call(BodyCompiler):
    def __init__(self, code: Builder, definition: Definition, module: Module) -> None:
        super().__init__(code, definition, module.fixed)
        self._module = module

    def call(self, function: Any, arguments: Sequence[Value]) -> Value:
        module = self._module
        if getattr(function, "placing", "") in ("external", "shared"):
            return module.call_imported(self.code, function, arguments)
        definition = function if isinstance(function, Definition) else module.define(function)
        if definition.placing == "in place":
            return _Call(self.code, definition, module).body(arguments)
        return module.call_apart(self.code, definition, arguments)


def _call(code: Builder, result: Any, call: str) -> Value:
    if result:
        return code.value(result, f"call {llvm_type(result)} {call}")
    code.do(f"call void {call}")
    return NOTHING


def _shape(value: Value) -> object:
    """Return what a copy of a function depends on, for one argument."""
    if value.type is tuple:
        return tuple(map(_shape, value.known))
    return value.known if value.type is object else value.type


def _parameter(code: Builder, argument: Value) -> Value:
    if argument.type is tuple:
        return Value(tuple, known=tuple(_parameter(code, part) for part in argument.known))
    return argument if argument.type is object else Value(argument.type, f"%{code.name()}")


def _passed(arguments: Sequence[Value]) -> Iterator[Value]:
    """Yield the values that exist once the code runs."""
    for argument in arguments:
        if argument.type is tuple:
            yield from _passed(argument.known)
        elif argument.type is not object:
            yield argument
