import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskit import Edge, ModelError, SimulationError, run
from tests.helpers import after, graph

STATE = {"N": 0, "X": 0.0, "A": [1, 2, 3], "L": "fifo(job=int, due=float)"}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("7 // 2 + -7 // 2", -1), ("-7 % 3", 2), ("(2 > 1) + (2 > 3)", 1), ("1 < 2 < 2", 0), ("not 0", 1),
        ("int(-2.7)", -2), ("floor(-2.5) + ceil(2.5)", 0), ("abs(-3)", 3), ("round(2.6)", 3), ("len(A)", 3),
        ("sum(A) + max(A) - min(A)", 8), ("max(1, 5, 2)", 5), ("A[A[0]]", 2), ("4 if N else 6", 6),
    ],
)  # fmt: skip
def test_integer_expressions(text, value):
    result = after(f"N = {text}", STATE)["N"]
    assert (result, type(result)) == (value, int)


@pytest.mark.parametrize(
    ("text", "value"), [("6 / 3", 2), ("2 ** -1", 0.5), ("-2 ** 2", -4), ("3", 3), ("sqrt(9)", 3)]
)
def test_real_expressions(text, value):
    result = after(f"X = {text}", STATE)["X"]
    assert (result, type(result)) == (value, float)


expressions = st.recursive(
    st.sampled_from(["0", "1", "3", "2.5", "N", "X"]),
    lambda inner: st.one_of(
        st.builds(
            "({} {} {})".format,
            inner,
            st.sampled_from(["+", "-", "*", "/", "//", "%", "<", "==", "and", "or"]),
            inner,
        ),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("({} {})".format, st.sampled_from(["-", "not"]), inner),
    ),
    max_leaves=10,
)


@given(expressions)
def test_translation_agrees_with_python(text):
    try:
        expected = eval(text, {"N": -7, "X": 0.75})
    except ZeroDivisionError:
        with pytest.raises(SimulationError, match="division by zero"):
            after(f"Y = {text}", {"N": -7, "X": 0.75, "Y": 0.0})
    else:
        assert after(f"Y = {text}", {"N": -7, "X": 0.75, "Y": 0.0})["Y"] == expected


def test_if_elif_else():
    changes = "if N == 0:\n    X = 1\nelif N == 1:\n    X = 2\nelse:\n    X = 3"
    assert [after(changes, {"N": n, "X": 0})["X"] for n in range(3)] == [1, 2, 3]


@pytest.mark.parametrize(("order", "jobs"), [("fifo", [1, 2, 3]), ("lifo", [3, 2, 1]), ("ranked", [2, 1, 3])])
def test_lists_and_equal_ranks(order, jobs):
    changes = "put(L, 5, 1); put(L, 4, 2); put(L, rank=5, job=3);" + "".join(
        f"_r, A[{i}] = take(L);" for i in range(3)
    )
    assert after(changes, {"A": [0, 0, 0], "L": f"{order}(rank=float, job=int)"})["A"] == jobs


def test_lists_can_be_searched():
    state = after(
        "put(L, 1, 2); put(L, 2, 9); put(L, 2, 4); _j, X = take(L, job=2); N = count(L, job=2) + len(L)",
        STATE,
    )
    assert (state["X"], state["N"], state["L"]) == (9, 3, [(1, 2), (2, 4)])


def test_data_is_read_in_order_or_by_position():
    assert after("A[0] = read(D); A[1] = D[2]; A[2] = read(D)", STATE, data={"D": [7, 8, 9]})["A"] == [
        7,
        9,
        8,
    ]


def test_a_subscript_with_a_draw_is_evaluated_once():
    assert after("A[read(D)] *= 10", STATE, data={"D": [0, 1]})["A"] == [10, 2, 3]


def test_settings_size_arrays():
    model = graph({"RUN": ""}, state={"A": "reals(2, n + 1)"}, settings={"n": 1})
    assert run(model.with_settings(n=2)).state["A"] == [[0.0] * 3] * 2


def test_a_models_names_cannot_hide_the_kernels():
    state = {"sim": 0, "streams": 0.0, "note": 0, "checked": 0, "arg1": 0, "to_sim": 0}
    vertices = {
        "RUN": "sim = 2; streams = random(); checked = sim * 3",
        "sim": ("to_sim = note", "note"),
        "if": "",
    }
    edges = [Edge("RUN", "sim", when="sim > 1", args="checked"), Edge("sim", "if")]
    assert run(graph(vertices, edges, state)).state["to_sim"] == 6


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("N = 0.5", "starting it at 0.0, or drop the fraction with int(...)"),
        ("N /= 2", "N is an integer"),
        ("N = 2 ** 2", "N is an integer"),
        ("n += 1", "Did you mean N?"),
        ("X = exponentail(1)", "Did you mean exponential?"),
        ("X = uniform(1)", "write uniform(low, high)"),
        ("N++", "write `Q += 1`"),
        ("N == 1", "To assign, write one ="),
        ("N = A[X]", "a subscript must be an integer"),
        ("N = A", "Pick one"),
        ("clock = 3", "give an edge a delay"),
        ("k = 3", "k is constant"),
        ("if N: _t = 1\nN = _t", "may have no value"),
        ("N = 2 ^ 3", "write **"),
        ("N = 9223372036854775808", "64 bits"),
        ("import os", "not a state change"),
        ("while 1: N += 1", "not a state change"),
        ("N = __import__('os')", "no function named __import__"),
        ("N = N.real", "not part of the expression language"),
        ("N = (lambda: 1)()", "cannot be called"),
        ("N = sum([i for i in A])", "must be an array's name"),
        ("N = (X := 1)", "not part of the expression language"),
        ("N = 'a'", "not part of the expression language"),
        ("N = 1j", "not part of the expression language"),
    ],
)
def test_refused_when_built(changes, message):
    with pytest.raises(ModelError, match=f"^Vertex RUN: .*{re.escape(message)}"):
        graph({"RUN": changes}, state=STATE, settings={"k": 1})


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("N = A[N - 1]", "there is no A[-1]"),
        ("A[3] = 1", "A runs from A[0] to A[2]"),
        ("X = (-8) ** 0.5", "not a real number"),
        ("X = log(0)", "not a real number"),
        ("X = exp(1000)", "too large"),
        ("N, X = take(L)", "the list L is empty"),
        ("N = read(D); N = read(D)", "all 1 numbers of D have been read"),
        ("X = exponential(-1)", "exponential(-1) needs"),
        ("N = 4611686018427387904; N *= 2", "N no longer fits"),
    ],
)
def test_refused_when_run(changes, message):
    with pytest.raises(SimulationError, match=f"^Vertex RUN: .*{re.escape(message)}"):
        after(changes, STATE, data={"D": [1]})
