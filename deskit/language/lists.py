"""Lists of records, as a running model holds them."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, pairwise, product, takewhile
from math import inf
from operator import itemgetter
from typing import Any

from deskit.kernel import limits
from deskit.kernel.errors import EventError
from deskit.kernel.records import Change
from deskit.language.blocks import Blocks, Place
from deskit.language.containers import Array, Container, nested
from deskit.language.types import ArrayType, ListType

Entry = tuple[float, ...]
Where = tuple[int, float]
"""Picks records by a field: its position, and a value."""

_FIRST_FIELD = itemgetter(0)


class RecordList(Container):
    """Records in FIFO or LIFO order, kept in the order in which they will be taken."""

    def __init__(self, name: str, kind: ListType, cell: tuple[int, ...] = ()) -> None:
        """`cell` is its place in the array of that name, if it is in one."""
        super().__init__(name)
        self.type, self.cell, self.label = kind, cell, f"{name}{list(cell)}" if cell else name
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

    def peek_last(self, *where: Where) -> Entry:
        return self._find(where, from_the_back=True)[1]

    def take_last(self, *where: Where) -> Entry:
        return self.take(*where, from_the_back=True)

    def take(self, *where: Where, from_the_back: bool = False) -> Entry:
        place, entry = self._find(where, from_the_back)
        self._remove(place)
        self._report(entry, +1)
        return entry

    def count(self, *where: Where) -> int:
        return sum(1 for _ in self._matches(where)) if where else len(self.entries)

    def _find(self, where: tuple[Where, ...], from_the_back: bool = False) -> tuple[Any, Entry]:
        for found in self._matches(where, from_the_back):
            return found
        wanted = " and ".join(f"{self.type.fields[field]} = {value}" for field, value in where)
        lack = f"has no entry with {wanted}" if where else "is empty"
        raise EventError(f"the list {self.label} {lack}", "no such entry", self.name)

    def _matches(self, where: tuple[Where, ...], from_the_back: bool = False) -> Iterable[tuple[Any, Entry]]:
        found = self._placed(from_the_back)
        for field, value in where:
            found = _those_with(found, field, value)
        return found

    def _placed(self, from_the_back: bool) -> Iterator[tuple[Any, Entry]]:
        if from_the_back:
            return zip(reversed(range(len(self.entries))), reversed(self.entries), strict=True)
        return enumerate(self.entries)

    def _remove(self, place: Any) -> None:
        del self.entries[place]

    def _need_room(self) -> None:
        if len(self.entries) >= limits.LIST_ENTRIES:
            raise EventError(
                f"the list {self.label} is full at {limits.LIST_ENTRIES:,} entries (limits.LIST_ENTRIES): "
                "they are put in faster than they are taken out",
                "limit",
                "LIST_ENTRIES",
            )

    def _report(self, entry: Entry, more_before: int) -> None:
        self.edits += 1
        if self.listener:
            self.listener(
                Change(self.name, len(self.entries) + more_before, len(self.entries), self.cell, entry)
            )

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
            raise EventError(f"nan cannot be ranked in the list {self.label}", "arithmetic", self.name)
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

    def _placed(self, from_the_back: bool) -> Iterator[tuple[Place, Entry]]:
        return self.entries.backward((len(self.entries), 0)) if from_the_back else self.entries.onward()

    def _remove(self, place: Place) -> None:
        self.entries.pop(place)

    def restore(self, saved: list[Any]) -> None:
        self.entries = Blocks(saved)
        self._sorted_by: dict[float, tuple[int, int]] = {}
        """The groups that are known to be in order of some field, and which way."""


def new_list(name: str, kind: ListType, cell: tuple[int, ...] = ()) -> RecordList:
    return (RankedList if kind.order == "ranked" else RecordList)(name, kind, cell)


def with_each_list(variables: Mapping[str, Any]) -> dict[str, Any]:
    """Return the variables, and also each list of an array of lists under a label such as "LINE[0]"."""
    arrays = (value for value in variables.values() if isinstance(value, ListArray))
    return {**variables, **{records.label: records for array in arrays for records in array.cells}}


class ListArray(Array):
    """A fixed number of lists, all of one kind."""

    cells: list[Any]

    def __init__(self, name: str, kind: ArrayType) -> None:
        records = kind.element
        assert isinstance(records, ListType)
        super().__init__(
            name, kind, (new_list(name, records, cell) for cell in product(*map(range, kind.shape)))
        )

    @property
    def entries(self) -> list[Any]:
        return [records.entries for records in self.cells]

    @property
    def edits(self) -> int:  # type: ignore[override]
        return sum(records.edits for records in self.cells)

    def plain(self) -> list[Any]:
        return list(nested([records.plain() for records in self.cells], self.shape))
