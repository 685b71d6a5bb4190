"""Building the model that a draft describes, and finding the item that each of its problems belongs to."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from inspect import signature
from typing import Any, Literal, NamedTuple

from deskit.graphs.model import EventGraph
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, warnings_to
from deskit.kernel.value import Value
from deskit.lines.model import Line
from deskit.widgets.editor.draft import MODEL, Draft, Item
from deskit.widgets.editor.kinds import (
    MAKERS,
    MODELS,
    TABLES,
    argument_for,
    parameters,
    tables_of,
    typed_parameters,
)

Severity = Literal["problem", "warning", "hint"]

_STARTERS: dict[str, dict[str, Any]] = {
    "arrivals": {"gaps": "exponential(5)"},
    "process": {"time": 1},
    "batch": {"size": 2},
    "seize": {"needs": "staff"},
    "release": {"needs": "staff"},
    "assign": {"changes": "stamp = clock"},
}
"""What a new component is given, where its constructor's defaults would not do."""


class Remark(NamedTuple):
    severity: Severity
    message: str
    item: int = MODEL
    field: str = ""
    missing: str = ""
    """A name that is used and not declared."""


@dataclass(repr=False)
class _Call:
    """A call that its constructor refuses, which can still be printed."""

    maker: type[Value]
    arguments: Mapping[str, Any]

    def __repr__(self) -> str:
        return _call_text(self.maker, self.arguments)


def starting_fields(kind: str) -> dict[str, Any]:
    needed = (name for name, p in typed_parameters(kind).items() if p.default is p.empty and name != "name")
    return {**dict.fromkeys(needed, 1), **_STARTERS.get(kind, {})}


