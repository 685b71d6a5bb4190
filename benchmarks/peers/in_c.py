"""The queue and the job shop written by hand in C, which is about the limit for any simulator."""

import shutil
import subprocess
import tempfile
from ctypes import CDLL, c_double, c_int, c_uint32
from pathlib import Path

from benchmarks import peers

if not shutil.which("cc"):
    raise ImportError("there is no C compiler")
with tempfile.TemporaryDirectory() as scratch:
    source, built = Path(__file__).with_suffix(".c"), Path(scratch, "in_c.so")
    options = ["-O3", "-march=native", "-ffp-contract=off", "-shared", "-fPIC"]
    subprocess.run(["cc", *options, source, "-o", built, "-lm"], check=True)
    library = CDLL(str(built))
library.mm1.restype = library.jobshop.restype = c_double


def row(kind, values):
    return (kind * len(values))(*values)


def twisters(*streams):
    return row(c_uint32, [word for name in streams for word in peers.uniforms(name).__self__.getstate()[1]])


def mm1(until):
    means = c_double(1 / peers.ARRIVAL_RATE), c_double(1 / peers.SERVICE_RATE)
    return library.mm1(twisters("arrivals", "service"), c_double(until), *means)


def jobshop(until):
    streams = twisters("arrivals", "type", *(f"service[{group}]" for group in range(5)))
    groups, means = zip(*(task for route in peers.ROUTES for task in (*route, (-1, 0.0))), strict=True)
    tables = row(c_int, peers.MACHINES), row(c_int, groups), row(c_double, means)
    return library.jobshop(streams, c_double(until), c_double(peers.JOB_GAP), *tables)
