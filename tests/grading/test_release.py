"""`deskit release`: data files, written questions, and a copy for each student."""

import json
import re
from pathlib import Path
from zipfile import ZipFile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell

from deskit import ModelError
from deskit.grading.authoring.loaded_exercise import load_exercise
from deskit.grading.authoring.personal_copies import VariantList
from deskit.grading.authoring.release import release
from deskit.grading.gradebooks.gradescope import submitter
from deskit.grading.gradebooks.names import Identity
from tests.cli.test_commands import deskit
from tests.grading.exercises import PIXEL, rows_of, solution, write, write_kiosk


@pytest.fixture
def master(tmp_path):
    return write_kiosk(tmp_path / "masters")


def edit(master, old, new):
    notebook = nbformat.read(master, 4)
    assert any(old in cell.source for cell in notebook.cells)
    for cell in notebook.cells:
        cell.source = cell.source.replace(old, new)
    nbformat.write(notebook, master)


def release_for(master, students, *options):
    (master.parent.parent / "class.csv").write_text(students, encoding="utf-8")
    return deskit("release", master, "--students", master.parent.parent / "class.csv", *options)


def test_a_data_file_is_found_beside_the_master_and_handed_out(master, tmp_path):
    copy = release(master, tmp_path / "out")
    assert (tmp_path / "out" / "data" / "sales.txt").read_text() == "3 4 5"
    assert load_exercise(copy).judge(1, 12).score == 4


def test_a_written_answer_is_left_blank_and_its_picture_goes_too(master, tmp_path):
    copy = release(master, tmp_path / "out")
    answer = nbformat.read(copy, 4).cells[9]
    assert answer.source == "<!-- Your answer to question 3 -->\n*Write your answer here.*"
    assert PIXEL not in copy.read_text()
    before = master.read_text()
    release(master, tmp_path / "out")
    assert master.read_text() == before
    assert all(words in before for words in ("Hire another clerk", "{{ rate }}", PIXEL))


@pytest.mark.parametrize("text", ["It is stable.", "Yes", "It's stable: the load is under 1."])
def test_a_solution_in_prose_is_never_replaced_by_python(master, tmp_path, text):
    notebook = nbformat.read(master, 4)
    notebook.cells.insert(3, new_markdown_cell(f"Why is that?\n\n{solution(text).source}"))
    nbformat.write(notebook, master)
    cells = nbformat.read(release(master, tmp_path / "out"), 4).cells
    assert cells[3].source == "Why is that?\n\n*Write your answer here.*"


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('files=["data/sales.txt"], ', "", "List each file that students need"),
        ('files=["data/sales.txt"]', 'files=["data/sales.txt", "x.csv"]', "the file x.csv, which is not in"),
        ("### BEGIN SOLUTION\nHire", "Hire", "question 3 has no cell for its answer"),
        ("{{ rate }}", "{{ rat }}", "Did you mean rate"),
    ],
)
def test_a_faulty_master_is_refused(master, tmp_path, old, new, message):
    edit(master, old, new)
    with pytest.raises(ModelError, match=message):
        release(master, tmp_path / "out")


def test_each_student_gets_numbers_that_the_text_and_the_checks_follow(master):
    assert release_for(master, "Student\nann\nbob\nZoë Åberg\n").exit_code == 0
    out, rates = master.parent / "release", set()
    assert "7 customers come" in (out / "kiosk.ipynb").read_text()
    for row in rows_of(out / "variants.csv"):
        copy = out / "students" / row["folder"] / "kiosk.ipynb"
        rates.add(rate := 7 + int(row["variant"]) % 1000)
        assert f'"{rate} customers come' in copy.read_text()
        assert [load_exercise(copy).judge(2, answer).score for answer in (8 * rate, 56)] == [2, 0]
    assert len(rates) == 3


def test_releasing_again_changes_nobodys_problem_and_a_group_shares_one(master):
    listed = master.parent / "release" / "variants.csv"
    release_for(master, "Student,Email\nAnn Ray,ann@example.org\nBob Lee,bob@example.org\n")
    before = {row["student"]: row["variant"] for row in rows_of(listed)}
    release_for(
        master, "Student,Email,Group\nCy,c@example.org,T\nAnn Poe,ann@example.org,\nDi,d@example.org,T\n"
    )
    after = {row["student"]: row["variant"] for row in rows_of(listed)}
    assert (after["Ann Poe"], after["Bob Lee"], after["Cy"]) == (
        before["Ann Ray"],
        before["Bob Lee"],
        after["Di"],
    )
    assert len(after) == 4


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('arrivals = 8 * exercise.numbers["rate"]', "arrivals = 56", "does not earn full marks"),
        (
            "### BEGIN SOLUTION\narrivals",
            'arrivals = exercise.variant and 8 * exercise.numbers["rate"]\n### BEGIN SOLUTION\narrivals',
            "earns points before it is answered",
        ),
    ],
)
def test_one_bad_variant_stops_all_the_copies(master, old, new, message):
    edit(master, old, new)
    result = release_for(master, "Student\nann\n")
    assert re.search(rf"Variant \d+, for ann: .*{message}", result.output)
    assert not (master.parent / "release" / "students").exists()


def test_gradescopes_zip_has_the_data_and_knows_who_handed_in(master, tmp_path):
    release_for(master, "Student,Email\nAnn Ray,ann@example.org\n", "--gradescope", tmp_path)
    ZipFile(tmp_path / "kiosk.zip").extractall(tmp_path / "source")
    assert (tmp_path / "source" / "masters" / "data" / "sales.txt").read_text() == "3 4 5"
    assert "--variants" in (tmp_path / "source" / "run_autograder").read_text()
    for email, name in (("ann@example.org", "ann@example.org"), ("other@example.org", "Ray, Ann")):
        users = [{"email": email, "id": 1, "name": "Ray, Ann"}]
        (tmp_path / "submission_metadata.json").write_text(json.dumps({"users": users}))
        assert submitter(tmp_path) == name


def test_a_frozen_personal_copy_and_its_list_still_open():
    folder = Path(__file__).parents[1] / "samples" / "format-2" / "personal-copy"
    assert VariantList(folder / "variants.csv").variants_of("kiosk", Identity("ann")) == {561009095}
    copy = load_exercise(folder / "kiosk.json")
    assert [copy.judge(1, 12).score, copy.judge(2, 8 * (7 + 95)).score] == [4, 2]


def test_each_variant_has_its_own_recorded_runs(tmp_path):
    start = """from deskit import Exercise, load
exercise = Exercise("wash", variants=lambda seed: {"machines": 2 if seed else 1})
@exercise.question(1, "Q", points=1, answer="wash", kind="graph")
def _(wash, check): check.scenario(wash, "Short", ["Q", "S"], 20)"""
    answer = solution("wash = load('carwash').with_settings(exercise.numbers)")
    master = write(
        tmp_path / "m" / "wash.ipynb", [new_code_cell(start), answer, new_code_cell("exercise.check(1)")]
    )
    assert "2 on the list. Different problems: 1." in release_for(master, "Student\nann\nbob\n").output
    one = load_exercise(master).tasks["1"].solution
    copy = load_exercise(tmp_path / "m" / "release" / "students" / "ann" / "wash.ipynb")
    for loaded in (copy, load_exercise(master, 5)):
        assert [loaded.judge(1, model).score for model in (one, one.with_settings(machines=2))] == [0, 1]
