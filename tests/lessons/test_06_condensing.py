import re

from deskit import equivalent
from tests.helpers import click, shown
from tests.lessons.harness import (
    defined,
)


def test_directions():
    faster = shop = defined("06", "shop")
    for edge in shop.edges:
        if edge.delay == 0 and edge.label != "FINSH -> NEXTG":
            faster = faster.preempt(edge.source, edge.target)
    verdict = equivalent(shop, faster, ["OUTPUT", "Q", "S"])
    assert verdict
    assert verdict.steps_saved > 0.5
    view = defined("06", "verdict").open()
    click(view, "step")
    left, right = (re.search(r"NEXTQ\(\d\)", shown(view)[f"future {side}"])[0] for side in (0, 1))
    assert left != right
