import pytest

from deskit import Stepper, load, run
from tests.helpers import at_step, click
from tests.lessons.harness import assert_quoted_and_shown, defined


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("05", ["43.0", "0.96", "0.99", "0.973", "0.725"])


def test_directions():
    stepper = Stepper(load("jobshop"), at=16)
    assert [click(stepper, "step")["explanation"][:5] for _ in range(3)] == ["ENTER", "NEXTG", "START"]
    stepper.run_to(vertex="JOINQ")
    stepper.run_to(vertex="NEXTQ")
    step = at_step(load("jobshop"), stepper.steps - 2).step()
    assert (step.event, [pending.event for pending in step.scheduled]) == ("FINSH", ["NEXTG", "NEXTQ"])


@pytest.mark.parametrize(("seed", "best"), [(3, 1), (1, 3)])
def test_the_best_machine_to_buy_and_a_ring_that_is_large_enough(seed, best):
    shop, waiting = defined("05", "shop"), []
    for group, machines in enumerate(shop.settings["machines"]):
        bought = shop.with_settings({f"machines[{group}]": machines + 1})
        path = run(bought, until=2920, seed=seed, watch="sum(Q)").statistics("sum(Q)")
        assert path.max < shop.settings["ring_size"]
        waiting.append(path.mean)
    assert waiting.index(min(waiting)) == best
