"""The job shop's rows come from a separate interpreter of the rules."""

import re

import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from deskit import Edge, ModelError, SimulationError, check, equivalent, load, run
from deskit.kernel.engine import start
from deskit.kernel.perturbation import Perturbation
from tests.generated import graphs
from tests.helpers import events, graph

SHOP = load("jobshop")
SEEN = ["OUTPUT", "Q", "S"]
ZERO_DELAY = [(edge.source, edge.target) for edge in SHOP.edges if edge.is_immediate]
HARMLESS = [pair for pair in ZERO_DELAY if pair != ("FINSH", "NEXTG")]


def preempted(model, pairs):
    for pair in pairs:
        model = model.preempt(*pair)
    return model


ALL_TEN = preempted(SHOP, ZERO_DELAY)
SWAPPED = ALL_TEN.remove_edge("FINSH", "NEXTG").add_edge(ALL_TEN.edge("FINSH", "NEXTG"))
TASK_KEPT = SWAPPED.change_vertex("FINSH", changes="S[G] += 1; _next = TASK + 1").change_edge(
    "FINSH", "NEXTG", args="_next"
)
GROUP_KEPT = ALL_TEN.change_vertex("FINSH", changes="S[G] += 1; TASK += 1; _freed = G").change_edge(
    "FINSH", "NEXTQ", args="_freed"
)


@pytest.mark.parametrize("pairs", [*([pair] for pair in HARMLESS), HARMLESS], ids=str)
def test_nine_of_the_ten_zero_delays_can_be_preempted(pairs):
    assert len(HARMLESS) == 9
    model = preempted(SHOP, pairs)
    assert equivalent(SHOP, model, SEEN, seeds=2).outcome == "alike"
    assert check(model).warnings == ()


@pytest.mark.parametrize(
    ("model", "variable"),
    [(SHOP.preempt("FINSH", "NEXTG"), "G"), (ALL_TEN, "G"), (SWAPPED, "TASK")],
    ids=["one", "ten", "swapped"],
)
def test_a_call_that_overwrites_a_variable_is_different_and_is_warned_of(model, variable):
    verdict = equivalent(SHOP, model, SEEN)
    assert (verdict.outcome, bool(verdict)) == ("different", False)
    assert verdict.cause != "draws"
    (warning,) = check(model).warnings
    assert f"passes on the new {variable}," in warning.message


def test_all_ten_drive_s_and_q_negative():
    for name in "SQ":
        assert run(ALL_TEN, until=100, condition=f"min({name}) < 0").stopped == "condition"


def test_keeping_the_next_task_is_right_until_times_tie():
    verdict = equivalent(SHOP, TASK_KEPT, SEEN)
    assert (verdict.outcome, bool(verdict)) == ("alike unless times tie", False)
    assert 0.72 < verdict.steps_saved < 0.78
    assert equivalent(SHOP, TASK_KEPT, SEEN, ties=False)
    assert check(TASK_KEPT).warnings == ()


def test_keeping_the_freed_group_is_right_but_looks_wrong_on_one_service_stream():
    assert equivalent(SHOP, GROUP_KEPT, SEEN, ties=False)
    one_stream = (
        m.change_edge("START", "FINSH", delay="erlang(2, 2 * MTIME[TASK], stream='s')")
        for m in (SHOP, GROUP_KEPT)
    )
    verdict = equivalent(*one_stream, SEEN)
    assert (verdict.outcome, verdict.cause) == ("different", "draws")


@pytest.mark.parametrize(("ties", "goes_negative"), [("fifo", True), ("lifo", False)])
def test_rounded_delays_make_a_phantom_machine_only_under_fifo(ties, goes_negative):
    engine, least = start(SHOP.replace(ties=ties), 1, 0, Perturbation(grid=0.25)), 0
    idle = engine.observer("min(S)")
    for _ in range(20_000):
        engine.step()
        assert engine.clock % 0.25 == 0
        least = min(least, idle())
    assert (least < 0) == goes_negative


