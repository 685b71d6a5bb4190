from pathlib import Path

from playwright.sync_api import expect

from tests.browser.test_stepper import expect_step, press

EXAMPLES = Path(__file__).parents[1] / "programs/examples"


def test_a_whole_cell_is_stepped_as_it_stands(lab):
    page = lab.run("%%stepper run=2\n" + (EXAMPLES / "clinic.py").read_text())
    panel = page.locator(".dk-stepper")
    expect(panel).to_contain_text("run 2 of 3")
    expect(page.locator(".jp-OutputArea")).to_contain_text(["Run 3: patient 1 waited 0.00"])
    press(panel, "Step")
    expect(panel.get_by_role("table", name="Future event list")).to_contain_text("attend 1 starts")
    panel.locator(".dk-source > div", has_text="print(f").locator("a").click()
    expect_step(panel, 3)
    expect(panel.locator(".dk-print")).to_have_text("Run 2: patient 1 waited 0.00")
    expect(panel.locator(".dk-source .current")).to_be_in_viewport()
    expect(panel).to_contain_text("users: attend 1")
    press(panel, "Back")
    expect_step(panel, 2)
    expect(panel.locator(".dk-print")).to_have_count(0)
    sizes = "p => [...p.querySelectorAll('*')].map(e => parseFloat(getComputedStyle(e).fontSize))"
    assert min(panel.evaluate(sizes)) >= 11
