"""Small exercises of the tests' own, and students' work on them."""

import csv
import signal
import subprocess
import sys
import time

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="


def write(path, cells, **metadata):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=cells, metadata=metadata), path)
    return path


def solution(text, cell=new_code_cell):
    return cell(f"### BEGIN SOLUTION\n{text}\n### END SOLUTION")


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def grades(out):
    return {row["student"]: row for row in rows_of(out / "grades.csv")}


def write_kiosk(folder):
    """Out of 10: 4 for the sum of a data file, 2 for a number that varies, and 4 for an essay."""
    (folder / "data").mkdir(parents=True)
    (folder / "data" / "sales.txt").write_text("3 4 5")
    start = """from pathlib import Path
from deskit import Exercise

exercise = Exercise("kiosk", files=["data/sales.txt"], variants=lambda seed: {"rate": 7 + seed % 1000})"""
    checks = """@exercise.question(1, "Sales", points=4, answer="sales", kind="number")
def _(sales, check):
    check.equal(sales, sum(map(int, Path("data/sales.txt").read_text().split())), "The sum")

@exercise.question(2, "Arrivals", points=2, answer="arrivals", kind="number")
def _(arrivals, check):
    check.equal(arrivals, 8 * exercise.numbers["rate"], "A day's")

exercise.written(3, "Advice", points=4, rubric={"Recommends": 1, "Gives evidence": 3})"""
    model_answer = solution("Hire another clerk. ![](attachment:proof.png)", new_markdown_cell)
    model_answer.attachments = {"proof.png": {"image/png": PIXEL}}
    cells = [
        new_markdown_cell("# Kiosk"),
        new_code_cell(start),
        new_code_cell(checks),
        solution('sales = sum(map(int, Path("data/sales.txt").read_text().split()))'),
        new_code_cell("exercise.check(1)"),
        new_markdown_cell("{{ rate }} customers come in an hour. How many come in 8 hours?"),
        solution('arrivals = 8 * exercise.numbers["rate"]'),
        new_code_cell("exercise.check(2)"),
        new_markdown_cell("What should the owner do?"),
        model_answer,
        new_code_cell("exercise.check(3)"),
        new_markdown_cell("That is all."),
    ]
    return write(folder / "kiosk.ipynb", cells)


READS_THE_FILE = 'sales = sum(int(word) for word in open("data/sales.txt").read().split())'


def kiosk_answers(copy, sales=READS_THE_FILE, arrivals=56, essay=""):
    """A released copy with answers in it. Cell 9 is the essay."""
    notebook = nbformat.read(copy, 4)
    notebook.cells[3].source += f"\n{sales}"
    notebook.cells[6].source += f"\narrivals = {arrivals}"
    notebook.cells[9].source += f"\n{essay}"
    return notebook


def start_marking(*arguments, interrupt=signal.SIG_DFL):
    """`deskit grade` in a process of its own. A shell's background job starts with SIGINT ignored."""
    return subprocess.Popen(
        [sys.executable, "-m", "deskit", "grade", *map(str, arguments)],
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, interrupt),
        stdout=subprocess.PIPE,
        text=True,
    )


def wait_until(condition, marker):
    while not condition():
        assert marker.poll() is None
        time.sleep(0.1)
