"""A copy of an exercise for each student, and the list of who was given which variant."""

from collections import Counter
from collections.abc import Iterator, Sequence
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

from deskit.grading.authoring.exercise import Exercise
from deskit.grading.authoring.variants import numbers_of
from deskit.grading.gradebooks.names import Identity
from deskit.grading.gradebooks.roster import Person, Roster
from deskit.grading.writing import csv_bytes, safe_name
from deskit.kernel.errors import ModelError, located

_TRIES_FOR_NEW_NUMBERS = 50
_MOST_LOGINS = 3


class Allotment(NamedTuple):
    person: Person
    exercise: str
    variant: int
    folder: str
    """The name of the folder that the copy is in. The members of a group share one."""


class VariantList:
    """The file variants.csv, which `deskit release --students` writes and `deskit grade --variants` reads."""

    def __init__(self, path: Path | None) -> None:
        self._rosters: dict[str, Roster] = {}
        self._allotments: dict[Person, Allotment] = {}
        if path is None:
            return
        everyone = Roster(path)
        for person in everyone.people:
            exercise, variant, folder = (
                everyone.table.cell(person.row, heading) for heading in ("exercise", "variant", "folder")
            )
            if not exercise or not variant.isdecimal():
                raise ModelError(
                    f"{path}, line {person.row.line}: there must be an exercise and a variant, "
                    "as in the variants.csv that `deskit release --students` writes."
                )
            self._allotments[person] = Allotment(person, exercise, int(variant), safe_name(folder))
        for name in {each.exercise for each in self._allotments.values()}:
            self._rosters[name] = everyone.only(
                [p for p, a in self._allotments.items() if a.exercise == name]
            )

    @property
    def allotments(self) -> list[Allotment]:
        return list(self._allotments.values())

    def has(self, exercise: str) -> bool:
        return exercise in self._rosters

    def variants_of(self, exercise: str, who: Identity, people: Sequence[Person] = ()) -> set[int]:
        """The variants that were given to whoever this is. `people` are their rows in a gradebook."""
        roster = self._rosters[exercise]
        found = [row for person in people for row in roster.same_person(person)]
        if not found:
            # Moodle's numbers differ from one assignment to the next, so its names are tried without them.
            by_name = Identity(who.name) if who.system == "moodle" else who
            found = roster.find(who).people or roster.find(by_name).people
        return {self._allotments[person].variant for person in found}

    def holders_of(self, exercise: str, variant: int) -> list[str]:
        given = (each for each in self.allotments if (each.exercise, each.variant) == (exercise, variant))
        return list(dict.fromkeys(each.person.group or str(each.person) for each in given))

    def allot(self, exercise: Exercise, students: Roster) -> list[Allotment]:
        """A variant for each student, with numbers that nobody else has if the exercise has enough.

        Whoever is on this list already keeps the same one, so that releasing again changes nobody's problem.
        """
        earlier = self._rosters.get(exercise.name)
        taken = {each.variant for each in self.allotments if each.exercise == exercise.name}
        by_numbers = {repr(numbers_of(exercise.variants, variant)): variant for variant in taken}
        by_folder: dict[str, int] = {}
        allotments = []
        for person, folder in zip(students.people, _folder_names(students), strict=True):
            known = earlier.same_person(person) if earlier else []
            if len(known) == 1:
                variant = self._allotments[known[0]].variant
            else:
                variant = by_folder.get(folder) or _new_variant(exercise, folder, by_numbers)
            allotments.append(Allotment(person, exercise.name, by_folder.setdefault(folder, variant), folder))
        return allotments

    def updated(self, allotments: Sequence[Allotment]) -> bytes:
        """The file with these in it, and with the earlier rows of anyone who is not among them."""
        superseded = {
            row
            for each in allotments
            if self.has(each.exercise)
            for row in self._rosters[each.exercise].same_person(each.person)
        }
        rows: list[list[object]] = [
            [
                "student",
                "exercise",
                "variant",
                "folder",
                "group",
                "id",
                "identifier",
                *["login"] * _MOST_LOGINS,
            ]
        ]
        for person, *given in (*(a for a in self.allotments if a.person not in superseded), *allotments):
            logins = [*person.logins, *[""] * _MOST_LOGINS][:_MOST_LOGINS]
            rows.append([person.name, *given, person.group, person.canvas_id, person.moodle_id, *logins])
        return csv_bytes(rows)


def _new_variant(exercise: Exercise, folder: str, by_numbers: dict[str, int]) -> int:
    standard = repr(exercise.numbers)
    for attempt in range(_TRIES_FOR_NEW_NUMBERS):
        digest = sha256(f"{exercise.name}/{folder}/{attempt}".encode()).digest()
        variant = 1 + int.from_bytes(digest) % 999_999_999
        with located(f"{exercise.name}, variant {variant}"):
            numbers = repr(numbers_of(exercise.variants, variant))
        if numbers not in by_numbers and numbers != standard:
            break
    return by_numbers.setdefault(numbers, variant)


def _folder_names(students: Roster) -> Iterator[str]:
    namesakes = Counter(map(str, students.people))
    for person in students.people:
        key = person.canvas_id or next(iter(person.logins), person.moodle_id)
        if person.group or namesakes[str(person)] == 1:
            yield safe_name(person.group or str(person))
        elif key:
            yield safe_name(f"{person} {key}")
        else:
            raise ModelError(f"{students.path} has {person} twice. Add a column Email, to tell them apart.")
