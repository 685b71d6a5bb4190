"""What marking leaves behind: the grades, a page for each student, and a summary of the class."""

import re
from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from deskit.formats.files import replacing
from deskit.formats.trace import write_rows
from deskit.grading.authoring.feedback import mark_html
from deskit.grading.authoring.marks import Marksheet
from deskit.views.markup import with_code

_TEMPLATES = Environment(
    loader=PackageLoader("deskit.grading.marking"), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.filters.update(
    mark_html=mark_html, with_code=with_code, figure=lambda x: "" if x is None else f"{x:g}"
)


def file_stem(sheet: Marksheet) -> str:
    """Safe on any system. A name that had to be changed gets a tag, so that no two students share a file."""
    safe = re.sub(r"[^a-z0-9_-]+", "-", sheet.student.lower()).strip("-")[:60]
    tag = (
        "" if safe == sheet.student else f"-{sha256(sheet.student.encode(errors='replace')).hexdigest()[:6]}"
    )
    return re.sub(r"[^\w.-]", "-", f"{safe}{tag}.{sheet.exercise or 'unmarked'}")


def write_grades(sheets: Sequence[Marksheet], path: Path) -> None:
    questions = list(dict.fromkeys(mark.question for sheet in sheets for mark in sheet.marks))
    rows: list[list[Any]] = [
        ["student", "exercise", "score", "max_score", "status", *(f"q{q}" for q in questions), "notes"]
    ]
    for sheet in sheets:
        scores = {mark.question: mark.score for mark in sheet.marks}
        figures = [
            "" if x is None else f"{x:g}" for x in (sheet.score, sheet.max_score, *map(scores.get, questions))
        ]
        rows.append(
            [sheet.student, sheet.exercise, *figures[:2], sheet.status, *figures[2:], " ".join(sheet.remarks)]
        )
    with replacing(path) as file:
        # Without the byte-order mark, Excel garbles accented names.
        file.write("" if all(str(cell).isascii() for row in rows for cell in row) else "\ufeff")
        write_rows(file, ([printable(cell) for cell in row] for row in rows))


def write_feedback(sheet: Marksheet, folder: Path, basis: str) -> None:
    _render("feedback.html", folder / f"{file_stem(sheet)}.html", sheet=sheet, basis=basis)


def write_summary(sheets: Sequence[Marksheet], path: Path, bases: dict[str, str]) -> None:
    exercises = [
        _overview(name, [s for s in sheets if s.exercise == name], basis) for name, basis in bases.items()
    ]
    _render("summary.html", path, exercises=exercises, sheets=sheets, file_stem=file_stem)


def _overview(name: str, sheets: list[Marksheet], basis: str) -> dict[str, Any]:
    marks = [mark for sheet in sheets for mark in sheet.marks if mark.score is not None]
    questions = []
    for number in dict.fromkeys(mark.question for mark in marks):
        own = [mark for mark in marks if mark.question == number]
        questions.append(
            {
                "first": own[0],
                "mean": fmean(mark.score or 0 for mark in own),
                "full": sum(mark.score == mark.points for mark in own),
                "blank": sum(not mark.answered for mark in own),
                "count": len(own),
            }
        )
    mistakes = Counter(
        (mark.question, mistake)
        for mark in marks
        for mistake in dict.fromkeys(p.mistake for p in mark.failures if p.mistake)
    )
    scores = [sheet.score for sheet in sheets if sheet.score is not None]
    return {
        "name": name,
        "basis": basis,
        "count": len(scores),
        "mean": fmean(scores) if scores else 0,
        "questions": questions,
        "mistakes": mistakes.most_common(15),
    }


def _render(template: str, path: Path, **values: Any) -> None:
    with replacing(path) as file:
        file.write(printable(_TEMPLATES.get_template(template).render(**values)))


def printable(text: str) -> str:
    """A file name or a student's message can hold what UTF-8 cannot."""
    return text.encode(errors="replace").decode()
