from math import inf, nan

import pandas as pd
import pytest
from scipy import stats

from deskit import ModelError, confidence_interval, load, replicate


def test_the_interval_for_one_to_ten():
    interval = confidence_interval(range(1, 11))
    assert (interval.mean, interval.half_width) == (5.5, pytest.approx(2.166, abs=5e-4))
    assert repr(interval) == "5.50 ± 2.17 (95% interval, 3.33 to 7.67, from 10 observations)"
    assert 3.4 in interval and 3.3 not in interval


@pytest.mark.parametrize("level", [0.5, 0.9, 0.99])
def test_it_agrees_with_the_t_test_at_any_level(level):
    values = [2.5, 9.0, -1.0, 4.25]
    interval = confidence_interval(iter(values), level)
    expected = stats.ttest_1samp(values, 0).confidence_interval(level)
    assert (interval.low, interval.high) == pytest.approx(tuple(expected))


def test_equal_observations_have_no_spread():
    interval = confidence_interval([0.1] * 7)
    assert (interval.mean, interval.half_width, str(interval)) == (0.1, 0, "0.1 ± 0")


def test_about_95_in_100_intervals_from_replications_cover_the_true_mean():
    # Arrivals by time 20 at rate 0.9 are Poisson with mean 18. A normal quantile would cover 86%.
    counts = replicate(
        load("mm1"), 2400, until=20, measure={"in": lambda r: r.occurrences["ENTER"]}, workers=1
    )
    covered = sum(18 in confidence_interval(four) for four in counts["in"].to_numpy().reshape(600, 4))
    low, high = stats.binom.interval(0.999, 600, 0.95)
    assert low <= covered <= high


def test_a_table_gets_an_interval_for_each_column_and_group():
    table = pd.DataFrame({"size": [1] * 10 + [2] * 10, "replication": [*range(10)] * 2, "x": range(1, 21)})
    intervals = confidence_interval(table, by="size")
    assert intervals["mean"].to_dict() == {(1, "x"): 5.5, (2, "x"): 15.5}
    assert list(intervals["half_width"]) == pytest.approx([2.166] * 2, abs=5e-4)
    assert confidence_interval(table[["x"]]).loc["x", "mean"] == 10.5
    with pytest.raises(ModelError, match=r"must not be mixed. Add by=\['size'\]"):
        confidence_interval(table)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([4.0],), "at least two observations, and there is one"),
        ((4.0,), "there is one"),
        (([],), "there are none"),
        (([1, nan, 2],), r"Observation 1 \(counting from 0\) is NaN.*tallied nothing"),
        (([1, inf],), "is inf"),
        (([1, "2"],), "not a number"),
        (([1, 2], 95), "between 0 and 1"),
        ((pd.DataFrame({"wait": [1, nan]}),), "Column wait: Observation 1"),
    ],
)
def test_bad_observations_are_explained(arguments, message):
    with pytest.raises(ModelError, match=message):
        confidence_interval(*arguments)
