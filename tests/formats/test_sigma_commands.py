import csv
import json
import runpy
import shutil
import subprocess
import sys

import pytest

from deskit import ModelError, Stepper, load, run, save
from tests.cli.test_commands import deskit
from tests.helpers import after, click, events, ticker
from tests.sigma_files import SAMPLES, edge, write_mod


def rows_of(path):
    return list(csv.reader(path.read_text().splitlines()))


def test_the_bakery_reproduces_sigmas_own_trace(shared, tmp_path):
    folder = shared / "sigma" / "bakery"
    assert deskit("run", folder / "SigCake2.mod", "--trace", tmp_path / "t.csv").exit_code == 0
    lines = (folder / "UNTITLED.OUT").read_text("cp1252").splitlines()
    theirs = [line.split() for line in lines if line.strip()[:1].isdigit()]
    ours = rows_of(tmp_path / "t.csv")[1 : len(theirs) + 1]
    assert len(theirs) == 4499
    assert [row[2:] for row in ours] == [[row[1], *row[3:]] for row in theirs]
    assert [float(row[1]) for row in ours] == pytest.approx([float(row[0]) for row in theirs], abs=0.002)


def test_the_gas_station(shared):
    assert json.loads(deskit("run", shared / "sigma" / "Gas_Station.mod", "--json").stdout)["steps"] == 7664


def test_the_job_shops_page(shared):
    machines = [f"--set=S[{group}]={count}" for group, count in enumerate([3, 2, 4, 3, 1])]
    watch = [f"--watch={text}" for text in ["OUTPUT", *(f"Q[{group}]" for group in range(5))]]

    def figures(until):
        page = shared / "sources" / "networkr-page.txt"
        result = json.loads(deskit("run", page, "--until", until, *machines, *watch, "--json").stdout)
        return [result["steps"], *(value["final"] for value in result["watch"].values())]

    assert figures(100) == [6435, 336, 1, 7, 1, 10, 0]
    assert figures(2920)[:2] == [227_775, 11_531]


@pytest.mark.filterwarnings("ignore:.*no initial value")
def test_the_pages_ring_overflows_when_the_reference_says(shared):
    machines = {f"S[{group}]": count for group, count in enumerate([3, 2, 4, 3, 1])}
    page = load(shared / "sources" / "networkr-page.txt").with_settings(machines)
    assert run(page, condition="Q[1] == 51").clock == pytest.approx(503.966, abs=0.0005)


@pytest.mark.parametrize("name", ["bakery/SigCake2.mod", "Gas_Station.mod"])
def test_real_models_are_saved_and_stepped(name, shared, tmp_path):
    model = load(shared / "sigma" / name)
    save(model, tmp_path / "m.toml")
    assert load(tmp_path / "m.toml") == model
    stepper = Stepper(model, at=300)
    for action in ["step"] * 40 + ["back"]:
        click(stepper, action)
        assert not stepper._frame["problem"]
    assert stepper.state == run(model, steps=339).state


@pytest.mark.parametrize("name", ["ferry.toml", "ferry.py"])
def test_convert(name, tmp_path):
    out = tmp_path / name
    assert deskit("convert", SAMPLES / "ferry.mod", out, "--set", "S=2").exit_code == 0
    converted = load(out) if out.suffix == ".toml" else runpy.run_path(out)["model"]
    assert converted == load(SAMPLES / "ferry.mod").with_settings(S=2)
    assert "--force" in deskit("convert", "mm1", out).output
    assert deskit("convert", "mm1", out, "--force").exit_code == 0
    assert ".toml, .py, .svg, .pdf, .png or .tex" in deskit("convert", "mm1", tmp_path / "m.c").output


def test_a_line_converts_to_python(tmp_path):
    deskit("convert", "line", tmp_path / "line.py")
    assert runpy.run_path(tmp_path / "line.py")["model"] == load("line")


def test_text_stays_text_in_converted_python(tmp_path):
    model = ticker(description='"""\nraise SystemExit # \\', state={"X": float("inf")})
    save(model, tmp_path / "m.toml")
    deskit("convert", tmp_path / "m.toml", tmp_path / "m.py")
    assert runpy.run_path(tmp_path / "m.py")["model"] == model


def test_warnings_go_once_to_standard_error(tmp_path):
    result = deskit("run", SAMPLES / "ferry.mod", "--until", 40, "--json", "--trace", tmp_path / "t.csv")
    assert (
        result.stderr == "Warning: trips_dat has only 4 number(s), so reading starts over from the first.\n"
    )
    assert json.loads(result.stdout)["clock"] == 40


def test_importing_deskit_loads_no_parser():
    check = "import sys, deskit; print({'lark', 'bs4', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", check], text=True).strip() == "set()"


