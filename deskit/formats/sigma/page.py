"""The English translation on a Model Library page, read a sentence at a time."""

import re

from deskit.formats.sigma.outline import (
    BLANK,
    USUAL_SEED,
    EdgeOutline,
    Outline,
    Text,
    VariableOutline,
    VertexOutline,
    check_length,
)
from deskit.kernel.errors import ModelError, shortened

_MOST_LINES_IN_A_SENTENCE = 20
_FOOTER = re.compile(r"Comments|Back to Model Library|Retrieved from .*")
_EVENT = r"[0-9]+\. The ([^()]+)\(([^()]*)\) event(?: occurs when ?(.*)\.|[:.])"
_TARGET = r"the ([^()]+?)(?:\([^()]*\))? event"
_DOTS = r"(\.\.\.|\.)"
_AFTER_CHANGES = ("After every occurrence", "No additional events")
# The explanations that every translation repeats, by their first words.
_PREAMBLE = r"(?:Simulation state changes|Event vertex parameters|Logical and dynamic relationships)[^.]*\."


def text_of_html(html: str) -> str:
    from bs4 import BeautifulSoup, ParserRejectedMarkup

    try:
        page = BeautifulSoup(f"<html>{html}", "html.parser")
    except ParserRejectedMarkup:
        raise ModelError("the HTML cannot be read. Paste the page into a text file.") from None
    for element in page.find_all(["br", "p", "div", "pre", "li", "tr", "h1", "h2", "h3", "h4"]):
        element.insert(0, "\n")
    return page.get_text()


class _Sentences:
    """A sentence starts on a new line, and may have been wrapped over several."""

    def __init__(self, lines: list[Text]) -> None:
        self._ahead = lines[::-1]
        self._last = lines[-1].line

    @property
    def upcoming(self) -> Text:
        return self._ahead[-1] if self._ahead else Text("", self._last)

    @property
    def are_over(self) -> bool:
        return not self._ahead or bool(_FOOTER.fullmatch(self.upcoming.text))

    def line(self) -> Text:
        return self._ahead.pop()

    def rest(self) -> list[Text]:
        return self._ahead[::-1]

    def accept(self, pattern: str) -> list[Text] | None:
        """If the next sentence fits the pattern, move past it and return the pattern's groups."""
        sentence, first = "", self.upcoming.line
        for count, line in enumerate(self._ahead[: -_MOST_LINES_IN_A_SENTENCE - 1 : -1], start=1):
            sentence = f"{sentence} {line.text}".lstrip()
            check_length(len(sentence), first)
            if sentence.endswith((".", ";", ":", "valued)", ".)")) and not re.fullmatch(r"\w+[.:]", sentence):
                if match := re.fullmatch(pattern, sentence):
                    del self._ahead[-count:]
                    return [Text((group or "").strip(), first) for group in ("", *match.groups())]
                break
        return None

    def expect(self, pattern: str, wanted: str) -> list[Text]:
        if found := self.accept(pattern):
            return found
        raise self.refusal(wanted)

    def refusal(self, wanted: str) -> ModelError:
        text, line = self.upcoming
        problem = f"`{shortened(text)}` is not understood" if text else "the page ends too soon"
        return ModelError(f"line {line}: {problem}. Expected {wanted}.")


