"""Writing the files that releasing and marking make, so that a failure leaves the old ones whole."""

import re
from collections.abc import Iterable, Mapping
from hashlib import sha256
from io import StringIO
from pathlib import Path

from deskit.formats.files import replacing
from deskit.formats.trace import write_rows
from deskit.kernel.errors import ModelError


def write_if_changed(path: Path, content: bytes, previous: Path | None = None) -> None:
    """Make the file and its folder. What it held before, if that was different, is kept in `previous`."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        old = path.read_bytes() if path.exists() else None
    except OSError as error:
        raise ModelError(f"Cannot write {path}: {error.strerror}.") from None
    if previous and old is not None and (old != content or not previous.exists()):
        write_if_changed(previous, old)
    if old != content:
        with replacing(path) as file:
            file.buffer.write(content)


def copy_files(files: Mapping[str, Path], folder: Path) -> None:
    """`files` maps paths within the folder to the files that are to be copied there."""
    for name, source in files.items():
        write_if_changed(folder / name, source.read_bytes())


def csv_bytes(rows: Iterable[Iterable[object]]) -> bytes:
    """A table in which no text can be taken for a formula."""
    write_rows(text := StringIO(), rows)
    # Without the byte-order mark, Excel garbles accented names.
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig", "replace")


def safe_name(name: str) -> str:
    """A name for a file on any system. One that had to be changed gets a tag, so that no two are the same."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", name.lower()).strip("-")[:60]
    return safe if safe == name else f"{safe}-{sha256(name.encode(errors='replace')).hexdigest()[:6]}"
