import math
import subprocess
import sys

import pytest
from pytest import approx
from scipy import stats

from deskit import Congruential, Edge, ModelError, Script, SimulationError, load, run
from deskit.kernel.streams import DRAWS_BETWEEN_REPLICATIONS
from tests.helpers import events, graph, ticker


def draws(call, count, seed=None, replication=0, before="", **more):
    model = ticker(f"{before}X = {call}", {"X": 0.0, "Y": 0.0}, **more)
    return [row[3] for row in run(model, steps=count, seed=seed, replication=replication, watch="X").rows()]


@pytest.mark.parametrize(
    ("call", "law"),
    [
        ("random()", stats.uniform()),
        ("uniform(3, 8)", stats.uniform(3, 5)),
        ("exponential(5)", stats.expon(scale=5)),
        ("erlang(3, 6)", stats.gamma(3, scale=2)),
        ("erlang(800, 8)", stats.gamma(800, scale=0.01)),
        ("normal(10, 2)", stats.norm(10, 2)),
        ("lognormal(1, 0.5)", stats.lognorm(0.5, scale=math.e)),
        ("gamma(2.5, 3)", stats.gamma(2.5, scale=3)),
        ("gamma(0.3, 2)", stats.gamma(0.3, scale=2)),
        ("beta(2, 0.7)", stats.beta(2, 0.7)),
        ("triangular(1, 2, 5)", stats.triang(0.25, 1, 4)),
        ("weibull(1.5, 4)", stats.weibull_min(1.5, scale=4)),
        ("empirical([4, 0, 2])", stats.uniform(0, 4)),
    ],
)
def test_continuous_variates_follow_scipys_laws(call, law):
    assert stats.kstest(draws(call, 3000), law.cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("call", "law"),
    [
        ("poisson(3.5, stream='s')", stats.poisson(3.5)),
        ("poisson(2000, stream='s')", stats.poisson(2000)),
        ("bernoulli(0.3, stream='s')", stats.bernoulli(0.3)),
        ("binomial(12, 0.3, stream='s')", stats.binom(12, 0.3)),
        ("binomial(5000, 0.9999, stream='s')", stats.binom(5000, 0.9999)),
        ("binomial(20000, 0.4, stream='s')", stats.binom(20000, 0.4)),
        ("geometric(0.2, stream='s')", stats.geom(0.2)),
        ("randint(-2, 6, stream='s')", stats.randint(-2, 7)),
        (
            "discrete([1, 4, 9], [0.2, 0.5, 0.3], stream='s')",
            stats.rv_discrete(values=([1, 4, 9], [0.2, 0.5, 0.3])),
        ),
    ],
)
def test_discrete_variates_invert_their_laws(call, law):
    assert draws(call, 300) == list(law.ppf(draws("random(stream='s')", 300)))


def test_exponential_and_erlang_use_the_stated_formulas():
    u = draws("random(stream='s')", 2)
    assert draws("exponential(3, stream='s')", 1) == [-3 * math.log(u[0])]
    assert draws("erlang(2, 3, stream='s')", 1) == [-1.5 * math.log(u[0] * u[1])]


def test_a_stream_is_named_by_its_normalised_text_and_ignores_other_draws():
    assert draws("uniform( 1,2 )", 5) == draws("uniform(1, 2)", 5, before="Y = random(); ")


def test_seed_replication_name_and_index_each_give_another_stream():
    variants = [
        draws("random(stream='s')", 3),
        draws("random(stream='s')", 3, seed=2),
        draws("random(stream='s')", 3, replication=1),
        draws("random(stream='t')", 3),
        draws("random(stream=('s', 0))", 3),
        draws("random(stream=('s', 1))", 3),
    ]
    assert len({draw for variant in variants for draw in variant}) == 18


def test_another_process_gets_the_same_run():
    program = "from deskit import *; print(repr(run(load('jobshop'), steps=500, seed=7).clock))"
    printed = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert float(printed) == run(load("jobshop"), steps=500, seed=7).clock


def test_a_script_runs_out_repeats_or_ends():
    def model(script):
        return ticker(delay="exponential(9, stream='gaps')", streams={"gaps": script})

    with pytest.raises(SimulationError, match="stream gaps has run out after its 2"):
        run(model([1, 2]))
    assert [time for time, _ in events(model(Script([1, 2], "never")))] == [0, 1, 3]
    assert [time for time, _ in events(model(Script([1, 2], "repeat")), steps=5)] == [0, 1, 3, 4, 6]


def test_never_covers_only_a_delay():
    edges = [Edge("A", "A", delay="random(stream='s')", args=["random(stream='s')"])]
    model = graph({"A": ("", "X")}, edges, {"X": 0.0}, start=0, streams={"s": Script([1, 2], "never")})
    with pytest.raises(SimulationError, match="only covers draws in a delay"):
        run(model)


def test_one_index_of_a_stream_can_be_scripted():
    assert draws("random(stream=('s', 2))", 2, streams={"s[2]": [7, 8], "s": [1, 1]}) == [7, 8]


def test_sigmas_generator_has_park_and_millers_check_value():
    assert draws("random()", 10_000, generator="sigma")[-1] * (2**31 - 1) == approx(1043618065, abs=1e-3)


def test_a_mixed_generator_follows_its_recurrence_and_never_gives_zero():
    # z = (5 z + 3) mod 16 from 7 gives 6, 1, 8, 11, 10, 5, 12, 15, 14, 9, 0.
    found = draws("random(stream='s')", 11, streams={"s": Congruential(5, 16, 3, seed=7)})
    assert [u * 16 for u in found[:10]] == [6, 1, 8, 11, 10, 5, 12, 15, 14, 9]
    assert 0 < found[10] < 1 / 16


def test_replications_jump_ahead_in_a_generator():
    z = 7
    for _ in range(DRAWS_BETWEEN_REPLICATIONS + 1):
        z = (21 * z + 3) % 10_007
    assert draws("random()", 1, seed=7, replication=1, generator=Congruential(21, 10_007, 3)) == [z / 10_007]


@pytest.mark.parametrize("seed", [0, 2**31 - 1])
def test_a_seed_that_a_generator_cannot_use_is_refused(seed):
    with pytest.raises(ModelError, match=f"cannot use the seed {seed}"):
        draws("random()", 1, seed=seed, generator="sigma")


def test_a_misspelt_or_duplicated_stream_is_refused():
    with pytest.raises(ModelError, match="Did you mean arrivals"):
        load("mm1").with_streams(arivals=[1])
    with pytest.raises(ModelError, match="would repeat the very numbers"):
        load("mm1").with_streams(arrivals="law", service="law")
