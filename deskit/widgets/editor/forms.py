"""The form for the chosen item, made from its constructor's signature, and the tables."""

from collections.abc import Iterable, Iterator, Sequence
from inspect import Parameter

from markupsafe import Markup

from deskit.views.markup import bold, button, classes, joined, tag, with_code
from deskit.widgets.editor.building import Remark
from deskit.widgets.editor.declaring import tables_for
from deskit.widgets.editor.draft import MODEL, Draft, Item
from deskit.widgets.editor.kinds import MAKERS, TABLES, parameters, tables_of, typed_parameters
from deskit.widgets.editor.renaming import PROSE
from deskit.widgets.editor.values import choices, text_of

_LONGEST_TEXT_TO_EDIT = 20_000
_EXAMPLES = {
    "changes": "such as Q += 1; S -= 1",
    "params": "variables that receive its arguments",
    "when": "always, or such as S > 0",
    "delay": "0, or such as uniform(3, 8), or *",
    "args": "values for the target's params",
    "start": "values for the first vertex's params",
    "stop": "such as {'until': 100}",
    "watch": "what to plot, such as Q, S",
    "invariants": "what must stay true, such as Q >= 0",
    "split": "first open, or such as [0.7, 0.3]",
    "gaps": "such as exponential(5)",
    "times": "or such as [0, 2, 5]",
    "counts": "or for each block, such as [3, 5]",
    "rate": "or a Poisson rate",
    "impatient_to": "out of the line, or a component",
    "needs": "a resource, or such as {nurse: 2}",
}
_TABLE_HINTS = {
    "state": "What changes during a run: 0, 0.0, integers(5) or fifo(arrived=float).",
    "settings": "What stays fixed during a run: 2, 5.0 or [3, 2, 4].",
    "attributes": "What each entity carries, with its first value.",
    "resources": "What components share, such as staff. A process names one in needs.",
    "data": "Numbers that the model reads in turn, such as [2, 0.25, 1].",
    "streams": "Values to use in place of a stream's draws, such as [3, 1, 4].",
}


def form(draft: Draft, chosen: Sequence[Item], remarks: Sequence[Remark]) -> Markup:
    """Return the form for one chosen item. With none it is the model's own."""
    if len(chosen) > 1:
        return tag("p", bold(f"{len(chosen)} parts are chosen."), " Drag, copy or delete them together.")
    item = chosen[0] if chosen else draft.items[0]
    own = [remark for remark in remarks if remark.item == item.id]
    typed = typed_parameters(item.kind)
    rows = []
    for name in sorted(typed, key=lambda name: (name == "description", name != "when")):
        beside = [remark for remark in own if remark.field == name]
        rows.append(_labelled(name, _field(item, typed[name], beside), _remarks(draft, beside)))
    rows += _connections(draft, item)
    heading = tag("header", bold(draft.title(item).replace("->", "→")), *_buttons(draft, item))
    # These go last, so that a field does not move while it is being typed in.
    general = _remarks(draft, (remark for remark in own if remark.field not in typed))
    return joined([heading, tag("div", *rows, cls="dk-fields", data_id=item.id), general])


def _labelled(label: str, *contents: object) -> Markup:
    return tag("div", tag("span", label), *contents, cls="dk-field")


def _field(item: Item, parameter: Parameter, remarks: Sequence[Remark], label: str = "") -> Markup:
    """The script copies `data-value` into the field, unless that would undo some typing."""
    name, offered = parameter.name, choices(parameter)
    text = text_of(item.fields.get(name, parameter.default if offered else None), parameter)
    if len(text) > _LONGEST_TEXT_TO_EDIT:
        return tag("span", "Too long to edit here.", cls="dk-quiet")
    shared = {
        "name": f"{item.id} {name}",
        "data_value": text,
        "aria_label": label or name,
        "aria_invalid": "true" if any(remark.severity == "problem" for remark in remarks) else None,
    }
    if offered:
        return tag("select", *(tag("option", choice) for choice in offered), **shared)
    default = "" if parameter.default is parameter.empty or name == "name" else parameter.default
    return tag(
        "textarea" if name == "changes" or "\n" in text else "input",
        placeholder=_EXAMPLES.get(name) or (name if label and not default else text_of(default, parameter)),
        rows=max(2, min(6, text.count("\n") + 1)),
        cls=classes(code=name not in PROSE),
        autocomplete="off",
        autocapitalize="off",
        spellcheck="false",
        **shared,
    )


