"""Reading a million rows, beside pandas: python -m benchmarks.data_files

The aim is under 5 s and 250 MB.
"""

import resource
import subprocess
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import process_time

from benchmarks.tables import table

ROWS = 1_000_000
DRAW = Random(1).expovariate
# Each file's header, its rows, and the arguments that read it.
FILES = {
    "one column of numbers": ("minutes", lambda _: f"{DRAW(0.5):.3f}", {}),
    "one of two columns": (
        "till,minutes",
        lambda n: f"{'ABC'[n % 3]},{DRAW(0.5):.3f}",
        {"column": "minutes"},
    ),
    "decimal commas": ("n;t", lambda n: f"{n % 9};{DRAW(0.5):.2f}".replace(".", ","), {"column": "t"}),
    "clock times": (
        "time",
        lambda n: f"{n // 3600 % 24:02}:{n // 60 % 60:02}:{n % 60:02}",
        {"unit": "minutes"},
    ),
}


def read_here(reader, name, path):
    if reader == "deskit":
        from deskit import read_data

        count = len(read_data(path, **FILES[name][2]))
    else:
        import pandas as pd

        frame = pd.read_csv(path, **({"sep": ";", "decimal": ","} if name == "decimal commas" else {}))
        count = len(pd.to_timedelta(frame["time"]) if name == "clock times" else frame)
    assert count == ROWS
    print(process_time(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def row(name, folder):
    header, line, _ = FILES[name]
    with (path := Path(folder, "data.csv")).open("w") as file:
        file.write(f"{header}\n")
        file.writelines(f"{line(n)}\n" for n in range(ROWS))
    (seconds, memory), (peer, _) = (
        map(float, subprocess.check_output([sys.executable, "-m", __spec__.name, reader, name, path]).split())
        for reader in ("deskit", "pandas")
    )
    return [name, f"{seconds:.1f} s, {memory:.0f} MB", f"{seconds / peer:.1f} x"]


if __name__ == "__main__":
    if sys.argv[1:]:
        read_here(*sys.argv[1:])
    else:
        with TemporaryDirectory() as scratch:
            headings = ["A million rows", "`read_data`, with its imports", "Time over pandas's"]
            table(headings, (row(name, scratch) for name in FILES))
