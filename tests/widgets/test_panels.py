"""What all widgets share, and the stepper as one of ipywidgets' own."""

import re
import threading
import warnings

import pytest
from ipywidgets import IntSlider, link

import deskit
from deskit import Edge, ModelError, Question, Stepper, equivalent, load, run
from deskit.kernel.errors import ModelWarning, warn, warnings_to
from tests.helpers import click, graph, shown, slide, ticker
from tests.own_models import supermarket

WASH = load("carwash")
WIDGETS = {
    "Stepper": lambda: Stepper(WASH),
    "Comparison": lambda: equivalent(WASH, WASH.with_settings(machines=2)).open(),
    "Question": lambda: Question("?", answer=1),
    "CapacitySliders": deskit.CapacitySliders,
    "WarmUpSlider": lambda: deskit.WarmUpSlider(load("mm1"), 2, 50, watch="Q"),
    "Lattice": deskit.Lattice,
    "Inversion": deskit.Inversion,
    "Experiment": lambda: deskit.Experiment(WASH, 2, 5),
    "HundredIntervals": deskit.HundredIntervals,
}


@pytest.mark.parametrize("name", WIDGETS)
def test_an_error_while_drawing_is_shown_and_the_panel_recovers(name, monkeypatch):
    panel = WIDGETS[name]()
    with monkeypatch.context() as patch:
        patch.setattr(panel, "_slots", lambda: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            panel._operate()
        assert "deskit itself failed" in shown(panel)["alerts"]
    panel._operate()
    assert shown(panel)["alerts"] == ""
    assert "To make it live" in panel._repr_mimebundle_()[0]["text/html"]


def test_a_panel_on_another_thread_does_not_take_a_cells_warnings():
    collected, entered, done = [], threading.Event(), threading.Event()

    def callback():
        with warnings_to(collected.append):
            entered.set()
            done.wait()

    thread, handler = threading.Thread(target=callback), warnings.showwarning
    thread.start()
    entered.wait()
    try:
        assert warnings.showwarning is handler
        with pytest.warns(ModelWarning):
            warn("from a cell")
    finally:
        done.set()
        thread.join()
    assert collected == []


def test_the_step_can_be_linked_and_observed():
    stepper, slider, seen = Stepper(load("counter"), at=2), IntSlider(max=99), []
    link((stepper, "steps"), (slider, "value"))
    stepper.observe(lambda change: seen.append((change.new, stepper.clock)), "steps")
    slider.value = 4
    assert "step 4" in shown(stepper)["status"]
    click(stepper, "step")
    assert slider.value == 5
    stepper.steps = 1000
    assert [step for step, _ in seen] == [4, 5, 16] and seen[:2] == [(4, 5), (5, 6)]
    with pytest.raises(ModelError, match="0 or more"):
        stepper.steps = -1


@pytest.mark.parametrize("spike", [3, 9_001, 70_001, 99_990])
def test_the_plot_covers_the_whole_run_and_keeps_a_peak_of_one_step(spike):
    stepper = Stepper(
        ticker(f"N += 1; X = 77 if N == {spike} else N % 2", {"N": 0, "X": 0}), watch="X", at=100_000
    )
    assert shown(stepper)["plot"].split() == ["X", "0", "77", "0", "time", "99999.00"]
    assert len(stepper._frame["slots"]["plot"]) < 30_000
    stepper.goto(spike)
    assert "77" in shown(stepper)["plot"].split()
    stepper.back()
    assert "77" not in shown(stepper)["plot"].split()


def test_the_plot_is_the_same_however_the_run_got_there():
    jumped, walked = Stepper(load("jobshop"), at=70_000), Stepper(load("jobshop"))
    walked.run_to(time=jumped.clock + 50)
    walked.goto(70_000)
    assert jumped._frame["slots"]["plot"] == walked._frame["slots"]["plot"]
    highest = run(load("jobshop"), steps=70_000, watch="Q[1]").statistics("Q[1]").max
    assert f"Q[1] 0 {highest:g} " in shown(jumped)["plot"]


@pytest.mark.parametrize(
    ("more", "stops_at", "note"),
    [
        ({"invariants": "N < 60000"}, 60_000, "N < 60000 is broken"),
        ({"watch": "1 / (N - 60000)"}, 90_000, "Next"),
    ],
)
def test_a_long_jump_stops_where_a_run_would(more, stops_at, note):
    stepper = Stepper(ticker("N += 1", {"N": 0}, **more), at=90_000)
    assert stepper.steps == stops_at and note in shown(stepper)["note"]
    ending = graph({"T": "N += 1"}, [Edge("T", "T", 1, when="N < 50000")], {"N": 0})
    assert Stepper(ending, at=90_000).steps == 50_000


def test_running_to_what_never_happens_says_so():
    stepper = Stepper(load("counter"))
    assert (
        "The run ended before Q > 9 was true"
        in click(stepper, "run_to", kind="condition", condition="Q > 9")["note"]
    )


@pytest.mark.parametrize(
    ("value", "guess", "mark"), [(0.004, "0", "✗"), (0.004, "0.004", "✓"), (2.346, "2.35", "✓")]
)
def test_a_small_value_must_be_predicted_closely(value, guess, mark):
    stepper = Stepper(ticker(f"X = {value}", {"X": 1.0}), predict="value")
    assert click(stepper, "guess_value", subject="X", guess=guess)["note"].startswith(mark)


def test_the_trace_does_not_give_away_the_next_event():
    assert (
        "ENTER at 5.00" not in shown(Stepper(load("counter"), at=3, view="trace", predict="event"))["stage"]
    )


@pytest.mark.parametrize(
    ("typed", "start"), [("4,000", "✓"), ("4 000.0", "✓"), ("4,00", "Your"), ("0,400", "Your")]
)
def test_thousands_may_be_separated(typed, start):
    assert click(Question("?", answer=4000), "answer", key=typed)["feedback"].startswith(start)


def test_a_sources_figures_stand_under_their_own_headings():
    assert shown(Stepper(supermarket(), at=1))["state"].startswith(
        "made lost customers_arriving 0 → 1 0 count blocked"
    )


def test_side_by_side_both_sides_mark_what_differs_and_follow_an_entity():
    shop = supermarket()
    panel = equivalent(
        shop, shop.change_component("waiting_for_checkout", capacity=1), "waiting_for_checkout.count"
    ).open()
    click(panel, "instant")
    for side in "01":
        marked = re.findall(r'data-key="([^"]*)" class="[^"]*differs', panel._frame["slots"][f"state {side}"])
        assert marked == ["waiting_for_checkout.count"]
    assert "#2 came at" in click(panel, "follow", key="2", side="1")["explanation 1"]
    assert 'class="ring"' in panel._frame["slots"]["stage 1"]


def test_the_capacity_sliders_refuse_a_fraction_of_a_place_and_give_their_error():
    with pytest.raises(
        ModelError, match=r"waiting_places must be a whole number from 0 to 15, but it is 2\.5"
    ):
        deskit.CapacitySliders(waiting_places=2.5)
    assert re.search(
        r"share lost 0\.\d+ ± 0\.0\d+ 0\.500", slide(deskit.CapacitySliders(0), load=1.0)["table"]
    )
