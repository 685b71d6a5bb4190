import pickle
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

import deskit
from deskit import Simulation, SimulationError, Stepper, load, run, save
from tests.generated import graphs
from tests.helpers import click, snapshot

# Past two checkpoints, so that going back has to restore one.
STEPS = 600


def stepped(model):
    """A snapshot after each step, up to the first that fails."""
    simulation = Simulation(model)
    seen = [snapshot(simulation)]
    with suppress(SimulationError):
        while simulation.steps < STEPS and len(seen[-1][3]) < 200 and simulation.step():
            seen.append(snapshot(simulation))
    assert snapshot(simulation) == seen[-1]
    return simulation, seen


@settings(max_examples=60)
@given(graphs(), st.lists(st.integers(0, STEPS), min_size=4, max_size=8))
def test_stepping_going_back_and_running_straight_agree(model, visits):
    simulation, seen = stepped(model)
    for step in (visit % len(seen) for visit in visits):
        simulation.goto(step)
        assert snapshot(simulation) == seen[step]
        simulation.back()
        assert snapshot(simulation) == seen[max(0, step - 1)]
        straight = run(model, steps=step)
        assert (straight.steps, straight.clock, dict(straight.state)) == seen[step][:3]


@settings(max_examples=40)
@given(graphs())
def test_a_record_tells_exactly_what_its_step_did(model):
    simulation = Simulation(model)
    with suppress(SimulationError):
        for _ in range(60):
            before, (taken, *pending) = simulation.state, simulation.future
            step = simulation.step()
            assert (step.time, step.event, step.args) == (taken.time, taken.event, taken.args)
            assert set(simulation.future) == {*pending, *step.scheduled} - set(step.cancelled)
            told = {c.label: (c.old, c.new) for c in step.changes if c.name != "L"}
            old, new = (
                {**{name: s[name] for name in "NKPX"}, **{f"A[{i}]": v for i, v in enumerate(s["A"])}}
                for s in (before, simulation.state)
            )
            assert told == {label: (old[label], new[label]) for label in old if old[label] != new[label]}


@settings(max_examples=25)
@given(graphs())
def test_the_stepper_shows_the_same_frame_however_it_got_there(model):
    forward, backward = Stepper(model), Stepper(model, at=40)
    for _ in range(min(12, backward.steps)):
        click(forward, "step")
    click(backward, "goto", key=forward.steps)
    assert "bug" not in forward._frame["slots"]["note"]
    assert forward._frame["slots"] == backward._frame["slots"]


@settings(max_examples=40)
@given(model=graphs())
def test_a_model_survives_saving_pickling_and_printing(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "model.toml"
    save(model, path)
    for copy in (load(path), pickle.loads(pickle.dumps(model)), eval(model.source(), vars(deskit).copy())):
        assert copy == model
        assert hash(copy) == hash(model)
        assert copy.python() == model.python()
