import re

import pytest

from deskit import Arrivals, Edge, Exit, Line, ModelError, Process, Queue, SimulationError, equivalent, load
from tests.helpers import click, graph, shown, ticker

WASH, COUNTER = load("carwash"), load("counter")


def test_the_earliest_divergence_is_reported():
    slower = COUNTER.with_settings({"services[2]": 3})
    verdict = equivalent(COUNTER, slower, ["Q", "S"], seeds=[7])
    found = verdict.divergence
    assert (found.seed, found.time, found.variable, found.values, found.steps) == (
        7,
        13.5,
        "S",
        (1, 0),
        (9, 9),
    )
    assert "at time 13.5, S is 1 in the first model and 0 in the second" in str(verdict)


def test_the_earliest_is_taken_over_all_the_seeds():
    wrong = WASH.change_edge("LEAVE", "START", when="Q > 1")
    each = [equivalent(WASH, wrong, "Q", seeds=[seed]).divergence.time for seed in (4, 3, 2)]
    assert equivalent(WASH, wrong, "Q", seeds=[4, 3, 2]).divergence.time == each[1] < min(each[0], each[2])


def test_alike_says_how_much_was_tried_and_claims_no_proof():
    verdict = equivalent(ticker("N += 1", {"N": 0}), ticker("N = N + 1", {"N": 0}), "N", until=9, seeds=3)
    assert verdict
    assert verdict.steps == (30, 30)
    assert "not a proof" in str(verdict)
    with pytest.raises(ModelError, match="nothing to open"):
        verdict.open()


def test_times_are_compared_within_a_tolerance():
    a, b, c = (ticker("N += 1", {"N": 0}, delay) for delay in ("0.1 + 0.2", 0.3, 0.300001))
    assert equivalent(a, b, ["N", "clock"])
    assert not equivalent(a, c, "N")


def test_a_model_that_ends_is_compared_with_one_that_goes_on():
    once = graph({"TICK": "N += 1"}, state={"N": 0})
    assert equivalent(once, ticker("N += 1", {"N": 0}, 50), "N").divergence.time == 50


def test_draws_are_told_apart_from_logic():
    renamed = WASH.change_edge("START", "LEAVE", delay="exponential(mean_wash, stream='wash')")
    verdict = equivalent(WASH, renamed)
    assert verdict.cause == "draws"
    assert "Only the second draws from wash" in " ".join(str(verdict).split())
    assert equivalent(WASH, renamed, streams={"service": "wash"})
    assert equivalent(WASH, renamed.with_settings(mean_wash=6)).cause == "logic"
    assert equivalent(WASH, renamed.change_edge("LEAVE", "START", when="Q > 1")).cause == "logic"


def test_an_event_graph_against_a_line():
    def line(room):
        parts = [
            Arrivals(gaps="exponential(1 / 0.9)"),
            Queue(capacity=room),
            Process(time="exponential(1)"),
            Exit(),
        ]
        return Line("Queue", parts)

    names = {"observe": {"Q": "queue.count", "LOST": "arrivals.lost"}, "streams": {"service": "process"}}
    assert equivalent(load("mmck"), line(4), seeds=2, **names)
    assert equivalent(load("mmck"), line(5), seeds=2, **names).cause == "logic"


@pytest.mark.parametrize(
    ("candidate", "cause"),
    [
        (WASH.change_vertex("LEAVE", changes="S += 1 // 0"), "Vertex LEAVE: division by zero"),
        (WASH.add_vertex("SPIN").add_edge("LEAVE", "SPIN").add_edge("SPIN", "SPIN"), "a loop through SPIN"),
        (
            WASH.add_vertex("SPIN").add_edge("LEAVE", "SPIN").add_edge("SPIN", "SPIN", 1e-7),
            "a loop through SPIN",
        ),
        (WASH.add_edge("LEAVE", "LEAVE", "*"), "LEAVE -> LEAVE"),
    ],
)
def test_a_candidate_that_crashes_or_loops_is_different(candidate, cause):
    verdict = equivalent(WASH, candidate, seeds=2)
    assert (verdict.outcome, verdict.cause) == ("different", "error")
    assert cause in verdict.divergence.failure
    assert "fails" in repr(verdict.open())


