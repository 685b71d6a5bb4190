from collections import Counter

from deskit import Stepper, load, mmck, run
from tests.helpers import shown
from tests.lessons.harness import assert_quoted_and_shown, defined


def test_figures_in_the_prose_are_shown_by_a_cell():
    assert_quoted_and_shown("07", ["0.126", "0.160", "503.966", "51"])


def test_answers():
    assert mmck(0.9, 1, 1, 1 + 10).lost < 0.05 < mmck(0.9, 1, 1, 1 + 9).lost
    assert round(mmck(1.3, 1, 1, 1000).lost, 2) == 0.23
    shop = load("jobshop").replace(generator="sigma", seed=12345, invariants="max(Q) <= ring_size")
    stepper = Stepper(shop)
    stepper.run_to(time=2920)
    assert "QUE[1, 36]" in shown(stepper)["explanation"]
    mended = defined("07", "mended").change_edge(
        "NEXTG", "JOINQ", when="G < MAXG and S[G] <= 0 and Q[G] < MAXQ"
    )
    assert run(mended, until=2920, watch="max(Q)").statistics("max(Q)").max == 50


def test_the_deadlock_holds_every_machine_and_has_the_circle_described():
    held = defined("07", "held")
    assert set(held) == {(0, 1), (1, 4), (4, 0), (2, 0), (3, 0)}
    assert Counter(at for at, _ in held) == dict(enumerate([3, 2, 4, 3, 1]))


def test_the_first_overwrite_is_harmless_but_later_ones_are_not():
    shop, overflow = defined("07", "shop"), defined("07", "overflow")
    before = run(shop, steps=overflow.steps - 1).state
    assert before["QUE"][1][overflow.state["LAST"]] == overflow.state["TASK"] == 2
    small, large = (run(shop.with_settings(ring_size=size), until=2920).state for size in (50, 1000))
    assert small["Q"] != large["Q"]
