"""The formulas against textbook values and hand working, and then against simulations.

A simulation's tolerance is about four standard errors for its run. The finite queues are in test_buffers.py.
"""

from math import inf, isnan, nan, sqrt

import pytest
from pytest import approx

from deskit import (
    Arrivals,
    Exit,
    Line,
    ModelError,
    Process,
    Queue,
    Script,
    jackson,
    littles_law,
    load,
    mg1,
    mmck,
    run,
)


def station(gaps, service):
    parts = [Arrivals(gaps=gaps), Queue(), Process("server", service), Exit()]
    return Line("One station", parts)


def test_mg1_is_mm1_for_exponential_services_and_half_of_it_for_fixed_ones():
    assert mg1(0.9, mean=1, sd=1) == approx((0, 0.9, 9, 8.1, 0.9))
    assert mg1(0.45, mean=2, sd=0).waiting == approx(8.1 / 2)


def test_the_times_of_a_steady_state():
    assert (mmck(0.9, 1).wait, mmck(0.9, 1).time_in_system) == approx((9, 10))
    assert mmck(2.4, 1, 3, 3).time_in_system == approx(1)


@pytest.mark.parametrize(
    ("service", "sd"), [("2", 0), ("uniform(0, 4)", 4 / sqrt(12)), ("erlang(2, 2)", sqrt(2))]
)
def test_mg1_against_a_simulation(service, sd):
    exact = mg1(0.25, mean=2, sd=sd)
    result = run(station("exponential(4)", service), until=80_000, watch=["queue.count", "server.busy"])
    assert result.time_average("queue.count") == approx(exact.waiting, rel=0.12)
    assert result.tally("queue.wait").mean == approx(exact.wait, rel=0.12)
    assert result.time_average("server.busy") == approx(exact.utilisation, abs=0.018)


def test_three_servers_at_an_offered_load_of_2_4_against_a_simulation():
    model = load("mmck").with_settings(arrival_rate=2.4, servers=3, capacity=10**6)
    assert run(model, until=60_000, watch="Q").time_average("Q") == approx(2.58876, abs=0.35)


def test_littles_law_gives_whichever_is_missing():
    found = littles_law(rate=3, time=4), littles_law(number=12, time=4), littles_law(number=12, rate=3)
    assert found == (12, 3, 4)
    assert littles_law(rate=3, time=0) == 0


def test_littles_law_is_exact_for_a_run_that_ends_empty():
    result = run(load("mm1").with_streams(arrivals=Script([0.5] * 200, "never")))
    expected = littles_law(rate=200 / result.clock, time=result.tally("wait").mean)
    assert result.time_average("Q") == approx(expected)
    assert expected > 10


REWORK = {
    "arrival_rates": [1, 0.5],
    "service_rates": [4, 2],
    "routing": [[0, 1], [0.4, 0]],
    "servers": [1, 2],
}


def test_jackson_against_hand_working():
    # The flows solve a = 1 + 0.4 b and b = 0.5 + a. An M/M/2 at the load r holds 2 r / (1 - r^2).
    network, second = jackson(**REWORK), 2 * 0.625 / (1 - 0.625**2)
    assert [station.throughput for station in network.stations] == approx([2, 2.5])
    assert [station.in_system for station in network.stations] == approx([1, second])
    assert network[1:] == approx((1.5, 1 + second, (1 + second) / 1.5))


def test_jackson_against_a_simulation():
    parts = [
        Arrivals("north", gaps="exponential(1)", to="first"),
        Arrivals("south", gaps="exponential(2)", to="second"),
        Queue("first"),
        Process("cut", "exponential(1 / 4)"),
        Queue("second"),
        Process("check", "exponential(1 / 2)", places=2, to=["first", "exit"], split=[0.4, 0.6]),
        Exit(),
    ]
    inside = ["first.count + cut.count", "second.count + check.count"]
    result, network = run(Line("Rework", parts), until=15_000, watch=inside), jackson(**REWORK)
    assert [*map(result.time_average, inside)] == approx([s.in_system for s in network.stations], rel=0.1)
    assert result.tally("exit.time").mean == approx(network.time_in_system, rel=0.08)


def test_a_station_that_nobody_reaches_is_empty():
    network = jackson([1, 0], [2, 2], [[0, 0], [0, 1]])
    assert (network.in_system, network.stations[1].in_system) == approx((1, 0))
    assert isnan(network.stations[1].wait)


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: mg1(1, mean=1, sd=1), "load of 1, the queue grows"),
        (lambda: mg1(0.5, mean=1, sd=-1), "sd must be"),
        (lambda: mg1(0.5, mean="1", sd=1), "mean must be"),
        (lambda: mg1(inf, mean=1, sd=1), "arrival_rate must be"),
        (lambda: littles_law(number=1), "exactly two"),
        (lambda: littles_law(number=1, rate=1, time=1), "exactly two"),
        (lambda: littles_law(number=1, rate=0), "rate must be a finite number, more than 0"),
        (lambda: littles_law(rate=1, time=nan), "time must be"),
        (lambda: jackson([], [], []), "arrivals from outside"),
        (lambda: jackson(1, [2], [[0]]), "arrival_rates must be a list"),
        (
            lambda: jackson([1, 0], [2], [[0, 1], [0, 0]]),
            "service_rates must have an entry for each of the 2",
        ),
        (lambda: jackson([1, 0], [2, 2], [[0, 1], [0]]), r"routing\[1\] must have"),
        (lambda: jackson([1, 0], [2, 2], [[0.5, 0.6], [0, 0]]), "add up to 1.1"),
        (lambda: jackson([1, 0], [2, 2], [[0, 0.5], [0, 1]]), "station 1 can ever leave"),
        (lambda: jackson([0.3], [1], [[0.7]]), "Station 0: with a load of 1,"),
        (lambda: jackson([1], [0], [[0]]), "Station 0: its service rate"),
    ],
)
def test_what_has_no_answer_is_refused(attempt, words):
    with pytest.raises(ModelError, match=words):
        attempt()
