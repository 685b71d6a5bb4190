import re
import subprocess
import sys

import pytest

from deskit import Edge, EventGraph, ModelError, Vertex, load, run
from tests.helpers import events, graph

WASH = load("carwash")


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (
            lambda m: m.add_edge("ENTER", "STRT"),
            "Edge ENTER -> STRT: no vertex is named STRT. Did you mean START?",
        ),
        (
            lambda m: m.add_edge("RUN", "START", args=1),
            "Edge RUN -> START: START takes no arguments, but is given 1.",
        ),
        (lambda m: m.add_edge("RUN", "START", when="Q = 1"), "To compare two values, write ==."),
        (lambda m: m.add_edge("RUN", "START", 2, cancel=True), "takes no delay"),
        (lambda m: m.add_edge("RUN", "START", delay=lambda: 1), "a number, or an expression in quotes"),
        (lambda m: m.add_vertex("RUN"), "Two vertices are named RUN."),
        (lambda m: m.change_vertex("RUN", params="Q"), "takes its arguments from start="),
        (lambda m: m.change_edge("RUN", "ENTER", dealy=1), "Did you mean delay?"),
        (lambda m: m.remove_edge("RUN", "LEAVE"), "There is no edge RUN -> LEAVE. RUN leads to ENTER."),
        (lambda m: m.add_edge("RUN", "ENTER").remove_edge("RUN", "ENTER"), "Pick one with which="),
        (lambda m: m.add_variable("Q"), "already a variable"),
        (lambda m: m.add_variable("machines"), "already taken by a setting"),
        (lambda m: m.remove_variable("Q"), "Cannot remove Q: Vertex ENTER"),
        (lambda m: m.with_settings(machine=2), "Did you mean machines?"),
        (lambda m: m.with_settings(machines=1.5), "it is an integer, but 1.5 is a real"),
        (lambda m: m.replace(vertices=["RUN"]), "must be made with Vertex(...)"),
        (lambda m: m.replace(vertices=[], edges=[]), "at least one vertex"),
        (lambda m: m.replace(ties="random"), "fifo, lifo"),
        (lambda m: m.replace(invariants="Z > 0"), "Invariant `Z > 0`: no variable or setting is named Z"),
    ],
)
def test_mistakes_are_refused_by_name(edit, message):
    with pytest.raises(ModelError, match=re.escape(message)):
        edit(WASH)


def test_edits_return_new_models_and_can_be_undone():
    grown = WASH.add_variable("DONE").add_vertex(Vertex("PAY", "DONE += 1")).add_edge(Edge("LEAVE", "PAY"))
    result = run(grown, until=100)
    assert result.state["DONE"] == result.occurrences["LEAVE"] > 0
    assert grown.remove_vertex("PAY").remove_variable("DONE") == WASH == load("carwash")
    assert run(WASH.change_variable("Q", 4), steps=1).state["Q"] == 4


def test_renaming_a_vertex_takes_its_edges_along():
    renamed = WASH.change_vertex("ENTER", name="ARRIVE")
    assert events(renamed, steps=30) == [(t, e.replace("ENTER", "ARRIVE")) for t, e in events(WASH, steps=30)]


def test_which_picks_among_parallel_edges():
    doubled = WASH.add_edge("RUN", "ENTER", delay=2)
    assert doubled.remove_edge("RUN", "ENTER", which=1) == WASH


def test_a_model_cannot_be_changed_in_place():
    sizes = [1, 2]
    model = graph({"RUN": ""}, settings={"sizes": sizes})
    sizes.append(3)
    assert model.settings["sizes"] == (1, 2)
    with pytest.raises(AttributeError, match="changed copy"):
        model.name = "Other"
    with pytest.raises(AttributeError):
        WASH.edges[0].delay = 3
    with pytest.raises(TypeError):
        model.settings["sizes"] = 1


def test_zero_and_zero_point_zero_differ_but_a_setting_keeps_its_type():
    assert graph({"RUN": ""}, state={"X": 0}) != graph({"RUN": ""}, state={"X": 0.0})
    assert WASH.with_settings(mean_wash=5) == WASH


def test_english_reads_each_edge():
    assert "If S > 0, it schedules START with no delay, at priority 1." in WASH.english()
    assert "It always schedules LEAVE after exponential(mean_wash)." in WASH.english()


def test_a_description_or_a_name_cannot_become_code():
    hostile = "x\n    N = 9\r    N = 9\x0c'''\"\"\""
    name = "A'); N = 9 #"
    vertices = [Vertex("RUN", description=hostile), Vertex(name, "N += 1")]
    assert run(EventGraph("m", state={"N": 0}, vertices=vertices, edges=[Edge("RUN", name)])).state["N"] == 1


def test_the_engine_loads_nothing_heavy():
    program = "import sys, deskit; deskit.run(deskit.load('jobshop'), until=1); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "deskit.kernel.engine" in loaded
    assert not loaded & {"numpy", "pandas", "scipy", "matplotlib", "ipywidgets", "anywidget", "pygraphviz"}
