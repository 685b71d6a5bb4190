"""Exports in the layouts of Canvas and Moodle. The names are made up."""

from io import BytesIO

import pytest
from openpyxl import Workbook, load_workbook

from deskit import ModelError
from deskit.grading.authoring.marks import Mark
from deskit.grading.gradebooks.gradebook import Gradebook, Points
from deskit.grading.gradebooks.names import Identity
from deskit.grading.gradebooks.tables import number_in
from deskit.grading.marking.marksheets import Marksheet, WrittenAnswer

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Exercise 6 (12),Current Score\r\n"
    ",,,,,Manual Posting,,\r\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\r\n"
    '"Åberg, Zoë",101,007,zab,"A",4.50,,90\r\n'
    '"Lee, Sam",102,008,sl1,A,,3,\r\n'
    '"Lee, Sam",103,009,sl2,B,,,\r\n'
)
MOODLE = (
    'Identifier,"Full name","Email address",Grade,"Maximum Grade","Feedback comments"\n'
    '"Participant 55","Zoë Åberg",zab@example.org,,100.00,"two\nlines"\n'
    '"Participant 56","Sam Lee",sl1@example.org,,100.00,"a ""b"""\n'
)


def sheet(student, score, number="", system="", exercise="06-condensing"):
    identity = Identity(student, number, system)
    return Marksheet(student, exercise, identity, [Mark("1", "", 10, score)], max_score=10)


@pytest.fixture
def fill(tmp_path):
    def fill(content, sheets, name="book.csv", points=Points(10), **options):  # noqa: B008
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        book = Gradebook(tmp_path / name)
        said = book.choose_columns({sheet.exercise: points for sheet in sheets}, **options)
        filled = book.fill(sheets)
        filled.said = " ".join(said)
        return filled

    return fill


def canvas(headings, maxima, cells):
    return f"Student,ID,Section,{headings}\n    Points Possible,,,{maxima}\nAnn,1,A,{cells}\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "windows-1252", "utf-16"])
def test_canvas_keeps_every_other_byte_and_scales_to_its_points(fill, encoding):
    sheets = [sheet("abergzoe", 7.25, "101"), sheet("leesam", None, "102"), sheet("nobody", 1, "999")]
    filled = fill(CANVAS.encode(encoding), sheets)
    assert filled.content == CANVAS.replace("4.50,,", "4.50,14.5,").encode(encoding)
    assert filled.unmatched == [
        "nobody matches no row.",
        "leesam needs review, so nothing was filled in.",
        "Lee, Sam has no submission.",
    ]
    assert '"Exercise 6 (12)". It is out of 20' in filled.said


def test_folders_match_by_name_or_login_but_never_by_guessing(fill):
    filled = fill(CANVAS, [sheet("Zoe_Aberg", 1), sheet("Sam Lee", 2), sheet("sl2", 3)])
    assert filled.content.decode() == CANVAS.replace("4.50,,", "4.50,2,").replace("B,,,", "B,,6,")
    assert "Sam Lee matches more than one row." in filled.unmatched


@pytest.mark.parametrize("old", ["9", ""])
@pytest.mark.parametrize(
    ("exercise", "heading"),
    [
        ("week1", "Week 10 (7)"),
        ("week10", "Week 1 (7)"),
        ("lab", "Syllabus quiz (7)"),
        ("02-event-graphs", "2 Midterm exam (7)"),
        ("02-event-graphs", "Exercise 12 (7)"),
    ],
)
def test_another_assignments_column_is_never_used(fill, exercise, heading, old):
    filled = fill(canvas(heading, 10, old), [sheet("Ann", 4, exercise=exercise)])
    assert filled.content.decode() == canvas(f"{heading},{exercise}", "10,10", f"{old},4")
    assert "a new column" in filled.said


@pytest.mark.parametrize("heading", ["Quiz: event graphs (7)", "Reading on event graphs (7)"])
def test_a_filled_column_that_only_mentions_the_exercise_is_left_alone(fill, heading):
    filled = fill(canvas(heading, 10, 9), [sheet("Ann", 4, exercise="02-event-graphs")])
    assert filled.content.decode().endswith("Ann,1,A,9,4\n")


@pytest.mark.parametrize(
    ("heading", "column"),
    [("Week 01 (7)", None), ("week1", None), ("Assignment: Week 1 (Real)", None), ("Essay (7)", "essay")],
)
def test_a_mark_is_replaced_in_a_column_that_is_surely_right_and_that_is_listed(fill, heading, column):
    filled = fill(
        canvas(f"Week 10 (6),{heading}", "10,10", "1,9"), [sheet("Ann", 4, exercise="week1")], column=column
    )
    assert filled.content.decode().endswith("Ann,1,A,1,4\n")
    assert filled.replaced == ["Ann, week1: 9 in the gradebook becomes 4."]


def test_a_mark_in_a_column_that_is_only_likely_stays(fill):
    filled = fill(CANVAS, [sheet("sl1", 10)])
    assert filled.content.decode() == CANVAS
    assert "Lee, Sam keeps 3, and does not get 20. To replace marks, give --column." in filled.unmatched


@pytest.mark.parametrize("old", ["EX", "ex", "N/A"])
def test_an_excused_student_stays_excused(fill, old):
    text = canvas("Essay (7)", 10, old)
    assert fill(text, [sheet("Ann", 4)], column="Essay").content.decode() == text


