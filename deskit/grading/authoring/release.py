"""Making a student's notebook from its master."""

import ast
import json
import re
from collections.abc import Mapping
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import unquote

import nbformat

from deskit.formats.notebook_file import notebook_text, open_notebook
from deskit.grading.authoring.exercise import STUDENTS_SEED
from deskit.grading.authoring.loaded_exercise import LoadedExercise
from deskit.grading.authoring.notebooks import (
    HIDDEN,
    RECORDINGS,
    SOLUTION,
    WRITE_HERE,
    answer_heading,
    parse_notebook,
    written_heading,
)
from deskit.grading.authoring.variants import STANDARD, filled_in, with_variant
from deskit.grading.writing import copy_files, write_if_changed
from deskit.kernel.errors import ModelError, located

FORMAT = 2
_CHARACTERS_ON_A_LINE = 85


class Release:
    """One variant of a master, proved: its solutions earn full marks, and its blank earns none.

    `master_text` has the metadata and the recorded runs brought up to date. `students_text` is handed out.
    """

    def __init__(self, master: Path, variant: int = STANDARD) -> None:
        notebook = open_notebook(master)
        with located(str(master)):
            notebook.cells = [cell for cell in notebook.cells if not cell.source.startswith(RECORDINGS)]
            _head_the_answers(notebook)
            self.loaded = loaded = LoadedExercise(
                parse_notebook(notebook), master.name, master.parent, variant
            )
            if not loaded.is_master:
                raise ModelError("it has no solution between ### BEGIN SOLUTION and ### END SOLUTION.")
            _head_the_written_answers(notebook, loaded)
            loaded.prove(STUDENTS_SEED, may_record=True)
            _add_recordings(notebook, loaded)
            _label(notebook, loaded)
            student = _students_version(notebook, variant, loaded.exercise.numbers)
            with TemporaryDirectory(prefix="deskit-", ignore_cleanup_errors=True) as elsewhere:
                copy_files(loaded.files, Path(elsewhere))
                if variant == STANDARD:
                    _refuse_files_left_behind(notebook, loaded, Path(elsewhere))
                _refuse_points_for_nothing(student, loaded, Path(elsewhere))
        self._master, self.master_text = master, notebook_text(notebook)
        self.students_text = notebook_text(student)

    def hand_out(self, folder: Path) -> Path:
        """Write the students' notebook and its data files, and return the notebook's path."""
        target = folder / self._master.name
        if target.exists() and target.samefile(self._master):
            raise ModelError(
                f"Releasing into {folder} would overwrite the master, {target.name}. Give --out."
            )
        write_if_changed(target, self.students_text.encode())
        copy_files(self.loaded.files, folder)
        return target


def released(master: Path) -> tuple[str, str]:
    """The master, with its metadata and its recorded runs brought up to date, and the student's version."""
    standard = Release(master)
    return standard.master_text, standard.students_text


def default_folder(master: Path) -> Path:
    home = master.resolve().parent
    return home.parent if home.name == "solutions" else home / "release"


def release(master: Path, folder: Path) -> Path:
    """Bring the master up to date, and put the copy that is for no student in particular in the folder."""
    standard = Release(master)
    target = standard.hand_out(folder)
    write_if_changed(master, standard.master_text.encode())
    return target


def _students_version(master: Any, variant: int, numbers: Mapping[str, Any]) -> Any:
    student = deepcopy(master)
    for cell, role in zip(student.cells, parse_notebook(master).all_cells, strict=True):
        source = HIDDEN.sub("", cell.source)
        if role.is_code:
            source = with_variant(_without_solutions(source), variant)
            cell.outputs, cell.execution_count = [], None
        else:
            source = SOLUTION.sub(rf"\1{WRITE_HERE}", source)
            # A picture that was pasted into a solution is stored beside the text.
            for name in list(cell.get("attachments", ())):
                if source != cell.source and f"attachment:{name}" not in unquote(source):
                    del cell.attachments[name]
        if stray := re.search(r"### ?(BEGIN|END) (SOLUTION|HIDDEN TESTS)", source):
            raise ModelError(f"`{stray[0]}` has no partner, so a solution could leak.")
        cell.source = filled_in(source, numbers) if role.answers or not role.is_code else source
    student.metadata.pop("widgets", None)
    return student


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


