import inspect
import re
from itertools import pairwise

import pytest
from pytest import approx

from deskit import Simulation, WarmUpSlider, autocorrelation, confidence_interval, load, run
from deskit.kernel.engine import Engine
from tests.helpers import at_step, slide
from tests.lessons.harness import assert_quoted_and_shown, cells, defined, lesson

FIGURES = {
    "08": ["14", "0.7", "2.8", "60", "25", "1.06", "0.84", "0.82"],
    "14": ["0.76"],
}


@pytest.mark.parametrize("number", FIGURES)
def test_figures_in_the_prose_are_shown_by_a_cell(number):
    assert_quoted_and_shown(number, FIGURES[number])


def test_08_directions():
    pharmacy = defined("08", "pharmacy")
    rows = list(run(pharmacy, until=20, watch="Q").rows())
    assert rows[1:3] == [(2, 1, "ENTER", 1), (3, 1, "START", 0)]
    assert [row[1:] for row in rows[6:8]] == [(5, "LEAVE", 3), (5, "START", 2)]
    assert at_step(pharmacy, 8).future[0].time == 8
    assert (sum(1 <= row[1] <= 11 for row in rows), len(rows)) == (12, 16)
    came, began = ([row[1] for row in rows if row[2] == event] for event in ("ENTER", "START"))
    assert [b - a for a, b in zip(came, began, strict=True)] == [0, 3, 5, 6, 0]
    assert run(pharmacy, until=9).state["Q"] == 1


def test_08_the_finished_box_agrees_with_the_records():
    inside = "sum(Q) + sum(machines) - sum(S)"
    shop = run(load("jobshop").with_settings(ring_size=1000), until=1000, watch=inside)
    recorded = run(load("jobshop_transient"), until=1000, watch=[]).tally("time in shop").mean
    assert shop.time_average(inside) * 1000 / shop.occurrences["ENTER"] == approx(recorded, rel=0.02)


def printed(number):
    outputs = [output for cell in cells(lesson(number), "code") for output in cell.outputs]
    return "\n".join(output.get("text") or output.data["text/plain"] for output in outputs)


def test_12_the_stored_results_bear_out_the_prose():
    text = printed("12")
    ends = re.findall(r"interval, ([\d.]+) to ([\d.]+)", text)
    assert [float(low) < 40 < float(high) for low, high in ends] == [False, True, True]
    assert "MSER's cut (40)" in text
    assert "queue.count does not settle" in text
    waiting = [int(count) for count in re.findall(r"(\d+) patients waiting", text)]
    assert all(later > 2 * earlier for earlier, later in pairwise(waiting))
    assert len(waiting) == 4


def test_12_answers_about_the_slider():
    slider = WarmUpSlider(defined("12", "ward"), 20, until=200, watch="beds.count", exact=40)
    assert next(day for day in range(200) if 40 in slider._interval(day)) == 27
    assert "Your cut 180" in slide(slider, cut_off=180)["table"]
    assert slider._interval(180).half_width > 2 * slider._interval(40).half_width


def test_12_answers_about_the_batches():
    log = run(defined("12", "ward"), until=5050).trace()
    midnights = log["beds.count"].to_numpy()[log["time"].searchsorted(range(50, 5050)) - 1]
    means = {size: midnights.reshape(-1, size).mean(axis=1) for size in (1, 5, 20, 50, 100, 250)}
    assert [size for size in means if autocorrelation(means[size], 1)[1] < 0.2] == [50, 100, 250]
    first, enough, last = (confidence_interval(means[size]).half_width for size in (1, 50, 250))
    assert (round(enough / first), last < 1.5 * enough) == (4, True)
    assert autocorrelation(midnights)[30] < 0.05


def test_14_directions():
    by_loop = defined("14", "by_loop")
    assert by_loop([1, 2, 1], [4, 3, 2]) == [0, 2, 4]
    source = next(cell.source for cell in cells(lesson("14"), "code") if "def by_loop" in cell.source)
    assert len(list(filter(None, source.splitlines()))) <= 20
    three = Simulation(defined("14", "desk").with_streams(arrivals=[1, 2, 1, 99], service=[4, 3, 2]))
    steps = [three.step() for _ in range(6)]
    assert [pending.event for pending in steps[1].scheduled] == ["ENTER", "START"]
    assert [(step.time, step.event) for step in steps[4:]] == [(4, "ENTER"), (5, "LEAVE")]


def test_14_the_code_that_is_read_has_what_the_reader_is_told_to_find():
    assert re.search(r"pop\(.*self\.clock = .*self\.execute\(", inspect.getsource(Engine.step), re.DOTALL)
    assert re.search(r"def ENTER.*Q \+= 1.*S > 0.*'START'", str(load("mm1").python()), re.DOTALL)


def test_14_the_stored_results_bear_out_the_prose():
    text = printed("14")
    loop, simpy, deskit = re.findall(r": +([\d.]+) minutes\n", text)
    assert loop == simpy == deskit
    tests = re.findall(r"wait ([\d.]+) ± ([\d.]+) minutes, and ([\d.]+)", text)
    covered = [abs(float(mean) - float(exact)) < float(width) for mean, width, exact in tests]
    assert covered == [True, False, False, True]
    assert (tests[0][2], tests[0][0]) == ("16.00", tests[1][0])
    assert "S + BUSY == clerks is broken (S = 1, BUSY = 0" in text


def test_14_the_missing_lines_bring_simpy_to_the_formula():
    code, prose = (cells(lesson("14"), kind) for kind in ("code", "markdown"))
    unfinished = next(cell.source for cell in code if "Visit the cashier" in cell.source)
    answer = next(cell.source for cell in prose if "The missing lines" in cell.source)
    lines, namespace = re.search(r"```python\n(.*?)```", answer, re.DOTALL)[1], {}
    exec(code[0].source + "\n" + unfinished.replace("    # Visit the cashier here.\n", lines), namespace)
    assert sum(namespace["times"]) / len(namespace["times"]) == approx(namespace["exact"], abs=0.5)
