"""Doing many runs: in this process, on every core, or on a Dask cluster. The figures are the same."""

import sys
import threading
import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from functools import lru_cache
from time import perf_counter
from typing import Any, NamedTuple

from deskit.analysis.experiments.functions import FunctionModel
from deskit.analysis.experiments.measures import Measures
from deskit.kernel import frozen, limits
from deskit.kernel.errors import SimulationError, warn, warnings_to
from deskit.kernel.progress import Progress
from deskit.kernel.stopping import StopRule
from deskit.language.model import BaseModel

SECONDS_WORTH_SHARING = 4.0
"""Starting workers takes about a second, so less work than this stays in this process."""


class Job(NamedTuple):
    model: Any
    """An event graph, a line or a FunctionModel."""
    replication: int
    design: str = ""
    """What to call the model in a message, when there are several."""
    code: str = "model"
    """How the user would write the model."""


class Outcome(NamedTuple):
    figures: tuple[float, ...]
    warnings: list[str]
    failure: SimulationError | None = None


class ReplicationError(SimulationError):
    """`Stepper(error.model, error.seed, error.replication, at=error.step)` opens just before the failure."""

    model: BaseModel
    seed: int
    replication: int
    step: int
    """How many steps had been taken before the one that failed."""


class Replicator:
    """Collects the figures of jobs in `rows`, always in the order of the jobs."""

    def __init__(self, measures: Measures, workers: int | None, progress: bool | None) -> None:
        self.measures = measures
        self.rows: list[tuple[float, ...]] = []
        self.interrupted = False
        self._workers = workers if workers in (None, -1) else frozen.whole(workers, "workers", least=1)
        self._progress = Progress(StopRule(), "Replicating", shown=progress)
        self._warned: set[str] = set()

    def learn_the_columns(self, first: Job) -> None:
        """Do the first job here and now, if only a run can show what is measured."""
        if not self.measures.columns:
            self._keep(first, attempt(first, self.measures))

    def do(self, jobs: Sequence[Job]) -> None:
        """An interrupt keeps the rows up to the first unfinished job, so it does not favour short runs."""
        self._progress.runs = len(self.rows) + len(jobs)
        try:
            with self._progress, closing(self._outcomes(jobs)) as outcomes:
                for job, outcome in zip(jobs, outcomes, strict=True):
                    self._keep(job, outcome)
                    self._progress.count_run()
        except KeyboardInterrupt:
            if not self.rows:
                raise
            self.interrupted = True

    def _keep(self, job: Job, outcome: Outcome) -> None:
        for message in outcome.warnings:
            if message not in self._warned:
                self._warned.add(message)
                warn(message)
        if outcome.failure is not None:
            raise failure(job, self.measures.options["seed"], outcome.failure)
        self.rows.append(outcome.figures)

    def _outcomes(self, jobs: Sequence[Job]) -> Generator[Outcome, None, None]:
        if self._workers is None and any(isinstance(job.model, FunctionModel) for job in jobs):
            # A function may print, or keep things in globals, so it moves to other processes only if asked.
            self._workers = 1
        on_dask = self._workers is None and _has_dask_client()
        workers = self._workers if _has_threads() else 1
        done, spent, longest, began = 0, 0.0, 0.0, perf_counter()
        while done < len(jobs) and workers in (None, 1) and not on_dask:
            left = len(jobs) - done - 1
            yield attempt(jobs[done], self.measures, left)
            done, seconds = done + 1, perf_counter() - began - spent
            spent, longest = spent + seconds, max(longest, seconds)
            # An early run includes writing or compiling the loop, so it is no guide to the rest.
            each = (spent - longest) / (done - 1) if done > 1 else spent
            is_long = spent > SECONDS_WORTH_SHARING / 4 and each * left > SECONDS_WORTH_SHARING
            if workers is None and is_long and left > 1:
                break
        if done < len(jobs):
            with self._progress.waiting():
                yield from self._shared_out(jobs[done:], on_dask)

    def _shared_out(self, jobs: Sequence[Job], on_dask: bool) -> Generator[Outcome, None, None]:
        from joblib import Parallel, delayed, effective_n_jobs, parallel_config

        in_force = {name: value for name, value in vars(limits).items() if name.isupper()}
        with parallel_config(backend="dask") if on_dask else nullcontext():
            parallel = Parallel(n_jobs=self._workers or -1, return_as="generator")
            workers = effective_n_jobs(self._workers or -1)
            recipes = {key: Recipe.of(model) for key, model in {id(j.model): j.model for j in jobs}.items()}
            outcomes = parallel(
                delayed(_attempt_elsewhere)(
                    recipes[id(job.model)],
                    job.replication,
                    self.measures,
                    (len(jobs) - done) // workers,
                    in_force,
                )
                for done, job in enumerate(jobs, 1)
            )
            try:
                for outcome in outcomes:  # noqa: UP028 (yield from would close it outside the filter below)
                    yield outcome
            finally:
                # After a failure or an interrupt, joblib would warn of the jobs that it drops.
                with warnings.catch_warnings(action="ignore", category=UserWarning):
                    outcomes.close()


