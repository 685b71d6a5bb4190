from tests.helpers import events
from tests.lessons.harness import assert_quoted_and_shown, defined


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("01", ["8.5", "20.5", "96", "16"])


def test_answers_about_the_afternoon():
    trace = events(defined("01", "afternoon"))
    assert (trace[6], trace[-1]) == ((9, "ENTER"), (13, "LEAVE"))