@pytest.fixture
def batch(tmp_path):
    def run_records(text, *options, defaults=None):
        vertices, edges = {"RUN": ("", "N,X"), "T": "N=N+1"}, [edge("RUN", "T"), edge("T", "T", delay="X")]
        defaults = {"Trace Vars": "N", "Initial Values": "0,1", **(defaults or {})}
        model = write_mod(tmp_path, {"N": "INTEGER", "X": "REAL"}, vertices, edges, defaults)
        (tmp_path / "runs.exp").write_text(text, newline="\r\n")
        return deskit("run", model, "--batch", tmp_path / "runs.exp", *options)

    return run_records


def test_a_batch_replaces_with_n_and_appends_with_y(batch, tmp_path):
    (tmp_path / "a.out").write_text("an old run")
    result = batch("a.out n 5 2 1 10 1.5\n\na.out Y 6 9 0\n  20 2\nb.out y 7 1 0 0 1\n", "--json")
    assert [json.loads(line)["watch"]["N"]["final"] for line in result.stdout.splitlines()] == [12, 25, 2]
    assert [row[1:] for row in rows_of(tmp_path / "a.out")] == [
        ["time", "event", "N"], ["0.0", "RUN", "10"], ["0.0", "T", "11"], ["1.5", "T", "12"],
        ["8.0", "T", "25"]
    ]  # fmt: skip
    assert rows_of(tmp_path / "b.out") == [["step", "time", "event", "N"], ["3", "1.0", "T", "2"]]


def test_a_batch_counts_events_if_the_model_does(batch):
    ending = {"Ending Condition": "STOP_ON_EVENT", "Ending Time": None, "Event": "T (1 iterations)"}
    output = batch("a.out n 77 4 0 0 5", "--set", "X=2", defaults=ending).stdout
    assert output.startswith("a.out: 5 steps to time 6, with seed 77.")


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("b.out n 1 9 1 0", "needs 7 items"), ("b.out x 1 9 1 0 1", "must be y or n"),
        ("b.out n 1 9 2 0 1", "must be 0 or 1"), ("b.out n 0 9 1 0 1", "seed"),
        ("b.out n 1 9 1 0 one", "not a number"), ("../b.out n 1 9 1 0 1", "batch file's folder"),
        ("TEST.MOD n 1 9 1 0 1", "not replaced"), ("TEST.MOD y 1 9 1 0 1", "same columns"),
        ("runs.exp n 1 9 1 0 1", "another file"),
    ],
)  # fmt: skip
def test_a_bad_record_stops_the_batch_before_any_run(record, message, batch, tmp_path):
    result = batch(f"a.out n 1 9 1 0 1\n{record}\n")
    assert (result.exit_code, (tmp_path / "a.out").exists()) == (1, False)
    assert "runs.exp: line 2: " in result.output
    assert message in result.output


def test_the_trace_is_one_file_not_a_batchs(batch, tmp_path):
    assert "leave them out" in batch("a.out n 1 9 1 0 1", "--trace", tmp_path / "t.csv").output


def test_the_frozen_stop_rule_of_format_1(tmp_path):
    model = load(SAMPLES.parent / "format-1" / "stop.toml")
    assert events(model) == [(0, "TICK"), (1.5, "TICK"), (3.5, "TICK")]
    assert run(model).state["L"] == [(1, 0, 3.5), (1, 0, 1.5), (1, 0, 0)]
    save(model, tmp_path / "copy.toml")
    assert load(tmp_path / "copy.toml") == model


def test_a_misspelt_data_option_is_named(tmp_path):
    shutil.copytree(SAMPLES.parent / "format-1", tmp_path, dirs_exist_ok=True)
    (tmp_path / "m.toml").write_text((tmp_path / "stop.toml").read_text().replace("column", "colum"))
    with pytest.raises(ModelError, match="Did you mean column"):
        load(tmp_path / "m.toml")


@pytest.mark.parametrize(
    ("stop", "message"),
    [
        ({"untl": 3}, "Did you mean until"), ({"until": -1}, "until must be"), ({"vertex": "TIK"}, "TICK"),
        ({"occurrence": 2}, "give vertex"), ({"condition": "Y > 0"}, "no variable"), (3, "must be a dict"),
    ],
)  # fmt: skip
def test_a_bad_stop_rule_is_refused(stop, message):
    with pytest.raises(ModelError, match=f"The stop rule: .*{message}"):
        ticker(stop=stop)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("stow(L, 1, A, 'top')", "cannot take 'top'"), ("stow(L, 1, A, 'increasing')", "need ranks="),
        ("fetch(L, 1, WIDE, 'first')", "each element of WIDE"),
        ("fetch(L, 1, X, 'first')", "name of an array"),
        ("fetch(L, 0.5, A, 'first')", "must be an integer"), ("disk(A, 0)", "model's data"),
    ],
)  # fmt: skip
def test_sigmas_functions_are_checked(call, message):
    state = {"X": 0, "A": [0, 0], "WIDE": [0, 0, 0], "L": "ranked(n=int, a=int, b=int)"}
    with pytest.raises(ModelError, match=message):
        after(f"X = {call}", state)
