"""The events that a line has, each with the rule that it runs."""

from collections.abc import Callable
from typing import Any, NamedTuple

from deskit.lines.rules import arrivals, calendars, stays
from deskit.lines.stations import Entity, Unit
from deskit.lines.wiring import Floor


class EventRule(NamedTuple):
    rule: Callable[..., None]
    owner: Any
    """The station or the pool."""
    subject: type[Entity] | type[Unit] | None
    """What the event's argument is the number of, if it has one."""


def events_of(floor: Floor) -> dict[str, EventRule]:
    events = {}

    def add(is_needed: object, word: str, *rule: Any) -> None:
        if is_needed:
            events[f"{rule[1].name}.{word}"] = EventRule(*rule)

    for station in floor.stations:
        plan = station.plan
        add(station.kind == "Arrivals", "arrive", arrivals.arrive, station, None)
        add(plan.rate, "look", arrivals.book, station, None)
        add(plan.time, "done", stays.finish, station, Entity)
        add(plan.patience, "give_up", stays.give_up, station, Entity)
        add(plan.longest_wait, "time_out", stays.close_batch, station, None)
    for pool in floor.pools:
        add(pool.has_shifts, "shift", calendars.change_shift, pool, None)
        add(pool.plan.up, "fail", calendars.fail, pool, Unit)
        add(pool.plan.up, "repair", calendars.repair, pool, Unit)
    return events
