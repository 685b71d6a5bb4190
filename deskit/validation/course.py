"""Finding a course's notebooks, and giving each the checks for its kind."""

import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from joblib import Parallel, delayed

from deskit.formats.notebook_file import open_notebook
from deskit.grading.authoring.loaded_exercise import is_master
from deskit.grading.authoring.notebooks import parse_notebook
from deskit.grading.authoring.release import Release
from deskit.kernel.errors import ModelError
from deskit.validation.exercises import faults_of_master
from deskit.validation.findings import Fault, Findings
from deskit.validation.links import broken_links
from deskit.validation.mutation.search import mutate
from deskit.validation.running import faults_in_running
from deskit.validation.stored import badly_stored, refresh


def find_notebooks(paths: Sequence[Path]) -> list[Path]:
    found = [notebook for path in paths for notebook in (_under(path) if path.is_dir() else [path])]
    if not found:
        raise ModelError(f"There is no notebook in {', '.join(str(path.resolve()) for path in paths)}.")
    return list({notebook.resolve(): notebook for notebook in found}.values())


def _under(top: Path) -> Iterator[Path]:
    for folder, inside, files in os.walk(top):
        inside[:] = sorted(name for name in inside if not name.startswith(".") and name != "site-packages")
        yield from (
            Path(folder, name) for name in sorted(files) if name.endswith(".ipynb") and name[0] != "."
        )


def validate(
    paths: Sequence[Path], refreshing: bool, timeout: int, workers: int | None, mutating: bool = False
) -> Iterator[Findings]:
    # On a new machine, matplotlib says that it is building this cache, which would count as an output.
    import matplotlib.font_manager  # noqa: F401

    parallel = Parallel(n_jobs=min(workers or -1, len(paths)), return_as="generator", batch_size=1)
    yield from parallel(delayed(_validate)(path, paths, refreshing, timeout, mutating) for path in paths)


def _validate(path: Path, others: Sequence[Path], refreshing: bool, timeout: int, mutating: bool) -> Findings:
    findings, started = Findings(path), time.monotonic()
    try:
        for fault in _faults(path, others, refreshing, timeout):
            findings.faults.append(fault)
        if mutating and _is_a_master(open_notebook(path)):
            report = mutate(Release(path).loaded)
            findings.faults += map(Fault, report.survivors)
            findings.note = str(report)
    except ModelError as error:
        findings.faults.append(Fault(str(error).removeprefix(f"{path}: ")))
    findings.seconds = time.monotonic() - started
    return findings


def _is_a_master(notebook: Any) -> bool:
    roles = parse_notebook(notebook)
    return bool(roles.names) and is_master(roles)


def _faults(path: Path, others: Sequence[Path], refreshing: bool, timeout: int) -> Iterator[Fault]:
    notebook = open_notebook(path)
    roles = parse_notebook(notebook)
    if _is_a_master(notebook):
        # Its links are written for the students' folder, and are followed from there.
        yield from faults_of_master(path, others)
        return
    yield from broken_links(notebook, path)
    if not roles.names:
        failures = list(refresh(notebook, path, timeout)) if refreshing else []
        yield from failures or badly_stored(notebook)
        if failures:
            return
    yield from faults_in_running(path, timeout)
