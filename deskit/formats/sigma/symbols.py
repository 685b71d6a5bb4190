"""A SIGMA model's variables and data files, under names that our language allows."""

import keyword
import re
import unicodedata
from dataclasses import dataclass
from math import prod
from pathlib import Path, PureWindowsPath
from typing import Any

from deskit.formats.data import read_data
from deskit.formats.sigma.outline import Outline, VariableOutline
from deskit.kernel.errors import ModelError, shortened, suggestion
from deskit.language.scope import check_elements

BUILT_IN = ("CLK", "RND")
_LONGEST_ENTRY = 1000


@dataclass(frozen=True)
class Declared:
    name: str
    is_real: bool
    shape: tuple[int, ...]
    """Empty for a single number."""


class Symbols:
    """Collects the `state`, `data` and `notes` of the event graph."""

    def __init__(self, outline: Outline, folder: Path) -> None:
        self.state: dict[str, Any] = {}
        self.data: dict[str, list[float]] = {}
        self.notes: dict[str, str] = {}
        self._outline, self._folder = outline, folder
        self._declared: dict[str, Declared] = {}
        self._by_capitals: dict[str, list[Declared]] = {}
        self._files: dict[Path, Declared] = {}
        self._lists = ""
        self._elements = 0
        self._taken = {variable.name.text for variable in outline.variables} | {"clock", *keyword.kwlist}
        for variable in outline.variables:
            self._declare(variable)

    def fresh(self, wanted: str) -> str:
        name = re.sub(r"\W+", "_", unicodedata.normalize("NFKC", wanted), flags=re.ASCII).strip("_")
        name = stem = name if name[:1].isalpha() else f"v_{name}"
        copies = 0
        while name in self._taken:
            copies += 1
            name = f"{stem}_" if copies == 1 else f"{stem}_{len(self._taken) + copies}"
        self._taken.add(name)
        return name

    def find(self, name: str) -> Declared | None:
        """Letter case matters only where two names differ in nothing else."""
        alike = self._by_capitals.get(name.upper(), [])
        return self._declared.get(name) or (alike[0] if len(alike) == 1 else None)

    def is_declared(self, name: str) -> bool:
        return name in self._declared

    def variable(self, name: str) -> Declared:
        if found := self.find(name):
            return found
        raise ModelError(f"no variable is named {shortened(name)}.{suggestion(name, self._declared)}")

    def row(self, name: str, user: str) -> Declared:
        found = self.find(name)
        if found is None or len(found.shape) != 1:
            raise ModelError(f"{user} needs the array {name}, declared with one size, of 2 or more.")
        return found

    def lists(self) -> str:
        """The one list that holds all of SIGMA's numbered lists, each entry under its list's number."""
        if not self._lists:
            entry = self.row("ENT", "a list")
            if entry.shape[0] > _LONGEST_ENTRY:
                raise ModelError(f"a list's entries hold up to {_LONGEST_ENTRY:,} numbers. Make ENT smaller.")
            fields = (f"e{at}={'float' if entry.is_real else 'int'}" for at in range(entry.shape[0]))
            self._lists = self.fresh("LISTS")
            self.state[self._lists] = f"ranked(list=int, {', '.join(fields)})"
            self.notes[self._lists] = "What PUT has stored: the list's number, then a copy of ENT."
        return self._lists

    def file(self, written: str) -> Declared:
        path = _beside(self._folder, written)
        if path not in self._files:
            name = self.fresh(path.name)
            self.data[name] = numbers = read_data(path)
            self._count(len(numbers))
            self.notes[name] = f"The numbers in {path.name}."
            self._files[path] = Declared(name, any(isinstance(n, float) for n in numbers), (len(numbers),))
        return self._files[path]

    def _count(self, elements: int) -> None:
        self._elements += elements
        check_elements(self._elements)

    def _declare(self, variable: VariableOutline) -> None:
        name = written = variable.name.text
        if written in BUILT_IN:
            self._outline.remark(variable.name, f"{written} is built in, so this declaration is ignored.")
            return
        with variable.name.located():
            if not written or written in self._declared:
                raise ModelError(f"each variable needs a name of its own, unlike `{shortened(written)}`.")
        with variable.size.located():
            shape = _shape(variable.size.text)
            self._count(prod(shape))
        is_plain = name.isidentifier() and name == unicodedata.normalize("NFKC", name) and name[0] != "_"
        if not is_plain or keyword.iskeyword(name) or name == "clock":
            name = self.fresh(written)
            self._outline.remark(variable.name, f"the variable {shortened(written)} is called {name} here.")
        self._declared[written] = declared = Declared(name, variable.is_real, shape)
        self._by_capitals.setdefault(written.upper(), []).append(declared)
        if shape:
            self.state[name] = f"{'reals' if variable.is_real else 'integers'}({', '.join(map(str, shape))})"
        else:
            self.state[name] = 0.0 if variable.is_real else 0
        if variable.description:
            self.notes[name] = variable.description


def _shape(size: str) -> tuple[int, ...]:
    parts = [part.strip() for part in re.split("[,;]", size.rstrip(","))]
    if len(parts) > 8 or not all(re.fullmatch("0{0,9}[1-9][0-9]{0,17}", part) for part in parts):
        raise ModelError(f"`{shortened(size)}` is not a size, such as 1, 20 or 6,51.")
    shape = tuple(map(int, parts))
    return shape if prod(shape) > 1 else ()


def _beside(folder: Path, written: str) -> Path:
    """The file of that name, in any letter case, as on Windows."""
    wanted, path = PureWindowsPath(written), folder
    # Otherwise a stranger's model could quote any of the reader's files in an error or a result.
    outside = ModelError(f"the data file {shortened(written)} must be in the model's folder, or below it.")
    if wanted.anchor or ".." in wanted.parts:
        raise outside
    for part in wanted.parts:
        try:
            names = sorted(child.name for child in path.iterdir())
        except OSError as error:
            raise ModelError(f"cannot look for {shortened(written)}: {error.strerror}.") from None
        found = [part] if part in names else [name for name in names if name.lower() == part.lower()]
        if len(found) > 1:
            raise ModelError(f"{part} could be {' or '.join(found)}. Remove or rename one.")
        if not found:
            raise ModelError(f"the data file {shortened(written)} is not beside the model.")
        path /= found[0]
        if not path.exists() or not path.resolve().is_relative_to(folder.resolve()):
            raise outside
    if not path.is_file():
        raise ModelError(f"`{shortened(written)}` is not the name of a data file.")
    return path
