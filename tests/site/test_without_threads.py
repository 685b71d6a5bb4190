"""The lessons that need compiled packages are run in ordinary Python, without what a browser lacks."""

import os
import subprocess
import sys
import threading

import pytest
from scipy import stats

from deskit import load, replicate
from deskit.widgets.demonstrations import capacity
from tests.lessons.harness import LESSONS, ROOT
from tests.site.as_in_a_browser import refuse_a_thread

RUN_IN_A_BROWSER = ("00", "01", "02", "04", "05", "06")


def test_the_other_lessons_run():
    others = [path for path in LESSONS if not path.name.startswith(RUN_IN_A_BROWSER)]
    command = [sys.executable, "-m", "tests.site.as_in_a_browser", *others]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    done = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr
    assert done.stdout.count("\nRan ") == len(others)
    assert "Traceback" not in done.stdout


def test_the_sliders_quantile_is_scipys():
    assert stats.t.ppf(0.975, capacity.BATCHES - 1) == pytest.approx(capacity.STUDENTS_T, rel=1e-10)


def test_replications_stay_in_one_process_even_if_workers_are_asked_for(monkeypatch):
    def waits(workers):
        return replicate(load("mm1"), 3, until=50, tally="wait", workers=workers)

    expected = waits(1)
    monkeypatch.setattr(threading.Thread, "start", refuse_a_thread)
    monkeypatch.setitem(sys.modules, "joblib", None)
    assert waits(2).equals(expected)
