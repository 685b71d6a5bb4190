"""A step of a line, its components and its entities, in words."""

from math import isnan

from markupsafe import Markup

from deskit.kernel.records import Step
from deskit.lines import english
from deskit.lines.components import Queue
from deskit.lines.engine import LineEngine
from deskit.lines.model import Line
from deskit.lines.plans import Plan
from deskit.lines.report import report
from deskit.lines.story import Note
from deskit.views.markup import bold, card, code, joined, tag
from deskit.views.numbers import readings_text, time_text, value_text

_MOST_NOTES = 60

_SENTENCES = {
    "arrives": "{entity} arrives.",
    "finishes": "{entity} finishes in {place}.",
    "finishes in a queue": "{entity} reaches the end of {place}.",
    "changes": "{changes}",
    "push": "{place} <b>pushes</b> {entity}{through} into {end}.",
    "pull": "{end} has room, and <b>pulls</b> {entity} from {place}{through}.",
    "refused": "{end} {are} full, so the push is <b>refused</b>, and {entity} blocks its place in {place}.",
    "refused in a queue": "{end} {are} full, so the push is <b>refused</b>, and {entity} waits in {place}.",
    "behind": "Others go first, so {entity} waits in {place}.",
    "lost": "{end} {are} full, and there is nowhere to wait, so {entity} is <b>lost</b>.",
    "starts": "It will be done there at {time}.",
    "exits": "It has spent {time} in the system.",
    "idle": "{place} has room, but there is nobody to pull.",
    "books": "The next arrival is scheduled for {time}.",
}


def explanation(model: Line, step: Step | None) -> Markup:
    if step is None:
        opening = "Nothing has happened yet. The first arrival is on the list."
        return joined([tag("p", bold(model.name), ". ", model.description), tag("p", opening)])
    sentences: list[str] = [_sentence(model, note) for note in step.story[:_MOST_NOTES]]
    if len(step.story) > _MOST_NOTES:
        moves = sum(note.kind in ("push", "pull") for note in step.story)
        sentences.append(f"And so on, for {moves:,} moves in all.")
    if step.event.endswith(".look"):
        sentences.insert(
            0, "The rate has been too low for anyone to come, so the source looks further ahead."
        )
    heading = tag("p", bold(step.event), f" at {time_text(step.time)}.")
    return joined([heading, tag("div", joined(filter(None, sentences), " "))])


def _sentence(model: Line, note: Note) -> Markup:
    is_queue = isinstance(model.component(note.place), Queue)
    passed = note.routes[0][1:-1] if note.routes else ()
    ends = list(dict.fromkeys(route[-1] for route in note.routes))
    changes = (f"Its {name} goes {value_text(a)}\xa0→\xa0{value_text(b)}." for name, a, b in note.changes)
    return Markup(
        _SENTENCES.get(f"{note.kind} in a queue" if is_queue else "") or _SENTENCES[note.kind]
    ).format(
        entity=f"#{note.entity}",
        place=code(note.place),
        time=time_text(note.time),
        through=joined([" through ", joined(map(code, passed[:5]), ", ")]) if passed else "",
        end=joined(map(code, ends[:5]), " and "),
        are="is" if len(ends) == 1 else "are",
        changes=" ".join(changes),
    )


def definition(plan: Plan, engine: LineEngine) -> Markup:
    figures = report(engine)[plan.component.name]
    so_far = [f"{name} {value_text(value)}" for name, value in figures.items() if not isnan(value)]
    rows: dict[str, object] = {
        "In words": english.sentences_for(plan),
        "In Python": tag("pre", repr(plan.component)),
        "Fed by": ", ".join(plan.feeders) or "nothing",
        "So far": "; ".join(so_far),
    }
    return card(plan.component.title, plan.component.description, rows)


def journey(model: Line, engine: LineEngine, number: int) -> Markup:
    entity = engine.find(number)
    if entity is None:
        where = "has not arrived yet" if number > engine.entities_made else "went some time ago"
        return joined([bold(f"#{number}"), f" {where}."])
    attributes = readings_text(dict(zip(model.attributes, entity.attributes, strict=True)))
    if entity.fate:
        now = f"{'left' if entity.fate == 'left' else 'was lost'} at {time_text(entity.entered)}"
    elif entity.ready is None:
        now = f"has been in {entity.place} since {time_text(entity.entered)}"
    else:
        now = f"has been waiting to leave {entity.place} since {time_text(entity.ready)}"
    return joined([bold(f"#{number}"), f"{attributes} came at {time_text(entity.born)}, and {now}."])
