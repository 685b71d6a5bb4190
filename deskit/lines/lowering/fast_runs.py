"""Taking many steps of a line at once, with its lowered program."""

from __future__ import annotations

from collections.abc import Callable, Sequence, Set
from copy import copy
from functools import partial
from math import inf
from typing import TYPE_CHECKING, NamedTuple

from deskit.kernel import limits
from deskit.kernel.engine import MODEL_FAILURES, RunBounds
from deskit.kernel.errors import ModelError
from deskit.kernel.perturbation import UNDISTURBED
from deskit.language import effects, tree
from deskit.language.built_ins import Use
from deskit.language.expressions import Checker
from deskit.language.loop.cache import Loops
from deskit.language.loop.writer import Purpose
from deskit.language.native.changeover import Changeover, refusal
from deskit.language.program import Program
from deskit.language.scope import Scope
from deskit.lines.lowering.expressions import TooLargeError
from deskit.lines.lowering.layout import Layout
from deskit.lines.lowering.packing import PackedRun
from deskit.lines.lowering.program import lower
from deskit.lines.plans import Plan, ResourcePlan
from deskit.lines.wiring import Floor

if TYPE_CHECKING:
    from deskit.lines.engine import LineEngine

# Lowering a line and writing its loop take about as long as this many single steps for each component.
STEPS_FOR_A_COMPONENT = 300
_FEWEST_SLOTS, _GROWTH = 256, 8
_MOST_COMPONENTS = 150
_STEPS_BETWEEN_LOOKS = 500_000


class Lowered(NamedTuple):
    program: Program
    layout: Layout
    loops: Loops


class Lowerings:
    """A line's programs, one for each number of slots, which all its runs share."""

    def __init__(
        self, scope: Scope, new_floor: Callable[[], Floor], invariants: Sequence[str], scripted: Set[str]
    ) -> None:
        self._scope, self._new_floor, self.invariants, self._scripted = scope, new_floor, invariants, scripted
        self._made: dict[int, Lowered | None] = {}
        self.twins_are_named: dict[Purpose, bool] = {}
        self.steps = 0
        """Steps add up over runs, so that many short replications come to use a loop too."""

    @property
    def is_too_large(self) -> bool:
        return None in self._made.values()

    def with_room_for(self, entities: int) -> Lowered | None:
        """Return None for a line that is too large to gain from being lowered."""
        slots = _FEWEST_SLOTS
        while slots < 2 * entities:
            slots *= _GROWTH
        # A station that passes the limit must do so in a single step, which says what is wrong.
        slots = min(slots, limits.LIST_ENTRIES)
        if entities + 2 > slots or self.is_too_large:
            return None
        if slots not in self._made:
            self._made[slots] = self._lower(slots)
        return self._made[slots]

    def _lower(self, slots: int) -> Lowered | None:
        floor = self._new_floor()
        if len(floor.stations) > _MOST_COMPONENTS:
            return None
        try:
            program, layout = lower(self._scope, floor, self.invariants, self._scripted, slots)
        except (TooLargeError, RecursionError, ModelError):
            return None
        return Lowered(program, layout, Loops(program))


