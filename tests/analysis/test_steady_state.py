"""Warm-up, batch means, autocorrelation and the settling warning, against formulas and plainer code."""

import warnings
from math import exp, nan

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats
from scipy.signal import lfilter

from deskit import (
    Arrivals,
    Edge,
    Exit,
    Line,
    ModelError,
    Process,
    Queue,
    WarmUpSlider,
    autocorrelation,
    batch_means,
    confidence_interval,
    load,
    replicate,
    run,
    warm_up,
)
from deskit.analysis.output.series import Subject
from deskit.analysis.output.settling import unsettled
from deskit.analysis.output.slices import Slice
from deskit.kernel.errors import ModelWarning, warnings_to
from tests.helpers import graph, slide, ticker

pytestmark = pytest.mark.filterwarnings("error")

HALF_LOADED = load("mm1").with_settings(arrival_rate=0.5)
SWAMPED = Line("Swamped", [Arrivals(gaps=10), Queue(), Process("server", 30), Exit()])
# Nobody waits, so from empty the mean number inside is 20 (1 - exp(-t / 5)).
AMPLE = Line(
    "Ample", [Arrivals(gaps="exponential(0.25)"), Process("beds", "exponential(5)", places=99), Exit()]
)
# X is 30 until time 20, and 1 from then on.
STEP = graph({"RUN": "X = 30", "DROP": "X = 1"}, [Edge("RUN", "DROP", delay=20)], {"X": 0})


def lindley_waits(load_factor, count, generator):
    """Successive waits in an M/M/1 queue that starts empty, made without deskit."""
    walk = np.cumsum(generator.exponential(1, count) - generator.exponential(1 / load_factor, count))
    return walk - np.minimum(np.minimum.accumulate(walk), 0)


def autoregressive(memory, count, generator):
    return lfilter([1], [1, -memory], generator.normal(size=count + 200))[200:]


def said(function, *arguments, **options):
    words = []
    with warnings_to(words.append):
        function(*arguments, **options)
    return " ".join(words)


@pytest.mark.parametrize(
    ("model", "watch", "tally"), [(load("mm1"), "Q", "wait"), (load("line"), "queue.count", "exit.time")]
)
@pytest.mark.parametrize("warmup", [0, 100])
def test_a_slice_is_a_run_that_covers_just_that_time(model, watch, tally, warmup):
    paths = Subject(model, watch, False, 400, warmup, seed=3).slices(4, replication=2)
    tallies = Subject(model, tally, True, 400, warmup, seed=3).slices(4, replication=2)
    width = (400 - warmup) / 4
    for at in range(4):
        first = warmup + at * width
        result = run(model, first + width, 3, 2, watch, warmup=first)
        assert paths[at] == approx((result.time_average(watch) * width, width))
        assert tallies[at] == approx((result.tally(tally).total, result.tally(tally).count))


def test_every_observation_is_kept_when_a_step_tallies_twice():
    model = ticker("tally('t', clock); tally('t', -clock)", {"X": 0})
    assert list(Subject(model, "t", True, 3, 1.5, None).observations()) == [2, -2, 3, -3]


def test_welchs_curve_follows_the_exact_transient():
    found = warm_up(AMPLE, 40, until=100, watch="beds.count")
    exact = [20 * (1 - exp(-time / 5)) for time in found.means.index]
    # Each point has a standard deviation of at most sqrt(20 / 40).
    assert list(found.means) == approx(exact, abs=2.5)
    assert 8 <= found.cutoff <= 25


def test_welchs_moving_average_narrows_at_the_ends():
    found = warm_up([[0, 0, 6, 0, 0, 0, 0, 0, 0, 12], [0, 6, 0, 0, 0, 0, 0, 0, 0, 0]])
    assert list(found.means) == [0, 3, 3, 0, 0, 0, 0, 0, 0, 6]
    assert list(found.smoothed(2)) == approx([0, 2, 1.2, 1.2, 0.6, 0, 0, 1.2, 2, 6])


@pytest.mark.parametrize("seed", range(5))
def test_mser_5_is_its_definition(seed):
    values = 1e6 + 9 * np.exp(-np.arange(600) / 40) + np.random.default_rng(seed).normal(size=600)
    means = values.reshape(-1, 5).mean(axis=1)
    best = min(range(61), key=lambda d: np.var(means[d:]) / len(means[d:]))
    cutoff = warm_up(pd.Series(values)).cutoff
    assert (cutoff, type(cutoff)) == (5 * best, int)


def test_the_cutoff_is_where_a_step_ends_and_can_be_used_as_the_warmup():
    found = warm_up(STEP, 1, until=100, watch="X")
    assert found.cutoff == 20
    assert repr(found).endswith("is 1 after the cut, and 6.8 with no cut.")
    assert str(batch_means(STEP, until=100, watch="X", warmup=found.cutoff)) == "1 ± 0"
    assert warm_up([0.1] * 100).cutoff == 0


def test_a_warm_up_that_takes_half_the_run_is_doubted():
    assert "would cut half" in said(warm_up, STEP, 1, until=40, watch="X")


