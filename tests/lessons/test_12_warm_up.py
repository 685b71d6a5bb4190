import re
from itertools import pairwise

from deskit import WarmUpSlider, autocorrelation, confidence_interval, run
from tests.helpers import slide
from tests.lessons.harness import defined, printed


def test_the_stored_results_bear_out_the_prose():
    text = printed("12")
    ends = re.findall(r"interval, ([\d.]+) to ([\d.]+)", text)
    assert [float(low) < 40 < float(high) for low, high in ends] == [False, True, True]
    assert "MSER's cut (40)" in text
    assert "queue.count does not settle" in text
    waiting = [int(count) for count in re.findall(r"(\d+) patients waiting", text)]
    assert all(later > 2 * earlier for earlier, later in pairwise(waiting))
    assert len(waiting) == 4


def test_answers_about_the_slider():
    slider = WarmUpSlider(defined("12", "ward"), 20, until=200, watch="beds.count", exact=40)
    assert next(day for day in range(200) if 40 in slider._interval(day)) == 27
    assert "Your cut 180" in slide(slider, cut_off=180)["table"]
    assert slider._interval(180).half_width > 2 * slider._interval(40).half_width


def test_answers_about_the_batches():
    log = run(defined("12", "ward"), until=5050).trace()
    midnights = log["beds.count"].to_numpy()[log["time"].searchsorted(range(50, 5050)) - 1]
    means = {size: midnights.reshape(-1, size).mean(axis=1) for size in (1, 5, 20, 50, 100, 250)}
    assert [size for size in means if autocorrelation(means[size], 1)[1] < 0.2] == [50, 100, 250]
    first, enough, last = (confidence_interval(means[size]).half_width for size in (1, 50, 250))
    assert (round(enough / first), last < 1.5 * enough) == (4, True)
    assert autocorrelation(midnights)[30] < 0.05