@pytest.mark.parametrize(
    ("maximum", "options", "mark"),
    [
        ('"1,000.00"', {}, "950"),
        ('"1.000,00"', {}, "950"),
        ("100.00000", {}, "95"),
        ('"5,00"', {}, '"4,75"'),
        ("", {"out_of": 100}, "95"),
        ("20.00", {"out_of": 12}, "11.4"),
    ],
)
def test_marks_are_scaled_to_the_maximum_however_it_is_written(fill, maximum, options, mark):
    filled = fill(canvas("Condensing (7)", maximum, ""), [sheet("Ann", 9.5)], **options)
    assert filled.content.decode() == canvas("Condensing (7)", maximum, mark)


@pytest.mark.parametrize(("options", "mark"), [({}, 26), ({"out_of": 20}, 23)])
def test_written_points_are_scaled_with_the_rest_or_added_to_out_of(fill, options, mark):
    work = sheet("Ann", 10)
    work.marks.append(Mark("2", "", 5, 3))
    work.written["2"], work.max_score = WrittenAnswer([], {}), 15
    filled = fill(canvas("Condensing (7)", 30, ""), [work], points=Points(10, 5), **options)
    assert filled.content.decode().endswith(f"A,{mark}\n")


@pytest.mark.parametrize(("other", "mark"), [("4.50", "9.5"), ("4,50", "9,5"), ("-", "9.5")])
def test_a_semicolon_file_gets_its_own_decimals(fill, other, mark):
    text = f"Marks\n\nFirst name;Last name;Assignment: Condensing (Real);Quiz: A (Real)\nSam;Lee;-;{other}"
    filled = fill(text, [sheet("Sam Lee", 9.5)], out_of=10)
    assert filled.content.decode() == text.replace("Lee;-", f"Lee;{mark}")


@pytest.mark.parametrize(
    ("text", "mark", "number"),
    [
        ("1,000", "", None),
        ("1,000", ".", 1000),
        ("1,000", ",", 1),
        ("1 000,5", "", 1000.5),
        ("1,2,3", ".", None),
    ],
)
def test_a_number_that_can_be_read_two_ways_follows_its_file(text, mark, number):
    assert number_in(text, mark) == number


def test_moodles_worksheet(fill):
    filled = fill(MOODLE, [sheet("Sam Lee", 9.5, "56", "moodle")])
    assert filled.content.decode() == MOODLE.replace("sl1@example.org,,", "sl1@example.org,95,")


def test_a_groups_number_is_not_a_participants(fill):
    text = "Identifier,Full name,Group,Grade,Maximum Grade\nParticipant 12,Ann,Team B,{},10\n"
    text += "Participant 13,Bob,Team_A,{},10\nParticipant 14,Cy,Team_A,{},10\n"
    text += "Participant 15,Di,Default group,{},10\n"
    sheets = [sheet("Team A", 7, "12", "moodle"), sheet("Default group", 2, "", "moodle")]
    assert fill(text.format("", "", "", ""), sheets).content.decode() == text.format("", 7, 7, 2)
    filled = fill(MOODLE, [sheet("Team A", 7, "56", "moodle")])
    assert filled.content.decode() == MOODLE
    assert "has the number of Sam Lee, but another name" in filled.unmatched[0]


@pytest.mark.parametrize(
    ("text", "work"),
    [
        (
            "LastName,FirstName,ID,Ex 6 (1)\n    Points Possible,,,10\nLee,Sam,5,{}\n",
            sheet("leesam", 7, "5", "canvas"),
        ),
        (
            "Identifier,Status,Grade,Maximum Grade\nParticipant 5,,{},10\n",
            sheet("Participant", 7, "5", "moodle"),
        ),
        (
            'ID,Student,Exercise 6 (12)\n,Points Possible,10.0\n102.0,"Lee, Sam",{}\n',
            sheet("leesam", 7, "102"),
        ),
    ],
)
def test_other_shapes_of_export(fill, text, work):
    filled = fill(text.format(""), [work])
    assert (filled.content.decode(), filled.unmatched) == (text.format(7), [])


def test_a_workbook_with_a_sheet_of_notes(fill):
    book = Workbook()
    book.active.append(["Student", "Remark"])
    book.active.append(["Sam Lee", 3])
    marks = book.create_sheet("Grades")
    marks.append(["First name", "Last name", "Assignment: Ex 06 (Real)", "Other"])
    marks.append(["Sam", "Lee", "-", 8])
    book.save(saved := BytesIO())
    filled = load_workbook(
        BytesIO(fill(saved.getvalue(), [sheet("Sam Lee", 9.5)], "b.xlsx", out_of=10).content)
    )
    assert [list(each.values)[1] for each in filled] == [("Sam Lee", 3), ("Sam", "Lee", 9.5, 8)]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\n1,2", {}, "no row has a heading Student"),
        (CANVAS, {"column": "Esay"}, "0 columns are headed Esay"),
        (CANVAS, {"out_of": 25}, "it is out of only 20"),
        (canvas("Ex 6 resit (1),Exercise 6 (2)", "1,1", ","), {}, "Pick one with --column"),
        (canvas("Quiz: condensing (1)", 1, ""), {}, "may be for other work"),
        (canvas("Exercise 6 (1)", 10, 9), {}, "already has marks"),
        (canvas("Exercise 6 (1)", '"1,000"', ""), {}, "not one clear number"),
        ("First name,Last name,Assignment: Condensing (Real)\nA,B,-", {}, "--out-of 100"),
        ("Identifier,Grade,Scale\nParticipant 1,,Good", {}, "scale of words"),
    ],
)
def test_an_unclear_gradebook_is_refused(fill, text, options, message):
    with pytest.raises(ModelError, match=message):
        fill(text, [sheet("zab", 4)], **options)
