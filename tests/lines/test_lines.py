"""Lines against hand traces."""

import re

import pytest
from pytest import approx
from scipy import stats

from deskit import (
    Arrivals,
    Bag,
    Entry,
    Exit,
    Line,
    ModelError,
    Path,
    Process,
    Queue,
    Script,
    Simulation,
    SimulationError,
    limits,
    load,
    run,
)
from tests.helpers import at_step, events, snapshot

POST = load("line")


def line(*components, **more):
    return Line("Test", [*components, Exit()], **more)


def at(*times, **more):
    return Arrivals(times=times, **more)


def exits(model, **stop):
    """Each entity that left, with the time, in the order of leaving."""
    simulation, found = Simulation(model), []
    while step := simulation.step():
        found += [(note.entity, step.time) for note in step.story if note.kind == "exits"]
    return found


def places(model, component):
    visits = run(model).visits()
    return list(visits[visits.component == component].entity)


def arrival_times(source, **stop):
    return [time for time, event in events(line(source), **stop) if event == "arrivals.arrive"]


def test_the_posts_line():
    result, left = run(POST), exits(POST)
    assert (len(left), left[0][1], left[-1][1]) == (29, 84, 351)
    assert (round(result.tally("queue.wait").mean, 3), result.tally("queue.wait").max) == (23.431, 52.5)
    assert result.statistics("queue.count").max == 6


@pytest.mark.parametrize(("room", "lost"), [(0, 12), (2, 4)])
def test_the_posts_line_with_few_waiting_places(room, lost):
    model = POST.with_settings(waiting_places=room)
    state = run(model).state
    assert (state["arrivals.lost"], state["queue.turned_away"], exits(model)[-1][1]) == (lost, lost, 324)


def test_a_completion_goes_before_an_arrival():
    assert run(line(at(*range(1, 101)), Queue(capacity=0), Process(time=1))).state["arrivals.lost"] == 0


def test_listed_times_are_exact():
    times = [0.1, 0.7, 2.9, 7.3, 1000.1]
    assert arrival_times(at(*times)) == times


def test_blocking():
    model = line(at(1, 2, 3), Queue(), Process("a", 1), Process("b", 3))
    assert exits(model) == [(1, 5), (2, 8), (3, 11)]
    visits = run(model).visits().query("component == 'a'")
    assert list(visits.left - visits.ready) == [0, 2, 2]
    figures = run(model).components().loc["a"]
    assert (figures["time blocked"], figures["utilisation"], figures["throughput"]) == approx(
        (4, 3 / 11, 3 / 11)
    )
    assert run(model).time_average("a.blocked") == approx(4 / 11)


def test_figures_leave_out_the_warm_up():
    figures = run(line(at(0, 1, 6, 7), Process("a", 3)), until=10, warmup=2).components()
    assert (figures.loc["a", "utilisation"], figures.loc["arrivals", "lost"]) == (approx(4 / 8), 1)


@pytest.mark.parametrize(("needs", "expected"), [([5, 2], [(1, 5), (2, 5)]), ([2, 5], [(1, 2), (2, 6)])])
def test_the_stacked_booth(needs, expected):
    booth = Process("booth", "exponential(1)", places=2, stacked=True)
    assert exits(line(at(0, 1), booth, streams={"booth": needs})) == expected


def test_a_bag_lets_entities_overtake_and_a_path_does_not():
    assert exits(line(at(0, 1), Bag("park", "8 - 3 * number"))) == [(2, 3), (1, 5)]
    assert exits(line(at(0, 1), Path("lane", "8 - 3 * number"))) == [(1, 5), (2, 5)]


@pytest.mark.parametrize(
    ("queue", "order"),
    [
        (Queue(), [1, 2, 3, 4]),
        (Queue(order="lifo"), [1, 4, 3, 2]),
        (Queue(order="ranked", rank="-(number % 2)"), [1, 3, 2, 4]),
    ],
)
def test_queue_orders(queue, order):
    assert [entity for entity, _ in exits(line(at(0, 1, 2, 3), queue, Process(time=10)))] == order


def test_a_transit_time_and_a_zero_time_process():
    assert exits(line(at(0, 1), Queue(transit=2.5), Process(time=0))) == [(1, 2.5), (2, 3.5)]


