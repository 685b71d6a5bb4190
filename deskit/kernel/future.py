"""The future event list."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush
from typing import Any, NamedTuple

DEFAULT_PRIORITY = 5
TIE_RULES = ("fifo", "lifo")

# Searching a list this short is quicker than keeping an index of it.
_LONGEST_TO_SEARCH = 48

Entry = tuple[Any, ...]
"""A plain tuple in the order of Pending's fields, which is much quicker to make."""


class Pending(NamedTuple):
    """An event on the list. Comparing two of them gives the order in which they run."""

    time: float
    priority: float
    tiebreak: int
    event: str
    args: tuple[float, ...]
    scheduled_by: int
    """The step that scheduled it; 0 for an event that starts the run."""


class FutureEventList:
    """A heap of events, ordered by time, then priority, then the tie rule.

    An event cancelled from a long list stays in `heap` for a while, but never at its top.
    """

    def __init__(self, ties: str) -> None:
        self.ties = ties
        self.heap: list[Entry] = []
        self.tiebreak = 0
        self.direction = 1 if ties == "fifo" else -1
        self._cancelled: set[int] = set()
        self._indexes: dict[str, _Index] = {}

    def __len__(self) -> int:
        return len(self.heap) - len(self._cancelled)

    def __iter__(self) -> Iterator[Entry]:
        """The pending events, in no particular order."""
        if not self._cancelled:
            return iter(self.heap)
        return (entry for entry in self.heap if entry[2] not in self._cancelled)

    def push(self, entry: Entry) -> None:
        heappush(self.heap, entry)
        if self._indexes and entry[3] in self._indexes:
            self._indexes[entry[3]].add(entry)

    def pop(self) -> Entry:
        entry = heappop(self.heap)
        if self._indexes and entry[3] in self._indexes:
            self._indexes[entry[3]].remove(entry)
        if self._cancelled:
            self._drop_cancelled()
        return entry

    def cancel(self, event: str, args: tuple[float, ...], every: bool) -> list[Entry]:
        """Remove the earliest match, or every match. No arguments match any arguments."""
        heap = self.heap
        if len(heap) <= _LONGEST_TO_SEARCH:
            if self._indexes or self._cancelled:
                self._sweep()
            if args:
                matches = [entry for entry in heap if entry[4] == args and entry[3] == event]
            else:
                matches = [entry for entry in heap if entry[3] == event]
            matches.sort()
            removed = matches if every else matches[:1]
            for entry in removed:
                heap.remove(entry)
            heapify(heap)
            return removed
        if event not in self._indexes:
            self._indexes[event] = _Index([entry for entry in self if entry[3] == event])
        removed = self._indexes[event].take(args, every)
        for entry in removed:
            self._cancelled.add(entry[2])
        self._drop_cancelled()
        return removed

    def _drop_cancelled(self) -> None:
        heap, cancelled = self.heap, self._cancelled
        while cancelled and heap[0][2] in cancelled:
            cancelled.remove(heappop(heap)[2])
        if 2 * len(cancelled) > len(heap):
            self._sweep()

    def _sweep(self) -> None:
        self.heap[:] = list(self)
        heapify(self.heap)
        self._cancelled.clear()
        self._indexes.clear()

    def first(self, count: int) -> list[Pending]:
        """The next few events in order, found without sorting the whole heap."""
        found: list[Pending] = []
        frontier = [(self.heap[0], 0)] if self.heap else []
        while frontier and len(found) < count:
            entry, position = heappop(frontier)
            if entry[2] not in self._cancelled:
                found.append(Pending(*entry))
            for child in range(2 * position + 1, min(2 * position + 3, len(self.heap))):
                heappush(frontier, (self.heap[child], child))
        return found

    def in_order(self) -> list[Pending]:
        return [Pending(*entry) for entry in sorted(self)]

    def save(self) -> Any:
        return list(self.heap), tuple(self._cancelled), self.tiebreak

    def restore(self, saved: Any) -> None:
        self.heap[:], cancelled, self.tiebreak = saved
        self._cancelled = set(cancelled)
        self._indexes.clear()


class _Index:
    """One vertex's pending events: a heap for each tuple of arguments, and under () a heap of them all."""

    def __init__(self, entries: list[Entry]) -> None:
        self._pending: set[int] = set()
        self._heaps: dict[tuple[float, ...], list[Entry]] = {}
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry) -> None:
        self._pending.add(entry[2])
        heappush(self._heaps.setdefault((), []), entry)
        if entry[4]:
            heappush(self._heaps.setdefault(entry[4], []), entry)

    def remove(self, entry: Entry) -> None:
        self._pending.remove(entry[2])
        for args in ((), entry[4]) if entry[4] else ((),):
            heap = self._heaps[args]
            while heap and heap[0][2] not in self._pending:
                heappop(heap)
            if not heap:
                del self._heaps[args]

    def take(self, args: tuple[float, ...], every: bool) -> list[Entry]:
        taken: list[Entry] = []
        while args in self._heaps and (every or not taken):
            taken.append(self._heaps[args][0])
            self.remove(taken[-1])
        return taken
