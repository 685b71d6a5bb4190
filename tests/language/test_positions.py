import pickle

import pytest

import deskit
from deskit import ModelError, load, save
from tests.sigma_files import SAMPLES

WASH = load("carwash").replace(positions={"ENTER": [100, 0], "START": [300, 40.5]})
LINE = load("line")


def test_positions_are_no_part_of_equality():
    assert load("carwash") == WASH and hash(WASH) == hash(load("carwash"))


def test_positions_survive_files_source_and_workers(tmp_path):
    save(WASH, tmp_path / "wash.toml")
    for copy in (
        load(tmp_path / "wash.toml"),
        eval(WASH.source(), dict(vars(deskit))),
        pickle.loads(pickle.dumps(WASH)),
    ):
        assert dict(copy.positions) == {"ENTER": (100, 0), "START": (300, 40.5)}


def test_positions_follow_edits():
    assert list(WASH.change_vertex("ENTER", name="COME").positions) == ["COME", "START"]
    assert list(WASH.remove_vertex("START").positions) == ["ENTER"]
    assert list(WASH.replace(vertices=WASH.vertices[:2], edges=[]).positions) == ["ENTER"]
    last = LINE.components[-1].name
    renamed = LINE.replace(positions={last: (5, 6)}).change_component(last, name="door")
    assert dict(renamed.positions) == {"door": (5, 6)}


@pytest.mark.parametrize(
    ("positions", "message"),
    [
        ({"ENTRE": [0, 0]}, "Did you mean ENTER"),
        ({"ENTER": [1]}, "two numbers"),
        ({"ENTER": [1, float("inf")]}, "two numbers"),
        ({"ENTER": "1, 2"}, "must be a list"),
    ],
)
def test_bad_positions_are_refused(positions, message):
    with pytest.raises(ModelError, match=message):
        WASH.replace(positions=positions)


def test_sigmas_locations_become_positions(tmp_path):
    text = (SAMPLES / "ferry.mod").read_text("cp1252")
    located = text.replace("State Changes:", "Location: X: -1.06;  Y:  2.00;  Z: -1.00;\nState Changes:", 1)
    (tmp_path / "ferry.mod").write_text(located, "cp1252")
    (tmp_path / "trips.dat").write_bytes((SAMPLES / "trips.dat").read_bytes())
    assert list(load(tmp_path / "ferry.mod").positions.values()) == [(-159, -300)]
