"""Reading exercise notebooks, and telling what each cell is for, even in one that has lost its metadata."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

from deskit.formats.notebook_file import LARGEST_NOTEBOOK_BYTES
from deskit.grading.authoring.variants import STANDARD, variant_in
from deskit.kernel.errors import ModelError

SOLUTION = re.compile(r"^([ \t]*)### ?BEGIN SOLUTION.*?### ?END SOLUTION[^\n]*", re.MULTILINE | re.DOTALL)
HIDDEN = re.compile(
    r"\n*^[ \t]*### ?BEGIN HIDDEN TESTS.*?### ?END HIDDEN TESTS[^\n]*", re.MULTILINE | re.DOTALL
)
_CHECK = re.compile(r"""^[^#\n]*\bexercise\.check\(\s*["']?(\w+)""", re.MULTILINE)
_ANSWER = re.compile(r"^# Your answer to question (\w+)", re.MULTILINE)
_NAME = re.compile(r"""^exercise = Exercise\(\s*["']([^"'\n]+)["']\s*[,)]""", re.MULTILINE)
_WRITTEN = re.compile(r"<!-- Your answer to question (\w+) -->")

RECORDINGS = "# Recorded runs of the solution, for the checks. Written by deskit release."
WRITE_HERE = "*Write your answer here.*"


class Cell(NamedTuple):
    source: str
    checks: list[str]
    """The questions that it checks."""
    answers: str
    """The question that it is the answer cell of, if any."""
    is_code: bool = True
    is_released: bool = False
    """Whether its metadata says that it came with the exercise."""
    stored: Any = None
    """The cell as the file has it, with its outputs and attachments."""

    @property
    def is_given(self) -> bool:
        is_a_report = "exercise.summary(" in self.source or "exercise.check_saved(" in self.source
        return not (self.checks or self.answers or is_a_report)


class Notebook(NamedTuple):
    all_cells: list[Cell]
    names: list[str]
    """What it says that its exercise is called."""
    title: str
    format: int
    """The version of `deskit release`'s format that it was made in, or 0 if it does not say."""

    @property
    def cells(self) -> list[Cell]:
        """The code cells."""
        return [cell for cell in self.all_cells if cell.is_code]

    @property
    def variant(self) -> int:
        """The variant that it says it is. The marker never goes by this."""
        return next(filter(None, (variant_in(cell.source) for cell in self.cells)), STANDARD)


def answer_heading(question: str) -> str:
    return f"# Your answer to question {question}"


def written_heading(question: str) -> str:
    return f"<!-- Your answer to question {question} -->"


def without_written_heading(source: str) -> str:
    return _WRITTEN.sub("", source)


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
    cells = [_parse_cell(cell) for cell in content["cells"]]
    label = (content.get("metadata") or {}).get("deskit") or {}
    names = [name for cell in cells if cell.is_code for name in _NAME.findall(cell.source)]
    if label.get("exercise"):
        names.append(str(label["exercise"]))
    lines = (line for cell in cells if not cell.is_code for line in cell.source.splitlines())
    title = next((line for line in lines if line.startswith("# ")), "")
    return Notebook(cells, names, title.strip(), label["format"] if type(label.get("format")) is int else 0)


def _parse_cell(cell: Any) -> Cell:
    source = "".join(cell.get("source") or "").replace("\r\n", "\n")
    is_code = cell["cell_type"] == "code"
    grade_id = str(((cell.get("metadata") or {}).get("nbgrader") or {}).get("grade_id", ""))
    marked = (
        (is_code and _ANSWER.search(source))
        or _WRITTEN.search(source)
        or re.fullmatch(r"(?:answer|written)-(\w+)", grade_id)
    )
    checks = _CHECK.findall(source) if is_code else []
    return Cell(source, checks, marked[1] if marked else "", is_code, grade_id.startswith("given-"), cell)
