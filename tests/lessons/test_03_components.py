from deskit import Stepper, run
from tests.helpers import at_step, click
from tests.lessons.harness import assert_quoted_and_shown, defined


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("03", ["52.5", "29", "351", "12"])


def test_directions():
    stepper = Stepper(defined("03", "border"), at=3)
    assert "refused, and #3 waits" in click(stepper, "step")["explanation"]
    assert click(Stepper(defined("03", "two_stages"), at=5), "step")["explanation"].count("pulls") == 2
    step = (simulation := at_step(defined("03", "push_only"), 7)).step()
    assert (step.time, step.event, simulation.state["Q"], simulation.state["S"]) == (106.5, "LEAVE", 1, 1)
    stacked = defined("03", "stacked").change_component("booths", stacked=True)
    assert list(run(stacked).entities().left) == [5, 5]
