import sys

import nbformat
import pytest
from nbclient import NotebookClient

from deskit import Simulation, SimulationError, equivalent, load, run
from deskit.analysis.experiments.replication import replicate
from deskit.formats.trace import write_trace
from deskit.kernel import progress
from tests.helpers import ticker


@pytest.fixture(autouse=True)
def every_run_is_long(monkeypatch):
    monkeypatch.setattr(progress, "SECONDS_OF_SILENCE", 0)
    monkeypatch.setattr(progress, "SECONDS_BETWEEN_UPDATES", 0)


def at_a_terminal(monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)


def left_on_the_line(written):
    line = ""
    for part in written.split("\r"):
        line = part + line[len(part) :]
    return line.strip()


def test_a_terminal_is_told_the_share_that_is_done_and_is_left_clean(capsys, monkeypatch):
    at_a_terminal(monkeypatch)
    run(ticker(), steps=50)
    out, err = capsys.readouterr()
    assert "Running: time 0, step 1, 2%, about " in err
    assert out == left_on_the_line(err) == ""


def test_a_run_that_fails_is_wiped_too(capsys, monkeypatch):
    at_a_terminal(monkeypatch)
    with pytest.raises(SimulationError):
        run(ticker(delay="1 if clock < 5 else -1"))
    err = capsys.readouterr().err
    assert "Running" in err
    assert left_on_the_line(err) == ""


def test_a_trace_shows_its_own_progress(capsys, monkeypatch, tmp_path):
    at_a_terminal(monkeypatch)
    write_trace(run(ticker(), steps=8192), tmp_path / "trace.csv")
    err = capsys.readouterr().err
    assert "Tracing: time 4,095, step 4,096, 50%" in err
    assert left_on_the_line(err) == ""


def test_a_pipe_is_told_nothing(capsys):
    run(ticker(), steps=50)
    assert capsys.readouterr() == ("", "")


def test_replications_have_no_line_each(capsys, monkeypatch):
    at_a_terminal(monkeypatch)
    replicate(load("mm1"), 2, until=50, workers=1, progress=False)
    assert capsys.readouterr() == ("", "")


def test_a_notebook_that_a_tool_runs_stores_nothing():
    source = """
import deskit
deskit.kernel.progress.SECONDS_OF_SILENCE = 0
result = deskit.run(deskit.load("mm1"), until=100)
"""
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source)])
    NotebookClient(notebook, kernel_name="python3").execute()
    assert notebook.cells[0].outputs == []


def a_line():
    return run(load("line"), until=400)


@pytest.mark.parametrize(
    ("work", "words"),
    [
        (lambda: equivalent(load("mm1"), load("mm1"), until=20), "Comparing: 1 of 10 runs done, time "),
        (lambda: replicate(load("mm1"), 2, until=500, workers=1), "Replicating: 1 of 2 runs done, time "),
        (lambda: replicate(load("mm1"), 2, until=1e5, workers=2), "s so far"),
        (lambda: Simulation(load("mm1")).goto(500), "Running: time "),
        (lambda: a_line().entities(), "Tracing: time "),
        (lambda: a_line().visits(), "Tracing: time "),
    ],
)
def test_each_long_job_shows_progress_on_one_line(work, words, capsys, monkeypatch):
    at_a_terminal(monkeypatch)
    monkeypatch.setattr(progress, "_ROWS_BETWEEN_REPORTS", 10)
    work()
    err = capsys.readouterr().err
    assert words in err
    assert "\n" not in err
    assert left_on_the_line(err) == ""
