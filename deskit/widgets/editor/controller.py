"""What each click and key does to the draft, and to what is chosen in it."""

from deskit.widgets.base.panel import Message
from deskit.widgets.editor import canvas, edits, proposals
from deskit.widgets.editor.building import Build
from deskit.widgets.editor.draft import MODEL, Draft, Item
from deskit.widgets.editor.history import History
from deskit.widgets.editor.kinds import MAKERS, TABLES, tables_of
from deskit.widgets.editor.proposals import Proposal


class Controller:
    def __init__(self, draft: Draft) -> None:
        self.history = History(draft)
        self.focus = ""
        """The name of the field that the last action leads to."""
        self._build = Build(draft)
        self._chosen: list[int] = []
        self._table = ""
        self._proposal: Proposal | None = None

    @property
    def draft(self) -> Draft:
        return self.history.draft

    @property
    def build(self) -> Build:
        if self._build.draft is not self.draft:
            self._build = Build(self.draft)
        return self._build

    @property
    def chosen(self) -> list[Item]:
        return [self.draft.by_id[each] for each in self._chosen if each in self.draft.by_id]

    @property
    def table(self) -> str:
        tables = tables_of(self.draft.kind)
        filled = (table for table in tables if self.draft.of(table))
        return self._table if self._table in tables else next(filled, tables[0])

    @property
    def proposal(self) -> Proposal | None:
        """The change that waits to be kept or undone. Any further edit keeps it."""
        return self._proposal if self._proposal and self._proposal.draft is self.draft else None

    def handle(self, message: Message) -> None:
        self.focus, self._table = "", self.table
        try:
            getattr(self, f"_on_{message['action']}")(message)
        except _Gone:
            # A second click can be on its way while the first deletes the item.
            return

    def _item(self, key: object) -> Item:
        """The way that a queue's impatient entities take has the queue's id, made negative."""
        if (item := self.draft.by_id.get(abs(int(str(key))))) is None:
            raise _Gone
        return item

    def _add(self, draft: Draft, field: str = "") -> None:
        """Record a draft that has new items, and choose them."""
        added = [item for item in draft.items if item.id not in self.draft.by_id]
        self.history.record(draft)
        self._chosen = [item.id for item in added if item.at] or [item.id for item in added]
        self.focus = f"{self._chosen[0]} {field}" if field else ""

    def _on_select(self, message: Message) -> None:
        key = message.get("key")
        items = [self._item(each) for each in (message.get("ids", []) if key is None else [key])]
        self._chosen = [item.id for item in items if item.id != MODEL and item.kind in (*MAKERS, "link")]
        if items and items[0].kind in TABLES:
            self._table = items[0].kind
        if key is not None:
            fields = [remark.field for remark in self.build.remarks if remark.item == items[0].id]
            self.focus = f"{key} {next(filter(None, fields), 'name')}"

    def _on_view(self, message: Message) -> None:
        self._table = message["key"]

    def _on_add(self, message: Message) -> None:
        draft = edits.add_node(self.draft, message["kind"], message["at"])
        if "source" in message:
            draft = edits.join(draft, self._item(message["source"]).id, draft.items[-1].id)
        self._add(draft, "name")

    def _on_join(self, message: Message) -> None:
        source, target = self._item(message["key"]), self._item(message["target"])
        self._add(edits.join(self.draft, source.id, target.id), "when" if source.kind == "vertex" else "")

    def _on_add_row(self, message: Message) -> None:
        self.history.record(edits.add_row(self.draft, message["key"]))
        self.focus = f"{self.draft.items[-1].id} name"

    def _on_declare(self, message: Message) -> None:
        self._table, name = message["key"].split()
        if all(row.name != name for row in self.draft.of(self._table)):
            self.history.record(edits.add_row(self.draft, self._table, name))
            self.focus = f"{self.draft.items[-1].id} value"

    def _on_type(self, message: Message) -> None:
        """Each key starts again from before the burst, so a name renames nothing on its way to another."""
        key, field = message["name"].split()
        burst = message["name"], message.get("visit")
        draft = self.history.before(burst)
        item = draft.by_id[self._item(key).id]
        self.history.record(edits.type_into(draft, item, field, message["text"]), burst)

    def _on_move(self, message: Message) -> None:
        places = {int(key): point for key, point in message["places"].items()}
        self.history.record(edits.move(self.draft, places), message.get("burst"))

    def _on_delete(self, message: Message) -> None:
        key = message.get("key")
        self.history.record(self.draft.without(self._chosen if key is None else [int(key)]))
        self._chosen = [item.id for item in self.chosen]

    def _on_copy(self, message: Message) -> None:
        self._add(edits.duplicate(self.draft, message.get("ids", self._chosen)))

    def _on_first(self, message: Message) -> None:
        vertex, first = self._item(message["key"]), self.draft.nodes[0]
        if vertex is not first:
            self.history.record(edits.put_before(self.draft, vertex, first))

    def _on_earlier(self, message: Message) -> None:
        arrow = self._item(message["key"])
        siblings = self.draft.leaving(self._item(arrow.ends[0])) if arrow.ends else [arrow]
        if place := siblings.index(arrow):
            self.history.record(edits.put_before(self.draft, arrow, siblings[place - 1]))

    def _on_tidy(self, _message: Message) -> None:
        self.history.record(canvas.arranged(self.draft, afresh=True))

    def _on_undo(self, _message: Message) -> None:
        self.history.undo()

    def _on_redo(self, _message: Message) -> None:
        self.history.redo()

    def _on_condense(self, message: Message) -> None:
        self._propose(proposals.condense(self.build, self._item(message["key"])))
        self._chosen = []

    def _on_star(self, message: Message) -> None:
        self._propose(proposals.star(self.build, self._item(message["key"])))

    def _on_compare(self, message: Message) -> None:
        item = self._item(message.get("setting", message["key"]))
        field = "value" if item.kind == "settings" else "capacity"
        self._propose(proposals.change(self.build, item, field, message["text"]))

    def _propose(self, proposal: Proposal) -> None:
        self.history.record(proposal.draft)
        self._proposal = proposal._replace(draft=self.draft)

    def _on_accept(self, _message: Message) -> None:
        self._proposal = None


class _Gone(Exception):
    """A message is about an item that the draft no longer has."""
