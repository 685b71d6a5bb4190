"""Running straight through: in fast runs where the engine can, and a step at a time where it cannot."""

from collections.abc import Callable, Mapping
from math import inf, nextafter
from sys import float_info, maxsize

from deskit.kernel import limits
from deskit.kernel.engine import Engine, RunBounds
from deskit.kernel.statistics import TimeAverage
from deskit.kernel.stopping import StopRule, repeat

# A fast run holds its tallied values until it ends, and one that fails is taken again a step at a time.
LONGEST_FAST_RUN = 100_000
_MANY_ENTRIES = 100_000
_GROWTH = 50
# After a short fast run, this many single steps at first, and twice as many each time.
_SHORTEST_REST, _LONGEST_REST = 16, 4096


class Pacer:
    """Takes an engine to the end of its run, and keeps the time averages of the expressions in `paths`."""

    def __init__(self, engine: Engine, rule: StopRule, paths: Mapping[str, TimeAverage]) -> None:
        self._engine, self._rule, self._paths = engine, rule, paths
        self._observed = [(path.update, engine.observer(text)) for text, path in paths.items()]
        most_steps = limits.STEPS_WITHOUT_STOP_RULE if rule == StopRule() else rule.steps
        self._last_step = maxsize if most_steps is None else most_steps
        self._until = float_info.max if rule.until is None else float(rule.until)
        self._tests_each_step = engine.invariants or (rule.vertex, rule.condition) != (None, None)
        self._next_fast_run, self._rest = engine.steps + 1, _SHORTEST_REST
        self._report: Callable[[int, float], None] | None = None

    def run(self, report: Callable[[int, float], None] | None = None) -> str:
        """Say which part of the rule ended the run. `report` is told the step and the time now and then."""
        engine, until, self._report = self._engine, self._rule.until, report
        engine.is_shown = False
        if not engine.future or engine.future.heap[0][0] > 0:
            self._observe()  # a line's first event can come late, and its first state lasts until then
        stopped = repeat(engine, self._rule, self._move)
        if until is not None and stopped in ("until", "empty"):
            engine.clock = float(until)
        self._observe()
        return stopped

    def _observe(self) -> None:
        clock = self._engine.clock
        for update, value in self._observed:
            update(clock, value())

    def _move(self) -> None:
        engine = self._engine
        if engine.steps >= self._next_fast_run and self._run_fast():
            return
        # Only the clock needs watching between steps, unless there is something to test after each.
        step, heap, last = (
            engine.step,
            engine.future.heap,
            0 if self._tests_each_step else self._next_fast_run,
        )
        last, until = min(last, self._last_step), self._until
        while True:
            step()
            for update, value in self._observed:
                update(engine.clock, value())
            if not (engine.steps < last and heap and heap[0][0] <= until):
                return

    def _run_fast(self) -> bool:
        engine, rule, first = self._engine, self._rule, self._engine.steps
        if self._report:
            self._report(first, engine.clock)
        until = self._until
        if engine.clock < engine.warmup:
            until = min(until, nextafter(engine.warmup, -inf))
        # A fast run begins by copying the state, which a large state must be given the time to repay.
        longest = LONGEST_FAST_RUN * (1 + engine.entries_held() // _MANY_ENTRIES)
        # Early fast runs are short, since a stream that is first used in one is slow until the next.
        last = first + min(longest, _GROWTH * first, engine.steps_clear_of_a_stuck_clock())
        last = min(last, self._last_step)
        if last > first:
            engine.run_fast(RunBounds(last, until, rule.vertex, rule.occurrence, rule.condition, self._paths))
        if engine.steps - first < min(_LONGEST_REST, _GROWTH * first):
            self._next_fast_run = engine.steps + self._rest
            self._rest = min(2 * self._rest, _LONGEST_REST)
        return engine.steps > first
