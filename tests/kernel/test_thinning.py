"""Given their number, a Poisson process's times are independent, with a density that is the rate's shape."""

import math

import numpy as np
import pytest
from scipy import stats

from deskit import Arrivals, Exit, Line, load, run

CAFE = load("cafe").with_settings(rates=[20.0, 0.0, 90.0, 45.0], block=5.0, mean_service=0.001)


def by_blocks(t):
    return np.interp(t, np.arange(0, 45, 5), 5 * np.cumsum([0, *[20, 0, 90, 45] * 2]))


def by_wave(t):
    return 50 * t + 40 * (1 - np.cos(t))


def times_of(model, event):
    return np.array([time for _, time, name in run(model, 40, watch=[]).rows() if name == event])


@pytest.mark.parametrize(
    ("model", "event", "integral"),
    [
        (CAFE, "ENTER", by_blocks),
        (
            CAFE.with_settings(rates=[90.0] * 4).change_vertex(
                "MAYBE", changes="RATE = 50 + 40 * sin(clock)"
            ),
            "ENTER",
            by_wave,
        ),
        (
            Line("Wave", [Arrivals("door", rate="50 + 40 * sin(clock)", peak=90), Exit()]),
            "door.arrive",
            by_wave,
        ),
    ],
    ids=["blocks", "wave", "line"],
)
def test_arrivals_follow_the_integral_of_the_rate(model, event, integral):
    times, expected = times_of(model, event), integral(40)
    assert abs(len(times) - expected) < 3.3 * math.sqrt(expected)
    assert stats.kstest(integral(times) / expected, "uniform").pvalue > 0.001
    assert stats.kstest(np.diff(integral(times)), "expon").pvalue > 0.001


def test_nobody_comes_while_the_rate_is_zero():
    assert not any(5 <= time % 20 < 10 for time in times_of(CAFE, "ENTER"))
    assert run(CAFE.with_settings(rates=[0.0] * 4), 40).steps == 1