@dataclass(frozen=True)
class Recipe:
    """A model, in a form that a worker can recognise without building and translating it again."""

    kind: type[BaseModel]
    text: str
    arguments: dict[str, Any] = field(compare=False)

    @classmethod
    def of(cls, model: BaseModel | FunctionModel) -> "Recipe | FunctionModel":
        if isinstance(model, FunctionModel):
            return model
        return cls(type(model), repr(model), model.arguments())


@lru_cache(maxsize=128)
def _built(recipe: Recipe, _thread: int) -> BaseModel:
    """A model keeps the loops written for it, so each of a worker's threads has its own."""
    return recipe.kind.rebuilt(recipe.arguments)


def _attempt_elsewhere(
    recipe: Recipe | FunctionModel,
    replication: int,
    measures: Measures,
    runs_ahead: int,
    limits_in_force: Mapping[str, int],
) -> Outcome:
    vars(limits).update(limits_in_force)
    model = _built(recipe, threading.get_ident()) if isinstance(recipe, Recipe) else recipe
    return attempt(Job(model, replication), measures, runs_ahead)


def attempt(job: Job, measures: Measures, runs_ahead: int = 0) -> Outcome:
    """A failure is returned and not raised, so the one reported is the first, whichever worker is quicker."""
    messages: list[str] = []
    with catching_warnings(messages.append):
        try:
            return Outcome(measures.figures(job.model, job.replication, runs_ahead), messages)
        except SimulationError as error:
            return Outcome((), messages, error)


def catching_warnings(show: Callable[[str], object]) -> AbstractContextManager[None]:
    """Only on the main thread: Python's warning filters are shared, so another would catch its warnings."""
    return warnings_to(show) if threading.current_thread() is threading.main_thread() else nullcontext()


def failure(job: Job, seed: int, error: SimulationError) -> ReplicationError:
    """Return the error of one run, with which run it was and how to see it happen."""
    step = max(0, (error.step or 0) - 1)
    design, at = f" of {job.design}" if job.design else "", f", at={step}" if step else ""
    advice = f"To see it happen, open Stepper({job.code}, seed={seed}, replication={job.replication}{at})"
    advice += " and press Step."
    if isinstance(job.model, FunctionModel):
        call = job.model.written(seed, job.replication)
        advice = f"To see it happen, run {call} in a cell that begins with %%stepper."
    found = ReplicationError(
        f"Replication {job.replication}{design}, with seed {seed}, failed. {error}\n{advice}"
    )
    vars(found).update(vars(error), model=job.model, seed=seed, replication=job.replication, step=step)
    return found


def _has_threads() -> bool:
    """A browser has none, and no processes either."""
    try:
        threading.Thread().start()
    except RuntimeError:
        return False
    return True


def _has_dask_client() -> bool:
    # Whoever has a client has imported distributed. Nobody else should wait for it.
    distributed = sys.modules.get("distributed")
    try:
        return distributed is not None and distributed.default_client().status == "running"
    except ValueError:
        return False
