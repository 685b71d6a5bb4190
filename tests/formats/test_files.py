import re
import runpy
import sys
from pathlib import Path

import pytest

from deskit import ModelError, library, load, read_data, run, save
from tests.helpers import events, graph

SAMPLES = Path(__file__).parents[1] / "samples"
SMALLEST = 'format = 1\nname = "m"\n[[vertices]]\nname = "RUN"\n'


def test_the_frozen_event_graph_of_format_1(tmp_path):
    model = load(SAMPLES / "format-1" / "graph.toml")
    assert events(model) == [(0, "RUN"), (1, "ENTER"), (1.5, "PAY"), (3, "ENTER"), (4.5, "PAY")]
    assert dict(run(model).state) == {
        "FREE": 2, "GUEST": 6, "TIPS": 8 * 6 / 16 + 16 * 1 / 16, "SEEN": [0, 0], "LINE": [(-3, 6), (-1, 5)]
    }  # fmt: skip
    assert (model.name, model.seed, model.ties, model.notes["FREE"]) == ("Café", 7, "lifo", "Empty tables.")
    save(model, tmp_path / "copy.toml")
    assert load(tmp_path / "copy.toml") == model


@pytest.mark.parametrize("name", library.names())
def test_library_models_round_trip_and_name_every_stream(name, tmp_path):
    save(load(name), tmp_path / "m.toml")
    assert load(tmp_path / "m.toml") == load(name)
    assert all("(" not in str(key) or isinstance(key, tuple) for key in streams_used(load(name)))


def streams_used(model):
    engine = model.new_engine(1, 0)
    while engine.future and engine.steps < 500:
        engine.step()
    return list(engine.streams)


def test_awkward_text_and_numbers_round_trip(tmp_path):
    text = 'a "quote", a \\, three """ and\r\na line\r\t\x00 😀\n'
    model = graph({"RUN": ""}, state={"X": float("inf"), "Y": 0.1 + 0.2, "Z": -0.0}, description=text)
    save(model, tmp_path / "m.toml")
    assert load(tmp_path / "m.toml") == model


def test_a_file_saved_on_windows_is_the_same_model(tmp_path):
    clean = (SAMPLES / "format-1" / "graph.toml").read_text(encoding="utf-8")
    (tmp_path / "m.toml").write_text(clean, encoding="utf-8-sig", newline="\r\n")
    (tmp_path / "prices.txt").write_bytes(b"\xef\xbb\xbf8\t9.5\r\n\r\n16")
    assert load(tmp_path / "m.toml") == load(SAMPLES / "format-1" / "graph.toml")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "format = 2"),
        (b"format = 3", "Upgrade deskit"),
        (b"format = 1\nname = ", "not valid TOML"),
        (b"format = 1\nname = 'caf\xe9'", "line 2 is not UTF-8"),
        (b"format = 1\nx = " + b"[" * 5000, "nested too deeply"),
        (SMALLEST.replace("name", "nmae", 1).encode(), "Did you mean name?"),
        ((SMALLEST + "chnages = ''").encode(), "entry 1 of [[vertices]]: there is no key called chnages"),
        ((SMALLEST + "[[edges]]\nsource = 'RUN'").encode(), "the key target is missing"),
        ((SMALLEST + "[state]\nX = 1979-05-27").encode(), "Variable X: expected a number"),
        ((SMALLEST + "[data]\nD = '../secret.txt'").encode(), "must be in the model file's folder"),
        ((SMALLEST + "[data]\nD = 'absent.txt'").encode(), "absent.txt: cannot read the file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_with_the_cause(content, message, tmp_path):
    (tmp_path / "bad.toml").write_bytes(content)
    with pytest.raises(ModelError, match=rf"bad\.toml: .*{re.escape(message)}"):
        load(tmp_path / "bad.toml")


def test_a_misspelt_library_name_gets_a_suggestion():
    with pytest.raises(ModelError, match="Did you mean jobshop"):
        load("job_shop")


def test_a_failed_save_keeps_the_old_file(tmp_path):
    path = tmp_path / "m.toml"
    path.write_text("old")
    with pytest.raises(ModelError, match="not valid text"):
        save(graph({"RUN": ""}, description="\ud800"), path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


@pytest.mark.parametrize(
    ("text", "message"), [("1\n2,5", "line 2: `2,5`"), ("1\ntime", "with #"), ("", "no numbers")]
)
def test_ambiguous_data_gets_a_message(text, message, tmp_path):
    (tmp_path / "d.txt").write_text(text)
    with pytest.raises(ModelError, match=message):
        read_data(tmp_path / "d.txt")


def test_the_frozen_line_of_format_1():
    model = load(SAMPLES / "format-1" / "line.toml")
    assert list(run(model).entities().left) == [6, 24, 10]
    assert (model.display_delay, model.seed, model.component("booth").stacked) == (1.5, 3, True)


@pytest.mark.parametrize("name", ["w.JPG", "w.json", "w.csv", "w.xlsx", "w.ipynb", "w.MOD"])
def test_toml_is_not_saved_under_the_name_of_another_format(name, tmp_path):
    with pytest.raises(ModelError, match=r"End the name in \.toml"):
        save(load("carwash"), tmp_path / name)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["w.TOML", "w.txt", "w", "w-0.9", "w.model"])
def test_a_name_that_promises_nothing_else_gets_toml(name, tmp_path):
    save(load("carwash"), tmp_path / name)
    assert load(tmp_path / name) == load("carwash")


def test_a_python_name_gets_python(tmp_path):
    save(load("carwash"), tmp_path / "w.py")
    assert runpy.run_path(tmp_path / "w.py")["model"] == load("carwash")


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_saving_keeps_a_private_file_private_and_a_read_only_file_whole(tmp_path):
    (path := tmp_path / "w.toml").touch(0o600)
    save(load("carwash"), path)
    assert path.stat().st_mode & 0o777 == 0o600
    path.chmod(0o444)
    with pytest.raises(ModelError, match="read-only"):
        save(load("mm1"), path)
    assert load(path).name == "Car wash"


def test_format_2_opens_with_its_positions():
    folder = Path(__file__).parents[1] / "samples" / "format-2"
    wash, line = load(folder / "graph.toml"), load(folder / "line.toml")
    assert (wash.positions["START"], line.positions["queue"]) == ((300, 40.5), (200, 60))
    assert [vertex.name for vertex in wash.vertices] == ["RUN", "ENTER", "START", "LEAVE"]
    assert run(line).clock == 351
