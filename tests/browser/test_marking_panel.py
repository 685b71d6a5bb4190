"""Marking essays from the keyboard, and the pages that follow."""

import nbformat
from playwright.sync_api import expect

from deskit.grading.authoring.release import release
from tests.cli.test_commands import deskit
from tests.grading.exercises import PIXEL, grades, kiosk_answers, write_kiosk

HOSTILE = '<img src=x onerror="document.title=1"><script>document.title=1</script>'
LONG_NAME = "wolfeschlegelsteinhausenbergerdorffmaximiliana"


def test_essays_are_marked_from_the_keyboard_and_the_pages_fit_a_phone(lab, tmp_path):
    master, out = write_kiosk(tmp_path / "masters"), tmp_path / "out"
    copy = release(master, tmp_path / "handout")
    (tmp_path / "in").mkdir()
    for student, essay in (("ann", "Hire a clerk."), (LONG_NAME, HOSTILE)):
        notebook = kiosk_answers(copy, essay=essay)
        notebook.cells[9].attachments = {"figure.png": {"image/png": PIXEL}}
        nbformat.write(notebook, tmp_path / "in" / f"{student}.ipynb")
    command = "grade", tmp_path / "in", "--out", out, "--exercises", master.parent
    deskit(*command)

    page = lab.run(f"MarkingPanel({str(out)!r})")
    panel = page.locator(".dk-marking")
    expect(panel).to_contain_text("Hire a clerk.")
    expect(panel.locator("img")).to_have_js_property("naturalWidth", 1)
    panel.locator("[name=points]").click()
    page.keyboard.type("9\n")
    expect(panel.get_by_role("alert")).to_contain_text("from 0 to 4")
    page.keyboard.type("1+2.5")
    page.keyboard.press("Tab")
    page.keyboard.type("Say how many.\n")
    expect(panel.locator(".dk-answer")).to_contain_text(HOSTILE)
    page.keyboard.type("0\n")
    expect(panel).to_contain_text("All 2 are marked")
    page.keyboard.press("PageUp")
    expect(panel.locator("[name=points]")).to_have_value("3.5")

    deskit(*command)
    assert {name: row["score"] for name, row in grades(out).items()} == {"ann": "9.5", LONG_NAME: "6"}
    phone = lab.browser.new_page(viewport={"width": 375, "height": 667})
    for path in (out / "summary.html", *sorted((out / "feedback").iterdir(), reverse=True)):
        phone.goto(path.as_uri())
        assert phone.evaluate("document.documentElement.scrollWidth") == 375, path.name
    expect(phone.locator("blockquote")).to_have_text("Say how many.")
    phone.close()
