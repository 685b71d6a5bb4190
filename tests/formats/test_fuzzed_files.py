"""Damaged files either open or raise ModelError, and do so quickly."""

import shutil
from collections import Counter
from random import Random
from time import process_time

import pytest
from openpyxl import Workbook

from deskit import ModelError, load, read_data
from deskit.formats.sigma.batch import run_batch
from tests.sigma_files import SAMPLES

pytestmark = pytest.mark.filterwarnings("ignore::deskit.kernel.errors.ModelWarning")

PIECES = [
    *(bytes([byte]) for byte in b"{}[]();,:=&|*^-+.#\"' \t\n\r\\/019e\0\x1a\x81\xe9\xff"),
    *b"RND CLK DISK{ PUT{INC; GET{KEY;1} ERL{ MOD{ or if 1e999 ... sep= \xc2\xb2".split(),
    b"9" * 20,
]


def damaged(content, random):
    for _ in range(random.choice([1, 1, 2, 4])):
        at, lines = random.randrange(len(content) + 1), content.split(b"\n")
        piece, line = random.choice(PIECES), random.randrange(len(lines))
        content = random.choice(
            [
                content[:at] + piece + content[at:],
                content[:at] + piece * random.choice([2, 200, 9000]) + content[at:],
                content[:at] + content[at + random.randrange(1, 9) :],
                b"\n".join([*lines[:line], random.choice(lines), *lines[line + 1 :]]),
                b"\n".join([*lines[:line], lines[line].rstrip() + piece, *lines[line + 1 :]]),
            ]
        )
    return content


def fuzz(path, read, count, seed=7):
    content, random, outcomes = path.read_bytes(), Random(seed), Counter()
    for _ in range(count):
        path.write_bytes(damaged(content, random))
        began = process_time()
        try:
            read(path)
            outcomes["opened"] += 1
        except ModelError as error:
            assert path.name in str(error)
            outcomes["refused"] += 1
        assert process_time() - began < 2
    return set(outcomes)


@pytest.mark.parametrize("name", ["sigma/ferry.mod", "sigma/ferry-page.txt", "format-1/stop.toml"])
def test_models(name, tmp_path):
    shutil.copytree(SAMPLES.parent, tmp_path, dirs_exist_ok=True)
    assert fuzz(tmp_path / name, load, 400) == {"opened", "refused"}


@pytest.mark.parametrize("column", [None, "b", 2])
@pytest.mark.parametrize("text", ["Title\na;b\n1,5;2\n3;4\n", 'a,b\n1.5,"2"\n3,4\n', "a b\n1 2 # c\n3 4\n"])
def test_data(text, column, tmp_path):
    (tmp_path / "d.txt").write_text(text)
    assert fuzz(tmp_path / "d.txt", lambda path: read_data(path, column), 150) == {"opened", "refused"}


def test_workbooks(tmp_path):
    book = Workbook()
    book.active.append([1, 2])
    book.save(tmp_path / "d.xlsx")
    assert "refused" in fuzz(tmp_path / "d.xlsx", read_data, 100)


def test_batches(tmp_path):
    # With no edges, every run ends at once, whatever its record asks for.
    model = load(SAMPLES / "ferry.mod").replace(edges=[])
    (tmp_path / "b.exp").write_text("a.out n 5 10 1 1\na.out y 6 10 0 2\n")
    outcomes = fuzz(tmp_path / "b.exp", lambda path: list(run_batch(model, path, None, {})), 200)
    assert outcomes == {"opened", "refused"}
