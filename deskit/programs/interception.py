"""Recording one of the runs that a piece of code makes for itself, wherever it calls `env.run`."""

import sys
from collections.abc import Callable
from functools import partial
from typing import Self

from simpy import Environment

from deskit.kernel import limits
from deskit.kernel.errors import SimulationError
from deskit.programs import internals
from deskit.programs.naming import ByIdentity
from deskit.programs.recorder import Recorder


class Interception:
    """Inside the block, `Environment.step` records the `run`th environment to be run, from time `start`.

    The code runs to its end as it always would, so no thread is needed. `opened` hears of the start.
    """

    def __init__(self, run: int, start: float | None, opened: Callable[[Recorder], None]) -> None:
        self._run, self._start, self._opened = run, start, opened
        self._numbers: ByIdentity[int] = ByIdentity()
        self._runs = self._steps = 0
        self._recorder: Recorder | None = None
        self._is_in_a_step = False

    def __enter__(self) -> Self:
        self._plain_step, self._plain_run = plain_step, plain_run = Environment.step, Environment.run

        def step(env: Environment) -> None:
            __tracebackhide__ = True
            if self._is_in_a_step or self._number(env) != self._run or not self._is_due(env):
                return plain_step(env)
            if error := self._record(env):
                raise error
            return None

        def run(env: Environment, until: object = None) -> object:
            __tracebackhide__ = True
            self._steps = 0 if until is None else -sys.maxsize
            return plain_run(env, until)  # type: ignore[arg-type]

        Environment.step, Environment.run = step, run  # type: ignore[method-assign, assignment]
        return self

    def __exit__(self, *_error: object) -> None:
        Environment.step, Environment.run = self._plain_step, self._plain_run  # type: ignore[method-assign]
        if recorder := self._recorder:
            record = recorder.record
            record.title = f"run {self._run} of {self._runs}" if self._runs > 1 else record.title
            if record.latest.events and not record.ending:
                record.ending = "The program stopped the run here."

    def _number(self, env: Environment) -> int:
        if not (number := self._numbers.get(env)):
            self._numbers[env] = number = self._runs = self._runs + 1
        return number

    def _is_due(self, env: Environment) -> bool:
        self._steps += 1
        if self._steps > limits.STEPS_WITHOUT_STOP_RULE:
            raise SimulationError(
                f"The run is still going after {limits.STEPS_WITHOUT_STOP_RULE:,} steps "
                "(limits.STEPS_WITHOUT_STOP_RULE). Give it an end, as in env.run(until=100).",
                kind="limit",
                name="STEPS_WITHOUT_STOP_RULE",
            )
        if self._recorder:
            return not self._recorder.record.ending
        return self._start is None or env.peek() >= self._start

    def _record(self, env: Environment) -> BaseException | None:
        if self._recorder is None:
            self._recorder = Recorder(env, sys._getframe(), "copied")
            self._opened(self._recorder)
        record = self._recorder.record
        if not internals.entries(env):
            self._plain_step(env)
        self._is_in_a_step = True
        try:
            return self._recorder.step(partial(self._plain_step, env))
        finally:
            self._is_in_a_step = False
            if record.is_full and not record.ending:
                record.ending = (
                    "The record is full (limits.RECORD_BYTES), so the rest of the run was not recorded. "
                    f"To see it, begin the cell with %%stepper run={self._run} from={env.now:.0f}"
                )

    def why_nothing_was_recorded(self) -> str:
        if not self._runs:
            return "There is nothing to step, because the cell never called env.run."
        if self._runs < self._run:
            return f"There is no run {self._run} to step, because the cell made only {self._runs}."
        return f"There is nothing to step, because run {self._run} ended before time {self._start:g}."
