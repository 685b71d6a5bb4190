"""One run of `deskit grade`, from a pile of submissions to the files that report on it."""

import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from math import inf
from pathlib import Path

from deskit.grading.authoring.loaded_exercise import Catalogue, LoadedExercise, load_exercise
from deskit.grading.authoring.personal_copies import VariantList
from deskit.grading.gradebooks.gradebook import Gradebook, Points
from deskit.grading.gradebooks.roster import Roster
from deskit.grading.marking.batch import mark_all
from deskit.grading.marking.borrowed_work import flag_borrowed_work
from deskit.grading.marking.hand_marks import HandMarks
from deskit.grading.marking.jobs import Conditions, Job
from deskit.grading.marking.lateness import Lateness, Penalty
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.marking.one_notebook import OUT_OF_TIME
from deskit.grading.marking.plan import Plan
from deskit.grading.marking.records import Record, fingerprint, marker_fingerprint
from deskit.grading.marking.results_folder import ResultsFolder, filled_path
from deskit.grading.marking.submissions import Download
from deskit.grading.marking.written import question_text
from deskit.kernel.errors import ModelError

_SHIPPED = "Marked with the shipped checks only, which students can run themselves, and no hidden ones."
_MASTERS = "Marked with the masters' checks, including the hidden ones."
_KEPT = "It is not in this download, so the marks are those of an earlier run."


@dataclass
class Options:
    """Those of `deskit grade`, whose help says what each is for."""

    submissions: Path
    exercises: Path | None = None
    seed: int = 1
    gradebook: Path | None = None
    column: str | None = None
    out_of: float | None = None
    only: str | None = None
    groups: Path | None = None
    variants: Path | None = None
    late_penalty: str | None = None
    extensions: Path | None = None
    layout: str | None = None
    timeout: int = 60
    deadline: int | None = None
    workers: int | None = None