def test_attributes_drive_times_and_rework():
    source = at(0, changes="size = 2.5")
    paint = Process("paint", "size", changes="coats += 1", to=["exit", "paint"], split="coats < 3")
    table = run(line(source, paint, attributes={"size": 0.0, "coats": 0})).entities()
    assert table.loc[1, ["left", "coats", "status"]].tolist() == [7.5, 3, "left"]


def two_ways(split, time=0.5):
    return line(
        at(1, 2, 3, 4), Queue(to=["a", "b"], split=split), Process("a", time, to="exit"), Process("b", time)
    )


def test_splits():
    assert places(two_ways("first open"), "a") == [1, 2, 3, 4]
    assert places(two_ways("first open", 1.5), "a") == [1, 3]
    assert places(two_ways("round robin"), "b") == [2, 4]
    assert places(two_ways("number > 1"), "a") == [1]


def test_a_blocked_entity_keeps_the_way_that_it_drew():
    model = two_ways([0.5, 0.5], time=10).with_streams({"queue.split": [0, 0, 1, 1]})
    assert exits(model) == [(1, 11), (2, 21), (3, 21), (4, 31)]


def test_a_split_by_probability_has_those_shares():
    source = Arrivals(gaps=1, limit=4000, to=["other", "exit"], split=[0.2, 0.8])
    count = run(line(source, Exit("other"))).state["other.count"]
    assert stats.binomtest(count, 4000, 0.2).pvalue > 0.001


def test_a_merge_takes_whoever_has_waited_longest():
    model = line(
        Arrivals("x", times=[0, 1, 4]), Queue("qx", to="process"), Arrivals("y", times=[2, 3, 5]),
        Queue("qy"), Process(time=10),
    )  # fmt: skip
    assert [entity for entity, _ in exits(model)] == [1, 2, 3, 4, 5, 6]


DEADLY = Line(
    "Two that feed each other",
    [Arrivals("x", times=[1]), Process("a", 1, to="b"), Arrivals("y", times=[1]), Process("b", 2, to="a")],
)


def test_a_deadlock_is_reported_when_it_forms():
    simulation = Simulation(DEADLY)
    with pytest.raises(
        SimulationError, match=r"Deadlock at time 3, after step 4: (a -> b -> a|b -> a -> b)\."
    ):
        simulation.goto(99)
    assert (simulation.clock, simulation.state["a.blocked"], simulation.state["b.blocked"]) == (3, 1, 1)
    simulation.back()
    assert simulation._engine.deadlock == ()


def test_a_cycle_with_a_way_out_is_no_deadlock():
    model = line(
        Arrivals("z", times=[0], to="c"), Arrivals("x", times=[1]), Process("a", 1, to="b"),
        Arrivals("y", times=[1]), Process("b", 2, to=["a", "c"]), Process("c", 9),
    )  # fmt: skip
    assert run(model, until=9).state["exit.count"] == 1


def test_releasing_2000_blocked_stations():
    chain = [Process(f"p{n}", 0) for n in range(2000)]
    sources = [Arrivals(f"s{n}", times=[2000 - n], to=f"p{n}") for n in range(2000)]
    model = line(Arrivals(times=[0], to="last"), *sources, *chain, Process("last", 5000))
    simulation = at_step(model, 4001)
    assert sum(value for name, value in simulation.state.items() if name.endswith(".blocked")) == 2000
    assert sum(note.kind == "pull" for note in simulation.step().story) == 2000


def test_counts_at_random_are_uniform_within_their_blocks():
    times = arrival_times(Arrivals(counts=[0, 900, 3], block=10, spacing="random"))
    assert [sum(low <= time < low + 10 for time in times) for low in (0, 10, 20)] == [0, 900, 3]
    assert stats.kstest(times[:900], stats.uniform(10, 10).cdf).pvalue > 0.001


@pytest.mark.parametrize(
    ("source", "expected_by"),
    [
        (Arrivals(rate="20 * clock", peak=200, until=10), lambda t: 10 * t**2),
        (Arrivals(rate=[50, 0, 150], block=5), lambda t: 50 * t.clip(0, 5) + 150 * (t - 10).clip(0, 5)),
        (Arrivals(rate=100, until=10), lambda t: 100 * t),
    ],
)
def test_rates_make_poisson_processes(source, expected_by):
    times = arrival_times(source)
    assert abs(len(times) - 1000) < 4 * 1000**0.5
    assert stats.kstest(times, lambda t: expected_by(t) / 1000).pvalue > 0.001


