"""A class of 30, from Canvas's and Moodle's downloads to a gradebook. The names are made up.

Six teams of four and six students alone make twelve submissions, each with a variant of its own.
"""

import os
import signal
from zipfile import ZipFile

import nbformat
import pytest

from tests.cli.test_commands import deskit
from tests.grading.exercises import grades, kiosk_answers, rows_of, start_marking, wait_until, write_kiosk

NAMES = [
    f"{first} {last}"
    for last in ("Ash", "Birch", "Cedar", "Elm", "Fir")
    for first in ["Al", "Bo", "Cy", "Di", "Ed", "Zoë"]
]
TEAMS = [f"Team {letter}" for letter in "ABCDEF" for _ in range(4)] + [
    f"Solo {letter}" for letter in "UVWXYZ"
]
EXCUSED = NAMES[0]
ESSAY = (
    "I would open a second window at noon, because the line then grows to nine and people start to walk away."
)

# By hand: 4 for the data file, 2 for the variant's number, and the essay's points, in a column out of 20.
EXPECTED = {
    "Team A": 18,  # right, with 3 for the essay
    "Team B": 14,  # Team A's notebook, with Team A's number in it
    "Team C": 13.5,  # as Team A, but late, which costs a quarter
    "Team D": 18,  # late, with an extension
    "Team E": 18,  # uses a module of its own
    "Team F": 12,  # no essay
    "Solo U": 18,  # the sum is wrong, and is put right in a second download
    "Solo V": 16,  # the sum is wrong, and is given 3 by hand
    "Solo W": 10,  # the sum is wrong
    "Solo X": 5,  # a damaged file, given a total of 2.5 by hand
    "Solo Y": None,  # the essay is never marked
    "Solo Z": None,  # last week's exercise
}


class Canvas:
    column = "Kiosk (7)"

    def write_gradebook(self, folder):
        rows = ["Student,ID,SIS Login ID,Section,Kiosk 2 (6),Kiosk (7)", "    Points Possible,,,,10.00,20.00"]
        for at, name in enumerate(NAMES):
            rows.append(
                f'"{", ".join(name.split()[::-1])}",{100 + at},s{at},A,9.00,{"EX" if name == EXCUSED else ""}'
            )
        (folder / "book.csv").write_text("\n".join(rows), encoding="utf-8")
        groups = (f"{name},{100 + at},s{at},{TEAMS[at]}" for at, name in enumerate(NAMES))
        (folder / "groups.csv").write_text(
            "\n".join(["name,canvas_user_id,login_id,group_name", *groups]), "utf-8"
        )
        return folder / "groups.csv", ["--groups", folder / "groups.csv"]

    def student(self, team):
        return team.lower().replace(" ", "")

    def place(self, team, file):
        late = "_LATE" if team in ("Team C", "Team D") else ""
        return f"{self.student(team)}{late}_{100 + TEAMS.index(team)}_{9000 + len(file)}_{file}"

    untouched = "EX"


class Moodle:
    column = "Grade"

    def write_gradebook(self, folder):
        rows = ["Identifier,Full name,Email address,Status,Group,Grade,Maximum Grade,Grade can be changed"]
        for at, (name, team) in enumerate(zip(NAMES, TEAMS, strict=True)):
            late = " - 1 day 2 hours late" if team in ("Team C", "Team D") else ""
            # Moodle has no EX. A student who is excused has the grade overridden, which locks it.
            changeable = "No" if name == EXCUSED else "Yes"
            rows.append(
                f"Participant {at + 1},{name},s{at}@example.org,Submitted for grading{late},"
                f"{team},,20.00,{changeable}"
            )
        (folder / "book.csv").write_text("\n".join(rows), encoding="utf-8-sig")
        return folder / "book.csv", []

    def student(self, team):
        return team

    def place(self, team, file):
        return f"{team}_{list(EXPECTED).index(team) + 1}_assignsubmission_file/{file}"

    untouched = ""