class MarkingRun:
    """Whatever can be refused is refused here, before any notebook is run. `notices` says what was found."""

    def __init__(self, options: Options, folder: ResultsFolder, scratch: Path) -> None:
        self._options, self._folder = options, folder
        deadline = time.time() + (options.deadline or inf)
        self._conditions = Conditions(scratch, options.seed, options.timeout, deadline)
        catalogue, self._variants = Catalogue(options.exercises), VariantList(options.variants)
        self._gradebook = self._open_gradebook()
        roster = self._gradebook.roster if self._gradebook else None
        download = Download(options.submissions, scratch, folder.path, catalogue, roster, options.layout)
        download.name_students(
            {r.sheet.identity: r.sheet.student for r in folder.records.values() if r.sheet.identity.id}
        )
        self._plan = plan = Plan(download, catalogue, self._variants, roster)
        self._exercises = {name: load_exercise(catalogue.paths[name]) for name in plan.students}
        self._bases = {
            name: _MASTERS if each.is_master else _SHIPPED for name, each in self._exercises.items()
        }
        self._sheets = {(sheet.student, sheet.exercise): sheet for sheet in plan.sheets}
        self._sort_out_earlier_records()
        penalty = Penalty.parse(options.late_penalty) if options.late_penalty else Penalty()
        self._lateness = Lateness(list(self._sheets.values()), roster, penalty, options.extensions)
        self.notices = [*download.notices, *self._what_was_found(download), *self._choose_columns()]
        self.notices += self._lateness.notices
        self._hand_marks = self._read_hand_marks()
        for name in {job.sheet.exercise for job in self.jobs}:
            if self._exercises[name].is_master:
                self._exercises[name].prove(options.seed)

    def _open_gradebook(self) -> Gradebook | None:
        options = self._options
        if options.gradebook is None:
            for name in ("out_of", "only", "groups"):
                if getattr(options, name) is not None:
                    raise ModelError(
                        f"--{name.replace('_', '-')} is for filling in a gradebook. Give --gradebook."
                    )
            return None
        gradebook = Gradebook(options.gradebook)
        filled = filled_path(self._folder.path, gradebook).resolve()
        if options.gradebook.resolve() in (
            filled,
            filled.with_stem("gradebook.previous"),
            filled.with_stem("grades"),
        ):
            raise ModelError(f"The results would overwrite {options.gradebook}. Give --out another folder.")
        if options.groups:
            gradebook.roster.take_groups(Roster(options.groups))
        return gradebook

    def _sort_out_earlier_records(self) -> None:
        """Reuse the marks of unchanged work, and keep those of students who are not in this download."""
        self.jobs: list[Job] = []
        """The work that has to be run."""
        self._stamps: dict[tuple[str, str], tuple[str, tuple[str, ...]]] = {}
        sources = {name: self._fingerprint_of(exercise) for name, exercise in self._exercises.items()}
        for job in self._plan.jobs:
            key, files = (job.sheet.student, job.sheet.exercise), (*job.notebooks, *job.files)
            work = [sources[key[1]], job.sheet.variant, *(part for f in files for part in (f.name, f.path))]
            self._stamps[key] = (
                fingerprint(work),
                tuple(fingerprint([n.place, n.path]) for n in job.notebooks),
            )
            record = self._folder.records.get(key)
            if (
                record
                and record.fingerprint == self._stamps[key][0]
                and self._options.timeout <= (record.sheet.timed_out_at or inf)
                and record.sheet.problem != OUT_OF_TIME
            ):
                self._sheets[key] = replace(
                    record.sheet, identity=job.sheet.identity, is_late=job.sheet.is_late
                )
            else:
                self.jobs.append(job)
        present = {notebook for _, notebooks in self._stamps.values() for notebook in notebooks}
        absent = {key: record for key, record in self._folder.records.items() if key not in self._sheets}
        self._renamed = [record.sheet for record in absent.values() if present.intersection(record.notebooks)]
        for key, record in absent.items():
            if record.sheet not in self._renamed:
                self._sheets[key] = replace(record.sheet, is_kept=True, flags=[_KEPT])

    def _fingerprint_of(self, exercise: LoadedExercise) -> str:
        """Of all that an exercise's marks depend on, which leaves out most of its text."""
        code = [cell.source for cell in exercise.notebook.cells]
        written = [
            question_text(exercise, task.number) for task in exercise.tasks.values() if task.is_written
        ]
        files = [*exercise.files.values(), *sorted(exercise.folder.glob("*.py"))]
        return fingerprint([marker_fingerprint(), self._options.seed, code, written, *files])

    def _what_was_found(self, download: Download) -> Iterator[str]:
        yield f"Students found: {len(download.submissions)}."
        for name, students in self._plan.students.items():
            own = " Each has the variant that the list gives." if self._variants.has(name) else ""
            yield f"{name}: {len(students)} handed in, out of {self._exercises[name].points:g} points.{own}"
        yield from dict.fromkeys(self._bases.values())
        for job in (job for job in self._plan.jobs if len(job.notebooks) > 1):
            names = ", ".join(notebook.name for notebook in job.notebooks)
            yield f"{job.sheet.student} is taken as one student, whose best notebook counts: {names}."
        if download.nobodys:
            yield f"Files that are no student's: {len(download.nobodys)}, such as {download.nobodys[0]}."
        if unchanged := len(self._plan.jobs) - len(self.jobs):
            yield f"Unchanged since the last run: {unchanged}. To be run: {len(self.jobs)}."

    def _choose_columns(self) -> list[str]:
        book, options = self._gradebook, self._options
        if not book:
            return []
        has_one_column = book.is_worksheet or options.column is not None or options.out_of is not None
        names = self._plan.for_the_gradebook(options.only, has_one_column)
        is_from_moodle = any(sheet.identity.system == "moodle" for sheet in self._plan.sheets)
        points = {name: _points_of(self._exercises[name]) for name in names}
        said = book.choose_columns(points, options.column, options.out_of, is_from_moodle)
        for name in sorted(self._plan.students.keys() - set(names)):
            said.append(
                f"{name} is left out of the gradebook. It came from {', '.join(self._plan.students[name])}."
            )
        matched = {
            person for sheet in self._plan.sheets for person in book.roster.find(sheet.identity).people
        }
        return [
            *said,
            f"{len(matched)} of the gradebook's {len(book.roster.people)} students have handed in.",
        ]

    def _read_hand_marks(self) -> HandMarks:
        questions = {n: {t.number: t.points for t in e.tasks.values()} for n, e in self._exercises.items()}
        return HandMarks(self._folder.path, list(self._sheets.values()), questions)

    def run(self) -> Generator[None, None, None]:
        """Every mark is on disk as soon as it is made, so stopping at any moment loses none."""
        folder = self._folder
        folder.begin()
        self._hand_marks.create()
        for key, stamps in self._stamps.items():
            if self._sheets[key].marks:
                folder.keep(Record(self._sheets[key], *stamps))
        if not self.jobs:
            return
        from joblib import cpu_count

        with closing(mark_all(self.jobs, self._conditions, self._options.workers or cpu_count())) as finished:
            for sheet in finished:
                key = sheet.student, sheet.exercise
                self._sheets[key] = sheet
                if sheet.marks:
                    folder.keep(Record(sheet, *self._stamps[key]))
                if not folder.has_grades:
                    sheets = self._final_sheets()
                    folder.write_pages(sheets[list(self._sheets).index(key)], self._bases[sheet.exercise])
                    folder.write_grades(sheets)
                yield

    def _final_sheets(self) -> list[Marksheet]:
        """Copies of the sheets, with the penalties and the hand marks."""
        sheets = [sheet.copy() for sheet in self._sheets.values()]
        for sheet in sheets:
            self._lateness.apply(sheet)
        self._hand_marks.apply(sheets)
        return sheets

    def finish(self) -> list[str]:
        """Write the reports, and say what was done."""
        for sheet in self._renamed:
            self._folder.forget(sheet)
        self._hand_marks.read()  # the instructor may have gone on marking meanwhile
        sheets = self._final_sheets()
        flag_borrowed_work(sheets, self._variants)
        return self._folder.write_reports(sheets, self._bases, self._plan.account_of_files(), self._gradebook)

    def stop(self) -> str:
        """Say where an interrupted run has got to. It leaves an earlier run's reports as they were."""
        done = sum(bool(self._sheets[job.sheet.student, job.sheet.exercise].marks) for job in self.jobs)
        kept = " The earlier reports are untouched." if self._folder.has_grades else ""
        return f"Stopped after {done} of {len(self.jobs)}.{kept} Run the same command to go on from there."


def _points_of(exercise: LoadedExercise) -> Points:
    written = sum(task.points for task in exercise.tasks.values() if task.is_written)
    return Points(exercise.points - written, written)
