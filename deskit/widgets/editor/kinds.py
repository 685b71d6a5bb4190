"""The kinds of item that a drawing can hold. They are read from the constructors, so none is listed twice."""

from collections.abc import Mapping
from functools import cache
from inspect import Parameter, signature

from deskit.graphs.model import EventGraph
from deskit.graphs.parts import Edge, Vertex
from deskit.kernel.value import Value
from deskit.lines.components import KINDS, Resource
from deskit.lines.model import Line

MODELS: dict[str, type[EventGraph | Line]] = {EventGraph.kind: EventGraph, Line.kind: Line}
NODES: dict[str, Mapping[str, type[Value]]] = {EventGraph.kind: {"vertex": Vertex}, Line.kind: KINDS}
ARROWS = {EventGraph.kind: "edge", Line.kind: "link"}

TABLES = {
    "state": "Variable",
    "settings": "Setting",
    "attributes": "Attribute",
    "resources": "Resource",
    "data": "Data",
    "streams": "Stream",
}
"""The arguments of a model that are edited as tables, and what one row of each is called."""

MAKERS: dict[str, type[Value]] = {**MODELS, "vertex": Vertex, "edge": Edge, "resources": Resource, **KINDS}

_DRAWN = ("vertices", "edges", "components", "positions", "notes", "source", "target", "to")
_ROW = {
    name: Parameter(name, Parameter.KEYWORD_ONLY, annotation=annotation)
    for name, annotation in (("name", str), ("value", object), ("note", str))
}


@cache
def parameters(kind: str) -> Mapping[str, Parameter]:
    """Return every argument of the constructor. A row of a plain table has a name, a value and a note."""
    if kind in MAKERS:
        return signature(MAKERS[kind]).parameters
    return _ROW if kind in TABLES else {}


def typed_parameters(kind: str) -> dict[str, Parameter]:
    """Return the arguments that are typed into a form, and neither drawn nor held in a table."""
    return {name: p for name, p in parameters(kind).items() if name not in _DRAWN and name not in TABLES}


def tables_of(model_kind: str) -> list[str]:
    return [table for table in TABLES if table in parameters(model_kind)]


def kinds_in(model_kind: str) -> set[str]:
    return {*NODES[model_kind], ARROWS[model_kind], *tables_of(model_kind)}


def argument_for(kind: str) -> str:
    """Return the argument of the model that holds the items of this kind."""
    return {"vertex": "vertices", "edge": "edges"}.get(kind, "components" if kind in KINDS else kind)
