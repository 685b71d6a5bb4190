import re

import numpy as np
import pytest
from pytest import approx
from scipy import stats

from deskit import Congruential, Inversion, Lattice, ModelError
from deskit.widgets.demonstrations.inversion import quantile_function
from tests.helpers import shown, slide


def outline(widget, style):
    return re.search(f'class="{style}[a-z ]*" d="([^"]*)"', widget._frame["slots"]["plot"])[1]


def dots(widget):
    return np.array(re.findall(r"M([\d.]+),([\d.]+)", outline(widget, "dots")), dtype=float)


@pytest.mark.parametrize(
    ("variate", "law"),
    [
        ("exponential(4, stream='s')", stats.expon(scale=4)),
        ("weibull(2, 3)", stats.weibull_min(2, scale=3)),
        ("triangular(1, 2, 6)", stats.triang(0.2, 1, 5)),
        ("normal(-1, 2)", stats.norm(-1, 2)),
        ("poisson(3)", stats.poisson(3)),
        ("discrete([4, 1, 2], [0.2, 0.5, 0.3])", stats.rv_discrete(values=([1, 2, 4], [0.5, 0.3, 0.2]))),
    ],
)
def test_inversion_gives_scipys_quantiles(variate, law):
    shares = [0.01, 0.3, 0.5, 0.51, 0.9, 0.99]
    assert list(map(quantile_function(variate), shares)) == approx(law.ppf(shares))
    assert f"gives x = {law.ppf(0.9):.4g}." in slide(Inversion(variate), U=0.9)["words"]


def bars(widget):
    """The left, right and height of each bar, in pixels."""
    found = re.findall(r"M([\d.]+),([\d.]+)H[\d.]+V([\d.]+)H([\d.]+)", outline(widget, "bars"))
    return sorted((float(left), float(right), float(floor) - float(top)) for left, floor, top, right in found)


def test_an_exponentials_first_bar_starts_at_zero_and_is_the_tallest():
    widget = Inversion("exponential(4)", draws=2000)
    zero = re.search(r'class="middle" x="([\d.]+)" y="[\d.]+">0<', widget._frame["slots"]["plot"])[1]
    (left, _, height), *others = bars(widget)
    assert left == float(zero) and height > max(height for *_, height in others)


def test_the_bars_of_a_discrete_variate_stand_as_its_probabilities_do():
    widget = Inversion("discrete([1, 2, 4], [0.5, 0.3, 0.2])", draws=2000)
    heights = np.array([height for *_, height in bars(widget)])
    assert heights / heights.sum() == approx([0.5, 0.3, 0.2], abs=0.035)


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: Inversion("gamma(2, 1)"), "several random numbers"),
        (lambda: Inversion("exponentail(2)"), "Did you mean exponential"),
        (lambda: Inversion("1 + exponential(2)"), "one variate with plain numbers"),
        (lambda: Inversion("uniform(1)"), r"uniform\(low, high\)"),
        (lambda: Inversion("exponential(-1)"), "not negative"),
        (lambda: Inversion("lognormal(900, 1)"), "too large"),
        (lambda: Inversion("discrete([1, 2], [1])"), "as many probabilities"),
        (lambda: Inversion("discrete(1, 1)"), "must be a list"),
        (lambda: Inversion(u=1), "U must be from 0.01 to 0.99"),
        (lambda: Lattice("randu"), "Did you mean RANDU"),
        (lambda: Lattice(turn=999), "turn must be from 0 to 180"),
        (lambda: Lattice(view="cube"), "pairs or triples"),
    ],
)
def test_a_bad_argument_is_refused(make, words):
    with pytest.raises(ModelError, match=words):
        make()


@pytest.mark.parametrize(
    ("rule", "period"),
    # Hull and Dobell's conditions; the order of 3 modulo 7; doubling, which falls to 0 and stays there.
    [(Congruential(5, 16, 3), 16), (Congruential(3, 7), 6), (Congruential(2, 16), 1)],
)
def test_the_period_is_shown(rule, period):
    assert f"Its period is {period}." in shown(Lattice(rule))["words"]


def test_pairs_are_a_number_across_and_the_next_one_up():
    x, y = dots(Lattice(Congruential(3, 7))).T
    assert np.corrcoef(x, [3, 2, 6, 4, 5, 1])[0, 1] == approx(1)
    assert np.corrcoef(y, [2, 6, 4, 5, 1, 3])[0, 1] == approx(-1)


def stripes(widget):
    """The most bands that the dots fall into, with clear space between, in any near-upright direction."""
    x, y = dots(widget).T
    return max(1 + (np.diff(np.sort(x + slope * y)) > 5).sum() for slope in np.linspace(-0.2, 0.2, 41))


def test_randus_fifteen_planes_show_edge_on_and_other_generators_have_none():
    # 9 u1 - 6 u2 + u3 is a whole number, from -5 to 9.
    assert stripes(Lattice("RANDU", "triples", turn=35)) == 15
    assert stripes(Lattice("RANDU", "triples")) < 6
    assert stripes(Lattice("sigma", "triples", turn=35)) < 6
    assert stripes(Lattice("Mersenne Twister", "triples", turn=35)) < 6


@pytest.mark.parametrize("make", [Lattice, Inversion, lambda: Inversion("uniform(2, 2)", draws=10)])
def test_operating_a_widget_leaves_it_as_it_was(make):
    widget = make()
    before = widget._frame["slots"]
    widget._operate()
    assert widget._frame["slots"] == before


def test_a_failure_is_shown_in_the_panel_and_raised_by_operate(monkeypatch):
    widget = Lattice()
    assert "period is 256" in slide(widget, turn=9)["words"]
    monkeypatch.setattr("deskit.widgets.demonstrations.lattice.pairs_plot", lambda _numbers: 1 / 0)
    assert "which is a bug" in slide(widget, turn=10)["alerts"]
    with pytest.raises(ZeroDivisionError):
        widget._operate()
