"""Marks as a student sees them, in the notebook and on the feedback page."""

from collections.abc import Mapping, Sequence

from IPython.display import display
from markupsafe import Markup

from deskit.grading.authoring.marks import Mark, Part
from deskit.grading.authoring.questions import Task
from deskit.views.markup import bold, heading_row, tag, with_code

_GOOD, _BAD, _NEUTRAL = "#2e8b47", "#d9534f", "#888"


def mark_html(mark: Mark) -> Markup:
    """Styled inline, in colours that suit a light or a dark page."""
    colour = _NEUTRAL if not mark.answered else _GOOD if mark.score == mark.points else _BAD
    parts = (_part_html(part, mark.parts[:at]) for at, part in enumerate(mark.parts))
    heading = tag("div", bold(mark.headline), " ", with_code(mark.remark))
    return _boxed(colour, heading, *parts)


def _part_html(part: Part, earlier: Sequence[Part]) -> Markup:
    """Only the first failure explains its step, and no advice is given twice."""
    name = f"{part.name} (a hidden check)" if part.hidden else part.name
    if part.passed:
        return tag("div", tag("b", "✓ ", style=f"color:{_GOOD}"), name)
    details = [tag("div", with_code(part.message))]
    heading, advice = part.advice
    if advice and all(part.advice != other.advice for other in earlier):
        details.append(tag("div", bold(heading), " ", with_code(advice)))
    if part.event and all(other.passed for other in earlier):
        # The explanation was built from escaped text, by the marker's own views.
        details.append(tag("details", tag("summary", "What that step did"), Markup(part.event)))
    return tag(
        "div",
        tag("b", "✗ ", style=f"color:{_BAD}"),
        bold(name),
        tag("div", *details, style="margin-left:1.2em"),
    )


def show_mark(mark: Mark) -> None:
    _show(mark_html(mark), str(mark))
    if opener := next((part.opener for part in mark.failures if part.opener), None):
        _show(tag("p", "Here is that run, at the point where it goes wrong."), "")
        display(opener())  # type: ignore[no-untyped-call]


def show_summary(tasks: Sequence[Task], marks: Mapping[str, Mark]) -> None:
    rows = []
    for task in tasks:
        score = _score_text(task, marks.get(task.number))
        rows.append([f"{task.number}. {task.title}", score, f"{task.points:g}"])
    total = round(sum(mark.score or 0 for mark in marks.values()), 2)
    heading = "Total so far" if any(mark.score is None for mark in marks.values()) else "Total"
    rows.append([heading, f"{total:g}", f"{sum(task.points for task in tasks):g}"])
    body = (
        tag("tr", tag("td", name, style="text-align:left"), *(tag("td", c) for c in rest))
        for name, *rest in rows
    )
    table = tag("table", heading_row("Question", "Score", "Out of"), tag("tbody", *body))
    _show(table, "\n".join(f"{name}: {score} of {points}" for name, score, points in rows))


def show_written(task: Task) -> None:
    """Say that a person marks this question, and by what rubric."""
    heading = f"Question {task.number} is marked by your instructor ({task.points:g} points)."
    rubric = [f"{criterion} ({points:g})" for criterion, points in task.rubric.items()]
    lines = (tag("div", "• ", with_code(line)) for line in rubric)
    _show(_boxed(_NEUTRAL, tag("div", bold(heading)), *lines), "\n".join([heading, *rubric]))


def _score_text(task: Task, mark: Mark | None) -> str:
    if task.is_written:
        return "marked by hand"
    if mark is None:
        return "not checked"
    if not mark.answered:
        return "not answered"
    return "needs review" if mark.score is None else f"{mark.score:g}"


def _boxed(colour: str, *contents: Markup) -> Markup:
    return tag("div", *contents, style=f"border-left:4px solid {colour};padding:4px 12px;line-height:1.55")


def _show(html: Markup, text: str) -> None:
    display({"text/html": str(html), "text/plain": text}, raw=True)  # type: ignore[no-untyped-call]
