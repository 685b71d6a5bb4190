"""Each component's and each resource's figures for a run so far."""

from copy import copy
from math import inf, nan
from statistics import fmean, quantiles
from typing import Any

from deskit.lines.engine import LineEngine
from deskit.lines.rules import books


def report(engine: LineEngine) -> dict[str, dict[str, float]]:
    """From the end of the warm-up to the clock. A figure that does not apply is NaN."""
    span, rows = max(0.0, engine.clock - engine.warmup), {}
    has_patience = any(station.plan.patience for station in engine.floor.stations)
    for name, live in engine.stations.items():
        books.add_up_time(engine, station := copy(live))
        holds = not (live.is_passage or live.kind in ("Arrivals", "Exit"))
        works = holds and not live.is_for_waiting
        times, waits = engine.tallies[f"{name}.time"], engine.tallies.get(f"{name}.wait")
        # A queue's places are in use while anyone is in them. Elsewhere, blocked time is not use.
        used = station.busy_time + (0 if works else station.blocked_time)
        rows[name] = {
            "left": times.count,
            "throughput": times.count / span if span else nan,
            "mean count": (station.busy_time + station.blocked_time + station.paused_time) / span
            if holds and span
            else nan,
            "mean time": times.mean if holds or live.kind == "Exit" else nan,
            "mean wait": waits.mean if waits and (holds or live.is_for_waiting) else nan,
            "longest wait": waits.max if waits and (holds or live.is_for_waiting) else nan,
            "utilisation": used / (span * live.capacity)
            if holds and span and 0 < live.capacity < inf
            else nan,
            "time blocked": station.blocked_time if works else nan,
            "lost": station.lost_after_warmup,
            "turned away": station.turned_away_after_warmup,
        }
        if has_patience:
            rows[name]["gave up"] = station.gave_up_after_warmup
    return rows


def resource_report(engine: LineEngine) -> dict[str, dict[str, float]]:
    """The mean numbers of units, from the end of the warm-up to the clock."""
    span, rows = max(0.0, engine.clock - engine.warmup), {}
    for name, live in engine.pools.items():
        books.add_up_units(engine, pool := copy(live))
        times = {"on duty": pool.on_duty_time, "busy": pool.busy_time, "down": pool.down_time}
        rows[name] = {label: time / span if span else nan for label, time in times.items()}
        rows[name]["utilisation"] = pool.busy_time / pool.on_duty_time if pool.on_duty_time else nan
    return rows


WAIT_FIGURES = ("count", "mean", "median", "90%", "95%", "longest")


def wait_report(engine: LineEngine, attribute: int | None) -> dict[tuple[str, float | None], list[float]]:
    """The `WAIT_FIGURES` of the waits that a shown run remembers, by queue and by an attribute's value."""
    groups: dict[tuple[str, Any], list[float]] = {}
    for wait in engine.memory.waits:
        groups.setdefault((wait.queue, None if attribute is None else wait.attributes[attribute]), []).append(
            wait.time
        )
    rows = {}
    for key in sorted(groups, key=lambda key: (engine.stations[key[0]].index, key[1])):
        waits = groups[key]
        cuts = quantiles(waits, n=20, method="inclusive") if len(waits) > 1 else waits * 19
        rows[key] = [len(waits), fmean(waits), cuts[9], cuts[17], cuts[18], max(waits)]
    return rows
