"""What all components share: a name, links, and the reading of their arguments."""

from collections.abc import Mapping, Sequence
from textwrap import dedent
from typing import Any, ClassVar

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, suggestion
from deskit.kernel.value import Value
from deskit.language.model import Expression, expression
from deskit.language.scope import check_name

FIRST_OPEN, ROUND_ROBIN, SHORTEST = "first open", "round robin", "shortest"

Targets = str | Sequence[str]
Split = Expression | Sequence[Expression]
Numbers = Expression | Sequence[Expression] | None
Needs = str | Mapping[str, Expression]


class Component(Value):
    """A part of a line, with the links to what comes next."""

    usual_figures: ClassVar[tuple[str, ...]] = ("count", "busy", "blocked", "left", "turned_away")

    def __init__(self, name: str, to: Targets, split: Split, description: str) -> None:
        self.name = frozen.label(name, "A component's name")
        with located(self.title):
            check_name(name)
            self.to = frozen.texts(to, "the names in to=")
            self.split = one_or_many(split, "the split")
            self.description = frozen.text(description, "the description")

    @property
    def figures(self) -> tuple[str, ...]:
        """The parts of its state, which expressions read as `name.figure`."""
        return self.usual_figures

    @property
    def kind(self) -> str:
        return type(self).__name__

    @property
    def title(self) -> str:
        return f"{self.kind} {self.name}"


def optional(value: object, what: str) -> Expression | None:
    return None if value is None else expression(value, what)


def one_or_many(value: Any, what: str) -> Expression | tuple[Expression, ...]:
    if frozen.is_sequence(value):
        return tuple(expression(item, f"each of {what}") for item in value)
    return expression(value, what)


def one_of(value: str, choices: tuple[str, ...], what: str) -> str:
    if value not in choices:
        raise ModelError(f"{what} cannot be {frozen.describe(value)}.{suggestion(value, choices)}")
    return value


def as_changes(text: object) -> str:
    return dedent(frozen.text(text, "the changes")).strip()


def as_flag(value: object, what: str) -> bool:
    if not isinstance(value, bool):
        raise ModelError(f"{what} must be True or False, but it is {frozen.describe(value)}.")
    return value


def as_needs(value: object) -> str | frozen.Frozen[Expression]:
    if isinstance(value, str) and value.strip():
        return value.strip()
    if not isinstance(value, Mapping) or not value:
        raise ModelError(
            "needs must be a resource's name, or a dict of names and units such as "
            f"{{'nurse': 2, 'bed': 1}}, but it is {frozen.describe(value)}."
        )
    given = frozen.mapping(value, "needs").items()
    return frozen.Frozen((name, expression(units, f"the units of {name}")) for name, units in given)
