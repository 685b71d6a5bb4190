"""What a part of a model reads and changes."""

from collections.abc import Iterable
from typing import NamedTuple

Names = frozenset[str]


class Effects(NamedTuple):
    """Arrays and lists count as wholes, and temporaries are left out. The functions below name the rest."""

    reads: Names = frozenset()
    """Values from before. A variable that is assigned first, like a parameter, is not among them."""
    writes: Names = frozenset()
    bumps: Names = frozenset()
    """Only added to or subtracted from, which gives the same result in any order."""
    assigned: Names = frozenset()
    """The single numbers among `writes` that are sure to have been assigned, whichever way each `if` goes."""

    @property
    def changes(self) -> Names:
        return self.writes | self.bumps

    def clashes(self, other: "Effects") -> Names:
        """Return what one of the two changes and the other reads."""
        return (self.changes & other.reads) | (other.changes & self.reads)

    def overwrites(self, other: "Effects") -> Names:
        """Return what ends up with a value that depends on which of the two goes last."""
        return (self.writes & other.changes) | (other.writes & self.changes)


NONE = Effects()


def in_turn(parts: Iterable[Effects]) -> Effects:
    """Return the effects of doing the parts one after another."""
    total = NONE
    for part in parts:
        if total is NONE:
            total = part
        elif part is not NONE:
            reads, assigned = total.reads | (part.reads - total.assigned), total.assigned | part.assigned
            total = Effects(
                reads, total.writes | part.writes, total.bumps | (part.bumps - total.assigned), assigned
            )
    return total


def any_of(parts: Iterable[Effects]) -> Effects:
    """Return the effects of doing any of the parts, in any order."""
    return in_turn(Effects(*part[:3]) for part in parts)


def using_up(*names: str) -> Effects:
    """Return the effects of both reading and changing these, as a draw does to its stream."""
    return Effects(frozenset(names), frozenset(names))


def stream(name: str) -> str:
    return f"the stream {name}"


def place_in(data: str) -> str:
    return f"the place in {data}"


def tally(name: str) -> str:
    """A family of tallies counts as a whole."""
    return f"the tally {name.partition('[')[0]}"


def pending(event: str) -> str:
    return f"the pending {event} events"
