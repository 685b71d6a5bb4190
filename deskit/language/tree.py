"""The typed tree: what a model means, once it has been checked.

Every expression has a type, every node has its effects, and every conversion and test for overflow is a
node of its own. Nothing in it speaks of vertices or components, so any kind of model can be lowered to it.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from deskit.language import effects
from deskit.language.built_ins import BUILT_INS
from deskit.language.effects import NONE, Effects, any_of, in_turn, using_up
from deskit.language.scope import Symbol
from deskit.language.types import Number, Type


class Node:
    """Two nodes are equal if they mean the same, wherever they were written."""

    syntax: ast.AST | str = ""
    """What the user wrote: parsed, with its line and columns, or as text. Empty for what the checker adds."""

    def __post_init__(self) -> None:
        parts = (
            part for value in vars(self).values() for part in (value if type(value) is tuple else (value,))
        )
        self.children = [part for part in parts if isinstance(part, Node)]
        self.effects = self._find_effects()

    def _find_effects(self) -> Effects:
        return effects_of(self.children)

    def walk(self) -> Iterator["Node"]:
        """Yield this node and all below it, in the order in which they are written."""
        unexplored = [self]
        while unexplored:
            yield (node := unexplored.pop())
            unexplored += reversed(node.children)

    @property
    def source(self) -> str:
        return self.syntax if isinstance(self.syntax, str) else ast.unparse(self.syntax)

    def symbols(self) -> list[Symbol]:
        """Return each symbol that is named here or below."""
        return list(dict.fromkeys(node.symbol for node in self.walk() if isinstance(node, Variable)))


def effects_of(nodes: Iterable[Node | None]) -> Effects:
    """Return the effects of working out the nodes in turn."""
    return in_turn([node.effects for node in nodes if node])


class Expression(Node):
    type: Any
    """A `Type`, or `str` for a word that a function takes. None for an action that gives no value."""


@dataclass
class Constant(Expression):
    value: Any

    def __post_init__(self) -> None:
        self.type, self.children, self.effects = type(self.value), [], NONE


@dataclass
class Variable(Expression):
    """Anything that has a name: a variable, a setting, data, a temporary, an attribute or the clock."""

    symbol: Symbol

    def __post_init__(self) -> None:
        self.type, self.children = self.symbol.type, []
        self.effects = NONE if self.symbol.role == "temporary" else Effects(frozenset([self.symbol.name]))


@dataclass
class Element(Expression):
    array: Variable
    subscripts: tuple[Expression, ...]
    type: Any

    @property
    def symbol(self) -> Symbol:
        return self.array.symbol


Place = Variable | Element


@dataclass
class Operation(Expression):
    """An operator or a function of `BUILT_INS`. The operands of "if" are in the order written."""

    name: str
    operands: tuple[Expression, ...]
    type: Type | None

    def _find_effects(self) -> Effects:
        operands = [self.operands[position] for position in BUILT_INS[self.name].changes]
        changed = [operand.symbol for operand in operands if isinstance(operand, Place)]
        names = [effects.place_in(s.name) if s.role == "data" else s.name for s in changed]
        return in_turn([effects_of(self.operands), using_up(*names) if names else NONE])


@dataclass
class Compare(Expression):
    """A chain such as `0 <= S < 5`, with one sign between each two operands."""

    operands: tuple[Expression, ...]
    signs: tuple[str, ...]
    type = bool


@dataclass
class Draw(Expression):
    """A variate. The stream's index is worked out before the arguments."""

    variate: str
    arguments: tuple[Expression, ...]
    stream: str
    index: tuple[Expression, ...]
    type: Number

    def _find_effects(self) -> Effects:
        return in_turn([effects_of(self.children), using_up(effects.stream(self.stream))])


@dataclass
class TallyFigure(Expression):
    """The "mean" or the "count" of a tally so far."""

    figure: str
    tally: str
    type: Number

    def _find_effects(self) -> Effects:
        return Effects(frozenset([effects.tally(self.tally)]))


Block = tuple[Node, ...]
"""Statements: those below, or an `Operation` that is done for its effects."""


