"""Making a student's notebook from its master."""

import ast
import json
import re
from copy import deepcopy
from pathlib import Path
from typing import Any

import nbformat

from deskit.formats.files import read_text, replacing
from deskit.formats.notebook_file import LARGEST_NOTEBOOK_BYTES, notebook_text, open_notebook
from deskit.grading.authoring.exercise import STUDENTS_SEED
from deskit.grading.authoring.loaded_exercise import Paper
from deskit.grading.authoring.notebooks import HIDDEN, SOLUTION, answer_heading, parse_notebook
from deskit.kernel.errors import ModelError, located

FORMAT = 1
_RECORDINGS = "# Recorded runs of the solution, for the checks. Written by deskit release."
_CHARACTERS_ON_A_LINE = 85


def released(master: Path) -> tuple[str, str]:
    """The master, with its metadata and its recorded runs brought up to date, and the student's version."""
    notebook = open_notebook(master)
    with located(str(master)):
        notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith(_RECORDINGS)]
        _head_the_answers(notebook)
        paper = Paper(parse_notebook(notebook), master.name)
        if not paper.is_master:
            raise ModelError("it has no solution between ### BEGIN SOLUTION and ### END SOLUTION.")
        paper.prove(STUDENTS_SEED, may_record=True)
        _add_recordings(notebook, paper)
        _label(notebook, paper)
        student = deepcopy(notebook)
        for cell in student.cells:
            cell.source = _without_solutions(HIDDEN.sub("", cell.source))
            if stray := re.search(r"### ?(BEGIN|END) (SOLUTION|HIDDEN TESTS)", cell.source):
                raise ModelError(f"`{stray[0]}` has no partner, so a solution could leak.")
            if cell.cell_type == "code":
                cell.outputs, cell.execution_count = [], None
        student.metadata.pop("widgets", None)
        _refuse_points_for_nothing(student, paper)
    return notebook_text(notebook), notebook_text(student)


def default_folder(master: Path) -> Path:
    home = master.resolve().parent
    return home.parent if home.name == "solutions" else home / "release"


def release(master: Path, folder: Path) -> Path:
    target = folder / master.name
    if target.exists() and target.samefile(master):
        raise ModelError(f"Releasing into {folder} would overwrite the master, {master.name}. Give --out.")
    for path, text in zip((master, target), released(master), strict=True):
        if not path.exists() or read_text(path, LARGEST_NOTEBOOK_BYTES) != text:
            with replacing(path) as file:
                file.write(text)
    return target


def _without_solutions(source: str) -> str:
    blank = SOLUTION.sub(r"\1# Write your answer here.", source)
    try:
        ast.parse(blank)
    except SyntaxError:  # a solution may have been the whole body of a function
        return SOLUTION.sub(r"\1pass  # Write your answer here.", source)
    return blank


def _head_the_answers(notebook: Any) -> None:
    """An answer cell says which question it answers, so that it can be found without its metadata."""
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    roles = parse_notebook(notebook).cells
    for position, cell in enumerate(code):
        if SOLUTION.search(cell.source) and not cell.source.startswith(answer_heading("")):
            checked = next((role.checks[0] for role in roles[position + 1 :] if role.checks), None)
            if checked is None:
                raise ModelError("a solution has no cell after it that calls exercise.check(...).")
            cell.source = f"{answer_heading(checked)}\n{cell.source}"


def _add_recordings(notebook: Any, paper: Paper) -> None:
    recordings = {number: task.recordings for number, task in paper.tasks.items() if task.recordings}
    if not recordings:
        return
    text = json.dumps(recordings, separators=(",", ":"))
    pieces = (
        repr(text[at : at + _CHARACTERS_ON_A_LINE]) for at in range(0, len(text), _CHARACTERS_ON_A_LINE)
    )
    source = "\n".join(
        [_RECORDINGS, "# fmt: off", "exercise.recorded(", *(f"    {piece}" for piece in pieces), ")"]
    )
    cell = nbformat.v4.new_code_cell(source, id="recordings")  # type: ignore[no-untyped-call]
    # Questions may be defined further down too, but the very first check needs its recordings.
    code = [at for at, other in enumerate(notebook.cells) if other.cell_type == "code"]
    first = next(at for at in code if "exercise.question(" in notebook.cells[at].source)
    notebook.cells.insert(first + 1, cell)


def _label(notebook: Any, paper: Paper) -> None:
    """Write nbgrader's metadata, and fold the checks out of sight."""
    notebook.metadata["deskit"] = {"format": FORMAT, "exercise": paper.name}
    notebook.metadata["kernelspec"] = {
        "display_name": "Python 3 (ipykernel)",
        "language": "python",
        "name": "python3",
    }
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    taken: set[str] = set()
    for position, (cell, role) in enumerate(zip(code, parse_notebook(notebook).cells, strict=True)):
        name = f"answer-{role.answers}" if role.answers else f"check-{role.checks[0]}" if role.checks else ""
        labels = {
            "grade_id": name if name and name not in taken else f"given-{position}",
            "grade": bool(role.checks),
            "locked": not role.answers,
            "solution": bool(role.answers),
            "schema_version": 3,
            "task": False,
        }
        taken.add(name)
        if role.checks:
            labels["points"] = sum(paper.tasks[number].points for number in set(role.checks))
        cell.metadata["nbgrader"] = labels
        if "exercise.question(" in cell.source or cell.source.startswith(_RECORDINGS):
            cell.metadata["jupyter"] = {"source_hidden": True}


def _refuse_points_for_nothing(student: Any, paper: Paper) -> None:
    notebook = parse_notebook(student)
    blank = Paper(notebook, "The student's version")
    for cell in notebook.cells:
        if cell.answers:
            blank._execute(cell.source, f"The student's version of answer {cell.answers}")
    for number, task in blank.tasks.items():
        mark = blank.judge(number, blank.namespace.get(task.variable))
        if mark.score != 0:
            raise ModelError(f"question {number} earns points before it is answered.\n{mark}")
    if missing := set(paper.tasks) - {number for cell in notebook.cells for number in cell.checks}:
        raise ModelError(f"no cell calls exercise.check({min(missing)}).")