def _connections(draft: Draft, item: Item) -> Iterator[Markup]:
    nodes = joined(tag("option", node.name, value=node.id) for node in draft.nodes)
    for end, node in zip(("source", "target"), item.ends or (), strict=False):
        yield _labelled(end, tag("select", nodes, name=f"{item.id} {end}", data_value=node, aria_label=end))
    if item.at and (item.kind == "vertex" or "to" in parameters(item.kind)):
        menu = tag("select", nodes, name="target", aria_label="Join to")
        yield _labelled("join to", _request("join", item, menu, "Join"))
    if "capacity" in parameters(item.kind):
        yield _labelled("what if", _request("compare", item, _value_to_try("another capacity"), "Compare"))
    if item.id == MODEL and (settings := draft.of("settings")):
        options = (tag("option", row.name, value=row.id) for row in settings)
        menu = tag("select", *options, name="setting", aria_label="Setting to try")
        yield _labelled("what if", _request("compare", item, menu + _value_to_try("value"), "Compare"))


def _value_to_try(placeholder: str) -> Markup:
    return tag("input", name="text", placeholder=placeholder, aria_label="Value to try", autocomplete="off")


def _request(action: str, item: Item, fields: Markup, label: str) -> Markup:
    key = tag("input", type="hidden", name="key", value=item.id)
    return tag("form", fields, key, tag("button", label), data_action=action)


def _buttons(draft: Draft, item: Item) -> Iterator[Markup]:
    if item.kind == "vertex" and item is not draft.nodes[0]:
        yield button("Start here", "first", item.id, title="Make this the vertex that starts the run")
        yield button("Condense", "condense", item.id, title="Merge it into the vertices that lead to it")
    if item.ends and (place := draft.leaving(draft.by_id[item.ends[0]]).index(item)):
        hint = f"It is number {place + 1} of those that leave {draft.end_names(item)[0]}. Move it up one."
        yield button("Earlier", "earlier", item.id, title=hint)
    if item.kind == "edge" and not item.fields.get("cancel") and not item.fields.get("delay"):
        yield button("Star", "star", item.id, title="Run the target at once, and see whether that matters")


def _remarks(draft: Draft, remarks: Iterable[Remark]) -> Markup:
    shown = (
        tag(
            "p",
            with_code(_without_the_place(draft, remark)),
            *_cures(draft, remark),
            cls=remark.severity,
        )
        for remark in remarks
    )
    return tag("div", *shown, cls="dk-remarks")


def _without_the_place(draft: Draft, remark: Remark) -> str:
    words = remark.message.removeprefix(f"{draft.title(draft.by_id[remark.item])}: ")
    starts_with_a_name = any(words.startswith(f"{item.name} ") for item in draft.items)
    return words if starts_with_a_name else words[:1].upper() + words[1:]


def _cures(draft: Draft, remark: Remark) -> Iterator[Markup]:
    """Yield a button for each way to declare the name that is missing."""
    for table in tables_for(draft, draft.by_id[remark.item], remark.missing) if remark.missing else ():
        label = f"Add {TABLES[table].lower()} {remark.missing}"
        yield button(label, "declare", f"{table} {remark.missing}")


def table(draft: Draft, shown: str, remarks: Sequence[Remark]) -> Markup:
    faulty = {draft.by_id[remark.item].kind for remark in remarks if remark.severity == "problem"}
    tabs = (
        button(
            "Variables" if name == "state" else name.capitalize(),
            "view",
            name,
            aria_pressed=str(name == shown).lower(),
            cls=classes(problem=name in faulty, filled=draft.of(name)),
        )
        for name in tables_of(draft.kind)
    )
    rows = [_row(draft, row, [r for r in remarks if r.item == row.id]) for row in draft.of(shown)]
    hint = "" if rows else tag("p", _TABLE_HINTS[shown], cls="dk-quiet")
    add = button(f"Add {TABLES[shown].lower()}", "add_row", shown)
    return joined(
        [tag("header", *tabs, cls="dk-tabs"), tag("div", tag("div", *rows), hint, add, cls="dk-rows")]
    )


def _row(draft: Draft, row: Item, remarks: Sequence[Remark]) -> Markup:
    fields = [
        _field(row, parameter, [r for r in remarks if r.field == name], f"{TABLES[row.kind]} {name}")
        for name, parameter in list(typed_parameters(row.kind).items())[:3]
    ]
    if row.kind in MAKERS:
        fields[2:] = [button("More…", "select", row.id)]
    elif row.kind == "streams":
        fields[2:] = []
    delete = button("×", "delete", row.id, aria_label=f"Delete {draft.title(row)}", title="Delete")
    return tag("div", tag("div", *fields, delete, cls="dk-row"), _remarks(draft, remarks), data_id=row.id)
