"""The story of one step of a line: a list of notes, in the order in which things happened."""

from typing import Literal, NamedTuple

Route = tuple[str, ...]
"""A component, any passages that follow it, and the component at the end."""

MOVES = ("push", "pull", "grant")


class Note(NamedTuple):
    kind: Literal[
        "arrives", "finishes", "changes", "sets", "push", "pull", "grant", "refused", "behind", "lost",
        "starts", "exits", "idle", "books", "takes", "gives back", "preempts", "pauses", "resumes",
        "gives up", "goes home", "gathers", "batches", "separates", "assembles", "shift", "works on",
        "fails", "repair due", "repaired",
    ]  # fmt: skip
    place: str
    """A component, or for shifts and failures a resource."""
    entity: int = 0
    """Its number, or for a failure the unit's."""
    routes: tuple[Route, ...] = ()
    """The route that was taken, or all those that were closed."""
    time: float = 0.0
    """When work will end or the next entity arrive, how long one was in the system, or the work left."""
    changes: tuple[tuple[str, float, float], ...] = ()
    """Attributes or variables, each with its old and new value."""
    units: tuple[tuple[str, int], ...] = ()
    """Resources, each with a number of units."""
    others: tuple[int, ...] = ()
    """The other entities that took part."""
    obstacles: tuple[tuple[str, str], ...] = ()
    """For each closed component, "" if it is full, a resource that is short, or "*" for units just freed."""
