import re
from math import log

import numpy as np
from pytest import approx
from scipy import stats

from deskit import Inversion, Lattice, run
from deskit.widgets.demonstrations.inversion import quantile_function
from tests.lessons.harness import (
    assert_quoted_and_shown,
    defined,
    printed,
    solution,
)
from tests.widgets.test_random_widgets import stripes


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("09", ["4", "33", "256", "15", "63", "40.4", "1.1"])


def test_the_tiny_generator_repeats_its_first_gap_after_the_16th_call():
    tiny = defined("09", "tiny")
    calls = [time for _, time, event in run(tiny, 5, watch=[]).rows() if event == "ENTER"]
    gaps = np.diff([0, *calls])
    assert gaps[:2] == approx([-0.25 * log(6 / 16), -0.25 * log(1 / 16)])
    assert calls[15] < 4.3 < calls[16]
    assert gaps[16] == approx(gaps[0])
    assert "at most 4 waiting\nThe usual generator: at most 33" in printed("09", "both_tiny")


def test_turning_from_70_to_20_passes_randus_planes():
    assert Lattice("toy")._controls["turn"].value == 70
    assert [stripes(Lattice("RANDU", "triples", turn)) >= 15 for turn in (70, 35, 20)] == [False, True, False]


def test_what_inversion_shows():
    x = quantile_function("exponential(4)")
    assert x(0.9) - x(0.8) > x(0.2) - x(0.1)
    assert x(0.5) < 4
    (staircase,) = (choice for choice in Inversion()._controls["variate"].options if "discrete" in choice)
    assert list(map(quantile_function(staircase), [0.5, 0.51, 0.8, 0.81])) == [1, 2, 2, 4]


def test_the_finished_sampler():
    namespace = {}
    exec(solution("09", "<summary>The sampler"), namespace)
    walks = namespace["distance"](np.array(defined("09", "uniforms")))
    assert stats.kstest(walks, lambda x: (x / 300) ** 2).pvalue > 0.001
    assert (f"{np.mean(walks <= 150):.0%}", walks.mean()) == ("25%", approx(200, abs=1.5))


def test_the_rewritten_desk_gets_a_sixteenth_of_the_calls():
    lines = printed("09", '"Rewritten"').splitlines()
    for line, rate in zip(lines, (4, 1 / 4), strict=True):
        calls, minutes = map(float, re.findall(r"\d[\d.]*", line))
        assert calls == approx(1000 * rate, abs=3 * (1000 * rate) ** 0.5)
        assert minutes == approx(60 * rate / (5 * (5 - rate)), rel=0.25, abs=0.6)
