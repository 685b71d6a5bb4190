from deskit import run
from tests.lessons.harness import assert_quoted_and_shown, defined


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("02", ["5.73", "0.04", "146"])


def test_directions():
    trace = list(run(defined("02", "wash"), steps=5, watch="S").rows())
    assert [row[2:] for row in trace[1:]] == [("ENTER", 1), ("START", 0), ("ENTER", 0), ("LEAVE", 1)]
    broken = defined("02", "broken")
    broken.back()
    broken.back()
    assert ([e.event for e in broken.future].count("START"), broken.state["S"]) == (2, 1)


def test_the_missing_edge_keeps_the_dryer_busy():
    mended = defined("02", "dry").add_edge("DONE", "DRY", when="WET > 0", priority=1)
    assert run(mended, until=10_000).time_average("WET > 0 and D > 0") == 0
