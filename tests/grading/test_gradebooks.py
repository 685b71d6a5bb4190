"""Downloads and exports in the layouts of Canvas and Moodle. The names are made up."""

from zipfile import ZipFile

import pytest
from openpyxl import Workbook, load_workbook

from deskit import ModelError
from deskit.grading.authoring.marks import Mark, Marksheet
from deskit.grading.gradebooks.gradebook import Gradebook
from deskit.grading.marking.submissions import find_submissions

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Essay (11),Exercise 6 (12),Current Score\r\n"
    "    Points Possible,,,,,5.00,20.00,(read only)\r\n"
    '"Åberg, Zoë",101,007,zab,"A",4.50,,90\r\n'
    '"Lee, Sam",102,008,sl1,A,,3,\r\n'
    '"Lee, Sam",103,009,sl2,B,,,\r\n'
)
MOODLE = (
    'Identifier,"Full name","Email address",Grade,"Maximum Grade","Feedback comments"\n'
    '"Participant 55","Zoë Åberg",zab@example.org,,100.00,"two\nlines"\n'
    '"Participant 56","Sam Lee",sl1@example.org,,100.00,\n'
)


def sheet(student, score, student_id="", exercise="06-condensing"):
    return Marksheet(student, exercise, [Mark("1", "", 10, score)], max_score=10, student_id=student_id)


def filled(tmp_path, content, sheets, column=None, name="book.csv"):
    (tmp_path / name).write_bytes(content)
    book = Gradebook(tmp_path / name, sorted({s.exercise for s in sheets}), column)
    unmatched = book.fill(sheets, tmp_path / f"out-{name}")
    return (tmp_path / f"out-{name}").read_bytes(), unmatched


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "windows-1252", "utf-16"])
def test_canvas_keeps_every_other_byte_and_scales_to_its_points(tmp_path, encoding):
    sheets = [sheet("abergzoe", 7.25, "101"), sheet("leesam", None, "102"), sheet("nobody", 1, "999")]
    content, unmatched = filled(tmp_path, CANVAS.encode(encoding), sheets)
    assert content == CANVAS.replace("4.50,,", "4.50,14.5,").encode(encoding)
    assert unmatched == [
        "leesam needs review, so the gradebook was left as it was.",
        "nobody matches no row of the gradebook.",
        "Lee, Sam has no submission.",
    ]


def test_folders_match_by_name_or_login_but_never_by_guessing(tmp_path):
    content, unmatched = filled(
        tmp_path, CANVAS.encode(), [sheet("Zoe_Aberg", 1), sheet("Sam Lee", 2), sheet("sl2", 3)]
    )
    assert content.decode() == CANVAS.replace("4.50,,", "4.50,2,").replace("B,,,", "B,,6,")
    assert "Sam Lee matches more than one row of the gradebook." in unmatched


def test_moodles_worksheet(tmp_path):
    content, _ = filled(tmp_path, MOODLE.encode(), [sheet("Sam Lee", 9.5, "56")])
    assert content.decode() == MOODLE.replace("sl1@example.org,,", "sl1@example.org,95,")


def test_a_copy_saved_with_semicolons_under_a_title(tmp_path):
    text = "Marks\n\nFirst name;Last name;Assignment: Condensing (Real);Course total (Real)\nSam;Lee;-;-"
    assert filled(tmp_path, text.encode(), [sheet("Sam Lee", 9.5)])[0].decode() == text.replace(
        "Lee;-", "Lee;9,5"
    )


def test_a_workbook(tmp_path):
    book = Workbook()
    for row in (
        ["First name", "Last name", "Assignment: Ex 06 (Real)", "Other"],
        ["Sam", "Lee", "-", "=1+1"],
    ):
        book.active.append(row)
    book.save(tmp_path / "made.xlsx")
    with pytest.raises(ModelError, match="no stored result"):
        filled(tmp_path, (tmp_path / "made.xlsx").read_bytes(), [sheet("Sam Lee", 9.5)], name="b.xlsx")
    book.active["D2"] = 8
    book.save(tmp_path / "made.xlsx")
    filled(tmp_path, (tmp_path / "made.xlsx").read_bytes(), [sheet("Sam Lee", 9.5)], name="b.xlsx")
    assert [cell.value for cell in load_workbook(tmp_path / "out-b.xlsx").active[2]] == ["Sam", "Lee", 9.5, 8]


def test_with_no_column_for_it_one_is_added_and_other_marks_are_safe(tmp_path):
    content, unmatched = filled(tmp_path, CANVAS.encode(), [sheet("zab", 4, exercise="02-event-graphs")])
    ends = [",02-event-graphs", ",10", ",4", ",", ","]
    assert content.decode().splitlines() == [
        line + end for line, end in zip(CANVAS.splitlines(), ends, strict=True)
    ]
    assert "--column" in unmatched[0]
    assert b'"A",2,,90' in filled(tmp_path, CANVAS.encode(), [sheet("zab", 4)], column="essay")[0]


@pytest.mark.parametrize(
    ("text", "column", "message"),
    [
        ("a,b\n1,2", None, "no row has a heading Student"),
        (CANVAS, "Esay", "0 columns are headed Esay"),
        (CANVAS.replace("Essay", "Ex 6 resit"), None, "Pick one with --column"),
    ],
)
def test_an_unclear_gradebook_gets_a_message(tmp_path, text, column, message):
    with pytest.raises(ModelError, match=message):
        filled(tmp_path, text.encode(), [sheet("zab", 4)], column)


def test_an_export_that_has_been_through_another_program(tmp_path):
    path, out = tmp_path / "export.csv", tmp_path / "out.csv"
    path.write_text('ID,Student,Exercise 6 (12)\n,Points Possible,20.0\n102.0,"Lee, Sam",\n')
    assert Gradebook(path, ["06-condensing"], None).fill([sheet("leesam", 7, "102")], out) == []
    assert out.read_text().endswith('102.0,"Lee, Sam",14\n')


def test_downloads_are_sorted_by_student(tmp_path):
    names = [
        "leesam_102_9001_my_work-1.ipynb", "leesam_LATE_103_9002_ex.ipynb", "abergzoe_101_9003_scan.pdf",
        "Kim Ray_57_assignsubmission_file_/ex.ipynb", "Kim Ray_57_assignsubmission_onlinetext/note.html",
        "Jo Park_58_assignsubmission_file_ex.ipynb.json", "folder/deep/ex.ipynb",
        "folder/.ipynb_checkpoints/ex.ipynb",
        "loose_name.ipynb", "__MACOSX/._x.ipynb", "../escape.ipynb", "readme.txt",
    ]  # fmt: skip
    with ZipFile(tmp_path / "all.zip", "w") as archive:
        for name in names:
            archive.writestr(name, "{}")
    (tmp_path / "scratch").mkdir()
    found = find_submissions(tmp_path / "all.zip", tmp_path / "scratch", tmp_path / "out")
    assert {s.student: (s.student_id, len(s.notebooks)) for s in found} == {
        "leesam (102)": ("102", 1), "leesam (103)": ("103", 1), "abergzoe": ("101", 0), "Kim Ray": ("57", 1),
        "Jo Park": ("58", 1), "folder": ("", 1), "loose_name": ("", 1), "escape": ("", 1),
    }  # fmt: skip
    assert not (tmp_path / "scratch" / "escape.ipynb").exists()
