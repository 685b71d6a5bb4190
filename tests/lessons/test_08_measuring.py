from pytest import approx

from deskit import load, run
from tests.helpers import at_step
from tests.lessons.harness import assert_quoted_and_shown, defined


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("08", ["14", "0.7", "2.8", "60", "25", "1.06", "0.84", "0.82"])


def test_directions():
    pharmacy = defined("08", "pharmacy")
    rows = list(run(pharmacy, until=20, watch="Q").rows())
    assert rows[1:3] == [(2, 1, "ENTER", 1), (3, 1, "START", 0)]
    assert [row[1:] for row in rows[6:8]] == [(5, "LEAVE", 3), (5, "START", 2)]
    assert at_step(pharmacy, 8).future[0].time == 8
    assert (sum(1 <= row[1] <= 11 for row in rows), len(rows)) == (12, 16)
    came, began = ([row[1] for row in rows if row[2] == event] for event in ("ENTER", "START"))
    assert [b - a for a, b in zip(came, began, strict=True)] == [0, 3, 5, 6, 0]
    assert run(pharmacy, until=9).state["Q"] == 1


def test_the_finished_box_agrees_with_the_records():
    inside = "sum(Q) + sum(machines) - sum(S)"
    shop = run(load("jobshop").with_settings(ring_size=1000), until=1000, watch=inside)
    recorded = run(load("jobshop_transient"), until=1000, watch=[]).tally("time in shop").mean
    assert shop.time_average(inside) * 1000 / shop.occurrences["ENTER"] == approx(recorded, rel=0.02)
