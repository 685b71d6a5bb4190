"""`deskit validate --mutate` finds the checks that are too weak, and is quiet about those that are not."""

import pytest
from nbformat.v4 import new_code_cell

from deskit.grading.authoring.release import Release, default_folder, release
from deskit.validation.mutation.edits import edits_of
from deskit.validation.mutation.search import mutate
from tests.cli.test_commands import deskit
from tests.grading.exercises import solution, write

START = """from deskit import Exercise, load
exercise = Exercise("weak")
starter = load("carwash").add_variable("LOST").add_setting("room", 2)"""
TURN_AWAY = 'x = starter.change_vertex("ENTER", changes="if Q < room: Q += 1\\nelse: LOST += 1")'
FIRST_OVER = """def x(values, limit):
    for at in range(len(values)):
        if values[at] >= limit:
            return at
    return -1"""


def master(folder, kind, checks, answer):
    question = f"@exercise.question(1, 'Q', points=1, answer='x', kind='{kind}', starter=starter)"
    cells = [
        new_code_cell(START),
        new_code_cell(f"{question}\ndef _(x, check):\n    " + "\n    ".join(checks)),
        solution(answer),
        new_code_cell("exercise.check(1)"),
    ]
    return write(folder / "weak.ipynb", cells)


def survivors(*arguments):
    return "\n".join(mutate(Release(master(*arguments)).loaded).survivors)


def test_a_setting_that_no_check_varies_is_reported_by_the_command(tmp_path):
    checks = ["check.scenario(x, 'Usual', ['Q', 'S', 'LOST'], 400)"]
    path = master(tmp_path, "graph", checks, TURN_AWAY)
    release(path, default_folder(path))
    assert deskit("validate", path, "--workers", 1).exit_code == 0
    result = deskit("validate", path, "--mutate", "--workers", 1)
    assert result.exit_code == 1
    assert "`room` becomes `2`. With room = 3 and seed" in result.output
    assert "and 1 survive" in result.output
    checks.append("check.scenario(x, 'No room', ['Q', 'S', 'LOST'], 40, settings={'room': 0})")
    assert not survivors(tmp_path, "graph", checks, TURN_AWAY)


def test_a_variable_that_no_check_looks_at_is_reported(tmp_path):
    found = survivors(tmp_path, "graph", ["check.scenario(x, 'Usual', ['Q'], 400)"], TURN_AWAY)
    assert "`LOST += 1` becomes `LOST = 1`" in found


def test_a_function_is_tried_on_arguments_that_the_checks_never_give(tmp_path):
    checks = ["check.equal(x([1, 5, 9, 3], 7), 2, 'A')", "check.equal(x([3, 1, 2], 4), -1, 'B')"]
    found = survivors(tmp_path, "function", checks, FIRST_OVER)
    assert "`len(values)` becomes `len(values) - 1`" in found
    assert "becomes `values[at] > limit`" in found
    checks += ["check.equal(x([1, 4], 4), 1, 'C')"]
    assert not survivors(tmp_path, "function", checks, FIRST_OVER)


def test_a_mutant_that_never_ends_is_caught_and_one_that_changes_nothing_is_no_fault(tmp_path):
    answer = """def x(n):
    steps = 0
    while n > 0:
        n -= 1
        steps += 1
    return max(steps, 0)"""
    checks = [f"check.equal(x({n}), {n}, '{n}')" for n in (3, 0, 8)]
    report = mutate(Release(master(tmp_path, "function", checks, answer)).loaded)
    assert not report.survivors
    assert report.outcomes["alike"] >= 1


@pytest.mark.parametrize(
    ("tolerance", "answer", "is_reported"),
    [(1, "x = 8", True), (0.1, "x = 8", False), (1, "x = 8  # pragma: no mutate", False)],
)
def test_a_wide_tolerance_is_reported_unless_it_is_meant(tmp_path, tolerance, answer, is_reported):
    found = survivors(tmp_path, "number", [f"check.equal(x, 8, 'Eight', {tolerance})"], answer)
    assert ("8 becomes 9" in found) == is_reported


def test_the_changes_to_an_expression():
    changed = {edit.source for edit in edits_of("Q < seats or S > 0", {"seats": 20})}
    assert changed == {
        "Q < seats",
        "S > 0",
        "Q < seats and S > 0",
        "Q <= seats or S > 0",
        "Q < seats or S >= 0",
        "Q < 20 or S > 0",
        "Q < seats or S > 1",
        "Q < seats or S > -1",
    }
