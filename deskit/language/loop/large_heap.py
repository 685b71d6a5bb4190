"""Running the loop over a very long future event list.

Taking from a heap that is too large for the processor's cache is slow. So the far future is sorted once and
set aside, and is handed to the heap in instalments as the clock nears it.
"""

from collections.abc import Callable
from heapq import heapify, heappush
from math import inf, nextafter
from operator import itemgetter

from deskit.kernel.engine import Engine

LONG_LIST = 200_000
INSTALMENT = 5000

Advance = Callable[[int, float], None]
"""Runs the loop as far as a step or a time, unless it must stop sooner. Nothing may have been cancelled."""


def run_long_list(engine: Engine, advance: Advance, last: int, until: float) -> None:
    """Just what `advance(last, until)` does."""
    heap = engine.future.heap
    while engine.steps < last:
        size, goal = len(heap), min(last, engine.steps + INSTALMENT)
        advance(goal, until)
        if engine.steps < goal or engine.broken_invariants():
            return
        # Sorting pays only if the list has stopped growing, and much of it is about to be taken.
        if LONG_LIST <= len(heap) <= size and last - engine.steps > len(heap) // 2:
            _in_instalments(engine, advance, last, until)
            return


def _in_instalments(engine: Engine, advance: Advance, last: int, until: float) -> None:
    heap = engine.future.heap
    far = sorted(heap, key=itemgetter(0), reverse=True)
    heap.clear()
    try:
        while far and engine.steps < last:
            # Events at one time go in together, since the loop stops only when the clock moves.
            latest = far[-min(INSTALMENT, len(far))][0]
            while far and far[-1][0] <= latest:
                heappush(heap, far.pop())
            edge = nextafter(far[-1][0], -inf) if far else inf
            advance(last, min(until, edge))
            if until <= edge or (heap and heap[0][0] <= edge) or engine.broken_invariants():
                return
    finally:
        heap += far
        heapify(heap)
