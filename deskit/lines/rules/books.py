"""Keeping the books: time spent, turns, and the entities that come and go."""

from __future__ import annotations

from typing import TYPE_CHECKING

from deskit.kernel.errors import EventError
from deskit.lines.plans import Formula
from deskit.lines.stations import Entity, EntityLink, Pool, Station

if TYPE_CHECKING:
    from deskit.lines.engine import LineEngine


def add_up_time(run: LineEngine, station: Station) -> None:
    """Call this before anything inside changes. Nothing is counted until the warm-up is over."""
    if run.clock > station.counted_to:
        if station.count:
            elapsed = run.clock - station.counted_to
            if station.plan.time or station.inlets:
                station.busy_time += elapsed * station.busy
            station.blocked_time += elapsed * station.blocked
            if station.can_pause:
                station.paused_time += elapsed * station.paused
        station.counted_to = run.clock


def add_up_units(run: LineEngine, pool: Pool) -> None:
    """Call this before any unit changes."""
    if run.clock > pool.counted_to:
        elapsed = run.clock - pool.counted_to
        pool.on_duty_time += elapsed * pool.on_duty
        pool.busy_time += elapsed * pool.busy
        if pool.plan.up:
            pool.down_time += elapsed * pool.down
        pool.counted_to = run.clock


def duration(run: LineEngine, owner: Station | Pool, formula: Formula | None, entity: EntityLink) -> float:
    """Work out a time that may be inf, for never."""
    time = run.value(owner, formula, entity)
    if not time >= 0:
        raise EventError(f"the time is {time:g}, but it must not be negative", "delay")
    return time


def give_ticket(run: LineEngine, entity: Entity) -> None:
    run.floor.tickets += 1
    entity.ticket = run.floor.tickets


def count_out(run: LineEngine, station: Station, entity: Entity) -> None:
    """Where there is no work to do, a stay is all wait, and the engine makes one tally serve for both."""
    station.left += 1
    run.observe(station.time_tally, 0.0 if station.kind == "Arrivals" else run.clock - entity.entered)
    if station.plan.time:
        run.observe(station.wait_tally, run.clock - entity.ready)


def depart(run: LineEngine, station: Station, entity: EntityLink, fate: str) -> None:
    """Take an entity out of the line, with all that it carries."""
    if not run.floor.has_batches:
        _depart_alone(run, station, entity, fate)
        return
    leaving = entity
    leaving.next_rider = None
    while leaving:
        following = leaving.next_rider
        if leaving.rider:
            last = leaving.rider
            while last.next_rider:
                last = last.next_rider
            last.next_rider = following
            following = leaving.rider
        leaving.rider, leaving.depth = None, 0
        _depart_alone(run, station, leaving, fate)
        leaving = following


def _depart_alone(run: LineEngine, station: Station, entity: Entity, fate: str) -> None:
    for pool in run.floor.seized:
        if entity.held[pool.index]:
            raise run.holding_error(station, pool, entity, fate)
    if fate == "left":
        station.count += 1
        station.left += 1
        run.observe(station.time_tally, run.clock - entity.born)
    entity.at = station.index
    if run.is_shown:
        run.memory.departs(station, entity, fate)
    run.retire(entity)
