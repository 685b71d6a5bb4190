"""Working a widget's controls with no browser, for `deskit validate`."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

Sent = dict[str, object]

_CLICKS_FOR_EACH_ACTION = 3


def click_everything(html: Callable[[], Mapping[str, str]], send: Callable[[Sent], None]) -> None:
    """Send what the browser would for each kind of control, including those that a click uncovers.

    `html` returns the page and the contents of its slots as they now stand.
    """
    done: list[Sent] = []

    def is_new(message: Sent) -> bool:
        alike = [other for other in done if other["action"] == message["action"]]
        return message not in alike and (message["action"] == "view" or len(alike) < _CLICKS_FOR_EACH_ACTION)

    # The last on the page goes first, since whatever a click uncovers is gone after the next.
    while message := next(filter(is_new, _messages(html())), None):
        done.append(message)
        send(message)


def _messages(parts: Mapping[str, str]) -> Iterator[Sent]:
    from bs4 import BeautifulSoup

    for slot, html in reversed(list(parts.items())):
        for control in reversed(BeautifulSoup(f"<div>{html}</div>", "html.parser").select("[data-action]")):
            message: Sent = {"action": control["data-action"], "key": control.get("data-key")}
            fields = {str(field["name"]): _value(field) for field in control.select("[name]")}
            # Where two runs are side by side, a slot's name ends in the number of its side.
            yield {**message, **fields, "side": slot.partition(" ")[2]}


def _value(field: Any) -> object:
    chosen = field.select_one("option[selected]") or field.select_one("option") or field
    return chosen.get("value", "1")
