"""The programs that build a site, none of which a student needs."""

import shutil
import subprocess
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path

from deskit.kernel.errors import ModelError

_EXTRA = ("jupyterlite-core", "jupyterlite-pyodide-kernel", "mistune", "packaging", "platformdirs")
_LINES_OF_A_FAILURE = 15


def require_tools() -> None:
    """Raise one error that says how to install everything that is missing."""
    advice = []
    if packages := [name for name in _EXTRA if not _is_installed(name)]:
        advice.append(
            f"Building a site needs {', '.join(packages)}. "
            'In the folder of deskit\'s source, run: python -m pip install ".[site]"'
        )
    if programs := [name for name in ("node", "npm") if not shutil.which(name)]:
        advice.append(
            f"Building a site needs {' and '.join(programs)}. Install Node.js 20 or later, with npm."
        )
    if advice:
        raise ModelError("\n".join(advice))


def run_tool(purpose: str, program: str, *arguments: str | Path, folder: Path) -> None:
    """Run a program in a folder. Its output is shown only if it fails."""
    command = [shutil.which(program) or program, *map(str, arguments)]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        lines = (done.stdout + done.stderr).splitlines()[-_LINES_OF_A_FAILURE:]
        raise ModelError("\n".join([f"Could not {purpose}:", *(line[:300] for line in lines)]))


def _is_installed(name: str) -> bool:
    try:
        distribution(name)
    except PackageNotFoundError:
        return False
    return True