class FastRuns:
    def __init__(self, run: LineEngine, lowerings: Lowerings) -> None:
        self._run, self._lowerings = run, lowerings
        self._changeover = Changeover(run)
        self._steps_counted = self._trouble_until = 0
        self._packed: tuple[Layout, PackedRun] | None = None

    def run(self, bounds: RunBounds) -> None:
        """Take steps with the quick loop."""
        lowered = self._lowered(bounds)
        loop = lowered and lowered.loops.get(_purpose(bounds), self._run.occurrences)
        # Each entity has at most two events pending, and the loop does not test that limit.
        if lowered and loop and len(self._run.future) + 2 * lowered.layout.slots < limits.PENDING_EVENTS:

            def advance(twin: PackedRun) -> bool:
                names, paths = twin.workspace.names, list(bounds.paths.values())
                loop.function(twin, names, bounds.last_step, bounds.until, bounds.occurrence, paths)
                return True

            self._on_the_twin(lowered.layout, advance, bounds)

    def run_native(self, bounds: RunBounds) -> bool:
        """Take steps in machine code, or return False to leave them to Python."""
        run, changeover = self._run, self._changeover
        if not changeover.may_pay(bounds):
            return False
        lowered = self._lowered(bounds, inf if run.backend == "native" else changeover.steps_left(bounds))
        if not lowered and run.backend == "native" and (reason := self._obstacle(_purpose(bounds))):
            raise refusal(reason)
        translation = lowered and changeover.translation(lowered.program, bounds)
        if not (lowered and translation):
            return False
        if run.can_deadlock:
            # A deadlock is looked for only at the end, and the steps after it are wasted.
            bounds = bounds._replace(last_step=min(bounds.last_step, run.steps + _STEPS_BETWEEN_LOOKS))
            return self._on_the_twin(
                lowered.layout, partial(changeover.run, translation, bounds=bounds), bounds
            )
        # Machine code stops short of a failure by itself, so there is nothing to undo.
        twin = self._packed_twin(lowered.layout)
        has_run = changeover.run(translation, twin, bounds)
        twin.unpack()
        return has_run

    def _obstacle(self, purpose: Purpose) -> str:
        """Return what keeps the whole run from being lowered, if anything does."""
        if self._lowerings.is_too_large:
            return "the line is too large to compile"
        if self._lowerings.twins_are_named.get(purpose):
            return "an expression uses a component's own tally, which only Python keeps up to date"
        return ""

    def _lowered(self, bounds: RunBounds, steps_foreseen: float = 0) -> Lowered | None:
        """Return the program for this run as it is now, if one can be used and is worth making."""
        run, lowerings = self._run, self._lowerings
        lowerings.steps += max(0, run.steps - self._steps_counted)
        self._steps_counted = run.steps
        is_worthwhile = lowerings.steps + steps_foreseen >= STEPS_FOR_A_COMPONENT * len(run.stations)
        if not (is_worthwhile and self._is_possible(_purpose(bounds))):
            return None
        return lowerings.with_room_for(len(run.floor.present))

    def _is_possible(self, purpose: Purpose) -> bool:
        run = self._run
        if (
            run.is_shown
            or run.deadlock
            or run.steps < self._trouble_until
            or run.streams.perturbation != UNDISTURBED
        ):
            return False
        if purpose not in self._lowerings.twins_are_named:
            self._lowerings.twins_are_named[purpose] = self._names_a_twin(purpose)
        tallies = run.tallies
        both_keep = any(tallies[a].keeps_values and tallies[b].keeps_values for a, b in run.twins.items())
        return not (self._lowerings.twins_are_named[purpose] or both_keep or (run.is_over and run.is_over()))

    def _names_a_twin(self, purpose: Purpose) -> bool:
        """Return whether anything uses a tally that a fast run brings up to date only at its end."""
        run = self._run
        texts = [*purpose.watch, *self._lowerings.invariants, *filter(None, [purpose.condition])]
        observed = tree.effects_of(Checker(run.workspace.scope, Use.OBSERVATION).text(text) for text in texts)
        plans: list[Plan | ResourcePlan] = [
            *(s.plan for s in run.floor.stations),
            *(p.plan for p in run.floor.pools),
        ]
        own = tree.effects_of(formula.tree for plan in plans for formula in plan.formulas())
        twins = {effects.tally(name) for pair in run.twins.items() for name in pair}
        return bool(twins & (observed.reads | own.bumps) or own.reads & set(map(effects.tally, run.tallies)))

    def _packed_twin(self, layout: Layout) -> PackedRun:
        if not self._packed or self._packed[0] is not layout:
            self._packed = layout, PackedRun(self._run, layout)
        self._packed[1].pack()
        return self._packed[1]

    def _on_the_twin(self, layout: Layout, advance: Callable[[PackedRun], bool], bounds: RunBounds) -> bool:
        """If anything fails, or a deadlock forms, all is undone and single steps find where."""
        run = self._run
        before, paths = run.checkpoint(), [(path, copy(path)) for path in bounds.paths.values()]
        twin = self._packed_twin(layout)
        try:
            has_run = advance(twin)
        except (*MODEL_FAILURES, IndexError):
            pass
        else:
            twin.unpack()
            if not run.find_deadlock(run.floor.stations):
                return has_run
        run.restore(before)
        for path, earlier in paths:
            vars(path).update(vars(earlier))
        self._trouble_until = bounds.last_step
        return False


def _purpose(bounds: RunBounds) -> Purpose:
    return Purpose(tuple(bounds.paths), bounds.vertex, bounds.condition)
