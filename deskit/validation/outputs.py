"""Reading a cell's outputs alike when they are stored, by nbclient, and when they are compared, by nbval.

What goes into an ipywidgets `Output`, as under `@interact`, counts as its cell's output in both. A reader
with no kernel then sees it, and an error there is not hidden.
"""

import re
from typing import Any

Message = dict[str, Any]

# A warning begins with its file, which holds the kernel's process id or a folder of one computer.
WARNING_SOURCE = r"(?m)^.*\.py:\d+: (?=\w*Warning: )"

VARYING_TEXT = {
    WARNING_SOURCE: "",
    r" at 0x[0-9a-fA-F]+": " at an address",
    r"(?m)^(CPU times|Wall time): .*": r"\1",
}
"""Patterns for what differs from one run to the next, each with the text that is compared in its place."""


def without_warning_sources(text: str) -> str:
    return re.sub(WARNING_SOURCE, "", text)


class OutputWidgets:
    """Follows a kernel's messages, to know whether an `Output` widget is capturing."""

    def __init__(self) -> None:
        self._capturing: dict[str, bool] = {}

    def take(self, message: Message) -> bool:
        """Note the message, and say whether it clears a widget, which must leave the cell as it is."""
        content = message["content"]
        if message["msg_type"] == "comm_msg" and "msg_id" in (state := content["data"].get("state", {})):
            self._capturing[content["comm_id"]] = bool(state["msg_id"])
        return message["msg_type"] == "clear_output" and any(self._capturing.values())


class Revisions:
    """Applies `clear_output` and `update_display` to a cell's outputs, since nbval ignores both."""

    def __init__(self) -> None:
        self._widgets = OutputWidgets()
        self._positions: dict[str, int] = {}
        self._clears_next = False

    def apply(self, message: Message, outputs: list[Any]) -> None:
        kind, content = message["msg_type"], message["content"]
        if self._widgets.take(message):
            return
        display_id = content.get("transient", {}).get("display_id")
        if kind == "clear_output":
            self._clears_next = True
        if self._clears_next and (
            kind in ("stream", "display_data", "execute_result") or content.get("wait") is False
        ):
            outputs.clear()
            self._positions.clear()
            self._clears_next = False
        if kind == "update_display_data" and display_id in self._positions:
            outputs[self._positions[display_id]]["data"] = content["data"]
        elif kind == "display_data" and display_id:
            self._positions[display_id] = len(outputs)
