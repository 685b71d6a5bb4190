"""Listening to one of SimPy's steps, through Python's tracing. Nothing in the program is replaced."""

import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from simpy import Event, Process

from deskit.programs import internals
from deskit.programs.source import Discard, Place, Sources, calls_a_generator

_MOST_NOTED = 100_000


class StepTrace:
    """What happened in one step."""

    def __init__(self, sources: Sources, places: dict[tuple[str, int], Place]) -> None:
        self._sources, self._places = sources, places
        self._turn: dict[Place, None] = {}
        self.lines: dict[Place, None] = {}
        self.turns: list[tuple[Process, dict[Place, None]]] = []
        """The processes that were resumed, each with the lines that it ran."""
        self.resources: dict[int, internals.AnyResource] = {}
        self.made: list[tuple[Event, Place, Discard]] = []
        """The events that were made by a line that throws its result away."""
        self.unstarted: dict[Place, Discard] = {}
        """The lines that made a generator and threw it away."""
        self.shared: dict[str, object] = {}
        """The variables of enclosing functions, as those that ran have left them."""
        self.yielded: tuple[Place, object] | None = None
        """The last thing to be yielded or returned, and where."""
        self.error: BaseException | None = None

    def run(self, step: Callable[[], None]) -> None:
        """Take the step, and keep whatever it raises in `error`."""
        __tracebackhide__ = True
        earlier = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            step()
        except BaseException as error:
            self.error = error
        finally:
            sys.settrace(earlier)

    def _on_call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        code = frame.f_code
        source = self._sources.get(code.co_filename, False)
        if source is None or (source is False and not self._sources.of(frame)):
            if call := internals.CALLS.get(code):
                self._on_simpy(call[0], frame.f_locals[call[1]], frame)
            return None
        return self._on_line

    def _on_simpy(self, meaning: str, subject: Any, frame: FrameType) -> None:
        if meaning == "resumed":
            self._turn = {}
            self.turns.append((subject, self._turn))
        elif meaning == "touched":
            self.resources[id(subject)] = subject
        elif meaning == "withdrawn":
            self.resources[id(subject.resource)] = subject.resource
        elif len(self.made) < _MOST_NOTED:
            caller = frame.f_back
            while caller and not self._sources.get(caller.f_code.co_filename):
                caller = caller.f_back
            source = self._sources[caller.f_code.co_filename] if caller else None
            if caller and source and (discard := source.discards.get(caller.f_lineno)):
                self.made.append((subject, self._place(caller), discard))

    def _place(self, frame: FrameType) -> Place:
        key = frame.f_code.co_filename, frame.f_lineno
        return self._places.get(key) or self._places.setdefault(key, Place(*key))

    def _on_line(self, frame: FrameType, event: str, argument: object) -> Any:
        source = self._sources.get(frame.f_code.co_filename)
        if event == "line" and source and (place := self._place(frame)) not in self._turn:
            if source.lines:
                self._turn[place] = self.lines[place] = None
            discard = source.discards.get(place.line)
            if discard and _may_be_a_generator(discard, frame):
                self.unstarted[place] = discard
        elif event == "return":
            self.yielded = self._place(frame), argument
            if frame.f_code.co_freevars:
                self.shared.update(self._sources.enclosed([frame]))
        return self._on_line


def _may_be_a_generator(discard: Discard, frame: FrameType) -> bool:
    # Most discarded calls are these, and looking a name up safely is slow.
    is_common = discard.callee[-1] in ("print", "append", "process", "release", "succeed", "interrupt")
    if is_common and not discard.calls_own_generator:
        return False
    return calls_a_generator(discard, frame.f_locals, frame.f_globals)
