"""A SIGMA model as it was written, with the line that each part came from."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from deskit.kernel import limits
from deskit.kernel.errors import ModelError, located

USUAL_SEED = "12345"


class Text(NamedTuple):
    text: str = ""
    line: int = 0

    def located(self) -> AbstractContextManager[None]:
        return located(f"line {self.line}")


BLANK = Text()


def check_length(characters: int, line: int) -> None:
    if characters > limits.EXPRESSION_LENGTH:
        raise ModelError(
            f"line {line}: the text is longer than {limits.EXPRESSION_LENGTH:,} characters "
            "(limits.EXPRESSION_LENGTH)."
        )


@dataclass
class VariableOutline:
    name: Text
    size: Text
    is_real: bool
    description: str


@dataclass
class VertexOutline:
    name: Text
    parameters: Text
    description: str
    changes: list[Text] = field(default_factory=list)
    position: tuple[int, int] | None = None


@dataclass
class EdgeOutline:
    source: Text
    target: Text
    condition: Text = BLANK
    delay: Text = BLANK
    priority: Text = BLANK
    arguments: Text = BLANK
    cancels: bool = False
    description: str = ""


@dataclass
class Outline:
    name: str = ""
    description: str = ""
    seed: Text = BLANK
    initial_values: Text = BLANK
    traced: Text = BLANK
    stop_at: Text = BLANK
    """A time, or a number of occurrences of `stop_event`."""
    stop_event: Text = BLANK
    variables: list[VariableOutline] = field(default_factory=list)
    events: list[VertexOutline] = field(default_factory=list)
    arrows: list[EdgeOutline] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    """What the user is warned of."""

    def remark(self, about: Text, message: str) -> None:
        self.remarks.append(f"line {about.line}: {message}")
