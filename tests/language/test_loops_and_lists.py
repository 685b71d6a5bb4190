"""Loops, argmin and argmax, arrays of lists, the last entry, integer variates and tallies with an index."""

import re

import pytest

from deskit import (
    Arrivals,
    Edge,
    Exit,
    Inversion,
    Line,
    ModelError,
    Process,
    Simulation,
    SimulationError,
    Stepper,
    check,
    equivalent,
    limits,
    replicate,
    run,
)  # fmt: skip
from tests.graphs.test_loop import agreed
from tests.helpers import after, click, graph, shown, ticker
from tests.reference import corpus
from tests.reference.test_reference import CHANGES, agree

STATE = {"N": 0, "X": 0.0, "A": [4, 1, 7, 1, 7], "M": "integers(2, 2)", "L": "fifo(3, v=int)"}


@pytest.mark.parametrize(
    ("changes", "n"),
    [
        ("for _i in range(len(A)): N += A[_i]", 20),
        ("for _i in range(4, 0, -2): N = 10 * N + _i", 42),
        ("for _i in range(0): N = 1", 0),
        ("for _i in range(5):\n    if A[_i] == 7: break\nN = _i", 2),
        ("for _i in range(5):\n    if A[_i] == 1: continue\n    N += 1", 3),
        ("for _i in range(3):\n    for _j in range(9):\n        if _j > _i: break\n        N += 1", 6),
        ("for _i in range(10 * 1000000000):\n    N += 1\n    if N == 5: break", 5),
        ("N = 10 * argmin(A) + argmax(A)", 12),
        ("N = randint(3, 3)", 3),
        ("N = argmin([3, X, 0])", 1),
        (
            "put(L[1], 5); put(L[1], 6); put(L[2], 7); N = 100 * take_last(L[1]) + 10 * len(L[1]) + len(L)",
            613,
        ),
        ("put(L[0], 5); put(L[0], 6); N = 10 * peek_last(L[0]) + count(L[0], v=5)", 61),
        (
            "N = bernoulli(1) + bernoulli(0) + binomial(9, 1) + binomial(0, 0.5) + geometric(1)",
            11,
        ),
    ],
)
def test_values(changes, n):
    assert after(changes, STATE)["N"] == n


@pytest.mark.parametrize(("order", "left"), [("fifo", [2, 1]), ("lifo", [3, 1]), ("ranked", [1, 2])])
def test_the_last_entry_is_the_one_that_would_be_taken_last(order, left):
    changes = "put(L, 2, 0); put(L, 1, 0); put(L, 3, 0); put(L, 0, 1); take_last(L, b=0); take(L, b=1)"
    entries = after(changes, {"L": f"{order}(a=int, b=int)"})["L"]
    assert [a for a, _ in entries] == left


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("for i in range(3): N += 1", "Write _i for i"),
        ("for _a in A: N += _a", "range(len(A))"),
        ("for _i in range(X): N += 1", "must be an integer"),
        ("for _i in range(N): _t = 1\nN = _t", "_t may have no value"),
        ("for _i in range(N): pass\nN = _i", "_i may have no value"),
        ("_i = 0.5\nfor _i in range(3): pass", "already a real"),
        ("break", "inside a `for` loop"),
        ("N = argmin(M)", "one subscript"),
        ("N = argmin(L)", "holds lists"),
        ("put(L, 1)", "Pick one, as in L[0]"),
        ("N = L[0]", "write len(L[0])"),
        ("L[0] = 1", "cannot be assigned"),
        ("N = binomial(2.5, 0.5)", "n must be an integer"),
        ("tally(f'wait{N}', 1)", "('wait', K)"),
        ("tally(('wait', X), 1)", "index must be an integer"),
    ],
)
def test_refused_when_built(changes, message):
    with pytest.raises(ModelError, match=re.escape(message)):
        graph({"RUN": changes}, state=STATE)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("for _i in range(1000001): A[0] += 1", "more than 1,000,000 times in one step"),
        ("for _i in range(1, 5, N): pass", "a step of 0"),
        ("put(L[3], 1)", "there is no L[3]"),
        ("take_last(L[1])", "the list L[1] is empty"),
        ("N = geometric(0)", "geometric(0) needs"),
        ("N = bernoulli(30)", "a probability from 0 to 1"),
        ("N = randint(6, 1)", "low <= high"),
        ("for _i in range(2000): tally(('t', _i), 1)", "limits.TALLIES"),
    ],
)
def test_refused_when_run(changes, message):
    with pytest.raises(SimulationError, match=f"^Vertex RUN: .*{re.escape(message)}"):
        after(changes, STATE)


@pytest.mark.parametrize(("limit", "step"), [("LOOP_PASSES_IN_ONE_STEP", 50), ("LIST_ENTRIES", 10)])
def test_a_long_run_meets_a_limit_at_the_same_step(limit, step, monkeypatch):
    monkeypatch.setattr(limits, limit, 99)
    changes = "N += 1\nfor _i in range(N):\n  for _j in range(9): put(L[0], 1); put(L[0], 2); break"
    assert re.search(f"limits.{limit}.* in step {step} ", agreed(ticker(changes, STATE), steps=500))


