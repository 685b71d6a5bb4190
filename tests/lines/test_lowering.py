"""The rules, the program that they are lowered to, and the engine that came before both must all agree."""

import pytest

from deskit import Arrivals, Exit, Line, Process, Queue, SimulationError, load, run
from deskit.kernel.engine import start
from deskit.lines.lowering import fast_runs
from tests.lines.earlier import earlier_engine
from tests.lines.generated import plain_line, rich_line


def everything(engine):
    stations = [(s.busy_time, s.blocked_time, list(s.inside)) for s in engine.stations.values()]
    return (
        engine.clock,
        engine.state(),
        engine.future.in_order(),
        repr(engine.tallies),
        stations,
        bool(engine.deadlock),
    )


@pytest.mark.parametrize("first", [0, 50])
def test_a_plain_line_takes_the_very_steps_that_it_always_did(first):
    for seed in range(first, first + 50):
        model = plain_line(seed)
        now, earlier = start(model, None, 0), earlier_engine(model)
        now.warmup = earlier.warmup = seed % 2 * 7.5
        while earlier.future and earlier.steps < 120 and not earlier.deadlock:
            ours, theirs = now.recorded_step(), earlier.recorded_step()
            assert [note[:6] for note in ours.story] == [tuple(note) for note in theirs.story], seed
            assert (ours.changes, ours.scheduled) == (theirs.changes, theirs.scheduled), seed
        assert everything(now) == everything(earlier), seed


def outcome(model, **options):
    try:
        result = run(model, **{"backend": "python", **options})
    except SimulationError as error:
        return str(error)
    paths = [result.statistics(text) for text in result.watch]
    tables = result.components().to_dict(), result.resources().to_dict()
    return repr((result.clock, result.steps, result.state, result.tallies, paths, tables))


@pytest.fixture
def both_ways(monkeypatch):
    """Compare a run by single steps with one that is lowered at once, and count the steps that this takes."""
    taken, original = [], fast_runs.FastRuns.run

    def counting(self, bounds):
        before = self._run.steps
        original(self, bounds)
        taken.append(self._run.steps - before)

    monkeypatch.setattr(fast_runs.FastRuns, "run", counting)

    def compare(model, **options):
        monkeypatch.setattr(fast_runs, "STEPS_FOR_A_COMPONENT", float("inf"))
        expected = outcome(model, **options)
        monkeypatch.setattr(fast_runs, "STEPS_FOR_A_COMPONENT", 0)
        taken.clear()
        assert outcome(model, **options) == expected
        return sum(taken)

    return compare


@pytest.mark.parametrize(("make", "count"), [(plain_line, 12), (rich_line, 20)])
def test_the_lowered_program_gives_the_results_of_single_steps(both_ways, make, count):
    options = {"steps": 600, "watch": ["exit.count", "a.made - a.lost"]}
    taken = [both_ways(make(seed), warmup=seed % 2 * 20, **options) for seed in range(count)]
    assert sum(steps > 300 for steps in taken) > count / 2


def test_machine_code_gives_the_same():
    pytest.importorskip("llvmlite")
    name = "emergency"
    assert outcome(load(name), steps=3000, backend="native") == outcome(load(name), steps=3000)
    assert run(load(name), steps=3000, backend="native").backend == "native"


@pytest.mark.parametrize("name", ["emergency", "assembly"])
def test_the_library_is_lowered(both_ways, name):
    assert both_ways(load(name), steps=3000) > 2900


def test_a_queue_that_outgrows_its_slots(both_ways):
    parts = [Arrivals(gaps=1), Queue(order="ranked", rank="random()", patience=900), Process(time=5), Exit()]
    assert both_ways(Line("Flooded", parts), until=2000) > 2000


@pytest.mark.parametrize(
    "stop",
    [{"condition": "waiting.gave_up == 9"}, {"vertex": "nurse.shift", "occurrence": 4}, {"until": 3000}],
)
def test_a_fast_run_stops_where_single_steps_do(both_ways, stop):
    assert both_ways(load("emergency"), **stop) > 200


def test_a_stop_rule_can_read_a_queues_waits(both_ways):
    both_ways(load("emergency"), condition="count('door.wait') == 200")


@pytest.mark.parametrize("tally", ["door.wait", "door.time", "exit.time"])
def test_a_fast_run_keeps_the_observations_that_are_asked_for(monkeypatch, tally):
    expected = run(load("emergency"), until=1000).values(tally)
    monkeypatch.setattr(fast_runs, "STEPS_FOR_A_COMPONENT", 0)
    assert run(load("emergency"), until=1000).values(tally) == expected
