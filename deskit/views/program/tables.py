"""A program's resources, shared variables, processes and printing."""

from collections.abc import Sequence
from functools import lru_cache
from math import isinf

from markupsafe import Markup

from deskit.programs.playback import Playback
from deskit.programs.record import ProcessState, ResourceState
from deskit.views.markup import bold, button, classes, joined, tag
from deskit.views.numbers import value_text

_MOST_RESOURCES = 30
_PROCESSES_FOLDED, _PROCESSES_UNFOLDED = 12, 500
_STEPS_OF_PRINTING, _STEPS_SEARCHED = 200, 20_000


def shared_state(run: Playback) -> Markup:
    """Return the resources, and then the variables that have changed by now."""
    changed = {key for table, key, _, _ in run.frame.edits if run.steps and table in ("resources", "values")}
    resources, values = run.tables.resources, run.tables.values
    names = _fitted([name for name in list(run.record.resources) if name in resources], changed)
    rows = [_resource(name, resources[name], name in changed) for name in names]
    if len(resources) > len(names):
        rows.append(tag("p", f"and {len(resources) - len(names):,} more resources", cls="dk-quiet"))
    labels = [label for label, step in list(run.record.first_changed.items()) if step <= run.steps]
    for label in labels:
        if (value := values.get(label)) is not None:
            text = value if isinstance(value, str) else value_text(value)
            shown = button(text, "why_value", label, cls=classes("value", changed=label in changed))
            rows.append(tag("p", label, " = ", shown))
    return joined(rows) or tag("p", "No resource has been made, and no variable has changed.", cls="dk-quiet")


def _fitted(names: list[str], changed: set[str]) -> list[str]:
    kept = set(sorted(names, key=lambda name: name not in changed)[:_MOST_RESOURCES])
    return [name for name in names if name in kept]


def resource_text(state: ResourceState) -> str:
    room = "" if isinf(state.capacity) else f" of {value_text(state.capacity)}"
    return f"{value_text(state.amount)}{room} {state.measure}, {state.waiting:,} waiting"


def _resource(name: str, state: ResourceState, has_changed: bool) -> Markup:
    figures = button(resource_text(state), "why_value", name, cls=classes("value", changed=has_changed))
    holds = _listed("users" if state.measure == "in use" else "items", state.holds, int(state.amount))
    queue = _listed("queue", state.queue, state.waiting)
    return tag("div", tag("p", tag("b", name, title=state.kind), " ", figures), holds, queue, cls="dk-item")


def _listed(title: str, texts: Sequence[str], count: int) -> Markup:
    if not texts:
        return Markup()
    more = f", and {count - len(texts):,} more" if count > len(texts) else ""
    return tag("p", tag("span", f"{title}: ", cls="dk-quiet"), ", ".join(texts), more)


def process_list(run: Playback, is_unfolded: bool) -> Markup:
    """Those that ran in this step come first, and the others in the order in which they were made."""
    processes = sorted(run.tables.processes.items(), key=lambda pair: (pair[1].step != run.steps, pair[0]))
    shown = processes[: _PROCESSES_UNFOLDED if is_unfolded else _PROCESSES_FOLDED]
    rows = [_process(process, process.step == run.steps > 0) for _, process in shown]
    if hidden := len(processes) - len(shown):
        more = f"{hidden:,} more are not shown. Fold the list" if is_unfolded else f"Show {hidden:,} more"
        rows.append(tag("p", button(more, "unfold_processes", cls="dk-link")))
    return joined(rows) or tag("p", "No process is alive.", cls="dk-quiet")


def process_text(process: ProcessState) -> str:
    return process.doing + "".join(f", line {place.line}" for place in process.places[-1:])


@lru_cache(maxsize=1024)
def _process(process: ProcessState, has_run: bool) -> Markup:
    name = button(
        bold(process.name), "why_process", process.step, cls="value", title="Go to when it last ran"
    )
    variables = joined((tag("span", text) for text in process.variables), " ")
    heading = tag("p", name, " ", process_text(process), cls="changed" if has_run else None)
    return tag("div", heading, tag("p", variables, cls="dk-locals"), cls="dk-item")


def printed_so_far(run: Playback) -> Markup:
    rows: list[Markup] = []
    step = run.steps
    earliest = max(run.record.first, step - _STEPS_SEARCHED)
    while step >= earliest and len(rows) < _STEPS_OF_PRINTING:
        if text := run.record[step].printed:
            link = button(step, "goto", step, cls="dk-link")
            rows.append(tag("div", link, tag("pre", text.removesuffix("\n")), cls=None if rows else "marked"))
        step -= 1
    if step > 0:
        rows.append(tag("p", f"Go back to see what was printed before step {step + 1:,}.", cls="dk-quiet"))
    return (
        tag("div", *reversed(rows), cls="dk-printed") if rows else tag("p", "Nothing has been printed yet.")
    )
