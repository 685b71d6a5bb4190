"""Making an event graph from a SIGMA model's outline."""

import re
from pathlib import Path
from typing import Any

from deskit.formats.sigma.notation import ZERO, Notation, Term
from deskit.formats.sigma.outline import EdgeOutline, Outline, Text, VertexOutline
from deskit.formats.sigma.symbols import Symbols
from deskit.formats.sigma.values import as_type, number, seed_in, stop_rule
from deskit.graphs.model import EventGraph
from deskit.graphs.parts import PREEMPT, Edge, Vertex
from deskit.kernel.errors import ModelError, shortened, suggestion
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.language.model import Expression

_ALWAYS = ("1 == 1", "1")


def assemble(outline: Outline, folder: Path) -> EventGraph:
    if not outline.events:
        raise ModelError("the model has no vertices.")
    return _Assembly(outline, folder).graph()


class _Assembly:
    def __init__(self, outline: Outline, folder: Path) -> None:
        self._outline = outline
        self._symbols = Symbols(outline, folder)
        self._notation = Notation(self._symbols)
        self._parameters: dict[str, list[Term]] = {}

    def graph(self) -> EventGraph:
        outline, symbols = self._outline, self._symbols
        vertices = [self._vertex(event) for event in outline.events]
        edges = [self._edge(arrow) for arrow in outline.arrows]
        settings, watch = self._settings(), self._watch()
        stop_vertex = self._vertex_named(outline.stop_event) if outline.stop_event.text else None
        return EventGraph(
            outline.name,
            settings,
            symbols.state,
            vertices,
            edges,
            start=list(settings),
            data=symbols.data,
            ties="lifo",
            seed=seed_in(outline.seed),
            stop=stop_rule(outline.stop_at, stop_vertex) if outline.stop_at.line else None,
            generator="sigma",
            dialect="sigma",
            watch=watch,
            notes=symbols.notes,
            description=outline.description,
            positions={event.name.text: event.position for event in outline.events if event.position},
        )

    def _values(self, written: Text) -> list[Term]:
        with written.located():
            return self._notation.read_values(written.text)

    def _value(self, written: Text) -> Term | None:
        with written.located():
            return self._notation.read_value(written.text)

    def _vertex(self, event: VertexOutline) -> Vertex:
        parameters, changes = self._values(event.parameters), []
        if not all(parameter.is_place for parameter in parameters):
            raise ModelError(
                f"line {event.parameters.line}: each parameter must be a variable or an element."
            )
        for written in event.changes:
            with written.located():
                changes += self._notation.read_changes(written.text)
        with event.name.located():
            if event.name.text in self._parameters:
                raise ModelError(f"two vertices are named {event.name.text}, so an edge could mean either.")
            self._parameters[event.name.text] = parameters
            return Vertex(event.name.text, changes, [place.text for place in parameters], event.description)

    def _vertex_named(self, name: Text) -> str:
        if name.text not in self._parameters:
            hint = suggestion(name.text, self._parameters)
            raise ModelError(f"line {name.line}: no vertex is named {shortened(name.text)}.{hint}")
        return name.text

    def _edge(self, arrow: EdgeOutline) -> Edge:
        source, target = self._vertex_named(arrow.source), self._vertex_named(arrow.target)
        condition, priority = self._value(arrow.condition), self._value(arrow.priority)
        arguments, spare = self._arguments(arrow)
        rank = str(DEFAULT_PRIORITY) if priority is None else priority.text
        if acting := [term for term in spare if term.acts]:
            if arrow.delay.text == PREEMPT or arrow.cancels:
                raise ModelError(
                    f"line {arrow.arguments.line}: a value that draws or reads has no parameter."
                )
            # A value with no parameter is still worked out in its turn, or every later draw would differ.
            rank = " + ".join([*(f"0 * ({term.text})" for term in acting), f"({rank})"])
        return Edge(
            source,
            target,
            delay=self._delay(arrow),
            when="" if condition is None or condition.text in _ALWAYS else condition.text,
            priority=_plain(rank),
            args=arguments,
            cancel=arrow.cancels,
            description=arrow.description,
        )

    def _arguments(self, arrow: EdgeOutline) -> tuple[list[Expression], list[Term]]:
        """One for each of the target's parameters, and those left over."""
        given, parameters = self._values(arrow.arguments), self._parameters[arrow.target.text]
        if arrow.cancels and not given:
            return [], []
        if len(given) != len(parameters):
            outcome = "A missing one is 0" if len(given) < len(parameters) else "The rest are not passed"
            self._outline.remark(
                arrow.arguments if arrow.arguments.line else arrow.target,
                f"{arrow.target.text} has {len(parameters)} parameter(s), and the edge from "
                f"{arrow.source.text} gives {len(given)} value(s). {outcome}.",
            )
        pairs = zip(given + [ZERO] * len(parameters), parameters, strict=False)
        return [_plain(value.stored_in(place)) for value, place in pairs], given[len(parameters) :]

    def _delay(self, arrow: EdgeOutline) -> Expression:
        preempts = arrow.delay.text == PREEMPT
        delay = ZERO if preempts else self._value(arrow.delay) or ZERO
        if arrow.cancels:
            if delay.text not in ("0", "0.0"):
                self._outline.remark(arrow.delay, "a cancelling edge acts at once, so its delay is ignored.")
            return 0
        return PREEMPT if preempts else _plain(delay.text)

    def _settings(self) -> dict[str, Any]:
        """A setting for each parameter of the first vertex, in order."""
        written, parameters = self._outline.initial_values, next(iter(self._parameters.values()))
        with written.located():
            values = self._initial_values(parameters)
        if missing := [place.text for at, place in enumerate(parameters) if at not in values]:
            self._outline.remark(
                written,
                f"no initial value is given for {shortened(', '.join(missing), 200)}. Each is 0 unless you "
                f'set it, as in --set "{missing[0]}=1" or .with_settings({{"{missing[0]}": 1}}).',
            )
        settings = {}
        for at, place in enumerate(parameters):
            name = self._symbols.fresh(f"initial_{place.text}")
            with written.located():
                settings[name] = as_type(values.get(at, 0), place.is_real)
            self._symbols.notes[name] = f"The initial value of {place.text}."
        return settings

    def _initial_values(self, parameters: list[Term]) -> dict[int, float]:
        """By the position of their parameter. They are written in order, or by name as in ID=0."""
        written, values = self._outline.initial_values, {}
        positions = {place.text: at for at, place in enumerate(parameters)}
        tight = re.sub(r" ?([,=;]) ?", r"\1", written.text)
        spare = 0
        for at, item in enumerate(re.split("[, ]", tight)):
            name, _, digits = item.rpartition("=")
            if not item:
                continue
            value = number(digits)
            place = self._notation.read_value(name)
            if place and place.text not in positions:
                if not place.is_place or place.text not in self._symbols.state:
                    raise ModelError(f"{shortened(name)} is not a parameter of the first vertex.")
                self._symbols.state[place.text] = as_type(value, place.is_real)
            elif (position := positions[place.text] if place else at) in values:
                raise ModelError(f"{parameters[position].text} is given two initial values.")
            elif position < len(parameters):
                values[position] = value
            else:
                spare += 1
        if spare:
            self._outline.remark(written, f"the last {spare} initial value(s) have no parameter to go to.")
        return values

    def _watch(self) -> list[str]:
        traced = self._values(self._outline.traced)
        if any(term.acts for term in traced):
            raise ModelError(
                f"line {self._outline.traced.line}: a traced expression cannot draw, read a file or change "
                "a list, since watching would change the run."
            )
        return list(dict.fromkeys(term.text for term in traced))


def _plain(text: str) -> Expression:
    """A whole number as a number, which is how a person would write the model."""
    return int(text) if text.isdigit() else text
