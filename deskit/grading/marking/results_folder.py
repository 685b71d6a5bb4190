"""The folder that a run writes to: holding it against other runs, and writing the reports in it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from deskit.grading.gradebooks import gradescope
from deskit.grading.gradebooks.gradebook import Gradebook
from deskit.grading.marking import reports
from deskit.grading.marking.likeness import alike_pairs
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.marking.records import Record, read_records, record_path, sheets_in_grades, write_record
from deskit.grading.writing import csv_bytes, write_if_changed
from deskit.kernel.errors import ModelError, shortened

_LINES_TO_PRINT = 15


@contextmanager
def holding(out: Path) -> Iterator["ResultsFolder"]:
    """The system lets go of the folder when this process ends, however it ends."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        lock = FileLock(out / ".lock").acquire(blocking=False)
    except Timeout:
        raise ModelError(
            f"Another run is marking into {out}. Wait for it, or give --out another folder."
        ) from None
    except OSError as error:
        raise ModelError(f"Cannot write to {out}: {error.strerror}.") from None
    with lock:
        yield ResultsFolder(out)


class ResultsFolder:
    def __init__(self, path: Path) -> None:
        self.path, self._grades = path, path / "grades.csv"
        self.has_grades = self._grades.exists()
        """Whether an earlier run left reports here."""
        self._before: list[Marksheet] = []
        # A table that is missing, or was edited out of recognition, only means that nothing is compared.
        with suppress(ModelError):
            self._before = list(sheets_in_grades(self._grades))
        self.records = read_records(path)
        if not (path / "records").exists():
            # The first release kept no records, so its marks are taken from its table.
            self.records = {(s.student, s.exercise): Record(s) for s in self._before if s.score is not None}

    def begin(self) -> None:
        if not (self.path / "records").exists():
            for record in self.records.values():
                write_record(self.path, record)
            (self.path / "records").mkdir(exist_ok=True)

    def keep(self, record: Record) -> None:
        write_record(self.path, record)
        self.records[record.sheet.student, record.sheet.exercise] = record

    def forget(self, sheet: Marksheet) -> None:
        """Remove the record and the pages of work that is now known by another name."""
        del self.records[sheet.student, sheet.exercise]
        for path in (record_path(self.path, sheet), *self._pages_of(sheet)):
            path.unlink(missing_ok=True)

    def _pages_of(self, sheet: Marksheet) -> tuple[Path, Path]:
        stem = sheet.file_stem
        return self.path / "feedback" / f"{stem}.html", self.path / "gradescope" / f"{stem}.json"

    def write_pages(self, sheet: Marksheet, basis: str) -> None:
        feedback, results = self._pages_of(sheet)
        reports.write_feedback(sheet, feedback, basis)
        gradescope.write_results([sheet], results)

    def write_grades(self, sheets: Sequence[Marksheet]) -> None:
        previous = self.path / "grades.previous.csv" if self.has_grades else None
        write_if_changed(self._grades, reports.grades_table(sheets), previous)

    def write_reports(
        self,
        sheets: Sequence[Marksheet],
        bases: Mapping[str, str],
        files: Iterator[list[str]],
        book: Gradebook | None,
    ) -> list[str]:
        """Write everything, and say what was done."""
        for sheet in sheets:
            # A mark that came from an old table has no reasons with it, and its old page has.
            if not (sheet.is_kept and not self.records[sheet.student, sheet.exercise].fingerprint):
                self.write_pages(sheet, bases.get(sheet.exercise, ""))
        pairs = alike_pairs(sheets)
        reports.write_summary(sheets, pairs, self.path / "summary.html", bases)
        write_if_changed(self.path / "alike.csv", reports.alike_table(pairs))
        write_if_changed(self.path / "files.csv", csv_bytes([["file", "student", "use"], *files]))
        if len({sheet.student for sheet in sheets}) == 1:
            gradescope.write_results(sheets, self.path / "results.json")
        lines = self._outcome(sheets)
        if pairs:
            lines.append(
                f"Pairs whose answers are unusually alike: {len(pairs)}, in {self.path / 'alike.csv'}."
            )
        changes = list(reports.changes(self._before, sheets)) if self.has_grades else []
        if self.has_grades:
            lines += [f"Changed since the last run: {len(changes)}.", *self._some(changes, "changes.txt")]
        if book:
            filled, target = book.fill(sheets), filled_path(self.path, book)
            write_if_changed(target, filled.content, target.with_stem("gradebook.previous"))
            self._write_lines("unmatched.txt", filled.unmatched)
            lines += [f"The filled gradebook is {target}.", *self._some(filled.replaced, "changes.txt")]
            lines += self._some(filled.unmatched, "unmatched.txt")
            changes += filled.replaced
        self._write_lines("changes.txt", changes)
        # This goes last, so that if anything above fails, the next run still reports what changed.
        self.write_grades(sheets)
        return [
            *lines,
            f"The marks are in {self._grades}. For the whole class, open {self.path / 'summary.html'}.",
        ]

    def _outcome(self, sheets: Sequence[Marksheet]) -> list[str]:
        undecided = [sheet for sheet in sheets if sheet.status == "needs review"]
        marked = sum(sheet.score is not None for sheet in sheets)
        lines = [f"{marked} marked, and {len(undecided)} in need of review."]
        lines += self._some([f"{s.student}: {' '.join(s.remarks)}" for s in undecided], "grades.csv")
        if incomplete := sum(sheet.status == "incomplete" for sheet in sheets):
            lines.append(
                f"Incomplete until their written answers are marked: {incomplete}. In a notebook, run "
                f"`deskit.MarkingPanel({str(self.path)!r})`. Then run this command again."
            )
        if flags := [f"{sheet.student}: {' '.join(sheet.flags)}" for sheet in sheets if sheet.flags]:
            lines += [f"Flagged for you to look at: {len(flags)}.", *self._some(flags, "grades.csv")]
        return lines

    def _write_lines(self, name: str, lines: Sequence[str]) -> None:
        write_if_changed(self.path / name, "".join(f"{line}\n" for line in lines).encode(errors="replace"))

    def _some(self, lines: Sequence[str], whole_list: str) -> list[str]:
        shown = [f"  {shortened(line, 400)}" for line in lines[:_LINES_TO_PRINT]]
        if len(lines) > _LINES_TO_PRINT:
            shown.append(f"  and {len(lines) - _LINES_TO_PRINT} more, in {self.path / whole_list}.")
        return shown


def filled_path(out: Path, book: Gradebook) -> Path:
    return out / f"gradebook{book.path.suffix}"
