"""Lists of records, as a running model holds them."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, takewhile
from math import inf
from operator import itemgetter
from typing import Any

from deskit.kernel import limits
from deskit.kernel.errors import EventError
from deskit.kernel.records import Change
from deskit.language.blocks import Blocks, Place
from deskit.language.containers import Array, Container
from deskit.language.types import ListType

Entry = tuple[float, ...]
Where = tuple[int, float]
"""Picks records by a field: its position, and a value."""

_FIRST_FIELD = itemgetter(0)


class RecordList(Container):
    """Records in FIFO or LIFO order, kept in the order in which they will be taken."""

    def __init__(self, name: str, kind: ListType) -> None:
        super().__init__(name)
        self.type = kind
        self.entries: Any
        self.restore([])

    def __len__(self) -> int:
        return len(self.entries)

    def put(self, *entry: float) -> None:
        self._need_room()
        if self.type.order == "fifo":
            self.entries.append(entry)
        else:
            self.entries.appendleft(entry)
        self._report(entry, -1)

    def peek(self, *where: Where) -> Entry:
        return self._find(where)[1]

    def take(self, *where: Where) -> Entry:
        place, entry = self._find(where)
        self._remove(place)
        self._report(entry, +1)
        return entry

    def count(self, *where: Where) -> int:
        return sum(1 for _ in self._matches(where)) if where else len(self.entries)

    def _find(self, where: tuple[Where, ...]) -> tuple[Any, Entry]:
        for found in self._matches(where):
            return found
        wanted = " and ".join(f"{self.type.fields[field]} = {value}" for field, value in where)
        lack = f"has no entry with {wanted}" if where else "is empty"
        raise EventError(f"the list {self.name} {lack}", "no such entry", self.name)

    def _matches(self, where: tuple[Where, ...]) -> Iterable[tuple[Any, Entry]]:
        found = self._placed()
        for field, value in where:
            found = _those_with(found, field, value)
        return found

    def _placed(self) -> Iterator[tuple[Any, Entry]]:
        return enumerate(self.entries)

    def _remove(self, place: Any) -> None:
        del self.entries[place]

    def _need_room(self) -> None:
        if len(self.entries) >= limits.LIST_ENTRIES:
            raise EventError(
                f"the list {self.name} is full at {limits.LIST_ENTRIES:,} entries (limits.LIST_ENTRIES): "
                "they are put in faster than they are taken out",
                "limit",
                "LIST_ENTRIES",
            )

    def _report(self, entry: Entry, more_before: int) -> None:
        self.edits += 1
        if self.listener:
            self.listener(Change(self.name, len(self.entries) + more_before, len(self.entries), entry=entry))

    def plain(self) -> list[Entry]:
        return list(self.entries)

    save = plain

    def restore(self, saved: list[Any]) -> None:
        self.entries = deque(saved)


def _those_with(placed: Iterator[tuple[Any, Entry]], field: int, value: float) -> Iterator[tuple[Any, Entry]]:
    return (pair for pair in placed if pair[1][field] == value)


class RankedList(RecordList):
    """Records in the order of their first field. For `stow` and `fetch`, that is the number of a group."""

    entries: Blocks[Entry]

    def put(self, *entry: float) -> None:
        self._need_room()
        if entry[0] != entry[0]:
            raise EventError(f"nan cannot be ranked in the list {self.name}", "arithmetic", self.name)
        self._sorted_by.pop(entry[0], None)
        self.entries.insert(self.entries.find(entry[0], _FIRST_FIELD, after=True), entry)
        self._report(entry, -1)

    def stow(self, group: int, array: Array, order: str, ranks: Array | None = None) -> int:
        """Copy the array in among the group."""
        self._need_room()
        if ranks is None:
            self._sorted_by.pop(group, None)
            place = self.entries.find(group, _FIRST_FIELD, after=order != "lifo")
        else:
            element, sign = int(ranks[group]), 1 if order == "increasing" else -1
            place = self._place_by_rank(group, element + 1, sign, sign * array[element])
        self.entries.insert(place, entry := (group, *array.cells))
        self._report(entry, -1)
        return 1

    def _place_by_rank(self, group: int, field: int, sign: int, rank: float) -> Place:
        """Just behind the group's last entry that is not ranked after it."""
        if self._sorted_by.pop(group, None) == (field, sign) or self._is_sorted(group, field, sign):
            if rank == rank:
                self._sorted_by[group] = field, sign
            return self.entries.find((group, rank), lambda entry: (entry[0], sign * entry[field]), after=True)
        place = self.entries.find(group, _FIRST_FIELD, after=True)
        for earlier, entry in self._group(group, from_the_back=True):
            if not sign * entry[field] > rank:
                break
            place = earlier
        return place

    def _is_sorted(self, group: int, field: int, sign: int) -> bool:
        """A group need not be, since each `stow` says for itself how it ranks."""
        ranks = (sign * entry[field] for _, entry in self._group(group))
        return all(earlier <= later for earlier, later in pairwise(chain([-inf], ranks)))

    def fetch(self, group: int, array: Array, which: str) -> int:
        """Move one of the group's entries into the array. 0 if there is none to move."""
        for place, entry in self._group(group, from_the_back=which == "last"):
            if which != "key" or entry[1] == array[0]:
                self._remove(place)
                self._report(entry, +1)
                for element, value in enumerate(entry[1:]):
                    if array[element] != value:
                        array[element] = value
                return 1
        return 0

    def _group(self, group: int, from_the_back: bool = False) -> Iterator[tuple[Place, Entry]]:
        end = self.entries.find(group, _FIRST_FIELD, after=from_the_back)
        placed = self.entries.backward(end) if from_the_back else self.entries.onward(end)
        return takewhile(lambda pair: pair[1][0] == group, placed)

    def _placed(self) -> Iterator[tuple[Place, Entry]]:
        return self.entries.onward()

    def _remove(self, place: Place) -> None:
        self.entries.pop(place)

    def restore(self, saved: list[Any]) -> None:
        self.entries = Blocks(saved)
        self._sorted_by: dict[float, tuple[int, int]] = {}
        """The groups that are known to be in order of some field, and which way."""
