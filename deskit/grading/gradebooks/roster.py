"""The students of a class, from a gradebook or a list, and finding the ones that a submission is from."""

from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from deskit.formats.tables import Row
from deskit.grading.gradebooks.names import Identity, could_be_same_name, is_same_name, letters
from deskit.grading.gradebooks.tables import HeadedTable
from deskit.kernel.errors import ModelError, located

_NAMES = ("student", "full name", "name")
_NAME_PARTS = ("first name", "last name", "surname", "lastname", "firstname")
_LOGINS = (
    "sis user id",
    "sis login id",
    "login id",
    "login",
    "id number",
    "username",
    "email address",
    "email",
)
_CANVAS_IDS = ("id", "canvas user id")
_MOODLE_ID = "identifier"


@dataclass(eq=False)
class Person:
    row: Row
    name: str
    """Empty in Moodle's anonymous worksheet."""
    canvas_id: str
    moodle_id: str
    logins: list[str]
    group: str

    def __str__(self) -> str:
        return self.name or next(iter(self.logins), self.canvas_id or f"Participant {self.moodle_id}")


class Match(NamedTuple):
    """One person, or the members of a group. With no people, `remark` says why not."""

    people: list[Person]
    remark: str = ""


class Roster:
    """Reads Canvas's and Moodle's exports, Canvas's list of groups, or any table with a column Student."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._matches: dict[Identity, Match] = {}
        with located(str(path)):
            self.table = HeadedTable(
                path,
                lambda headings: headings & {*_NAMES, *_NAME_PARTS, _MOODLE_ID, "email", "login", "username"},
                "a heading Student, Full name, First name, Identifier or Email, as an English export does",
            )
        everyone = [self._person(row) for row in self.table.rows]
        self.points_possible = next((p.row for p in everyone if letters(p.name) == "pointspossible"), None)
        self.people = [
            person
            for person in everyone
            if person.row is not self.points_possible
            and (person.name or person.canvas_id or person.moodle_id or person.logins)
        ]

    def _person(self, row: Row) -> Person:
        table = self.table
        return Person(
            row,
            table.cell(row, *_NAMES) or " ".join(table.cells(row, *_NAME_PARTS)),
            _bare_id(table.cell(row, *_CANVAS_IDS)),
            _bare_id(table.cell(row, _MOODLE_ID)),
            table.cells(row, *_LOGINS),
            table.cell(row, "group", "group name"),
        )

    def only(self, people: list[Person]) -> "Roster":
        """The same list, cut down to these people."""
        part = copy(self)
        part.people, part._matches = people, {}
        return part

    def take_groups(self, groups: "Roster") -> None:
        """Put each person in the group that another list gives."""
        if not any(member.group for member in groups.people):
            raise ModelError(f"{groups.path} has no column Group with anything in it.")
        for member in (member for member in groups.people if member.group):
            found = self.same_person(member)
            if len(found) != 1:
                raise ModelError(
                    f"{groups.path}, line {member.row.line}: {member} matches "
                    f"{len(found)} rows of {self.path.name}."
                )
            found[0].group = member.group
        self._matches.clear()

    def same_person(self, other: Person) -> list[Person]:
        """The rows that a person from another list could be, going by the surest thing that both have."""
        if other.canvas_id and any(person.canvas_id for person in self.people):
            return [person for person in self.people if person.canvas_id == other.canvas_id]
        by_login = next(filter(None, map(self._by_login, other.logins)), [])
        named = by_login or self._by_login(other.name) or self._by_name(other.name)
        numbered = [p for p in named or self.people if p.moodle_id and p.moodle_id == other.moodle_id]
        return numbered if len(named) > 1 or not other.name else named

    def find(self, who: Identity) -> Match:
        """The students whom a submission is from: one, or the members of a group."""
        if who not in self._matches:
            self._matches[who] = self._search(who)
        return self._matches[who]

    def _search(self, who: Identity) -> Match:
        members = [p for p in self.people if p.group and letters(p.group) == letters(who.name)]
        exactly = [person for person in members if person.group == who.name]
        by_number = self._by_number(who)
        if members and not (by_number and by_number.people and not by_number.remark):
            if len({person.group for person in exactly or members}) > 1:
                return Match([], "matches more than one group")
            return Match(exactly or members)
        if by_number:
            return by_number
        return _only(self._by_login(who.name) or self._by_name(who.name))

    def _by_number(self, who: Identity) -> Match | None:
        """None where the submission or this list has no such numbers."""
        is_moodle = who.system == "moodle" or (not who.system and _MOODLE_ID in self.table.headings)
        ids = {person: person.moodle_id if is_moodle else person.canvas_id for person in self.people}
        if not who.id or not any(ids.values()):
            return None
        match = _only([person for person, number in ids.items() if number == who.id])
        if not match.people or could_be_same_name(who.name, match.people[0].name):
            return match
        if is_moodle and letters(who.name).endswith("participant"):
            return match
        # In a group's download, Canvas gives the number of one member, and Moodle that of the group.
        if is_moodle:
            return Match([], f"has the number of {match.people[0]}, but another name. It may be a group's")
        return Match(match.people, f"has the ID of {match.people[0]}. If it is a group, give --groups")

    def _by_login(self, text: str) -> list[Person]:
        wanted = text.casefold()
        return [
            person
            for person in self.people
            for keys in [[key.casefold() for key in (*person.logins, person.canvas_id, person.moodle_id)]]
            if wanted and any(wanted in (key, key.partition("@")[0]) for key in keys)
        ]

    def _by_name(self, name: str) -> list[Person]:
        return [person for person in self.people if is_same_name(name, person.name)]


def _only(people: list[Person]) -> Match:
    if len(people) == 1:
        return Match(people)
    return Match([], "matches more than one row" if people else "matches no row")


def _bare_id(cell: str) -> str:
    """Without Moodle's "Participant", or the .0 that a table of numbers can gain."""
    return cell.split()[-1].removesuffix(".0") if cell else ""
