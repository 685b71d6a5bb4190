from playwright.sync_api import expect

from tests.browser.test_stepper import press


def test_a_counterexample_opens_side_by_side(lab):
    page = lab.run(
        'shop = load("jobshop")\nequivalent(shop, shop.preempt("FINSH", "NEXTG"), ["Q", "S"]).open()'
    )
    panel = page.locator(".dk-stepper")
    left, right = panel.locator("[data-side]").nth(0), panel.locator("[data-side]").nth(1)
    expect(panel).to_contain_text("They agree now")
    assert left.bounding_box()["y"] == right.bounding_box()["y"]
    assert panel.bounding_box()["height"] < page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
    press(panel, "Step")
    expect(left.locator(".lit .name")).to_have_text("FINSH")
    expect(right).to_contain_text("runs at once (*)")
    press(panel, "Next instant")
    expect(panel.get_by_role("alert")).to_contain_text("and the instant is over")
    press(right, "Vertex FINSH")
    expect(right).to_contain_text("runs NEXTG(TASK) at once")
    expect(left).not_to_contain_text("State changes")
    expect(right.locator("button.differs").first).to_be_visible()
    page.keyboard.press("Escape")
    expect(right).not_to_contain_text("State changes")
    press(panel, "Just before they part")
    expect(panel).to_contain_text("They agree now")


def test_the_tie_explorer(lab):
    panel = lab.run('Stepper(load("counter").with_settings(arrivals=[2, 7]), at=3)').locator(".dk-stepper")
    press(panel, "Try the other order")
    expect(panel.get_by_role("table", name="Other orders")).to_contain_text("if ENTER went first")


def test_the_capacity_sliders_redraw(lab):
    panel = lab.run("CapacitySliders(waiting_places=4, load=1.0)").locator(".dk-capacity")
    row = panel.get_by_role("row", name="share lost")
    expect(row).to_contain_text("0.167")
    panel.get_by_role("slider", name="waiting places").press("Home")
    expect(row).to_contain_text("0.500")