def test_the_car_wash_in_two_vertices_and_run():
    wash = load("carwash").with_settings(machines=2, mean_wash=9)
    condensed = wash.condense("START")
    assert [vertex.name for vertex in condensed.vertices] == ["RUN", "ENTER", "LEAVE"]
    assert events(condensed, until=500) == [event for event in events(wash, until=500) if event[1] != "START"]
    assert equivalent(wash, condensed, ["Q", "S"])


@pytest.mark.parametrize("order", ["LEAVE JOINQ START NEXTQ NEXTG", "NEXTQ NEXTG START JOINQ LEAVE", "NEXTG"])
def test_the_job_shop_can_be_condensed(order):
    model = SHOP
    for vertex in order.split():
        model = model.condense(vertex)
    assert len(model.vertices) == 9 - len(order.split())
    assert not any(edge.preempts for edge in model.edges)
    assert equivalent(SHOP, model, SEEN, seeds=2, ties=False)


def test_condensing_keeps_arguments_temporaries_and_other_edges_as_they_were():
    vertices = {"RUN": "X = 1; Y = 2; _t = 5", "SWAP": ("_t = X * 10; Z = _t + Y", "X, Y"), "LATE": ("", "W")}
    edges = [Edge("RUN", "SWAP", args="Y, X"), Edge("RUN", "LATE", "X + _t", when="X == 1", args="Y")]
    model = graph(vertices, edges, dict.fromkeys("XYZW", 0)).condense("SWAP")
    assert (dict(run(model).state), run(model).clock) == ({"X": 2, "Y": 1, "Z": 21, "W": 2}, 6)


@pytest.mark.parametrize(
    ("name", "vertex", "reason"),
    [
        ("carwash", "LEAVE", "the edge START -> LEAVE has a delay"),
        ("carwash", "RUN", "it starts the run"),
        ("jobshop", "INPUT", "a cycle of its own"),
    ],
)
def test_refusals(name, vertex, reason):
    with pytest.raises(ModelError, match=f"Cannot condense {vertex}: .*{re.escape(reason)}"):
        load(name).condense(vertex)


def test_a_cancelled_vertex_and_a_timed_edge_are_refused():
    with pytest.raises(ModelError, match="the edge LEAVE -> START cancels it"):
        load("carwash").add_edge("LEAVE", "START", cancel=True).condense("START")
    with pytest.raises(ModelError, match="Only a zero delay"):
        SHOP.preempt("START", "FINSH")


@st.composite
def condensable(draw):
    """A generated graph, in which one vertex is reached only without delay, and ties are scarce."""
    model = draw(graphs())
    vertex, edges = draw(st.sampled_from(model.vertices[1:])).name, []
    for edge in model.edges:
        if edge.target == vertex and edge.source != vertex and not edge.cancel:
            edges.append(
                edge if edge.preempts else edge.replace(delay=0, priority=draw(st.sampled_from([0, 0, 5])))
            )
        elif edge.target != vertex:
            is_timed = not (edge.cancel or edge.preempts) and (
                edge.source == edge.target or draw(st.integers(0, 3))
            )
            edges.append(edge.replace(delay="exponential(2 + K)") if is_timed else edge)
    return model.replace(edges=edges, generator=None, watch=["N", "K", "P", "X", "sum(A)", "len(L)"]), vertex


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(condensable())
def test_condensing_keeps_behaviour_wherever_the_checker_has_no_doubt(case):
    model, vertex = case
    try:
        doubts = [
            finding
            for finding in check(model, vertex).warnings
            if finding.kind not in ("unused", "unreachable")
        ]
        trial = run(model, steps=300, watch=[])
        assume(not doubts and trial.occurrences[vertex] and trial.clock > 0)
    except (ModelError, SimulationError):
        assume(False)
    until = trial.clock * 0.99
    verdict = equivalent(model, model.condense(vertex), list(model.state), until, seeds=1, ties=False)
    assert verdict, f"{verdict}\n{model.condense(vertex)}"
