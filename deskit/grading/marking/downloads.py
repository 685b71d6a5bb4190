"""A download as a tree of files, with its zips unpacked, and the names that Canvas and Moodle give them."""

import re
import shutil
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple
from zipfile import BadZipFile, ZipFile

from deskit.grading.gradebooks.names import Identity
from deskit.kernel.errors import ModelError

MOST_UNPACKED_BYTES = 5_000_000_000
_MOST_BYTES_OF_AN_INNER_ZIP = 500_000_000
_DEEPEST_ZIP = 3
_DEEPEST_FOLDER = 30

# Moodle's default group has no number.
_MOODLE = re.compile(r"(?P<name>.+?)(_(?P<id>\d+))?_assignsubmission_[a-z]*(_(?P<file>.*))?", re.DOTALL)
_CANVAS_FILE = r"_(\d+_(?P<file>.+)|(text|link)\.html)"
_CANVAS_ANONYMOUS = re.compile(rf"(?P<late>(?i:late)_)?(?P<name>anon_[A-Za-z0-9]+){_CANVAS_FILE}", re.DOTALL)
_CANVAS = re.compile(rf"(?P<name>.+?)(?P<late>_(?i:late))?_(?P<id>\d+){_CANVAS_FILE}", re.DOTALL)
_RESULT = re.compile(r"feedback|gradescope|records|results\.json|summary\.html")
_NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
_NOTEBOOK_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|nbformat)"\s*:')


class Label(NamedTuple):
    """What Canvas or Moodle wrote in a name. `file` is what the student had called the file."""

    identity: Identity
    file: str
    is_late: bool = False


@dataclass(eq=False)
class Entry:
    """A file, or a folder or a zip with the entries inside it."""

    name: str
    place: str
    """Its path within the download."""
    path: Path
    children: "list[Entry] | None" = None
    problem: str = ""
    is_zip: bool = False
    is_notebook: bool = False
    ignored: list[str] = field(default_factory=list)
    """The places of the hidden files and links that are directly inside it."""

    def walk(self) -> Iterator["Entry"]:
        yield self
        for child in self.children or ():
            yield from child.walk()

    @property
    def notebooks(self) -> list["Entry"]:
        return [entry for entry in self.walk() if entry.is_notebook]

    @property
    def stem(self) -> str:
        if self.children is not None and not self.is_zip:
            return self.name
        bare = _NOTEBOOK_NAME.sub("", self.name)
        return bare if bare != self.name else Path(self.name).stem

    @property
    def label(self) -> Label | None:
        if found := _MOODLE.fullmatch(self.name):
            return Label(Identity(found["name"], found["id"] or "", "moodle"), found["file"] or "")
        if self.children is not None and not self.is_zip:
            return None
        if found := _CANVAS_ANONYMOUS.fullmatch(self.name) or _CANVAS.fullmatch(self.name):
            identity = Identity(found["name"], found.groupdict().get("id", ""), "canvas")
            return Label(identity, found["file"] or self.name, bool(found["late"]))
        return None


def read_download(source: Path, scratch: Path, skip: Path) -> Entry:
    """`skip` is the folder for results, which may be the one being marked, or lie inside it."""
    top = _entry(source, "", scratch, skip.resolve(), zips=0)
    if top.problem:
        raise ModelError(top.problem)
    if top.children is None:
        top.place = top.name
        return Entry("", "", source.parent, [top])
    return top


def _entry(path: Path, place: str, scratch: Path, skip: Path, zips: int) -> Entry:
    entry = Entry(path.name, place, path)
    try:
        if path.is_file() and path.suffix.lower() == ".zip" and zips < _DEEPEST_ZIP:
            is_a_class = not place or (not zips and "/" not in place and not entry.label)
            path = _unpacked(
                path, scratch, MOST_UNPACKED_BYTES if is_a_class else _MOST_BYTES_OF_AN_INNER_ZIP
            )
            entry.is_zip, zips = True, zips + 1
        if not path.is_dir():
            entry.is_notebook = _is_notebook(path)
        elif place.count("/") > _DEEPEST_FOLDER:
            entry.problem = f"{path.name} is more than {_DEEPEST_FOLDER} folders deep."
        else:
            entry.children = []
            for inner in sorted(path.iterdir()):
                inner_place = f"{place}/{inner.name}".lstrip("/")
                # The instructor may link to a student's folder, but a student's links are not followed.
                is_link = inner.is_symlink() and bool(place)
                if inner.name.startswith((".", "__MACOSX", "__pycache__")) or is_link:
                    entry.ignored.append(inner_place)
                elif inner.resolve() != skip and not (
                    path.resolve() == skip and _RESULT.fullmatch(inner.name)
                ):
                    entry.children.append(_entry(inner, inner_place, scratch, skip, zips))
    except ModelError as error:
        entry.problem = str(error)
    except OSError as error:
        entry.problem = f"{entry.name} cannot be read: {error.strerror}."
    return entry


def _is_notebook(path: Path) -> bool:
    """Browsers and mail programs add .json or .txt to a notebook's name, or put it in place of .ipynb."""
    if _NOTEBOOK_NAME.search(path.name):
        return True
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return bool(_NOTEBOOK_START.match(file.read(100)))


def _unpacked(archive: Path, scratch: Path, most_bytes: int) -> Path:
    folder = Path(mkdtemp(dir=scratch))
    try:
        with ZipFile(archive) as file:
            if sum(member.file_size for member in file.infolist()) > most_bytes:
                raise ModelError(f"{archive.name} unpacks to more than {most_bytes:,} bytes.")
            for member in file.infolist():
                # Some Windows programs write their own kind of slash.
                member.filename = member.filename.replace("\\", "/")
                file.extract(member, folder)
    except (BadZipFile, RuntimeError, NotImplementedError, EOFError, OSError, zlib.error) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise ModelError(f"{archive.name} cannot be unpacked: {error}.") from None
    return folder