def _storing(target: Place) -> Effects:
    if isinstance(target, Element):
        return in_turn([effects_of(target.subscripts), Effects(writes=target.array.effects.reads)])
    return Effects(writes=target.effects.reads, assigned=target.effects.reads)


@dataclass
class Assign(Node):
    """The value is worked out before the target's subscripts."""

    target: Place
    value: Expression

    def _find_effects(self) -> Effects:
        return in_turn([self.value.effects, _storing(self.target)])


@dataclass
class Update(Assign):
    """An assignment such as `Q += 1`. Its value holds the whole sum, and its subscripts have no effects."""

    sign: str

    @property
    def operand(self) -> Expression:
        assert isinstance(self.value, Operation)
        is_checked = self.value.name == "checked"
        return (self.value.operands[0] if is_checked else self.value).children[1]  # type: ignore[return-value]

    def _find_effects(self) -> Effects:
        if self.sign not in ("+", "-"):
            return super()._find_effects()
        stored = _storing(self.target)
        return in_turn([self.operand.effects, Effects(stored.reads, bumps=stored.writes)])


@dataclass
class Group(Node):
    """Statements that were written as one."""

    body: Block


@dataclass
class If(Node):
    test: Expression
    body: Block
    otherwise: Block

    def _find_effects(self) -> Effects:
        yes, no = effects_of(self.body), effects_of(self.otherwise)
        return in_turn([self.test.effects, any_of([yes, no])._replace(assigned=yes.assigned & no.assigned)])


@dataclass
class For(Node):
    """Runs the body for each value of a "range". All of a step's passes count towards one limit."""

    counter: Variable
    values: Operation
    body: Block
    kept: tuple[Symbol, ...]
    """The single numbers that it assigns, and that are sure to have a value afterwards."""

    def _find_effects(self) -> Effects:
        return in_turn([self.values.effects, any_of([effects_of(self.body)])])


@dataclass
class While(Node):
    """A loop of deskit's own making, which is sure to end, so its passes are not counted."""

    test: Expression
    body: Block

    def _find_effects(self) -> Effects:
        return in_turn([self.test.effects, any_of([effects_of(self.body)])])


@dataclass
class GiveUp(Node):
    """Fails, which leaves the step to be taken again singly."""


@dataclass
class Jump(Node):
    word: Literal["break", "continue"]


@dataclass
class Observe(Node):
    """Adds a value to a tally."""

    tally: str
    value: Expression
    index: Expression | None = None

    def _find_effects(self) -> Effects:
        return in_turn([effects_of(self.children), Effects(bumps=frozenset([effects.tally(self.tally)]))])


@dataclass
class Action(Node):
    """A statement that does something about an event."""

    event: str
    arguments: tuple[Expression, ...]


class Invoke(Action):
    """Runs the event at once. Its effects are not counted among these."""


@dataclass
class Cancel(Action):
    """Removes the earliest pending match, or every one. No arguments match any arguments."""

    every: bool

    def _find_effects(self) -> Effects:
        return in_turn([effects_of(self.arguments), using_up(effects.pending(self.event))])


@dataclass
class Schedule(Action):
    """Works out the arguments, the delay and the priority, in that order unless `delay_first`."""

    delay: Expression
    priority: Expression
    may_end: bool = False
    """Whether the delay draws from a script that ends, after which nothing is scheduled."""
    delay_first: bool = False
    is_absolute: bool = False
    """Whether `delay` is the time itself, which clock + delay might miss by a rounding."""

    def _find_effects(self) -> Effects:
        return in_turn([effects_of(self.children), Effects(bumps=frozenset([effects.pending(self.event)]))])


@dataclass
class Link(Node):
    """An action that follows an event's changes if its condition held. `number` names it in a story."""

    condition: Expression | None
    action: Action
    number: int
    place: str


@dataclass
class Event(Node):
    """Assigns its arguments, makes its changes, tests every link, and then follows the true ones."""

    name: str
    parameters: tuple[Assign, ...]
    changes: Block
    links: tuple[Link, ...]
    place: str
    description: str = field(default="", compare=False)
