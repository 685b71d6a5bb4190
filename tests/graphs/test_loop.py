"""A long run's loop must do just what single steps do, to the last bit and to the words of an error."""

from contextlib import contextmanager
from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskit import Edge, Script, SimulationError, limits, load, run
from deskit.graphs.engine import GraphEngine
from deskit.kernel import driver
from deskit.kernel.driver import Driver
from deskit.kernel.engine import Engine, start
from deskit.kernel.statistics import TimeAverage
from deskit.kernel.stopping import StopRule
from deskit.language.loop import cache, large_heap
from tests import generated
from tests.helpers import graph, ticker

# Named after the loop's own variables, which they must not disturb.
MORE_STATE = {
    "time": 0.0, "heap": 0, "B": "integers(3, 2)", "E": "reals(2)",
    "F": "fifo(v=float)", "step": "lifo(v=int)", "G": "ranked(g=int, a=float, b=float)",
}  # fmt: skip
CHANGES = [
    *generated.CHANGES, "time = clock", "heap = N % 4", "B[K, N % 2] += 1", "B[1, heap] = K", "A[N] += 1",
    "B[K, poisson(0.1)] += N * N", "put(F, clock)", "if len(F): X = clock - take(F)", "put(step, N)",
    "P = take(step)", "_ = K; P = _", "if K == 1: N += 2\nelif K == 2: N -= 1\nelse: X = random()",
    "N = N * N + 1", "E[0] = X; P = stow(G, K, E, 'fifo')", "if count(step, v=N): P = take(step, v=N)",
]  # fmt: skip
CONDITIONS = [*generated.CONDITIONS, "fetch(G, K, E, 'last')", "E[0] > 0.5", "len(F) < 2"]
DELAYS = [*generated.DELAYS, 0, "uniform(1, 3)", "erlang(2, 1 + K)", "X - 0.1", "0.5 if K else 1", "random()"]
WATCH = ["N", "X", "A[1] + K", "clock - time", "len(F)", "sum(B)", "len(step) > 0", "E[0]", "1 / (N - 7)"]
RULES = [
    {}, {"until": 30}, {"until": 17.5}, {"vertex": "V1", "occurrence": 9}, {"condition": "N > 11"},
    {"condition": "clock > 20"},
]  # fmt: skip


@contextmanager
def single_steps():
    with patch.object(GraphEngine, "run_fast", Engine.run_fast):
        yield


@contextmanager
def fast_runs(longest=50):
    with patch.object(cache, "STEPS_FOR_A_LINE", 0), patch.object(driver, "LONGEST_FAST_RUN", longest):
        yield


def everything(model, watch=(), warmup=0.0, **rule):
    """All that a run leaves behind, as text so that nan equals nan."""
    engine = start(model, None, 0)
    engine.backend = "python"
    engine.warmup, paths = warmup, {text: TimeAverage(warmup) for text in watch}
    try:
        ending = Driver(engine, paths).finish(StopRule(**rule))
    except SimulationError as error:
        return str(error)
    draws = {key: stream.save() for key, stream in engine.streams.items()}
    counts = engine.steps, engine.steps_at_this_time, engine.occurrences, engine.future.tiebreak
    figures = [vars(each) for each in (*paths.values(), *engine.tallies.values())]
    return repr(
        (
            ending,
            engine.clock,
            counts,
            engine.state(),
            engine.future.in_order(),
            figures,
            draws,
        )
    )


def agreed(model, watch=(), longest=50, **rule):
    with single_steps():
        expected = everything(model, watch, **rule)
    with fast_runs(longest):
        assert everything(model, watch, **rule) == expected
        with patch.multiple(large_heap, LONG_LIST=2, INSTALMENT=2):
            assert everything(model, watch, **rule) == expected
    return expected


def single_steps_taken(model, **rule):
    with patch.object(GraphEngine, "step", autospec=True, side_effect=Engine.step) as step:
        return run(model, backend="python", **rule).steps, step.call_count


@settings(max_examples=200)
@given(
    generated.graphs(CHANGES, CONDITIONS, DELAYS, MORE_STATE),
    st.lists(st.sampled_from(WATCH), max_size=3),
    st.sampled_from([[], [], ["N < 25"], ["len(F) < 9", "clock < 40"]]),
    st.sampled_from([0.0, 0.0, 3.0, 7.3]),
    st.sampled_from(RULES),
)
def test_any_graph(model, watch, invariants, warmup, rule):
    agreed(model.replace(invariants=invariants), watch, warmup=warmup, steps=300, **rule)


@pytest.mark.parametrize(
    "name",
    [
        "breakdowns",
        "carwash",
        "jobshop",
        "jobshop_blocking",
        "jobshop_transient",
        "mm1",
        "reneging",
        "tandem",
    ],
)
def test_library_models_agree_and_take_nearly_all_their_steps_in_the_loop(name):
    model = load(name)
    assert agreed(model, model.watch, steps=3000, warmup=10.0).startswith("('steps'")
    steps, single = single_steps_taken(model, steps=60_000)
    assert steps == 60_000
    assert single < 6000


