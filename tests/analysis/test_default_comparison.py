"""What `equivalent` compares when it is not told, and that a tie's other orders are judged alike."""

import pytest

from deskit import Arrivals, Edge, Exit, Line, ModelError, Path, Process, Queue, equivalent, load
from deskit.analysis.equivalence.observing import differences, first_difference
from deskit.analysis.equivalence.other_orders import endings
from deskit.kernel.engine import start
from tests.helpers import graph, ticker

SHOP, MM1 = load("jobshop"), load("mm1")
BRIEFLY = {"seeds": 1, "until": 40}


def said(verdict):
    return " ".join(str(verdict).split())


def shop_floor(travel=3, share=0.9, order="fifo", size="1 + number % 3", source=None):
    parts = [
        Arrivals(**(source or {"gaps": "exponential(1)"}), changes=f"size = {size}"),
        Queue(**({} if order == "fifo" else {"order": order})),
        Process(time="exponential(0.9)"),
        Path("belt", travel, to=["good", "bad"], split=[share, 1 - share]),
        Exit("good"),
        Exit("bad"),
    ]
    return Line("Floor", parts, attributes={"size": 0})


def waiting(value):
    return MM1.change_vertex(
        "START", changes=f"Q -= 1; S -= 1; _since = take(ARRIVED); tally('wait', {value})"
    )


AT_ONCE = {"times": [0, 0, 0, 0]}
CHANGES = [
    (SHOP, SHOP.change_vertex("LEAVE", changes="OUTPUT += 2"), "OUTPUT"),
    (SHOP, SHOP.change_vertex("LEAVE", changes="OUTPUT = 1"), "OUTPUT"),
    (SHOP, SHOP.change_vertex("LEAVE", changes=""), "OUTPUT"),
    (MM1, waiting("2 * (clock - _since)"), "the total of the tally wait"),
    (MM1, MM1.change_variable("ARRIVED", "lifo(time=float)"), "ARRIVED[0, 0]"),
    (shop_floor(), shop_floor(travel=300), "belt.count"),
    (shop_floor(), shop_floor(share=0.5), "good.count"),
    (shop_floor(), shop_floor(order="lifo"), "the total of the tally queue.wait"),
    (shop_floor(source=AT_ONCE), shop_floor(source=AT_ONCE, order="lifo"), "the order of leaving"),
    (shop_floor(), shop_floor(size=1), "the size of those leaving"),
    (ticker("LAST = clock", {"LAST": 0.0}), ticker("LAST = -clock", {"LAST": 0.0}), "LAST"),
    (ticker("tally('x', 1); tally('x', 3)"), ticker("tally('x', 2); tally('x', 2)"),
     "the least value of the tally x"),
    (ticker("tally('x', 0)"), ticker("tally('x', 0); tally('x', 0)"), "the count of the tally x"),
]  # fmt: skip


@pytest.mark.parametrize(("first", "second", "label"), CHANGES)
def test_a_change_that_a_user_could_see_is_found_from_either_side(first, second, label):
    for pair in ((first, second), (second, first)):
        verdict = equivalent(*pair, **BRIEFLY)
        assert (verdict.outcome, verdict.divergence.variable) == ("different", label)


def test_a_model_is_like_itself_and_like_another_spelling():
    assert equivalent(shop_floor(), shop_floor(size="number % 3 + 1"), **BRIEFLY)
    assert equivalent(MM1, waiting("-_since + clock"), **BRIEFLY)
    assert equivalent(ticker("tally('x', 1); tally('x', 3)"), ticker("tally('x', 3); tally('x', 1)"), until=5)


def test_parameters_and_working_variables_are_left_out_and_named():
    quick = SHOP.change_vertex("FINSH", changes="S[G] += 1; TASK += 1; _freed = G")
    quick = quick.change_edge("FINSH", "NEXTQ", args=["_freed"])
    for edge in SHOP.edges:
        quick = quick.preempt(edge.source, edge.target) if edge.delay == 0 else quick
    assert not equivalent(SHOP, quick, ["TASK", "G"], ties=False, **BRIEFLY)
    verdict = equivalent(SHOP, quick, ties=False, **BRIEFLY)
    assert verdict
    assert "Compared Q, S, OUTPUT, MAXG, MAXQ, FIRST, QUE, ROUTE and MTIME." in said(verdict)
    assert "Left out TASK, G, R, LAST and I as scratch." in said(verdict)


def test_a_counter_is_compared_though_one_model_only_works_with_it():
    counting, stuck = (ticker(f"N {sign} 1; OK = N > 0", {"N": 0, "OK": 0}) for sign in ("+=", "="))
    assert equivalent(stuck, counting).divergence.variable == "N"


def test_a_watched_scratch_variable_is_compared():
    a, b = (ticker(f"R = {r}; OK = R > 0", {"R": 0, "OK": 0}) for r in (1, 2))
    assert equivalent(a, b, until=3)
    assert not equivalent(a, b.replace(watch="R"), until=3)


def test_every_verdict_says_what_it_compared_and_what_it_could_not():
    untallied = MM1.change_vertex("START", changes="Q -= 1; S -= 1; _ = take(ARRIVED)").add_variable("X")
    words = said(equivalent(MM1, untallied, **BRIEFLY))
    assert "Compared Q, S and ARRIVED. Could not compare the tally wait, which only the first has." in words
    assert "Could not compare X, which only the second has." in words
    assert "Compared only Q and the tally wait, as asked." in said(equivalent(MM1, waiting(0), ["Q", "wait"]))
    words = said(equivalent(shop_floor(), shop_floor(travel=4)))
    assert "the order of leaving" in words
    assert "the figures of arrivals, queue, process, belt, good and bad" in words


def test_models_that_share_nothing_are_not_called_alike():
    with pytest.raises(ModelError, match="nothing to compare"):
        equivalent(MM1, shop_floor())


def tie(first, second, state):
    model = graph({"RUN": "", "A": first, "B": second}, [Edge("RUN", "A", 1), Edge("RUN", "B", 1)], state)
    engine = start(model, None, 0)
    engine.step()
    one, other = (ending.state for ending in endings(engine))
    return [found for label in one if (found := first_difference(label, one[label], other[label]))]


def test_the_other_order_of_a_tie_is_judged_on_tallies_and_not_on_scratch():
    assert tie("tally('seen', Q)", "Q -= 1", {"Q": 1}) == [("the total of the tally seen", 1, 0)]
    assert tie("R = 1; N += R", "R = 2; N += R", {"R": 0, "N": 0}) == []


def test_what_differs_now():
    engines = [start(ticker(f"N += {n}; M += 1", {"N": 0, "M": 0}), None, 0) for n in (1, 2)]
    assert differences(engines) == []
    for engine in engines:
        engine.step()
    assert differences(engines) == [("N", 1, 2)]
    assert differences(engines, [["N"], ["M"]]) == []
