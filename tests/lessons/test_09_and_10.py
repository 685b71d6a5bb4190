import re
from functools import cache
from math import log

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from deskit import Inversion, Lattice, fit, load, read_data, run
from deskit.formats.course import copy_course
from deskit.kernel.streams import SeededStream
from deskit.widgets.demonstrations.inversion import quantile_function
from tests.lessons.harness import assert_quoted_and_shown, cells, defined, lesson
from tests.widgets.test_random_widgets import stripes

ORDERS = lesson("10").parent / "data" / "cafe-orders.csv"


@cache
def fitted():
    return fit(read_data(ORDERS, "minutes"))


def cell_with(number, words, kind="code"):
    return next(cell for cell in cells(lesson(number), kind) if words in cell.source)


def solution(number, summary):
    return re.search(r"```python\n(.*?)\n```", cell_with(number, summary, "markdown").source, re.S)[1]


def printed(number, words):
    return "".join(output.text for output in cell_with(number, words).outputs)


@pytest.mark.parametrize(
    ("number", "figures"),
    [
        ("09", ["4", "33", "256", "15", "63", "40.4", "1.1"]),
        ("10", ["400", "0.238", "1.1", "1.4", "2.2", "13.2", "14.0"]),
    ],
)
def test_the_figures_in_the_prose_are_shown(number, figures):
    assert_quoted_and_shown(number, figures)


def test_09_the_tiny_generator_repeats_its_first_gap_after_the_16th_call():
    tiny = defined("09", "tiny")
    calls = [time for _, time, event in run(tiny, 5, watch=[]).rows() if event == "ENTER"]
    gaps = np.diff([0, *calls])
    assert gaps[:2] == approx([-0.25 * log(6 / 16), -0.25 * log(1 / 16)])
    assert calls[15] < 4.3 < calls[16]
    assert gaps[16] == approx(gaps[0])
    assert "at most 4 waiting\nThe usual generator: at most 33" in printed("09", "both_tiny")


def test_09_turning_from_70_to_20_passes_randus_planes():
    assert Lattice("toy")._controls["turn"].value == 70
    assert [stripes(Lattice("RANDU", "triples", turn)) >= 15 for turn in (70, 35, 20)] == [False, True, False]


def test_09_what_inversion_shows():
    x = quantile_function("exponential(4)")
    assert x(0.9) - x(0.8) > x(0.2) - x(0.1)
    assert x(0.5) < 4
    (staircase,) = (choice for choice in Inversion()._controls["variate"].options if "discrete" in choice)
    assert list(map(quantile_function(staircase), [0.5, 0.51, 0.8, 0.81])) == [1, 2, 2, 4]


def test_09_the_finished_sampler():
    namespace = {}
    exec(solution("09", "<summary>The sampler"), namespace)
    walks = namespace["distance"](np.array(defined("09", "uniforms")))
    assert stats.kstest(walks, lambda x: (x / 300) ** 2).pvalue > 0.001
    assert (f"{np.mean(walks <= 150):.0%}", walks.mean()) == ("25%", approx(200, abs=1.5))


def test_09_the_rewritten_desk_gets_a_sixteenth_of_the_calls():
    lines = printed("09", '"Rewritten"').splitlines()
    for line, rate in zip(lines, (4, 1 / 4), strict=True):
        calls, minutes = map(float, re.findall(r"\d[\d.]*", line))
        assert calls == approx(1000 * rate, abs=3 * (1000 * rate) ** 0.5)
        assert minutes == approx(60 * rate / (5 * (5 - rate)), rel=0.25, abs=0.6)


def test_10_the_data_are_what_their_file_says():
    lines, stream = ORDERS.read_text().splitlines(), SeededStream.named(1, 0, "orders")
    assert "Generated" in lines[0]
    assert "lognormal with mu 0.225 and sigma 0.6" in lines[-1]
    assert read_data(ORDERS, "minutes") == [round(stream.lognormal(0.225, 0.6), 2) for _ in range(400)]


def test_10_the_data_file_reaches_the_students_folder(tmp_path):
    copy_course(tmp_path)
    assert (tmp_path / "lessons/data/cafe-orders.csv").read_bytes() == ORDERS.read_bytes()


def test_10_the_ranking_and_the_qq_plot_are_as_described():
    assert list(fitted().table().index[:2]) == ["gamma", "lognormal"]
    assert fitted().table().loc["exponential", "gap"] == approx(0.238, abs=5e-4)
    normal, exponential, _ = (
        line.get_xydata() for line in fitted().plot("normal", "exponential").axes[1].lines
    )
    assert normal[0, 0] < 0
    assert all(expected < seen for expected, seen in normal[-10:])
    assert all(expected < seen for expected, seen in exponential[:10])
    assert all(expected > seen for expected, seen in exponential[-10:])


def test_10_what_stepping_the_cafe_shows():
    cafe = load("cafe").change_edge("START", "LEAVE", delay=fitted().expression)
    opening, noon, after = (run(cafe, until, watch=[]) for until in (60, 180, 240))
    assert opening.occurrences["MAYBE"] > opening.occurrences["ENTER"]
    assert len({each.occurrences["MAYBE"] - each.occurrences["ENTER"] for each in (noon, after)}) == 1
    assert run(cafe, 300).state["Q"] > noon.state["Q"] + 10
    rates = cafe.settings["rates"]
    assert (60 * np.mean(rates), 60 * (max(rates) - rates[0]), min(rates[3:5]) * 1.5 > 1) == (
        approx(24),
        approx(42),
        True,
    )


def test_10_the_finished_thinning_meets_the_marks():
    source = cell_with("10", "if True:").source.partition("\n\nfigure")[0]
    namespace = {"cafe": load("cafe")}
    exec(
        "from random import Random\n" + source.replace("if True:", solution("10", "<summary>The condition")),
        namespace,
    )
    assert namespace["customers"] == approx([60 * rate for rate in namespace["rates"]], abs=1.5)


def test_10_the_steady_waits_are_pollaczek_and_khinchines():
    waits = [float(line.split()[0]) for line in printed("10", "steady =").splitlines()]
    mean, sd = fitted().table().loc["gamma", ["mean", "sd"]]
    assert waits == approx([0.4 * (mean**2 + s**2) / (2 * (1 - 0.4 * mean)) for s in (0, sd, mean)], abs=0.1)
