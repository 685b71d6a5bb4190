"""The changes that can be made to a draft. Each returns a new one, and none needs it to be valid."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count

from deskit.kernel.errors import ModelError
from deskit.language.positions import FURTHEST
from deskit.views.layout import Point
from deskit.widgets.editor.building import starting_fields
from deskit.widgets.editor.declaring import first_fields
from deskit.widgets.editor.draft import Draft, Item
from deskit.widgets.editor.kinds import ARROWS, NODES, parameters
from deskit.widgets.editor.renaming import renamed
from deskit.widgets.editor.values import value_of

_COPY_OFFSET = 40


def add_node(draft: Draft, kind: str, at: Sequence[float]) -> Draft:
    """The first node decides which kind of model it is."""
    if not draft.nodes:
        model_kind = next(name for name, kinds in NODES.items() if kind in kinds)
        draft = draft.having(replace(draft.items[0], kind=model_kind))
    wanted = kind if kind != "vertex" else "EVENT" if draft.nodes else "RUN"
    fields = {"name": _unused(draft, wanted), **starting_fields(kind)}
    return draft.having(Item(draft.next_id, kind, fields, at=_point(at)))


def add_row(draft: Draft, table: str, name: str = "") -> Draft:
    return draft.having(Item(draft.next_id, table, first_fields(draft, table, name) if name else {}))


def join(draft: Draft, source: int, target: int) -> Draft:
    if draft.kind == "line":
        if "to" not in parameters(draft.by_id[source].kind):
            raise ModelError(f"{draft.title(draft.by_id[source])}: nothing can leave it.")
        if any(link.ends == (source, target) for link in draft.arrows):
            raise ModelError(f"{draft.by_id[source].name} already leads to {draft.by_id[target].name}.")
    return draft.having(Item(draft.next_id, ARROWS[draft.kind], ends=(source, target)))


def type_into(draft: Draft, item: Item, field: str, text: str) -> Draft:
    """An arrow's `source` and `target` are given as the ids of nodes."""
    if item.ends and field in ("source", "target"):
        ends = (int(text), item.ends[1]) if field == "source" else (item.ends[0], int(text))
        return draft.having(replace(item, ends=ends))
    value = value_of(text, parameters(item.kind)[field])
    if field == "name":
        return renamed(draft, item, value or "")
    return draft.having(item.having(**{field: value}))


def move(draft: Draft, places: Mapping[int, Sequence[float]]) -> Draft:
    return draft.having(*(replace(n, at=_point(places[n.id])) for n in draft.nodes if n.id in places))


def duplicate(draft: Draft, ids: Collection[int]) -> Draft:
    """Copy the nodes with the arrows between them, and any edge that is chosen itself."""
    copies: dict[int, int] = {}
    for node in draft.nodes:
        if node.id in ids and node.at:
            copies[node.id] = draft.next_id
            at = _point([each + _COPY_OFFSET for each in node.at])
            copy = replace(node, id=draft.next_id, at=at, known_as="")
            draft = draft.having(copy.having(name=_unused(draft, node.name)))
    for arrow in draft.arrows:
        if arrow.ends and (copies.keys() >= set(arrow.ends) or (arrow.id in ids and arrow.kind == "edge")):
            source, target = (copies.get(end, end) for end in arrow.ends)
            draft = draft.having(replace(arrow, id=draft.next_id, ends=(source, target)))
    return draft


def put_before(draft: Draft, item: Item, other: Item) -> Draft:
    items = [each for each in draft.items if each.id != item.id]
    items.insert(items.index(other), item)
    return Draft(tuple(items))


def _unused(draft: Draft, wanted: str) -> str:
    taken, stem = {node.name for node in draft.nodes}, wanted.rstrip("0123456789")
    return wanted if wanted not in taken else next(n for k in count(2) if (n := f"{stem}{k}") not in taken)


def _point(given: Sequence[float]) -> Point:
    x, y = (round(max(-FURTHEST, min(FURTHEST, each))) for each in given)
    return x, y
