import pytest

from deskit import Edge, EventGraph, Stepper, check, library, load
from tests.helpers import click, graph, shown

WASH = load("carwash")
GRAPHS = [name for name in library.names() if isinstance(load(name), EventGraph)]


def kinds(model, **more):
    return [finding.kind for finding in check(model, **more).warnings]


@pytest.mark.parametrize("name", GRAPHS)
def test_the_library_gives_no_warnings(name):
    assert check(load(name)).warnings == ()


def test_an_unreachable_vertex_even_if_it_is_cancelled():
    model = WASH.add_vertex("DRY").add_edge("LEAVE", "DRY", cancel=True)
    assert "DRY can never occur" in str(check(model))


def test_an_unused_variable_is_a_warning_and_an_unused_setting_a_hint():
    findings = check(WASH.add_variable("SPARE").add_setting("price", 9))
    assert (
        ["SPARE" in f.message for f in findings.warnings]
        == ["price" in f.message for f in findings.hints]
        == [True]
    )


@pytest.mark.parametrize(
    ("when", "changes", "warned"), [("", "N += 1", True), ("N < 9", "", True), ("N < 9", "N += 1", False)]
)
def test_a_zero_delay_cycle_is_a_warning_only_if_nothing_can_end_it(when, changes, warned):
    findings = check(graph({"A": "", "B": changes}, [Edge("A", "B"), Edge("B", "A", when=when)], {"N": 0}))
    (finding,) = findings.warnings if warned else findings.hints
    assert "A -> B -> A" in finding.message or "B -> A -> B" in finding.message
    assert bool(findings.warnings) == warned


def fixed_times(priority):
    model = WASH.change_edge("ENTER", "ENTER", delay=4).change_edge("START", "LEAVE", delay=4, priority=4)
    return model.change_edge("LEAVE", "START", priority=priority)


def test_the_phantom_server_is_a_tie_and_a_priority_mends_it():
    (warning,) = check(fixed_times(5)).warnings
    assert warning.message.startswith("ENTER and START can be due at the same time with the same priority")
    assert kinds(fixed_times(1)) == []
    assert kinds(WASH.change_edge("LEAVE", "START", priority=5)) == []


@pytest.mark.parametrize(
    ("second", "changes", "expected"),
    [
        (Edge("RUN", "B", 2), "Y = X", ["tie"]),
        (Edge("RUN", "B", 3), "Y = X", []),
        (Edge("RUN", "B", 2, priority=1), "Y = X", []),
        (Edge("RUN", "B", 2, when="Y <= 0"), "Y = X", []),
        (Edge("RUN", "B", "exponential(2)"), "Y = X", []),
        (Edge("RUN", "B", "poisson(2)"), "Y = X", ["tie"]),
        (Edge("RUN", "B", 2), "X -= 2", []),
    ],
)
def test_ties_are_reported_only_where_they_can_happen_and_matter(second, changes, expected):
    model = graph(
        {"RUN": "", "A": "X += 1", "B": changes},
        [Edge("RUN", "A", 2, when="Y > 0"), second],
        {"X": 0, "Y": 1},
    )
    assert kinds(model) == expected


def test_condensing_past_a_more_urgent_event_is_doubted():
    model = graph(
        {"RUN": "", "A": "X = 1", "B": "Y = X"},
        [Edge("RUN", "A", priority=1), Edge("RUN", "B")],
        {"X": 0, "Y": 0},
    )
    assert (kinds(model), kinds(model, condensing="A"), kinds(model, condensing="B")) == (
        [],
        [],
        ["overtakes"],
    )


def test_the_tie_explorer_shows_the_other_order_and_changes_nothing():
    stepper = Stepper(fixed_times(5), at=3)
    before = shown(stepper)
    assert "Try the other order" in before["note"]
    frame = click(stepper, "explore")
    assert "ends the same either way" in frame["definition"]
    assert {**frame, "definition": ""} == before
    model = graph(
        {"RUN": "", "A": "X = 1", "B": "X = 2"}, [Edge("RUN", "A", 1), Edge("RUN", "B", 1)], {"X": 0}
    )
    table = click(Stepper(model.replace(invariants="X < 2"), at=1), "explore")["definition"]
    assert "A first, as the model has it if B went first events A, B B, A X 2 1 trouble ⚠" in table
