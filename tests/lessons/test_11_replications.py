import re

import numpy as np
from pytest import approx

from deskit import Experiment, HundredIntervals, confidence_interval, replicate, run
from deskit.widgets.demonstrations.hundred_intervals import TRUE_MEAN
from tests.helpers import click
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
    assert_quoted_and_shown("11", ["4.4", "20.8", "11.08", "7.53", "14.63", "160", "12.184", "14.133", "22"])


def test_the_two_days_in_the_stepper():
    cafe, answer = after("11")["cafe"], source("11", "On day 0 there are", "markdown")
    for day, waiting in [(0, 31), (8, 9)]:
        result = run(cafe, until=300, replication=day, watch="Q")
        assert result.state["Q"] == waiting
        assert f"day {day} there are {waiting}" in answer
        assert run(cafe, until=180, replication=day, watch="Q").time_average("Q") < 1
    assert 60 * sum(cafe.settings["rates"]) == approx(190, abs=3)


def test_the_pilot_cannot_tell_and_the_mended_line_nearly_reaches_its_target():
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


def test_the_stored_results_bear_out_the_prose():
    ((mean, width),) = intervals(printed("11", "precision=1.0"))
    assert width <= 1 and mean - width > 12
    assert int(printed("11", "axes.hist").split()[0]) < 160 / 4
    (first, first_width), (second, second_width) = intervals(text := printed("11", "def waits_on"))
    assert first - first_width > mean > second + second_width
    assert "22 of 100 cover" in text and "from 196 observations" in text


def test_answers_about_the_hundred_intervals():
    usual, half, large = thousand(), thousand(level=0.5), thousand(n=100)
    assert (usual[0], large[0]) == approx((0.95, 0.95), abs=0.02)
    assert half[0] == approx(0.5, abs=0.05)
    assert max(half[1], large[1]) < usual[1] / 2
    covered, _, too_low = thousand(data="separate runs")
    assert covered < 0.92 and too_low > 0.9
    assert thousand(data="separate runs", n=100)[0] > 0.925
    assert HundredIntervals(1000, data="one run")._counts[0] < 50


def test_answers_about_the_panel_and_the_waits():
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
