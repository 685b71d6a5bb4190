"""Subscripts, and the functions of a whole array, which is given as its cells and their number."""

import sys
from math import inf

from deskit.language.native.compiler.primitives import Pointer, Reals, give_up, is_below, move
from deskit.language.native.runtime.arithmetic import fabs, greatest
from deskit.language.native.runtime.run import run, spend

# From 3.12, Python's sum() keeps track of what each addition rounds away.
_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)


def within(subscript: int, size: int) -> int:
    if not is_below(subscript + 0, size):
        give_up()
    return subscript + 0


def offset(row: int, size: int, subscript: int) -> int:
    return row * size + within(subscript, size)


def filled(cells: Pointer, *values: float) -> tuple[Pointer, int]:
    """Return an array that is written in brackets, as its cells and their number."""
    for position, value in enumerate(values):
        cells[position] = value
    return cells, len(values)


def argmin(cells: Pointer, size: int) -> int:
    spend(size)
    best = 0
    for position in range(1, size):
        best = position if cells[position] < cells[best] else best
    return best


def argmax(cells: Pointer, size: int) -> int:
    spend(size)
    best = 0
    for position in range(1, size):
        best = position if cells[position] > cells[best] else best
    return best


def least_of(cells: Pointer, size: int) -> float:
    return cells[argmin(cells, size)]  # type: ignore[no-any-return]


def greatest_of(cells: Pointer, size: int) -> float:
    return cells[argmax(cells, size)]  # type: ignore[no-any-return]


def sum_of(cells: Pointer, size: int) -> float:
    spend(size)
    total, lost = cells[0] + 0, 0.0
    for position in range(1, size):
        cell = cells[position]
        after = total + cell
        if isinstance(cell, int):
            if (total ^ after) & (cell ^ after) < 0:
                give_up()
        elif _SUM_IS_COMPENSATED:
            lost += (total - after) + cell if fabs(total) >= fabs(cell) else (cell - after) + total
        total = after
    if isinstance(total, float):
        return total + lost if 0 < fabs(lost) < inf else total
    return total  # type: ignore[no-any-return]


def in_order(cells: Pointer, size: int) -> tuple[Pointer, int]:
    """Return a sorted copy, made by Shell's method."""
    ordered = Reals(run.scratch) if isinstance(cells, Reals) else run.scratch
    move(ordered, cells, size)
    gap = size
    while gap > 1:
        spend(size)
        gap = greatest(1, gap * 5 // 11)  # type: ignore[assignment]
        for position in range(gap, size):
            value, hole = ordered[position], position
            while hole >= gap and not ordered[hole - gap] <= value:
                if not ordered[hole - gap] > value:
                    give_up()  # nan has no place in the order
                ordered[hole] = ordered[hole - gap]
                hole -= gap
            ordered[hole] = value
    return ordered, size
