"""A tally's observations and percentiles, in one run and as measures of many."""

import tracemalloc
from math import exp, isnan, log

import numpy as np
import pytest

from deskit import (
    Arrivals,
    Exit,
    Line,
    ModelError,
    Process,
    Queue,
    batch_means,
    compare,
    equivalent,
    load,
    replicate,
    run,
    sweep,
)
from deskit.kernel.errors import ModelWarning
from tests.helpers import ticker

QUEUE = load("mm1").with_settings(arrival_rate=0.5)
# Rossetti's hand trace, whose departures are 7, 15, 19, 22, 24, 28, 31 and 33.
DESK = Line(
    "Desk",
    [Arrivals(times=[3, 11, 13, 14, 17, 19, 21, 27]), Queue(), Process(time="exponential(1)"), Exit()],
    streams={"process": [4, 4, 4, 3, 2, 4, 3, 2]},
)
WAITS = [0, 0, 2, 5, 5, 5, 7, 4]


def test_values_are_in_order_and_leave_out_the_warm_up():
    assert run(DESK).values("queue.wait") == run(DESK).values("queue.time") == WAITS
    assert run(DESK, warmup=19).values("queue.wait") == WAITS[3:]
    assert run(DESK).values("exit.time") == [4, 4, 6, 8, 7, 9, 10, 6]


def test_values_add_up_to_the_tally_of_a_long_run_and_are_the_callers_own():
    result = run(QUEUE, until=30_000, warmup=100, replication=2)
    result.values("wait").clear()
    values, tally = result.values("wait"), result.tally("wait")
    assert (len(values), max(values), sum(values)) == (tally.count, tally.max, pytest.approx(tally.total))


def test_percentiles_interpolate_as_numpy_does():
    result = run(DESK)
    assert [result.percentile("queue.wait", q) for q in (0, 50, 90, 100)] == pytest.approx([0, 4.5, 5.6, 7])
    assert isnan(run(DESK, until=1).percentile("queue.wait", 50))


@pytest.mark.parametrize(
    ("ask", "words"),
    [
        (lambda: run(DESK).percentile("queue.wait", 101), "0 to 100"),
        (lambda: run(DESK).percentile("queue.wait", "90"), "0 to 100"),
        (lambda: run(DESK).values("queue.wiat"), "Did you mean queue.wait"),
        (lambda: replicate(DESK, percentile=90), "each tally with its number"),
        (lambda: replicate(DESK, percentile={"wait": 90}), "No tally is named wait"),
        (lambda: replicate(DESK, service_level={"queue.wait": "soon"}), "must be a number"),
    ],
)
def test_a_bad_request_is_explained(ask, words):
    with pytest.raises(ModelError, match=words):
        ask()


@pytest.mark.parametrize("backend", ["python", "native"])
def test_a_run_that_is_never_asked_keeps_no_observations(backend):
    model = ticker("tally('x', clock)")
    run(model, steps=2000, backend=backend)
    tracemalloc.start()
    result = run(model, steps=50_000, backend=backend)
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 50_000 < 8 * result.tally("x").count


def test_percentiles_and_service_levels_of_a_hand_trace():
    table = replicate(DESK, 1, percentile={"queue.wait": [50, 100]}, service_level={"queue.wait": [0, 5]})
    assert table.iloc[0].to_dict() == {
        "queue.wait p50": 4.5, "queue.wait p100": 7, "queue.wait <= 0": 2 / 8, "queue.wait <= 5": 7 / 8
    }  # fmt: skip


def test_they_match_the_formula_for_mm1_in_any_process():
    # P(wait > t) = rho exp(-(mu - lambda) t)
    options = {"until": 5000, "warmup": 50, "percentile": {"wait": 90}, "service_level": {"wait": 2}}
    table = replicate(QUEUE, 12, workers=1, **options)
    assert list(table.mean()) == pytest.approx([2 * log(5), 1 - 0.5 * exp(-1)], rel=0.06)
    assert table[:3].equals(replicate(QUEUE, 3, workers=2, **options))


def test_sweep_and_compare_take_them():
    table = sweep(QUEUE, {"service_rate": [1.0, 2.0]}, 2, until=200, percentile={"wait": 90})
    quick = QUEUE.with_settings(service_rate=2.0)
    assert table["wait p90"][3] == np.percentile(run(quick, until=200, replication=1).values("wait"), 90)
    assert compare([QUEUE, quick], 10, until=300, service_level={"wait": 1})[1].low > 0


def test_rows_of_the_warm_up_are_marked_as_the_statistics_count_them():
    result = run(DESK, until=30, warmup=19)
    entities, visits = result.entities(), result.visits()
    assert list(entities["warm-up"]) == [True] * 2 + [False] * 6
    assert entities[~entities["warm-up"]]["time in system"].mean() == result.tally("exit.time").mean
    waited = visits[~visits["warm-up"] & (visits["component"] == "queue")].dropna()
    assert list(waited["left"] - waited["entered"]) == result.values("queue.wait")
    assert "warm-up" not in run(DESK).entities()


@pytest.mark.filterwarnings("ignore:After 200 runs")
@pytest.mark.parametrize("precision", ["10%", 0.001])
def test_runs_that_all_miss_a_rare_event_do_not_meet_a_precision(precision):
    rare = ticker("N += random() < 0.01", {"N": 0})
    seed = next(seed for seed in range(99) if not replicate(rare, 10, 4, seed, final="N").any(axis=None))
    assert len(replicate(rare, 10, 4, seed, final="N", precision=precision, most=200)) == 200


@pytest.mark.parametrize("value", [0, 0.1])
def test_a_figure_that_never_varies_gets_a_warning(value):
    with pytest.warns(ModelWarning, match="in all 100 runs, so its precision is unknown"):
        replicate(ticker("", {"N": value}), 10, until=1, final="N", precision="10%")


def classes(kind="N % 2"):
    """At times 0, 1, 2 and so on, the clock is tallied under class 1, 0, 1 and so on."""
    return ticker(f"N += 1; tally(('wait', {kind}), clock)", {"N": 0})


def test_a_tally_with_an_index_has_its_own_values_and_percentiles():
    result = run(classes(), until=5000, warmup=1)
    assert result.values("wait[0]") == list(range(1, 5000, 2))
    assert result.values("wait") == list(range(1, 5001))
    assert result.percentile("wait[1]", 50) == 2501
    assert (result.values("wait[7]"), result.tally("wait[7]").count) == ([], 0)


def test_a_tally_with_an_index_is_a_measure():
    options = {"tally": "wait[0]", "percentile": {"wait[1]": 100}, "service_level": {"wait[0]": 3}}
    assert list(replicate(classes(), 1, until=7, **options).iloc[0]) == [4, 6, 0.5]
    assert compare([classes(), classes("1 - N % 2")], 2, until=7, tally="wait[0]")[1].mean == -1
    assert batch_means(ticker("tally(('w', 2), 3)"), 2, 99, tally="w[2]").mean == 3


def test_equivalent_tells_the_classes_apart():
    found = equivalent(classes(), classes("0 if N == 3 else N % 2"), until=9).divergence
    assert (found.time, found.variable, found.values) == (2, "the count of the tally wait[0]", (1, 2))
    assert equivalent(classes(), classes("2 if N % 2 else 0"), "wait[0]", until=9)
    assert not equivalent(classes(), classes("2 if N % 2 else 0"), "wait[1]", until=9)
