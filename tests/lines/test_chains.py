"""The quick hand-over of a chain must leave just what pushing and pulling leave."""

from unittest.mock import patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskit import Arrivals, Bag, Entry, Exit, Line, Process, Queue, run
from deskit.kernel.engine import start
from deskit.lines import engine as line_engine

TIMES = st.sampled_from([0, 1, 1, 2, "exponential(1)", "exponential(2, stream='shared')", "kind"])
ROOM = st.sampled_from([1, 1, 2, 3])


@st.composite
def chains(draw):
    gaps = draw(st.sampled_from([1, "exponential(0.7, stream='shared')", "poisson(1)"]))
    components = [Arrivals(gaps=gaps, changes="kind = number % 3")]
    for n in range(draw(st.integers(0, 7))):
        options = [
            Queue(f"c{n}", draw(st.sampled_from([1, 1, 2, float("inf")]))),
            Process(f"c{n}", draw(TIMES), places=draw(ROOM), changes="kind = (kind + exit.count) % 3"),
            Bag(f"c{n}", draw(TIMES), capacity=draw(ROOM)),
        ]
        components.append(draw(st.sampled_from(options)))
    return Line("Chain", [*components, Exit()], attributes={"kind": 0}, seed=draw(st.integers(1, 99)))


def everything(model, warmup):
    result = run(model, steps=300, warmup=warmup, watch=[f"{c.name}.count" for c in model.components[1:]])
    paths = [result.statistics(text) for text in result.watch]
    return repr((result.clock, result.state, result.tallies, paths, result.components().to_dict()))


@settings(max_examples=150)
@given(chains(), st.sampled_from([0, 7.5]))
def test_any_chain(model, warmup):
    assert start(model, None, 0)._chain
    quick = everything(model, warmup)
    with patch.object(line_engine, "is_chain", return_value=False):
        assert everything(model, warmup) == quick


@pytest.mark.parametrize(
    "middle",
    [
        Process("work", "1 + queue.count"),
        Process("work", "exponential(1)", places=2, stacked=True),
        Process("work", 1, to=["queue", "exit"], split=[0.5, 0.5]),
        Queue("work", order="lifo"),
        Entry("work"),
    ],
)
def test_what_is_no_chain(middle):
    assert not start(Line("Other", [Arrivals(gaps=1), Queue(), middle, Exit()]), None, 0)._chain
