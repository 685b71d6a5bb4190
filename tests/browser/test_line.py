from playwright.sync_api import expect

from tests.browser.test_stepper import expect_step, press


def test_the_line_steps_and_an_entity_can_be_followed(lab):
    # Entity 2 is served from 97.5 to 106.5, and entity 3 arrives at 105.
    panel = lab.run('Stepper(load("line"), at=3)').locator(".dk-stepper")
    press(panel, "Step")
    expect(panel).to_contain_text("the push is refused, and #3 waits in queue")
    expect(panel.locator(".link.refused")).to_contain_text("✗ 3")
    expect(panel.get_by_role("button", name="Process process")).to_contain_text("full")
    expect(panel.get_by_role("button", name="Process process").locator(".faded")).to_have_count(3)
    press(panel, "Entity 3")
    press(panel, "Next move")
    expect_step(panel, 5)
    expect(panel).to_contain_text("process has room, and pulls #3 from queue")
    expect(panel.get_by_role("button", name="Process process").locator(".faded")).to_have_count(0)
    expect(panel.get_by_role("table", name="Future event list")).to_contain_text("115.50process.done(3)")
    press(panel, "Entities")
    expect(panel.get_by_role("table", name="Entities")).to_contain_text("left at 106.50")
    press(panel, "Back")
    expect(panel.get_by_role("table", name="Entities")).to_contain_text("in queue")
    press(panel, "Report")
    expect(panel.get_by_role("table", name="Report")).to_contain_text("utilisation")


def test_the_emergency_department_explains_a_wait_and_charts_its_nurses(lab):
    panel = lab.run(
        "ed = load('emergency').with_settings(nurses=[2, 2, 2]).change_component('arrivals', size=3)\n"
        "Stepper(ed, at=1)"
    ).locator(".dk-stepper")
    expect(panel.locator(".unit.busy")).to_have_count(2)
    press(panel, "Entity 3")
    expect(panel).to_contain_text("#3 needs a nurse. Both are busy, with #1 until")
    press(panel, "Step")
    expect(panel).to_contain_text("The freed units are handed out")
    assert panel.locator(".traveller").first.evaluate("e => getComputedStyle(e).animationName") == "dk-travel"
    press(panel, "Report")
    expect(panel.get_by_role("img", name="The units of nurse over time")).to_be_attached()
    expect(panel.get_by_role("table", name="Waits")).to_contain_text("median")
