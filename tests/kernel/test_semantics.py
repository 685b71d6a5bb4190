"""The rules of docs/semantics.md. Every expected value is traced by hand."""

import math

import pytest
from pytest import approx

from deskit import Edge, ModelError, Simulation, SimulationError, load, run
from tests.helpers import after, at_step, events, graph, names, snapshot, ticker

ABC = dict.fromkeys(["RUN", *"ABC"], "")


def test_order_is_time_then_priority_then_tie_rule():
    edges = [
        Edge("RUN", "A", 1),
        Edge("RUN", "B", 1),
        Edge("RUN", "C", 1, priority=4),
        Edge("RUN", "C", 2, priority=0),
    ]
    assert names(graph(ABC, edges)) == "RUN C A B C"
    assert names(graph(ABC, edges, ties="lifo")) == "RUN C B A C"


def test_times_tie_only_when_equal():
    edges = [Edge("RUN", "A", "0.1 + 0.2", priority=1), Edge("RUN", "B", 0.3)]
    assert names(graph(ABC, edges)) == "RUN B A"


def test_the_list_holds_only_the_models_events():
    future = at_step(graph(ABC, [Edge("RUN", "B", 2, priority=3), Edge("RUN", "A", 1)]), 1).future
    assert [(e.time, e.event, e.priority, e.args) for e in future] == [(1, "A", 5, ()), (2, "B", 3, ())]


def test_the_first_vertex_takes_its_arguments_from_the_settings():
    model = graph(
        {"RUN": ("", "A[1], X")}, state={"A": [0, 0], "X": 0.0}, settings={"n": 3}, start="n, n / 2"
    )
    assert dict(run(model).state) == {"A": [0, 3], "X": 1.5}
    assert run(model.with_settings({"A[1]": 8})).state["A"] == [0, 8]


def test_arguments_are_frozen_and_parameters_persist():
    edges = [Edge("RUN", "B", 2, args="X"), Edge("RUN", "A", 1)]
    model = graph({"RUN": "X = 1", "A": "X = 7", "B": ("Y = X * 10", "X")}, edges, {"X": 0, "Y": 0})
    assert dict(run(model).state) == {"X": 1, "Y": 10}


def test_each_change_sees_the_last():
    assert dict(after("X = 2; Y = X * 3; X += Y", {"X": 0, "Y": 0})) == {"X": 8, "Y": 6}


def test_a_call_runs_inside_the_step_after_all_conditions_are_decided():
    edges = [
        Edge("RUN", "A", "*"),
        Edge("RUN", "B", delay="X", when="X == 0", args="X"),
        Edge("RUN", "C", when="X > 0"),
    ]
    model = graph({**ABC, "A": "X = 4", "B": ("", "Y")}, edges, {"X": 0, "Y": 0})
    result = run(model)
    assert events(model) == [(0, "RUN"), (4, "B")]
    assert (result.state["Y"], result.occurrences["A"]) == (4, 1)
    assert run(model, vertex="A").steps == 1


def test_a_call_cannot_touch_the_callers_temporaries():
    edges = [Edge("RUN", "A", "*"), Edge("RUN", "B", delay="_t")]
    assert events(graph({**ABC, "RUN": "_t = 3", "A": "_t = 9"}, edges))[-1] == (3, "B")


def test_an_edge_evaluates_arguments_then_delay_then_priority_and_only_if_true():
    draw = "random(stream='s')"
    edges = [
        Edge("RUN", "A", draw, when="1 > 2", args=[draw]),
        Edge("RUN", "A", draw, priority=draw, args=[draw]),
    ]
    model = graph({"RUN": "", "A": ("", "X")}, edges, {"X": 0.0}, streams={"s": [1, 2, 3]})
    (pending,) = at_step(model, 1).future
    assert (pending.args, pending.time, pending.priority) == ((1,), 2, 3)


@pytest.mark.parametrize(
    ("args", "cancel", "left"),
    [
        ((), True, [2, 3, 4]),
        (7, True, [1, 3, 4]),
        (7, "all", [1, 3]),
        ((), "all", []),
        (9, True, [1, 2, 3, 4]),
    ],
)
def test_cancelling(args, cancel, left):
    edges = [Edge("RUN", "A", time, args=key) for time, key in [(4, 7), (3, 6), (2, 7), (1, 6)]]
    model = graph({"RUN": "", "A": ("", "X")}, [*edges, Edge("RUN", "A", args=args, cancel=cancel)], {"X": 0})
    assert [pending.time for pending in at_step(model, 1).future] == left


