"""The exercises that give each student a different problem."""

from functools import cache

import pytest

from deskit.grading.authoring.release import Release
from tests.exercises.harness import MASTERS, master

VARYING = {"01": "124", "05": "23", "07": "456", "11": "234"}
SEED = 123_456_789


@cache
def variant(number):
    """Making it proves that its solutions earn full marks, and that its blank earns none."""
    return Release(next(path for path in MASTERS if path.name.startswith(number)), SEED)


@pytest.mark.parametrize("number", VARYING)
def test_the_standard_answers_do_not_earn_another_variants_marks(number):
    standard, other = master(number), variant(number).loaded
    for question in VARYING[number]:
        task = standard.tasks[question]
        assert other.judge(question, standard.namespace[task.variable]).score < task.points
    assert "{{" not in variant(number).students_text


@pytest.mark.parametrize("number", VARYING)
def test_a_class_gets_different_numbers(number):
    assert len({repr(master(number).exercise.variants(seed)) for seed in range(1, 101)}) >= 95


def test_with_no_student_named_the_answers_are_as_they_always_were():
    answers = {
        ("01", 1): [0, 1, 1, 4, 5, 7, 7, 10],
        ("01", 2): [(10, "LEAVE"), (15, "ENTER")],
        ("01", 4): 8,
        ("05", 3): [0.853, 0.99, 0.74, 0.827, 0.92],
        ("07", 5): [0, 1, 2, 4],
        ("07", 6): 3,
        ("11", 2): {"absolute": 90, "relative": 250, "half_width": 0.6},
    }
    for (number, question), answer in answers.items():
        mark = master(number).judge(question, answer)
        assert mark.score == mark.points, str(mark)


def test_every_hand_trace_has_the_order_of_events_that_its_hints_describe():
    namespace = master("01").namespace
    for seed in range(1, 60):
        counter = namespace["_counter"](**namespace["_customers"](seed))
        events = [row[2] for row in namespace["run"](counter, steps=10).rows()]
        assert " ".join(events) == "RUN ENTER START ENTER ENTER LEAVE START LEAVE START LEAVE"
