import re

import numpy as np
from pytest import approx

from deskit import HundredIntervals, compare, confidence_interval, load, replicate, run
from deskit.widgets.demonstrations.hundred_intervals import TRUE_MEAN
from tests.helpers import at_step, click
from tests.lessons.harness import (
    after,
    assert_quoted_and_shown,
    intervals,
    printed,
    source,
)


def thousand(**options):
    widget, found = HundredIntervals(**options), []
    for _ in range(10):
        found += widget._intervals
        click(widget, "again")
    covered = np.mean([TRUE_MEAN in interval for interval in found])
    too_low = np.mean([interval.high < TRUE_MEAN for interval in found if TRUE_MEAN not in interval])
    return covered, np.mean([interval.half_width for interval in found]), too_low


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown(
        "13", ["1.085", "0.421", "1.08", "91", "0.110", "0.206", "33.6", "10.2", "28", "88", "11", "80", "22"]
    )


def test_the_stepper_shows_the_same_car_and_a_shorter_wash():
    old, new = ({e.event: e.time for e in at_step(after("13")[name], 3).future} for name in ("old", "new"))
    assert new == approx({"ENTER": old["ENTER"], "LEAVE": 0.9 * old["LEAVE"]})


def test_the_intervals_overlap_and_yet_every_day_is_won():
    namespace = after("13", "before = ")
    before, later = namespace["before"], namespace["after"]
    assert confidence_interval(before).low < confidence_interval(later).high
    assert (later < before).all()
    assert (before.var() + later.var()) / (later - before).var() == approx(10, abs=1.5)


def test_one_stream_loses_step_where_the_answer_says():
    (_, two), (_, one) = intervals(printed("13", "Two streams"))
    assert 3 < (one / two) ** 2 < 4
    namespace = after("13", "def one_stream", "def draws")
    old, new = map(namespace["draws"], namespace["merged"].values())
    assert (old["event"][:25] != new["event"][:25]).idxmax() == 20
    assert (old["event"][20], new["event"][20]) == ("ENTER", "START")
    came, came_too = (log["time"][log["event"] == "ENTER"] for log in (old, new))
    assert next(draw for (draw, a), b in zip(came.items(), came_too, strict=False) if a != b) == 22
    assert re.search(r"^20 +ENTER .* START", printed("13", "def draws"), re.MULTILINE)


def test_answers_about_the_store():
    store = load("inventory")
    assert (store.settings["reorder_point"], store.settings["order_up_to"]) == (20, 40)
    orders = {"orders": lambda result: result.occurrences["DELIVER"] / 120}
    low, best, high, highest = (
        replicate(
            store.with_settings(order_up_to=top),
            10,
            120,
            watch=["COST", "STOCK", "STOCK < 0"],
            measure=orders,
        ).mean()
        for top in (40, 60, 80, 100)
    )
    assert low["COST"] > best["COST"] < high["COST"] < highest["COST"]
    assert low["orders"] == approx(3 / 4, abs=0.02)
    assert low["STOCK < 0"] > 0.25 and highest["STOCK"] > 4 * low["STOCK"]
    pairs = [(20, 40), (20, 100), (20, 60), (25, 60)]
    policies = {pair: store.with_settings(reorder_point=pair[0], order_up_to=pair[1]) for pair in pairs}
    found = compare(policies, 10, until=120, watch="COST", seed=2)
    assert [round(found[pair].mean) for pair in pairs[2:]] == [-6, -7]
    assert 0 in found[20, 100] and "higher" in printed("13", "Add two policies")


def test_the_quicker_shop_is_the_same_shop():
    for design in after("13", "purchases = ")["purchases"].values():
        plain = load("jobshop").with_settings(design.settings)
        quick, slow = (run(model, until=100, watch="sum(Q)") for model in (design, plain))
        assert quick.time_average("sum(Q)") == approx(slow.time_average("sum(Q)"))
        assert quick.steps < slow.steps


def test_the_note_to_the_manager_follows_from_the_stored_results():
    table, note = printed("13", "verdict = "), source("13", "note for the manager", "markdown")
    nothing, group_0, group_3 = intervals(table)
    assert nothing[0] > group_0[0] > group_3[0] > group_3[1]
    assert table.count("higher") == 3 and "hold together at 95%" in table
    assert all(int(saved) < 50 for saved in re.findall(r"higher +(\d+)%", table))
    quoted = re.findall(r"(\d+) to (\d+) thousand", note)
    for ends, (mean, width), cost in zip(quoted, [nothing, group_3], [40, 0], strict=True):
        # The table's figures are rounded to a tenth of a job, and the note's to a thousand dollars.
        thousands = [2.92 * (mean - width) - cost, 2.92 * (mean + width) - cost]
        assert list(map(int, ends)) == approx(thousands, abs=0.5 + 0.292)
    assert "in 22 of the 30" in printed("13", "wins = ") and "in 22 of the 30" in note
