import re

from playwright.sync_api import expect

IMPORT = "from deskit import Experiment, HundredIntervals"


def test_the_experiment_panel_answers_while_a_long_run_is_under_way(lab):
    page = lab.run(IMPORT, 'Experiment(load("mm1"), 5, until=1e9)', "print('another', 'cell')")
    panel = page.locator(".dk-experiment")
    expect(page.get_by_text("another cell", exact=True)).to_be_visible()
    expect(panel).to_contain_text("0 of 5 runs done")
    panel.get_by_role("slider", name="arrival_rate").press("ArrowLeft")
    expect(panel).to_contain_text("arrival_rate 0.89; 5 runs")
    panel.get_by_role("button", name="Pause").click()
    expect(panel.get_by_role("button", name="Resume")).to_be_visible()


def test_the_notebooks_stop_button_pauses_the_experiment_every_time(lab):
    page = lab.run('Experiment(load("mm1"), 5, until=1e9)')
    for _ in range(4):
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        page.locator('.jp-NotebookPanel-toolbar [data-command="notebook:interrupt-kernel"]').click()
        page.get_by_role("button", name="Resume").click()


def test_the_experiment_panel_finishes_its_runs_unprompted(lab):
    panel = lab.run(IMPORT, 'Experiment(load("mm1"), 5, until=500)').locator(".dk-experiment")
    for _ in range(4):
        panel.get_by_role("slider", name="replications").press("ArrowRight")
    expect(panel.locator(".dk-progress")).to_have_text("Pause80 of 80 runs done")
    panel.get_by_role("combobox", name="measure").select_option(label="wait")
    expect(panel.get_by_role("img", name="Intervals for mean wait").locator(".bar").first).to_be_attached()
    expect(panel.get_by_role("img", name="Intervals for mean wait")).to_contain_text(
        re.compile("80 runs.*; 5 runs")
    )


def test_a_hundred_intervals_are_drawn_again(lab):
    panel = lab.run(IMPORT, "HundredIntervals()").locator(".dk-hundred")
    panel.get_by_role("combobox", name="data").select_option(label="one run")
    panel.get_by_role("button", name="Another hundred").click()
    expect(panel).to_contain_text(re.compile(r"Of all 200 so far.*successive customers"))
    expect(panel.locator(".bar")).to_have_count(100)