def test_welchs_plot_keeps_names_as_text_and_skips_empty_slices():
    model = HALF_LOADED.replace(time_unit=r"$\nonsense$")
    found = warm_up(model, 2, until=100, tally="wait")
    figure = found.plot()
    figure.canvas.draw()
    raw, _, cut = figure.axes[0].lines
    assert 10 < len(raw.get_ydata()) == found.means.count() < 200
    assert cut.get_xdata()[0] == found.cutoff


def test_batch_means_is_a_t_interval_on_batches_with_the_spare_dropped_from_the_start():
    found = batch_means([99, 99, 99, 1, 3, 8, 4, 2, 4], 3, warmup=1, level=0.9)
    assert found.means == (2, 6, 3)
    assert (found.low, found.high) == approx(stats.t.interval(0.9, 2, 11 / 3, stats.sem([2, 6, 3])))
    assert found.correlation == approx((-5 * 7 - 7 * 2) / (25 + 49 + 4))
    assert repr(found).endswith("from 3 batches)")


def test_batch_means_of_a_model_agree_with_its_run():
    options = {"until": 60_000, "seed": 7, "warmup": 100}
    result = run(HALF_LOADED, **options)
    assert batch_means(HALF_LOADED, watch="Q", **options).mean == approx(result.time_average("Q"))
    waits = result.tally("wait")
    singly = Subject(HALF_LOADED, "wait", True, **options).observations()
    assert (len(singly), singly.mean(), singly.max()) == approx((waits.count, waits.mean, waits.max))
    assert batch_means(HALF_LOADED, tally="wait", **options) == batch_means(singly)


def test_batch_means_cover_95_percent_of_the_time_where_the_naive_interval_does_not():
    generator = np.random.default_rng(1)
    runs = [autoregressive(0.9, 8000, generator) for _ in range(600)]
    # 600 trials put three standard errors at 0.027.
    assert np.mean([0 in batch_means(values) for values in runs]) == approx(0.95, abs=0.027)
    assert np.mean([abs(values.mean()) < 1.96 * stats.sem(values) for values in runs]) < 0.5


def test_batch_means_of_a_queues_waits_cover_95_percent_of_the_time():
    generator = np.random.default_rng(2)
    covered = [1 in batch_means(lindley_waits(0.5, 30_000, generator), warmup=100) for _ in range(400)]
    assert np.mean(covered) == approx(0.95, abs=0.033)


def test_batch_means_of_a_model_cover_95_percent_of_the_time():
    model = load("mmck").with_settings(arrival_rate=1, capacity=2)  # 0, 1 and 2 inside are equally likely
    covered = [1 in batch_means(model, 10, 410, seed, "IN - OUT", warmup=10) for seed in range(200)]
    assert np.mean(covered) == approx(0.95, abs=0.046)


def test_short_batches_are_doubted():
    assert "batches are short" in said(batch_means, load("mm1"), until=1000, watch="Q")
    assert "batches are short" in said(batch_means, HALF_LOADED, 900, until=2000, tally="wait")


def test_autocorrelation_by_hand_and_for_an_autoregression():
    assert list(autocorrelation([9, 1, 2, 3, 4], 3, warmup=1)) == approx([1, 0.25, -0.3, -0.45])
    found = autocorrelation(autoregressive(0.8, 100_000, np.random.default_rng(3)), 10)
    assert list(found) == approx([0.8**lag for lag in range(11)], abs=0.025)


def test_autocorrelation_of_a_path_is_in_time():
    found = autocorrelation(AMPLE, 20, until=3030.2, watch="beds.count", warmup=30, spacing=0.5)
    assert [found[lag] for lag in (2.5, 5, 10)] == approx([exp(-0.5), exp(-1), exp(-2)], abs=0.1)


def test_autocorrelation_of_successive_waits_is_that_of_lindleys_recursion():
    peer = lindley_waits(0.5, 400_000, np.random.default_rng(4))
    found = autocorrelation(HALF_LOADED, 3, until=40_000, tally="wait")
    assert list(found) == approx([pd.Series(peer).autocorr(lag) for lag in range(4)], abs=0.05)


@pytest.mark.parametrize("method", [warm_up, batch_means])
@pytest.mark.parametrize("figure", [{"watch": "queue.count"}, {"tally": "queue.wait"}])
def test_arrivals_every_10_with_a_service_of_30_do_not_settle(method, figure):
    with pytest.warns(ModelWarning, match=r"queue\.\w+ does not settle\. It rises .* load is below 1"):
        method(SWAMPED, until=3000, **figure)


def test_an_overloaded_graph_is_warned_of_for_what_grows_and_nothing_else():
    model = load("mm1").with_settings(arrival_rate=1.3)
    assert "Q does not settle" in said(batch_means, model, until=2000, watch="Q")
    assert "wait does not settle" in said(replicate, model, 2, 2000, tally="wait", warmup=100)
    assert "does not settle" not in said(batch_means, model, until=2000, watch="S")


