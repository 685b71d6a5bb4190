"""Runs that are stopped, killed, repeated or started together lose nothing."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import nbformat
import psutil
import pytest

from deskit import ModelError
from deskit.grading.authoring.release import release
from deskit.grading.gradebooks.gradescope import write_results
from deskit.grading.gradebooks.names import Identity
from deskit.grading.marking import jobs, student_kernel
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.writing import write_if_changed
from tests.cli.test_commands import deskit
from tests.grading.exercises import grades, kiosk_answers, start_marking, wait_until, write_kiosk

SAMPLES = Path(__file__).parents[1] / "samples"


class Course:
    def __init__(self, folder):
        self.folder, self.out, self.master = folder, folder / "out", write_kiosk(folder / "masters")
        self.copy = release(self.master, folder / "handout")
        self.command = [folder / "in", "--out", self.out, "--exercises", self.master.parent]
        (folder / "in").mkdir()

    def hand_in(self, student, **answers):
        nbformat.write(kiosk_answers(self.copy, **answers), self.folder / "in" / f"{student}.ipynb")

    def grade(self, *options):
        result = deskit("grade", *self.command, *options)
        assert result.exit_code == 0, result.output
        return result.output

    def files(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}


@pytest.fixture
def course(tmp_path):
    return Course(tmp_path)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_second_run_that_is_stopped_changes_nothing_and_leaves_no_process(course, ending):
    course.hand_in("ann")
    (course.folder / "book.csv").write_text("Student,ID,kiosk\nPoints Possible,,10\nann,1,\n")
    course.grade("--gradebook", course.folder / "book.csv")
    before, sign = course.files(), course.folder / "running"
    course.hand_in("ann", sales=f"open({str(sign)!r}, 'w'); import time; time.sleep(500)")
    with start_marking(
        *course.command, "--gradebook", course.folder / "book.csv", "--timeout", 600
    ) as marker:
        wait_until(sign.exists, marker)
        assert "Another run is marking" in deskit("grade", *course.command).output
        started = psutil.Process(marker.pid).children(recursive=True)
        os.kill(marker.pid, ending)
        # Its output stays open for as long as any worker lives.
        marker.communicate(timeout=60)
    alive = psutil.wait_procs(started, timeout=0.5)[1]
    assert [process for process in alive if process.status() != psutil.STATUS_ZOMBIE] == []
    assert course.files() == before
    course.hand_in("ann")
    assert "To be run: 0" in course.grade()


def test_a_regrade_runs_only_what_it_must_and_forgets_nobody(course):
    course.hand_in("ann")
    course.grade()
    course.master.write_text(course.master.read_text().replace("That is all.", "That is all.\\nGoodbye."))
    said = course.grade()
    assert all(words in said for words in ("To be run: 0", "Changed since the last run: 0"))
    (course.master.parent / "data" / "sales.txt").write_text("1 2")
    course.hand_in("bob", sales="sales = 12")
    assert "Unchanged" not in course.grade()
    previous = (course.out / "grades.previous.csv").read_text()
    (course.folder / "in" / "ann.ipynb").unlink()
    assert "ann: It is not in this download" in course.grade()
    assert {name: row["score"] for name, row in grades(course.out).items()} == {"ann": "6", "bob": "2"}
    assert "bob" not in previous


def test_marks_of_the_first_release_still_open(course):
    shutil.copytree(SAMPLES / "format-2" / "marks-of-release-1", course.out)
    page = (course.out / "feedback" / "bob.kiosk.html").read_bytes()
    course.hand_in("ann", sales="sales = 0")
    assert "ann, kiosk: from 6 to 2 (question 1 from 4 to 0" in course.grade()
    course.grade()
    assert grades(course.out)["bob"]["score"] == "4"
    assert (course.out / "feedback" / "bob.kiosk.html").read_bytes() == page
    assert "ann,kiosk,6," in (course.out / "grades.previous.csv").read_text()


def test_frozen_records_and_hand_marks_still_open(course):
    shutil.copytree(SAMPLES / "format-2" / "marks", course.out)
    (course.folder / "in" / "nobody").mkdir()
    course.grade()
    assert grades(course.out)["ann"]["score"] == "8.5"
    assert "Say how many." in (course.out / "feedback" / "ann.kiosk.html").read_text("utf-8")


def test_at_the_deadline_what_is_certain_is_kept(course, monkeypatch):
    """The clock jumps once the second answer's cell has begun."""
    course.hand_in("ann", arrivals="__import__('time').sleep(500)")
    ask = student_kernel.StudentKernel.ask

    def ask_as_time_runs_out(kernel, action, **details):
        if "sleep" in details.get("source", ""):
            kernel.deadline = student_kernel.time.time() + 0.2
        return ask(kernel, action, **details)

    monkeypatch.setattr(student_kernel.StudentKernel, "ask", ask_as_time_runs_out)
    notebook = jobs.HandedIn("ann.ipynb", "", course.folder / "in" / "ann.ipynb")
    job = jobs.Job(Marksheet("ann", "kiosk", Identity("ann")), course.master, [notebook])
    write_results([jobs.mark_job(job, jobs.Conditions(course.folder))], course.folder / "results.json")
    results = json.loads((course.folder / "results.json").read_text())
    assert (results["score"], results["extra_data"]["needs_review"]) == (4, True)


def test_the_limit_on_judging_fires_where_the_interrupt_is_ignored():
    program = """import signal
from deskit.grading.marking.time_limit import time_limit
signal.signal(signal.SIGINT, signal.SIG_IGN)
with time_limit(0.1):
    while True: pass"""
    assert (
        "Overdue"
        in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, timeout=60).stderr
    )


def test_a_failed_write_leaves_the_old_file_whole(tmp_path):
    resource = pytest.importorskip("resource")
    (tmp_path / "gradebook.csv").write_bytes(b"old")
    usual = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10, usual[1]))
    try:
        with pytest.raises(ModelError, match="cannot write"):
            write_if_changed(tmp_path / "gradebook.csv", b"new" * 100)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, usual)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]
