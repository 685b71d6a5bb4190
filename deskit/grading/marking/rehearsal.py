"""A student's check before handing in: the saved notebook, run afresh as the marker will run it."""

import json
import os
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from deskit.grading.authoring.loaded_exercise import Catalogue, LoadedExercise
from deskit.grading.authoring.notebooks import Cell, Notebook, read_notebook
from deskit.grading.gradebooks.names import Identity
from deskit.grading.marking.batch import mark_all
from deskit.grading.marking.jobs import Conditions, Job
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.marking.submissions import HandedIn
from deskit.grading.writing import copy_files
from deskit.kernel.errors import ModelError


def rehearse(path: Path, files: Sequence[Path] = (), timeout: int = 60) -> Marksheet:
    """Mark a notebook by its own checks. `files` are the others that will be handed in with it."""
    notebook, home = read_notebook(path), path.resolve().parent
    own = []
    for file in (file.resolve() for file in files):
        if not file.is_file() or not file.is_relative_to(home):
            raise ModelError(
                f"{file.name} must be a file in the notebook's folder, or in a folder inside it."
            )
        own.append(HandedIn(file.relative_to(home).as_posix(), "", file))
    with TemporaryDirectory(prefix="deskit-", ignore_cleanup_errors=True) as scratch:
        source = _trusted_copy(notebook, path, Path(scratch))
        sheet = Marksheet(path.name, "", Identity(path.name), variant=notebook.variant)
        job = Job(sheet, source, [HandedIn(path.name, "", path.resolve())], own)
        (sheet,) = mark_all([job], Conditions(Path(scratch), timeout=timeout), workers=1)
    return sheet


def _trusted_copy(notebook: Notebook, path: Path, scratch: Path) -> Path:
    """A notebook with only what came with the exercise: the course's own, or else the cells labelled so."""
    course = Catalogue(None)
    name = course.recognise(notebook)
    if name and not notebook.variant and notebook.title in ("", course.notebooks[name].title):
        return course.paths[name]
    if not notebook.names:
        raise ModelError(
            f"{path.name} is not an exercise, or has lost the cell with `exercise = Exercise(...)`."
        )
    has_labels = any(cell.is_released for cell in notebook.cells)
    cells = [cell.stored for cell in notebook.all_cells if _came_with_it(cell, has_labels)]
    # The data files are beside the student's notebook, so it is from there that their names are learnt.
    (source := scratch / "exercise" / path.name).parent.mkdir()
    source.write_text(json.dumps({"cells": cells}), encoding="utf-8")
    copy_files(LoadedExercise(read_notebook(source), path.name, path.parent).files, source.parent)
    return source


def _came_with_it(cell: Cell, has_labels: bool) -> bool:
    if not cell.is_code:
        return not cell.answers
    return bool(cell.checks) or cell.is_released or not has_labels


def report(sheet: Marksheet, path: Path) -> list[str]:
    """What a student needs to know, as lines of text."""
    saved = datetime.fromtimestamp(path.stat().st_mtime).strftime("%H:%M:%S on %d %B")
    lines = [f"{path.name}, as it was saved at {saved}, was run from the top in an empty folder."]
    for mark in sheet.marks:
        if mark.question in sheet.awaiting:
            lines.append(f"Question {mark.question} is for your instructor to mark. {mark.remark}".strip())
        else:
            lines.append(mark.headline if mark.score == mark.points else str(mark))
    lines += filter(None, [sheet.problem, *sheet.notes])
    if sheet.marks:
        automatic = sum(mark.points for mark in sheet.marks if mark.question not in sheet.written)
        lines.append(f"It earns {sheet.earned:g} of the {automatic:g} points that these checks give.")
        lines.append("Your instructor may have further checks.")
    return lines


def is_ready(sheet: Marksheet) -> bool:
    """Whether every automatic answer is right, and every written one is there."""
    return not sheet.problem and all(m.score == m.points or m.question in sheet.awaiting for m in sheet.marks)


def show_rehearsal(exercise: str, path: str | None, files: Sequence[str]) -> None:
    """The same, from a cell of the notebook."""
    saved = Path(path) if path else _saved_notebook(exercise)
    print("\n".join(report(rehearse(saved, [Path(file) for file in files]), saved)))


def _saved_notebook(exercise: str) -> Path:
    """Jupyter gives the notebook's name as it was when the kernel started, and it may have changed since."""
    found = [path for path in sorted(Path().glob("*.ipynb")) if _is_of(path, exercise)]
    session = Path(os.environ.get("JPY_SESSION_NAME", "")).name
    found = [path for path in found if path.name == session] or found
    if len(found) != 1:
        example = found[0].name if found else "my-work.ipynb"
        raise ModelError(
            f"Save the notebook, and say which file it is, as in exercise.check_saved({example!r})."
        )
    return found[0]


def _is_of(path: Path, exercise: str) -> bool:
    try:
        return exercise in read_notebook(path).names
    except ModelError:
        return False
