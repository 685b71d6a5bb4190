"""Whether a master still earns full marks, and its students' version is current and gives nothing away."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import nbformat

from deskit.formats.notebook_file import open_notebook
from deskit.grading.authoring.notebooks import HIDDEN, SOLUTION
from deskit.grading.authoring.release import default_folder, released
from deskit.validation.findings import Fault, place_of

# Anything shorter could be in a task's text by chance.
_SHORTEST_SECRET = 20


def faults_of_master(path: Path, others: Sequence[Path]) -> Iterator[Fault]:
    """`others` are the notebooks being validated, among which the students' version may be."""
    master, expected = (nbformat.reads(text, as_version=4) for text in released(path))  # type: ignore[no-untyped-call]
    yield from _leaks(master, expected)
    usual = default_folder(path) / path.name
    namesakes = [other for other in others if other.name == path.name and not other.samefile(path)]
    versions = [usual] if usual.exists() else [other for other in namesakes if _is_of(other, master)]
    if not versions:
        yield Fault(f"It has no students' version. `deskit release` makes one in {usual.parent}.")
    for version in versions:
        yield from _differences(open_notebook(version), expected, version)


def _is_of(path: Path, master: Any) -> bool:
    return bool(
        open_notebook(path).metadata.get("deskit", {}).get("exercise") == master.metadata.deskit.exercise
    )


def _leaks(master: Any, student: Any) -> Iterator[Fault]:
    blocks = (
        m[0] for cell in master.cells for marks in (SOLUTION, HIDDEN) for m in marks.finditer(cell.source)
    )
    secrets = [secret for secret in map(_bare, blocks) if len(secret) >= _SHORTEST_SECRET]
    for cell in student.cells:
        if any(secret in _bare(cell.source) for secret in secrets):
            yield Fault("Students would find a whole solution or hidden test here.", place_of(cell, student))


def _bare(source: str) -> str:
    return re.sub(r"#.*|\s", "", source)


def _differences(version: Any, expected: Any, path: Path) -> Iterator[Fault]:
    remedy = "Run `deskit release`."
    for cell in version.cells:
        if SOLUTION.search(cell.source) or HIDDEN.search(cell.source) or cell.get("outputs"):
            place = f"{path}, {place_of(cell, version)}"
            yield Fault(f"It leaks a solution, a hidden test or an output. {remedy}", place)
            return
    for cell, wanted in zip(version.cells, expected.cells, strict=False):
        if _content(cell) != _content(wanted):
            yield Fault(f"It is not what the master gives. {remedy}", f"{path}, {place_of(cell, version)}")
            return
    if len(version.cells) != len(expected.cells):
        yield Fault(
            f"It has {len(version.cells)} cells, and the master gives {len(expected.cells)}. {remedy}",
            str(path),
        )


def _content(cell: Any) -> tuple[object, ...]:
    return cell.cell_type, cell.source, cell.metadata.get("nbgrader")
