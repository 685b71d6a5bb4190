from playwright.sync_api import expect


def test_the_menus_and_sliders_redraw_the_pictures(lab):
    page = lab.run("Inversion()", "Lattice()")
    inversion, lattice = page.locator(".dk-picture-panel").first, page.locator(".dk-picture-panel").nth(1)
    inversion.get_by_role("combobox", name="variate").select_option("uniform(3, 8)")
    inversion.get_by_role("slider", name="U", exact=True).press("End")
    expect(inversion).to_contain_text("U = 0.99 gives x = 7.95.")

    lattice.get_by_role("combobox", name="generator").select_option("RANDU")
    lattice.get_by_role("combobox", name="view").select_option("triples")
    expect(lattice).to_contain_text("three numbers in a row")
    before = lattice.locator(".dots").get_attribute("d")
    lattice.get_by_role("slider", name="turn").press("ArrowRight")
    expect(lattice.locator('[data-control="turn"] .widget-readout')).to_have_text("71")
    expect(lattice.locator(".dots")).not_to_have_attribute("d", before)
    assert lattice.evaluate("panel => panel.scrollWidth <= panel.clientWidth && panel.clientHeight < 500")
