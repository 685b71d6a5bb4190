"""One site is built, and one student works through it, since both are slow."""

import csv
import json
import os
import re
import shutil
import tarfile
from urllib.parse import unquote, urlsplit

import pytest
from bs4 import BeautifulSoup
from click.testing import CliRunner
from playwright.sync_api import expect

from deskit.cli import main
from deskit.grading.authoring.notebooks import HIDDEN, SOLUTION, read_notebook
from tests.browser.lab import CHROMIUM
from tests.browser.site import PATIENCE_MS, browsing
from tests.browser.test_stepper import expect_step, press
from tests.lessons.harness import ROOT, lesson

pytestmark = pytest.mark.xdist_group("site")

PLACE = "some course/2nd"
SIMPY = """%%stepper
import simpy
def clock(env):
    while True:
        yield env.timeout(2)
env = simpy.Environment()
env.process(clock(env))
env.run(until=9)"""


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    if not (CHROMIUM and shutil.which("npm")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("it needs chromium and npm on the PATH")
    folder = tmp_path_factory.mktemp("served")
    built = CliRunner().invoke(main, ["site", str(folder / PLACE)], catch_exceptions=False)
    assert built.exit_code == 0, built.output
    assert "Left out" not in built.output
    return folder


@pytest.fixture(scope="module")
def browser(root):
    with browsing(root, PLACE) as site:
        site.page.goto(site.url)
        site.page.get_by_role("link", name="00 · Start here").click()
        site.wait_for_python()
        yield site


@pytest.fixture
def site(browser):
    browser.elsewhere.clear()
    yield browser
    assert browser.elsewhere == []


def solutions(name):
    cells = read_notebook(ROOT / "exercises/solutions" / name).cells
    return [re.sub(r"(?m)^ *###.*\n?", "", cell.source) for cell in cells if cell.answers]


def test_no_solution_or_hidden_check_is_in_the_site(root):
    (archive,) = root.rglob("packages-*.bin")
    with tarfile.open(archive) as packages:
        assert not [name for name in packages.getnames() if name.endswith(".ipynb")]
    assert not list(root.rglob("solutions"))
    for path in (root / PLACE / "files").rglob("*.ipynb"):
        text = "\n".join(cell.source for cell in read_notebook(path).all_cells)
        assert not SOLUTION.search(text)
        assert not HIDDEN.search(text)


def test_the_map_has_every_notebook_and_all_links_lead_somewhere(root):
    home, listed = root / PLACE, set()
    for page in (home / "index.html", *home.glob("manual/*.html")):
        for link in BeautifulSoup(page.read_text("utf-8"), "html.parser").select("a[href]"):
            address = urlsplit(link["href"])
            assert address.scheme or (page.parent / address.path).exists()
            if address.query and page.parent == home:
                listed.add(unquote(address.query.removeprefix("path=")))
    course = [*ROOT.glob("lessons/*.ipynb"), *ROOT.glob("exercises/*.ipynb")]
    assert listed == {path.relative_to(ROOT).as_posix() for path in course}


def test_the_start_page_runs_and_a_changed_model_steps(site):
    assert site.run_all() == []
    expect(site.page.locator(".jp-OutputArea").first).to_contain_text("deskit is working.")
    changed = 'load("carwash").add_vertex("DRY").add_edge("RUN", "DRY", priority=0)'
    panel = site.run(f"Stepper({changed}, at=1)").locator(".dk-stepper")
    press(panel, "Step")
    expect_step(panel, 2)
    expect(panel.locator(".lit .name")).to_have_text("DRY")


def test_simpy_the_sliders_and_data_files(site):
    panel = site.run(SIMPY).locator(".dk-stepper")
    press(panel, "Step")
    expect_step(panel, 1)
    sliders = site.run("from deskit import CapacitySliders\nCapacitySliders()")
    expect(sliders.locator(".dk[data-state='live']")).to_have_count(1)
    size = (ROOT / "lessons/data/cafe-orders.csv").stat().st_size
    expect(site.run('print(len(open("data/cafe-orders.csv", "rb").read()))')).to_contain_text(str(size))


def test_the_editor(site):
    editor = site.run('from deskit import Editor, load\nEditor(load("carwash"))')
    expect(editor.locator(".dk[data-state='live']").first).to_contain_text("START")


def test_a_runaway_cell_shows_progress_and_is_stopped_with_the_variables_kept(site):
    output = site.start('from deskit import load, run\nkept = 6 * 7\nrun(load("mm1"), until=1e7)')
    expect(output).to_contain_text("Running: time")
    site.page.get_by_role("button", name="Interrupt the kernel").click()
    site.await_script("() => running")
    output = site.start('print("begun")\nwhile True: pass')
    expect(output).to_contain_text("begun")
    site.page.get_by_role("button", name="Interrupt the kernel").click()
    expect(output).to_contain_text("KeyboardInterrupt")
    expect(site.run("print(kept)")).to_contain_text("42")


def test_a_package_that_cannot_be_reached_is_explained(site):
    output = site.run('from deskit import load, run\nrun(load("counter")).trace()')
    expect(output).to_contain_text("needs pandas, which comes from Pyodide's distribution, and that cannot")
    assert any("/pandas-" in address for address in site.elsewhere)
    site.elsewhere.clear()


@pytest.mark.parametrize("number", ["01", "02", "04", "05", "06"])
def test_a_lesson_runs_and_its_solved_exercise_earns_full_marks(site, number):
    path = lesson(number)
    site.open(f"lessons/{path.name}")
    assert site.run_all() == []
    panels = path.read_text("utf-8").count("This is a picture. To make it live")
    expect(site.page.locator(".dk[data-state='live']")).to_have_count(panels, timeout=PATIENCE_MS)
    site.open(f"exercises/{path.name}")
    site.answer(solutions(path.name))
    assert site.run_all() == []
    expect(site.page.get_by_role("row", name="Total").last).to_have_text(re.compile(r"^Total(\d+)\1$"))


def test_work_survives_a_reload_and_the_download_earns_the_marks_that_were_shown(site, tmp_path):
    name, page = "01-clock-and-event-list.ipynb", site.page
    site.open(f"exercises/{name}")
    page.get_by_role("button", name="Fresh copy").click()
    expect(page).to_have_url(re.compile("fresh1"))
    site.wait_for_python()
    site.answer(solutions(name)[:4])
    page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
    page.reload()
    site.wait_for_python()
    assert site.run_all() == []
    # The first four questions are worth 2, 2, 2 and 1.
    expect(page.get_by_role("row", name="Total").last).to_have_text("Total710")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download to hand in").click()
    download.value.save_as(tmp_path / "in" / "ada" / download.value.suggested_filename)
    masters = str(ROOT / "exercises/solutions")
    arguments = ["grade", str(tmp_path / "in"), "--out", str(tmp_path / "marks"), "--exercises", masters]
    assert CliRunner().invoke(main, arguments).exit_code == 0
    (row,) = csv.DictReader((tmp_path / "marks/grades.csv").read_text("utf-8-sig").splitlines())
    assert (float(row["score"]), float(row["max_score"])) == (7, 10)


def test_a_new_version_of_a_notebook_does_not_replace_the_students_own(site, root):
    path = "exercises/02-event-graphs.ipynb"
    site.open(path)
    site.run("# My own work")
    site.page.wait_for_function("!jupyterapp.shell.currentWidget.context.model.dirty")
    published = root / PLACE / "files" / path
    published.write_text(json.dumps({**json.loads(published.read_bytes()), "cells": []}))
    site.page.reload()
    expect(site.page.get_by_role("heading", level=1)).to_contain_text("Exercise 02", timeout=PATIENCE_MS)
    assert "# My own work" in site.page.evaluate("jupyterapp.shell.currentWidget.context.model.toString()")
