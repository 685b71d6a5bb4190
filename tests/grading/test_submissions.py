"""Sorting a download by student. The names are made up."""

import json
from io import BytesIO
from zipfile import ZipFile

import pytest

from deskit import ModelError
from deskit.grading.authoring.loaded_exercise import Catalogue
from deskit.grading.authoring.personal_copies import VariantList
from deskit.grading.gradebooks.roster import Roster
from deskit.grading.marking.plan import Plan
from deskit.grading.marking.submissions import Download

CATALOGUE = Catalogue(None)


def content(name):
    if name.endswith(".zip"):
        with ZipFile(inner := BytesIO(), "w") as archive:
            archive.writestr("ex.ipynb", content("ex.ipynb"))
        return inner.getvalue()
    exercise = "05-job-shop" if "shop" in name else "06-condensing"
    is_notebook = ".ipynb" in name and not name.endswith(".pdf")
    return json.dumps({"cells": [], "metadata": {"deskit": {"exercise": exercise}}} if is_notebook else 0)


@pytest.fixture(params=["zip", "folder"])
def download(request, tmp_path):
    def download(names, **options):
        source = tmp_path / "all.zip"
        with ZipFile(source, "w") as archive:
            for name in names:
                archive.writestr(name, content(name))
            if request.param == "folder":
                archive.extractall(source := tmp_path / "all")
        return Download(source, tmp_path, tmp_path / "out", CATALOGUE, **options)

    return download


def counts(download):
    return {s.student: sum(bool(file.exercise) for file in s.files) for s in download.submissions}


@pytest.mark.parametrize(
    "names",
    [
        "submissions/ann_1_91_ex.ipynb submissions/bob_LATE_2_92_ex.ipynb",
        "a/b/ann_1_91_ex.ipynb a/b/bob_2_92_ex.zip a/gradebook.csv",
        "x/ann_1_assignsubmission_file/ex.ipynb x/bob_2_assignsubmission_file_ex.ipynb notes.txt",
        "Course/hw/ann/ex.ipynb Course/hw/bob/ex.ipynb",
        "Course/hw/ann/ex.ipynb Course/hw/bob/deep/other.ipynb Course/syllabus.pdf",
        "hw/ann/ex.ipynb hw/bob/ex.ipynb README.md README.pdf",
        "hw/ann.zip hw/bob.zip list.csv",
        "Mon/ann.ipynb Mon/bob.ipynb",
        "Mon/ann.ipynb Mon/bob.ipynb notes/plan.txt",
        "ann.ipynb.txt bob.ipynb.json",
        "ann/hw_2_20261234_x.ipynb bob/hw_2_20265678_x.ipynb ann/x.ipynb.pdf",
    ],
)
def test_a_class_never_becomes_one_student(download, names):
    assert counts(download(names.split())) == {"ann": 1, "bob": 1}


@pytest.mark.parametrize(
    "names",
    [
        "Mon/ann.ipynb Mon/bob.ipynb Tue/cy.ipynb Tue/di.ipynb",
        "Mon/ann/ex.ipynb Mon/bob/ex.ipynb Tue/cy/ex.ipynb Tue/di/ex.ipynb",
        "Mon/ann_1_91_ex.ipynb Mon/bob_2_92_ex.ipynb Tue/cy_3_93_ex.ipynb Tue/di_4_94_ex.ipynb",
        "hw_2_20261234_ann.ipynb hw_2_20265678_bob.ipynb",
        "hw_2_20261234_ann.ipynb hw_2_20265678_bob.ipynb HW2_2_20260001_cy.ipynb",
        "hw_2_20261234_ann.ipynb hw_2_20265678_bob.ipynb lab_3_20260001_cy.ipynb",
        "des_2_20261234_ann.ipynb des_2_20265678_bob.ipynb",
        "x/hw_2_20261234_ann.ipynb x/hw_2_20265678_bob.ipynb y.txt",
        "class/student1.ipynb class/student2.ipynb class/student3.ipynb z.txt",
    ],
)
def test_each_of_these_notebooks_is_a_different_students(download, names):
    assert list(counts(download(names.split())).values()) == [1] * names.count(".ipynb")


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["ann/ex.ipynb", "ann/ex (1).ipynb", "ann/ex-Copy1.ipynb", "x.txt"], {"ann": 3}),
        (["ann/a.ipynb", "ann/run_1_2_x.csv", "ann/day_2_2_x.csv", "x.txt"], {"ann": 1}),
        (["ann/a.ipynb", "ann/shop.ipynb", "x.txt"], {"ann": 2}),
        (["ann/a.ipynb", "ann/b.ipynb", "bob/a.ipynb", "bob/b.ipynb"], {"ann": 2, "bob": 2}),
        (["ann/a.ipynb", "ann/b.ipynb", "bob/c.ipynb", "cy/d.ipynb"], {"ann": 2, "bob": 1, "cy": 1}),
        (["ann_1_91_ex.ipynb", "ann_1_92_ex-1.ipynb"], {"ann": 2}),
        (["anon_Ab3dE_91_ex.ipynb", "LATE_anon_12345_92_ex.ipynb"], {"anon_Ab3dE": 1, "anon_12345": 1}),
    ],
)
def test_one_students_notebooks_stay_together(download, names, expected):
    assert counts(download(names)) == expected


