"""Changing a name wherever the model uses it. It works on text, since a draft's text may not parse."""

import re
from dataclasses import replace
from typing import Any

from deskit.kernel.errors import ModelError
from deskit.language.scope import check_name
from deskit.widgets.editor.draft import MODEL, Draft, Item
from deskit.widgets.editor.kinds import TABLES, parameters
from deskit.widgets.editor.values import choices

PROSE = ("name", "description", "note", "time_unit")
"""The fields that hold no expression."""

_TOKEN = re.compile(r"""'[^'\n]*'|"[^"\n]*"|#.*|\.?\w+|[()]""")
_CALL, _KEYWORD, _FIGURE = re.compile(r"\s*\("), re.compile(r"\s*=(?!=)"), re.compile(r"\.\w")
_NAMING_A_COMPONENT = ("impatient_to",)
_NAMING_A_RESOURCE = ("needs",)


def renamed(draft: Draft, item: Item, name: str) -> Draft:
    """Give the item a name. What refers to it follows, once the name is one that it can have."""
    old, changed = item.known_as or item.name, item.having(name=name or None)
    if item.id == MODEL or item.kind == "streams" or not old:
        return draft.having(changed)
    if not _is_available(draft, item, name):
        return draft.having(replace(changed, known_as=old))
    draft = draft.having(replace(changed, known_as=""))
    if item.kind != "vertex":
        return Draft(tuple(_following(other, item.kind, old, name) for other in draft.items))
    stop = draft.items[0].fields.get("stop")
    if isinstance(stop, dict) and stop.get("vertex") == old:
        return draft.having(draft.items[0].having(stop={**stop, "vertex": name}))
    return draft


def _is_available(draft: Draft, item: Item, name: str) -> bool:
    rivals = draft.nodes if item.at else [row for row in draft.of(*TABLES) if row.kind != "streams"]
    if not name or any(name in (other.name, other.known_as) for other in rivals if other.id != item.id):
        return False
    try:
        if item.kind != "vertex":
            check_name(name)
    except ModelError:
        return False
    return True


def _following(item: Item, kind: str, old: str, new: str) -> Item:
    has_figures = kind == "resources" or kind not in TABLES
    naming = _NAMING_A_RESOURCE if kind == "resources" else _NAMING_A_COMPONENT if has_figures else ()

    def follow(value: Any, is_a_name: bool = False) -> Any:
        if isinstance(value, list):
            return [follow(each, is_a_name) for each in value]
        if isinstance(value, dict):
            return {follow(key, True) if is_a_name else key: follow(each) for key, each in value.items()}
        if is_a_name:
            return new if str(value).strip() == old else value
        return _in_text(value, old, new, has_figures) if isinstance(value, str) else value

    fields = dict(item.fields)
    for field, value in item.fields.items():
        parameter = parameters(item.kind).get(field)
        if field == "notes":
            fields[field] = {follow(key): note for key, note in value.items()}
        elif field == "stop" and isinstance(value, dict):
            fields[field] = {key: each if key == "vertex" else follow(each) for key, each in value.items()}
        elif field in (*_NAMING_A_COMPONENT, *_NAMING_A_RESOURCE):
            fields[field] = follow(value, True) if field in naming else value
        elif item.kind == "streams":
            # A draw with no stream= has its own text for the name of its stream.
            fields[field] = follow(value) if field == "name" and "(" in value else value
        elif parameter and field not in PROSE and not choices(parameter):
            fields[field] = follow(value)
    return replace(item, fields=fields)


def _in_text(text: str, old: str, new: str, has_figures: bool) -> str:
    """A component or a resource is read as `name.figure`, and anything else by its bare name."""
    depth = 0

    def follow(token: re.Match[str]) -> str:
        nonlocal depth
        word, end = token[0], token.end()
        depth += (word == "(") - (word == ")")
        if has_figures and word[0] in "'\"" and word[1:].startswith(f"{old}."):
            return word.replace(old, new, 1)
        if word != old or _CALL.match(text, end) or (depth > 0 and _KEYWORD.match(text, end)):
            return word
        return new if has_figures == bool(_FIGURE.match(text, end)) else word

    return _TOKEN.sub(follow, text) if old in text else text
