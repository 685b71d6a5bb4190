"""The limits that are cheap to reach are tested at their defaults, and the others lowered."""

import pytest

from deskit import Edge, ModelError, Simulation, SimulationError, limits, load, run
from deskit.kernel.stopping import StopRule
from tests.helpers import after, at_step, graph, snapshot, ticker


def test_a_zero_delay_cycle_is_named():
    edges = [Edge("RUN", "A", 3), Edge("A", "B"), Edge("B", "A")]
    with pytest.raises(SimulationError, match=r"stuck at 3 after 1,000,000 steps.*no delay: (A, B|B, A)\."):
        run(graph({"RUN": "", "A": "", "B": ""}, edges), until=10)


def test_a_run_with_no_stop_rule_asks_for_one():
    with pytest.raises(SimulationError, match=r"after 1,000,000 steps.*Give it a stop rule"):
        run(ticker())


def nested(depth):
    return graph({"A": "N += 1"}, [Edge("A", "A", "*", when=f"N <= {depth}")], {"N": 0})


def test_calls_can_nest_500_deep_whether_recorded_or_not():
    assert run(nested(500)).state["N"] == 501
    assert Simulation(nested(500)).step().changes[0].new == 501
    with pytest.raises(SimulationError, match=r"more than 500 deep.*A -> A"):
        run(nested(501))


def test_calls_in_one_step():
    edges = [Edge("A", "A", "*", when="_d < 25", args="_d + 1")] * 2
    with pytest.raises(SimulationError, match=r"pass 1,000,000 in one step.*A -> A"):
        run(graph({"A": ("_d = D", "D")}, edges, {"D": 0}, start=0))


def test_what_grows_without_end_is_named(monkeypatch):
    monkeypatch.setattr(limits, "PENDING_EVENTS", 100)
    monkeypatch.setattr(limits, "LIST_ENTRIES", 100)
    with pytest.raises(SimulationError, match=r"full at 100 events.*LATE is scheduled faster"):
        run(ticker().add_vertex("LATE").add_edge("TICK", "LATE", delay=1e9))
    with pytest.raises(SimulationError, match="the list L is full at 100"):
        run(ticker("put(L, 1)", {"L": "lifo(v=int)"}))


def test_streams():
    with pytest.raises(SimulationError, match=r"s\[10000\] is one stream too many"):
        run(ticker("_u = random(stream=('s', N)); N += 1", {"N": 0}))


def test_array_elements_are_counted_across_the_model():
    with pytest.raises(ModelError, match=r"Variable B: .*12,000,000 array elements"):
        graph({"RUN": ""}, state={"A": "integers(6000000)", "B": "reals(2000, 3000)"})


def test_the_ends_of_the_integers():
    assert after("N = 2 * N + 1; M = -N - 1", {"N": 2**62 - 1, "M": 0})["M"] == -(2**63)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1" + " " * 20_000 + "+ 1", "the limit is 20,000"),
        ("+".join("1" * 200), "nested too deeply"),
        ("+".join("1" * 9000), "nested too deeply"),
        ("(" * 5000 + "1" + ")" * 5000, "nested too deeply"),
        ("-" * 15_000 + "1", "nested too deeply"),
    ],
    ids=["long", "sum", "longer sum", "brackets", "signs"],
)
def test_expressions(text, message):
    with pytest.raises(ModelError, match=f"Vertex RUN: .*{message}"):
        after(f"N = {text}", {"N": 0})


def test_an_expression_just_inside_the_limit_runs():
    assert after("N = " + "+".join("1" * 145), {"N": 0})["N"] == 145


def test_a_file(tmp_path):
    (tmp_path / "big.toml").write_text("#" * 10_000_001)
    with pytest.raises(ModelError, match=r"big\.toml: .*larger than 10,000,000 bytes"):
        load(tmp_path / "big.toml")


def test_an_interrupt_inside_an_event_rests_on_the_last_whole_step(monkeypatch):
    simulation = Simulation(load("jobshop"))
    engine, interrupts = simulation._engine, [KeyboardInterrupt()]
    schedule = engine.schedule

    def interrupted(*args, **more):
        if engine.steps >= 700 and interrupts:
            raise interrupts.pop()
        schedule(*args, **more)

    monkeypatch.setattr(engine, "schedule", interrupted)
    with pytest.raises(KeyboardInterrupt):
        simulation._timeline.advance(StopRule(until=100))
    assert simulation.steps >= 700
    assert snapshot(simulation) == snapshot(at_step(load("jobshop"), simulation.steps))
