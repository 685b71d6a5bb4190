import pytest
from scipy import stats

from deskit import EventGraph, ModelError, SimulationError, Vertex, compare, load, replicate

QUEUE = load("mm1").with_settings(arrival_rate=0.7)
PAIR = {"old": QUEUE, "new": QUEUE.with_settings(service_rate=1.1)}
NOISE = EventGraph(
    "A shared draw, and one of its own",
    settings={"shift": 0.0, "own": 0},
    state={"X": 0.0},
    vertices=[Vertex("RUN", "X = shift + normal(0, 3, stream='shared') + normal(0, 1, stream=('own', own))")],
)


def test_two_designs_get_the_paired_t_interval():
    found = compare(PAIR, 12, until=100, tally="wait")
    old, new = (replicate(model, 12, until=100)["wait"] for model in PAIR.values())
    assert (list(found.runs["old"]), list(found.runs["new"])) == (list(old), list(new))
    expected = stats.ttest_rel(new, old).confidence_interval()
    assert (found["new"].low, found["new"].high) == pytest.approx(tuple(expected))
    assert found.table.loc["new", "verdict"] == "lower"
    assert compare(PAIR, 12, until=100, tally="wait", control="new").table.loc["old", "verdict"] == "higher"


def test_the_variance_saved_is_the_share_that_is_common():
    # Each design has variance 9 + 1, and their difference 1 + 1, so 1 - 2 / 20 is saved.
    designs = [NOISE, NOISE.with_settings(own=1)]
    paired, apart = (compare(designs, 400, final="X", common=common) for common in (True, False))
    assert paired.table.loc[1, "variance saved"] == pytest.approx(0.9, abs=0.025)
    assert (paired[1].half_width / apart[1].half_width) ** 2 == pytest.approx(0.1, abs=0.03)
    assert "saved" in repr(paired) and "saved" not in repr(apart)


def test_the_error_rate_is_shared_among_the_intervals():
    designs = {own: NOISE.with_settings(own=own, shift=own) for own in range(5)}
    trials = [compare(designs, 3, seed=seed, final="X", level=0.8, workers=1) for seed in range(200)]
    expected = stats.ttest_rel(trials[0].runs[3], trials[0].runs[0]).confidence_interval(0.95)
    assert (trials[0][3].low, trials[0][3].high) == pytest.approx(tuple(expected))
    assert "Each interval is at 95%, so that all 4 hold together at 80%" in repr(trials[0])
    all_held = sum(all(own in found[own] for own in range(1, 5)) for found in trials)
    assert stats.binom.ppf(0.001, 200, 0.8) <= all_held <= stats.binom.ppf(0.999, 200, 0.95)


def test_a_models_own_seed_does_not_break_the_pairing():
    found = compare({(1, "a"): QUEUE, (1, "b"): QUEUE.replace(seed=9)}, 3, until=20, watch="Q")
    assert list(found.table["verdict"]) == ["identical"]


def test_lines_are_compared_too():
    line = load("line")
    found = compare([line.with_settings(waiting_places=n) for n in (0, 2)], 2, final="arrivals.lost")
    assert found[1].mean == 4 - 12


def test_the_plot_draws_each_interval_and_keeps_names_as_text():
    found = compare({"$a": QUEUE, r"$\bad$": PAIR["new"]}, 4, until=50, watch="Q")
    figure = found.plot()
    figure.draw_without_rendering()
    ((low, _), (high, _)) = figure.axes[0].collections[0].get_segments()[0]
    assert (low, high) == pytest.approx((found[r"$\bad$"].low, found[r"$\bad$"].high))


def test_a_failure_names_its_design():
    with pytest.raises(
        SimulationError, match=r"(?s)of design broken, .*Stepper\(designs\['broken'\], seed=1"
    ):
        compare({"fine": QUEUE, "broken": QUEUE.with_settings(service_rate=0)}, 2, until=50, watch="Q")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"designs": QUEUE}, "Give the designs together"),
        ({"designs": [QUEUE]}, "at least two designs"),
        ({"designs": [QUEUE, "mm1"]}, "Design 1 must be a model"),
        ({"designs": [QUEUE, load("line")]}, "design 1: .*Q"),
        ({"watch": None}, "one measure, but there are 3: Q, S, wait"),
        ({"control": "olde"}, "Did you mean old"),
        ({"n": 1}, "2 or more"),
        ({"watch": None, "tally": "wait", "until": 0}, "Design old: .*NaN"),
    ],
)
def test_bad_comparisons_are_explained(options, message):
    with pytest.raises(ModelError, match=message):
        compare(**{"designs": PAIR, "n": 2, "until": 10, "watch": "Q", **options})
