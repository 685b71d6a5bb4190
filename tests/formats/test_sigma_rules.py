"""The rules that SIGMA's models keep and deskit's own do not. On seed 12345 RND is 0.0966 and then 0.8340."""

import math

import pytest

import deskit
from deskit import Simulation, load, run, save
from deskit.kernel.errors import ModelWarning
from tests.graphs.test_loop import agreed
from tests.sigma_files import SAMPLES, edge, write_mod

FIRST, SECOND, THIRD = (12345 * 16807**n % (2**31 - 1) / (2**31 - 1) for n in (1, 2, 3))
VARIABLES = {"X": "REAL", "N": "INTEGER", "V": "INTEGER 3"}


def imported(folder, vertices, edges, traced=""):
    return load(
        write_mod(folder, VARIABLES, vertices, edges, {"Random Number Seed": 12345, "Trace Vars": traced})
    )


def test_the_delay_is_drawn_before_the_attributes_in_every_copy(tmp_path):
    model = imported(tmp_path, {"A": "", "B": ("", "X")}, [edge("A", "B", delay="RND", args="RND")])
    save(model, tmp_path / "saved.toml")
    stored = load(SAMPLES.parent / "format-2" / "dialect.toml")
    for copy in (model, load(tmp_path / "saved.toml"), eval(model.source(), vars(deskit).copy()), stored):
        result = run(copy, steps=2)
        assert (result.clock, result.state["X"]) == (FIRST, SECOND)
        assert Simulation(copy).step().scheduled[0][::4] == (FIRST, (SECOND,))
    own = run(model.replace(dialect="deskit"), steps=2)
    assert (own.clock, own.state["X"]) == (SECOND, FIRST)


def test_a_spare_attribute_is_drawn_after_the_delay_and_the_others(tmp_path):
    with pytest.warns(ModelWarning, match="not passed"):
        model = imported(tmp_path, {"A": "", "B": "X=RND"}, [edge("A", "B", delay="RND", args="RND")])
    result = run(model, steps=2)
    assert (result.clock, result.state["X"]) == (FIRST, THIRD)


def test_the_order_holds_in_a_long_run_and_after_condensing(tmp_path):
    edges = [edge("A", "A", delay="RND", args="RND"), edge("A", "B")]
    with pytest.warns(ModelWarning, match="initial value"):
        model = imported(tmp_path, {"A": ("", "X"), "B": "N=N+10*RND"}, edges)
    agreed(model, ["X"], steps=500)
    assert run(model.condense("B"), until=50).state == run(model, until=50).state


@pytest.mark.parametrize(("condition", "holds"), [("N>0&(RND<0.5)", False), ("N==0|RND>0.5", True)])
def test_both_sides_are_worked_out(tmp_path, condition, holds):
    edges = [edge("A", "B", when=condition), edge("A", "C", delay=1)]
    result = run(imported(tmp_path, {"A": "", "B": "", "C": "X=RND"}, edges))
    assert (result.state["X"], result.occurrences["B"]) == (SECOND, holds)


def test_a_traced_element_out_of_range_loses_nothing_else(tmp_path):
    model = imported(tmp_path, {"A": "N=MOD{N+1;4}, V[0]=7"}, [edge("A", "A", delay=1)], traced="V[N], N")
    with pytest.warns(ModelWarning, match=r"`V\[N\]` is shown as nan"):
        result = run(model, until=2000)
        rows = list(result.rows())
    assert (result.steps, result.time_average("N")) == (2001, 1.5)
    assert [math.isnan(row[3]) or row[3] for row in rows[:4]] == [0, 0, True, 7]
