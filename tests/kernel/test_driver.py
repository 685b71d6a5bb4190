"""Every way of moving through a run gets the quick loop, and ends where single steps would."""

from unittest.mock import patch

import pytest

from deskit import Arrivals, Exit, Line, Process, Queue, Simulation, SimulationError, load, replicate
from deskit.analysis.experiments.live_run import LiveRun
from deskit.analysis.experiments.measures import Measures
from deskit.kernel.engine import Engine, start
from deskit.kernel.errors import InvariantError
from deskit.kernel.statistics import TimeAverage
from deskit.kernel.stopping import StopRule
from deskit.kernel.timeline import Timeline
from tests.helpers import snapshot, ticker

BLOCKING = Line(
    "Blocking",
    [
        Arrivals(gaps="exponential(1)"),
        Queue(capacity=3),
        Process("a", "round(exponential(0.8))"),
        Process("b", "exponential(1.6)", places=2),
        Exit(),
    ],
)


@pytest.fixture
def single_steps_taken():
    taken, step = [], Engine.step
    with patch.object(Engine, "step", lambda engine: taken.append(engine.steps) or step(engine)):
        yield taken


def stepped(model, steps):
    engine = start(model, None, 0)
    for _ in range(steps):
        engine.step()
    return engine


def whole(engine):
    return engine.steps, engine.clock, dict(engine.state()), engine.future.in_order(), engine.latest


@pytest.mark.parametrize("name", ["mm1", "jobshop", "reneging"])
def test_goto_in_any_order_matches_single_steps(name):
    model = load(name)
    timeline = Timeline(start(model, None, 0))
    for step in (9000, 8999, 8936, 4096, 4097, 300, 12_000, 0, 11_000):
        timeline.goto(step)
        assert whole(timeline.engine) == whole(stepped(model, step))


@pytest.mark.parametrize(
    "rule",
    [StopRule(until=3000), StopRule(vertex="LEAVE", occurrence=2500), StopRule(condition="clock > 2900")],
)
def test_running_to_a_rule_knows_its_last_event(rule):
    timeline = Timeline(start(load("mm1"), None, 0))
    timeline.advance(rule)
    assert whole(timeline.engine) == whole(stepped(load("mm1"), timeline.engine.steps))
    assert timeline.last_record().event == timeline.engine.latest[3]


def test_a_line_that_jumps_tells_the_same_story_as_one_that_steps():
    jumping, stepping = Simulation(BLOCKING), Simulation(BLOCKING)
    for step in range(1, 900):
        record = stepping.step()
        if step % 7 == 0:
            jumping.goto(step - 1)
            assert (jumping.step(), snapshot(jumping)) == (record, snapshot(stepping))


def test_a_long_goto_takes_few_single_steps(single_steps_taken):
    simulation = Simulation(load("mm1"))
    simulation.goto(100_000)
    simulation.goto(60_123)
    assert len(single_steps_taken) < 5000


def test_a_live_run_takes_few_single_steps_and_gives_the_figures_of_replicate(single_steps_taken):
    options = {"until": 20_000, "watch": "Q", "tally": "wait", "warmup": 100}
    live = LiveRun(load("mm1"), Measures.of(load("mm1"), **options), 0, parts=40, first=0)
    while not live.is_over:
        assert live.go(5000) <= 5000
    assert len(single_steps_taken) < 5000
    assert [part.mean for part in live.totals[-1]] == pytest.approx(
        list(replicate(load("mm1"), 1, **options).iloc[0]), rel=1e-12
    )


def test_a_failure_deep_in_a_jump_rests_on_the_step_before():
    simulation = Simulation(ticker("N += 1; X = 1 / (5000 - N)", {"N": 0, "X": 0.0}))
    with pytest.raises(SimulationError):
        simulation.goto(9000)
    assert (simulation.steps, simulation.state["N"]) == (4999, 4999)


def test_an_invariant_stops_a_jump_each_time_that_it_breaks():
    simulation = Simulation(ticker("N += 1", {"N": 0}, invariants="N % 3000 < 2000"))
    for step in (2000, 5000):
        with pytest.raises(InvariantError):
            simulation.goto(9000)
        assert simulation.steps == step


def test_a_move_can_follow_an_expression_over_steps_seen_before():
    timeline = Timeline(start(ticker("N = (N + 1) % 1000", {"N": 0}), None, 0))
    timeline.goto(5000)
    timeline.goto(3200)
    timeline.advance(StopRule(steps=3900), {"N": (path := TimeAverage(timeline.engine.clock))})
    assert (path.min, path.max, path.final, path.mean) == (200, 900, 900, 549.5)
