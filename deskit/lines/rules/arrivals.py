"""Making entities, and finding when the next ones arrive."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING

from deskit.kernel import limits
from deskit.kernel.errors import EventError
from deskit.kernel.streams import RanOut
from deskit.lines.rules import books, priorities, stays, ways
from deskit.lines.stations import Station

if TYPE_CHECKING:
    from deskit.lines.engine import LineEngine


# A rate may stay at 0 for ever, so thinning gives the clock back after this many candidates.
_MOST_CANDIDATES = 10_000


def arrive(run: LineEngine, source: Station) -> None:
    """The event at which entities arrive. `carry_on` follows, once the first has been handed over."""
    run.floor.arriving = 1 + run.floor.sources.index(source)
    if not source.plan.gaps:
        source.arrivals += 1
    if source.plan.size:
        size = int(run.value(source, source.plan.size, None))
        if not 0 <= size <= limits.LOOP_PASSES_IN_ONE_STEP:
            raise EventError(
                f"the size is {size:,}, but a group must have from 0 to {limits.LOOP_PASSES_IN_ONE_STEP:,} "
                "entities (limits.LOOP_PASSES_IN_ONE_STEP)",
                "limit",
                "LOOP_PASSES_IN_ONE_STEP",
            )
        source.to_make = size
    else:
        _make(run, source)


def carry_on(run: LineEngine, source: Station) -> None:
    """Make the next member of a group, or else book the next arrival."""
    if source.plan.size and source.to_make and source.made < source.plan.limit:
        source.to_make -= 1
        _make(run, source)
    else:
        run.floor.arriving = 0
        book(run, source)


def _make(run: LineEngine, source: Station) -> None:
    run.floor.entities_made += 1
    source.made += 1
    entity = run.new_entity(run.floor.entities_made)
    entity.born = run.clock
    if run.floor.pools:
        books.give_ticket(run, entity)
    if run.is_shown:
        run.memory.arrives(source, entity)
    if source.plan.changes:
        run.change(source, source.plan.changes, entity)
    if ways.is_found(run, source, entity):
        stays.move(run, source, entity, "push")
    else:
        source.lost += 1
        if run.clock >= run.warmup:
            source.lost_after_warmup += 1
        ways.turn_away(run, source, entity)
        if run.is_shown:
            run.memory.is_lost(source, entity)
        ways.forget_choices(source, entity)
        books.depart(run, source, entity, "lost")


def book(run: LineEngine, source: Station) -> None:
    """Schedule the next arrival, if there is one. This is also the event `look`."""
    plan = source.plan
    if run.floor.has_calendars:
        source.is_booked = False
    if plan.limit < inf and source.made >= plan.limit:
        return
    try:
        time = _next_time(run, source)
    except RanOut:
        return
    if plan.rate and time < 0.0:
        source.is_booked = True
        run.schedule_at(f"{source.name}.look", -time, priorities.ARRIVAL)
    elif time < inf and (plan.until == inf or time <= plan.until):
        if run.floor.has_calendars:
            source.is_booked = True
        run.schedule_at(f"{source.name}.arrive", time, priorities.ARRIVAL)
        if run.is_shown:
            run.memory.books_arrival(source, time)


def _next_time(run: LineEngine, source: Station) -> float:
    plan = source.plan
    if plan.gaps:
        gap = run.value(source, plan.gaps, None)
        if not 0.0 <= gap < inf:
            raise EventError(f"the gap is {gap:g}, but a gap must be finite and not negative", "delay")
        return run.clock + gap
    if plan.times is not None:
        return _listed(run, source, plan.times)
    if plan.totals is not None:
        return _counted(run, source, plan.totals)
    if plan.rates is not None:
        return _stepped(run, source, plan.rates)
    return _thinned(run, source)


def _listed(run: LineEngine, source: Station, times: tuple[float, ...]) -> float:
    if not times or (not source.plan.repeats and source.arrivals >= len(times)):
        return inf
    return max(
        run.clock, source.arrivals // len(times) * source.plan.block + times[source.arrivals % len(times)]
    )


def _counted(run: LineEngine, source: Station, totals: tuple[int, ...]) -> float:
    """So many arrivals in each block of time."""
    plan, blocks = source.plan, len(totals) - 1
    if not totals[-1] or (not plan.repeats and source.arrivals >= totals[-1]):
        return inf
    while source.block // blocks * totals[-1] + totals[source.block % blocks + 1] <= source.arrivals:
        source.block += 1
    at, start = source.block % blocks, source.block * plan.block
    count, remaining = totals[at + 1] - totals[at], totals[at + 1] - source.arrivals % totals[-1]
    if not plan.is_spaced_at_random:
        return start + (count - remaining + 1) * plan.block / (count + 1)
    # The earliest of the remaining arrivals, each uniform over what is left of the block.
    since, uniform = max(run.clock, start), run.draw(source, "random")
    return float(since + max(0.0, start + plan.block - since) * (1 - uniform ** (1 / remaining)))


def _stepped(run: LineEngine, source: Station, rates: tuple[float, ...]) -> float:
    """A Poisson process whose rate is constant in each block, by inversion."""
    block, in_a_cycle = source.plan.block, source.plan.arrivals_in_a_cycle
    repeats = source.plan.repeats and in_a_cycle > 0
    needed = run.draw(source, "exponential", 1)
    at, time = int(run.clock // block), inf
    while repeats or at < len(rates):
        since, rate = max(run.clock, at * block), rates[at % len(rates)]
        expected = rate * ((at + 1) * block - since)
        if expected > needed:
            time = since + needed / rate
            break
        needed -= expected
        at += 1
        if repeats and needed > in_a_cycle:
            at += int(needed // in_a_cycle) * len(rates)
            needed %= in_a_cycle
    return time


def _thinned(run: LineEngine, source: Station) -> float:
    """Candidates come at the peak rate, and each is kept with probability rate / peak.

    A negative result means that none was kept, and is minus the time at which to look again.
    """
    peak = source.plan.peak
    if not peak:
        return inf
    time, candidates, is_settled = run.clock, 0, False
    while not is_settled and candidates < _MOST_CANDIDATES:
        candidates += 1
        time += run.draw(source, "exponential", 1 / peak)
        is_settled = time > source.plan.until or _is_kept(run, source, time)
    return time if is_settled else -time


def _is_kept(run: LineEngine, source: Station, time: float) -> bool:
    rate, peak = run.rate_at(source, time), source.plan.peak
    if not 0 <= rate <= peak:
        raise EventError(f"the rate is {rate:g} at time {time:g}, but must be from 0 to the peak, {peak:g}")
    return rate == peak or run.draw(source, "random") * peak < rate