@pytest.mark.parametrize("invariants", [[], ["K < 130"], ["clock < 15"]])
@pytest.mark.parametrize("rule", [{}, {"until": 14}, {"until": 14.5}, {"steps": 333}])
def test_a_long_list_taken_in_instalments(rule, invariants):
    edges = [
        Edge("FILL", "FILL", 0.001, when="N < 200"),
        Edge("FILL", "DUE", "9 - clock + poisson(5)", priority="N % 3", args="N"),
        Edge("DUE", "DUE", "uniform(0, 3)", when="random() < 0.3", args="N"),
    ]
    vertices = {"FILL": "N += 1", "DUE": ("K += 1; X += N / K", "N")}
    model = graph(vertices, edges, {"N": 0, "K": 0, "X": 0.0}).replace(invariants=invariants)
    with patch.object(large_heap, "_in_instalments", wraps=large_heap._in_instalments) as used:
        agreed(model, ["X"], longest=400, **rule)
    assert used.called


def test_a_watched_tally():
    assert "nan" not in agreed(load("mm1"), ["count('wait')"], until=200, warmup=20.0)


def test_calls_keep_their_own_temporaries_and_see_conditions_decided_beforehand():
    edges = [Edge("A", "A", 1), Edge("A", "B", "*"), Edge("A", "C", when="N % 2 == 0", args="_t")]
    model = graph(
        {"A": "_t = N", "B": "_t = 100; N += 1", "C": ("T += M", "M")}, edges, dict.fromkeys("NMT", 0)
    )
    with fast_runs():
        assert run(model, until=99).state["T"] == sum(range(0, 100, 2))


def test_a_vertex_whose_calls_go_round_is_left_to_single_steps():
    edges = [Edge("A", "A", 1), Edge("A", "B", when="N % 50 == 0"), Edge("B", "B", "*", when="M % 3")]
    model = graph({"A": "N += 1", "B": "M += 1"}, edges, {"N": 0, "M": 0})
    assert "'M': 60" in agreed(model, ["M"], until=999.5)


@pytest.mark.parametrize(
    ("changes", "delay", "message"),
    [
        ("N += 1; A[3 - N // 9] = 1", 1, "there is no A[-1]"),
        ("N += 1; A[N // 9] = 1", 1, "there is no A[4]"),
        ("N += 1; B[0, N // 9] = 1", 1, "there is no B[0, 2]"),
        ("N += 1; M = 1 - N // 9; B[1, M] = 1", 1, "there is no B[1, -1]"),
        ("M = poisson(1, stream='s'); A[M] = 1", 1, "there is no A[-1]"),
        ("N = 2 * N + 1", 1, "N no longer fits"),
        ("N += 1", "20 - N", "the delay is -1"),
        ("N += 1", "1e307 * N", "must be finite"),
        ("N += 1", "exponential(20 - N)", "exponential(-1) needs"),
        ("N += 1; put(L, 1)\nif N > 20: take(L); take(L)", 1, "the list L is empty"),
    ],
)
def test_no_check_is_given_up(changes, delay, message):
    state = {"N": 0, "M": 0, "A": "integers(4)", "B": "integers(2, 2)", "L": "fifo(v=int)"}
    script = {"s": Script([0] * 30 + [-1])} if "stream" in changes else {}
    assert message in agreed(ticker(changes, state, delay, streams=script), steps=1000)


def test_a_negative_first_argument_reaches_a_subscript():
    edges = [Edge("RUN", "A"), Edge("A", "A", 1)]
    state = {"K": 0, "N": 0, "X": "integers(2)"}
    model = graph({"RUN": ("", "K"), "A": "N += 1\nif N > 9: X[K] = 1"}, edges, state, start=-1)
    assert "there is no X[-1]" in agreed(model, steps=100)


@pytest.mark.parametrize("limit", ["PENDING_EVENTS", "LIST_ENTRIES", "STEPS_AT_ONE_TIME", "STREAMS"])
def test_limits_are_met_at_the_same_step(limit, monkeypatch):
    monkeypatch.setattr(limits, limit, 1234)
    model = ticker(
        "put(L, 1); put(L, 2); N += 1; _u = random(stream=('s', N))", {"L": "fifo(v=int)", "N": 0}, 0
    )
    assert f"limits.{limit}" in agreed(model.add_vertex("LATE").add_edge("TICK", "LATE", delay=9), steps=5000)


def test_short_runs_write_no_loop_until_they_add_up():
    model = load("mm1")
    assert single_steps_taken(model, steps=100) == (100, 100)
    for _ in range(20):
        run(model, steps=100)
    assert single_steps_taken(model, steps=100) == (100, 2), "the first step and the last"


def test_the_loop_can_be_shown():
    assert "S[G] -= 1" in load("jobshop").python(loop=True)
