"""One round of marking, from a pile of submissions to the files that report on it."""

from collections.abc import Iterator
from pathlib import Path

from deskit.formats.files import replacing
from deskit.grading.authoring.loaded_exercise import Catalogue, load_paper
from deskit.grading.authoring.marks import Marksheet
from deskit.grading.gradebooks import gradescope
from deskit.grading.gradebooks.gradebook import Gradebook
from deskit.grading.marking import batch, reports
from deskit.grading.marking.submissions import find_submissions
from deskit.kernel.errors import ModelError

_SHIPPED = "Marked with the shipped checks only, which students can run themselves, and no hidden ones."
_MASTERS = "Marked with the masters' checks, including the hidden ones."
_LINES_TO_PRINT = 15


class Round:
    """Whatever can be refused is refused here, before any notebook is run."""

    def __init__(
        self,
        source: Path,
        scratch: Path,
        out: Path,
        masters: Path | None,
        seed: int,
        gradebook: Path | None,
        column: str | None,
    ) -> None:
        self._catalogue, self._out, self._seed = Catalogue(masters), out, seed
        self._jobs = batch.plan(find_submissions(source, scratch, out), self._catalogue)
        self.count = sum(bool(job.notebooks) for job in self._jobs)
        names = sorted({job.sheet.exercise for job in self._jobs} - {""})
        self.bases = {name: _MASTERS if self._catalogue.is_master(name) else _SHIPPED for name in names}
        self._gradebook = gradebook and Gradebook(gradebook, names, column)
        self._filled = out / f"gradebook{gradebook.suffix}" if gradebook else out
        if gradebook and self._filled.resolve() == gradebook.resolve():
            raise ModelError(f"The filled copy would overwrite {gradebook}. Give --out another folder.")
        for name in filter(self._catalogue.is_master, names):
            load_paper(self._catalogue.paths[name]).prove(seed)
        try:
            for folder in ("feedback", "gradescope"):
                (out / folder).mkdir(parents=True, exist_ok=True)
            if (out / "grades.csv").exists():
                (out / "grades.csv").replace(out / "grades.previous.csv")
        except OSError as error:
            raise ModelError(f"Cannot write to {out}: {error.strerror}.") from None

    @property
    def _sheets(self) -> list[Marksheet]:
        return [job.sheet for job in self._jobs]

    def run(self, timeout: int, workers: int | None) -> Iterator[None]:
        """Every mark is on disk as soon as it is made, so stopping at any moment loses none."""
        for job in batch.mark_all(self._jobs, self._catalogue, self._seed, timeout, workers):
            self._write_for(job.sheet)
            reports.write_grades(self._sheets, self._out / "grades.csv")
            yield

    def _write_for(self, sheet: Marksheet) -> None:
        reports.write_feedback(sheet, self._out / "feedback", self.bases.get(sheet.exercise, ""))
        gradescope.write_results([sheet], self._out / "gradescope" / f"{reports.file_stem(sheet)}.json")

    def finish(self) -> list[str]:
        """Write what covers the whole class, and say what was done."""
        sheets, out = self._sheets, self._out
        reports.write_grades(sheets, out / "grades.csv")
        undecided = [sheet for sheet in sheets if sheet.score is None]
        for sheet in undecided:
            self._write_for(sheet)
        reports.write_summary(sheets, out / "summary.html", self.bases)
        if len({sheet.student for sheet in sheets}) == 1:
            gradescope.write_results(sheets, out / "results.json")
        lines = [f"{len(sheets) - len(undecided)} marked, and {len(undecided)} in need of review."]
        lines += _some(
            [f"{sheet.student}: {' '.join(sheet.remarks)}" for sheet in undecided], out / "grades.csv"
        )
        if self._gradebook:
            unmatched = self._gradebook.fill(sheets, self._filled)
            with replacing(out / "unmatched.txt") as file:
                file.writelines(f"{reports.printable(line)}\n" for line in unmatched)
            lines += [f"The filled gradebook is {self._filled}.", *_some(unmatched, out / "unmatched.txt")]
        return [
            *lines,
            f"The marks are in {out / 'grades.csv'}. For the class as a whole, open {out / 'summary.html'}.",
        ]


def _some(lines: list[str], rest: Path) -> list[str]:
    more = [f"and {len(lines) - _LINES_TO_PRINT} more, in {rest}."] * (len(lines) > _LINES_TO_PRINT)
    shown = ("".join(c if c.isprintable() else "?" for c in line) for line in lines[:_LINES_TO_PRINT])
    return [f"  {line}" for line in (*shown, *more)]
