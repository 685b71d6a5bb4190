"""A figure's mean over part of a run, kept in a form that can be pooled."""

from collections.abc import Sequence
from itertools import pairwise
from math import fsum, nan
from typing import NamedTuple


class Slice(NamedTuple):
    """The area under a path and the time that it spans, or the sum of some observations and their count."""

    total: float
    weight: float

    @property
    def mean(self) -> float:
        return self.total / self.weight if self.weight else nan


def pooled(slices: Sequence[Slice]) -> Slice:
    return Slice(fsum(part.total for part in slices), fsum(part.weight for part in slices))


def grouped(slices: Sequence[Slice], groups: int) -> list[Slice]:
    """Neighbours pooled into so many groups, whose sizes differ by at most one."""
    ends = [len(slices) * group // groups for group in range(groups + 1)]
    return [pooled(slices[first:last]) for first, last in pairwise(ends)]
