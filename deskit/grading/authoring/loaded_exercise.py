"""An exercise as the marker knows it, from a notebook that the instructor trusts."""

from collections.abc import Iterable, Mapping
from contextlib import redirect_stdout
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

from deskit.formats.course import course_folder
from deskit.grading.authoring.exercise import Exercise, as_data, on_check
from deskit.grading.authoring.marks import Mark
from deskit.grading.authoring.notebooks import SOLUTION, Cell, Notebook, read_notebook
from deskit.grading.authoring.questions import Task
from deskit.kernel.errors import ModelError


class Paper:
    """Runs the notebook's cells, here in this process. A master's solutions become the reference answers."""

    def __init__(self, notebook: Notebook, label: str) -> None:
        self.is_master = is_master(notebook)
        self.given: list[Cell] = [cell for cell in notebook.cells if cell.is_given]
        self.namespace: dict[str, Any] = {"__name__": "__exercise__"}
        token = on_check.set(self._keep_solution)
        try:
            for position, cell in enumerate(notebook.cells, start=1):
                if self.is_master or cell.is_given:
                    self._execute(cell.source, f"{label}, code cell {position}")
        finally:
            on_check.reset(token)
        exercise = self.namespace.get("exercise")
        if not isinstance(exercise, Exercise) or not exercise._tasks:
            raise ModelError(
                f"{label} has no questions. It needs `exercise = Exercise(...)`, and some questions."
            )
        self.name, self.tasks = exercise.name, exercise._tasks
        self.points = sum(task.points for task in self.tasks.values())

    def _execute(self, source: str, place: str) -> None:
        try:
            with redirect_stdout(StringIO()):
                exec(compile(source, place, "exec"), self.namespace)
        except Exception as error:
            raise ModelError(f"{place}: {type(error).__name__}: {error}") from None

    def _keep_solution(self, task: Task, answer: Any) -> None:
        task.solution = as_data(answer)

    def judge(self, question: int | str, answer: Any, seed: int = 1) -> Mark:
        """Mark an answer that is at hand, as a test of the exercise does."""
        return self.tasks[str(question)].judge(partial(as_data, answer), seed, self.is_master)

    def prove(self, seed: int, may_record: bool = False) -> None:
        """Refuse to go on unless the master's own solutions earn full marks."""
        for task in self.tasks.values():
            mark = task.judge(lambda task=task: task.solution, seed, True, may_record)  # type: ignore[misc]
            if mark.score != mark.points:
                raise ModelError(f"{self.name}: the solution does not earn full marks.\n{mark}")


def is_master(notebook: Notebook) -> bool:
    return any(SOLUTION.search(cell.source) for cell in notebook.cells)


def load_paper(path: Path) -> Paper:
    return Paper(read_notebook(path), path.name)


class Catalogue:
    """The exercises that can be marked: the masters in a folder, or else the ones that ship."""

    def __init__(self, folder: Path | None) -> None:
        if folder is not None and (folder / "solutions").is_dir():
            folder = folder / "solutions"
        self.paths: dict[str, Path] = {}
        self._notebooks: dict[str, Notebook] = {}
        for path in sorted((folder or course_folder() / "exercises").glob("*.ipynb")):
            notebook = read_notebook(path)
            if notebook.names:
                name = notebook.names[0]
                if name in self.paths:
                    raise ModelError(
                        f"{path.name} and {self.paths[name].name} both define the exercise {name}."
                    )
                self.paths[name], self._notebooks[name] = path, notebook
        if not self.paths:
            raise ModelError(f"There is no exercise notebook in {folder}.")

    def is_master(self, name: str) -> bool:
        return is_master(self._notebooks[name])

    def recognise(self, notebook: Notebook) -> str:
        """From what is in the notebook, and never from its file name.

        Empty if it is none of these exercises.
        """
        if notebook.names:
            return next((name for name in notebook.names if name in self.paths), "")
        by_title = (name for name, known in self._notebooks.items() if known.title == notebook.title != "")
        return next(by_title, "") or _only(self._sharing_cells(notebook))

    def _sharing_cells(self, notebook: Notebook) -> Mapping[str, int]:
        lines = _lines(cell.source for cell in notebook.cells)
        known = {name: _lines(cell.source for cell in other.cells) for name, other in self._notebooks.items()}
        return {name: len(lines & theirs) for name, theirs in known.items()}


def _lines(sources: Iterable[str]) -> set[str]:
    return {line.strip() for source in sources for line in source.splitlines() if len(line.strip()) > 30}


def _only(shared: Mapping[str, int]) -> str:
    """The exercise that the notebook has clearly the most in common with."""
    best, *others = sorted(shared.values(), reverse=True)
    return max(shared, key=shared.__getitem__) if best >= 8 and best > 2 * max(others, default=0) else ""
