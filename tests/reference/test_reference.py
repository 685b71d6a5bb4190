"""Seeded results never move, and they are those that a plain reading of docs/semantics.md gives."""

import json
from pathlib import Path
from statistics import fmean

import pytest

from deskit import load, run
from tests.reference import corpus
from tests.reference.interpreter import MODULUS, Interpreter

FROZEN = json.loads((Path(__file__).parents[1] / "samples" / "seeded-results.json").read_text())
# The interpreter has only the commonest variates, and stops for no failure.
LEFT_OUT = ("triangular", "weibull", "gamma", "empirical", "N == 29", "poisson(0.01)")
CHANGES = [text for text in corpus.CHANGES if not any(word in text for word in LEFT_OUT)]


def test_no_seeded_result_has_moved():
    assert {name: corpus.digest(corpus.outcome(model)) for name, model in corpus.models().items()} == FROZEN


def agree(model, steps):
    ours, theirs = run(model, steps=steps), Interpreter(model).run(steps=steps)
    assert (ours.steps, ours.clock, dict(ours.state)) == (theirs.steps, theirs.names["clock"], theirs.state)
    for name, values in theirs.tallies.items():
        assert (ours.tally(name).count, ours.tally(name).total) == (len(values), pytest.approx(sum(values)))


@pytest.mark.parametrize(
    "name",
    [
        "breakdowns",
        "carwash",
        "inventory",
        "jobshop",
        "mmck",
        "reneging",
        "tandem",
        "bank",
        "dump_trucks",
        "time_shared",
    ],
)
def test_the_library_agrees_with_the_interpreter(name):
    agree(load(name), 3000)


def test_generated_graphs_agree_with_the_interpreter():
    for seed in range(60):
        agree(corpus.generated_graph(seed, CHANGES).replace(streams={}), 200)


def test_the_interpreter_remakes_the_banks_figures():
    def running_on(z):
        while True:
            yield (z := 630360016 * z % MODULUS) / MODULUS

    uniforms = {"arrivals": running_on(1973272912).__next__, "service": running_on(281629770).__next__}
    days = (Interpreter(load("bank").with_settings(tellers=n), uniforms=uniforms).run() for n in (4, 5, 6, 7))
    figures = [(len(delays), round(fmean(delays), 3)) for delays in (day.tallies["delay"] for day in days)]
    assert figures == [(501, 63.223), (483, 2.481), (467, 0.764), (493, 0.176)]


def test_the_interpreter_remakes_the_job_shops_reference_figures():
    shop = Interpreter(load("jobshop").replace(generator="sigma"), seed=12345).run(until=100)
    assert (shop.steps, shop.state["OUTPUT"], shop.state["Q"][:5]) == (6435, 336, [1, 7, 1, 10, 0])
    assert max(shop.run(until=503.965).state["Q"]) <= 50
    assert shop.run(until=503.967).state["Q"][1] == 51
    assert (shop.run(until=2920).steps, shop.state["OUTPUT"]) == (227_775, 11_531)
