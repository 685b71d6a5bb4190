"""Copying the future event list."""

from array import array
from heapq import heapify
from math import inf
from struct import Struct
from sys import intern
from typing import Any

from deskit.kernel import limits
from deskit.kernel.future import FutureEventList
from deskit.language.native.compiler.operators import LARGEST_EXACT
from deskit.language.native.compiler.primitives import structure
from deskit.language.native.runtime.future import MOST_NEAR
from deskit.language.native.runtime.run import Entry
from deskit.language.native.transfer.memory import WORD, Memory, letter, read
from deskit.language.program import Program


class Future:
    def __init__(
        self, future: FutureEventList, program: Program, width: int, memory: Memory, run: Any
    ) -> None:
        self._future, self._run, self._bytes = future, run, width * WORD
        self._names = [intern(name) for name in program.events]
        self._formats = []
        for event in program.events.values():
            letters = "ddqqq" + "".join(letter(parameter.target.type) for parameter in event.parameters)
            self._formats.append(Struct(f"{letters}{(width - len(letters)) * WORD}x"))
        run.tiebreak, run.most_pending = future.tiebreak, min(limits.PENDING_EVENTS, 2**50)
        run.new = memory.allocate(width)
        run.next = run.near = memory.allocate((1 + MOST_NEAR) * width)
        run.last_near = run.near + MOST_NEAR * self._bytes
        structure(Entry).from_address(run.near).time = inf
        # All start far. Python's heap will serve as it is, unless it still holds cancelled events.
        entries = future.heap if len(future) == len(future.heap) else sorted(future)
        numbers, words = {name: number for number, name in enumerate(self._names)}, array("q")
        for time, priority, tiebreak, name, args, step in entries:
            is_real, number = isinstance(priority, float), numbers[name]
            if not is_real and abs(priority) > LARGEST_EXACT:
                raise OverflowError
            words.frombytes(
                self._formats[number].pack(time, priority, tiebreak, number, 2 * step + is_real, *args)
            )
        run.far, run.far_size, run.far_room = memory.hold(words) if words else 0, len(entries), len(entries)
        run.horizon = entries[0][0] if entries else inf

    def __len__(self) -> int:
        return int(self._run.far_size + (self._run.next - self._run.near) // self._bytes)

    def store(self) -> None:
        run, entries = self._run, []
        near = run.near + self._bytes, run.next + self._bytes
        for start, end in (near, (run.far, run.far + run.far_size * self._bytes)):
            if start == end:
                continue
            data = read(start, end)
            numbers = data.cast("q")[Entry.FIELDS["event"][0] :: self._bytes // WORD]
            for offset, number in zip(range(0, len(data), self._bytes), numbers, strict=True):
                fields = self._formats[number].unpack_from(data, offset)
                priority = fields[1] if fields[4] & 1 else int(fields[1])
                entries.append(
                    (fields[0], priority, fields[2], self._names[number], fields[5:], fields[4] >> 1)
                )
        heapify(entries)
        self._future.restore((entries, (), run.tiebreak))
