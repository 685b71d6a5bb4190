"""Reading text within a limit, and writing without losing what was there."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO
from uuid import uuid4

from deskit.kernel import frozen, limits
from deskit.kernel.errors import ModelError

FilePath = str | os.PathLike[str]


def as_path(value: object) -> Path:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise ModelError(f"Expected the path of a file, but got {frozen.describe(value)}.")
    return Path(value).expanduser()


def read_bytes(path: Path, most: int | None = None) -> bytes:
    limit, name = (most, "") if most else (limits.FILE_BYTES, " (limits.FILE_BYTES)")
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise ModelError(f"cannot read the file: {error.strerror}.") from None
    if len(content) > limit:
        raise ModelError(f"the file is larger than {limit:,} bytes{name}.")
    return content


def read_text(path: Path, most: int | None = None) -> str:
    content = read_bytes(path, most)
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ModelError(f"line {line} is not UTF-8 text. Save the file again, choosing UTF-8.") from None


def read_saved_text(path: Path) -> str:
    """Text as other programs save it: UTF-8, Windows-1252, or whatever a byte-order mark says."""
    from bs4 import UnicodeDammit

    text = UnicodeDammit(read_bytes(path), user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
    if "\0" in text:
        raise ModelError(
            "the file is not text. Save it again as plain text, or a spreadsheet as CSV or .xlsx."
        )
    # DOS programs end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").rstrip("\x1a\n ")


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    """Write a file that takes the place of `path` only once it is complete, and keeps its permissions."""
    try:
        # A pipe or a device, such as /dev/stdout, must be written to and not replaced.
        in_place = path.exists() and not path.is_file()
        target = path if in_place else path.resolve()
        draft = target if in_place else target.with_name(f".{uuid4().hex}.part")
        # Renaming over a file asks no leave of the file itself.
        if target.is_file() and not (os.access(target, os.W_OK) and target.stat().st_mode & 0o222):
            raise ModelError(f"{path}: the file is read-only. Give another name, or make it writable.")
        try:
            with draft.open("w", encoding="utf-8", newline="") as file:
                if target.is_file():
                    shutil.copymode(target, draft)
                yield file
            if not in_place:
                draft.replace(target)
        finally:
            if not in_place:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise ModelError(f"{path}: cannot write the file: {error.strerror}.") from None
