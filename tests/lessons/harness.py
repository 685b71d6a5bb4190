"""nbval holds the lessons' outputs. The tests here hold their prose to those outputs and to the models."""

import re
from functools import cache
from pathlib import Path

import nbformat

ROOT = Path(__file__).resolve().parents[2]
LESSONS = sorted(ROOT.glob("lessons/*.ipynb"))


def cells(path, kind):
    return [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == kind]


def lesson(number):
    return next(path for path in LESSONS if path.name.startswith(number))


def defined(number, name):
    """What a lesson's cells leave in a variable, running them only as far as is needed."""
    namespace = {}
    for cell in cells(lesson(number), "code"):
        if name not in namespace and "Question(" not in cell.source:
            exec(cell.source, namespace)
    return namespace[name]


def assert_quoted_and_shown(number, figures):
    prose = " ".join(cell.source for cell in cells(lesson(number), "markdown"))
    for figure in figures:
        assert figure in re.findall(r"\d+(?:\.\d+)?", prose)
        assert figure in re.findall(r"\d+(?:\.\d+)?", printed(number))


def printed(number, words=""):
    """The stored text of the cells that have these words."""
    outputs = [
        output for cell in cells(lesson(number), "code") if words in cell.source for output in cell.outputs
    ]
    assert outputs
    return "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)


def cell_with(number, words, kind="code"):
    return next(cell for cell in cells(lesson(number), kind) if words in cell.source)


def solution(number, summary):
    return re.search(r"```python\n(.*?)\n```", cell_with(number, summary, "markdown").source, re.S)[1]


def source(number, words, kind="code"):
    (found,) = (cell.source for cell in cells(lesson(number), kind) if words in cell.source)
    return found


@cache
def after(number, *markers):
    """What the lesson's first cell and those with these words define. The slow ones are left to nbval."""
    namespace = {}
    for text in (cells(lesson(number), "code")[0].source, *(source(number, words) for words in markers)):
        exec(text, namespace)
    return namespace


def intervals(text):
    return [(float(mean), float(width)) for mean, width in re.findall(r"(-?[\d.]+) ± ([\d.]+)", text)]
