"""Testing whether two models behave alike."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import floor, inf, log2
from statistics import median
from typing import TYPE_CHECKING, Any

from deskit.analysis.equivalence.coupling import DrawsByPurpose, renamed_streams
from deskit.analysis.equivalence.lockstep import Contender, Divergence, race
from deskit.analysis.equivalence.observing import TALLY, Overlap, overlap, watcher
from deskit.analysis.equivalence.verdict import Effort, Verdict
from deskit.kernel import frozen
from deskit.kernel.engine import Engine, is_environment, start
from deskit.kernel.errors import ModelError, SimulationError, located
from deskit.kernel.perturbation import Perturbation
from deskit.kernel.progress import Progress
from deskit.kernel.stopping import StopRule, as_time
from deskit.language.model import BaseModel

if TYPE_CHECKING:
    from deskit.analysis.equivalence.against_program import ProgramVerdict

STEPS_FOR_EACH_SEED = 4000
_STEPS_TO_SIZE_THE_GRID = 300


def equivalent(
    a: Any,
    b: Any,
    observe: str | Sequence[str] | Mapping[str, str] | None = None,
    until: float | None = None,
    seeds: int | Sequence[int] = 5,
    ties: bool = True,
    *,
    streams: Mapping[str, str] | None = None,
) -> "Verdict | ProgramVerdict":
    """Test whether two models behave alike, by running both on the same random numbers.

    They are compared at the end of every instant. This can find a difference, and cannot prove that there
    is none.

    One of the two may be a SimPy program: an environment that has not been run, or a function that returns
    one. The model's times must then be scripted, and the function is given those scripts and the model's
    settings by name. There is one run, so only `observe` and `until` apply.

    Args:
        a: The first model, such as the original.
        b: The second model, such as a changed copy.
        observe: What to compare: expressions, or the names of arrays, lists and tallies. A dict maps those
            of `a` to those of `b`. By default it is all that the two share: watched expressions, variables,
            tallies, and a line's figures and order of leaving. Scratch variables are left out.
        until: How long each run is. By default it lasts for 4,000 steps of `a`.
        seeds: How many seeds to try, counting up from that of `a`, or a list of seeds.
        ties: Whether to try each seed again with the delays rounded, so that times tie.
        streams: A dict that maps the names of streams in `a` to their names in `b`.

    Returns:
        A verdict, which is true only if the two are alike. It prints what was compared and the first
        difference, and `.open()` shows the two runs side by side.

    Example:
        >>> from deskit import equivalent, load
        >>> wash = load("carwash")
        >>> verdict = equivalent(wash, wash.condense("START"), seeds=1)
        >>> verdict.outcome, verdict.compared
        ('alike', ('Q', 'S'))
    """
    is_program = [callable(side) or is_environment(side) for side in (a, b)]
    if not any(is_program):
        return equivalent_models(a, b, observe, until, seeds, ties, streams)
    if all(is_program):
        raise ModelError(
            "A SimPy program is compared with an event graph or a line, and not with another program."
        )
    from deskit.analysis.equivalence.against_program import against_program

    model, program = (b, a) if is_program[0] else (a, b)
    return against_program(model, program, observe, until, is_program_first=is_program[0])


def equivalent_models(
    a: BaseModel,
    b: BaseModel,
    observe: object = None,
    until: float | None = None,
    seeds: int | Sequence[int] = 5,
    ties: bool = True,
    streams: Mapping[str, str] | None = None,
) -> Verdict:
    """As `equivalent`, where both are event graphs or lines."""
    test = _Test(a, b, observe, until, streams)
    chosen = _seeds(seeds, a.seed)
    with Progress(test.rule, "Comparing", runs=len(chosen) * (2 if ties else 1)) as progress:
        divergence, plain = test.search(chosen, 0.0, progress)
        if divergence:
            cause = (
                "error"
                if divergence.error
                else "draws"
                if test.agree_by_purpose(chosen, progress)
                else "logic"
            )
            return Verdict("different", cause, divergence, test.scope, plain, None, test.unshared_streams())
        grid = tie_grid(a, chosen[0]) if ties else 0.0
        divergence, tied = test.search(chosen, grid, progress) if grid else (None, None)
    if divergence:
        return Verdict("alike unless times tie", "ties", divergence, test.scope, plain, tied)
    return Verdict("alike", "", None, test.scope, plain, tied)


def tie_grid(model: BaseModel, seed: int) -> float:
    """About half the usual delay, as a power of two, whose multiples add up exactly.

    0 if there are no delays.
    """
    engine, delays = start(model, seed, 0), []
    with suppress(SimulationError):
        while engine.future and engine.steps < _STEPS_TO_SIZE_THE_GRID:
            step = engine.recorded_step()
            delays += [pending.time - step.time for pending in step.scheduled if pending.time > step.time]
    return 2.0 ** floor(log2(median(delays) * 0.7)) if delays else 0.0


def _seeds(seeds: object, first: int) -> list[int]:
    if not frozen.is_sequence(seeds):
        return list(range(first, first + frozen.whole(seeds, "The number of seeds", least=1)))
    chosen = [frozen.whole(seed, "A seed") for seed in frozen.sequence(seeds, "The seeds")]
    if not chosen:
        raise ModelError("Give at least one seed.")
    return chosen


def _all_that_is_shared(a: BaseModel, b: BaseModel, engines: Sequence[Engine]) -> Overlap:
    """Watched expressions come first, since a difference there means the most to the model's author."""
    found = overlap(*engines)
    watched = [text for text in (*a.watch, *b.watch) if all(_can_observe(e, text) for e in engines)]
    scratch = tuple(name for name in found.scratch if name not in watched)
    # An element says nothing that its whole array does not.
    labels = (
        name if (name := re.sub(r"\[[\d, ]+\]$", "", text)) in found.shared else text for text in watched
    )
    return found._replace(shared=tuple(dict.fromkeys([*labels, *found.shared])), scratch=scratch)