def test_two_broken_models_are_not_alike():
    broken = WASH.change_vertex("LEAVE", changes="S += 1 // 0")
    with pytest.raises(SimulationError, match="Both models fail"):
        equivalent(broken, broken)


def test_a_name_that_one_model_lacks_is_refused():
    with pytest.raises(ModelError, match=r"In the second model: .*no variable or setting is named IN"):
        equivalent(COUNTER, WASH, "IN")


def test_side_by_side_steps_in_lock_and_back():
    condensed = COUNTER.condense("START").change_edge("LEAVE", "LEAVE", delay=1)
    view = equivalent(COUNTER, condensed, ["Q", "S"]).open()
    assert view._pair.steps == (7, 5)
    assert "They agree now" in shown(view)["observed"]
    assert "Q is 1 on the left and 0 on the right, and the instant is over" in click(view, "step")["observed"]
    click(view, "reset")
    forward = [view._pair.steps]
    for _ in range(7):
        click(view, "step")
        forward.append(view._pair.steps)
    assert forward == [(0, 0), (1, 1), (2, 2), (3, 2), (4, 3), (5, 4), (6, 5), (7, 5)]
    for expected in reversed(forward[:-1]):
        click(view, "back")
        assert view._pair.steps == expected
    click(view, "difference")
    assert "Step 4 changed IN" in click(view, "why_value", key="IN", side="1")["explanation 1"]
    assert view._pair.steps == (5, 4)


def test_side_by_side_shows_the_rounded_run():
    late = graph(
        {"RUN": "", "A": "X = 1", "B": "X = 2"},
        [Edge("RUN", "A", "uniform(4, 4.1)"), Edge("RUN", "B", 4.2)],
        {"X": 0},
    )
    verdict = equivalent(late, late.replace(ties="lifo"), "X")
    assert verdict.outcome == "alike unless times tie"
    view = verdict.open()
    assert "X is 2 on the left and 1 on the right, and" in click(view, "instant")["observed"]


def mutants(model):
    """Off by one, a dropped condition, a swapped argument, and a dropped edge."""
    for edge in model.edges:
        ends, label = (edge.source, edge.target), f"{model.name}: {edge.label}"
        yield f"{label} dropped", model.remove_edge(*ends) if "stream" not in str(edge.delay) else None
        if edge.when:
            yield f"{label} unconditional", model.change_edge(*ends, when="")
        for match in re.finditer(r"[<>]=?", edge.when):
            other = match[0][0] if len(match[0]) == 2 else f"{match[0]}="
            when = edge.when[: match.start()] + other + edge.when[match.end() :]
            yield f"{label} if {when}", model.change_edge(*ends, when=when)
        if len(edge.args) == 2:
            yield f"{label} swapped", model.change_edge(*ends, args=edge.args[::-1])
    for vertex in model.vertices:
        for match in re.finditer(r"(?<=[+-]= )1", vertex.changes):
            changes = f"{vertex.changes[: match.start()]}2{vertex.changes[match.end() :]}"
            yield (
                f"{model.name}: {vertex.name} does {changes}",
                model.change_vertex(vertex.name, changes=changes),
            )


OBSERVED = {
    "carwash": ["Q", "S"],
    "mmck": ["Q", "S", "LOST", "OUT"],
    "tandem": ["B", "S", "BLOCKED", "OUT"],
    "breakdowns": ["Q", "BUSY", "UP", "OUT"],
    "jobshop": ["Q", "S", "OUTPUT"],
}
HARMLESS = {
    # At G = 5 the job also leaves, and S[5] is 0, so this edge is still false.
    "Job shop: NEXTG -> START if G <= MAXG and S[G] > 0",
}


def test_systematic_mutations_are_caught_or_harmless():
    tried, survivors = 0, set()
    for name, observe in OBSERVED.items():
        for label, mutant in mutants(load(name)):
            if mutant:
                tried += 1
                if equivalent(load(name), mutant, observe, seeds=2, ties=False):
                    survivors.add(label)
    assert tried >= 90
    assert survivors == HARMLESS
