"""Finding who handed in what: a folder for each student, loose notebooks, or a Canvas or Moodle download."""

import re
import shutil
import zlib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import mkdtemp
from zipfile import BadZipFile, ZipFile

from deskit.kernel.errors import ModelError

MOST_UNPACKED_BYTES = 5_000_000_000
_MOST_UNPACKED_FOR_A_STUDENT = 500_000_000

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_\w*?(_.*)?")
_CANVAS = re.compile(r"(?P<name>[^_]+)(_(?i:late))?_(?P<id>\d+)_\d+_.+")


@dataclass
class Submission:
    student: str
    student_id: str
    notebooks: list[Path] = field(default_factory=list)
    folder: Path | None = None
    """Where the student's other files are, if they have a folder to themselves."""
    problems: list[str] = field(default_factory=list)


def find_submissions(source: Path, scratch: Path, skip: Path) -> list[Submission]:
    """`skip` is the folder for results, which may lie inside the one being marked."""
    if source.suffix.lower() == ".zip" and source.is_file():
        source = _unpacked(source, scratch, MOST_UNPACKED_BYTES)
        inside = _entries(source)
        if len(inside) == 1 and inside[0].is_dir() and not _MOODLE.fullmatch(inside[0].name):
            source = inside[0]
    found: dict[tuple[str, str], Submission] = {}
    for entry in _entries(source) if source.is_dir() else [source]:
        if entry.resolve() == skip.resolve():
            continue
        named = _MOODLE.fullmatch(entry.name) or (entry.is_file() and _CANVAS.fullmatch(entry.name))
        if not (
            named
            or entry.is_dir()
            or entry.suffix.lower() in (".ipynb", ".zip", ".json", ".pdf", ".html", ".py")
        ):
            continue
        who = (named["name"], named["id"]) if named else (entry.name if entry.is_dir() else entry.stem, "")
        _add(found.setdefault(who, Submission(*who)), entry, scratch)
    if not found:
        raise ModelError(f"There are no submissions in {source}.")
    namesakes = Counter(name for name, _ in found)
    for submission in found.values():
        if namesakes[submission.student] > 1 and submission.student_id:
            submission.student += f" ({submission.student_id})"
    return list(found.values())


def _entries(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith((".", "__MACOSX")))


def _add(submission: Submission, path: Path, scratch: Path, may_unpack: bool = True) -> None:
    try:
        if path.is_dir():
            submission.folder = submission.folder or path
            for entry in _entries(path):
                if not entry.is_symlink():
                    _add(submission, entry, scratch, may_unpack)
        elif path.suffix.lower() == ".zip" and may_unpack:
            _add(
                submission, _unpacked(path, scratch, _MOST_UNPACKED_FOR_A_STUDENT), scratch, may_unpack=False
            )
        elif ".ipynb" in path.name.lower():
            # Browsers and mail programs add .json or .txt to a notebook's name.
            submission.notebooks.append(path)
    except (ModelError, OSError) as error:
        submission.problems.append(str(error))


def _unpacked(archive: Path, scratch: Path, most_bytes: int) -> Path:
    folder = Path(mkdtemp(dir=scratch))
    try:
        with ZipFile(archive) as file:
            if sum(member.file_size for member in file.infolist()) > most_bytes:
                raise ModelError(f"{archive.name} unpacks to more than {most_bytes:,} bytes.")
            file.extractall(folder)
    except (BadZipFile, RuntimeError, NotImplementedError, EOFError, OSError, zlib.error) as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise ModelError(f"{archive.name} cannot be unpacked: {error}.") from None
    return folder
