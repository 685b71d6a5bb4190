"""A step of an event graph, and its vertices and edges, in words."""

from markupsafe import Markup

from deskit.graphs import english
from deskit.graphs.model import EventGraph
from deskit.graphs.parts import Edge, Vertex
from deskit.graphs.story import MOST_OCCURRENCES, Branch, EdgeOutcome, Loop, Observation, Occurrence
from deskit.kernel.errors import shortened
from deskit.kernel.future import DEFAULT_PRIORITY
from deskit.kernel.records import Change, Step
from deskit.language.calls import without_streams
from deskit.views.markup import bold, card, code, joined, tag
from deskit.views.numbers import counted, event_text, readings_text, time_text, value_text


def explanation(model: EventGraph, step: Step | None) -> Markup:
    if step is None:
        return joined(
            [
                tag("p", bold(model.name), ". ", model.description),
                tag(
                    "p",
                    f"Nothing has happened yet. {model.vertices[0].name} is on the list, to start the run.",
                ),
            ]
        )
    description = tag("span", model.vertex(step.event).description, cls="dk-quiet")
    heading = tag("p", _called(model, step.story), f" at {time_text(step.time)}. ", description)
    return joined([heading, tag("div", _occurrence(model, step.story))])


def _called(model: EventGraph, occurrence: Occurrence) -> Markup:
    given = dict(zip(model.vertex(occurrence.vertex).params, occurrence.args, strict=True))
    return joined([bold(occurrence.vertex), readings_text(given)])


def _occurrence(model: EventGraph, occurrence: Occurrence) -> Markup:
    sentences = [_effect(effect) for effect in occurrence.effects]
    sentences += [_outcome(model, outcome) for _, outcome in sorted(occurrence.outcomes.items())]
    if not occurrence.outcomes:
        sentences.append(Markup("It has no edges, so it schedules nothing."))
    return joined(sentences, " ")


def _effect(effect: Change | Branch | Observation | Loop) -> Markup:
    if isinstance(effect, Loop):
        return _loop(effect)
    if isinstance(effect, Branch):
        return joined([_verdict(effect.condition, effect.held, effect.readings), "."])
    if isinstance(effect, Observation):
        return joined([f"The tally “{effect.tally}” records {value_text(effect.value)}."])
    old, new = value_text(effect.old), value_text(effect.new)
    if effect.entry is not None:
        entry = ", ".join(map(value_text, effect.entry))
        moves = "is put on" if effect.new > effect.old else "is taken from"
        return joined([f"({entry}) {moves} {effect.label}."])
    if effect.name.startswith("_"):
        return joined([f"{effect.name} is {new}."])
    return joined(
        [
            f"{effect.label} stays {new}."
            if effect.old == effect.new
            else f"{effect.label} goes {old}\xa0→\xa0{new}."
        ]
    )


def _loop(loop: Loop) -> Markup:
    ending = "." if loop.broke_at is None else f", and breaks at {loop.counter} = {loop.broke_at}."
    heading = code(shortened(f"for {loop.counter} in {loop.values}"))
    sentences = [
        joined([heading, f" goes round {counted(loop.passes, 'time')}{ending}"]),
        *map(_effect, loop.effects),
    ]
    if loop.untold:
        sentences.append(joined([f"It makes {counted(loop.untold, 'more change')}."]))
    return joined(sentences, " ")


def _verdict(condition: str, held: bool, readings: dict[str, float]) -> Markup:
    shown = code(shortened(without_streams(condition)))
    return joined([shown, " is ", bold("true" if held else "false"), readings_text(readings)])


def _outcome(model: EventGraph, outcome: EdgeOutcome) -> Markup:
    edge = model.edges[outcome.edge]
    reason = [_verdict(edge.when, outcome.held, outcome.readings), ", so "] if edge.when else []
    if outcome.called:
        inside = tag("div", _occurrence(model, outcome.called), cls="dk-nested")
        return joined([*reason, _called(model, outcome.called), " runs at once (*):", inside])
    return joined([*reason, _consequence(edge, outcome)])


def _consequence(edge: Edge, outcome: EdgeOutcome) -> str:
    if not outcome.held:
        return (
            f"{edge.target} is not {'cancelled' if edge.cancel else 'run' if edge.preempts else 'scheduled'}."
        )
    if edge.preempts:
        return f"{edge.target} runs at once (*). Only a step's first {MOST_OCCURRENCES} calls are told."
    if edge.cancel:
        if len(outcome.cancelled) == 1:
            (gone,) = outcome.cancelled
            return f"{event_text(gone.event, gone.args)}, due at {time_text(gone.time)}, is cancelled."
        if outcome.cancelled:
            return f"{len(outcome.cancelled):,} pending {edge.target} events are cancelled."
        return f"{edge.target} would be cancelled, but no match is pending."
    pending = outcome.scheduled
    if pending is None:
        return f"{edge.target} is not scheduled, as the scripted delays have ended."
    when = (
        f"for {time_text(pending.time)}, after a delay of {time_text(outcome.delay)}"
        if outcome.delay
        else "now"
    )
    return f"{event_text(pending.event, pending.args)} is scheduled {when}."


def vertex_definition(model: EventGraph, vertex: Vertex, occurrences: int) -> Markup:
    edges = [tag("li", english.sentence_for(edge)) for edge in model.edges if edge.source == vertex.name]
    sources = dict.fromkeys(e.source for e in model.edges if e.target == vertex.name and not e.cancel)
    origins = ["the start of the run"] * (vertex is model.vertices[0]) + list(sources)
    return card(
        f"Vertex {english.heading_of(vertex)}",
        vertex.description,
        {
            "State changes": tag("pre", vertex.changes) if vertex.changes else "none",
            "Edges, in order": tag("ol", *edges) if edges else "none",
            "Caused by": ", ".join(origins) or "nothing, so it never occurs",
            "So far": counted(occurrences, "occurrence"),
        },
    )


def edge_definition(edge: Edge) -> Markup:
    rows: dict[str, object] = {
        "In words": f"{edge.source} occurs. {english.sentence_for(edge)}",
        "Condition": joined([code(edge.when), f", tested when {edge.source} occurs"])
        if edge.when
        else "none",
    }
    if not edge.cancel:
        rows["Delay"] = code(edge.delay)
    if not (edge.cancel or edge.preempts):
        rows["Priority"] = joined(
            [code(edge.priority), f" (the lower goes first; {DEFAULT_PRIORITY} is the default)"]
        )
    rows["Arguments"] = joined(map(code, edge.args), ", ") or "none"
    return card(f"Edge {edge.source} → {edge.target}", edge.description, rows)
