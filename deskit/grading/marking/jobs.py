"""One student's work on one exercise, and marking it in a folder of its own."""

import re
import shutil
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from math import inf
from pathlib import Path, PurePosixPath
from posixpath import relpath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from deskit.grading.authoring.answers import encode
from deskit.grading.authoring.exercise import STUDENTS_SEED
from deskit.grading.authoring.loaded_exercise import LoadedExercise, load_exercise
from deskit.grading.authoring.notebooks import Notebook, read_notebook
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.marking.one_notebook import NotebookMarker, question_at
from deskit.grading.marking.student_kernel import StudentKernel
from deskit.grading.marking.submissions import HandedIn
from deskit.grading.marking.written import given_lines, read_written

_MOST_FILES_TO_COPY = 1000
_MOST_BYTES_TO_COPY = 200_000_000
_LONGEST_CODE_TO_COMPARE = 20_000


class Conditions(NamedTuple):
    """`timeout` is for each cell. `deadline` is for everything, and is by time.time()."""

    scratch: Path
    seed: int = 1
    timeout: int = 60
    deadline: float = inf


@dataclass
class Job:
    """`source` is the trusted notebook of the exercise. `files` are the student's, other than notebooks."""

    sheet: Marksheet
    source: Path
    notebooks: list[HandedIn]
    files: list[HandedIn] = field(default_factory=list)


running_kernels: set[StudentKernel] = set()


def mark_job(job: Job, conditions: Conditions) -> Marksheet:
    """The sheet of the best of the job's notebooks."""
    exercise = _loaded(job.source, job.sheet.variant, conditions.seed)
    marked = [(_mark_one(job, notebook, exercise, conditions), notebook) for notebook in job.notebooks]
    best, notebook = max(marked, key=lambda pair: _rank(pair[0]))
    if len(marked) > 1:
        best.notes.append(
            f"{len(marked)} notebooks were handed in for this exercise. The best, {notebook.name}, counts."
        )
        best.timed_out_at = max(sheet.timed_out_at or 0 for sheet, _ in marked) or None
        # An answer that was written only in another copy is still for the instructor to read.
        for at, mark in enumerate(best.marks):
            others = [s for s, _ in marked if mark.question in s.awaiting and not mark.answered]
            if others:
                best.marks[at], best.written[mark.question] = (
                    others[-1].marks[at],
                    others[-1].written[mark.question],
                )
    return best


def _rank(sheet: Marksheet) -> tuple[float, int]:
    """What needs review might earn everything, but it gives way to a copy that surely does."""
    automatic = [mark for mark in sheet.marks if mark.question not in sheet.written]
    possible = sum(mark.points - 1e-6 if mark.score is None else mark.score for mark in automatic)
    return possible, sum(len(block.content) for answer in sheet.written.values() for block in answer.blocks)


@lru_cache(maxsize=16)
def _loaded(source: Path, variant: int, seed: int) -> LoadedExercise:
    exercise = load_exercise(source, variant)
    if variant and exercise.is_master and seed != STUDENTS_SEED:
        exercise.prove(seed)
    return exercise


def _mark_one(job: Job, handed_in: HandedIn, exercise: LoadedExercise, conditions: Conditions) -> Marksheet:
    notebook, sheet = read_notebook(handed_in.path), deepcopy(job.sheet)
    sheet.problem, sheet.max_score, sheet.stated_variant = "", exercise.points, notebook.variant
    home, own = PurePosixPath(handed_in.name).parent, _own_files(job, sheet)
    with TemporaryDirectory(dir=conditions.scratch, ignore_cleanup_errors=True) as scratch:
        work = Path(scratch, "work")
        (work / home).mkdir(parents=True)
        for name, source in (
            *own.items(),
            *((str(home / name), path) for name, path in exercise.files.items()),
        ):
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, work / name)
        kernel = StudentKernel(
            work / home, Path(scratch), sheet.variant, conditions.timeout, conditions.deadline
        )
        running_kernels.add(kernel)
        marks = NotebookMarker(sheet, notebook, exercise, kernel, conditions.seed).automatic_marks()
        running_kernels.remove(kernel)
    beside = {relpath(name, home): path for name, path in own.items()}
    for number, task in exercise.tasks.items():
        if task.is_written:
            sheet.written[number], marks[number] = read_written(task, notebook, exercise, beside)
        elif sheet.variant and not callable(task.solution):
            sheet.solutions[number] = encode(task.solution)
    sheet.marks = [marks[number] for number in exercise.tasks]
    sheet.has_hidden_checks = [number for number, task in exercise.tasks.items() if task.hidden_check]
    sheet.timed_out_at = conditions.timeout if kernel.has_timed_out else None
    sheet.code = _typed_code(notebook, exercise)
    return sheet


def _own_files(job: Job, sheet: Marksheet) -> dict[str, Path]:
    files, size = dict[str, Path](), 0
    for file in sorted(job.files, key=lambda file: file.path.stat().st_size):
        size += file.path.stat().st_size
        if len(files) == _MOST_FILES_TO_COPY or size > _MOST_BYTES_TO_COPY:
            sheet.notes.append(
                f"The files are too many or too large, so the notebook ran without {file.name}."
            )
            break
        files[file.name] = file.path
    if sheet.identity.system == "canvas":
        # Canvas turns helper.py into helper-1.py when it is handed in a second time.
        return {re.sub(r"-\d+(?=\.\w+$)", "", name): path for name, path in files.items()} | files
    return files


def _typed_code(notebook: Notebook, exercise: LoadedExercise) -> dict[str, str]:
    given, cells, code = given_lines(exercise), notebook.cells, dict[str, str]()
    for position, cell in enumerate(cells):
        task = exercise.tasks.get(question_at(cells, position))
        if task and not task.is_written and not cell.is_released:
            typed = "".join(f"{line}\n" for line in cell.source.splitlines() if line.strip() not in given)
            code[task.number] = (code.get(task.number, "") + typed)[:_LONGEST_CODE_TO_COMPARE]
    return code
