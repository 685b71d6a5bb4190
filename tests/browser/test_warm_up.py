from playwright.sync_api import expect


def test_the_cutoff_is_dragged_across_the_plot(lab):
    page = lab.run(
        'from deskit import WarmUpSlider\nWarmUpSlider(load("mm1"), 3, until=400, watch="Q", exact=8.1)'
    )
    panel = page.locator(".dk-warm-up")
    row = panel.get_by_role("row", name="Your cut")
    expect(row.get_by_role("cell").first).to_have_text("0")
    axis = panel.locator("path.axis").bounding_box()
    middle = axis["y"] + axis["height"] / 2
    page.mouse.move(axis["x"], middle)
    page.mouse.down()
    page.mouse.move(axis["x"] + axis["width"] * 0.75, middle, steps=5)
    page.mouse.up()
    expect(row.get_by_role("cell").first).to_have_text("300")
    page.keyboard.press("ArrowLeft")
    expect(row.get_by_role("cell").first).to_have_text("298")
    panel.get_by_role("slider", name="smoothing").press("Home")
    expect(panel.locator(".smooth")).to_have_attribute("d", panel.locator(".other").get_attribute("d"))
