"""The check that a student runs before handing in."""

import nbformat
from nbformat.v4 import new_code_cell

from deskit import Exercise
from deskit.grading.authoring.release import Release
from tests.cli.test_commands import deskit
from tests.exercises.harness import FOLDER
from tests.grading.exercises import kiosk_answers, write_kiosk


def test_it_finds_what_works_only_in_the_students_own_folder(tmp_path, monkeypatch, capsys):
    path = Release(write_kiosk(tmp_path / "masters"), variant=3).hand_out(tmp_path / "home")
    (path.parent / "helper.py").write_text("sales = 12")
    notebook = kiosk_answers(path, sales="from helper import sales", arrivals=80, essay="Open at noon.")
    notebook.cells += [new_code_cell("%time arrivals"), new_code_cell("exercise.check_saved()")]
    nbformat.write(notebook, path)
    result = deskit("check", path, path.parent / "helper.py")
    assert (result.exit_code, "It earns 6 of the 6 points" in result.output) == (0, True), result.output
    monkeypatch.chdir(path.parent)
    Exercise("kiosk").check_saved()
    said = capsys.readouterr().out
    assert all(words in said for words in ("No module named 'helper'", "2 of the 6", "for your instructor"))


def test_a_blank_exercise_of_the_course_is_not_ready():
    result = deskit("check", FOLDER / "01-clock-and-event-list.ipynb")
    assert (result.exit_code, "Question 1 is not answered yet" in result.output) == (1, True)