def test_a_failed_step_changes_nothing():
    changes = "N += 1; A[0] = N; put(L, read(D)); X = random(); tally('t', N); X = 1 / (3 - N)"
    state = {"N": 0, "X": 0.0, "A": [0], "L": "fifo(v=int)"}
    simulation = at_step(ticker(changes, state, data={"D": [5, 6, 7]}), 2)
    before, streams = snapshot(simulation), simulation._engine.streams["random()"].save()
    for _ in range(2):
        with pytest.raises(
            SimulationError, match=r"Vertex TICK: division by zero, in `X = 1 / \(3 - N\)`.*N = 3"
        ):
            simulation.step()
        assert snapshot(simulation) == before
    assert simulation._engine.streams["random()"].save() == streams
    assert simulation._engine.tallies["t"].count == 2
    simulation.back()
    assert simulation.state["L"] == [(5,)]


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ({"until": 3}, (4, 3, "until")),
        ({"until": 3.5}, (4, 3.5, "until")),
        ({"until": 0}, (1, 0, "until")),
        ({"steps": 2}, (2, 1, "steps")),
        ({"steps": 0}, (0, 0, "steps")),
        ({"vertex": "TICK", "occurrence": 3}, (3, 2, "vertex")),
        ({"condition": "N == 5", "until": 99}, (5, 4, "condition")),
    ],
)
def test_stop_rules(rule, expected):
    result = run(ticker("N += 1", {"N": 0}), **rule)
    assert (result.steps, result.clock, result.stopped) == expected


def test_an_empty_list_stops_the_run_but_not_the_averages():
    model = graph({"RUN": "Q = 4", "A": "Q = 1"}, [Edge("RUN", "A", 2)], {"Q": 0})
    result = run(model, until=8)
    assert (result.stopped, result.clock, result.time_average("Q")) == ("empty", 8, approx(14 / 8))
    assert (run(model).clock, Simulation(model).back()) == (2, None)
    assert at_step(model, 99).step() is None


def test_the_state_before_the_first_step_is_not_part_of_the_path():
    path = run(ticker("Q = 3", {"Q": 0}), until=2).statistics("Q")
    assert (path.min, path.max, path.final) == (3, 3, 3)


def test_tallies_count_observations_after_the_warm_up():
    model = ticker("tally('t', clock)")
    tally = run(model, until=4).tally("t")
    assert (tally.count, tally.mean, tally.min, tally.max, tally.std) == (5, 2, 0, 4, approx(math.sqrt(2.5)))
    assert run(model, until=4, warmup=3).tally("t").mean == 3.5
    assert run(model, condition="count('t') == 3").clock == 2


def test_a_trace_has_the_state_after_each_step():
    table = run(ticker("N += 2", {"N": 0}), steps=2).trace()
    assert table.to_dict("list") == {"step": [1, 2], "time": [0, 1], "event": ["TICK"] * 2, "N": [2, 4]}


def test_a_broken_invariant_raises_and_its_step_stands():
    simulation = at_step(ticker("N += 1", {"N": 0}, invariants="N < 3"), 2)
    with pytest.raises(SimulationError, match=r"N < 3 is broken at time 2, after step 3 \(N = 3\)"):
        simulation.step()
    assert simulation.state["N"] == 3
    simulation.back()
    assert simulation.state["N"] == 2


def test_a_state_that_was_read_is_left_alone_by_later_steps():
    simulation = at_step(load("jobshop"), 1)
    state = simulation.state
    simulation.goto(200)
    assert state["S"] == [3, 2, 4, 3, 1, 0]


def test_history_takes_bounded_memory():
    simulation = at_step(ticker(), 200_000)
    assert len(simulation._timeline._checkpoints) <= 128


@pytest.mark.parametrize(
    "arguments",
    [{"until": -1}, {"until": math.nan}, {"until": "9"}, {"steps": 1.5}, {"seed": -1}, {"vertex": "TOCK"},
     {"watch": "Z"}, {"watch": "random()"}, {"until": 1, "warmup": 2}, {"occurrence": 2}],
)  # fmt: skip
def test_a_bad_request_is_refused(arguments):
    with pytest.raises(ModelError):
        run(ticker(), **{"steps": 3, **arguments})
