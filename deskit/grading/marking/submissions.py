"""Finding who handed in what: a folder for each student, loose notebooks, or a Canvas or Moodle download."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath

from deskit.grading.authoring.loaded_exercise import Catalogue
from deskit.grading.authoring.notebooks import read_notebook
from deskit.grading.gradebooks.names import Identity
from deskit.grading.gradebooks.roster import Roster
from deskit.grading.marking.downloads import Entry, read_download
from deskit.grading.marking.layout import DAMAGED, Layout
from deskit.kernel.errors import ModelError

_IN_PLACE_OF_A_NOTEBOOK = (".zip", ".json", ".pdf", ".html", ".py", ".rar", ".7z", ".gz", ".docx")


@dataclass
class HandedIn:
    """One of a student's files. `name` is its path among that student's files, as the student had it."""

    name: str
    place: str
    path: Path
    exercise: str | None = None
    """For a notebook, the exercise that it is of, "" if none, or DAMAGED. None for any other file."""


@dataclass
class Submission:
    identity: Identity
    student: str = ""
    """A name that no other submission has."""
    section: str = ""
    """The folder of the download that it was found in."""
    is_late: bool = False
    files: list[HandedIn] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


class Download:
    """Everything that was handed in, sorted by student.

    `layout` is "folders" if each folder at the top is a student, and "notebooks" if each notebook is.
    Otherwise it is worked out. `skip` is the folder for results.
    """

    def __init__(
        self,
        source: Path,
        scratch: Path,
        skip: Path,
        catalogue: Catalogue,
        roster: Roster | None = None,
        layout: str | None = None,
    ) -> None:
        self._catalogue, self._forced = catalogue, layout
        self._exercise_of = cache(self._recognise)
        self._layout = Layout(self._exercise_of, roster)
        self._found: dict[tuple[Identity, str], Submission] = {}
        self._damage: dict[Entry, str] = {}
        self.notices: list[str] = []
        self.nobodys: list[str] = []
        """The places of the files that belong to no student."""
        top = read_download(source, scratch, skip)
        self.ignored = [place for entry in top.walk() for place in entry.ignored]
        inside = top.children or []
        if top.is_zip and len(inside) == 1 and inside[0].children and not inside[0].label:
            top = inside[0]
        self._sort_out(top)
        self.submissions = list(self._found.values())
        if not self.submissions:
            raise ModelError(f"There are no submissions in {source}.")
        self.name_students({})

    def name_students(self, known: Mapping[Identity, str]) -> None:
        """Tell namesakes apart. Whoever is `known` from an earlier run keeps the name given then."""
        namesakes = Counter(each.identity.name for each in self.submissions)
        twins = Counter(each.identity for each in self.submissions)
        for each in self.submissions:
            name, number, system = each.identity
            is_taken = any(name == given and who.id and number for who, given in known.items())
            if twins[each.identity] > 1:
                each.student = f"{name} ({each.section})"
            elif each.identity in known:
                each.student = known[each.identity]
            elif (namesakes[name] > 1 or is_taken or name == "Participant") and system:
                each.student = f"{name} ({number or system})"
            else:
                each.student = name

    def _recognise(self, notebook: Entry) -> str:
        try:
            return self._catalogue.recognise(read_notebook(notebook.path))
        except ModelError as error:
            self._damage[notebook] = str(error)
            return DAMAGED

    def _sort_out(self, folder: Entry) -> None:
        entries = folder.children or []
        with_work = [entry for entry in entries if entry.notebooks]
        is_from_canvas = self._layout.is_from_canvas(entries)
        if not is_from_canvas:
            self.notices.append(
                "Some files' names look like Canvas's, but do not fit together as Canvas's do. "
                "Each was taken as a different student's."
            )
        labels = {
            entry: entry.label
            for entry in entries
            if entry.label and (entry.label.identity.system == "moodle" or is_from_canvas)
        }
        classes = [entry for entry in entries if entry not in labels and self._is_a_class(entry, with_work)]
        only_wraps = bool(classes) and all(entry in classes for entry in with_work)
        for entry in entries:
            if entry in classes:
                self.notices.append(f"{entry.place} was taken to hold the work of several students.")
                self._sort_out(entry)
            elif label := labels.get(entry):
                submission = self._submission(label.identity, "")
                submission.is_late |= label.is_late
                self._add(submission, entry, "" if entry.children is not None else label.file or entry.name)
            elif entry.notebooks or entry.problem or (not only_wraps and _may_be_a_submission(entry)):
                submission = self._submission(Identity(entry.stem), folder.place)
                self._add(submission, entry, "" if entry.children is not None else entry.name)
            else:
                self.nobodys += [inner.place for inner in entry.walk() if inner.children is None]

    def _is_a_class(self, entry: Entry, with_work: list[Entry]) -> bool:
        if entry.children is None or self._forced == "folders":
            return False
        if self._forced == "notebooks":
            return bool(entry.notebooks)
        return self._layout.holds_a_class(entry, with_work)

    def _submission(self, identity: Identity, section: str) -> Submission:
        return self._found.setdefault((identity, section), Submission(identity, section=section))

    def _add(self, submission: Submission, entry: Entry, name: str) -> None:
        if entry.children is not None:
            for child in entry.children:
                # What is in a zip stands where the zip stood, as it would once unpacked there.
                inner = name if child.is_zip else str(PurePosixPath(name, child.name))
                self._add(submission, child, inner)
            return
        exercise = self._exercise_of(entry) if entry.is_notebook else None
        submission.problems += filter(None, [entry.problem, self._damage.get(entry)])
        submission.files.append(HandedIn(name, entry.place, entry.path, exercise))


def _may_be_a_submission(entry: Entry) -> bool:
    if re.match(r"read.?me", entry.name, re.IGNORECASE):
        return False
    return entry.children is not None or entry.path.suffix.lower() in _IN_PLACE_OF_A_NOTEBOOK
