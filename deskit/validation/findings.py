"""What validating a notebook finds, as text and as JUnit XML."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from textwrap import indent
from typing import Any
from xml.etree import ElementTree

from deskit.formats.files import replacing
from deskit.kernel.errors import shortened

_COLOURS = re.compile(r"\x1b\[[\d;]*m")
_LONGEST_MESSAGE = 4_000


@dataclass(frozen=True)
class Fault:
    message: str
    place: str = ""

    def __str__(self) -> str:
        text = _COLOURS.sub("", f"{self.place}: {self.message}" if self.place else self.message)
        return _printable(text[:_LONGEST_MESSAGE]).strip()


@dataclass
class Findings:
    path: Path
    faults: list[Fault] = field(default_factory=list)
    seconds: float = 0.0
    note: str = ""

    def __str__(self) -> str:
        heading = f"{'FAILED' if self.faults else 'ok    '} {_printable(str(self.path))}"
        details = filter(None, [*map(str, self.faults), self.note])
        return "\n".join([heading, *(indent(detail, "    ") for detail in details)])


def place_of(cell: Any, notebook: Any) -> str:
    """Counted from 1 with the text cells, as JupyterLab's status bar does."""
    number = next(at for at, other in enumerate(notebook.cells, start=1) if other is cell)
    first_line = next(iter(cell.source.strip().splitlines()), "")
    return f"cell {number} ({shortened(first_line, 50)})"


def write_junit(found: Sequence[Findings], path: Path) -> None:
    root = ElementTree.Element("testsuites")
    failures = str(sum(bool(findings.faults) for findings in found))
    suite = ElementTree.SubElement(root, "testsuite", name="deskit", tests=str(len(found)), failures=failures)
    for findings in found:
        name, time = _printable(findings.path.as_posix()), f"{findings.seconds:.2f}"
        case = ElementTree.SubElement(suite, "testcase", classname="validate", name=name, time=time)
        if findings.faults:
            failure = ElementTree.SubElement(case, "failure", message=str(findings.faults[0]).splitlines()[0])
            failure.text = "\n\n".join(map(str, findings.faults))
    with replacing(path) as file:
        file.write(f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, "unicode")}\n')


def _printable(text: str) -> str:
    """XML cannot hold control characters, and a terminal would obey them."""
    return "".join(c if c.isprintable() or c == "\n" else " " for c in text)
