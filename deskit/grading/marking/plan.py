"""What a run is to do: a job for each student's work on each exercise, and what goes in the gradebook."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from deskit.grading.authoring.loaded_exercise import Catalogue
from deskit.grading.authoring.notebooks import read_notebook
from deskit.grading.authoring.personal_copies import VariantList
from deskit.grading.gradebooks.roster import Roster
from deskit.grading.marking.jobs import Job
from deskit.grading.marking.layout import DAMAGED
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.marking.submissions import Download, HandedIn, Submission
from deskit.kernel.errors import ModelError, shortened, suggestion

NOT_REACHED = "Marking stopped before it reached this notebook."


class Plan:
    """`sheets` has one for each row of the grades. Those that can be marked are also in `jobs`."""

    def __init__(
        self, download: Download, catalogue: Catalogue, variants: VariantList, roster: Roster | None
    ) -> None:
        self._download, self._catalogue, self._variants, self._roster = download, catalogue, variants, roster
        self.sheets: list[Marksheet] = []
        self.jobs: list[Job] = []
        self._unlisted = 0
        for submission in download.submissions:
            self._add(submission)
        if self._unlisted > max(1, len(self.jobs)):
            raise ModelError(
                f"{self._unlisted} notebooks are personal copies, and it is not known whose. "
                "Give --variants the variants.csv that `deskit release --students` wrote."
            )
        self.students: defaultdict[str, list[str]] = defaultdict(list)
        """Who handed in each exercise."""
        for sheet in sorted((s for s in self.sheets if s.exercise), key=lambda sheet: sheet.exercise):
            self.students[sheet.exercise].append(sheet.student)

    def _add(self, submission: Submission) -> None:
        def new_sheet(exercise: str, problem: str) -> Marksheet:
            sheet = Marksheet(submission.student, exercise, submission.identity, problem=problem)
            sheet.is_late = submission.is_late
            self.sheets.append(sheet)
            return sheet

        notebooks: defaultdict[str | None, list[HandedIn]] = defaultdict(list)
        for file in submission.files:
            notebooks[file.exercise].append(file)
        own_files, unknown = notebooks.pop(None, []), notebooks.pop("", [])
        notebooks.pop(DAMAGED, None)
        for name, copies in notebooks.items():
            assert name
            sheet = new_sheet(name, NOT_REACHED)
            if problem := self._settle_variant(sheet, copies):
                sheet.problem = problem
            else:
                usable = [file for file in own_files if file.path.is_file()]
                self.jobs.append(Job(sheet, self._catalogue.paths[name].resolve(), copies, usable))
        problems = list(submission.problems)
        if not notebooks:
            problems += [f"{file.name} is not one of the exercises being marked." for file in unknown]
        if problems or not notebooks:
            others = shortened(", ".join(file.name for file in own_files), 100)
            new_sheet(
                "", " ".join(problems) or f"No notebook was handed in{f', only {others}' if others else ''}."
            )

    def _settle_variant(self, sheet: Marksheet, copies: Sequence[HandedIn]) -> str:
        """Give the sheet the variant of whoever handed it in, or say why that cannot be told."""
        given: set[int] = set()
        if self._variants.has(sheet.exercise):
            if not self._catalogue.is_master(sheet.exercise):
                raise ModelError("--variants needs the masters, to work out each variant. Give --exercises.")
            people = self._roster.find(sheet.identity).people if self._roster else []
            given = self._variants.variants_of(sheet.exercise, sheet.identity, people)
        if len(given) > 1:
            return "It could be any of several variants in the list. Give its students one and the same."
        if given:
            (sheet.variant,) = given
        elif self._variants.has(sheet.exercise):
            return "The list of variants has nobody of this name. Add a row: the standard copy is variant 0."
        elif any(read_notebook(copy.path).variant for copy in copies):
            self._unlisted += 1
            return "It is a personal copy, and no list of variants says whose. Give --variants."
        return ""

    def for_the_gradebook(self, only: str | None, has_one_column: bool) -> list[str]:
        """The exercises to fill in. One that a few students handed in by mistake is left out."""
        if only is not None:
            if only not in self.students:
                raise ModelError(f"Nobody handed in {only}.{suggestion(only, self.students)}")
            return [only]
        counts = {name: len(students) for name, students in self.students.items()}
        most = max(counts.values(), default=0)
        if not has_one_column:
            # A download from Canvas or Moodle is of one assignment, though that may have several notebooks.
            is_one_assignment = all(sheet.identity.system for sheet in self.sheets)
            return [name for name, count in counts.items() if 2 * count > most or not is_one_assignment]
        everyone = len({student for students in self.students.values() for student in students})
        chosen = [name for name, count in counts.items() if 2 * count > everyone]
        if counts and len(chosen) != 1:
            who = "; ".join(f"{name} from {shortened(', '.join(s))}" for name, s in self.students.items())
            raise ModelError(
                f"There is one column to fill in, but several exercises: {who}. Pick one with --only."
            )
        return chosen

    def account_of_files(self) -> Iterator[list[str]]:
        """A row for each file of the download: its place, whose it is, and what was done with it."""
        to_mark = {copy.place: len(job.notebooks) for job in self.jobs for copy in job.notebooks}
        for submission in self._download.submissions:
            has_work = any(file.place in to_mark for file in submission.files)
            for file in submission.files:
                if file.place in to_mark:
                    rivals = ", where the best copy counts" if to_mark[file.place] > 1 else ""
                    use = f"marked as {file.exercise}{rivals}"
                elif file.exercise is None:
                    use = "put beside the notebook" if has_work else "not used: there is no notebook to mark"
                else:
                    use = {DAMAGED: "damaged", "": "not one of the exercises"}.get(
                        file.exercise, "needs review"
                    )
                yield [file.place, submission.student, use]
        yield from ([place, "", "not used: it is no student's"] for place in self._download.nobodys)
        yield from ([place, "", "not used: it is hidden, or a link"] for place in self._download.ignored)
