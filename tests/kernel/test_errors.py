"""An error's fields say what its message says, so that no program needs to read the message."""

import pickle

import pytest

from deskit import Arrivals, Exit, Line, ModelError, Process, SimulationError, run
from tests.helpers import graph, ticker


def failure_of(model, **options):
    with pytest.raises(SimulationError) as caught:
        run(model, steps=100, **options)
    return pickle.loads(pickle.dumps(caught.value))


@pytest.mark.parametrize(
    ("changes", "kind", "name"),
    [
        ("A[N] = 1", "subscript", "A"),
        ("X = 1 / (3 - N)", "arithmetic", ""),
        ("X = exponential(2 - N)", "variate", "exponential"),
        ("if N == 3: take(L)", "no such entry", "L"),
    ],
)
def test_a_failed_step(changes, kind, name):
    state = {"N": 0, "X": 0.0, "A": [0, 0, 0], "L": "fifo(v=int)"}
    error = failure_of(ticker(f"N += 1\n{changes}", state, delay=2))
    assert (error.kind, error.name, error.place) == (kind, name, "Vertex TICK")
    assert (error.time, error.step, error.event) == (4, 3, "TICK")
    assert str(error).startswith(f"Vertex TICK: {error.reason}. This happened")


def test_a_script_that_runs_out_in_a_line():
    parts = [Arrivals("door", gaps=2), Process("work", "exponential(1)"), Exit("out")]
    error = failure_of(Line("Short", parts, streams={"work": [1]}))
    assert (error.kind, error.name, error.place, error.time) == ("stream ran out", "work", "Process work", 4)


def test_an_invariant_and_a_watched_expression():
    model = ticker("N += 1", {"N": 0})
    error = failure_of(model.replace(invariants="N < 5"))
    assert (error.kind, error.name, error.time, error.step) == ("invariant", "N < 5", 4, 5)
    error = failure_of(model, watch="1 / (5 - N)")
    assert (error.kind, error.place, error.time, error.step) == ("arithmetic", "`1 / (5 - N)`", 4, 5)


def test_a_refused_model_keeps_its_innermost_place():
    with pytest.raises(ModelError, match="Cannot remove N: Vertex RUN") as caught:
        graph({"RUN": "N += 1"}, state={"N": 0}).remove_variable("N")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.kind, error.name, error.place, error.step) == ("unknown name", "N", "Vertex RUN", None)
