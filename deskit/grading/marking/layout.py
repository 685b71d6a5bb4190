"""Telling a folder that is one student's from a folder that holds several students' work."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache

from deskit.grading.gradebooks.names import Identity, words
from deskit.grading.gradebooks.roster import Roster
from deskit.grading.marking.downloads import Entry
from deskit.kernel.errors import ModelError, shortened

DAMAGED = "?"
"""Stands for the exercise of a notebook that cannot be read."""

# Words that people add to the names of their own files and folders, and that tell nothing of who they are.
_COMMON_WORDS = {
    *("answer", "answers", "assignment", "backup", "blank", "code", "copy", "data", "draft", "exercise"),
    *("exercises", "figures", "final", "fixed", "fresh", "homework", "hw", "images", "lessons", "my", "new"),
    *("notebook", "notebooks", "of", "old", "original", "solution", "src", "submission", "untitled", "work"),
}
_NOBODYS_NAME = r"(hw|homework|ex|exercise|lab|week|assignment|sheet)\d*"
_COPY_NUMBER = re.compile(
    r"\(\d+\)|(?<![a-z])(copy|fresh|untitled|v|version|attempt|try) ?\d+", re.IGNORECASE
)


class Layout:
    """`exercise_of` gives the exercise of a notebook: "" if it is of none, or else DAMAGED."""

    def __init__(self, exercise_of: Callable[[Entry], str], roster: Roster | None) -> None:
        self._exercise_of, self._roster = exercise_of, roster
        self._roles_among = cache(self._count_roles)

    def holds_a_class(self, folder: Entry, siblings: Sequence[Entry]) -> bool:
        """`siblings` are the entries beside it that have notebooks, itself included."""
        children = folder.children or []
        if any(child.label and child.label.identity.system == "moodle" for child in children):
            return True
        if self._is_on_the_roster(folder) or not folder.notebooks:
            return False
        inner = [child for child in children if child.notebooks]
        labels = [label for child in inner if (label := child.label)]
        if any(map(self._is_on_the_roster, inner)) or len({label.identity.name for label in labels}) > 1:
            return True
        is_alone = len(siblings) == 1
        if len(inner) == 1 and inner[0].children is not None and self.holds_a_class(inner[0], siblings):
            return True
        owners = self._possible_owners(folder, siblings)
        if is_alone:
            is_all_folders = all(child.children is not None for child in inner)
            folders = {self._telling_part(child) for child in children if child.children is not None} - {""}
            exercises = [self._exercise_of(notebook) for notebook in folder.notebooks]
            is_one_of_each = len(inner) > 1 and all(exercises) and not self._rivals(folder)
            return (
                len(owners) > 1
                or bool(labels)
                or (is_all_folders and len(folders) > 1 and not is_one_of_each)
            )
        if len(owners) <= 1:
            return False
        crowded = sum(len(self._possible_owners(other, siblings)) > 1 for other in siblings)
        if crowded == len(siblings):
            return True
        if 2 * crowded < len(siblings) and len(owners) == 2:
            return False
        names = shortened(", ".join(child.name for child in self._rivals(folder)), 100)
        raise ModelError(
            f"{folder.place} has several notebooks of one exercise ({names}), and could be one student's or "
            "several students'. Say which, with --layout folders or --layout notebooks."
        )

    def is_from_canvas(self, entries: Sequence[Entry]) -> bool:
        """Whether names such as hw_2_20261234_ann.ipynb are Canvas's, or only look like it."""
        labelled = [(e, e.label) for e in entries if e.label and e.label.identity.system == "canvas"]
        identities = {label.identity for _, label in labelled if label.identity.id}
        names, ids = {who.name.casefold() for who in identities}, {who.id for who in identities}
        if len(ids) < len(identities):
            return False  # Canvas never gives one number two names
        if any(re.fullmatch(_NOBODYS_NAME, name) for name in names):
            return False
        if len(names) != 1:
            return True
        if self._roster and any(person.canvas_id for person in self._roster.people):
            matches = [self._roster.find(who) for who in identities]
            if any(match.people for match in matches):
                return not any(match.remark for match in matches)
        own_names = Counter(
            (who, exercise)
            for who, exercise, _ in {
                (label.identity, self._exercise_of(entry), self._telling_part(entry, label.file))
                for entry, label in labelled
                if entry.is_notebook
            }
        )
        return max(own_names.values(), default=0) <= 1

    def _is_on_the_roster(self, entry: Entry) -> bool:
        who = entry.label.identity if entry.label else Identity(entry.stem)
        match = self._roster.find(who) if self._roster else None
        return bool(match and match.people and not match.remark)

    def _rivals(self, folder: Entry) -> list[Entry]:
        """The entries in a folder that have a notebook of the same exercise as another has."""
        held = {
            child: {self._exercise_of(notebook) for notebook in child.notebooks} - {""}
            for child in folder.children or ()
        }
        counts = Counter(exercise for exercises in held.values() for exercise in exercises)
        if DAMAGED in counts:
            return [child for child, exercises in held.items() if exercises]
        return [child for child, exercises in held.items() if any(counts[name] > 1 for name in exercises)]

    def _possible_owners(self, folder: Entry, siblings: Sequence[Entry]) -> set[str]:
        """The names in a folder that could each be a different student's."""
        inner = [child for child in folder.children or () if child.notebooks]
        if len(inner) == 1:
            return self._possible_owners(inner[0], siblings)
        roles = self._roles_among(tuple(siblings))
        # What most of the folders call their notebook of an exercise is nobody's name.
        rivals = (
            child for child in self._rivals(folder) if roles[self._role(child)] <= max(1, len(siblings) / 2)
        )
        return set(map(self._telling_part, rivals)) - {""}

    def _count_roles(self, folders: tuple[Entry, ...]) -> Counter[tuple[str, frozenset[str]]]:
        return Counter(role for folder in folders for role in set(map(self._role, folder.children or ())))

    def _role(self, entry: Entry) -> tuple[str, frozenset[str]]:
        return self._telling_part(entry), frozenset(map(self._exercise_of, entry.notebooks))

    def _telling_part(self, entry: Entry, own_name: str = "") -> str:
        """An entry's name, less the exercise's and whatever only tells one copy from another."""
        # Canvas adds -1 to the name of a file that is handed in again.
        name = re.sub(r"(-\d)?\.ipynb.*", "", own_name) if own_name else entry.stem
        kept = words(_COPY_NUMBER.sub(" ", name))
        exercises = {word for notebook in entry.notebooks for word in words(self._exercise_of(notebook))}
        return " ".join(word for word in kept if word not in _COMMON_WORDS | exercises)
