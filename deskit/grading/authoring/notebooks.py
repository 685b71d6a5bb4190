"""Reading exercise notebooks, and telling what each cell is for, even in one that has lost its metadata."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from deskit.formats.notebook_file import LARGEST_NOTEBOOK_BYTES
from deskit.kernel.errors import ModelError

SOLUTION = re.compile(r"^([ \t]*)### ?BEGIN SOLUTION.*?### ?END SOLUTION[^\n]*", re.MULTILINE | re.DOTALL)
HIDDEN = re.compile(
    r"\n*^[ \t]*### ?BEGIN HIDDEN TESTS.*?### ?END HIDDEN TESTS[^\n]*", re.MULTILINE | re.DOTALL
)
_CHECK = re.compile(r"""^[^#\n]*\bexercise\.check\(\s*["']?(\w+)""", re.MULTILINE)
_ANSWER = re.compile(r"^# Your answer to question (\w+)", re.MULTILINE)
_NAME = re.compile(r"""^exercise = Exercise\(["']([^"'\n]+)["']\)""", re.MULTILINE)


class Cell(NamedTuple):
    source: str
    checks: list[str]
    """The questions that it checks."""
    answers: str
    """The question that it is the answer cell of, if any."""

    @property
    def is_given(self) -> bool:
        return not (self.checks or self.answers or "exercise.summary(" in self.source)


class Notebook(NamedTuple):
    cells: list[Cell]
    """The code cells."""
    names: list[str]
    """What it says that its exercise is called."""
    title: str


def answer_heading(question: str) -> str:
    return f"# Your answer to question {question}"


def read_notebook(path: Path) -> Notebook:
    """More forgiving than nbformat, which refuses a whole notebook for one bad key."""
    try:
        if path.stat().st_size > LARGEST_NOTEBOOK_BYTES:
            raise ModelError(f"{path.name} is larger than {LARGEST_NOTEBOOK_BYTES:,} bytes.")
        return parse_notebook(json.loads(path.read_bytes()))
    except ModelError:
        raise
    except OSError as error:
        raise ModelError(f"{path.name} cannot be read: {error.strerror}.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise ModelError(f"{path.name} is not a notebook, or it is damaged.") from None


def parse_notebook(content: Any) -> Notebook:
    cells, prose = [], []
    for cell in content["cells"]:
        source = "".join(cell.get("source") or "").replace("\r\n", "\n")
        if cell["cell_type"] != "code":
            prose.append(source)
            continue
        grade_id = str(((cell.get("metadata") or {}).get("nbgrader") or {}).get("grade_id", ""))
        marked = _ANSWER.search(source) or re.fullmatch(r"answer-(\w+)", grade_id)
        cells.append(Cell(source, _CHECK.findall(source), marked[1] if marked else ""))
    stored = ((content.get("metadata") or {}).get("deskit") or {}).get("exercise")
    names = [
        *(name for cell in cells for name in _NAME.findall(cell.source)),
        *([str(stored)] if stored else []),
    ]
    title = next((line for text in prose for line in text.splitlines() if line.startswith("# ")), "")
    return Notebook(cells, names, title.strip())
