"""What reading a line, without running it, finds to be wrong or doubtful."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import exp, gamma, inf, isfinite
from statistics import fmean
from typing import Any

from deskit.language import tree
from deskit.language.findings import Finding, Findings
from deskit.language.python import constant_value
from deskit.lines.deadlock import holdings, risks_of
from deskit.lines.plans import Formula, Plan
from deskit.lines.stations import Pool, Station
from deskit.lines.wiring import Floor

_MOST_PASSES = 2000


def check_line(floor: Floor) -> Findings:
    hints = [
        Finding("unused", f"{pool.title} is never needed.") for pool in floor.pools if not _users(floor, pool)
    ]
    if risks_of(floor).over_units:
        hints.append(
            Finding(
                "deadlock",
                "Entities can wait while they hold units that others need, so a deadlock may be possible.",
            )
        )
    return Findings((*_overloads(floor), *_holdings(floor), *_preemptions(floor)), tuple(hints))


def _users(floor: Floor, pool: Pool) -> list[tuple[Station, int]]:
    return [
        (station, count) for station in floor.stations for needed, count in station.needs if needed is pool
    ]


def _holdings(floor: Floor) -> Iterator[Finding]:
    for pool in floor.pools:
        for station, counts in holdings(floor, pool).items():
            leaves = station.kind == "Exit" or (station.plan.patience and not station.side_door)
            # In a line with batches, the counts allow for members that may not be there.
            if leaves and (min if floor.has_batches else max)(counts, default=0) > 0:
                advice = "Send it through a Release first."
                yield Finding(
                    "holding", f"An entity can leave at {station.title} while it holds {pool.name}. {advice}"
                )
            if min(counts, default=0) < 0:
                yield Finding(
                    "holding",
                    f"An entity can come to {station.title} without the {pool.name} that it is to release.",
                )


def _preemptions(floor: Floor) -> Iterator[Finding]:
    for station in (station for station in floor.stations if station.plan.preempts):
        rivals = {other for pool, _ in station.needs for other, _ in _users(floor, pool) if other.plan.time}
        if not any(rival.plan.priority for rival in rivals | {station}):
            yield Finding(
                "priority",
                f"{station.title} preempts, but all the work has one priority, so none is ever interrupted.",
            )


def _overloads(floor: Floor) -> Iterator[Finding]:
    """Work that cannot be measured counts as none, so each load is a lower bound."""
    flows = _flows(floor)
    work = {s: flows[s] * (_mean(s.plan.time) or 0) for s in floor.stations if s.kind != "Queue"}
    loads = {s.title: work[s] / s.capacity for s in work if 0 < s.capacity < inf}
    for pool in floor.pools:
        up, down = _mean(pool.plan.up), _mean(pool.plan.down)
        supply = fmean(pool.plan.roster) * (up / (up + down) if up and down else 1)
        if supply:
            loads[pool.title] = sum(work[station] * count for station, count in _users(floor, pool)) / supply
    for title, load in loads.items():
        if load > 1 + 1e-9:
            yield Finding(
                "overload",
                f"{title} has a load of {load:.3g}: work comes faster than it can be done. In the long run "
                "a queue grows without end, or entities are lost or give up.",
            )


def _flows(floor: Floor) -> dict[Station, float]:
    """Return the long-run rate at which entities are offered to each station, as far as it can be told."""
    flows = dict.fromkeys(floor.stations, 0.0)
    sent: dict[tuple[Station, Station], float] = {}
    for _ in range(_MOST_PASSES):
        before = dict(flows)
        for station in floor.stations:
            plan, offers = station.plan, [sent.get((other, station), 0.0) for other in station.entrances]
            flows[station] = (
                _arrival_rate(plan)
                if station.kind == "Arrivals"
                else min(offers, default=0)
                if station.kind == "Assemble"
                else sum(offers)
            )
            if station.kind == "Separate":
                sizes = {other.plan.batch_size for other in floor.stations if other.kind == "Batch"}
                flows[station] *= min(sizes, default=1)
            onward = flows[station] / (plan.batch_size or 1)
            if plan.time and station.kind != "Queue" and (time := _mean(plan.time)):
                onward = min(onward, station.capacity / time)
            count = len(station.targets)
            shares = plan.shares or [
                1 / count if count == 1 or plan.split == "round robin" else 0.0 for _ in station.targets
            ]
            sent.update(
                ((station, target), onward * share)
                for target, share in zip(station.targets, shares, strict=True)
            )
        if all(abs(flows[s] - before[s]) <= 1e-12 * flows[s] for s in flows):
            break
    return flows


def _arrival_rate(plan: Plan) -> float:
    """Arrivals that come to an end have no rate in the long run."""
    if plan.limit < inf or plan.until < inf:
        return 0.0
    size = (_mean(plan.size) or 0) if plan.size else 1
    if plan.gaps:
        return size / gap if (gap := _mean(plan.gaps)) else 0.0
    if plan.rate:
        return size * (_mean(plan.rate) or 0)
    if not plan.repeats:
        return 0.0
    if plan.totals:
        return size * plan.totals[-1] / max(1, len(plan.totals) - 1) / plan.block
    return size * (fmean(plan.rates) if plan.rates else len(plan.times or ()) / plan.block)


_MEANS: dict[str, Callable[..., float]] = {
    "random": lambda: 0.5,
    **dict.fromkeys(("exponential", "poisson", "bernoulli"), lambda mean: mean),
    **dict.fromkeys(("uniform", "triangular", "randint"), lambda *corners: fmean(corners)),
    **dict.fromkeys(("gamma", "binomial"), lambda a, b: a * b),
    "erlang": lambda _k, mean: mean,
    "normal": lambda mean, _sd: mean,
    "lognormal": lambda mu, sigma: exp(mu + sigma**2 / 2),
    "beta": lambda a, b: a / (a + b),
    "weibull": lambda shape, scale: scale * gamma(1 + 1 / shape),
    "geometric": lambda p: 1 / p,
    "discrete": lambda values, probabilities: fmean(values, probabilities),
    "empirical": lambda values: fmean(map(fmean, pairwise(sorted(values)))),
}


def _mean(formula: Formula | None) -> float | None:
    """Return None if the mean cannot be told by reading, or is not finite."""
    try:
        mean = _mean_of(formula.tree) if formula else None
    except (ArithmeticError, ValueError):
        return None
    return mean if mean is not None and isfinite(mean) else None


def _mean_of(node: tree.Node) -> float | None:
    assert isinstance(node, tree.Expression)
    if (value := _fixed(node)) is not None:
        return float(value)
    match node:
        case tree.Draw(variate, arguments) if variate in _MEANS:
            values = [_fixed(argument) for argument in arguments]
            return None if None in values else _MEANS[variate](*values)
        case tree.Operation("+" | "-" | "*" | "/" as sign, [left, right]):
            a, b = _mean_of(left), _fixed(right) if sign == "/" else _mean_of(right)
            if a is not None and b is not None:
                return a + b if sign == "+" else a - b if sign == "-" else a * b if sign == "*" else a / b
        case tree.Operation("widen" | "float", [inner]):
            return _mean_of(inner)
    return None


def _fixed(node: tree.Expression) -> Any:
    """Return a number or a row of numbers that is the same throughout a run, and otherwise None."""
    match node:
        case tree.Operation("array", items):
            values = [constant_value(item) for item in items]
            return None if None in values else values
        case tree.Operation("cells", [tree.Variable(symbol)]):
            return symbol.initial if symbol.role == "setting" else None
        case tree.Element(array, [subscript]) if array.symbol.role == "setting":
            at = constant_value(subscript)
            return array.symbol.initial[at] if at in range(len(array.symbol.initial)) else None
    return constant_value(node)
