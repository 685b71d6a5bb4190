"""What the browser needs in order to draw a draft: each item's text and size. It routes the arrows itself."""

import json
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any

from deskit.graphs.parts import Edge
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError
from deskit.lines.components import FIRST_OPEN, ROUND_ROBIN, SHORTEST
from deskit.views.graph import labels
from deskit.views.graph.labels import LINE_HEIGHT, TextLine
from deskit.views.layout import Arrow, Box, lay_out
from deskit.views.scene import STAGE
from deskit.views.text import text_width, wrapped
from deskit.widgets.editor import edits
from deskit.widgets.editor.building import Remark
from deskit.widgets.editor.draft import Draft, Item
from deskit.widgets.editor.kinds import typed_parameters
from deskit.widgets.editor.values import text_of

_COMPONENT_WIDTH, _CHANGE_WIDTH, _LABEL_WIDTH = 122, 96, 130
_MOST_DETAILS, _LONGEST_LINE = 3, 80
_ROW_WIDTHS, _MOST_NODES_TO_TRY_AGAIN = (1, 1.4, 1.9), 20
_SEVERITIES = ("problem", "warning")


def shapes(draft: Draft, remarks: Sequence[Remark]) -> list[dict[str, Any]]:
    drawn = []
    for item in (*draft.arrows, *_side_ways(draft), *draft.nodes):
        lines, box = _measured(draft, item)
        own = [remark for remark in remarks if remark.item == item.id and remark.severity in _SEVERITIES]
        drawn.append(
            {
                "id": item.id,
                "title": draft.title(item),
                "at": item.at,
                "ends": item.ends,
                "lines": lines,
                "size": box[:2],
                "isEllipse": box.is_ellipse,
                "isDashed": bool(item.fields.get("cancel")) or item.id < 0,
                "isFirst": item.kind == "vertex" and item is draft.nodes[0],
                "severity": own[0].severity if own else "",
                "remarks": [remark.message for remark in own],
            }
        )
    return drawn


def arranged(draft: Draft, afresh: bool = False) -> Draft:
    """Give a position to each node that has none or, if `afresh`, to all of them."""
    nodes = draft.nodes
    if not nodes or (all(node.at for node in nodes) and not afresh):
        return draft
    number = {node.id: at for at, node in enumerate(nodes)}
    boxes = [_measured(draft, node)[1]._replace(position=None if afresh else node.at) for node in nodes]
    arrows = [
        Arrow(number[arrow.ends[0]], number[arrow.ends[1]], _with_room(_measured(draft, arrow)[1]))
        for arrow in (*draft.arrows, *_side_ways(draft))
        if arrow.ends
    ]
    # Longer rows may let the whole drawing be shown larger.
    widths = _ROW_WIDTHS if len(nodes) <= _MOST_NODES_TO_TRY_AGAIN else _ROW_WIDTHS[1:2]
    layouts = (lay_out(boxes, arrows, STAGE.width * width) for width in widths)
    best = min(layouts, key=lambda layout: max(1, layout.width / STAGE.width, layout.height / STAGE.height))
    return edits.move(draft, dict(zip(number, best.centres, strict=True)))


def _side_ways(draft: Draft) -> list[Item]:
    """Return an arrow for each `impatient_to`. It is edited in its queue's form, and is no item."""
    ids = {node.name: node.id for node in draft.nodes}
    ways = ((node.id, ids.get(str(node.fields.get("impatient_to")))) for node in draft.nodes)
    return [Item(-queue, "link", ends=(queue, target)) for queue, target in ways if target]


def _with_room(label: Box) -> Box:
    """Even an arrow with no label must be long enough to click on."""
    return Box(max(label.width, 30), max(label.height, 12))


def _measured(draft: Draft, item: Item) -> tuple[list[TextLine], Box]:
    if item.kind == "vertex":
        return _vertex(item.name, str(item.fields.get("params") or ""), str(item.fields.get("changes", "")))
    if item.at or not item.ends:
        lines = _component_lines(item)
        return lines, Box(_COMPONENT_WIDTH, LINE_HEIGHT * max(3, len(lines)) + 14)
    lines = (
        _edge_lines(json.dumps(item.fields))
        if item.kind == "edge"
        else _link_lines(draft, item, item.ends[0])
    )
    return lines, labels.label_box(lines)


@lru_cache(maxsize=512)
def _vertex(name: str, parameters: str, changes: str) -> tuple[list[TextLine], Box]:
    statements = [text for line in changes.splitlines() for text in line.split(";") if text.strip()]
    shown = statements if len(statements) <= _MOST_DETAILS else [*statements[: _MOST_DETAILS - 1], "…"]
    lines = [TextLine("name", text) for text in wrapped(name or "?", 120, 3)]
    if parameters:
        listed = parameters.replace("'", "").removeprefix("[") if parameters[0] == "[" else f"{parameters}]"
        lines.append(TextLine("quiet", _cut(f"({listed[:-1]})", _CHANGE_WIDTH)))
    lines += [TextLine("change", _cut(text, _CHANGE_WIDTH)) for text in shown]
    return lines, labels.vertex_box(lines, None)


def _cut(text: str, width: float) -> str:
    """Keep the start, which says what is changed. The form has the whole of it."""
    line = " ".join(text[:_LONGEST_LINE].split())
    if text_width(line) <= width:
        return line
    while text_width(f"{line}…") > width:
        line = line[:-1]
    return f"{line.rstrip()}…"


def _component_lines(item: Item) -> list[TextLine]:
    width = _COMPONENT_WIDTH - 12
    details = [
        f"{name} {text_of(item.fields[name], parameter)}"
        for name, parameter in typed_parameters(item.kind).items()
        if name in item.fields and name not in ("name", "description", "split")
    ]
    return [
        *(TextLine("name", text) for text in wrapped(item.name or "?", width - 8, 3)),
        TextLine("quiet", item.kind.capitalize()),
        *(TextLine("time", _cut(detail, width)) for detail in details[:_MOST_DETAILS]),
    ]


@lru_cache(maxsize=512)
def _edge_lines(written: str) -> list[TextLine]:
    fields = json.loads(written)
    with suppress(ModelError):
        edge = frozen.build(Edge, {"source": "A", "target": "B", **fields})
        return labels.edge_lines(edge, _LABEL_WIDTH)
    typed = (fields.get(field) for field in ("when", "delay", "args"))
    return [TextLine("delay", _cut(str(text), _LABEL_WIDTH)) for text in typed if text]


def _link_lines(draft: Draft, link: Item, source: int) -> list[TextLine]:
    if link.id < 0:
        return [TextLine("delay", "gives up")]
    siblings = draft.leaving(draft.by_id[source])
    at, split = siblings.index(link), draft.by_id[source].fields.get("split", FIRST_OPEN)
    if len(siblings) == 1:
        return []
    if isinstance(split, list):
        return [TextLine("delay", _cut(str(split[at]) if at < len(split) else "?", _LABEL_WIDTH))]
    words = {FIRST_OPEN: f"try {at + 1}", ROUND_ROBIN: "in turn", SHORTEST: "if shortest"}
    return [TextLine("delay", words.get(str(split).strip(), f"if {at}"))]
