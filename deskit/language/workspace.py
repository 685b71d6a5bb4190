"""The namespace in which a run's translated code executes."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import CodeType
from typing import Any

from deskit.kernel import frozen
from deskit.kernel.engine import MODEL_FAILURES, Engine, Observer
from deskit.kernel.errors import located, shortened
from deskit.kernel.records import Change
from deskit.language import runtime
from deskit.language.containers import Array, Data
from deskit.language.expressions import Translator, Use
from deskit.language.lists import RankedList, RecordList
from deskit.language.parsing import parse_expression, too_deep
from deskit.language.scope import Scope, Symbol
from deskit.language.types import ArrayType, ListType


def compiled(source: str, filename: str, mode: str) -> CodeType:
    try:
        return compile(source, filename, mode)
    except (SyntaxError, RecursionError, MemoryError):
        # Translation adds brackets and indentation, which can pass Python's own limits on nesting.
        raise too_deep() from None


class Readings:
    """Collects the values that a condition reads, to explain its outcome."""

    def __init__(self) -> None:
        self.readings: dict[str, float] = {}

    def saw(self, label: str, value: float) -> float:
        self.readings[label] = value
        return value

    def cell(self, array: Array, *index: int) -> float:
        return self.saw(f"{array.name}{list(index)}", array[index if len(index) > 1 else index[0]])


def listed(readings: dict[str, float]) -> str:
    values = ", ".join(f"{label} = {value:.10g}" for label, value in readings.items())
    return f" ({values})" if values else ""


class Workspace:
    """Holds a value for each symbol of a scope, and nothing of Python's but `runtime.NAMES`."""

    def __init__(self, scope: Scope, engine: Engine | None = None) -> None:
        self.scope, self._engine = scope, engine
        self.names: dict[str, Any] = {"__builtins__": {}, **runtime.NAMES}
        if engine:
            self.names.update(sim=engine, streams=engine.streams)
        stored = [symbol for symbol in scope.symbols.values() if symbol.role != "figure"]
        self.names.update((symbol.python, _initial(symbol)) for symbol in stored)
        changing = [symbol for symbol in stored if symbol.role in ("variable", "data")]
        self._variables = [symbol for symbol in changing if symbol.role == "variable"]
        self._scalars = [symbol.python for symbol in changing if symbol.type in (int, float)]
        self.containers = [self.names[s.python] for s in changing if s.type not in (int, float)]

    def function(self, python: str) -> Callable[[], Any]:
        return eval(compiled(f"lambda: {python}", "<expression>", "eval"), self.names)  # type: ignore[no-any-return]

    @contextmanager
    def reporting_to(self, listener: Callable[[Change], None]) -> Iterator[None]:
        """Have the arrays and lists report their changes."""
        for container in self.containers:
            container.listener = listener
        try:
            yield
        finally:
            for container in self.containers:
                container.listener = None

    def variables(self) -> dict[str, Any]:
        return {symbol.name: self.names[symbol.python] for symbol in self._variables}

    def save(self) -> tuple[Any, int]:
        contents = [container.save() for container in self.containers]
        return ({name: self.names[name] for name in self._scalars}, contents), sum(map(len, contents))

    def restore(self, saved: Any) -> None:
        self.names.update(saved[0])
        for container, contents in zip(self.containers, saved[1], strict=True):
            container.restore(contents)

    def observer(self, expression: str) -> Observer:
        frozen.text(expression, "An expression")
        with located(f"In `{shortened(expression)}`"):
            evaluate = self.function(Translator(self.scope, Use.OBSERVATION).text(expression).plain().text)

        def observe() -> float:
            try:
                return evaluate()  # type: ignore[no-any-return]
            except MODEL_FAILURES as error:
                assert self._engine
                time, step = self._engine.clock, self._engine.steps
                failure = runtime.failure(error, f"`{shortened(expression)}`", self.scalars_in(expression))
                message = f"{failure.place} has no value at time {time:.10g}: {failure.reason}."
                raise failure.reworded(message, time=time, step=step) from None

        return observe

    def evidence(self, expression: str) -> str:
        self.names["note"] = note = Readings()
        self.function(Translator(self.scope, Use.OBSERVATION).condition(parse_expression(expression), True))()
        return listed(note.readings)

    def scalars_in(self, source: str) -> str:
        """The present values of the numbers that the text names, for an error message."""
        symbols = (self.scope.symbols.get(word) for word in re.findall(r"\w+(?![\w(])", source))
        return listed({s.name: self.names[s.python] for s in symbols if s and s.type in (int, float)})


def _initial(symbol: Symbol) -> Any:
    if isinstance(symbol.type, ListType):
        return (RankedList if symbol.type.order == "ranked" else RecordList)(symbol.name, symbol.type)
    if isinstance(symbol.type, ArrayType):
        cells = symbol.initial or [symbol.type.element(0)] * symbol.type.size
        return (Data if symbol.role == "data" else Array)(symbol.name, symbol.type, cells)
    return symbol.initial
