"""What marking leaves behind: the grades, a page for each student, and a summary of the class."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from deskit.grading.authoring.feedback import mark_html
from deskit.grading.marking.likeness import AlikePair
from deskit.grading.marking.marksheets import Marksheet
from deskit.grading.writing import csv_bytes, write_if_changed
from deskit.views.markup import with_code


def _figure(number: float | None) -> str:
    return "" if number is None else f"{number:g}"


_TEMPLATES = Environment(
    loader=PackageLoader("deskit.grading.marking"), autoescape=True, undefined=StrictUndefined
)
_TEMPLATES.filters.update(mark_html=mark_html, with_code=with_code, figure=_figure)


def grades_table(sheets: Sequence[Marksheet]) -> bytes:
    questions = list(dict.fromkeys(mark.question for sheet in sheets for mark in sheet.marks))
    rows = [["student", "exercise", "score", "max_score", "status", *(f"q{q}" for q in questions), "notes"]]
    for sheet in sheets:
        scores = {mark.question: mark.score for mark in sheet.marks}
        totals = _figure(sheet.score), _figure(sheet.max_score), sheet.status
        each = (_figure(scores.get(question)) for question in questions)
        rows.append([sheet.student, sheet.exercise, *totals, *each, " ".join([*sheet.remarks, *sheet.flags])])
    return csv_bytes(rows)


def alike_table(pairs: Sequence[AlikePair]) -> bytes:
    rows = (
        [p.exercise, p.first, p.second, " ".join(p.questions), f"{p.share:.0%}", p.shared_runs] for p in pairs
    )
    return csv_bytes([["exercise", "student", "other_student", "questions", "share", "shared_runs"], *rows])


def changes(before: Sequence[Marksheet], after: Sequence[Marksheet]) -> Iterator[str]:
    """A sentence for each submission whose marks are not what they were."""
    earlier = {(sheet.student, sheet.exercise): sheet for sheet in before}
    for sheet in after:
        who = f"{sheet.student}, {sheet.exercise}" if sheet.exercise else sheet.student
        old = earlier.get((sheet.student, sheet.exercise))
        if old is None:
            yield f"{who}: new, with {_figure(sheet.score) or 'no score'}."
            continue
        scores = {mark.question: mark.score for mark in old.marks}
        moved = [
            f"question {mark.question} from {_figure(was) or 'none'} to {_figure(mark.score) or 'none'}"
            for mark in sheet.marks
            if _figure(was := scores.get(mark.question)) != _figure(mark.score)
        ]
        if moved or _figure(old.score) != _figure(sheet.score):
            detail = f" ({', '.join(moved)})" if moved else ""
            was_worth, is_worth = (_figure(each.score) or "no score" for each in (old, sheet))
            yield f"{who}: from {was_worth} to {is_worth}{detail}."


def write_feedback(sheet: Marksheet, path: Path, basis: str) -> None:
    _render("feedback.html", path, sheet=sheet, basis=basis)


def write_summary(
    sheets: Sequence[Marksheet], pairs: Sequence[AlikePair], path: Path, bases: Mapping[str, str]
) -> None:
    names = sorted({sheet.exercise for sheet in sheets} - {""})
    exercises = [_overview(n, [s for s in sheets if s.exercise == n], bases.get(n, "")) for n in names]
    _render("summary.html", path, exercises=exercises, sheets=sheets, pairs=pairs)


def _overview(name: str, sheets: list[Marksheet], basis: str) -> dict[str, Any]:
    marks = [mark for sheet in sheets for mark in sheet.marks if mark.score is not None and mark.points]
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
        "incomplete": sum(sheet.status == "incomplete" for sheet in sheets),
        "mean": fmean(scores) if scores else 0,
        "questions": questions,
        "mistakes": mistakes.most_common(15),
    }


def _render(template: str, path: Path, **values: Any) -> None:
    # A file name or a student's message can hold what UTF-8 cannot.
    write_if_changed(path, _TEMPLATES.get_template(template).render(**values).encode(errors="replace"))
