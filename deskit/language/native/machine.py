"""A copy of a run, which machine code takes forward."""

import ctypes
from collections.abc import Generator
from typing import Any, NamedTuple

from deskit.kernel import limits
from deskit.kernel.engine import RunBounds
from deskit.kernel.errors import EventError
from deskit.language.native.compiler.primitives import structure
from deskit.language.native.compiling import Compiled
from deskit.language.native.layout import Layout, Source
from deskit.language.native.runtime import run as requests
from deskit.language.native.runtime.families import Family
from deskit.language.native.transfer.future import Future
from deskit.language.native.transfer.memory import GREATEST_INTEGER, WORD, Memory, read
from deskit.language.native.transfer.statistics import PathCopies, TallyCopies
from deskit.language.native.transfer.streams import StreamCopies
from deskit.language.native.transfer.variables import Variables
from deskit.language.program import Program
from deskit.language.workspace import WorkspaceEngine

# Deeper calls are left to Python, whose stack cannot overflow unnoticed.
_DEEPEST_CALL = 500
_FIRST_SLOTS, _MOST_SLOTS = 64, 2**16

_Callback = ctypes.CFUNCTYPE(None, ctypes.c_void_p)


class Translation(NamedTuple):
    """A program, and the machine code that runs it."""

    program: Program
    layout: Layout
    compiled: Compiled


class Machine:
    """The engine is changed only by `store`. Call `close` at the end, whatever has happened."""

    def __init__(self, translation: Translation, engine: WorkspaceEngine, bounds: RunBounds) -> None:
        program, layout, compiled = translation
        self._engine, self._layout, self._code, self._memory = engine, layout, compiled.code, Memory()
        self._address, run = self._memory.new(compiled.run)
        self.run = run
        run.clock, run.steps, run.until = engine.clock, engine.steps, bounds.until
        run.instant, run.is_warm = engine.steps + 1 - engine.steps_at_this_time, engine.clock >= engine.warmup
        run.most_depth = min(limits.CALL_DEPTH, _DEEPEST_CALL)
        for field, bound in (
            ("occurrence", bounds.occurrence),
            ("most_calls", limits.CALLS_IN_ONE_STEP),
            ("most_passes", limits.LOOP_PASSES_IN_ONE_STEP),
            ("most_entries", limits.LIST_ENTRIES),
        ):
            setattr(run, field, int(min(bound, GREATEST_INTEGER)))
        for event, field in layout.counters.items():
            setattr(run, field, engine.occurrences[event])
        self._variables = Variables(engine.workspace.names, layout, self._memory, run)
        self._future = Future(engine.future, program, compiled.entry_words, self._memory, run)
        self._tallies = TallyCopies(engine, layout, self._memory, run)
        self._paths = PathCopies(bounds.paths.values(), layout, run)
        self._streams = StreamCopies(engine.streams, self._memory)
        self._families: dict[int, tuple[Source, set[tuple[int, ...]]]] = {}
        for source, field in layout.families.items():
            address, family = self._memory.new(Family)
            self._give_slots(family, source, _FIRST_SLOTS if source.indexes else 1)
            self._families[address] = source, set()
            setattr(run, field, address)
        self._error: BaseException | None = None
        self._server = self._serve()
        next(self._server)
        self._callback = _Callback(self._server.send)
        run.python = ctypes.cast(self._callback, ctypes.c_void_p).value

    def advance(self, last_step: int) -> None:
        """Go towards that step. If `run.failed` is then set, the copy is of no more use."""
        self.run.last_step = last_step
        self._code.call(self._address)
        if self._error:
            raise self._error

    def sizes(self) -> tuple[int, list[int]]:
        """Return the number of pending events, and the length of each list."""
        lists = (*(records for _, records in self._variables.lists), *self._tallies.kept)
        return len(self._future), [records.size for records in lists]

    def store(self) -> None:
        engine, run = self._engine, self.run
        for part in (self._variables, self._future, self._tallies, self._paths, self._streams):
            part.store()
        for event, field in self._layout.counters.items():
            engine.occurrences[event] = getattr(run, field)
        engine.clock, engine.steps, engine.steps_at_this_time = (
            run.clock,
            run.steps,
            run.steps + 1 - run.instant,
        )

    def close(self) -> None:
        self._streams.discard()
        self._server.close()
        self._memory.clear()

    def _serve(self) -> Generator[None, Any, None]:
        """Answer the code's requests, until one raises.

        An interrupt that comes while machine code runs is raised in the next Python to run. At the top of a
        plain function it would be outside any `try`, and ctypes would drop it. A generator resumes inside.
        """
        try:
            while True:
                yield
                self.run.answer = self._answer(self.run.request, self.run.subject)
        except GeneratorExit:
            raise
        except (EventError, MemoryError, OverflowError):
            pass  # Python will take the step, and meet the same trouble if it is real
        except BaseException as error:
            self._error = error
        yield

    def _answer(self, request: int, subject: int) -> int:
        match request:
            case requests.ALLOCATE:
                return self._memory.allocate(subject)
            case requests.FIND_MEMBER:
                return self._find_member(subject)
            case requests.RELEASE:
                self._memory.release(subject)
            case requests.FILL_STREAM:
                self._streams.fill(subject)
            case requests.PAUSE:
                self.run.last_step = 0
        return 1

    def _find_member(self, address: int) -> int:
        (source, known), family = self._families[address], structure(Family).from_address(address)
        if not source.indexes:
            return self._streams.address(source.name)
        known.add(index := tuple(read(family.wanted, family.wanted + source.indexes * WORD).cast("q")))
        if family.mask < min(4 * len(known), _MOST_SLOTS - 1):
            self._give_slots(family, source, 4 * (family.mask + 1))
        if source.is_stream:
            return self._streams.address((source.name, *index))
        return self._tallies.member(f"{source.name}[{index[0]}]")

    def _give_slots(self, family: Any, source: Source, count: int) -> None:
        """The old table is kept, since the code is about to write to it."""
        family.slots, family.mask = self._memory.allocate(count * (1 + source.indexes)), count - 1
