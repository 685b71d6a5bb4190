import linecache
import sys
from itertools import count
from textwrap import dedent

import pytest
from IPython.core.interactiveshell import InteractiveShell

import deskit
from deskit.widgets.stepper import magic

_files = count()


@pytest.fixture
def program():
    """Run source as a script would be, and return its globals. Line 1 is the first after the quotes."""

    def run(source):
        name, text = f"<program {next(_files)}>", dedent(source).lstrip("\n")
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
        namespace = {"__name__": "__main__", "Simulation": deskit.Simulation, "Stepper": deskit.Stepper}
        exec("import simpy\nenv = simpy.Environment()", namespace)
        exec(compile(text, name, "exec"), namespace)
        return namespace

    return run


class Cells:
    def __init__(self):
        self.shell, self.shown = InteractiveShell(), []

    def step(self, source, options=""):
        """Run the source under %%stepper, and return the panel."""
        self.value = magic.step_cell(self.shell, options, dedent(source).lstrip("\n"))
        return self.shown[-1] if self.shown else None


@pytest.fixture
def cells(monkeypatch, tmp_path):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    # A shell puts its own module in place of __main__.
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
    cells = Cells()
    monkeypatch.setattr(magic, "display", cells.shown.append)
    return cells
