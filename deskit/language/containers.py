"""Arrays, as a running model holds them."""

from collections.abc import Callable, Iterable
from typing import Any

from deskit.kernel.errors import EventError, warn
from deskit.kernel.records import Change
from deskit.language.types import ArrayType


def nested(cells: Any, shape: tuple[int, ...]) -> Any:
    """Return a flat list or tuple as rows of that shape."""
    for size in reversed(shape[1:]):
        cells = type(cells)(cells[first : first + size] for first in range(0, len(cells), size))
    return cells


class Container:
    edits = 0
    """Goes up with every change, so that one can be spotted without comparing the contents."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.listener: Callable[[Change], None] | None = None


class Array(Container):
    """A fixed number of numbers, in one or more dimensions. Subscripts start at 0 and never wrap round."""

    def __init__(self, name: str, kind: ArrayType, cells: Iterable[Any]) -> None:
        super().__init__(name)
        self.type, self.shape = kind, kind.shape
        self.cells: list[float] = list(cells)
        self._length = kind.size if len(kind.shape) == 1 else 0

    def __getitem__(self, index: Any) -> Any:
        if self._length and 0 <= index < self._length:
            return self.cells[index]
        return self.cells[self._offset(index)]

    def __setitem__(self, index: Any, value: float) -> None:
        offset = index if self._length and 0 <= index < self._length else self._offset(index)
        old, self.cells[offset] = self.cells[offset], value
        self.edits += old != value
        if self.listener:
            self.listener(Change(self.name, old, value, (index,) if self._length else index))

    def _offset(self, index: Any) -> int:
        if len(self.shape) == 2 and 0 <= index[0] < self.shape[0] and 0 <= index[1] < self.shape[1]:
            return index[0] * self.shape[1] + index[1]  # type: ignore[no-any-return]
        subscripts, offset = (index,) if self._length else index, 0
        for subscript, size in zip(subscripts, self.shape, strict=True):
            if not 0 <= subscript < size:
                first, last = [0] * len(self.shape), [size - 1 for size in self.shape]
                name = self.name
                raise EventError(
                    f"there is no {name}{list(subscripts)}: {name} runs from {name}{first} to {name}{last}",
                    "subscript",
                    name,
                )
            offset = offset * size + subscript
        return offset

    def plain(self) -> list[Any]:
        return list(nested(self.cells, self.shape))

    def save(self) -> list[float]:
        return list(self.cells)

    def restore(self, saved: list[float]) -> None:
        self.cells = list(saved)


class DataArray(Array):
    """Numbers that can be read by position, or one after another."""

    position = 0
    has_warned = False

    def read(self) -> float:
        if self.position == len(self.cells):
            raise EventError(
                f"all {len(self.cells)} numbers of {self.name} have been read already",
                "data ran out",
                self.name,
            )
        self.position += 1
        return self.cells[self.position - 1]

    def disk(self, n: int) -> float:
        """The n-th number from 1, or the next one for 0. Past the end, the numbers start over."""
        if n < 0:
            raise EventError(
                f"{self.name} has no number {n}: they count from 1, and 0 means the next",
                "subscript",
                self.name,
            )
        if n == 0:
            n = self.position % len(self.cells) + 1
            starts_over, self.position = self.position == len(self.cells), n
        else:
            starts_over = n > len(self.cells)
        if starts_over and not self.has_warned:
            self.has_warned = True
            warn(
                f"{self.name} has only {len(self.cells):,} number(s), so reading starts over from the first."
            )
        return self.cells[(n - 1) % len(self.cells)]

    def save(self) -> list[Any]:
        return [self.position]

    def restore(self, saved: list[Any]) -> None:
        (self.position,) = saved
