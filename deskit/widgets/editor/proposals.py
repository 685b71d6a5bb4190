"""Changes that are meant to keep a model's behaviour, each with the verdict on whether it does."""

from collections.abc import Sequence
from typing import NamedTuple

from deskit.analysis.equivalence.equivalent import equivalent_models
from deskit.analysis.equivalence.verdict import Verdict
from deskit.graphs.model import EventGraph
from deskit.kernel.errors import ModelError
from deskit.lines.model import Line
from deskit.widgets.editor import edits
from deskit.widgets.editor.building import Build
from deskit.widgets.editor.draft import Draft, Item, draft_of


class Proposal(NamedTuple):
    title: str
    draft: Draft
    verdict: Verdict
    warnings: Sequence[str] = ()


def finished(build: Build) -> EventGraph | Line:
    """Return the model, or say why there is none yet."""
    if not build.draft.nodes:
        raise ModelError("Nothing has been drawn yet.")
    if not build.model:
        raise ModelError(f"The drawing is not finished. {build.problems[0].message}")
    return build.model


def condense(build: Build, vertex: Item) -> Proposal:
    graph = _graph(build)
    merged = graph.condense(vertex.name)
    known = graph.findings().warnings
    warnings = [each.message for each in graph.findings(vertex.name).warnings if each not in known]
    return Proposal(f"Condensed {vertex.name}", draft_of(merged), equivalent_models(graph, merged), warnings)


def star(build: Build, edge: Item) -> Proposal:
    graph, draft = _graph(build), build.draft
    source, target = draft.end_names(edge)
    which = [other for other in draft.arrows if other.ends == edge.ends].index(edge)
    verdict = equivalent_models(graph, graph.preempt(source, target, which))
    return Proposal(f"Starred {source} -> {target}", draft.having(edge.having(delay="*")), verdict)


def change(build: Build, item: Item, field: str, text: str) -> Proposal:
    """Give a component another capacity, or a setting another value."""
    model = finished(build)
    if not text.strip():
        raise ModelError("Type the value to try, such as 2 or inf.")
    changed = Build(edits.type_into(build.draft, item, field, text))
    if not changed.model:
        raise ModelError(changed.problems[0].message)
    title = f"Changed the {field} of {item.name} to {text.strip()}"
    return Proposal(title, changed.draft, equivalent_models(model, changed.model))


def _graph(build: Build) -> EventGraph:
    model = finished(build)
    assert isinstance(model, EventGraph)
    return model
