"""Marking a whole class, several notebooks at a time."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from dataclasses import dataclass, replace
from functools import cache
from multiprocessing import get_context
from pathlib import Path

from joblib import cpu_count

from deskit.grading.authoring.loaded_exercise import Catalogue, load_paper
from deskit.grading.authoring.marks import Marksheet
from deskit.grading.authoring.notebooks import read_notebook
from deskit.grading.marking.one_notebook import mark_notebook
from deskit.grading.marking.submissions import Submission
from deskit.kernel.errors import ModelError

NOT_REACHED = "Marking stopped before it reached this notebook."

_paper = cache(load_paper)


@dataclass
class Job:
    """One student's work on one exercise. With no notebooks, the sheet says why there is nothing to mark."""

    sheet: Marksheet
    notebooks: list[Path]
    has_own_folder: bool = False


def plan(submissions: Sequence[Submission], catalogue: Catalogue) -> list[Job]:
    jobs = []
    for submission in submissions:
        blank = Marksheet(submission.student, "", student_id=submission.student_id)
        by_exercise: dict[str, list[Path]] = {}
        damaged, others = list(submission.problems), list[Path]()
        for path in submission.notebooks:
            try:
                name = catalogue.recognise(read_notebook(path))
            except ModelError as error:
                damaged.append(str(error))
                continue
            (by_exercise.setdefault(name, []) if name else others).append(path)
        for name, paths in by_exercise.items():
            jobs.append(
                Job(replace(blank, exercise=name, problem=NOT_REACHED), paths, bool(submission.folder))
            )
        if not by_exercise:
            damaged += [f"{path.name} is not one of the exercises being marked." for path in others]
        if damaged or not by_exercise:
            jobs.append(Job(replace(blank, problem=" ".join(damaged) or "No notebook was handed in."), []))
    return jobs


def mark_all(
    jobs: Sequence[Job], catalogue: Catalogue, seed: int, timeout: int, workers: int | None
) -> Iterator[Job]:
    """Yield each job as it is finished, with its sheet filled in."""
    waiting = deque(job for job in jobs if job.notebooks)
    # Each worker is a pool of one, so a crash costs a single notebook. It is handed one job at a time,
    # since it would go on to a queued one after an interrupt.
    idle = [_worker() for _ in range(min(workers or cpu_count(), len(waiting)))]
    busy: dict[Future[Marksheet], tuple[Job, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                job, worker = waiting.popleft(), idle.pop()
                master = catalogue.paths[job.sheet.exercise]
                busy[worker.submit(_mark, job, master, seed, timeout)] = job, worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                job, worker = busy.pop(future)
                try:
                    job.sheet = future.result()
                except Exception as error:
                    job.sheet.problem = f"The marker failed: {type(error).__name__}: {error}"
                    worker.shutdown()
                    worker = _worker()
                idle.append(worker)
                yield job
    finally:
        for worker in (*idle, *(worker for _, worker in busy.values())):
            worker.shutdown()


def _worker() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, mp_context=get_context("spawn"))


def _mark(job: Job, master: Path, seed: int, timeout: int) -> Marksheet:
    paper, sheets = _paper(master), []
    for path in job.notebooks:
        sheet = replace(job.sheet, notes=[], problem="", max_score=paper.points)
        mark_notebook(
            sheet, read_notebook(path), path.parent if job.has_own_folder else None, paper, seed, timeout
        )
        sheets.append((sheet, path))
    # A copy that needs review might be the best one, so only full marks can outrank it.
    best, path = max(sheets, key=lambda pair: paper.points - 1e-6 if pair[0].score is None else pair[0].score)
    if len(sheets) > 1:
        best.notes.append(
            f"{len(sheets)} notebooks were handed in for this exercise. The best, {path.name}, counts."
        )
    return best
