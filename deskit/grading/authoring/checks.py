"""The checks that a question makes. Each one is a part of the question, and carries a share of its points."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from math import inf, isclose
from typing import Any

from deskit.analysis.equivalence.equivalent import equivalent, tie_grid
from deskit.analysis.equivalence.lockstep import end_of_instant
from deskit.analysis.equivalence.verdict import Verdict
from deskit.analysis.runs.result import Result
from deskit.analysis.runs.running import run
from deskit.grading.authoring import probes
from deskit.grading.authoring.answers import AnswerFailed
from deskit.grading.authoring.calls import NoResult, WatchedFunction
from deskit.grading.authoring.marks import Part
from deskit.grading.authoring.probes import Inquest, Run, Slip
from deskit.grading.authoring.scenarios import Scenario
from deskit.graphs.checker import check as read_graph
from deskit.graphs.model import EventGraph
from deskit.kernel import frozen
from deskit.kernel.errors import DeskitError, shortened
from deskit.kernel.perturbation import Perturbation
from deskit.language.model import BaseModel

Mistakes = str | Mapping[str, str]
"""A misconception, or several, each with a condition that is true where a model with it goes wrong."""

_STEPS_FOR_AN_INVARIANT = 3000
_SEEDS = 2
_NO_DRAW = "A random draw is missing, or does not use the stream that the question names."


class Stopped(Exception):
    """A requirement was not met, so the question earns nothing."""


class Checks:
    """`seed` is for anything random.

    `solution` is the master's answer, and is there only in hidden checks.
    """

    def __init__(self, seed: int, recordings: dict[str, Any], may_record: bool) -> None:
        self.seed = seed
        self.solution: Any = None
        self.parts: list[Part] = []
        self.function: WatchedFunction | None = None
        self._recordings, self._may_record = recordings, may_record
        self._first_diagnosis: tuple[Mistakes, str] | None = None

    def require(self, condition: object, name: str, message: str, mistake: str = "") -> None:
        """Something that the task demands. Without it the question earns nothing, and checking stops."""
        if not self.expect(condition, name, message, mistake, weight=0):
            raise Stopped
        if any(part.name == name for part in self.parts[:-1]):
            self.parts.pop()

    def expect(
        self, condition: object, name: str, message: str, mistake: str = "", weight: float = 1
    ) -> bool:
        if self.function and (problem := self.function.take_problem()):
            condition, message, mistake = False, problem, ""
        passed = bool(condition)
        self.parts.append(Part(name, weight, passed, "" if passed else message, "" if passed else mistake))
        return passed

    def equal(
        self,
        given: Any,
        expected: Any,
        name: str,
        tolerance: float = 1e-6,
        mistakes: Mapping[str, Any] | None = None,
        hint: str = "",
        weight: float = 1,
    ) -> bool:
        """It never gives the right value away.

        `mistakes` maps misconceptions to the values that they lead to.
        """
        if isinstance(given, NoResult):
            return self.expect(False, name, given.problem, weight=weight)
        if given is None:
            return self.expect(False, name, "You have not filled this part in yet.", weight=weight)
        # A wide tolerance can take in several mistakes, so one that gives this very value goes first.
        likely = (
            mistake
            for allowed in (0, tolerance)
            for mistake, value in (mistakes or {}).items()
            if _alike(given, value, allowed)
        )
        message = f"{shortened(_written(given), 100)} is not right. {hint}".strip()
        return self.expect(_alike(given, expected, tolerance), name, message, next(likely, ""), weight)

    def scenario(
        self,
        model: BaseModel,
        name: str,
        observe: Sequence[str],
        until: float = inf,
        *,
        streams: Mapping[str, Any] | None = None,
        settings: Mapping[str, Any] | None = None,
        seed: int = 1,
        mistakes: Mistakes = "",
        weight: float = 1,
    ) -> bool:
        """Compare a short run with the solution's, which `deskit release` records under this name."""
        with self._part(name, weight):
            scenario = Scenario(name, observe, until, frozen.mapping(streams, "streams"), seed)
            model = model.with_settings(settings)
            if self._may_record:
                self._recordings[name] = scenario.record(model)
            if name not in self._recordings:
                raise LookupError(f"The scenario `{name}` has not been recorded. Run deskit release.")
            slip = scenario.first_slip(model, self._recordings[name])
            if slip and (unused := scenario.unused_streams(model)):
                self._report(name, weight, slip, {_NO_DRAW: "True"})
                self.parts[-1].message += f" Your model never draws from the stream `{unused[0]}`."
            else:
                self._report(name, weight, slip, mistakes)
        return self.parts[-1].passed

    def invariant(
        self,
        model: BaseModel,
        name: str,
        invariant: str,
        *,
        settings: Mapping[str, Any] | None = None,
        ties: bool = False,
        mistakes: Mistakes = "",
        weight: float = 1,
    ) -> bool:
        """It must hold at the end of every instant. With `ties`, delays are rounded so that times tie."""
        with self._part(name, weight):
            model = model.with_settings(settings)
            perturbation = Perturbation(tie_grid(model, self.seed) if ties else 0.0)
            runs = (Run(model, self.seed + extra, perturbation) for extra in range(_SEEDS))
            slips = (probes.against_invariant(each, invariant, _STEPS_FOR_AN_INVARIANT) for each in runs)
            self._report(name, weight, next(filter(None, slips), None), mistakes)
        return self.parts[-1].passed

    def equivalent(
        self,
        model: BaseModel,
        name: str,
        reference: BaseModel,
        observe: Sequence[str] | Mapping[str, str],
        *,
        settings: Mapping[str, Any] | None = None,
        ties: bool = False,
        mistakes: Mistakes = "",
        weight: float = 1,
    ) -> bool:
        """`observe` may map the reference's names to the student's. `settings` are given to both."""
        with self._part(name, weight):
            pair = reference.with_settings(settings), model.with_settings(settings)
            verdict = equivalent(*pair, observe, seeds=range(self.seed, self.seed + _SEEDS), ties=ties)
            self._report(name, weight, _slip_in(verdict), mistakes)
            if verdict.cause == "draws":
                self.parts[-1].mistake = "Your logic seems right, but your random draws differ."
                self.parts[
                    -1
                ].message += " Draw from the streams that the question names, as often as it does."
            if verdict.divergence:
                self.parts[-1].opener = partial(_side_by_side, verdict)
        return self.parts[-1].passed

    def run(self, model: BaseModel, until: float, **options: Any) -> Result:
        """As `deskit.run`, but a model that fails or never gets there is stopped, with the reason."""
        options = {"seed": self.seed, "watch": [], "steps": 20 * probes.MOST_STEPS, **options}
        try:
            result = run(model.replace(invariants=()), until, **options)
        except DeskitError as error:
            raise AnswerFailed(f"Your model cannot be run. {error}") from None
        if result.stopped == "steps" and result.steps == 20 * probes.MOST_STEPS:
            raise AnswerFailed(f"Your model takes {result.steps:,} steps to reach time {result.clock:.6g}.")
        return result

    @contextmanager
    def _part(self, name: str, weight: float) -> Iterator[None]:
        try:
            yield
        except DeskitError as error:
            mistake = "The model lacks a variable, setting or stream that the question names."
            is_missing = "named" in str(error)
            self.expect(
                False,
                name,
                str(error).replace("the second model", "your model"),
                mistake * is_missing,
                weight,
            )

    def _report(self, name: str, weight: float, slip: Slip | None, mistakes: Mistakes) -> None:
        if slip is None:
            self.expect(True, name, "", weight=weight)
            return
        inquest = Inquest(slip)
        rounding = f"With delays rounded to {slip.run.perturbation.grid:g}, so that times tie. " * bool(
            slip.run.perturbation.grid
        )
        message = f"{rounding}{slip.message} {inquest.whereabouts()}".strip()
        warnings = _warnings(slip.run.model)
        # A later check's own guess supposes that the earlier checks passed. If not, their cause is likelier.
        known, cause = self._first_diagnosis or (mistakes, "")
        mistake = inquest.diagnosis(mistakes, better_guess=cause if mistakes != known else "")
        if mistake and not self._first_diagnosis:
            self._first_diagnosis = mistakes, mistake
        at = inquest.culprit.number if inquest.culprit else slip.after
        opener = partial(_stepper, slip.run, at)
        self.parts.append(
            Part(name, weight, False, message + warnings, mistake, inquest.explanation(), opener=opener)
        )


