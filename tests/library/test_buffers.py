"""Finite buffers against formulas. Each tolerance is about four standard errors for its run."""

import pytest
from pytest import approx

from deskit import (
    Arrivals,
    CapacitySliders,
    Exit,
    Line,
    ModelError,
    Process,
    Queue,
    equivalent,
    load,
    mmck,
    run,
)
from tests.helpers import slide


def test_the_formulas_give_the_textbook_values():
    assert mmck(0.9, 1).waiting == approx(8.1)
    assert mmck(0.9, 1, capacity=5)[:3:2] == approx((0.12602, 2.19478), abs=5e-6)
    assert mmck(2.4, 1, 3).waiting == approx(2.58876, abs=5e-6)
    assert mmck(2.4, 1, 3, 3).lost == approx(0.26841, abs=5e-6)
    assert mmck(1, 1, 1, 9).lost == approx(0.1)
    assert mmck(2, 1, 1, 5000).lost == approx(0.5)


@pytest.mark.parametrize("arguments", [(1, 1), (0, 1), (1, 1, 3, 2), (1, 2, 0), (1, 2, 1, 10**9)])
def test_the_formulas_refuse_what_has_no_answer(arguments):
    with pytest.raises(ModelError):
        mmck(*arguments)


@pytest.mark.parametrize(
    ("rate", "servers", "capacity", "lost", "inside"),
    [(0.9, 1, 5, 0.12602, 2.19478), (2.4, 3, 3, 0.26841, 1.75582)],
)
def test_a_finite_queue(rate, servers, capacity, lost, inside):
    model = load("mmck").with_settings(arrival_rate=rate, servers=servers, capacity=capacity)
    result = run(model, until=80_000 / rate, watch="IN - OUT")
    assert result.state["LOST"] / result.occurrences["ARRIVE"] == approx(lost, abs=0.01)
    assert result.time_average("IN - OUT") == approx(inside, abs=0.06)


@pytest.mark.parametrize("buffer", [0, 3])
def test_blocking_between_two_equal_machines(buffer):
    # The b + 3 states are equally likely, and the first machine is blocked in one of them.
    result = run(load("tandem").with_settings(first_rate=1, buffer=buffer), until=50_000, watch="BLOCKED")
    assert result.time_average("BLOCKED") == approx(1 / (buffer + 3), abs=0.012)
    assert result.state["OUT"] / 50_000 == approx(1 - 1 / (buffer + 3), abs=0.012)


def test_the_tandem_graph_is_a_line():
    parts = [
        Arrivals(times=[0] * 600), Queue(), Process("first", "exponential(1 / 0.9)"),
        Queue("buffer", 2), Process("second", "exponential(1)"), Exit(),
    ]  # fmt: skip
    names = {"BLOCKED": "first.blocked", "B": "buffer.count", "OUT": "exit.count"}
    assert equivalent(load("tandem"), Line("Tandem", parts), names, until=400, seeds=2)


def test_reneging_against_its_birth_and_death_chain():
    weights = [1.0]
    for present in range(1, 60):
        weights.append(weights[-1] * 1.0 / (1.0 + (present - 1) / 2.0))
    result = run(load("reneging"), until=40_000)
    # Calls are answered at the rate 1 - P(idle), and the rest hang up.
    assert result.state["GONE"] / result.state["CALLS"] == approx(1 / sum(weights), abs=0.012)


def test_breakdowns_lose_time_but_no_jobs():
    result = run(load("breakdowns"), until=200_000, watch="UP")
    assert result.time_average("UP") == approx(30 / 35, abs=0.01)
    assert result.occurrences["ENTER"] == sum(result.state[name] for name in ("OUT", "Q", "BUSY"))


@pytest.mark.parametrize("name", ["jobshop_loss", "jobshop_blocking"])
def test_with_room_to_spare_the_limited_shops_are_the_job_shop(name):
    observe = [f"{array}[{group}]" for array in "QS" for group in range(5)] + ["OUTPUT"]
    assert equivalent(load("jobshop"), load(name).with_settings(room=[50] * 5), observe, seeds=2, ties=False)


@pytest.mark.parametrize("name", ["jobshop_loss", "jobshop_blocking"])
def test_the_limited_shops_keep_to_their_room_and_account_for_every_job(name):
    result = run(load(name).with_settings(room=[2] * 5), until=300, watch=[])
    inside = sum(result.state["Q"]) + 13 - sum(result.state["S"])
    assert result.occurrences["ENTER"] == result.state["OUTPUT"] + result.state["LOST"] + inside
    assert result.state["LOST"] > 0
    assert result.time_average("max(Q) > 2") == 0


def test_the_blocking_shop_can_deadlock():
    result = run(load("jobshop_blocking"), until=500)
    assert sum(result.state["S"]) + sum(result.state["HELD"]) == 13
    assert run(load("jobshop_blocking"), until=400).state["OUTPUT"] == result.state["OUTPUT"]


def test_the_sliders_put_simulation_beside_formula():
    sliders = CapacitySliders()
    table = slide(sliders, waiting_places=0, servers=3, load=0.8)["table"]
    assert "0.268" in table
    for simulated, half_width, formula in sliders._estimates.values():
        assert abs(simulated - formula) < 2 * half_width < 0.15 * formula
        assert simulated == approx(formula, rel=0.07)