def test_a_rate_that_falls_to_zero_does_not_hang():
    assert max(arrival_times(Arrivals(rate="5 if clock < 8 else 0", peak=5), until=10_000)) < 8


def test_a_components_name_is_its_stream():
    model = line(Arrivals(gaps="exponential(9)"), streams={"arrivals": Script([1, 2], "never")})
    assert exits(model) == [(1, 1), (2, 3)]


def test_a_failed_step_changes_nothing():
    simulation = at_step(line(at(1, 2, 3), Queue(), Process("oven", "4 - 3 * number")), 1)
    simulation.step()
    before = snapshot(simulation)
    with pytest.raises(
        SimulationError, match=r"Process oven: the delay is -2.*`4 - 3 \* number` \(number = 2\)"
    ):
        simulation.step()
    assert snapshot(simulation) == before


def test_a_queue_that_grows_without_end_is_named(monkeypatch):
    monkeypatch.setattr(limits, "LIST_ENTRIES", 50)
    with pytest.raises(SimulationError, match="Queue queue: it holds 50 entities"):
        run(line(Arrivals(gaps=1), Queue(), Process(time=1000)))


@pytest.mark.parametrize(
    ("components", "message"),
    [
        (lambda: [at(1), Queue(to="exti")], "Queue queue: no component is named exti. Did you mean exit?"),
        (
            lambda: [at(1), Queue("buffer", -1)],
            "Queue buffer: the capacity must be a whole number, 0 or more",
        ),
        (lambda: [at(1), Process(places=1.5)], "the places must be a whole number"),
        (lambda: [at(1, to="exit"), Queue()], "Queue queue: no entity can reach it"),
        (lambda: [at(1), Queue(), Queue()], "Two components are named queue"),
        (lambda: [at(1), Queue(), Entry(to=["queue", "exit"])], "for ever, in no time"),
        (lambda: [at(1), Arrivals("b", times=[1])], "nothing can enter Arrivals"),
        (lambda: [Queue()], "needs Arrivals"),
        (lambda: [at(-1)], "a time must be finite and not negative"),
        (lambda: [Arrivals(gaps=1, times=[1])], "exactly one of"),
        (lambda: [Arrivals(counts=[1])], "block="),
        (lambda: [Arrivals(rate="clock")], "needs peak="),
        (lambda: [Arrivals(gaps="number")], "belongs to an entity"),
        (lambda: [at(1, split=[0.5])], "add up to 1"),
        (lambda: [at(1, split="roundrobin")], "Did you mean round robin?"),
        (lambda: [at(1), Queue(order="ranked")], "go together"),
        (lambda: [at(1), Queue(capacity=0, transit=1)], "cannot hold an entity"),
        (lambda: [at(1), Process(time="queu.count")], "no component is named queu"),
        (lambda: [at(1), Process(changes="number = 2")], "cannot be changed"),
        (lambda: [at(1), Process("the oven")], "letters, digits"),
    ],
)
def test_mistakes_are_refused_by_name(components, message):
    with pytest.raises(ModelError, match=re.escape(message)):
        line(*components())


def test_a_line_must_end_somewhere():
    with pytest.raises(ModelError, match="Process process: it leads nowhere"):
        Line("Test", [at(1), Process()])


def test_edits():
    grown = POST.add_component(Path("walk", 6), before="exit")
    assert exits(grown)[0] == (1, 90)
    assert grown.remove_component("walk") == POST
    assert DEADLY.change_component("a", name="c").component("b").to == ("c",)


def test_the_gantt_chart_has_a_bar_for_each_stretch():
    figure = run(line(at(1, 2, 3), Queue(), Process("a", 1), Process("b", 3))).gantt()
    drawn = {bars.get_label(): sum(bar.get_width() for bar in bars) for bars in figure.axes[0].containers}
    assert drawn == {"waiting": 2, "busy": 12, "blocked": 4}
