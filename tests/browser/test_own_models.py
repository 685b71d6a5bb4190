"""A student's own model can be read at 1366 x 768."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.browser.test_lessons import OVERLAPPING_LABELS
from tests.browser.test_stepper import expect_step, press

MODELS = (Path(__file__).parents[1] / "own_models.py").read_text(encoding="utf-8")

SMALLEST_TEXT = """panel => Math.min(...[...panel.querySelectorAll('*')]
    .filter(e => e.checkVisibility() && [...e.childNodes].some(n => n.nodeType == 3 && n.data.trim()))
    .map(e => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1)))"""
CURRENT_IS_IN_VIEW = """stage => {
    const [inner, outer] = [stage.querySelector('.current'), stage].map(e => e.getBoundingClientRect());
    return inner.left > outer.left - 2 && inner.right < outer.right + 2
        && inner.top > outer.top - 2 && inner.bottom < outer.bottom + 2;
}"""
CLIPPED = """panel => [...panel.querySelectorAll('.dk-panels :is(th, td, button, div)')]
    .filter(e => e.scrollWidth > e.clientWidth + 1 && !e.closest('thead')).map(e => e.textContent)"""


def test_large_models_are_legible_and_the_stage_follows_the_step(lab):
    calls = ["clinic(), at=100", "tangle(60, 60), at=25", "supermarket(), at=2", "transfer_line(), at=300"]
    page = lab.run(MODELS, *(f"Stepper({call})" for call in calls))
    expect(page.locator(".dk")).to_have_count(len(calls))
    for panel, call in zip(page.locator(".dk").all(), calls, strict=True):
        first = int(call.rpartition("=")[2])
        for step in range(first + 1, first + 9):
            press(panel, "Step")
            expect_step(panel, step)
            assert panel.locator(".dk-stage").evaluate(CURRENT_IS_IN_VIEW), (call, step)
        assert panel.evaluate(SMALLEST_TEXT) >= 10.99
        assert panel.evaluate(CLIPPED) == []
        assert (
            panel.bounding_box()["height"] < page.locator(".jp-WindowedPanel-outer").bounding_box()["height"]
        )
    assert page.evaluate(OVERLAPPING_LABELS) == []


def test_zoom_pan_full_screen_and_the_keyboard(lab):
    page = lab.run(MODELS, "Stepper(clinic(), at=2)")
    panel, stage = page.locator(".dk"), page.locator(".dk-stage")
    vertex = panel.get_by_role("button", name="Vertex PATIENT_ARRIVES")
    width = vertex.bounding_box()["width"]
    press(panel, "Zoom in")
    assert vertex.bounding_box()["width"] == pytest.approx(1.25 * width, rel=0.02)
    assert stage.evaluate(CURRENT_IS_IN_VIEW)

    box, scrolled = vertex.bounding_box(), stage.evaluate("stage => stage.scrollTop")
    page.mouse.move(box["x"] + 30, box["y"] + 25)
    page.mouse.down()
    page.mouse.move(box["x"] + 30, box["y"] - 15, steps=4)
    page.mouse.up()
    assert stage.evaluate("stage => stage.scrollTop") == pytest.approx(scrolled + 40, abs=2)
    press(panel, "Fit the whole picture")
    assert stage.evaluate("stage => stage.scrollHeight <= stage.clientHeight")
    expect(panel).not_to_contain_text("State changes")
    page.keyboard.press("0")

    stage.focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(panel).to_contain_text("patients_waiting_for_registration += 1")
    page.keyboard.press("Escape")
    expect(panel).not_to_contain_text("State changes")
    stage.focus()
    for _ in range(2):
        page.keyboard.press("Tab")
    assert panel.locator(".dk-future").evaluate("table => table.contains(document.activeElement)")

    press(panel, "Full screen")
    expect(panel.get_by_role("button", name="Full screen")).to_have_attribute("aria-pressed", "true")
    screen = page.evaluate("[innerWidth, innerHeight]")
    assert [panel.bounding_box()[side] for side in ("width", "height")] == pytest.approx(screen, abs=2)
    assert vertex.bounding_box()["width"] > 1.1 * width
    page.keyboard.press("ArrowRight")
    expect_step(panel, 3)


def test_the_stepper_links_to_a_slider_inside_a_tab(lab):
    cell = """import ipywidgets as w
stepper, slider, other = Stepper(clinic(), at=40), w.IntSlider(max=500), w.IntSlider(max=500)
w.link((stepper, "steps"), (slider, "value"))
other.value = 40
w.jslink((stepper, "steps"), (other, "value"))
w.Tab([w.Label("Nothing here"), w.VBox([slider, other, w.HBox([stepper])])], titles=["First", "Second"])"""
    page = lab.run(MODELS, cell)
    page.get_by_text("Second", exact=True).last.click()
    panel, readouts = page.locator(".dk"), page.locator(".widget-readout")
    expect_step(panel, 40)
    page.wait_for_function(CURRENT_IS_IN_VIEW, arg=page.locator(".dk-stage").element_handle())
    assert panel.bounding_box()["width"] > 800
    for number in (0, 1):
        page.locator(".noUi-handle").nth(number).press("ArrowRight")
        expect_step(panel, 41 + number)
    press(panel, "Step")
    expect(readouts).to_have_text(["43", "43"])
