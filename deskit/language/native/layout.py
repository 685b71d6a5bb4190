"""Where a model's state lies in a compiled run.

Settings and the shapes of arrays are fields too, so one compilation serves every numeric setting.
"""

from typing import NamedTuple

from deskit.language.native.compiler.primitives import Pointer, Reals
from deskit.language.native.runtime.families import Family
from deskit.language.native.runtime.lists import Records
from deskit.language.native.runtime.streams import Data
from deskit.language.native.runtime.tallies import Sums
from deskit.language.scope import Symbol
from deskit.language.types import ArrayType, ListType


class Source(NamedTuple):
    """A stream or a tally, with the number of indexes that it is given."""

    is_stream: bool
    name: str
    indexes: int


class Layout:
    """Hands out the run's fields as the printer asks for them. No field's name holds a user's text."""

    def __init__(self) -> None:
        self.fields: dict[str, type] = {}
        self.symbols: dict[Symbol, str] = {}
        """An array also has fields that end in _size and, for each dimension, _0, _1 and so on.
        Data has one that ends in _reading."""
        self.families: dict[Source, str] = {}
        self.tallies: dict[str, str] = {}
        self.counters: dict[str, str] = {}
        self.paths: list[tuple[str, type]] = []
        """Each also has fields that end in _area, _least and _most."""
        self.rows: dict[str, int] = {}
        """The fields that point to working space, and how many words each needs."""
        self.in_order: dict[Symbol, str] = {}
        """Constant arrays that are also needed sorted."""
        self.sorts = False
        """Whether other arrays are sorted as the run goes."""

    def _field(self, word: str, kind: type) -> str:
        self.fields[name := f"{word}{len(self.fields)}"] = kind
        return name

    def symbol(self, symbol: Symbol) -> str:
        if symbol not in self.symbols:
            kind = symbol.type
            self.symbols[symbol] = name = self._field("symbol", _field_type(kind))
            if isinstance(kind, ArrayType):
                self.fields |= {f"{name}_{part}": int for part in ("size", *range(len(kind.shape)))}
                if symbol.role == "data":
                    self.fields[f"{name}_reading"] = Data
        return f"run.{self.symbols[symbol]}"

    def sorted_symbol(self, symbol: Symbol) -> str:
        if symbol not in self.in_order:
            self.in_order[symbol] = self._field("ordered", _field_type(symbol.type))
        return f"run.{self.in_order[symbol]}"

    def family(self, source: Source) -> str:
        if source not in self.families:
            self.families[source] = self._field("family", Family)
        return f"run.{self.families[source]}"

    def tally(self, name: str) -> str:
        if name not in self.tallies:
            self.tallies[name] = self._field("tally", Sums)
        return f"run.{self.tallies[name]}"

    def counter(self, event: str) -> str:
        if event not in self.counters:
            self.counters[event] = self._field("occurrences", int)
        return f"run.{self.counters[event]}"

    def path(self, kind: type) -> str:
        self.paths.append((name := self._field("path", kind), kind))
        self.fields |= {f"{name}_area": float, f"{name}_least": kind, f"{name}_most": kind}
        return f"run.{name}"

    def row(self, kind: ArrayType) -> str:
        self.rows[name := self._field("row", _field_type(kind))] = kind.size
        return f"run.{name}"


def _field_type(kind: object) -> type:
    if isinstance(kind, ListType) or (isinstance(kind, ArrayType) and kind.holds_lists):
        return Records
    if isinstance(kind, ArrayType):
        return pointer_to(kind.element)
    return float if kind is float else int


def pointer_to(kind: object) -> type[Pointer]:
    return Reals if kind is float else Pointer
