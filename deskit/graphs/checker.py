"""Reading an event graph, without running it, for the mistakes that it can be seen to have."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import TYPE_CHECKING

from deskit.graphs.conditions import exclusive
from deskit.graphs.parts import Edge
from deskit.graphs.reach import effects_from, followed_from
from deskit.graphs.ties import tying_edges
from deskit.language.effects import Effects, Names, any_of, pending
from deskit.language.findings import Finding, Findings
from deskit.language.tree import Link, effects_of

if TYPE_CHECKING:
    from deskit.graphs.model import EventGraph

_MOST_OF_A_KIND = 10


def structural_findings(model: EventGraph, condensing: str | None) -> Findings:
    """With `condensing`, also warn of what could go wrong in condensing that vertex."""
    reader = _Reader(model)
    cycles = list(reader.cycles())
    warnings = [
        *reader.unreachable(),
        *reader.unused(
            model.state, "Nothing reads or changes the variable {}. Is a vertex missing a change?"
        ),
        *(finding for is_endless, finding in cycles if is_endless),
        *reader.overwriting_calls(),
        *list(reader.racing_ties())[:_MOST_OF_A_KIND],
    ]
    if condensing is not None:
        warnings += reader.overtaken_by(condensing)
        warnings += [f for f in _Reader(model.condense(condensing)).overwriting_calls() if f not in warnings]
    hints = [
        *reader.unused(model.settings, "Nothing reads the setting {}, so changing it does nothing."),
        *(f for is_endless, f in cycles if not is_endless),
    ]
    return Findings(tuple(warnings), tuple(hints))


class _Reader:
    def __init__(self, model: EventGraph) -> None:
        self.model, self.edges = model, model.edges
        self.calls = [edge for edge in self.edges if edge.preempts]
        self.instant = [
            edge for edge in self.edges if not edge.cancel and (edge.preempts or edge.is_immediate)
        ]
        self.program, self.links = model.program, model.program.links
        self.all = any_of(node.effects for node in (*self.program.events.values(), *model.observations()))

    def unreachable(self) -> Iterator[Finding]:
        first = self.model.vertices[0].name
        reached = set(followed_from(first, (edge for edge in self.edges if not edge.cancel)))
        for name in self.program.events:
            if name not in reached:
                yield Finding(
                    "unreachable", f"{name} can never occur: no chain of edges leads to it from {first}."
                )

    def unused(self, names: Iterable[str], message: str) -> Iterator[Finding]:
        used = self.all.reads | self.all.changes | self.program.scope.read_before_the_run
        for name in names:
            if name not in used:
                yield Finding("unused", message.format(name))

    def cycles(self) -> Iterator[tuple[bool, Finding]]:
        """Each with whether nothing on it can bring it to an end."""
        seen: set[str] = set()
        for name in self.program.events:
            onward = {edge.target for edge in self.instant if edge.source == name}
            if name in seen or not any(name in followed_from(target, self.instant) for target in onward):
                continue
            group = [v for v in followed_from(name, self.instant) if name in followed_from(v, self.instant)]
            seen.update(group)
            inside = [edge for edge in self.instant if edge.source in group and edge.target in group]
            changed = effects_from(self.program, name, self.instant).changes
            stuck = [edge for edge in inside if not self._may_turn_false(edge, changed)]
            if path := _cycle(stuck):
                cure = "Give one of its edges a delay, or a condition that the cycle makes false."
                yield (
                    True,
                    Finding(
                        "cycle", f"Once {path} starts, it goes round for ever and the clock stops. {cure}"
                    ),
                )
            else:
                ends = " or ".join(dict.fromkeys(edge.when for edge in inside if edge.when))
                yield (
                    False,
                    Finding("cycle", f"{_cycle(inside)} takes no time. It relies on {ends} becoming false."),
                )

    def _may_turn_false(self, edge: Edge, changed: Names) -> bool:
        test = self._link(edge).condition
        return bool(
            test and (test.effects.reads & changed or any(s.role == "temporary" for s in test.symbols()))
        )

    def _link(self, edge: Edge) -> Link:
        return next(
            link for link in self.program.events[edge.source].links if self.edges[link.number] is edge
        )

    def overwriting_calls(self) -> Iterator[Finding]:
        for at, call in enumerate(self.edges):
            later = (
                [edge for edge in self.edges[at + 1 :] if edge.source == call.source] if call.preempts else []
            )
            changed = self._changed_by_call(call) if later else set()
            for edge in later:
                lost = sorted((link := self._link(edge)).action.effects.reads & changed)
                lost = [name for name in lost if name in self.model.state]
                if lost and not exclusive(self.links[at].condition, link.condition):
                    use = "passes on" if lost[0] in effects_of(link.action.arguments).reads else "uses"
                    yield Finding(
                        "overwritten",
                        f"{call.source} runs {call.target} with `*`, which can change {lost[0]}. The "
                        "later edge "
                        f"{edge.label} then {use} the new {lost[0]}, not the one that {call.source} had. "
                        f"Keep it in a temporary first: _{lost[0].lower()} = {lost[0]}.",
                    )

    def _changed_by_call(self, call: Edge) -> set[str]:
        called, changed = followed_from(call.target, self.calls), set[str]()
        for edge in [call, *(edge for edge in self.calls if edge.source in called)]:
            event = self.program.events[edge.target]
            pairs = zip(event.parameters, self._link(edge).action.arguments, strict=True)
            changed |= effects_of([*(p for p, value in pairs if p.target != value), *event.changes]).changes
        return changed

    @cached_property
    def _ties(self) -> list[tuple[Edge, Edge]]:
        return [(self.edges[a], self.edges[b]) for a, b in sorted(tying_edges(self.program))]

    def _shared(self, first: str, second: str, along: list[Edge]) -> list[str]:
        a, b = (
            any_of([effects_from(self.program, name, along), Effects(self.all.writes & {pending(name)})])
            for name in (first, second)
        )
        shared = a.clashes(b) | (a.overwrites(b) & self.all.reads)
        # Scheduling an event matters only to one that can cancel it.
        return sorted(
            (n for n in shared if n in self.model.state or n in a.writes | b.writes),
            key=lambda n: (" " in n, n),
        )

    def racing_ties(self) -> Iterator[Finding]:
        told = set()
        for a, b in self._ties:
            pair = frozenset((a.target, b.target))
            may_be_equal = a.priority == b.priority or str in (type(a.priority), type(b.priority))
            if (
                may_be_equal
                and len(pair) == 2
                and pair not in told
                and (shared := self._shared(a.target, b.target, self.calls))
            ):
                told.add(pair)
                yield Finding(
                    "tie",
                    f"{a.target} and {b.target} can be due at the same time with the same priority, and "
                    f"their order matters to {shared[0]}. Give the one that should go first a lower number.",
                )

    def overtaken_by(self, vertex: str) -> Iterator[Finding]:
        """Condensed, a vertex runs ahead of every event that used to be able to get in before it."""
        told = set()
        for own, rival in (pair for a, b in self._ties for pair in ((a, b), (b, a))):
            goes_later = (
                not isinstance(own.priority, str)
                and not isinstance(rival.priority, str)
                and rival.priority > own.priority
            )
            if own.target == vertex and not goes_later and rival.target not in told:
                told.add(rival.target)
                if shared := self._shared(vertex, rival.target, self.instant):
                    yield Finding(
                        "overtakes",
                        f"{rival.target} can run between {own.source} and {vertex}, and the order matters to "
                        f"{shared[0]}. Once {vertex} is condensed, it cannot. Test the result with "
                        "equivalent.",
                    )


def _cycle(edges: list[Edge]) -> str:
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for edge in edges:
        sorter.add(edge.target, edge.source)
    try:
        sorter.prepare()
    except CycleError as error:
        return " -> ".join(error.args[1])
    return ""
