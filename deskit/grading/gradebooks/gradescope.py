"""Gradescope's results.json, and the autograder zip that produces one."""

import json
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import requires
from io import BytesIO
from pathlib import Path
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from deskit.grading.authoring.loaded_exercise import load_exercise
from deskit.grading.authoring.marks import Mark
from deskit.grading.authoring.personal_copies import VariantList
from deskit.grading.gradebooks.names import Identity
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.writing import write_if_changed

_PACKAGE = Path(__file__).parents[2]
_NOT_FINAL = "NEEDS REVIEW. This score is not final."

# uv brings a Python that is new enough, whichever Ubuntu image the course uses.
_SETUP = """#!/usr/bin/env bash
set -euo pipefail
cd /autograder/source
apt-get update && apt-get install -y python3-pip
PIP_BREAK_SYSTEM_PACKAGES=1 python3 -m pip install uv
python3 -m uv venv --python 3.12 /autograder/venv
python3 -m uv pip install --python /autograder/venv/bin/python -r requirements.txt
"""

# Gradescope stops a run at 10 minutes and gives 0. By 8 the marker stops itself, and gives what is certain.
_RUN = """#!/usr/bin/env bash
set -euo pipefail
root="${AUTOGRADER:-/autograder}"
python="$root/venv/bin/python"
export PYTHONPATH="$root/source"
echo '{"score": 0, "output": "%(not_final)s The marker did not finish."}' > "$root/results/results.json"
work=$(mktemp -d)
ask='import sys; from deskit.grading.gradebooks.gradescope import submitter; print(submitter(sys.argv[1]))'
student=$("$python" -c "$ask" "$root")
mkdir "$work/class"
cp -r "$root/submission" "$work/class/$student"
timeout 560 "$python" -m deskit grade "$work/class" --layout folders --deadline 480 \\
    --out "$work/out" --exercises "$root/source/masters" --seed %(seed)d %(options)s
cp "$work/out/results.json" "$root/results/results.json"
"""


def write_results(sheets: Sequence[Marksheet], path: Path) -> None:
    """Gradescope must have a score, so what needs review gets the points that are certain, and says so.

    A question with hidden checks is shown only once the grades are published. Until then the student sees
    how its other checks went. Written questions are left to Gradescope's own marking by hand.
    """
    needs_review = any(sheet.status == "needs review" for sheet in sheets)
    lines, tests = [_NOT_FINAL] if needs_review else [], []
    for sheet in sheets:
        lines += filter(None, [sheet.problem, sheet.lateness, *sheet.notes])
        for mark in (mark for mark in sheet.marks if mark.question not in sheet.awaiting):
            is_secret = mark.question in sheet.has_hidden_checks
            if mark.question not in sheet.written or mark.answered:
                tests.append(_test(mark, "after_published" if is_secret else "visible"))
            if is_secret:
                lines.append(_open_checks(mark))
    results = {
        "score": round(sum(sheet.earned if sheet.score is None else sheet.score for sheet in sheets), 2),
        "output": "\n".join(lines),
        "output_format": "text",
        "test_output_format": "text",
        "extra_data": {"needs_review": needs_review, "flags": [flag for s in sheets for flag in s.flags]},
        "tests": tests,
    }
    write_if_changed(path, json.dumps(results, indent=1).encode())


def _test(mark: Mark, visibility: str) -> dict[str, Any]:
    return {
        "number": mark.question,
        "name": mark.title,
        "score": mark.score or 0,
        "max_score": mark.points,
        "output": str(mark),
        "visibility": visibility,
    }


def _open_checks(mark: Mark) -> str:
    """The parts that the student's own notebook shows too, with no score."""
    if not mark.answered:
        return str(mark)
    shown = replace(mark, remark="", parts=[part for part in mark.parts if not part.hidden])
    heading = f"Question {mark.question} has hidden checks too, so its score comes when grades are published."
    return str(shown).replace(shown.headline, heading, 1)


def submitter(root: str) -> str:
    """What the list of variants calls whoever handed in. `root` is the autograder's folder."""
    listed, metadata = Path(root, "source", "variants.csv"), Path(root, "submission_metadata.json")
    if not listed.exists():
        return "submission"
    variants, users = VariantList(listed), json.loads(metadata.read_bytes())["users"]
    exercise = load_exercise(next(Path(root, "source", "masters").glob("*.ipynb"))).name
    names = (str(user.get(key)).replace("/", " ") for key in ("email", "sid", "name") for user in users)
    return next((name for name in names if variants.variants_of(exercise, Identity(name))), "submission")


def write_autograder(master: Path, path: Path, seed: int, variants: Path | None = None) -> None:
    """It carries deskit itself, which cannot be installed by name. `variants` says who has which."""
    requirements = [line for line in requires("deskit-sim") or [] if "extra ==" not in line]
    exercise, options = load_exercise(master), ""
    with ZipFile(content := BytesIO(), "w", ZIP_DEFLATED) as archive:
        if variants and exercise.exercise.variants:
            archive.write(variants, "variants.csv")
            options = '--variants "$root/source/variants.csv"'
        run = _RUN % {"not_final": _NOT_FINAL, "seed": seed, "options": options}
        for name, script in (("setup.sh", _SETUP), ("run_autograder", run)):
            executable = ZipInfo(name)
            executable.external_attr = 0o100755 << 16
            archive.writestr(executable, script)
        archive.writestr("requirements.txt", "\n".join(requirements))
        for name, file in {master.name: master, **exercise.files}.items():
            archive.write(file, f"masters/{name}")
        for file in sorted(_PACKAGE.rglob("*")):
            inside = file.relative_to(_PACKAGE)
            if file.is_file() and "__pycache__" not in inside.parts and inside.parts[0] != "course":
                archive.write(file, f"deskit/{inside.as_posix()}")
    write_if_changed(path, content.getvalue())
