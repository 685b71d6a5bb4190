"""Vertices and edges."""

from collections.abc import Sequence
from textwrap import dedent

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, shortened
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.kernel.value import Value
from deskit.language.model import Expression, expression
from deskit.language.parsing import is_a_change, split_commas

PREEMPT = "*"


def expressions(value: object, what: str) -> tuple[Expression, ...]:
    """From a list, or from one string with commas."""
    if isinstance(value, str):
        return tuple(split_commas(value))
    items = frozen.sequence(value, what) if frozen.is_sequence(value) else (value,)
    return tuple(expression(item, f"each of {what}") for item in items)


class Vertex(Value):
    """A kind of event in an event graph.

    Args:
        name: What edges call it.
        changes: What it does to the state, as in "Q -= 1; S -= 1", or a list of such texts.
        params: The variables that receive an edge's arguments, before the changes are made.
        description: What the event means.

    >>> from deskit import Vertex
    >>> Vertex("START", "Q[G] -= 1", params="G").params
    ('G',)
    """

    _positional = 2
    _wrong_call_hint = " Put all the changes in one string, separated by ;."

    def __init__(
        self,
        name: str,
        changes: str | Sequence[str] = "",
        params: str | Sequence[str] = (),
        description: str = "",
    ) -> None:
        self.name = frozen.label(name, "A vertex's name")
        with located(f"Vertex {name}"):
            self.changes = "\n".join(dedent(text).strip() for text in frozen.texts(changes, "the changes"))
            for text in [params] if isinstance(params, str) else params if isinstance(params, list) else ():
                if isinstance(text, str) and not text.isidentifier() and is_a_change(text):
                    raise ModelError(
                        f"`{shortened(text)}` is a state change, but stands where the parameters go. "
                        'Put all the changes in one string, separated by ; as in "Q -= 1; S -= 1".'
                    )
            self.params = frozen.texts(expressions(params, "the parameters"), "the parameters")
            self.description = frozen.text(description, "the description")


class Edge(Value):
    """When `source` occurs and `when` is true, schedule `target` after `delay`.

    Expressions go in quotes, so that they are worked out each time and not just once.

    Args:
        source: The name of the vertex that it leaves.
        target: The name of the vertex that it schedules.
        delay: A number or an expression. "*" runs the target at once, inside the same step.
        when: The condition, tested after the source's changes. With none, the edge always acts.
        priority: Of events at one time, the one with the lower number runs first.
        args: A value for each of the target's parameters.
        cancel: True removes the target's earliest matching event instead, and "all" every match.
        description: What the edge means.

    >>> from deskit import Edge
    >>> Edge("START", "LEAVE", delay="exponential(5)").label
    'START -> LEAVE'
    """

    _positional = 2

    def __init__(
        self,
        source: str,
        target: str,
        delay: Expression = 0,
        when: str = "",
        priority: Expression = DEFAULT_PRIORITY,
        args: Expression | Sequence[Expression] = (),
        cancel: bool | str = False,
        description: str = "",
    ) -> None:
        self.source = frozen.label(source, "An edge's source")
        self.target = frozen.label(target, "An edge's target")
        with located(f"Edge {self.label}"):
            self.delay = expression(delay, "the delay")
            self.when = frozen.text("" if when is None else when, "the condition").strip()
            self.priority = expression(priority, "the priority")
            self.args = expressions(args, "the arguments")
            self.description = frozen.text(description, "the description")
            if not isinstance(cancel, bool) and cancel != "all":
                raise ModelError(f"cancel must be True, False or 'all', but it is {frozen.describe(cancel)}.")
            self.cancel = cancel
            if cancel and not self.is_immediate:
                raise ModelError("a cancelling edge acts at once, so it takes no delay.")

    @property
    def label(self) -> str:
        return f"{self.source} -> {self.target}"

    @property
    def preempts(self) -> bool:
        return self.delay == PREEMPT

    @property
    def is_immediate(self) -> bool:
        """Whether the delay is written as zero."""
        return self.delay in (0, "0", "0.0")
