"""A question that a reader answers before reading on."""

from collections.abc import Mapping
from math import isclose

from markupsafe import Markup

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, suggestion
from deskit.views.markup import bold, button, joined, tag, with_code
from deskit.widgets.base.assets import styles
from deskit.widgets.base.panel import Message, Panel, slot
from deskit.widgets.base.typed import typed_number


class Question(Panel):
    """Ask for a prediction, and give the reason whether it is right or wrong.

    With `choices`, which maps each choice to what is said about it, `answer` is the right choice.
    Without, `answer` is a number, right to within `tolerance`, and `reason` explains it.
    `text` is the question. In all of the text, what is between backticks is shown as code.

    >>> Question("What is the load?", answer=0.9, tolerance=0.005, reason="It is 0.9 / 1.")
    Predict. What is the load?
    """

    _css = styles("question.css")

    def __init__(
        self,
        text: str,
        choices: Mapping[str, str] | None = None,
        *,
        answer: str | float,
        reason: str = "",
        tolerance: float = 0.0,
    ) -> None:
        reasons = {
            key: frozen.text(v, "A choice's reason") for key, v in frozen.mapping(choices, "choices").items()
        }
        if reasons and answer not in reasons:
            raise ModelError(f"The answer {answer} is not one of the choices.{suggestion(answer, reasons)}")
        if not reasons and (isinstance(answer, str) or frozen.number(tolerance) < 0):
            raise ModelError(
                "A question with no choices needs a number as its answer, and a tolerance of 0 or more."
            )
        self._text, self._reasons, self._answer = frozen.text(text, "A question"), reasons, answer
        self._reason, self._tolerance = frozen.text(reason, "The reason"), tolerance
        self._given: str | None = None
        feedback = tag("div", data_slot="feedback", role="status")
        super().__init__("dk-question", joined([self._prompt(), slot("answers"), feedback]))

    def _prompt(self) -> Markup:
        return tag("p", bold("Predict. "), with_code(self._text))

    def _on_answer(self, message: Message) -> None:
        self._given = message["key"]

    def _slots(self) -> Mapping[str, Markup]:
        try:
            feedback = Markup() if self._given is None else self._judge(self._given)
        except ModelError as error:
            feedback = tag("p", with_code(str(error)))
        return {"answers": self._answers(), "feedback": feedback}

    def _answers(self) -> Markup:
        if not self._reasons:
            box = tag("input", name="key", value=self._given, autocomplete="off", aria_label="Your answer")
            return tag("form", box, tag("button", "Check"), data_action="answer")
        choices = (
            button(
                with_code(choice), "answer", choice, aria_pressed="true" if choice == self._given else "false"
            )
            for choice in self._reasons
        )
        return tag("div", *choices, cls="dk-choices")

    def _operate(self) -> None:
        for given in self._reasons or ("-1", str(self._answer)):
            self._try({"action": "answer", "key": given})

    def _judge(self, given: str) -> Markup:
        if self._reasons:
            is_right = given == self._answer
            words = self._reasons[given]
        else:
            guess = typed_number(given, "Your answer")
            is_right = isclose(guess, float(self._answer), abs_tol=self._tolerance)
            words = ""
        if is_right:
            return tag("p", bold("✓ Right. "), with_code(f"{words} {self._reason}"), cls="dk-right")
        return joined(
            [tag("p", bold("✗ Not quite. "), with_code(words), cls="dk-wrong"), tag("p", self._solution())]
        )

    def _solution(self) -> Markup:
        why = f"{self._reasons.get(str(self._answer), '')} {self._reason}"
        return joined(["The answer: ", bold(with_code(str(self._answer).rstrip("."))), ". ", with_code(why)])

    def __repr__(self) -> str:
        return "\n".join([f"Predict. {self._text}", *(f"- {choice}" for choice in self._reasons)])

    def _picture(self) -> Markup:
        return tag(
            "blockquote",
            self._prompt(),
            tag("ul", *(tag("li", with_code(choice)) for choice in self._reasons)) if self._reasons else "",
            tag("details", tag("summary", "Decide, then click here for the answer."), self._solution()),
        )
