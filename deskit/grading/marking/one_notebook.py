"""Marking one notebook. The student's kernel only supplies answers: all the judging is done here."""

import shutil
import threading
from _thread import interrupt_main
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from deskit.grading.authoring.answers import AnswerFailed, decode, remote_function
from deskit.grading.authoring.loaded_exercise import LoadedExercise
from deskit.grading.authoring.marks import Mark, Marksheet
from deskit.grading.authoring.notebooks import Cell, Notebook
from deskit.grading.authoring.questions import Task
from deskit.grading.marking.student_kernel import UNCOLLECTED, KernelLost, StudentKernel
from deskit.kernel import limits
from deskit.kernel.errors import shortened

_MOST_CELLS_TO_GIVE_UP_ON = 8
_MOST_FILES_TO_COPY = 200
_LEAST_SECONDS_TO_JUDGE = 120


class _Hopeless(Exception):
    pass


def mark_notebook(
    sheet: Marksheet, notebook: Notebook, beside: Path | None, paper: LoadedExercise, seed: int, timeout: int
) -> None:
    """Fill in the sheet. `beside` is a folder of the student's own files."""
    with TemporaryDirectory(prefix="deskit-", ignore_cleanup_errors=True) as scratch:
        kernel = StudentKernel(Path(scratch), timeout)
        kernel.folder.mkdir()
        _copy_own_files(beside, kernel.folder)
        try:
            kernel.start()
            sheet.marks = _Sitting(notebook, paper, kernel, sheet.notes, seed, timeout).marks()
        except _Hopeless:
            sheet.problem = f"More than {_MOST_CELLS_TO_GIVE_UP_ON} cells ran too long or killed the kernel."
        finally:
            kernel.stop()
    for part in (part for mark in sheet.marks for part in mark.parts):
        part.opener = None


def _copy_own_files(source: Path | None, folder: Path) -> None:
    files = (p for p in source.iterdir() if p.is_file() and not p.is_symlink()) if source else ()
    for path in sorted(files)[:_MOST_FILES_TO_COPY]:
        if path.suffix != ".ipynb" and path.stat().st_size <= limits.FILE_BYTES:
            shutil.copyfile(path, folder / path.name)


