"""What the stepper says of resources, on hand traces."""

import pytest

from deskit import Arrivals, Batch, Exit, Line, Process, Queue, Resource, Stepper
from deskit.kernel.engine import start
from deskit.views.line.waiting import Reasons
from tests.helpers import click
from tests.lines.generated import rich_line


def why(resource, times, steps, number, *middle):
    middle = middle or (Queue(), Process("work", 10, needs="nurse"))
    engine = start(Line("Ward", [Arrivals(times=times), *middle, Exit()], resources=[resource]), None, 0)
    for _ in range(steps):
        engine.step()
    return Reasons(engine).of(engine.find(number))


def test_why_an_entity_waits():
    assert why(Resource("nurse", 2), [4.2, 5, 6, 7], 4, 4) == (
        "#4 needs a nurse. Both are busy, with #1 until 14.20 and #2 until 15.00, and #3 is ahead of it."
    )
    assert (
        why(Resource("nurse", [0, 0, 1], block=8), [1], 1, 1)
        == "#1 needs a nurse. None is on duty until 16.00."
    )
    assert why(Resource("nurse", up=5, down=2), [4], 2, 1) == (
        "Its work was interrupted, with 9.00 left to do. It needs a nurse. It is down until 7.00."
    )
    assert why(Resource("nurse"), [1], 1, 1, Batch("tray", 3, longest_wait=4)) == (
        "Its batch has 1 of 3, and will go at 5.00 at the latest."
    )


@pytest.mark.parametrize("seed", range(8))
def test_any_line_can_be_shown_and_explained(seed):
    stepper = Stepper(rich_line(seed), at=25)
    actions = [("define", "r"), *(pair for n in range(4, 16, 2) for pair in (("follow", n), ("step", 0)))]
    for action, key in [*actions, ("view", "entities"), ("view", "report")]:
        assert "bug" not in click(stepper, action, key=key)["note"]
