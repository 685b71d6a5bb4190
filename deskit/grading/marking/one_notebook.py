"""Marking one notebook. The student's kernel only supplies answers: all the judging is done here."""

import time
from functools import partial
from typing import Any

from deskit.grading.authoring.answers import AnswerFailed, CallFailed, decode, remote_function
from deskit.grading.authoring.loaded_exercise import LoadedExercise
from deskit.grading.authoring.marks import Mark
from deskit.grading.authoring.notebooks import HIDDEN, RECORDINGS, Cell, Notebook
from deskit.grading.authoring.questions import Task
from deskit.grading.authoring.variants import STANDARD, with_variant
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.marking.student_kernel import KernelLost, PastDeadline, Reply, StudentKernel
from deskit.grading.marking.time_limit import Overdue, time_limit
from deskit.kernel.errors import shortened

_MOST_CELLS_TO_GIVE_UP_ON = 8
_MOST_NOTES = 50
LEAST_SECONDS_TO_JUDGE = 120
OUT_OF_TIME = "The time for marking ran out before the end of the notebook."


class _TooManyFailures(BaseException):
    pass


class NotebookMarker:
    """Runs a notebook's cells in order, and judges each answer when its check is reached."""

    def __init__(
        self, sheet: Marksheet, notebook: Notebook, exercise: LoadedExercise, kernel: StudentKernel, seed: int
    ) -> None:
        self._sheet, self._notebook, self._cells = sheet, notebook, notebook.cells
        self._exercise, self._kernel, self._seed = exercise, kernel, seed
        self._tasks = {number: task for number, task in exercise.tasks.items() if not task.is_written}
        self._marks: dict[str, Mark] = {}
        self._replayable: list[str] = []
        self._given_up = 0
        self._errors: dict[int, Reply] = {}
        """By the position of the cell."""
        self._functions_that_raised: set[str] = set()

    def automatic_marks(self) -> dict[str, Mark]:
        """Notes and problems are added to the sheet on the way."""
        try:
            if self._tasks:
                self._kernel.start()
                self._run_in_order()
                self._run_what_came_too_early()
        except _TooManyFailures:
            self._sheet.problem = (
                f"More than {_MOST_CELLS_TO_GIVE_UP_ON} cells ran too long or killed the kernel."
            )
        except PastDeadline:
            self._sheet.problem = OUT_OF_TIME
        finally:
            self._kernel.stop()
        for position, reply in sorted(self._errors.items()):
            self._report_error(position, reply["error"])
        return {
            number: self._marks.get(number) or Mark(number, task.title, task.points, None, [], "Not reached.")
            for number, task in self._tasks.items()
        }

    def _run_in_order(self) -> None:
        moments = {number: self._moment_to_judge(number) for number in self._tasks}
        self._supply_what_is_missing()
        for position in range(len(self._cells)):
            self._run_cell(position)
            for number, (moment, from_check) in moments.items():
                if moment == position:
                    self._marks[number] = self._judge(self._tasks[number], from_check)

    def _run_what_came_too_early(self) -> None:
        """A cell, or a function in one, may need a name that a later cell gives. It gets a second chance."""
        variables = [task.variable for task in self._tasks.values()]
        for _ in self._cells:
            early = [at for at, reply in sorted(self._errors.items()) if reply.get("kind") == "name"]
            for position in early:
                self._run_cell(position)
                task = self._tasks.get(question_at(self._cells, position))
                is_an_answer = self._cells[position].answers or (task and variables.count(task.variable) == 1)
                if task and is_an_answer and position not in self._errors:
                    self._marks[task.number] = self._judge(task, from_check=False)
            if all(position in self._errors for position in early):
                break
        for number, task in self._tasks.items():
            mark = self._marks.get(number)
            if mark is None or (not mark.answered and variables.count(task.variable) == 1):
                self._marks[number] = self._judge(task, from_check=False)
            elif number in self._functions_that_raised:
                again = self._judge(task, from_check=True)
                self._marks[number] = max(mark, again, key=lambda each: each.score or 0)

    def _moment_to_judge(self, number: str) -> tuple[int, bool]:
        """The cell after which to collect the answer, and whether that is the question's check."""
        checks = [at for at, cell in enumerate(self._cells) if number in cell.checks]
        answers = [at for at, cell in enumerate(self._cells) if cell.answers == number]
        if len(checks) > 1 or len(answers) > 1:
            self._note(f"A cell of question {number} appears more than once. The last answer was marked.")
        if checks and checks[-1] >= max(answers, default=0):
            return checks[-1], True
        self._note(f"The check of question {number} is missing or out of place. It was marked all the same.")
        later = range(answers[-1] + 1 if answers else len(self._cells), len(self._cells))
        return next((at for at in later if self._cells[at].answers), len(self._cells)) - 1, False

    def _supply_what_is_missing(self) -> None:
        first_answer = next((at for at, cell in enumerate(self._cells) if cell.answers), len(self._cells))
        given = list(filter(None, (_as_given(c) for c in self._exercise.notebook.cells if c.is_given)))
        theirs = [_as_given(cell) for cell in self._cells]
        if [source for source in theirs if source in given] != given or given[0] not in theirs[:first_answer]:
            # A copy from an earlier release differs through no doing of the student's.
            if not 0 < self._notebook.format < self._exercise.notebook.format:
                self._note(
                    "A cell that came with the exercise was changed, moved or deleted. "
                    "The original ran first."
                )
            for source in given:
                self._run(source)

    def _run_cell(self, position: int) -> None:
        self._errors.pop(position, None)
        if "error" in (reply := self._run(self._cells[position].source)):
            self._errors[position] = reply

    def _run(self, source: str) -> Reply:
        try:
            reply = self._kernel.ask("run", source=source)
        except KernelLost as lost:
            self._recover()
            return {"error": str(lost)}
        if reply.get("kind") == "overdue":
            self._give_up_on_a_cell()
        else:
            self._replayable.append(source)
        return reply

    def _report_error(self, position: int, error: str) -> None:
        question = question_at(self._cells, position)
        excerpt = shortened(self._cells[position].source, 40)
        place = f"A cell of question {question}" if question else f"The cell `{excerpt}`"
        self._note(f"{place} did not finish: {error}")
        mark = self._marks.get(question)
        if mark and mark.score is not None and mark.score < mark.points:
            mark.note_crash(error)

    def _note(self, text: str) -> None:
        note = text if text.endswith((".", "?", "!")) else f"{text}."
        if note not in self._sheet.notes and len(self._sheet.notes) < _MOST_NOTES:
            self._sheet.notes.append(note)

    def _give_up_on_a_cell(self) -> None:
        self._given_up += 1
        if self._given_up > _MOST_CELLS_TO_GIVE_UP_ON:
            raise _TooManyFailures

    def _recover(self) -> None:
        """Start again, with only the cells that finished."""
        while True:
            self._give_up_on_a_cell()
            self._kernel.start()
            try:
                for at, source in enumerate(self._replayable):  # noqa: B007
                    self._kernel.ask("run", source=source)
                return
            except KernelLost:
                del self._replayable[at]

    def _judge(self, task: Task, from_check: bool) -> Mark:
        allowed = max(LEAST_SECONDS_TO_JUDGE, 2 * self._kernel.timeout)
        left = self._kernel.deadline - time.time()
        try:
            with time_limit(min(allowed, left)), self._exercise.in_its_folder():
                mark = task.judge(
                    partial(self._collect, task, from_check), self._seed, self._exercise.is_master
                )
        except Overdue:
            if left < allowed:
                raise PastDeadline from None
            self._kernel.has_timed_out = True
            self._recover()
            return Mark(
                task.number, task.title, task.points, None, [], f"Judging it took over {allowed} seconds."
            )
        for part in mark.parts:
            part.opener = None
        return mark

    def _collect(self, task: Task, from_check: bool) -> Any:
        reply = self._ask(task, "export", variable=task.variable, from_check=from_check)
        if "function" in reply:
            return remote_function(partial(self._call, task))
        if self._sheet.variant or self._sheet.stated_variant:
            self._sheet.answers[task.number] = reply.get("data", "")
        return decode(reply.get("data", ""))

    def _call(self, task: Task, arguments: str) -> str:
        data = self._ask(task, "call", arguments=arguments).get("data", "")
        try:
            decode(data)
        except CallFailed:
            self._functions_that_raised.add(task.number)
        return data

    def _ask(self, task: Task, action: str, **details: object) -> Reply:
        try:
            reply = self._kernel.ask(action, question=task.number, **details)
        except KernelLost as lost:
            self._recover()
            reply = {"error": str(lost)}
        if "error" in reply:
            message = f"The answer could not be collected: {reply['error']}."
            self._note(f"Question {task.number}: {message}")
            raise AnswerFailed(message)
        if "unusable" in reply:
            raise AnswerFailed(reply["unusable"])
        return reply


def question_at(cells: list[Cell], position: int) -> str:
    """The question that a code cell seems to belong to, or "" if none."""
    if cells[position].answers:
        return cells[position].answers
    following = next((cell for cell in cells[position:] if cell.checks or cell.answers), None)
    return following.checks[0] if following and not following.answers else ""


def _as_given(cell: Cell) -> str:
    """A cell's source, less what differs between the master and each student's copy."""
    if cell.source.startswith(RECORDINGS):
        return ""
    return with_variant(HIDDEN.sub("", cell.source), STANDARD).replace(f", variant={STANDARD}", "").strip()