def read_page(text: str) -> Outline:
    spaced = (" ".join(line.replace("…", "...").split()) for line in text.split("\n"))
    lines = [Text(line, number) for number, line in enumerate(spaced, start=1) if line]
    starts = [at for at, line in enumerate(lines) if line.text.startswith("I. STATE VARIABLE DEFINITIONS")]
    if not starts:
        raise ModelError(
            "no model is in it. A Model Library page has an English translation, with the line "
            "`I. STATE VARIABLE DEFINITIONS.`, and a TOML file has the line `format = 1`."
        )
    if len(starts) > 1:
        raise ModelError(f"line {lines[starts[1]].line}: a second model starts here. Give each its own file.")
    outline, sentences = Outline(seed=Text(USUAL_SEED)), _Sentences(lines[starts[0] :])
    for line in lines[: starts[0]]:
        if name := re.match(r"The SIGMA Model, ([^,]+?)(?i:\.mod)?,", line.text):
            outline.name = name[1]
        elif outline.name and line.text.startswith("It models "):
            outline.description = line.text.removeprefix("It models ")
    sentences.line()
    _read_variables(sentences, outline)
    while sentences.accept(_PREAMBLE):
        pass
    usual = sentences.accept(r"Unless otherwise stated, [^.]* are equal to ([0-9]+)\.")
    while not outline.events or not sentences.are_over:
        _read_event(sentences, outline, usual[1] if usual else BLANK)
    for line in sentences.rest():
        if re.match(r"[0-9]+\. The [^()]+\([^()]*\) event|that is, schedule ", line.text):
            raise ModelError(f"line {line.line}: the translation goes on here, after the page's footer.")
    outline.initial_values = Text("", outline.events[0].name.line)
    return outline


def _read_variables(sentences: _Sentences, outline: Outline) -> None:
    sentences.accept(r"For this simulation, [^.:]*:")
    while not sentences.accept(r"II\. EVENT DEFINITIONS\."):
        _, name, size, note, kind = sentences.expect(
            r"(\w+) ?(?:\[([^\]]*)\])?:(.*)\((integer|real) valued\)",
            "a variable, as in `Q: TEXT (real valued)`",
        )
        size = size._replace(text=size.text or "1")
        outline.variables.append(VariableOutline(name, size, kind.text == "real", note.text))


def _read_event(sentences: _Sentences, outline: Outline, priority: Text) -> None:
    _, name, parameters, note = sentences.expect(_EVENT, "an edge, or the next numbered event")
    event = VertexOutline(name, parameters, note.text)
    outline.events.append(event)
    sentences.accept(r"Initial values for,? [^.]* needed for each run\.")
    if sentences.accept(r"This event causes the following state change\(s\):"):
        while not sentences.are_over and not sentences.upcoming.text.startswith(_AFTER_CHANGES):
            event.changes.append(sentences.line())
        check_length(sum(len(change.text) for change in event.changes), name.line)
    if sentences.accept(r"No additional events are scheduled here\."):
        return
    sentences.expect(
        rf"After every occurrence of the {re.escape(name.text)} event:",
        f"what follows {shortened(name.text)}",
    )
    outline.arrows.append(_read_arrow(sentences, name, priority))
    while sentences.upcoming.text.startswith(("If ", "Unconditionally")):
        outline.arrows.append(_read_arrow(sentences, name, priority))


def _read_arrow(sentences: _Sentences, source: Text, priority: Text) -> EdgeOutline:
    opening = r"(?:Unconditionally,|If ([^,]+), then) ?"
    arrow = EdgeOutline(source, BLANK, priority=priority)
    if described := sentences.accept(opening + "(.*);"):
        _, arrow.condition, (arrow.description, _) = described
        opening = "that is, ()"
    timing = r"(?:without delay|in ([^,]+) time units)"
    if found := sentences.accept(rf"{opening}schedule {_TARGET} to occur {timing}{_DOTS}"):
        arrow.delay = found[3]
    elif found := sentences.accept(rf"{opening}immediately execute {_TARGET}{_DOTS}"):
        arrow.delay = found[0]._replace(text="*")
    elif found := sentences.accept(
        rf"{opening}(?:immediately )?cancel (?:the next scheduled occurr?ence of )?{_TARGET}{_DOTS}"
    ):
        arrow.cancels = True
    else:
        raise sentences.refusal("an edge that schedules, executes or cancels an event")
    arrow.target = found[2]
    if not described:
        arrow.condition = found[1]
    if found[-1].text == "...":
        values = r"(?:using the parameter value\(s\) of|whose parameter value\(s\) (?:exactly )?match) (.*)\."
        arrow.arguments = sentences.expect(values, "the edge's parameter values")[1]
    if rank := sentences.accept(r"\(Time ties are broken by an execution priority of (.*)\.\)"):
        arrow.priority = rank[1]
    return arrow
