"""An event graph in plain English."""

from __future__ import annotations

from textwrap import fill, indent
from typing import TYPE_CHECKING

from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.errors import shortened
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.language.calls import without_streams
from deskit.language.scope import Symbol
from deskit.language.types import ArrayType, ListType, in_words

if TYPE_CHECKING:
    from deskit.graphs.model import EventGraph

_TIES = {"fifo": "the one scheduled first", "lifo": "the one scheduled last"}
_WIDTH = 100


def describe(model: EventGraph) -> str:
    unit = f"Time is in {model.time_unit}." if model.time_unit else ""
    blocks = [_wrap(f"{model.name}. {model.description} {unit}")]
    for heading, role in (("Settings", "setting"), ("Data", "data"), ("State", "variable")):
        symbols = [symbol for symbol in model.program.scope.symbols.values() if symbol.role == role]
        if symbols:
            lines = [_wrap(f"{_symbol(s)} {model.notes.get(s.name, '')}", "  ") for s in symbols]
            blocks.append("\n".join([heading, *lines]))
    for vertex in model.vertices:
        lines = [_wrap(f"{heading_of(vertex)}: {vertex.description}".removesuffix(": "))]
        if vertex is model.vertices[0]:
            given = f", given {', '.join(map(str, model.start))}" if model.start else ""
            lines.append(_wrap(f"It starts the run at time 0{given}.", "  "))
        if "\n" in vertex.changes:
            lines += ["  It does, in order:", indent(vertex.changes, "      ")]
        elif vertex.changes:
            lines.append(f"  It does {vertex.changes}.")
        edges = [_wrap(sentence_for(edge), "  ") for edge in model.edges if edge.source == vertex.name]
        blocks.append("\n".join(lines + (edges or ["  It schedules nothing."])))
    rules = [f"Of two events at one time the lower priority number goes first, and then {_TIES[model.ties]}."]
    rules += [f"After every step, {invariant} must hold." for invariant in model.invariants]
    return "\n\n".join([*blocks, "\n".join(map(_wrap, rules))])


def heading_of(vertex: Vertex) -> str:
    return f"{vertex.name}({', '.join(vertex.params)})" if vertex.params else vertex.name


def sentence_for(edge: Edge) -> str:
    event = f"{edge.target}({', '.join(map(str, edge.args))})" if edge.args else edge.target
    if edge.cancel:
        action = f"cancels {'every' if edge.cancel == 'all' else 'the earliest'} pending {event}"
    elif edge.preempts:
        action = f"runs {event} at once, inside the same step"
    else:
        delay = "with no delay" if edge.is_immediate else f"after {without_streams(str(edge.delay))}"
        priority = "" if edge.priority == DEFAULT_PRIORITY else f", at priority {edge.priority}"
        action = f"schedules {event} {delay}{priority}"
    return f"If {edge.when}, it {action}." if edge.when else f"It always {action}."


def _symbol(symbol: Symbol) -> str:
    value = shortened(str(symbol.initial[:30] if isinstance(symbol.initial, list) else symbol.initial), 60)
    if symbol.role != "variable":
        return f"{symbol.name} = {value}."
    if isinstance(symbol.type, ListType):
        value = "empty"
    elif isinstance(symbol.type, ArrayType) and symbol.initial is None:
        value = "all empty" if symbol.type.holds_lists else "all 0"
    return f"{symbol.name} is {in_words(symbol.type)}, {value} at first."


def _wrap(text: str, margin: str = "") -> str:
    return fill(" ".join(text.split()), _WIDTH, initial_indent=margin, subsequent_indent=margin * 2)
