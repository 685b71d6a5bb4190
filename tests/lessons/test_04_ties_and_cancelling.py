import pytest

from deskit import SimulationError, Stepper, run
from tests.helpers import click
from tests.lessons.harness import assert_quoted_and_shown, defined


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("04", ["0", "50"])


def test_directions():
    assert "The order matters" in click(Stepper(defined("04", "belt"), at=4), "explore")["definition"]
    assert "is cancelled" in click(defined("04", "machine"), "step")["explanation"]
    help_line = defined("04", "help_line")
    assert help_line.add_edge("START", "QUIT", cancel=True, args=["ID"]).edge("START", "QUIT").cancel
    with pytest.raises(SimulationError, match="has no entry"):
        run(help_line.add_edge("START", "QUIT", cancel=True), until=20)
    phantom = defined("04", "phantom")
    phantom.goto(phantom.steps - 4)
    assert [click(phantom, "step")["explanation"][:5] for _ in range(4)] == [
        "LEAVE",
        "ENTER",
        "START",
        "START",
    ]
