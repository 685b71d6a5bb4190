"""Lines in plain Python beside SimPy, and their memory in a long run: python -m benchmarks.lines [ROUNDS]"""

import resource
import sys
from functools import partial
from math import isclose
from statistics import median

from benchmarks import peers
from benchmarks.peers import with_simpy
from benchmarks.peers.emergency_with_simpy import emergency
from benchmarks.speed import timed, two_stations
from benchmarks.tables import table
from deskit import load, run

ENTITIES = 200_000
WORK = {
    "two-station line": (two_stations, with_simpy.line, ENTITIES * peers.PART_GAP),
    "emergency department": (partial(load, "emergency"), emergency, ENTITIES / 0.11625),
}


def with_deskit(model, until):
    """On a new copy, so that lowering the line and writing its loop are counted."""
    return run(model.replace(), until=until, backend="python").tally("exit.time").mean


def speed(rounds):
    rows = []
    for name, (make, peer, until) in WORK.items():
        model, times = make(), []
        for _ in range(rounds):
            (ours, answer), (theirs, expected) = (
                timed(partial(with_deskit, model, until)),
                timed(partial(peer, until)),
            )
            if not isclose(answer, expected, rel_tol=1e-6):
                raise SystemExit(f"SimPy gives {expected} for the {name}, where deskit gives {answer}.")
            times.append((ours, theirs, theirs / ours))
        ours, theirs, ratio = map(median, zip(*times, strict=True))
        rows.append([name, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ratio:.2f} x"])
    table(["Model", "deskit", "SimPy", "Ratio"], rows)


def memory():
    rows = []
    for steps in (100_000, 1_000_000, 10_000_000):
        run(load("emergency"), steps=steps, backend="python")
        rows.append([f"{steps:,}", f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB"])
    table(["Steps of the emergency department", "Peak memory"], rows)


if __name__ == "__main__":
    memory()
    speed(int(sys.argv[1]) if sys.argv[1:] else 5)
