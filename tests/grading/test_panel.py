"""The marking panel, with no browser."""

import pytest

from deskit import MarkingPanel, ModelError
from deskit.grading.authoring.marks import Mark
from deskit.grading.gradebooks.names import Identity
from deskit.grading.marking.marksheets import Block, Marksheet, WrittenAnswer
from deskit.grading.marking.records import Record, write_record
from tests.grading.exercises import rows_of

STUDENTS = [f"student-{letter}" for letter in "abcdefgh"]


def hand_in(out, student, text):
    written = {"2": WrittenAnswer([Block("text", text)], {})}
    marks = [Mark("2", "Why", 4, None)]
    write_record(out, Record(Marksheet(student, "quiz", Identity(student), marks, written=written)))


@pytest.fixture
def out(tmp_path):
    for at, student in enumerate(STUDENTS):
        hand_in(tmp_path, student, f"Essay {at}.")
    return tmp_path


def save(panel, at, points):
    panel._try({"action": "save", "shown": f"0 {at}", "points": str(points), "comment": ""})


def test_with_names_hidden_none_is_shown_and_each_mark_goes_to_its_author(out):
    panel, order = MarkingPanel(out, hide_names=True), []
    for at in range(len(STUDENTS)):
        order.append(int(panel._frame["slots"]["answer"].partition("Essay ")[2][0]))
        save(panel, at, order[-1] / 2)
        assert "student-" not in f"{panel._frame}{panel._repr_mimebundle_()}"
    assert order != sorted(order)
    given = {row["student"]: float(row["points"]) for row in rows_of(out / "hand-marks.csv")}
    assert given == {student: at / 2 for at, student in enumerate(STUDENTS)}


def test_it_opens_at_the_first_answer_that_is_unmarked_or_has_changed(out):
    for at in (0, 1):
        save(MarkingPanel(out), at, 1)
    assert "Essay 2." in MarkingPanel(out)._frame["slots"]["answer"]
    hand_in(out, STUDENTS[1], "Another.")
    assert "has changed since it was marked" in MarkingPanel(out)._frame["slots"]["answer"]


def test_validating_a_notebook_with_the_panel_gives_no_marks(out):
    MarkingPanel(out)._operate()
    assert not (out / "hand-marks.csv").exists()


def test_a_wrong_folder_or_question_is_named(out):
    with pytest.raises(ModelError, match="There are no marks in"):
        MarkingPanel(out / "elsewhere")
    with pytest.raises(ModelError, match=r"question 7\. The choices are 2"):
        MarkingPanel(out, 7)
