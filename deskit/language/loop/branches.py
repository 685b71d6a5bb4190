"""Printing an event as a branch of the loop, with its `*` calls written out in place.

The earliest event that a step schedules waits in `newest`. It is often the next to run, and
then never enters the heap.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Literal

from deskit.language import effects, tree
from deskit.language.loop.expressions import LocalPrinter, modest_value
from deskit.language.program import Program
from deskit.language.tree import (
    Constant,
    Event,
    Invoke,
    Link,
    Node,
    Schedule,
    Variable,
    effects_of,
)
from deskit.language.types import PRODUCT

_DEEPEST_CALL = 12
_MOST_CALLS = 60


def events_run_by(program: Program, name: str) -> list[Event] | None:
    """Return the event and each call that it may make, or None if the loop must leave it to single steps."""
    found = [(program.events[name], 0)]
    for event, depth in found:
        nodes = list(event.walk())
        found += [(program.events[node.event], depth + 1) for node in nodes if isinstance(node, Invoke)]
        # A run with a script that ends is short anyway.
        may_end = any(isinstance(node, Schedule) and node.may_end for node in nodes)
        if may_end or depth > _DEEPEST_CALL or len(found) > _MOST_CALLS:
            return None
    return [event for event, _ in found]


class BranchPrinter(LocalPrinter):
    def __init__(self, program: Program, reserved: Iterable[str], observed: effects.Names) -> None:
        super().__init__(program, reserved)
        self._observed = observed
        self.cancels = any(isinstance(node, tree.Cancel) for node in program.walk())
        self._epilogue_loops = any(map(_has_loop, program.epilogue))
        self.tallied: dict[str, str] = {}
        """The local list that collects each tally's values, unless the tally is looked at on the way."""
        self.interned: dict[str, str] = {}
        """The local name of each event's name. Comparing by identity is quickest."""
        self._newest: Literal["empty", "unknown", "full", "due now"] = "empty"

    def event_name(self, event: str) -> str:
        return self.interned.setdefault(event, self.names.local(event[:40], ("event", event)))

    def counter(self, event: str) -> str:
        return self.names.local(f"n_{event}", event)

    def flag(self, name: str, twin: int) -> str:
        return self.names.local(name, (twin, self.calls_under_way))

    def branch(self, events: list[Event]) -> None:
        """Emit the first of the events, which may call the others."""
        self._newest = "empty"
        if self._epilogue_loops or any(map(_has_loop, events)):
            self.emit("passes_left = limits.LOOP_PASSES_IN_ONE_STEP")
        self._occurrence(events[0], "args")

    def epilogue(self) -> None:
        self._newest = "unknown"
        self.block(self.program.epilogue)

    def test(self, node: tree.Expression, link: Link | None = None) -> str:
        if isinstance(node, tree.Operation) and node.name == "len":
            return self.contents(node.operands[0])
        return super().test(node, link)

    def _occurrence(self, event: Event, args: str) -> None:
        self.emit(f"{self.counter(event.name)} += 1")
        targets = [parameter.target for parameter in event.parameters]
        if targets and not (self.tupled(targets) == args and all(isinstance(t, Variable) for t in targets)):
            self.emit(f"{self.tupled(targets)} = {args}")
        self.block(event.changes)
        self.links(event.links, _safe_in_place(event.links))

    @contextmanager
    def under(self, heading: str, origin: Node | None = None) -> Iterator[None]:
        """What is inside may not be run, which leaves less known about `newest`."""
        before = self._newest
        with super().under(heading, origin):
            yield
        if self._newest != before:
            self._newest = "unknown" if before in ("empty", "unknown") else "full"

    def statement(self, node: Node) -> None:
        match node:
            case Invoke(event, arguments):
                args = self.tupled(arguments)
                self.emit(f"# * {event}")
                self.calls_under_way += 1
                self._occurrence(self.program.events[event], args)
                self.calls_under_way -= 1
            case tree.While(test, body):
                self._newest = "unknown"
                with self.under(f"while {self.test(test)}:"):
                    self.block(body)
            case tree.GiveUp():
                self.emit("give_up()")
            case tree.Cancel(event, arguments, every):
                self.emit(f"future.cancel({event!r}, {self.tupled(arguments)}, {every})")
            case Schedule():
                self._push(self._entry(node), is_due_now=node.delay == Constant(0) and not node.is_absolute)
            case tree.Observe(tally, value) if self._can_wait(tally):
                values = self.tallied.setdefault(tally, self.names.local(f"tallied_{tally[:30]}", tally))
                self.emit(f"{values}.append({self.text(value)})")
            case _:
                if isinstance(node, tree.Observe):
                    self.emit("sim.clock = clock")
                super().statement(node)

    def _can_wait(self, tally: str) -> bool:
        """Return whether the tally's values can be collected, and added all at once when the loop ends."""
        has_index = self.program.scope.tallies[tally] or "[" in tally
        return not has_index and effects.tally(tally) not in self._observed

    def loop(self, node: tree.For) -> None:
        with self.under(f"for {self.text(node.counter)} in {self.text(node.values)}:"):
            self.emit("passes_left -= 1")
            self._give_up_if("passes_left < 0")
            self.block(node.body)

    def _entry(self, node: Schedule) -> str:
        """Emit what must be worked out first, and return Python for the entry of the future event list."""
        values, time, rank = self.tupled(node.arguments), "clock", self.text(node.priority)
        given, is_fixed_rank = effects_of(node.arguments), modest_value(node.priority) is not None
        is_order_seen = bool(given.writes or given.reads & node.effects.writes)
        if is_order_seen and not node.delay_first:
            self.emit(f"values = {values}")
        must_go_first = is_order_seen and node.delay_first and node.delay.effects.writes
        if node.is_absolute:
            self.emit(f"{(time := 'time')} = {self.text(node.delay)}")
            self._give_up_if("not clock <= time < inf")
        elif must_go_first or not (self.is_sure_delay(node.delay) and is_fixed_rank):
            self.emit(f"delay = {self.text(node.delay)}")
            self.emit(f"{(time := 'time')} = clock + delay")
            self._give_up_if("not (delay >= 0.0 and time < inf)")
        elif node.delay != Constant(0):
            time = f"clock + {self.text(node.delay, PRODUCT)}"
        if is_order_seen and node.delay_first:
            self.emit(f"values = {values}")
        if not is_fixed_rank:
            self.emit(f"priority = {rank}")
            self._give_up_if("priority != priority")
            rank = "priority"
        self.emit("tiebreak += 1" if self.program.ties == "fifo" else "tiebreak -= 1")
        values = "values" if is_order_seen else values
        return f"({time}, {rank}, tiebreak, {self.event_name(node.event)}, {values}, step)"

    def _give_up_if(self, test: str) -> None:
        with self.under(f"if {test}:"):
            self.emit("give_up()")

    def _push(self, entry: str, is_due_now: bool) -> None:
        if self.cancels:
            self.emit(f"future.push({entry})")
        elif self._newest == "due now" and not is_due_now:
            self.emit(f"heappush(heap, {entry})")
        elif self._newest != "empty" and not is_due_now:
            self.emit(f"entry = {entry}")
            self._push_if_full(swap=True)
            if self._newest == "unknown":
                with self.under("else:"):
                    self.emit("newest = entry")
            self._newest = "full"
        else:
            if self._newest != "empty":
                self._push_if_full(swap=False)
            self.emit(f"newest = {entry}")
            self._newest = "due now" if is_due_now else "full"

    def _push_if_full(self, swap: bool) -> None:
        """If `newest` holds an event, push it, or with `swap` push the later of it and `entry`."""
        with self.under("if newest:") if self._newest == "unknown" else nullcontext():
            if swap:
                with self.under("if entry[0] < newest[0]:"):
                    self.emit("entry, newest = newest, entry")
            self.emit("heappush(heap, entry)" if swap else "heappush(heap, newest)")


def _has_loop(node: Node) -> bool:
    return any(isinstance(inner, tree.For) for inner in node.walk())


def _safe_in_place(links: tuple[Link, ...]) -> list[Link]:
    """Return the links whose conditions nothing can change between their usual test and their acting."""
    safe, changed = [], effects_of(links).writes
    for link in links:
        if link.condition and not link.condition.effects.reads & changed:
            safe.append(link)
        if isinstance(link.action, Invoke):
            break
    return safe