def test_what_is_ambiguous_is_refused_until_a_roster_or_an_option_settles_it(download, tmp_path):
    names = ["Mon/ann.ipynb", "Mon/bob.ipynb", "Tue/cy.ipynb"]
    with pytest.raises(ModelError, match=r"Mon has several notebooks .* --layout"):
        download(names)
    assert counts(download(names, layout="folders")) == {"Mon": 2, "Tue": 1}
    assert counts(download(names, layout="notebooks")) == {"ann": 1, "bob": 1, "cy": 1}
    (tmp_path / "class.csv").write_text("Student\nann\nbob\ncy\n")
    assert counts(download(names, roster=Roster(tmp_path / "class.csv"))) == {"ann": 1, "bob": 1, "cy": 1}


def test_every_file_is_accounted_for(download, tmp_path):
    names = [
        "leesam_102_9001_my_work-1.ipynb", "leesam_102_9004_helper.py", "leesam_LATE_103_9002_ex.ipynb",
        "abergzoe_101_9003_scan.pdf", "raykim_104_text.html",
        "Kim Ray_57_assignsubmission_file_/ex.ipynb", "Kim Ray_57_assignsubmission_onlinetext/note.html",
        "Jo Park_58_assignsubmission_file_ex.ipynb.json", "folder/deep/ex.ipynb", "folder/deep/data/busy.csv",
        "loose_name.ipynb", "../escape.ipynb", "readme.txt", ".hidden.ipynb",
    ]  # fmt: skip
    found = download(names)
    assert counts(found) == {
        "leesam (102)": 1, "leesam (103)": 1, "abergzoe": 0, "raykim": 0, "Kim Ray": 1,
        "Jo Park": 1, "folder": 1, "loose_name": 1, "escape": 1,
    }  # fmt: skip
    by_student = {each.student: each for each in found.submissions}
    assert [file.name for file in by_student["leesam (102)"].files] == ["my_work-1.ipynb", "helper.py"]
    assert [each.student for each in found.submissions if each.is_late] == ["leesam (103)"]
    rows = Plan(found, CATALOGUE, VariantList(None), None).account_of_files()
    assert sorted(row[0] for row in rows) == sorted(name.removeprefix("../") for name in names)
    assert not (tmp_path / "escape.ipynb").exists()


def test_last_weeks_exercise_from_one_student_does_not_stop_the_rest(download):
    plan = Plan(download(["ann.ipynb", "bob.ipynb", "shop.ipynb"]), CATALOGUE, VariantList(None), None)
    assert plan.for_the_gradebook(None, has_one_column=True) == ["06-condensing"]
    plan = Plan(
        download(["ann.ipynb", "bob.ipynb", "shop.ipynb", "shop2.ipynb"]), CATALOGUE, VariantList(None), None
    )
    with pytest.raises(ModelError, match="05-job-shop from shop, shop2; 06-condensing from ann, bob"):
        plan.for_the_gradebook(None, has_one_column=True)
