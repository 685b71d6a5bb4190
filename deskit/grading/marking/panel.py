"""The panel in which an instructor marks one written question for the whole class."""

from hashlib import sha256
from pathlib import Path

from markupsafe import Markup

from deskit.formats.files import FilePath, as_path
from deskit.grading.gradebooks.tables import number_in
from deskit.grading.marking.hand_marks import HandMark, HandMarks
from deskit.grading.marking.marksheets import Block, Marksheet
from deskit.grading.marking.records import read_records
from deskit.kernel.errors import ModelError, shortened, suggestion
from deskit.views.markup import bold, button, joined, tag
from deskit.widgets.base.assets import script, styles
from deskit.widgets.base.panel import Message, Panel, slot

_STATIC = Path(__file__).parent / "static"
_KEYS = "Enter saves and goes on. Page Up and Page Down move without saving. ↑ and ↓ scroll the answer."


class MarkingPanel(Panel):
    """Shows each student's answer to a written question, and takes points and a comment for it.

    `folder` is the one that `deskit grade --out` wrote. `question` is the one to start with, and `exercise`
    is needed only if the folder has several. With `hide_names`, the answers are also shuffled. Each mark is
    saved at once in the folder's hand-marks.csv. Run `deskit grade` again to bring the totals up to date.

    >>> MarkingPanel("marks", question=4, hide_names=True)  # doctest: +SKIP
    """

    _esm = script(_STATIC / "marking.js")
    _css = styles() + (_STATIC / "marking.css").read_text(encoding="utf-8")

    def __init__(
        self,
        folder: FilePath,
        question: int | str | None = None,
        *,
        exercise: str | None = None,
        hide_names: bool = False,
    ) -> None:
        out = as_path(folder).resolve()
        self._sheets = [record.sheet for record in read_records(out).values()]
        if not self._sheets:
            raise ModelError(f"There are no marks in {out}. Give the folder that `deskit grade --out` wrote.")
        self._questions = _questions_in(self._sheets, exercise)
        numbers = [number for _, number in self._questions]
        if question is not None and str(question) not in numbers:
            raise ModelError(
                f"There are no written answers to question {question}.{suggestion(question, numbers)}"
            )
        self._hand_marks, self._hides_names = HandMarks(out, self._sheets), bool(hide_names)
        self._last_saved = ""
        self._open(0 if question is None else numbers.index(str(question)))
        reading = tag("div", slot("guide"), slot("answer"), cls="dk-reading")
        super().__init__("dk-marking", joined([slot("heading"), slot("form"), reading]))

    def _open(self, question: int) -> None:
        self._question, self._last_saved = question, ""
        exercise, number = self._questions[question]
        self._answers = [s for s in self._sheets if s.exercise == exercise and _has_answer(s, number)]
        if self._hides_names:
            self._answers.sort(key=lambda sheet: sha256(ascii((sheet.student, number)).encode()).digest())
        self._at = next(iter(self._unmarked()), 0)

    @property
    def _number(self) -> str:
        return self._questions[self._question][1]

    def _given(self, sheet: Marksheet) -> HandMark:
        return self._hand_marks.marks.get((sheet.student, sheet.exercise, self._number), HandMark(None))

    def _has_changed(self, sheet: Marksheet) -> bool:
        return self._given(sheet).answer not in ("", sheet.written[self._number].fingerprint)

    def _unmarked(self) -> list[int]:
        return [
            at for at, s in enumerate(self._answers) if self._given(s).points is None or self._has_changed(s)
        ]

    def _name(self, at: int) -> str:
        return f"Answer {at + 1}" if self._hides_names else self._answers[at].student

    def _on_save(self, message: Message) -> None:
        # The form says which answer it was shown with, since a key can be pressed before a frame arrives.
        question, at = map(int, message["shown"].split())
        if question != self._question:
            raise ModelError("Those points were for another question, so they were not saved.")
        sheet, number = self._answers[at], self._number
        out_of = next(mark.points for mark in sheet.marks if mark.question == number)
        points = _typed_points(message["points"], out_of)
        given = HandMark(points, message["comment"].strip(), sheet.written[number].fingerprint)
        self._hand_marks.save((sheet.student, sheet.exercise, number), given)
        self._last_saved = f"Saved: {points:g} for {self._name(at)}."
        unmarked = self._unmarked()
        self._at = next((other for other in unmarked if other > at), next(iter(unmarked), at))

    def _on_move(self, message: Message) -> None:
        self._at = min(max(self._at + int(message["key"]), 0), len(self._answers) - 1)

    def _on_question(self, message: Message) -> None:
        self._open(int(message["key"]))

    def _operate(self) -> None:
        """Only move about, since a mark that was saved as a test would count."""
        for step in (1, -1):
            self._try({"action": "move", "key": step})

    def _slots(self) -> dict[str, Markup]:
        sheet = self._answers[self._at]
        answer, given = sheet.written[self._number], self._given(sheet)
        mark = next(mark for mark in sheet.marks if mark.question == self._number)
        shown = f"{self._question} {self._at}"
        points = "" if given.points is None else f"{given.points:g}"
        form = tag(
            "form",
            tag("input", type="hidden", name="shown", value=shown),
            tag(
                "label",
                "Points ",
                tag("input", name="points", value=points, autocomplete="off"),
                f" of {mark.points:g}",
            ),
            tag(
                "label",
                "Comment ",
                tag("input", name="comment", value=" ".join(given.comment.split())),
                cls="dk-comment",
            ),
            tag("button", "Save", type="submit", cls="dk-main"),
            button("‹ Previous", "move", -1),  # noqa: RUF001
            button("Next ›", "move", 1),  # noqa: RUF001
            data_action="save",
            data_id=shown,
        )
        rubric = (
            tag("li", f"{criterion} ", bold(f"{share:g}")) for criterion, share in answer.rubric.items()
        )
        guide = [
            _section("Rubric", tag("ul", *rubric) if answer.rubric else ""),
            _section("Question", answer.prompt),
            _section("Model answer", answer.model_answer),
        ]
        changed = "This answer has changed since it was marked." if self._has_changed(sheet) else ""
        work = [
            tag(
                "p",
                bold(self._name(self._at)),
                tag("span", f" · {self._at + 1} of {len(self._answers)}", cls="dk-quiet"),
            ),
            *(tag("p", remark, cls="dk-remark") for remark in (changed, mark.remark) if remark),
            tag(
                "div",
                *map(_block_html, answer.blocks),
                cls="dk-answer",
                tabindex=0,
                data_id=shown,
                aria_label="The answer",
            ),
        ]
        return {
            "heading": self._heading(mark.title),
            "form": joined([form, tag("p", _KEYS, cls="dk-quiet")]),
            "guide": joined(guide),
            "answer": joined(work),
        }

    def _heading(self, title: str) -> Markup:
        several = len({exercise for exercise, _ in self._questions}) > 1
        others = (
            button(f"{exercise}, question {number}" if several else f"Question {number}", "question", at)
            for at, (exercise, number) in enumerate(self._questions)
            if at != self._question
        )
        status = tag("span", f"{self._last_saved} {self._progress()}", role="status")
        return joined(
            [bold(f"{self._questions[self._question][0]}, {self._number}. {title}"), status, *others]
        )

    def _progress(self) -> str:
        if left := len(self._unmarked()):
            return f"{len(self._answers) - left} of {len(self._answers)} marked."
        return f"All {len(self._answers)} are marked. Run deskit grade again to update the totals."

    def _picture(self) -> Markup:
        """It has no student's work in it, since it is saved with the instructor's notebook."""
        return tag("p", repr(self))

    def __repr__(self) -> str:
        return f"Marking question {self._number} of {self._questions[self._question][0]}. {self._progress()}"