NEW_STATE = {**corpus.STATE, "C": "fifo(3, v=int)", "R": "ranked(2, 2, v=float)"}
NEW_CHANGES = [
    *CHANGES[:6], "K = argmin(A)", "K = argmax([N, X, 3])", "put(C[K], N)", "put(R[K % 2, N % 2], X)",
    "if len(C[K]): P = take_last(C[K])", "if len(C[1]) > 1: put(C[0], take(C[1]))", "tally(('w', K), X)",
    "if len(R[1, 0]): X = take_last(R[1, 0])", "tally('w', N)", "for _i in range(K + 1): A[_i] += poisson(1)",
    "for _i in range(2, -1, -1):\n    if A[_i] > N: break\n    put(C[_i], _i)\nP = _i",
]  # fmt: skip


@pytest.mark.parametrize("seed", range(25))
def test_generated_graphs_agree_in_every_way_of_running(seed):
    model = corpus.generated_graph(seed, NEW_CHANGES, NEW_STATE).replace(streams={})
    agree(model, 100)
    agreed(model, ["len(C[1])", "argmin(A)"], steps=200, warmup=2.0)
    simulation = Simulation(model)
    for _ in range(30):
        simulation.step()
    simulation.goto(20)
    assert simulation.state == run(model, steps=20).state


def test_the_stepper_tells_a_loop_in_brief():
    changes = (
        "_sum = 0\nfor _i in range(999):\n    _sum += _i; N += 1\n    if _i == 3: break\nput(L[2], _sum)"
    )
    told = " ".join(shown(Stepper(graph({"RUN": changes}, state=STATE), at=1)).values())
    assert "for _i in range(999) goes round 4 times, and breaks at _i = 3. _sum is 6. N goes 0 → 4." in told
    assert "(6) is put on L[2]." in told
    loop = (
        Simulation(graph({"RUN": "for _i in range(50): put(L[0], _i)"}, state=STATE)).step().story.effects[0]
    )
    assert (loop.passes, len(loop.effects) + loop.untold, loop.broke_at) == (50, 50, None)


def test_condensing_and_the_checker_see_into_a_loop():
    vertices = {"RUN": "_i = 7", "SUM": "for _i in range(5): N += A[_i]", "LATE": ("", "X")}
    model = graph(vertices, [Edge("RUN", "SUM"), Edge("RUN", "LATE", 1, args="N + _i")], STATE)
    assert run(model.condense("SUM")).state == {**run(model).state, "N": 20, "X": 7}
    assert "overwritten" in [finding.kind for finding in check(model.preempt("RUN", "SUM")).warnings]


CLASSES = ticker("N += 1; tally(('wait', 2 - N % 3), N)", {"N": 0})


def test_a_tally_with_an_index():
    result = run(CLASSES, until=5, watch="count('wait[0]')")
    assert list(result.tallies) == ["wait", "wait[0]", "wait[1]", "wait[2]"]
    assert [result.values(name) for name in result.tallies] == [[1, 2, 3, 4, 5, 6], [2, 5], [1, 4], [3, 6]]
    assert (result.statistics("count('wait[0]')").final, result.tally("wait[9]").count) == (2, 0)
    assert run(CLASSES, until=5, warmup=2).tally("wait[1]").total == 4
    assert list(replicate(CLASSES, 2, until=5, tally=["wait[1]"])["wait[1]"]) == [2.5, 2.5]
    swapped = CLASSES.change_vertex("TICK", changes="N += 1; tally(('wait', N % 3), N)")
    assert not equivalent(CLASSES, swapped, until=9)


def test_a_line_can_use_them_too():
    changes = "for _i in range(number): size += _i\ntally(('size', number % 2), size)"
    line = Line(
        "Sizes",
        [Arrivals(gaps=1, limit=4), Process("work", 0.5, changes=changes), Exit()],
        attributes={"size": 0},
    )
    assert (run(line).values("size[0]"), run(line).values("size[1]")) == ([1, 6], [0, 3])


@pytest.mark.parametrize("size", [3, 20])
def test_the_stepper_shows_each_list_of_an_array(size):
    model = ticker("put(L[N % 2], 70 + N); N += 1", {"N": 0, "L": f"fifo({size}, v=int)"})
    stepper = Stepper(model, at=3)
    assert "[0] 1 → 2 entries (70) (72)" in shown(stepper)["state"]
    assert "place v 1 71" in " ".join(click(stepper, "open", key="L[1]").values())
    assert "L[2] 0 entries" in " ".join(click(stepper, "open", key="L").values())
    assert "L = lists of [2, 1, 0" in repr(stepper)
    click(stepper, "why_value", key="L[1]")
    assert stepper.steps == 2


def test_a_steps_record_holds_what_its_loop_came_to():
    changes = "A[0] = 5\nfor _i in range(9): A[_i % 2] += 1; N += 2; put(L[1], _i)\nN += 1"
    step = Simulation(graph({"RUN": changes}, state=STATE)).step()
    told = {change.label: (change.old, change.new) for change in step.changes}
    assert told == {"A[0]": (4, 10), "A[1]": (1, 5), "L[1]": (0, 9), "N": (0, 19)}


@pytest.mark.parametrize("variate", ["randint(1.5, 6)", "binomial(2.5, 0.3)", "binomial(1000000, 0.5)"])
def test_the_inversion_picture_refuses_what_it_cannot_draw(variate):
    with pytest.raises(ModelError, match=r"must be an integer|n up to"):
        Inversion(variate)
