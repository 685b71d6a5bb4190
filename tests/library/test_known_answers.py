"""Answers from textbooks, formulas, and a separate interpreter that reproduces SIGMA's own traces."""

import pytest
from pytest import approx

from deskit import Edge, Script, Simulation, SimulationError, load, read_data, run
from tests.helpers import after, at_step, events, graph, names, snapshot, ticker

SIGMA_SHOP = load("jobshop").replace(generator="sigma", seed=12345)


def scripted_queue(gaps, services):
    return load("mm1").with_streams(arrivals=Script(gaps, then="never"), service=services)


def test_job_shop_until_100():
    result = run(SIGMA_SHOP, until=100)
    assert (result.steps, result.state["OUTPUT"], result.state["Q"][:5]) == (6435, 336, [1, 7, 1, 10, 0])


def test_job_shop_for_a_year():
    result = run(SIGMA_SHOP, until=2920, watch=[])
    assert (result.steps, result.state["OUTPUT"]) == (227_775, 11_531)


def test_the_ring_of_50_overwrites_a_waiting_job():
    result = run(SIGMA_SHOP, condition="max(Q) > 50")
    assert (round(result.clock, 3), result.state["Q"][1]) == (503.966, 51)
    assert result.state["LAST"] == result.state["FIRST"][1]


def test_job_shop_has_the_shape_and_loads_of_the_original():
    shop = load("jobshop")
    assert (len(shop.vertices), len(shop.edges), shop.ties, shop.settings["ring_size"]) == (9, 12, "lifo", 50)
    table = at_step(shop, 16).state
    work = [0.0] * 6
    for task, share in enumerate([0.3] * 5 + [0.5] * 4 + [0.2] * 6):
        work[table["ROUTE"][task]] += 4 * share * 2 * table["MTIME"][task]
    loads = [hours / machines for hours, machines in zip(work, shop.settings["machines"], strict=False)]
    assert loads == approx([0.96, 0.99, 0.725, 0.9733, 0.80], abs=5e-5)


def test_job_shop_data_is_network_dat(shared):
    assert list(load("jobshop").data["NETWORK"]) == read_data(shared / "sources" / "NETWORK.DAT")


def test_transient_job_shop_moves_as_the_resident_one_does():
    watch = [f"{name}[{group}]" for name in "QS" for group in range(5)] + ["OUTPUT"]
    resident = run(load("jobshop").with_settings(ring_size=500), until=200, seed=4, watch=watch)
    transient = run(load("jobshop_transient"), until=200, seed=4, watch=watch)
    assert [row[1:] for row in resident.rows()][16:] == [row[1:] for row in transient.rows()][1:]


def test_rossettis_hand_trace():
    model = scripted_queue([3, 8, 2, 1, 3, 2, 2, 6], [4, 4, 4, 3, 2, 4, 3, 2])
    assert [time for time, event in events(model) if event == "LEAVE"] == [7, 15, 19, 22, 24, 28, 31, 33]
    result = run(model, until=31)
    assert result.time_average("Q") == approx(28 / 31)
    assert result.time_average("1 - S") == approx(24 / 31)


def test_bankss_checkout():
    gaps = [0, 8, 6, 1, 8, 3, 8, 7, 2, 3, 1, 1, 5, 6, 3, 8, 1, 2, 4, 5]
    model = scripted_queue(gaps, [4, 1, 4, 3, 2, 4, 5, 4, 5, 3, 3, 5, 4, 1, 5, 4, 3, 3, 2, 3])
    result, trace = run(model), events(model)
    times = {name: [time for time, event in trace if event == name] for name in ("ENTER", "START")}
    assert result.tally("wait").total == 56
    assert sum(start > arrival for arrival, start in zip(*times.values(), strict=True)) == 13
    assert result.clock == 86
    assert result.time_average("Q + 1 - S") * 86 == approx(124)
    assert result.time_average("S") * 86 == approx(18)


def test_laws_generator():
    draws = after(
        "U[0] = random(); U[1] = random(); U[2] = random()",
        {"U": "reals(3)"},
        generator="law",
        seed=1973272912,
    )
    assert [round(u, 7) for u in draws["U"]] == [0.4005279, 0.6135854, 0.4335970]


