"""Beginners' slips: those that leave a model valid get a warning, and the others say what to write."""

import math
import pickle
import random
import re
import warnings

import pytest

from deskit import (
    Arrivals,
    Bag,
    Edge,
    EventGraph,
    Exit,
    Line,
    ModelError,
    Path,
    Process,
    Queue,
    Vertex,
    check,
    library,
    load,
    run,
)  # fmt: skip
from deskit.kernel.errors import ModelWarning
from tests.helpers import graph

pytestmark = pytest.mark.filterwarnings("error::deskit.kernel.errors.ModelWarning")

STATE = {"Q": 0, "S": 1, "T": 0.0, "A": [0, 0], "MEAN": [2.0, 3.0], "L": "fifo(v=int)"}
DRAWN = random.Random(1).uniform(3, 8)


def model_with(changes="", **edge):
    return graph(
        {"ENTER": changes, "START": ""}, [Edge("ENTER", "START", **edge)], STATE, settings={"mean": 2.0}
    )


@pytest.mark.parametrize(
    ("parts", "kind", "advice"),
    [
        ({"delay": "S > 0"}, "condition as delay", "when='S > 0'"),
        ({"delay": "S and Q == 0"}, "condition as delay", "when="),
        ({"delay": "not S"}, "condition as delay", "when="),
        ({"when": "exponential(5)"}, "delay as condition", "delay="),
        ({"changes": "Q =+ 1"}, "sign after =", "`Q += 1`"),
        ({"changes": "S = 1\nif S: A[Q] =- 2"}, "sign after =", "`A[Q] -= 2`"),
        ({"changes": "T=+mean * 2"}, "sign after =", "`T += mean * 2`"),
        ({"changes": "Q =-1"}, "sign after =", "`Q -= 1`"),
        ({"delay": "exp(mean)"}, "exp for exponential", "exponential(mean)"),
        ({"delay": "1 + exp(1 / mean)"}, "exp for exponential", "exponential(1 / mean)"),
        ({"delay": "exp(MEAN[Q])"}, "exp for exponential", "exponential(MEAN[Q])"),
        ({"changes": "_t = exp(4)", "delay": "_t"}, "exp for exponential", "exponential(4)"),
        ({"delay": DRAWN}, "drawn once", "in quotes"),
        ({"delay": f"{DRAWN}"}, "drawn once", "in quotes"),
    ],
)
def test_a_slip_is_told_when_built_and_by_check_and_the_model_still_runs(parts, kind, advice):
    with pytest.warns(ModelWarning, match=re.escape(advice)) as told:
        model = model_with(**parts)
    assert (kind, str(told[0].message)) == check(model).warnings[0]
    assert len(told) == 1
    assert run(model).occurrences["START"] == 1


@pytest.mark.parametrize(
    "parts",
    [
        *(
            {"changes": text}
            for text in ("Q = -1", "Q=-1", "Q = +1", "Q += 1", "Q = Q ==-1", "Q = 1  # Q =+ 1")
        ),
        *(
            {"delay": d}
            for d in (1 / 3, 60 / 7, 1 / 0.9, 0.1 + 0.2, math.pi / 2, math.sqrt(2), math.log(2), math.e)
        ),
        *({"delay": d} for d in ("2 * (S > 0)", "1 if S > 0 else 2", "Q or 1", "exp(normal(0, 1))", 2.71828)),
        *(
            {"delay": d}
            for d in ("5 * exp(-0.1 * Q)", "exp(0.1 * Q)", "exp(clock / 9)", "exponential(exp(mean))")
        ),
        {"changes": "T = normal(0, 1)", "delay": "exp(T)"},
        {"when": "random() < 0.3"},
    ],
)
def test_no_false_alarm(parts):
    assert {finding.kind for finding in check(model_with(**parts)).warnings} <= {"unused"}


def test_nearly_every_number_that_python_draws_is_noticed():
    draw = random.Random(2)
    with warnings.catch_warnings(record=True, action="always") as told:
        for _ in range(100):
            model_with(delay=draw.expovariate(0.2))
    assert len(told) >= 95


def test_the_library_has_none():
    assert all(not check(load(name)).warnings for name in library.names())


def test_a_copy_warns_only_of_a_new_slip():
    with pytest.warns(ModelWarning):
        model = model_with("Q =+ 1")
    pickle.loads(pickle.dumps(model.with_settings(mean=3).change_vertex("ENTER", name="COME")))
    with pytest.warns(ModelWarning, match="exponential") as told:
        model.change_edge("ENTER", "START", delay="exp(mean)")
    assert len(told) == 1


def test_slips_in_a_line():
    parts = [Arrivals(gaps=DRAWN), Process("wash", "exp(4)", changes="n =+ 1"), Exit()]
    with pytest.warns(ModelWarning):
        line = Line("Wash", parts, attributes={"n": 0})
    kinds = [finding.kind for finding in check(line).warnings]
    assert kinds == ["drawn once", "exp for exponential", "sign after =", "overload"]


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: Edge("A", "B", condition="S > 0"), "no argument named condition. Did you mean when?"),
        (lambda: model_with().change_edge("ENTER", "START", time=3), "Did you mean delay?"),
        (lambda: Edge("A", "B", 1, delay=2), "delay twice"),
        (lambda: Edge("A"), "needs target"),
        (lambda: Path("p"), "needs time. Write Path(name, time)"),
        (lambda: Path("times.csv"), "in place of pathlib's"),
        (lambda: Bag("a", 3, places=2), "Did you mean capacity?"),
        (lambda: Process("a", 3, capacity=2), "Did you mean places?"),
        (lambda: Arrivals("a", "exponential(3)"), "by name: gaps="),
        (lambda: EventGraph("a", vertexes=[]), "Did you mean vertices?"),
    ],
)
def test_a_wrong_call_is_explained_and_is_still_a_type_error(call, advice):
    with pytest.raises(ModelError, match=re.escape(advice)) as caught:
        call()
    assert isinstance(caught.value, TypeError)


@pytest.mark.parametrize(
    ("call", "advice"),
    [
        (lambda: Vertex("START", "Q -= 1", "S -= 1"), "all the changes in one string"),
        (lambda: Vertex("START", "Q -= 1", ["put(L, 1)"]), "all the changes in one string"),
        (lambda: model_with(delay="np.random.exponential(5)"), "Write exponential(5)."),
        (lambda: model_with(delay="random.expovariate(2)"), "Write exponential(1 / 2)"),
        (lambda: model_with(delay="random.gauss(5, 1)"), "Did you mean normal?"),
        (lambda: model_with(delay="random.triangular(1, 9, 2)"), "Write triangular(low, mode, high)."),
        (lambda: model_with(delay="math.pi"), "write pi."),
        (lambda: model_with(delay="exp(3, stream='s')"), "write exponential(mean)"),
        (lambda: model_with("L.append(Q)"), "Write put(L, Q)."),
        (lambda: model_with("Q += 1\n  S -= 1"), "line 2, `S -= 1`: unexpected indent. Indent the lines"),
        (lambda: model_with("if Q:\nS -= 1"), "line 2, `S -= 1`: expected an indented block"),
        (
            lambda: Line("a", [Arrivals(gaps=1), Queue(split="random"), Exit()]),
            "'shortest', a list of prob",
        ),
        (
            lambda: run(Line("a", [Arrivals(gaps=1), Exit()]), watch="road.count"),
            "no component is named road.",
        ),
    ],
)
def test_a_refusal_says_what_to_write(call, advice):
    with pytest.raises(ModelError, match=re.escape(advice)):
        call()
