"""Testing whether two models behave alike."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from math import floor, inf, log2
from statistics import median

from deskit.analysis.equivalence.coupling import DrawsByPurpose, renamed_streams
from deskit.analysis.equivalence.lockstep import Contender, Divergence, race, watcher
from deskit.analysis.equivalence.verdict import Effort, Verdict
from deskit.kernel import frozen
from deskit.kernel.engine import Engine, start
from deskit.kernel.errors import ModelError, SimulationError, located
from deskit.kernel.perturbation import Perturbation
from deskit.kernel.stopping import as_time
from deskit.language.model import BaseModel

STEPS_FOR_EACH_SEED = 4000
_STEPS_TO_SIZE_THE_GRID = 300


def equivalent(
    a: BaseModel,
    b: BaseModel,
    observe: str | Sequence[str] | Mapping[str, str] | None = None,
    until: float | None = None,
    seeds: int | Sequence[int] = 5,
    ties: bool = True,
    *,
    streams: Mapping[str, str] | None = None,
) -> Verdict:
    """Run both on the same streams, and compare what is observed at the end of every instant.

    `observe` lists expressions or arrays, or maps those of `a` to those of `b`. `streams` maps the names of
    streams in the same way. `seeds` is a list, or how many to try from `a`'s own. With `ties`, each seed is
    tried again with the delays rounded, so that times tie.
    """
    test = _Test(a, b, observe, until, streams)
    chosen = _seeds(seeds, a.seed)
    divergence, plain = test.search(chosen, grid=0.0)
    if divergence:
        cause = "error" if divergence.failure else "draws" if test.agree_by_purpose(chosen) else "logic"
        return Verdict("different", cause, divergence, plain, None, test.unshared_streams())
    grid = tie_grid(a, chosen[0]) if ties else 0.0
    if not grid:
        return Verdict("alike", "", None, plain, None)
    divergence, tied = test.search(chosen, grid)
    return Verdict(
        "alike unless times tie" if divergence else "alike",
        "ties" if divergence else "",
        divergence,
        plain,
        tied,
    )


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


class _Test:
    def __init__(
        self,
        a: BaseModel,
        b: BaseModel,
        observe: object,
        until: float | None,
        streams: Mapping[str, str] | None,
    ) -> None:
        engines = [start(model, None, 0) for model in (a, b)]
        observed = (a.watch or a.usual_watch()) if observe is None else observe
        first = frozen.texts(
            list(observed) if isinstance(observed, Mapping) else observed, "what is observed"
        )
        second = (
            frozen.texts(list(observed.values()), "what is observed")
            if isinstance(observed, Mapping)
            else first
        )
        if not first:
            raise ModelError("There is nothing to compare. Say what to look at, as in observe=['Q'].")
        self._contenders = Contender(a, first), Contender(b, second)
        for which, contender, engine in zip(("first", "second"), self._contenders, engines, strict=True):
            with located(f"In the {which} model"):
                for text in contender.observe:
                    watcher(engine, text)
        names = frozen.mapping(streams, "streams").items()
        self._names = {frozen.text(theirs, "A stream's name"): ours for ours, theirs in names}
        self._until = inf if until is None else as_time(until, "until")
        self._most_steps = STEPS_FOR_EACH_SEED if until is None else inf

    def _prepared(self, seed: int, grid: float) -> tuple[tuple[Contender, Contender], list[Engine]]:
        a, b = self._contenders
        pair = (
            replace(a, perturbation=Perturbation(grid)),
            replace(b, perturbation=Perturbation(grid, renamed_streams(seed, self._names))),
        )
        return pair, [start(side.model, seed, 0, side.perturbation) for side in pair]

    def search(self, seeds: Sequence[int], grid: float) -> tuple[Divergence | None, Effort]:
        """The earliest divergence on any of the seeds."""
        earliest, steps = None, [0, 0]
        for seed in seeds:
            pair, engines = self._prepared(seed, grid)
            try:
                found = race(pair, engines, earliest.time if earliest else self._until, self._most_steps)
            except SimulationError:
                # Rounding can break a sound model, such as one whose delay is a fixed time less the clock.
                if not grid:
                    raise
                found = None
            if found and (not earliest or found.time < earliest.time):
                earliest = found
            steps = [total + engine.steps for total, engine in zip(steps, engines, strict=True)]
        return earliest, Effort(len(seeds), (steps[0], steps[1]), grid)

    def agree_by_purpose(self, seeds: Sequence[int]) -> bool:
        for seed in seeds:
            engines = []
            for side in self._contenders:
                draws = DrawsByPurpose(seed)
                draws.engine = start(
                    side.model, seed, 0, Perturbation(stream=lambda _name, draws=draws: draws)
                )  # type: ignore[misc]
                engines.append(draws.engine)
            try:
                if race(self._contenders, engines, self._until, self._most_steps):
                    return False
            except SimulationError:
                return False
        return True

    def unshared_streams(self) -> tuple[list[str], list[str]]:
        """The streams that only the first draws from, and those that only the second does."""
        ours, theirs = (list(side.model.stream_names()) for side in self._contenders)
        known_as = [self._names.get(name, name) for name in theirs]
        return [n for n in ours if n not in known_as], [
            n for n, k in zip(theirs, known_as, strict=True) if k not in ours
        ]
