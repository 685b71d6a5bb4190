"""Gradescope's results.json, and the autograder zip that produces one."""

import json
from collections.abc import Sequence
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from deskit.formats.files import replacing
from deskit.grading.authoring.marks import Marksheet

_PACKAGE = Path(__file__).parents[2]

# uv brings a Python that is new enough, whichever Ubuntu image the course uses.
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd /autograder/source
apt-get update && apt-get install -y python3-pip
PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install uv
python3 -m uv venv --python 3.12 /autograder/venv
python3 -m uv pip install --python /autograder/venv/bin/python -r requirements.txt
"""

_RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER:-/autograder}"
work=$(mktemp -d)
mkdir "$work/class"
cp -r "$root/submission" "$work/class/submission"
PYTHONPATH="$root/source" "$root/venv/bin/python" -m deskit grade "$work/class" \\
    --out "$work/out" --exercises "$root/source/masters" --seed %d
cp "$work/out/results.json" "$root/results/results.json"
"""


def write_results(sheets: Sequence[Marksheet], path: Path) -> None:
    """Gradescope must have a score, so what needs review gets the points that are certain, and says so."""
    marks = [mark for sheet in sheets for mark in sheet.marks]
    remarks = [remark for sheet in sheets for remark in sheet.remarks]
    needs_review = any(sheet.score is None for sheet in sheets)
    results = {
        "score": round(sum(mark.score or 0 for mark in marks), 2),
        "output": "\n".join(["NEEDS REVIEW. This score is not final."] * needs_review + remarks),
        "output_format": "text",
        "test_output_format": "text",
        "extra_data": {"needs_review": needs_review},
        "tests": [
            {
                "number": mark.question,
                "name": mark.title,
                "score": mark.score or 0,
                "max_score": mark.points,
                "output": str(mark),
            }
            for mark in marks
        ],
    }
    with replacing(path) as file:
        json.dump(results, file, indent=1)


def write_autograder(master: Path, path: Path, seed: int) -> None:
    """It carries deskit itself, which cannot be installed by name."""
    requirements = [line for line in requires("deskit-sim") or [] if "extra ==" not in line]
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, script in (("setup.sh", _SETUP), ("run_autograder", _RUN % seed)):
            executable = ZipInfo(name)
            executable.external_attr = 0o100755 << 16
            archive.writestr(executable, script)
        archive.writestr("requirements.txt", "\n".join(requirements))
        archive.write(master, f"masters/{master.name}")
        for file in sorted(_PACKAGE.rglob("*")):
            inside = file.relative_to(_PACKAGE)
            if file.is_file() and "__pycache__" not in inside.parts and inside.parts[0] != "course":
                archive.write(file, f"deskit/{inside.as_posix()}")
