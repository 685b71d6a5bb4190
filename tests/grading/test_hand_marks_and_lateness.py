"""The two tables that an instructor types: hand marks and extensions."""

import pytest

from deskit import ModelError
from deskit.grading.authoring.marks import Mark
from deskit.grading.gradebooks.names import Identity
from deskit.grading.gradebooks.roster import Roster
from deskit.grading.marking.hand_marks import HandMark, HandMarks
from deskit.grading.marking.lateness import Lateness, Penalty
from deskit.grading.marking.marksheets import Block, Marksheet, WrittenAnswer


def sheet(student="Ann Ray", system="moodle", essay=None):
    marks = [Mark("1", "", 6, 6), Mark("2", "", 4, essay)]
    written = {"2": WrittenAnswer([Block("text", "Because.")], {})}
    return Marksheet(student, "quiz", Identity(student, "5", system), marks, max_score=10, written=written)


def by_hand(folder, text):
    (folder / "hand-marks.csv").write_text(text, encoding="utf-8")
    sheets = [sheet()]
    HandMarks(folder, sheets, {"quiz": {"1": 6, "2": 4}}).apply(sheets)
    return sheets[0]


@pytest.mark.parametrize(
    ("text", "score"),
    [
        ("student,question,points\nAnn Ray,2,2.5", 8.5),
        ("\ufeffWeek 3\n\nStudent;Question;Points\nray ann;Q2;2,5\n", 8.5),
        ("student,question,points\nAnn Ray,2,0\nAnn Ray,1,3", 3),
        ("student,question,points\nAnn Ray,2,2.5E+00", 8.5),
        ("student,question,points\nAnn Ray,Total,7", 7),
        ("student,question,points,comment\nAnn Ray,2,,See me", None),
    ],
)
def test_hand_marks_as_people_type_them(tmp_path, text, score):
    assert by_hand(tmp_path, text).score == score


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("Anne Ray,2,1", "line 2: 0 submissions are from Anne Ray. Did you mean Ann Ray"),
        ("Ann Ray,3,1", "no question 3"),
        ("Ann Ray,2,5", "from 0 to 4, and not 5"),
        ("Ann Ray,2,good", "from 0 to 4, and not good"),
        ("Ann Ray,2,2,5", "more cells than there are headings"),
        ("Ann Ray,2,1\nAnn Ray,2,2", "line 3: line 2 has Ann Ray's mark"),
    ],
)
def test_a_hand_mark_that_cannot_be_placed_is_refused(tmp_path, rows, message):
    with pytest.raises(ModelError, match=message):
        by_hand(tmp_path, f"student,question,points\n{rows}")


def test_saving_keeps_other_rows_and_notices_a_changed_answer(tmp_path):
    work = sheet()
    marks = HandMarks(tmp_path, [work])
    (tmp_path / "hand-marks.csv").write_text("student,question,points,marker\nAnn Ray,1,5,JB\nBob,1,2,JB\n")
    for points in (1, 3):
        marks.save(("Ann Ray", "quiz", "2"), HandMark(points, "=1+1,\nsee me", work.written["2"].fingerprint))
    assert all(text in marks.path.read_text() for text in ("Bob,1,2,JB", "'=1+1"))
    work.written["2"].blocks[0].content = "Another."
    HandMarks(tmp_path, [work]).apply([work])
    assert (work.score, work.comments) == (8, {"2": "=1+1,\nsee me"})
    assert work.flags == ["The answer to question 2 has changed since it was marked by hand."]


def late_score(folder, status, penalty, extensions=None):
    (folder / "book.csv").write_text(
        f"Identifier,Full name,Email,Status\nParticipant 5,Ann Ray,a@example.org,{status}"
    )
    (folder / "more.csv").write_text(extensions or "student")
    work = sheet(essay=4)
    Lateness([work], Roster(folder / "book.csv"), Penalty.parse(penalty), folder / "more.csv").apply(work)
    return work.score


@pytest.mark.parametrize(
    ("status", "penalty", "extensions", "score"),
    [
        ("Submitted for grading - 2 days 3 hours late", "10%", None, 9),
        ("Submitted for grading - 2 days 3 hours late - Graded", "10%/day", None, 7),
        ("Submitted for grading - 2 days late", "10%/day", None, 8),
        ("Submitted for grading - 5 secs late", "10%/day", None, 9),
        ("Submitted for grading - 1 year 2 days late", "10%/day", None, 0),
        ("Submitted for grading - Extension granted until: Monday", "10%", None, 10),
        ("Submitted for grading - 2 days 3 hours late", "10%/day", "student,days\na@example.org,2", 9),
        ("Submitted for grading - 2 days 3 hours late", "10%", "student;days\nAnn Ray;2,5", 10),
        ("Submitted for grading - 20 days late", "10%", "student\nAnn Ray", 10),
        ("Submitted for grading - 1 day late", "10%", "student,exercise\nAnn Ray,another", 9),
    ],
)
def test_moodles_late_work(tmp_path, status, penalty, extensions, score):
    assert late_score(tmp_path, status, penalty, extensions) == score


@pytest.mark.parametrize(
    ("penalty", "extensions", "message"),
    [
        ("0.1", None, "such as 10%"),
        ("10%", "student,days\nAnne,2", "Anne matches no row"),
        ("10%", "student,until\nAnn Ray,Monday", "none headed Days"),
        ("10%", "student,days\nAnn Ray,a week", "must be a number"),
    ],
)
def test_an_unclear_penalty_or_extension_is_refused(tmp_path, penalty, extensions, message):
    with pytest.raises(ModelError, match=message):
        late_score(tmp_path, "", penalty, extensions)


def test_a_penalty_is_refused_where_lateness_is_not_known():
    work = sheet(system="canvas")
    work.is_late = True
    with pytest.raises(ModelError, match="Canvas does not say how late"):
        Lateness([work], None, Penalty.parse("10%/day"), None)
    with pytest.raises(ModelError, match="Nothing here says who was late"):
        Lateness([sheet()], None, Penalty.parse("10%"), None)
