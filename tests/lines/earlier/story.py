"""The story of one step of a line: a list of notes, in the order in which things happened."""

from typing import Literal, NamedTuple

Route = tuple[str, ...]
"""A component, any passages that follow it, and the component at the end."""


class Note(NamedTuple):
    kind: Literal[
        "arrives", "finishes", "changes", "push", "pull", "refused",
        "behind", "lost", "starts", "exits", "idle", "books"
    ]  # fmt: skip
    place: str
    entity: int = 0
    routes: tuple[Route, ...] = ()
    """The route that was taken, or all those that were closed."""
    time: float = 0.0
    """When work will end or the next entity arrive, or how long one was in the system."""
    changes: tuple[tuple[str, float, float], ...] = ()
    """Attributes, each with its old and new value."""
