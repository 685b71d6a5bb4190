"""The bank, the dump trucks and the time-shared computer, against their books' figures and a formula."""

from math import factorial

import pytest
from pytest import approx

from deskit import Congruential, ModelError, load, run, save
from deskit.kernel.errors import ModelWarning


def law(seed, **more):
    return Congruential(630360016, 2**31 - 1, seed=seed, **more)


def test_laws_bank_with_generators_that_run_on():
    bank, figures = load("bank").with_streams(arrivals=law(1973272912), service=law(281629770)), []
    assert [vertex.name for vertex in bank.vertices] == ["RUN", "ARRIVE", "DEPART", "CLOSE"]
    for tellers in (4, 5, 6, 7):
        result = run(bank.with_settings(tellers=tellers))
        figures.append((result.tally("delay").count, round(result.tally("delay").mean, 3)))
        bank = bank.after(result)
    assert figures == [(501, 63.223), (483, 2.481), (467, 0.764), (493, 0.176)]


def test_laws_own_generator_runs_on_through_a_file(tmp_path):
    model = (
        load("mm1").replace(generator="law", seed=1973272912).change_edge("RUN", "ENTER", delay="random()")
    )
    draws = []
    for _ in range(3):
        draws.append(run(model, steps=2).clock)
        save(model.after(run(model, steps=1)), tmp_path / "next.toml")
        model = load(tmp_path / "next.toml")
    assert draws == approx([0.4005279, 0.6135854, 0.4335970], abs=1e-7)


def test_streams_that_cannot_run_on_are_named():
    with pytest.raises(ModelError, match="replication="):
        load("bank").after(run(load("bank"), steps=5))
    half = load("bank").with_streams(arrivals=law(1))
    with pytest.warns(ModelWarning, match="start over: service"):
        half.after(run(half, steps=5))


def test_the_dump_trucks():
    times = {"loading": [10, 5, 5, 10, 15, 10, 10], "weighing": [12, 12, 12, 16, 12, 16]}
    result = run(load("dump_trucks").with_streams(times, travel=[60, 100, 40, 40, 80]), until=76)
    assert (76 * result.time_average("L"), 76 * result.time_average("W")) == approx((49, 76))


def test_the_time_shared_computer_with_no_swapping_is_the_machine_repair_model():
    model = load("time_shared").with_settings(terminals=20, swap=0.0, quantum=0.4)
    idle = 1 / sum(factorial(20) / factorial(20 - k) * (0.8 / 25) ** k for k in range(21))
    result = run(model, until=40_000)
    assert result.time_average("BUSY") == approx(1 - idle, rel=0.02)
    assert result.tally("response").mean == approx(20 * 0.8 / (1 - idle) - 25, rel=0.05)


def test_a_job_pays_for_a_swap_in_each_turn():
    model = load("time_shared").with_settings(terminals=2, quantum=1.0, swap=0.25)
    result = run(model.with_streams(think=[0, 0.5, 9, 9], service=[2.5, 1]), vertex="RESPOND", occurrence=2)
    # The turns end at 1.25, 2.5 (the second job is done), 3.75 and 4.5.
    assert result.values("response") == [2.0, 4.5]