class _Sitting:
    def __init__(
        self,
        notebook: Notebook,
        paper: LoadedExercise,
        kernel: StudentKernel,
        notes: list[str],
        seed: int,
        timeout: int,
    ) -> None:
        self.cells, self.paper, self.kernel, self.notes = notebook.cells, paper, kernel, notes
        self.seed, self.seconds_to_judge = seed, max(_LEAST_SECONDS_TO_JUDGE, 2 * timeout)
        self.replayable: list[str] = []
        self.given_up = 0
        self.trouble: dict[str, str] = {}

    def marks(self) -> list[Mark]:
        tasks, found = self.paper.tasks, dict[str, Mark]()
        moments = {number: self._moment_to_judge(number) for number in tasks}
        self._supply_what_is_missing()
        early = []
        for position, cell in enumerate(self.cells):
            if self._run(cell, position).startswith("NameError"):
                early.append(position)
            for number, (moment, from_check) in moments.items():
                if moment == position:
                    found[number] = self._judge(tasks[number], from_check)
        # A cell that was moved above one that it needs gets a second chance.
        for position in early:
            self._run(self.cells[position], position)
        variables = [task.variable for task in tasks.values()]
        for number, task in tasks.items():
            is_its_own = variables.count(task.variable) == 1
            if number not in found or (
                is_its_own and (not found[number].answered or self._ran_early(number, early))
            ):
                found[number] = self._judge(task, from_check=False)
            if number in self.trouble and found[number].score != task.points:
                found[number].remark = _sentence(f"Its cell did not finish: {self.trouble[number]}")
        return [found[number] for number in tasks]

    def _ran_early(self, number: str, early: list[int]) -> bool:
        return any(self._question_at(position) == number for position in early)

    def _moment_to_judge(self, number: str) -> tuple[int, bool]:
        """The cell after which to collect the answer, and whether that is the question's check."""
        checks = [at for at, cell in enumerate(self.cells) if number in cell.checks]
        answers = [at for at, cell in enumerate(self.cells) if cell.answers == number]
        if len(checks) > 1 or len(answers) > 1:
            self.notes.append(
                f"A cell of question {number} appears more than once. The last answer was marked."
            )
        if checks and checks[-1] >= max(answers, default=0):
            return checks[-1], True
        self.notes.append(
            f"The check of question {number} is missing or out of place. It was marked all the same."
        )
        later = range(answers[-1] + 1 if answers else len(self.cells), len(self.cells))
        return next((at for at in later if self.cells[at].answers), len(self.cells)) - 1, False

    def _supply_what_is_missing(self) -> None:
        first_answer = next((at for at, cell in enumerate(self.cells) if cell.answers), len(self.cells))
        given = [cell.source.strip() for cell in self.paper.notebook.cells if cell.is_given]
        theirs = [cell.source.strip() for cell in self.cells]
        if [source for source in theirs if source in given] != given or given[0] not in theirs[:first_answer]:
            self.notes.append(
                "A cell that came with the exercise was changed, moved or deleted. The original ran first."
            )
            for source in given:
                self._run(Cell(source, [], ""), None)

    def _question_at(self, position: int | None) -> str:
        """The question that a cell seems to belong to."""
        if position is None:
            return ""
        if self.cells[position].answers:
            return self.cells[position].answers
        following = next((cell for cell in self.cells[position:] if cell.checks or cell.answers), None)
        return following.checks[0] if following and not following.answers else ""

    def _run(self, cell: Cell, position: int | None) -> str:
        try:
            error = self.kernel.run(cell.source)
        except KernelLost as lost:
            error = str(lost)
            self._recover()
        else:
            if error.startswith("it was still running"):
                self._give_up_on_a_cell()
            else:
                self.replayable.append(cell.source)
        question = self._question_at(position)
        if error:
            place = (
                f"A cell of question {question}" if question else f"The cell `{shortened(cell.source, 40)}`"
            )
            self._note(f"{place} did not finish: {error}")
            self.trouble[question] = error
        return error

    def _note(self, text: str) -> None:
        if (note := _sentence(text)) not in self.notes and len(self.notes) < 50:
            self.notes.append(note)

    def _give_up_on_a_cell(self) -> None:
        self.given_up += 1
        if self.given_up > _MOST_CELLS_TO_GIVE_UP_ON:
            raise _Hopeless

    def _recover(self) -> None:
        """Start again, with only the cells that finished."""
        while True:
            self._give_up_on_a_cell()
            self.kernel.start()
            try:
                for at, source in enumerate(self.replayable):  # noqa: B007
                    self.kernel.run(source)
                return
            except KernelLost:
                del self.replayable[at]

    def _judge(self, task: Task, from_check: bool) -> Mark:
        try:
            with _time_limit(self.seconds_to_judge):
                mark = task.judge(partial(self._collect, task, from_check), self.seed, self.paper.is_master)
        except TimeoutError:
            self._recover()
            remark = f"Judging the answer took over {self.seconds_to_judge} seconds."
            return Mark(task.number, task.title, task.points, None, [], remark)
        for part in mark.failures:
            if part.message.startswith(UNCOLLECTED):
                self._note(f"Question {task.number}: {part.message}")
        return mark

    def _collect(self, task: Task, from_check: bool) -> Any:
        reply = self._ask(f"export({task.number!r}, {task.variable!r}, globals(), {from_check})")
        if "function" in reply:
            return remote_function(lambda given: self._ask(f"call({task.number!r})", given).get("data", ""))
        return decode(reply.get("data", ""))

    def _ask(self, request: str, enclosure: str = "") -> dict[str, str]:
        try:
            reply = self.kernel.ask(request, enclosure)
        except KernelLost as lost:
            self._recover()
            raise AnswerFailed(f"{UNCOLLECTED}: {lost}.") from None
        if "failed" in reply:
            raise AnswerFailed(shortened(reply["failed"], 600))
        return reply


def _sentence(text: str) -> str:
    return text if text.endswith((".", "?", "!")) else f"{text}."


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    """A model is only data, but running it can still take hours.

    This works on systems that have no alarms.
    """
    expired = threading.Event()

    def expire() -> None:
        expired.set()
        interrupt_main()

    timer = threading.Timer(seconds, expire)
    timer.start()
    try:
        yield
    except KeyboardInterrupt:
        if expired.is_set():
            raise TimeoutError from None
        raise
    finally:
        timer.cancel()
