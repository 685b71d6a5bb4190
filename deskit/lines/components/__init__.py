"""The parts that a line is built from. These only describe; `rules/` is what runs."""

from deskit.lines.components.base import FIRST_OPEN, ROUND_ROBIN, SHORTEST, Component
from deskit.lines.components.ends import Arrivals, Entry, Exit
from deskit.lines.components.groups import Assemble, Assign, Batch, Separate
from deskit.lines.components.holders import Bag, Path, Process, Queue
from deskit.lines.components.resources import Release, Resource, Seize

__all__ = [
    "FIRST_OPEN", "KINDS", "ROUND_ROBIN", "SHORTEST", "Arrivals", "Assemble", "Assign", "Bag", "Batch",
    "Component", "Entry", "Exit", "Path", "Process", "Queue", "Release", "Resource", "Seize", "Separate",
]  # fmt: skip

KINDS: dict[str, type[Component]] = {
    kind.__name__.lower(): kind
    for kind in (
        *(Arrivals, Entry, Queue, Process, Path, Bag),
        *(Seize, Release, Batch, Separate, Assemble, Assign, Exit),
    )
}