def _warnings(model: BaseModel) -> str:
    found = (
        [f for f in read_graph(model).warnings if f.kind not in ("unused", "tie")]
        if isinstance(model, EventGraph)
        else []
    )
    return f" The model checker adds: {found[0].message}" if found else ""


def _slip_in(verdict: Verdict) -> Slip | None:
    found = verdict.divergence
    if found is None:
        return None
    side, before = found.contenders[1], found.steps[1]
    if found.failure and found.failed == 0:
        raise LookupError(f"The reference model fails. {found.failure}")
    run = Run(side.model, found.seed, side.perturbation)
    runner = run.runner([])
    for _ in range(before):
        runner.engine.step()
    runner.run_through(end_of_instant(found.time), before + probes.MOST_STEPS)
    if found.failure:
        runner.failure = found.failure
        return probes.failure(run, found.time, before, runner)
    names = dict(zip(found.contenders[0].observe, side.observe, strict=True))
    subject = names.get(found.variable, found.variable)
    return probes.mismatch(run, found.time, before, runner.engine.steps, subject, *found.values)


def _written(value: Any, digits: int = 10) -> str:
    if isinstance(value, list):
        return f"[{', '.join(_written(item, 7) for item in value[:50])}]"
    return f"{value:.{digits}g}" if isinstance(value, float) else repr(value)


def _alike(given: Any, expected: Any, tolerance: float) -> bool:
    if isinstance(expected, str):
        return isinstance(given, str) and given.strip().casefold() == expected.casefold()
    if isinstance(expected, Mapping):
        same_keys = isinstance(given, Mapping) and given.keys() == expected.keys()
        return same_keys and all(_alike(given[key], value, tolerance) for key, value in expected.items())
    if frozen.is_sequence(expected):
        if not frozen.is_sequence(given) or len(given) != len(expected):
            return False
        return all(_alike(a, b, tolerance) for a, b in zip(given, expected, strict=True))
    return (
        isinstance(given, int | float) and abs(given) < 1e300 and isclose(given, expected, abs_tol=tolerance)
    )


def _stepper(run: Run, at: int) -> Any:
    from deskit.widgets.stepper import Stepper

    return Stepper(run.model.replace(invariants=()), run.seed, at=at, _perturbation=run.perturbation)


def _side_by_side(verdict: Verdict) -> Any:
    from deskit.widgets.comparison import Comparison

    assert verdict.divergence
    return Comparison(verdict.divergence, ("Expected", "Yours"))


Check = Callable[[Any, Checks], None]