def _can_observe(engine: Engine, text: str) -> bool:
    try:
        engine.observer(text)
    except ModelError:
        return False
    return True


def _labels(model: BaseModel, observe: object) -> tuple[str, ...]:
    def is_tally(text: str) -> bool:
        family = text.strip().partition("[")[0]
        return family in model.scope.tallies and family not in model.scope.symbols

    texts = frozen.texts(observe, "what is observed")
    return tuple(TALLY + text.strip() if is_tally(text) else text for text in texts)


class _Test:
    """Two models with what is observed of each, to be raced on one seed after another."""

    def __init__(
        self,
        a: BaseModel,
        b: BaseModel,
        observe: object,
        until: float | None,
        streams: Mapping[str, str] | None,
    ) -> None:
        engines = [start(model, None, 0) for model in (a, b)]
        if observe is None:
            self.scope = _all_that_is_shared(a, b, engines)
            first = second = self.scope.shared
        else:
            first = _labels(a, list(observe) if isinstance(observe, Mapping) else observe)
            second = _labels(b, list(observe.values()) if isinstance(observe, Mapping) else observe)
            pairs = zip(first, second, strict=True)
            self.scope = Overlap(tuple(x if x == y else f"{x} with {y}" for x, y in pairs), was_chosen=True)
        if not first:
            raise ModelError(
                "There is nothing to compare. Say what to look at, as in observe=['Q'], or pair the two "
                "models' names, as in observe={'Q': 'queue.count'}."
            )
        self._contenders = Contender(a, first), Contender(b, second)
        for which, contender, engine in zip(("first", "second"), self._contenders, engines, strict=True):
            with located(f"In the {which} model"):
                for text in contender.observe:
                    watcher(engine, text)
        names = frozen.mapping(streams, "streams").items()
        self._names = {frozen.text(theirs, "A stream's name"): ours for ours, theirs in names}
        self._until = inf if until is None else as_time(until, "until")
        self._most_steps = STEPS_FOR_EACH_SEED if until is None else inf
        self.rule = StopRule(steps=STEPS_FOR_EACH_SEED) if until is None else StopRule(until)

    def _prepared(self, seed: int, grid: float) -> tuple[tuple[Contender, Contender], list[Engine]]:
        a, b = self._contenders
        pair = (
            replace(a, perturbation=Perturbation(grid)),
            replace(b, perturbation=Perturbation(grid, renamed_streams(seed, self._names))),
        )
        return pair, [start(side.model, seed, 0, side.perturbation) for side in pair]

    def search(
        self, seeds: Sequence[int], grid: float, progress: Progress
    ) -> tuple[Divergence | None, Effort]:
        """Return the earliest divergence on any of the seeds, and how much was tried."""
        earliest, steps = None, [0, 0]
        for seed in seeds:
            pair, engines = self._prepared(seed, grid)
            try:
                until = earliest.time if earliest else self._until
                found = race(pair, engines, until, self._most_steps, progress.report)
            except SimulationError:
                # Rounding can break a sound model, such as one whose delay is a fixed time less the clock.
                if not grid:
                    raise
                found = None
            if found and (not earliest or found.time < earliest.time):
                earliest = found
            progress.count_run()
            steps = [total + engine.steps for total, engine in zip(steps, engines, strict=True)]
        return earliest, Effort(len(seeds), (steps[0], steps[1]), grid)

    def agree_by_purpose(self, seeds: Sequence[int], progress: Progress) -> bool:
        """Say whether the two agree when each draw depends only on its time and its distribution."""
        for seed in seeds:
            engines = []
            for side in self._contenders:
                draws = DrawsByPurpose(seed)
                draws.engine = start(side.model, seed, 0, Perturbation(stream=draws.stream))
                engines.append(draws.engine)
            try:
                if race(self._contenders, engines, self._until, self._most_steps, progress.report):
                    return False
            except SimulationError:
                return False
            progress.count_run()
        return True

    def unshared_streams(self) -> tuple[list[str], list[str]]:
        """The streams that only the first draws from, and those that only the second does."""
        ours, theirs = (list(side.model.stream_names()) for side in self._contenders)
        known_as = [self._names.get(name, name) for name in theirs]
        return [n for n in ours if n not in known_as], [
            n for n, k in zip(theirs, known_as, strict=True) if k not in ours
        ]