def warning_rate(load_factor, count):
    generator = np.random.default_rng(5)
    runs = (lindley_waits(load_factor, count, generator).reshape(20, -1).mean(axis=1) for _ in range(400))
    return np.mean([bool(unsettled("wait", [Slice(mean, 1) for mean in means.tolist()])) for means in runs])


@pytest.mark.parametrize("count", [400, 10_000])
@pytest.mark.parametrize(("load_factor", "most"), [(0.5, 0), (0.9, 0.01), (0.95, 0.04)])
def test_a_stable_queue_is_rarely_warned_of(load_factor, most, count):
    assert warning_rate(load_factor, count) <= most


@pytest.mark.parametrize(("load_factor", "count"), [(1.1, 10_000), (1.3, 2000), (3, 100)])
def test_an_unstable_queue_is_nearly_always_warned_of(load_factor, count):
    assert warning_rate(load_factor, count) >= 0.98


def test_a_rise_that_flattens_is_a_warm_up_and_a_steady_fall_is_not():
    assert not unsettled("X", [Slice(1 - exp(-at / 5), 1) for at in range(20)])
    assert not unsettled("X", [Slice(0.1 * at, at) for at in range(20)])
    assert "falls from about 20 to 1" in unsettled("X", [Slice(20 - at, 1) for at in range(20)])


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: batch_means([1.0]), "at least 20 observations, and there are 1"),
        (lambda: batch_means([]), "there are 0"),
        (lambda: batch_means([1, nan, 3], 2), "Observation 1 .* is NaN"),
        (lambda: batch_means([1, None, 3], 2), "must be numbers"),
        (lambda: batch_means(range(99), 1), "batches must be a whole number, 2 or more"),
        (lambda: batch_means(range(99), until=5), "observations with no until="),
        (lambda: batch_means([[1, 2], [3, 4]], 2), "one run"),
        (lambda: batch_means(pd.DataFrame({"a": [1]})), "one column"),
        (lambda: batch_means("mm1", until=9), r"load\('mm1'\)"),
        (lambda: batch_means(HALF_LOADED, until=9), "one figure, such as watch='Q' or tally='wait'"),
        (lambda: batch_means(HALF_LOADED, watch="Q"), "until="),
        (lambda: batch_means(HALF_LOADED, until=9, watch="wait"), "tally='wait'"),
        (lambda: batch_means(HALF_LOADED, until=9, tally="wiat"), "Did you mean wait"),
        (lambda: batch_means(HALF_LOADED, until=9, tally="wait"), "Run for longer"),
        (lambda: batch_means(HALF_LOADED, until=9, watch="Q", warmup=9), "leaves no time"),
        (lambda: batch_means(HALF_LOADED, until=9, watch="mean('wait')"), "NaN or infinite"),
        (lambda: batch_means(HALF_LOADED, 10**9, until=9, watch="Q"), "the most is 1,000,000"),
        (lambda: warm_up([1, 2, 3]), "at least 10 observations"),
        (lambda: warm_up([[1, 2], [3]]), "same number"),
        (lambda: warm_up(HALF_LOADED, 0, until=9, watch="Q"), "replications"),
        (lambda: warm_up(HALF_LOADED, 1, until=3, tally="wait"), "too seldom"),
        (lambda: autocorrelation([0.1] * 99), "never varies"),
        (lambda: autocorrelation([1, 2, 3]), "A lag of 40 needs at least 41"),
        (lambda: autocorrelation(range(99), spacing=2), "for a watched path"),
        (lambda: autocorrelation(HALF_LOADED, until=9, watch="Q", spacing=0), "more than 0"),
        (lambda: WarmUpSlider(HALF_LOADED, 1, 9, watch="Q"), "2 or more"),
        (lambda: WarmUpSlider([1, 2, 3]), "Expected a model"),
        (lambda: WarmUpSlider(HALF_LOADED, 2, 9, watch="Q", exact=nan), "finite number"),
    ],
)
def test_bad_input_is_refused_with_the_cause(attempt, words):
    with pytest.raises(ModelError, match=words):
        attempt()


@pytest.mark.parametrize("figure", [{"watch": "beds.count"}, {"tally": "exit.time"}])
def test_the_sliders_interval_is_that_of_replicate_with_the_same_warmup(figure):
    slider = WarmUpSlider(AMPLE, 5, 60, **figure)
    table = slide(slider, cut_off=50, smoothing=3)["table"]
    with warnings.catch_warnings(action="ignore"):
        kept, whole = (replicate(AMPLE, 5, 60, warmup=cut, **figure).iloc[:, 0] for cut in (15, 0))
    assert slider.cutoff == 15
    assert f"Your cut 15 {confidence_interval(kept)} No cut 0 {confidence_interval(whole)}" in table


def test_the_slider_at_its_limits():
    slider = WarmUpSlider(SWAMPED.replace(time_unit="<i>"), 2, 3000, watch="queue.count", exact=0)
    slider._operate()
    assert "does not settle" in slider._page
    assert "misses it" in repr(slider)
    assert "<i>" not in slider._frame["slots"]["plot"]
    assert "too little left" in slide(slider, cut_off=200)["table"]
