"""A drawing, finished or not: the constructors' arguments as plain data, which need not be valid."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from deskit.formats.model_file import plain
from deskit.graphs.model import EventGraph
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError
from deskit.lines.model import Line
from deskit.views.layout import Point
from deskit.widgets.editor.kinds import ARROWS, MAKERS, MODELS, NODES, TABLES, kinds_in, parameters, tables_of

FORMAT = 1
MODEL = 0
"""The id of the item that stands for the model itself."""


@dataclass(frozen=True)
class Item:
    """A node, an arrow, a row of a table, or the model itself. Its id outlasts any change of name."""

    id: int
    kind: str
    fields: Mapping[str, Any] = field(default_factory=dict)
    at: Point | None = None
    ends: tuple[int, int] | None = None
    known_as: str = ""
    """What expressions still call it, while its own name is blank, malformed or taken."""

    @property
    def name(self) -> str:
        return str(self.fields.get("name", ""))

    def having(self, **fields: Any) -> Self:
        """Return a copy with these fields. None takes a field away."""
        merged = {**self.fields, **fields}
        return replace(self, fields={name: value for name, value in merged.items() if value is not None})


@dataclass(frozen=True)
class Draft:
    """The items, in the order in which the model lists them. The first is the model itself."""

    items: tuple[Item, ...] = (Item(MODEL, EventGraph.kind, {"name": "My model"}),)

    @property
    def kind(self) -> str:
        return self.items[0].kind

    @cached_property
    def by_id(self) -> dict[int, Item]:
        return {item.id: item for item in self.items}

    @cached_property
    def nodes(self) -> list[Item]:
        return self.of(*NODES[self.kind])

    @cached_property
    def arrows(self) -> list[Item]:
        return self.of(ARROWS[self.kind])

    @property
    def next_id(self) -> int:
        return max(self.by_id) + 1

    def of(self, *kinds: str) -> list[Item]:
        return [item for item in self.items if item.kind in kinds]

    def leaving(self, node: Item) -> list[Item]:
        return [item for item in self.items if item.ends and item.ends[0] == node.id]

    def end_names(self, arrow: Item) -> list[str]:
        return [self.by_id[end].name for end in arrow.ends or ()]

    def title(self, item: Item) -> str:
        """Return what the constructors call the item in their messages, such as "Edge START -> LEAVE"."""
        if item.id == MODEL:
            return item.kind.capitalize()
        name = " -> ".join(self.end_names(item)) or item.name
        return f"{TABLES.get(item.kind, item.kind.capitalize())} {name}".strip()

    def having(self, *items: Item) -> "Draft":
        """Return a copy in which each item takes the place of the one with its id, or else goes last."""
        return Draft(tuple({**self.by_id, **{item.id: item for item in items}}.values()))

    def without(self, ids: Iterable[int]) -> "Draft":
        """A node's arrows go with it."""
        gone = set(ids) - {MODEL}
        return Draft(tuple(item for item in self.items if gone.isdisjoint((item.id, *(item.ends or ())))))


def draft_of(model: EventGraph | Line) -> Draft:
    """Return the model as a draft. A node to which the model gives no position has none yet."""
    arguments = plain(model)
    arguments.pop("positions", None)
    items: list[Item] = []

    def add(kind: str, fields: Mapping[str, Any], **more: Any) -> int:
        items.append(Item(len(items) + 1, kind, fields, **more))
        return len(items)

    ids = {}
    for node in model.vertices if isinstance(model, EventGraph) else model.components:
        fields = {"name": node.name, **plain(node.arguments())}
        ids[node.name] = add(type(node).__name__.lower(), fields, at=model.positions.get(node.name))
    for fields in arguments.pop("edges", ()):
        add("edge", fields, ends=(ids[fields.pop("source")], ids[fields.pop("target")]))
    if isinstance(model, Line):
        for component, following in zip(model.components, [*model.components[1:], None], strict=True):
            implied = [following.name] if following and "to" in parameters(component.kind.lower()) else []
            for target in component.to or implied:
                add("link", {}, ends=(ids[component.name], ids[target]))
    notes = arguments.get("notes", {})
    for table in tables_of(model.kind):
        rows = arguments.pop(table, {})
        for row in rows:
            if table in MAKERS:
                add(table, row)
            elif table != "streams" and row in notes:
                add(table, {"name": row, "value": rows[row], "note": notes[row]})
                # The key stays behind, since two models are equal only if their notes are in one order.
                notes[row] = None
            else:
                add(table, {"name": row, "value": rows[row]})
    rest = {key: value for key, value in arguments.items() if key not in ("vertices", "components")}
    return Draft((Item(MODEL, model.kind, rest), *items))


def to_text(draft: Draft, origin: str) -> str:
    """Return the draft on one line. `origin` identifies the model that it began from."""
    items = [{key: value for key, value in vars(item).items() if value} for item in draft.items]
    table = {"format": FORMAT, "origin": origin, "items": items}
    return json.dumps(table, ensure_ascii=False, separators=(",", ":"))


def from_text(text: object) -> tuple[Draft, str]:
    """Return the draft and the origin that `to_text` was given."""
    try:
        table = json.loads(frozen.text(text, "drawing"))
        is_newer = table["format"] > FORMAT
        if not is_newer:
            return _checked(Draft(tuple(map(_item, table["items"])))), str(table["origin"])
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        raise ModelError(
            "The text after drawing= is not as the editor wrote it. Undo the change to this cell, "
            "or delete drawing= and its text to start again."
        ) from None
    raise ModelError(
        f"The drawing has format {table['format']}, and this deskit reads up to {FORMAT}. Upgrade deskit."
    )


def _item(table: dict[str, Any]) -> Item:
    item = Item(int(table.get("id", MODEL)), table["kind"], dict(table.get("fields", {})))
    if "at" in table:
        x, y = map(frozen.number, table["at"])
        item = replace(item, at=(x, y))
    if "ends" in table:
        source, target = map(int, table["ends"])
        item = replace(item, ends=(source, target))
    return replace(item, known_as=str(table.get("known_as", "")))


def _checked(draft: Draft) -> Draft:
    model, *others = draft.items
    nodes = {node.id for node in draft.nodes if node.at}
    if not (
        model.id == MODEL
        and model.kind in MODELS
        and len(draft.by_id) == len(draft.items)
        and len(nodes) == len(draft.nodes)
        and all(item.kind in kinds_in(model.kind) or item.kind in TABLES for item in others)
        and all(arrow.ends and nodes.issuperset(arrow.ends) for arrow in draft.arrows)
    ):
        raise ValueError
    return draft