def test_laws_mm1_to_the_digit():
    model = load("mm1").with_settings(arrival_rate=1, service_rate=2).replace(generator="law")
    result = run(model, seed=1973272912, vertex="START", occurrence=1000)
    figures = result.tally("wait").mean, result.time_average("Q"), result.time_average("1 - S"), result.clock
    assert [round(figure, 3) for figure in figures] == [0.430, 0.418, 0.460, 1027.915]


def test_mm1_at_load_nine_tenths():
    # The mean over a time T has a standard deviation of about 185 / sqrt(T): 0.29 here.
    assert run(load("mm1"), until=400_000, watch="Q").time_average("Q") == approx(8.1, abs=0.9)


@pytest.mark.parametrize("idle", [[], [Edge("RUN", "NOTHING", delay=1)]])
def test_tied_events_run_in_the_order_scheduled(idle):
    edges = [Edge("RUN", name, delay=1) for name in "ABCDEF"]
    model = graph(dict.fromkeys(["RUN", "NOTHING", *"ABCDEF"], ""), edges[:3] + idle + edges[3:])
    assert names(model).replace("NOTHING ", "") == "RUN A B C D E F"


@pytest.mark.parametrize(("delay", "written"), [(-2, "-2"), ("inf - inf", "nan"), ("inf", "inf")])
def test_a_bad_delay_names_the_edge_and_leaves_the_clock(delay, written):
    edges = [Edge("RUN", "A", delay=12), Edge("A", "B"), Edge("B", "A", delay=delay)]
    simulation = at_step(graph({"RUN": "", "A": "", "B": ""}, edges), 2)
    with pytest.raises(SimulationError, match=f"Edge B -> A: the delay is {written},.* at time 12,"):
        simulation.step()
    assert simulation.clock == 12


def test_an_arrival_at_the_very_end_is_in_service():
    model = load("mm1").with_streams(arrivals=Script([1], "repeat"), service=Script([1], "repeat"))
    result = run(model, until=24)
    assert (result.occurrences["ENTER"], result.occurrences["LEAVE"], result.state["S"]) == (24, 23, 0)


def test_time_average_with_and_without_warm_up():
    model = graph({"RUN": "", "JUMP": "Q = 2"}, [Edge("RUN", "JUMP", delay=1)], {"Q": 0})
    assert run(model, until=10).time_average("Q") == approx(1.8)
    assert run(model, until=10, warmup=5).time_average("Q") == approx(2.0)


def test_utilisation_when_the_number_of_servers_changes():
    model = ticker(
        "BUSY = busy[N]; OPEN = servers[N]; N += 1",
        {"BUSY": 0, "OPEN": 0, "N": 0},
        delay="lasts[N - 1]",
        settings={"busy": [2, 1, 0, 1, 0], "servers": [2, 2, 2, 1, 1], "lasts": [1, 2, 7, 4, 99]},
    )
    result = run(model, until=15)
    assert result.time_average("BUSY") / result.time_average("OPEN") == approx(8 / 25)


def test_a_second_server_leaves_the_arrivals_alone():
    one, two = (events(load("carwash").with_settings(machines=n), until=300) for n in (1, 2))
    assert one != two
    assert [e for e in one if e[1] == "ENTER"] == [e for e in two if e[1] == "ENTER"]


def test_reset_and_back_repeat_the_trace():
    simulation = Simulation(load("carwash"))
    first = [(simulation.step(), snapshot(simulation)) for _ in range(5)]
    simulation.goto(0)
    assert [(simulation.step(), snapshot(simulation)) for _ in range(5)] == first
    simulation.back()
    assert (simulation.step(), snapshot(simulation)) == first[-1]


def test_a_cancel_with_nothing_pending_spares_a_later_event():
    edges = [Edge("RUN", "A", cancel=True), Edge("RUN", "A", delay=1)]
    assert names(graph({"RUN": "", "A": ""}, edges)) == "RUN A"