def _head_the_written_answers(notebook: Any, loaded: LoadedExercise) -> None:
    roles = parse_notebook(notebook).all_cells
    unplaced = {number for number, task in loaded.tasks.items() if task.is_written}
    unplaced -= {role.answers for role in roles if not role.is_code}
    for position, (cell, role) in enumerate(zip(notebook.cells, roles, strict=True)):
        checked = next((later.checks[0] for later in roles[position + 1 :] if later.checks), "")
        if not role.is_code and SOLUTION.search(role.source) and checked in unplaced:
            cell.source = f"{written_heading(checked)}\n{cell.source}"
            unplaced.remove(checked)
    if unplaced := unplaced - {role.answers for role in roles}:
        raise ModelError(
            f"question {min(unplaced)} has no cell for its answer. Above exercise.check({min(unplaced)}), "
            "add a Markdown cell with a model answer between ### BEGIN SOLUTION and ### END SOLUTION."
        )


def _add_recordings(notebook: Any, loaded: LoadedExercise) -> None:
    recordings = {number: task.recordings for number, task in loaded.tasks.items() if task.recordings}
    if not recordings:
        return
    text = json.dumps(recordings, separators=(",", ":"))
    pieces = (
        repr(text[at : at + _CHARACTERS_ON_A_LINE]) for at in range(0, len(text), _CHARACTERS_ON_A_LINE)
    )
    source = "\n".join(
        [RECORDINGS, "# fmt: off", "exercise.recorded(", *(f"    {piece}" for piece in pieces), ")"]
    )
    cell = nbformat.v4.new_code_cell(source, id="recordings")  # type: ignore[no-untyped-call]
    # Questions may be defined further down too, but the very first check needs its recordings.
    code = [at for at, other in enumerate(notebook.cells) if other.cell_type == "code"]
    first = next(at for at in code if "exercise.question(" in notebook.cells[at].source)
    notebook.cells.insert(first + 1, cell)


def _label(notebook: Any, loaded: LoadedExercise) -> None:
    """Write nbgrader's metadata, and fold the checks out of sight."""
    notebook.metadata["deskit"] = {"format": FORMAT, "exercise": loaded.name}
    notebook.metadata["kernelspec"] = {
        "display_name": "Python 3 (ipykernel)",
        "language": "python",
        "name": "python3",
    }
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    taken: set[str] = set()
    written = _label_the_written_answers(notebook, loaded)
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
            tasks = (loaded.tasks[number] for number in set(role.checks))
            labels["points"] = sum(task.points for task in tasks if task.number not in written)
        cell.metadata["nbgrader"] = labels
        if "exercise.question(" in cell.source or cell.source.startswith(RECORDINGS):
            cell.metadata["jupyter"] = {"source_hidden": True}


def _label_the_written_answers(notebook: Any, loaded: LoadedExercise) -> set[str]:
    """Make their Markdown cells what nbgrader calls manually graded answers, and return their questions."""
    labelled: set[str] = set()
    for cell, role in zip(notebook.cells, parse_notebook(notebook).all_cells, strict=True):
        if not role.is_code and role.answers in loaded.tasks.keys() - labelled:
            labelled.add(role.answers)
            cell.metadata["nbgrader"] = {
                "grade_id": f"written-{role.answers}",
                "grade": True,
                "locked": False,
                "points": loaded.tasks[role.answers].points,
                "solution": True,
                "schema_version": 3,
                "task": False,
            }
    return labelled


def _refuse_files_left_behind(master: Any, loaded: LoadedExercise, elsewhere: Path) -> None:
    """The solutions must work in a folder that has only what students are given."""
    if all(path.suffix == ".ipynb" or path.name.startswith(".") for path in loaded.folder.iterdir()):
        return
    shown = deepcopy(master)
    for cell in shown.cells:
        cell.source = HIDDEN.sub("", cell.source)
    try:
        LoadedExercise(parse_notebook(shown), "away from its folder", elsewhere).prove(STUDENTS_SEED)
    except ModelError as error:
        raise ModelError(
            f"{error}\nList each file that students need, as in Exercise(..., files=['times.csv'])."
        ) from None


def _refuse_points_for_nothing(student: Any, loaded: LoadedExercise, elsewhere: Path) -> None:
    notebook = parse_notebook(student)
    blank = LoadedExercise(notebook, "The student's version", elsewhere)
    if blank.exercise.numbers != loaded.exercise.numbers:
        raise ModelError(
            "its variants must be given by keyword, in `exercise = Exercise(..., variants=...)`."
        )
    for cell in notebook.cells:
        if cell.answers:
            blank.execute(cell.source, f"The student's version of answer {cell.answers}")
    for number, task in blank.tasks.items():
        mark = blank.judge(number, blank.namespace.get(task.variable))
        if mark.score != 0 and not task.is_written:
            raise ModelError(f"question {number} earns points before it is answered.\n{mark}")
    if missing := set(loaded.tasks) - {number for cell in notebook.cells for number in cell.checks}:
        raise ModelError(f"no cell calls exercise.check({min(missing)}).")
