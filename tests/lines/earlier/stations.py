"""Entities, and the stations that hold them: a station is a component in a running line."""

from __future__ import annotations

from collections import OrderedDict, deque
from collections.abc import Iterator
from dataclasses import dataclass, fields
from heapq import heappop, heappush, nsmallest
from itertools import islice
from operator import attrgetter
from typing import Any, NamedTuple

from deskit.lines.components import ROUND_ROBIN, Exit
from tests.lines.earlier.plans import Plan


class Visit(NamedTuple):
    """An entity's stay in one component. From `ready` to `left` it was waiting to move on."""

    component: str
    entered: float
    ready: float | None
    left: float | None


@dataclass(slots=True)
class Entity:
    number: int
    born: float
    attributes: tuple[float, ...]
    place: str
    entered: float
    ready: float | None = None
    """When it became free to leave its place; None while it is being worked on."""
    ticket: int = 0
    """Its turn among all entries, and then among all that became ready."""
    choices: tuple[tuple[str, int], ...] = ()
    """The way that it will go at each split ahead. Being blocked gives it no second draw."""
    visits: tuple[Visit, ...] = ()
    fate: str = ""
    """At the end, "left" or "lost"."""

    def journey(self) -> list[Visit]:
        return [*self.visits, *([] if self.fate else [Visit(self.place, self.entered, self.ready, None)])]


_fields = attrgetter(*(field.name for field in fields(Entity)))


class Moment(NamedTuple):
    time: float
    entity: int


class Station:
    # Without slots, copying a station for a checkpoint would slow every later use of it.
    __slots__ = (
        "_counted_to", "activity", "blocked_time", "busy_time", "capacity", "count", "inside", "is_exit",
        "is_open", "is_passage", "last_entry", "last_exit", "left", "lost", "lost_after_warmup", "made",
        "name", "overtakes", "plan", "ready", "takes_turns", "times", "turn", "turned_away",
        "turned_away_after_warmup", "waits",
    )  # fmt: skip

    def __init__(self, plan: Plan) -> None:
        self.plan, self.name, self.capacity = plan, plan.component.name, plan.capacity
        self.is_passage, self.is_exit = plan.is_passage, isinstance(plan.component, Exit)
        self.is_open = self.capacity > 0
        self.takes_turns = plan.component.split == ROUND_ROBIN and bool(plan.targets)
        self.overtakes = plan.order != "any" and not (plan.order == "fifo" and plan.time is None)
        """Whether one that becomes ready can go ahead of another that already is."""
        self.inside: OrderedDict[int, Entity] = OrderedDict()
        self.ready: Any = [] if self.overtakes else deque()
        """Rank, turn and number of those who could leave: in order, or a heap if they can overtake."""
        self.count = self.left = self.made = self.lost = self.turned_away = 0
        self.turn = 0
        """For a round robin, the position of the target that is tried first."""
        self.last_entry: Moment | None = None
        self.last_exit: Moment | None = None
        self.activity: tuple[float, str] | None = None
        self.busy_time = self.blocked_time = self._counted_to = 0.0
        self.lost_after_warmup = self.turned_away_after_warmup = 0
        self.waits: list[float] = []
        self.times: list[float] = []
        """Observations that the engine has yet to add to its tallies."""

    @property
    def blocked(self) -> int:
        """How many are ready to leave, and cannot."""
        return len(self.ready)

    waiting = blocked

    @property
    def busy(self) -> int:
        return len(self.inside) - len(self.ready)

    def add_up_time(self, clock: float, warmup: float) -> None:
        """Call this before anything inside changes."""
        if clock > self._counted_to and clock > warmup:
            if self.inside:
                elapsed = clock - (self._counted_to if self._counted_to > warmup else warmup)
                blocked = len(self.ready)
                self.busy_time += elapsed * (self.count - blocked)
                self.blocked_time += elapsed * blocked
            self._counted_to = clock

    def line_up(self, entity: Entity, rank: float, entry_turn: int) -> None:
        """Where it can overtake, it goes by its rank and then by its turn at entering."""
        heappush(self.ready, (rank, -entry_turn if self.plan.order == "lifo" else entry_turn, entity.number))

    def front(self) -> Entity | None:
        """The first who may leave now, if there is somewhere to go."""
        if not self.ready:
            return None
        number = self.ready[0][2]
        if self.overtakes and self.plan.order == "fifo" and number != next(iter(self.inside)):
            return None
        return self.inside[number]

    def leavers(self) -> Iterator[Entity]:
        """All who may."""
        if self.plan.order == "any":
            return (self.inside[number] for _, _, number in self.ready)
        return filter(None, [self.front()])

    def first_ready(self, count: int) -> list[Entity]:
        places = nsmallest(count, self.ready) if self.overtakes else islice(self.ready, count)
        return [self.inside[number] for _, _, number in places]

    def admit(self, entity: Entity, clock: float, warmup: float) -> int:
        """Take it in, and say how many are now inside."""
        if not self.count:
            self._counted_to = clock
        elif clock > self._counted_to:
            self.add_up_time(clock, warmup)
        self.inside[entity.number] = entity
        self.count = count = self.count + 1
        self.is_open = count < self.capacity
        return count

    def release(self, number: int, clock: float, warmup: float) -> None:
        if clock > self._counted_to:
            self.add_up_time(clock, warmup)
        del self.inside[number]
        self.count -= 1
        self.is_open = True
        if self.overtakes:
            heappop(self.ready)
        elif self.ready[0][2] == number:
            self.ready.popleft()
        else:
            del self.ready[next(at for at, place in enumerate(self.ready) if place[2] == number)]

    def save(self) -> dict[str, Any]:
        saved = {name: getattr(self, name) for name in self.__slots__ if name not in ("waits", "times")}
        return saved | {"inside": list(map(_fields, self.inside.values())), "ready": self.ready.copy()}

    def restore(self, saved: dict[str, Any]) -> None:
        for name, value in saved.items():
            setattr(self, name, value)
        self.inside = OrderedDict((values[0], Entity(*values)) for values in saved["inside"])
        self.ready = saved["ready"].copy()
