"""What a student is told about slips that can be made in any question."""

from math import log

from deskit import confidence_interval
from tests.exercises.harness import master


def test_a_function_that_misses_one_return_is_an_attempt():
    def runs_needed(results, target):
        for n in range(10, len(results) + 1):
            if confidence_interval(results[:n]).half_width <= target:
                return n
        return None

    mark = master("11").judge(4, runs_needed, seed=5)
    assert mark.answered
    assert 0 < mark.score < mark.points
    assert mark.failures[-1].message.startswith("Given ([")
    assert "your function returns nothing" in mark.failures[-1].message


def test_a_function_that_never_returns_is_not_answered():
    assert not master("11").judge(4, lambda results, target: None, seed=5).answered


def test_an_error_quotes_the_students_own_line():
    def expected_values(values):
        return [log(0) for _ in values]

    def in_a_library(values):
        return confidence_interval("no numbers")

    assert "`return [log(0) for _ in values]`" in str(master("10").judge(2, expected_values, seed=5))
    assert '`return confidence_interval("no numbers")`' in str(master("10").judge(2, in_a_library, seed=5))


def test_the_mistake_that_gives_the_very_value_is_named():
    # 6 - 4.8 phones an hour, which is also within the tolerance of 3 of another mistake's 0.
    mark = master("12").judge(2, {"load": 0.83, "limit": 4.8, "growth": 1.2}, seed=5)
    assert "growth in an hour" in mark.failures[0].mistake


def test_a_wrong_list_is_shown_in_few_digits():
    mark = master("10").judge(4, lambda times, days, hours: [1 / 3, 2.0], seed=5)
    assert mark.failures[0].message.startswith("[0.3333333, 2] is not right.")