def write_download(path, system, release, wrong):
    given = {row["group"]: row for row in rows_of(release / "variants.csv") if row["folder"]}
    with ZipFile(path, "w") as archive:
        for team in EXPECTED:
            row = given["Team A" if team == "Team B" else team]
            answers = {"arrivals": 8 * (7 + int(row["variant"]) % 1000), "essay": f"{team} says no."}
            if team in ("Team A", "Team B", "Team F"):
                answers["essay"] = "" if team == "Team F" else ESSAY
            if team in wrong:
                answers["sales"] = "sales = 11"
            if team == "Team E":
                answers["sales"] = "from helper import sales"
                archive.writestr(system.place(team, "helper.py"), "sales = 12")
            text = nbformat.writes(
                kiosk_answers(release / "students" / row["folder"] / "kiosk.ipynb", **answers)
            )
            text = {"Solo X": text[:200], "Solo Z": text.replace("kiosk", "stall")}.get(team, text)
            archive.writestr(system.place(team, "work.ipynb"), text)


@pytest.mark.parametrize("system", [Canvas(), Moodle()], ids=["canvas", "moodle"])
def test_a_class_of_30_through_an_interrupt_and_a_regrade(system, tmp_path):
    master, out, download = write_kiosk(tmp_path / "masters"), tmp_path / "out", tmp_path / "download.zip"
    students, options = system.write_gradebook(tmp_path)
    assert deskit("release", master, "--students", students).exit_code == 0
    master.with_name("stall.ipynb").write_text(master.read_text().replace("kiosk", "stall"))
    write_download(download, system, master.parent / "release", wrong=["Solo U", "Solo V", "Solo W"])
    listed = master.parent / "release" / "variants.csv"
    listed.write_text(f"{listed.read_text('utf-8')}{NAMES[29]},stall,0,,Solo Z\n", "utf-8")
    (tmp_path / "extensions.csv").write_text("Student,Days\ns13,2\n")
    command = [
        *(
            download,
            "--out",
            out,
            "--exercises",
            master.parent,
            "--gradebook",
            tmp_path / "book.csv",
            *options,
        ),
        *("--variants", listed, "--late-penalty", "25%", "--extensions", tmp_path / "extensions.csv"),
    ]

    with start_marking(*command, "--workers", 1) as marker:
        wait_until(lambda: (out / "grades.csv").exists(), marker)
        os.killpg(marker.pid, signal.SIGINT)
        said = marker.communicate(timeout=120)[0]
    assert marker.returncode != 0
    assert all(words in said for words in ("Students found: 12", system.column, "out of 20", "Stopped after"))
    assert {"incomplete", "needs review"} == {row["status"] for row in grades(out).values()} - {
        "marked with notes"
    }

    said = deskit("grade", *command).output
    assert "Unchanged since the last run" in said
    assert f"stall is left out of the gradebook. It came from {system.student('Solo Z')}." in said
    first = grades(out)[system.student("Team A")]
    assert (first["score"], first["status"], first["q1"], first["q2"]) == ("", "incomplete", "4", "2")

    by_hand = [(team, 3, 3) for team in EXPECTED if team not in ("Team F", "Solo X", "Solo Y")]
    with (out / "hand-marks.csv").open("a") as file:
        for team, question, points in (*by_hand, ("Solo V", 1, 3), ("Solo X", "total", 2.5)):
            file.write(
                f"{system.student(team)},{'stall' if team == 'Solo Z' else 'kiosk'},{question},{points}\n"
            )
    typed = (out / "hand-marks.csv").read_bytes()
    write_download(download, system, master.parent / "release", wrong=["Solo V", "Solo W"])
    said = deskit("grade", *command).output

    assert "Unchanged since the last run: 10. To be run: 1." in said
    assert (out / "hand-marks.csv").read_bytes() == typed
    change = "kiosk: from no score to 9 (question 1 from 0 to 4, question 3 from none to 3)."
    assert f"{system.student('Solo U')}, {change}" in (out / "changes.txt").read_text("utf-8")
    before, after = rows_of(tmp_path / "book.csv"), rows_of(out / "gradebook.csv")
    for row, name, team in zip(before[-30:], NAMES, TEAMS, strict=True):
        row[system.column] = system.untouched if name == EXCUSED else str(EXPECTED[team] or "")
    assert after == before
    assert grades(out)[system.student("Team A")]["notes"] == ""
    copier = grades(out)[system.student("Team B")]["notes"]
    assert all(
        words in copier
        for words in ("made for Team A", "question 2 is wrong, but fits the problem of Team A")
    )
    pairs = [(row["student"], row["other_student"]) for row in rows_of(out / "alike.csv")]
    assert pairs == [(system.student("Team A"), system.student("Team B"))]
    assert sorted(row["file"] for row in rows_of(out / "files.csv")) == sorted(ZipFile(download).namelist())
