import pytest

from deskit import SimulationError
from tests.programs.test_stepping import text_of


def mistakes_in(program, body, setup=""):
    """Line 2 is the first of the body of `car`."""
    lines = "".join(f"    {line}\n" for line in body.splitlines())
    made = program(
        f"def car():\n{lines}def drive(*_):\n    yield env.timeout(1)\n"
        "def later(request):\n    yield env.timeout(1)\n    bay.release(request)\n"
        f"bay, shelf = simpy.Resource(env), simpy.Store(env)\nenv.process(car())\n{setup}\n"
        "panel = Stepper(env, at=100)"
    )
    return [mistake for _, mistake in made["panel"]._session.engine.record.mistakes.values()]


@pytest.mark.parametrize(
    ("body", "kind", "line", "words"),
    [
        ("env.timeout(5)\nyield env.timeout(1)", "missing yield", 2, "timeout(5)"),
        ("pause = env.timeout(5)\nyield env.timeout(1)", "missing yield", 2, "no time passes"),
        ("with bay.request() as turn:\n    yield env.timeout(1)", "missing yield", 2, "bay.request()"),
        ("with bay.request():\n    yield env.timeout(1)", "missing yield", 2, "bay.request()"),
        ("r = bay.request()\nyield env.timeout(1)\nbay.release(r)", "missing yield", 2, "its turn"),
        ("shelf.get()\nyield env.timeout(1)", "missing yield", 2, "shelf.get()"),
        ("yield env.timeout(1)\ndrive()", "never started", 3, "yield from drive(...)"),
        ("yield bay.request()", "not released", 2, "still holds bay"),
        ("yield shelf.get()", "waits for ever", 2, "car 1 waits for shelf.get()"),
        ("yield env.timeout(1)\n1 / 0", "exception", 3, "ZeroDivisionError"),
        ("yield drive()", "exception", 2, "yield from drive(...)"),
        ("yield 5", "exception", 2, "may yield only events"),
        ("yield env.process(print())", "exception", 2, "a function that has a `yield`"),
        ("yield env.timeout(-1)", "exception", 2, "Negative delay"),
    ],
)
def test_a_mistake_is_named_at_its_line(program, body, kind, line, words):
    (found,) = mistakes_in(program, body)
    assert (found.kind, found.place.line) == (kind, line)
    assert words in found.message


@pytest.mark.parametrize(
    "body",
    [
        "shelf.put(1)\nyield env.timeout(1)",
        "end = env.timeout(5)\nyield env.timeout(9)\nyield end",
        "env.process(drive())\nyield from drive()",
        "r = bay.request()\nyield r\nenv.process(later(r))",
        "r = bay.request()\nyield r\nbay.release(r)",
        "env.timeout(1).callbacks.append(print)\nyield env.timeout(1)",
    ],
)
def test_sound_code_is_left_alone(program, body):
    assert not mistakes_in(program, body)


def test_a_generator_that_is_dropped_before_the_run(program):
    (found,) = mistakes_in(program, "yield env.timeout(1)", "drive()")
    assert (found.kind, found.place.line) == ("never started", 10)
    made = program("""
        class Press:
            def __init__(self):
                self.run()
            def run(self):
                yield env.timeout(1)
        Press()
        panel = Stepper(env)
    """)
    assert "self.run(...) on line 3 only makes a generator" in text_of(made["panel"], "explanation")


def test_giving_up_without_leaving_the_queue(program):
    body = "r = bay.request()\nyield r | env.timeout(1)"
    found = mistakes_in(program, body, "bay.request()")
    assert "still in the queue for bay" in found[0].message


def test_the_end_of_the_run_does_not_hide_a_deadlock(cells):
    stepper = cells.step("""
        import simpy
        def cook(first, second):
            with first.request() as one:
                yield one
                yield env.timeout(1)
                with second.request() as other:
                    yield other
        env = simpy.Environment()
        pot, pan = simpy.Resource(env), simpy.Resource(env)
        env.process(cook(pot, pan)), env.process(cook(pan, pot))
        env.run(until=100)
    """)
    stepper.run_to(time=200)
    assert stepper.clock == 1
    assert "2 processes wait for ever: cook 1 waits for pan.request() on line 8" in repr(stepper)


FAILING = """
import simpy
def car(share):
    yield env.timeout(1)
    yield env.timeout(1 / share)
env = simpy.Environment()
env.process(car(0))
"""


def test_an_exception_ends_the_run_and_the_steps_before_it_stay(program):
    run = program(FAILING + "run = Simulation(env)")["run"]
    with pytest.raises(SimulationError, match="line 4 with ZeroDivisionError") as caught:
        run.goto(10)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)
    assert (run.steps, run.step()) == (3, None)
    run.goto(1)
    assert run.future[0].event == "car 1 wakes from timeout(1), line 3"


def test_a_cell_that_fails_raises_as_ever_and_its_panel_shows_the_line(cells):
    with pytest.raises(ZeroDivisionError):
        cells.step(FAILING + "env.run()")
    (stepper,) = cells.shown
    assert "fails on line 5 with ZeroDivisionError" in text_of(stepper, "explanation")
    assert "share = 0" in text_of(stepper, "processes")
    assert 'class="current wrong"' in stepper._frame["slots"]["stage"]
