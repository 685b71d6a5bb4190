import re
from functools import cache

import numpy as np
import pytest
from pytest import approx

from deskit import Experiment, HundredIntervals, compare, confidence_interval, load, replicate, run
from deskit.widgets.demonstrations.hundred_intervals import TRUE_MEAN
from tests.helpers import at_step, click
from tests.lessons.harness import assert_quoted_and_shown, cells, lesson

FIGURES = {
    "11": ["4.4", "20.8", "11.08", "7.53", "14.63", "160", "12.184", "14.133", "22"],
    "13": ["1.085", "0.421", "1.08", "91", "0.110", "0.206", "33.6", "10.2", "28", "88", "11", "80", "22"],
}


def source(number, words, kind="code"):
    (found,) = (cell.source for cell in cells(lesson(number), kind) if words in cell.source)
    return found


def printed(number, words):
    (cell,) = (cell for cell in cells(lesson(number), "code") if words in cell.source)
    return "".join(output.get("text") or output.data["text/plain"] for output in cell.outputs)


@cache
def after(number, *markers):
    """What the lesson's first cell and those with these words define. The slow ones are left to nbval."""
    namespace = {}
    for text in (cells(lesson(number), "code")[0].source, *(source(number, words) for words in markers)):
        exec(text, namespace)
    return namespace


def intervals(text):
    return [(float(mean), float(width)) for mean, width in re.findall(r"(-?[\d.]+) ± ([\d.]+)", text)]


@pytest.mark.parametrize("number", FIGURES)
def test_figures_in_the_prose_are_shown_by_a_cell(number):
    assert_quoted_and_shown(number, FIGURES[number])


def test_11_the_two_days_in_the_stepper():
    cafe, answer = after("11")["cafe"], source("11", "On day 0 there are", "markdown")
    for day, waiting in [(0, 31), (8, 9)]:
        result = run(cafe, until=300, replication=day, watch="Q")
        assert result.state["Q"] == waiting
        assert f"day {day} there are {waiting}" in answer
        assert run(cafe, until=180, replication=day, watch="Q").time_average("Q") < 1
    assert 60 * sum(cafe.settings["rates"]) == approx(190, abs=3)


def test_11_the_pilot_cannot_tell_and_the_mended_line_nearly_reaches_its_target():
    namespace = dict(after("11", "days = replicate", "pilot = "))
    days, pilot = namespace["days"], namespace["pilot"]
    assert days.max() > 4 * days.min()
    assert pilot.mean < 12 < pilot.high
    assert f"half-width {pilot.half_width:.2f}" in printed("11", "stats.t.ppf")
    assert intervals(printed("11", "mend this line"))[0][1] > 1.5
    answer = source("11", "The line, and what it gives", "markdown")
    exec("target = 1.0\n" + re.search(r"```python\n(.*?)```", answer, re.DOTALL)[1], namespace)
    more = replicate(namespace["cafe"], namespace["needed"], until=480, tally="wait", workers=1)["wait"]
    width = confidence_interval(more).half_width
    assert f"{len(more)} days, and they give a half-width of {width:.2f}" in answer
    assert days.std() < more.std()


def test_11_the_stored_results_bear_out_the_prose():
    ((mean, width),) = intervals(printed("11", "precision=1.0"))
    assert width <= 1 and mean - width > 12
    assert int(printed("11", "axes.hist").split()[0]) < 160 / 4
    (first, first_width), (second, second_width) = intervals(text := printed("11", "def waits_on"))
    assert first - first_width > mean > second + second_width
    assert "22 of 100 cover" in text and "from 196 observations" in text


def thousand(**options):
    widget, found = HundredIntervals(**options), []
    for _ in range(10):
        found += widget._intervals
        click(widget, "again")
    covered = np.mean([TRUE_MEAN in interval for interval in found])
    too_low = np.mean([interval.high < TRUE_MEAN for interval in found if TRUE_MEAN not in interval])
    return covered, np.mean([interval.half_width for interval in found]), too_low


def test_11_answers_about_the_hundred_intervals():
    usual, half, large = thousand(), thousand(level=0.5), thousand(n=100)
    assert (usual[0], large[0]) == approx((0.95, 0.95), abs=0.02)
    assert half[0] == approx(0.5, abs=0.05)
    assert max(half[1], large[1]) < usual[1] / 2
    covered, _, too_low = thousand(data="separate runs")
    assert covered < 0.92 and too_low > 0.9
    assert thousand(data="separate runs", n=100)[0] > 0.925
    assert HundredIntervals(1000, data="one run")._counts[0] < 50


def test_11_answers_about_the_panel_and_the_waits():
    cafe = after("11")["cafe"]
    one, two = (
        confidence_interval(Experiment(cafe.with_settings(servers=k), 10, 480, watch="Q").table["Q"])
        for k in (1, 2)
    )
    assert two.high < one.low and two.mean < one.mean / 10
    namespace = dict(after("11"))
    exec(source("11", "def waits_on").partition("within =")[0], namespace)
    waits = namespace["waits_on"](0)
    assert waits.mean() == approx(run(cafe, until=480).tally("wait").mean)
    assert np.corrcoef(waits[:-1], waits[1:])[0, 1] > 0.95 and waits.max() > 30


def test_13_the_stepper_shows_the_same_car_and_a_shorter_wash():
    old, new = ({e.event: e.time for e in at_step(after("13")[name], 3).future} for name in ("old", "new"))
    assert new == approx({"ENTER": old["ENTER"], "LEAVE": 0.9 * old["LEAVE"]})


def test_13_the_intervals_overlap_and_yet_every_day_is_won():
    namespace = after("13", "before = ")
    before, later = namespace["before"], namespace["after"]
    assert confidence_interval(before).low < confidence_interval(later).high
    assert (later < before).all()
    assert (before.var() + later.var()) / (later - before).var() == approx(10, abs=1.5)


def test_13_one_stream_loses_step_where_the_answer_says():
    (_, two), (_, one) = intervals(printed("13", "Two streams"))
    assert 3 < (one / two) ** 2 < 4
    namespace = after("13", "def one_stream", "def draws")
    old, new = map(namespace["draws"], namespace["merged"].values())
    assert (old["event"][:25] != new["event"][:25]).idxmax() == 20
    assert (old["event"][20], new["event"][20]) == ("ENTER", "START")
    came, came_too = (log["time"][log["event"] == "ENTER"] for log in (old, new))
    assert next(draw for (draw, a), b in zip(came.items(), came_too, strict=False) if a != b) == 22
    assert re.search(r"^20 +ENTER .* START", printed("13", "def draws"), re.MULTILINE)


def test_13_answers_about_the_store():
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


def test_13_the_quicker_shop_is_the_same_shop():
    for design in after("13", "purchases = ")["purchases"].values():
        plain = load("jobshop").with_settings(design.settings)
        quick, slow = (run(model, until=100, watch="sum(Q)") for model in (design, plain))
        assert quick.time_average("sum(Q)") == approx(slow.time_average("sum(Q)"))
        assert quick.steps < slow.steps


def test_13_the_note_to_the_manager_follows_from_the_stored_results():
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
