"""Finding a written answer, wherever the student put it."""

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from deskit.grading.authoring.loaded_exercise import load_exercise
from deskit.grading.authoring.notebooks import parse_notebook
from deskit.grading.authoring.release import release
from deskit.grading.marking.written import read_written
from tests.grading.exercises import PIXEL, kiosk_answers, write_kiosk


@pytest.fixture(scope="module")
def master(tmp_path_factory):
    master = write_kiosk(tmp_path_factory.mktemp("kiosk") / "masters")
    release(master, master.parent / "release")
    return master


@pytest.fixture
def notebook(master):
    return kiosk_answers(master.parent / "release" / master.name)


def read(master, notebook, files=None):
    exercise = load_exercise(master)
    answer, mark = read_written(exercise.tasks["3"], parse_notebook(notebook), exercise, files or {})
    return [(block.kind, block.content) for block in answer.blocks], mark.score


def test_a_blank_earns_nothing_and_needs_no_reading(master, notebook):
    assert read(master, notebook) == ([], 0)


@pytest.mark.parametrize(
    "cells", [slice(9, 10), slice(10, 10), slice(11, 11), slice(12, 12), slice(0, 0), slice(9, 11)]
)
def test_an_answer_in_a_new_cell_is_never_taken_for_a_blank(master, notebook, cells):
    notebook.cells[cells] = [new_markdown_cell("Open at noon.")]
    assert read(master, notebook) == ([("text", "Open at noon.")], None)


def test_figures_that_are_pasted_drawn_or_handed_in(master, notebook, tmp_path):
    (tmp_path / "f.png").write_bytes(b"png")
    notebook.cells[9].source = "![](attachment:a.png) ![](./my%20f.png)"
    notebook.cells[9].attachments = {"a.png": {"image/png": PIXEL}}
    drawn = new_output("display_data", {"image/svg+xml": "<svg/>", "text/html": "<script></script>"})
    notebook.cells.insert(10, new_code_cell("plot()", outputs=[drawn]))
    assert read(master, notebook, {"my f.png": tmp_path / "f.png"})[0][1:] == [
        ("image", f"data:image/png;base64,{PIXEL}"),
        ("image", "data:image/png;base64,cG5n"),
        ("code", "plot()"),
        ("image", "data:image/svg+xml;base64,PHN2Zy8+"),
    ]
