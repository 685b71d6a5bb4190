"""Batches, assembly, giving up, groups, timetables that repeat, state and the shortest queue, by hand."""

import pytest
from pytest import approx

import deskit
from deskit import (
    Arrivals,
    Assemble,
    Assign,
    Bag,
    Batch,
    Exit,
    Line,
    Process,
    Queue,
    Separate,
    Simulation,
    SimulationError,
    equivalent,
    load,
    run,
    save,
)
from tests.helpers import snapshot
from tests.lines.generated import rich_line


def left(*components, until=None, **more):
    return list(
        run(Line("Example", [*components, Exit()], **more), until=until).entities()["left"].fillna(-1)
    )


def test_a_batch_with_a_longest_wait():
    batch = Batch("batch", size=2, longest_wait=3)
    assert left(Arrivals(times=[1, 2, 3, 4, 5]), batch, Queue(), Process(time=1), Separate()) == [
        3,
        3,
        5,
        5,
        9,
    ]


def test_batches_inside_batches_part_in_order():
    packing = Batch("box", 2), Batch("pallet", 2), Bag("lorry", 10), Separate("boxes"), Process("open", 5)
    assert left(Arrivals(times=[1, 2, 3, 4]), *packing, Separate("items"), Process("shelve", 1)) == [
        20,
        21,
        25,
        26,
    ]


def test_all_of_a_batch_leave_at_an_exit():
    assert left(Arrivals(times=[1, 2, 3, 4, 5]), Batch("box", 2), Batch("pallet", 2)) == [4, 4, 4, 4, -1]


def test_assembly_waits_for_one_of_each():
    sources = Arrivals("pots", times=[1, 2, 9], to="assemble"), Arrivals("lids", times=[4, 5, 6])
    result = run(Line("Pots", [*sources, Assemble(), Exit()]))
    assert result.values("exit.time") == [3, 3, 0]
    assert list(result.entities().status) == ["left", "left", "assembled", "assembled", "assembled", "left"]
    assert result.entities().waited.sum() == result.tally("assemble.wait").total == 9


def test_the_impatient_go_elsewhere_but_service_wins_a_tie():
    queue, desk = Queue(patience=4, impatient_to="machine"), Process("desk", 4, to="exit")
    assert left(Arrivals(times=[0, 0, 1, 1]), queue, desk, Process("machine", 1)) == [4, 8, 6, -1]


def test_groups_and_timetables_that_repeat():
    assert left(Arrivals(times=[1, 3], block=10, repeat=True, size=2, limit=7)) == [1, 1, 3, 3, 11, 11, 13]
    assert left(Arrivals(counts=[1, 0, 3], block=4, repeat=True), until=22) == [2, 9, 10, 11, 14, 21, 22]
    times = left(Arrivals(rate=[0, 2, 0.5], block=1, repeat=True), until=1500)
    assert [sum(int(time) % 3 == at for time in times) / 500 for at in range(3)] == approx(
        [0, 2, 0.5], rel=0.15
    )


def test_a_set_up_time_from_shared_state():
    machine = Process("machine", "1 + 5 * (colour != last)", changes="last = colour")
    arrivals = Arrivals(times=[0, 0, 0, 0], changes="colour = number > 2")
    assert left(arrivals, Queue(), machine, attributes={"colour": 0}, state={"last": 0}) == [1, 2, 8, 9]


def test_an_assign_is_no_buffer_but_changes_come_before_its_own_split():
    assert left(Arrivals(times=[0, 1]), Assign("count", "n += 1"), Process(time=5), state={"n": 0}) == [5, -1]
    sell = Assign(
        "sell", "short = stock == 0; stock = max(0, stock - 1)", to=["exit", "order"], split="short"
    )
    assert left(
        Arrivals(times=[1, 2]), sell, Bag("order", 7), attributes={"short": 0}, state={"stock": 1}
    ) == [1, 9]


def test_the_shortest_queue():
    arrivals = Arrivals(times=[0, 1, 2, 4], to=["slow", "quick"], split="shortest")
    assert left(arrivals, Bag("slow", 10, to="exit"), Bag("quick", 2)) == [10, 3, 12, 6]


@pytest.mark.parametrize("name", ["emergency", "assembly"])
def test_files_source_and_equivalence(name, tmp_path):
    model = load(name)
    save(model, tmp_path / "line.toml")
    assert load(tmp_path / "line.toml") == model == eval(model.source(), vars(deskit).copy())
    assert equivalent(model, model.replace(name="Copy"), until=200)
    assert not equivalent(model, model.change_resource(model.resources[0].name, up=60, down=9), until=200)


@pytest.mark.parametrize("seed", range(30))
def test_nothing_is_lost_and_going_back_is_exact(seed):
    simulation = Simulation(rich_line(seed))
    engine, seen = simulation._engine, [snapshot(simulation)]
    engine.memory.forget_nothing()
    try:
        while simulation.steps < 150 and simulation.step():
            seen.append(snapshot(simulation))
            assert len(engine.entities()) == engine.floor.entities_made
            assert all(
                s.count == len(s.inside) == s.busy + s.blocked + s.paused for s in engine.floor.pushing if s
            )
            for pool in engine.floor.pools:
                available = [unit for unit in pool.units if not (unit.is_down or unit.is_off)]
                assert (pool.busy + pool.idle, pool.busy) == (
                    len(available),
                    sum(bool(u.holder) for u in available),
                )
                assert sum(not unit.is_off for unit in pool.units) == pool.on_duty + pool.surplus
    except SimulationError as error:
        assert error.kind in ("deadlock", "resource", "stuck clock")
    for step in (len(seen) - 1, len(seen) // 2, 1):
        simulation.goto(step)
        assert snapshot(simulation) == seen[step]
