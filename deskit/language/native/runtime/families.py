"""Finding a stream or a tally by its index. Python makes each one, and a table remembers its address."""

from deskit.language.native.compiler.primitives import Pointer, rare
from deskit.language.native.runtime.run import FIND_MEMBER, ask


class Family(Pointer):
    slots: Pointer
    """Each holds an address and then an index. Two indexes may take turns in one slot."""
    mask: int
    wanted: Pointer


def member(family: Family, *index: int) -> Pointer:
    code = 0
    for part in index:
        code = code * 61 + part
    slot = family.slots + (code & family.mask) * (1 + len(index))
    is_there = slot[0] != 0
    for position, part in enumerate(index):
        is_there = is_there and slot[1 + position] == part
    if not is_there:
        _introduce(family, slot, *index)
    return Pointer(slot[0])


@rare
def _introduce(family: Family, slot: Pointer, *index: int) -> None:
    for position, part in enumerate(index):
        slot[1 + position] = part
    family.wanted = slot + 1
    slot[0] = ask(FIND_MEMBER, Pointer(family))