def _has_answer(sheet: Marksheet, number: str) -> bool:
    return number in sheet.written and bool(sheet.written[number].blocks)


def _questions_in(sheets: list[Marksheet], exercise: str | None) -> list[tuple[str, str]]:
    """Each exercise and question that somebody has written an answer to."""
    found = {
        (s.exercise, number): at
        for s in sheets
        for at, number in enumerate(s.written)
        if _has_answer(s, number)
    }
    chosen = [
        key for key in sorted(found, key=lambda key: (key[0], found[key])) if exercise in (None, key[0])
    ]
    if not chosen:
        advice = suggestion(exercise, {name for name, _ in found})
        raise ModelError(
            f"There are no written answers to mark{f' in {exercise}' if exercise else ''}.{advice}"
        )
    return chosen


def _typed_points(text: str, out_of: float) -> float:
    """A number, or a sum such as 1 + 2.5 with a term for each line of the rubric."""
    terms = [number_in(term.strip()) for term in text.split("+")]
    total = round(sum(filter(None, terms)), 4)
    if None in terms or not 0 <= total <= out_of:
        typed = f"not {shortened(text, 20)}" if text.strip() else "the box is empty"
        raise ModelError(f"The points must be a number from 0 to {out_of:g}, and {typed}. Nothing was saved.")
    return total


def _section(heading: str, content: str) -> Markup:
    return joined([tag("p", bold(heading)), tag("div", content, cls="dk-prose")]) if content else Markup()


def _block_html(block: Block) -> Markup:
    if block.kind == "image":
        return tag("img", src=block.content, alt="A figure in the answer")
    if block.kind == "text":
        return tag("div", block.content, cls="dk-prose")
    return tag("pre", block.content, cls="dk-quiet" if block.kind == "output" else None)