class Build:
    """`model` is None while there is a problem."""

    def __init__(self, draft: Draft) -> None:
        self.draft = draft
        self.problems: list[Remark] = []
        self.model: EventGraph | Line | None = None
        self._members: dict[str, list[Item]] = {}
        self._refused: dict[int, _Call] = {}
        self._arguments = self._gather()
        self._check(self._arguments)

    def _check(self, arguments: Mapping[str, Any]) -> None:
        draft = self.draft
        try:
            with warnings_to(lambda _message: None):
                model: Any = frozen.build(MODELS[draft.kind], arguments)
        except ModelError as refusal:
            told = {problem.item for problem in self.problems}
            names = {draft.by_id[item].name for item in told if draft.by_id[item].kind in TABLES} - {""}
            errors = [error for error in refusal.problems or [refusal] if error.name not in names]
            found = list(map(self._locate, errors))
            self.problems += [problem for problem in found if problem.item not in told]
            # The constructor stops at a refused declaration, so the rest is checked without it.
            rest = dict(arguments)
            for row in (draft.by_id[problem.item] for problem in found):
                if row.kind in TABLES and row.kind not in MAKERS:
                    rest[row.kind] = {
                        name: value for name, value in rest[row.kind].items() if name != row.name
                    }
            if any(len(rest[table]) < len(arguments[table]) for table in TABLES if table in rest):
                self._check(rest)
        else:
            self.model = None if self.problems else model

    def source_of(self, item: Item) -> str:
        """Return the item's own part of `source`, if it has one."""
        members = self._members.get(argument := argument_for(item.kind), [])
        if item not in members:
            return ""
        return repr(self._refused.get(item.id) or self._arguments[argument][members.index(item)])

    @cached_property
    def remarks(self) -> list[Remark]:
        """The problems or, once there are none, what `check` finds."""
        if not self.model:
            return self.problems if self.draft.nodes else []
        findings = self.model.findings()
        return [
            *(Remark("warning", each.message, self._subject(each.message)) for each in findings.warnings),
            *(Remark("hint", each.message, self._subject(each.message)) for each in findings.hints),
        ]

    @cached_property
    def source(self) -> str:
        if self.model:
            return repr(self.model)
        arguments = dict(self._arguments)
        for argument, members in self._members.items():
            made = zip(members, arguments[argument], strict=True)
            arguments[argument] = [self._refused.get(item.id, part) for item, part in made]
        return _call_text(MODELS[self.draft.kind], {key: value for key, value in arguments.items() if value})

    def _gather(self) -> dict[str, Any]:
        draft, tables = self.draft, tables_of(self.draft.kind)
        own = draft.items[0].fields
        arguments = {"name": "", **{key: own[key] for key in own if key in parameters(draft.kind)}}
        notes = dict(arguments.get("notes", {}))
        # A row that has just been added is no mistake.
        rows = [row for row in draft.of(*tables) if row.fields]
        for item in (*draft.nodes, *draft.of("edge"), *rows):
            argument = argument_for(item.kind)
            if item.kind in MAKERS:
                self._members.setdefault(argument, []).append(item)
                arguments.setdefault(argument, []).append(self._part(item))
                continue
            table = arguments.setdefault(argument, {})
            if item.name in table:
                self._refuse(item, f"that name is already taken by a {TABLES[item.kind].lower()}.", "name")
                continue
            if not item.name:
                self._refuse(item, "it needs a name.", "name")
                continue
            if "value" not in item.fields:
                self._refuse(item, "it needs a value.", "value")
            table[item.name] = item.fields.get("value", 0)
            if "note" in item.fields:
                notes[item.name] = item.fields["note"]
        arguments["notes"] = {name: note for name, note in notes.items() if note is not None}
        arguments["positions"] = {node.name: node.at for node in draft.nodes if node.at and node.name}
        return arguments

    def _refuse(self, item: Item, reason: str, field: str = "") -> None:
        self.problems.append(Remark("problem", f"{self.draft.title(item)}: {reason}", item.id, field))

    def _part(self, item: Item) -> Value:
        """Return the part or, if it is refused, a stand-in, so that the rest of the model can be checked."""
        maker, typed, drawn = MAKERS[item.kind], dict(item.fields), self._drawn_arguments(item)
        typed.pop("to", None)
        if not item.ends:
            typed.setdefault("name", "")
        try:
            return _made(item.id, item.kind, json.dumps({**drawn, **typed}))
        except ModelError as error:
            lacking = [
                n for n, p in typed_parameters(item.kind).items() if p.default is p.empty and n not in typed
            ]
            message = f"{self.draft.title(item)}: give it its {lacking[0]}." if lacking else str(error)
        self._refused[item.id] = _Call(maker, {**drawn, **typed})
        for field in reversed(typed):
            with suppress(ModelError):
                part = frozen.build(maker, {**drawn, **{k: v for k, v in typed.items() if k != field}})
                self.problems.append(Remark("problem", message, item.id, field))
                return part
        plainest = {**starting_fields(item.kind), **drawn}
        with suppress(ModelError):
            part = frozen.build(maker, {**plainest, "name": item.name} if not item.ends else plainest)
            self.problems.append(Remark("problem", message, item.id))
            return part
        self.problems.append(Remark("problem", message, item.id, "" if item.ends else "name"))
        ends = {"source": "?", "target": "?"}
        return frozen.build(maker, ends if item.ends else {**plainest, "name": _stand_in_name(item)})

    def _drawn_arguments(self, item: Item) -> dict[str, Any]:
        draft = self.draft
        if item.ends:
            source, target = (draft.by_id[end].name or _stand_in_name(draft.by_id[end]) for end in item.ends)
            return {"source": source, "target": target}
        if "to" not in parameters(item.kind):
            return {}
        targets = [draft.by_id[link.ends[1]] for link in draft.leaving(item) if link.ends]
        if not targets:
            self._refuse(item, "it leads nowhere. Drag from its rim to what comes next.")
        at = draft.nodes.index(item)
        is_implied = targets == draft.nodes[at + 1 : at + 2] and "to" not in item.fields
        return {} if is_implied or not targets else {"to": [t.name or _stand_in_name(t) for t in targets]}

    def _locate(self, error: ModelError) -> Remark:
        argument, key, field = (*error.path, "", "", "")[:3]
        members = self._members.get(str(argument), [])
        if isinstance(key, int) and key < len(members):
            item = members[key].id
        elif rows := [row for row in self.draft.of(str(argument)) if row.name == key]:
            item = rows[0].id
        elif argument:
            item, field = MODEL, argument
        else:
            item = self._subject(error.place or str(error))
        missing = error.name if error.kind == "unknown name" and error.name.isidentifier() else ""
        if self.draft.by_id[item].kind in TABLES and self.draft.by_id[item].kind not in MAKERS:
            field = "value" if self.draft.by_id[item].name.isidentifier() else "name"
        return Remark("problem", str(error), item, str(field), missing)

    def _subject(self, message: str) -> int:
        """Return the item that a message names first. Findings, and a few errors, have no other place."""
        draft, mentions = self.draft, []
        for item in draft.items[1:]:
            name = " -> ".join(draft.end_names(item)) or item.name
            is_named = name and name in message and item.kind != "link"
            if is_named and (found := re.search(rf"(?<!\w){re.escape(name)}(?!\w)", message)):
                mentions.append((found.start(), -len(name), item.id))
        return min(mentions)[2] if mentions else MODEL


@lru_cache(maxsize=1024)
def _made(_id: int, kind: str, arguments: str) -> Value:
    """A key changes one part, so the others need not be made again. Two like edges must stay two objects."""
    return frozen.build(MAKERS[kind], json.loads(arguments))


def _call_text(maker: type[Value], arguments: Mapping[str, Any]) -> str:
    return maker.call_text(
        {name: arguments[name] for name in signature(maker).parameters if name in arguments}
    )


def _stand_in_name(item: Item) -> str:
    return f"unnamed_{item.id}"
