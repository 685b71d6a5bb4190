"""Marking a class on exercise 06: python -m benchmarks.marking [SIZE]

A third of the notebooks are right, a third have a wrong job shop, and a third are blank. The peer is nbclient
running one of each as a student would, and marking nothing. Its time is scaled to the size of the class.
The same class is then marked again, with nothing changed.
"""

import csv
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import nbformat
import psutil
from nbclient import NotebookClient

from deskit.grading.authoring.notebooks import HIDDEN

EXERCISES = Path(__file__).parent.parent / "exercises"
NAME = "06-condensing.ipynb"
WRONG = '\nquick_shop = shop.replace(edges=[e.replace(delay="*") if e.delay == 0 else e for e in shop.edges])'


def write_class(folder: Path, size: int) -> None:
    right, wrong = (nbformat.read(EXERCISES / "solutions" / NAME, 4) for _ in range(2))
    for cell in (*right.cells, *wrong.cells):
        cell.source = HIDDEN.sub("", cell.source)
    next(cell for cell in wrong.cells if "quick_shop =" in cell.source).source += WRONG
    kinds = [right, wrong, nbformat.read(EXERCISES / NAME, 4)]
    folder.mkdir()
    for number in range(size):
        nbformat.write(kinds[number % 3], folder / f"student-{number:03}.ipynb")


def megabytes(process: psutil.Process) -> float:
    with suppress(psutil.Error):
        return sum(one.memory_info().rss for one in (process, *process.children(recursive=True))) / 1e6
    return 0.0


def grade(submissions: Path, out: Path) -> tuple[float, list[float]]:
    """The seconds that `deskit grade` takes, and the megabytes of all its processes four times a second."""
    command = [sys.executable, "-m", "deskit", "grade", submissions, "--out", out, "--exercises", EXERCISES]
    began, memory = time.perf_counter(), []
    marker = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while marker.poll() is None:
        memory.append(megabytes(marker))
        time.sleep(0.25)
    if marker.returncode:
        raise SystemExit("deskit grade failed.")
    return time.perf_counter() - began, memory


def main(size: int) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        submissions, out = Path(scratch, "class"), Path(scratch, "out")
        write_class(submissions, size)
        began = time.perf_counter()
        for path in sorted(submissions.iterdir())[:3]:
            NotebookClient(nbformat.read(path, 4), kernel_name="python3").execute()
        peer = (time.perf_counter() - began) / 3 * size
        seconds, memory = grade(submissions, out)
        first_marks = (out / "grades.csv").read_bytes()
        again, _ = grade(submissions, out)
        if (out / "grades.csv").read_bytes() != first_marks:
            raise SystemExit("The regrade changed the marks.")
        with (out / "grades.csv").open(encoding="utf-8-sig") as file:
            print("scores:", dict(Counter(row["score"] for row in csv.DictReader(file))))
    quarter = len(memory) // 4
    print(f"{size} notebooks in {seconds:.0f} s: {seconds / peer:.2f} of the peer's {peer:.0f} s")
    peaks = (f"{max(memory[at * quarter : (at + 1) * quarter]):.0f}" for at in range(4))
    print(f"peak memory of all its processes, in each quarter of the run: {', '.join(peaks)} MB")
    print(f"a regrade with nothing changed in {again:.1f} s: {again / seconds:.3f} of the first run")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
