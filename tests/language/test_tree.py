"""What the typed tree says of a model, and the list of a refused model's problems."""

import pytest

from deskit import Arrivals, Edge, EventGraph, Exit, Line, ModelError, Process, Vertex
from deskit.language.tree import Draw
from tests.helpers import graph

STATE = {"N": 0, "K": 0, "X": 0.0, "A": [0, 0], "L": "fifo(v=int)"}


@pytest.mark.parametrize(
    ("changes", "reads", "writes", "bumps"),
    [
        ("N += K", {"K"}, set(), {"N"}),
        ("N = 1; K = N", set(), {"N", "K"}, set()),
        ("if X: N = 1\nK = N", {"X", "N"}, {"N", "K"}, set()),
        ("_t = K; A[_t] = take(L)", {"K", "L"}, {"A", "L"}, set()),
        ("X = random(stream='N')", {"the stream N"}, {"X", "the stream N"}, set()),
        ("tally('K', clock)", {"clock"}, set(), {"the tally K"}),
    ],
)
def test_effects(changes, reads, writes, bumps):
    effects = graph({"RUN": changes}, state=STATE).program.events["RUN"].effects
    assert (effects.reads, effects.writes, effects.bumps) == (reads, writes, bumps)


def test_a_node_has_its_type_and_its_position():
    event = graph({"RUN": "N += 1\nX = 2 * poisson(3)"}, state=STATE).program.events["RUN"]
    (draw,) = (node for node in event.walk() if isinstance(node, Draw))
    assert (draw.type, draw.source, draw.syntax.lineno, draw.syntax.col_offset) == (int, "poisson(3)", 2, 8)


def test_every_problem_is_listed_and_the_constructor_raises_the_first():
    parts = {
        "state": STATE,
        "vertices": [Vertex("A", "N += 1\n_t = 1 + typo"), Vertex("B", "N = 0.5")],
        "edges": [Edge("A", "B", delay="_t"), Edge("B", "A", delay="expo(1)", when="N >")],
        "watch": ["N", "Q"],
    }
    problems = EventGraph.problems("Wrong", **parts)
    assert [(problem.kind, problem.path) for problem in problems] == [
        ("unknown name", ("vertices", 0, "changes")),
        ("type", ("vertices", 1, "changes")),
        ("syntax", ("edges", 1, "when")),
        ("unknown name", ("edges", 1, "delay")),
        ("unknown name", ("watch", 1)),
    ]
    assert (problems[0].place, problems[0].span) == ("Vertex A", (2, 9, 2, 13))
    with pytest.raises(ModelError) as caught:
        EventGraph("Wrong", **parts)
    assert str(caught.value) == str(problems[0])
    assert EventGraph.problems("Right", vertices=[Vertex("A")]) == []


def test_a_line_lists_its_problems_too():
    problems = Line.problems("Wrong", [Arrivals(gaps="a"), Process("work", "b"), Exit()])
    assert [(problem.name, problem.path) for problem in problems] == [
        ("a", ("components", 0)),
        ("b", ("components", 1)),
    ]
