"""A whole line as a `Program`."""

from collections.abc import Sequence, Set

from deskit.language import tree
from deskit.language.built_ins import Use
from deskit.language.expressions import Checker
from deskit.language.program import Program
from deskit.language.scope import Scope
from deskit.language.statements import temporary
from deskit.language.tree import Constant, Variable
from deskit.lines.events import events_of
from deskit.lines.lowering.layout import Layout
from deskit.lines.lowering.primitives import Primitives
from deskit.lines.lowering.specialiser import Specialiser
from deskit.lines.rules import calendars, handover
from deskit.lines.wiring import Floor


def lower(
    scope: Scope, floor: Floor, invariants: Sequence[str], scripted: Set[str], slots: int
) -> tuple[Program, Layout]:
    """Return the program for a line with fewer than `slots` entities, and where that keeps its state."""
    layout = Layout(scope, floor, slots)
    writer = Specialiser(layout)
    run, events = Primitives(floor, writer), {}
    argument = Variable(temporary("argument", int))
    for name, (rule, owner, subject) in events_of(floor).items():
        given = [writer.temporary("subject", int)] if subject else []
        parameters = tuple(tree.Assign(target, argument) for target in given)
        events[name] = tree.Event(
            name, parameters, writer.block_of(rule, run, owner, *given), (), owner.title
        )
    epilogue = writer.block_of(handover.settle, run)
    # A fast run stops when one of these is false, which also serves for running out of slots or of work.
    stops = {text: Checker(layout.scope, Use.OBSERVATION).text(text) for text in invariants}
    stops["a slot is spare"] = Variable(layout.spare)
    if floor.has_calendars:
        stops["work is left"] = tree.Operation("not", (writer.inline(calendars.is_over, [run]),), bool)
    start = tree.Schedule(next(iter(events)), (), Constant(0), Constant(0))
    return Program(layout.scope, events, start, "fifo", stops, scripted, epilogue, layout.arrays()), layout
