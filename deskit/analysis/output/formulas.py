"""Queueing formulas, to check simulations against."""

from collections.abc import Sequence
from itertools import accumulate
from math import exp, fsum, inf, log, nan
from numbers import Real
from typing import Any, NamedTuple

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located

_MOST_STATES = 1_000_000
_ROUNDING = 1e-9


class SteadyState(NamedTuple):
    """The long-run means of one queue."""

    lost: float
    """The share of arrivals that find the system full."""
    throughput: float
    in_system: float
    waiting: float
    utilisation: float

    @property
    def wait(self) -> float:
        """The mean time before service, of those who are let in."""
        return self.waiting / self.throughput if self.throughput else nan

    @property
    def time_in_system(self) -> float:
        return self.in_system / self.throughput if self.throughput else nan


class Network(NamedTuple):
    """The long-run means of a network of queues."""

    stations: tuple[SteadyState, ...]
    """A station's throughput counts every visit, and its times are those of one visit."""
    throughput: float
    in_system: float
    time_in_system: float


def mmck(arrival_rate: float, service_rate: float, servers: int = 1, capacity: float = inf) -> SteadyState:
    """Return the long-run means of the M/M/c/K queue, whose gaps and services are exponential.

    Args:
        arrival_rate: Arrivals in a unit of time.
        service_rate: Services that one busy server completes in a unit of time.
        servers: How many servers there are, which is c.
        capacity: The most that the system holds, counting those in service, which is K.

    Returns:
        The share `.lost`, the `.throughput`, the mean numbers `.in_system` and `.waiting`, the
        `.utilisation`, and the mean `.wait` and `.time_in_system`.

    Example:
        >>> from deskit import mmck
        >>> round(mmck(0.9, 1).waiting, 2)
        8.1
    """
    if not (0 < frozen.number(arrival_rate) < inf and 0 < frozen.number(service_rate) < inf):
        raise ModelError("Both rates must be positive and finite.")
    servers, load = frozen.whole(servers, "servers", least=1), arrival_rate / service_rate
    last = (
        servers
        if capacity == inf
        else frozen.whole(capacity, "capacity, which counts those in service,", servers)
    )
    if last > _MOST_STATES:
        raise ModelError(f"The capacity and the servers are limited to {_MOST_STATES:,}.")
    if capacity == inf and load >= servers:
        raise ModelError(f"With a load of {load / servers:g} and no capacity, the queue grows without end.")
    # In logarithms, since the weights of a large system overflow.
    logs = [0.0, *accumulate(log(load / min(n, servers)) for n in range(1, last + 1))]
    top = max(logs)
    weights = [exp(weight - top) for weight in logs]
    beyond = load / (servers - load) if capacity == inf else 0.0
    total = fsum(weights) + weights[-1] * beyond
    lost = 0.0 if capacity == inf else weights[-1] / total
    queued = fsum((n - servers) * weights[n] for n in range(servers, last + 1)) + weights[-1] * beyond * (
        1 + beyond
    )
    busy = load * (1 - lost)
    return SteadyState(lost, arrival_rate * (1 - lost), queued / total + busy, queued / total, busy / servers)


def mg1(arrival_rate: float, *, mean: float, sd: float) -> SteadyState:
    """Return the long-run means of the M/G/1 queue, by the formula of Pollaczek and Khinchine.

    Args:
        arrival_rate: Arrivals in a unit of time, with exponential gaps.
        mean: The mean time of a service.
        sd: The standard deviation of that time.

    Returns:
        The same figures as `mmck`.

    Example:
        >>> from deskit import mg1
        >>> mg1(0.5, mean=1, sd=0).wait
        0.5
    """
    arrival_rate = _amount(arrival_rate, "arrival_rate", positive=True)
    load, spread = arrival_rate * _amount(mean, "mean", positive=True), arrival_rate * _amount(sd, "sd")
    if load >= 1:
        raise ModelError(f"With a load of {load:g}, the queue grows without end.")
    waiting = (load * load + spread * spread) / (2 * (1 - load))
    return SteadyState(0.0, arrival_rate, waiting + load, waiting, load)


def littles_law(
    *, number: float | None = None, rate: float | None = None, time: float | None = None
) -> float:
    """Given two of the three terms of Little's law, number = rate * time, return the third.

    Args:
        number: The mean number inside a system.
        rate: How many enter it in a unit of time.
        time: The mean time that each spends inside.

    Example:
        >>> from deskit import littles_law
        >>> littles_law(number=6, rate=2)
        3.0
    """
    match number, rate, time:
        case None, _, _ if rate is not None and time is not None:
            return _amount(rate, "rate") * _amount(time, "time")
        case _, None, _ if number is not None and time is not None:
            return _amount(number, "number") / _amount(time, "time", positive=True)
        case _, _, None if number is not None and rate is not None:
            return _amount(number, "number") / _amount(rate, "rate", positive=True)
    raise ModelError("Give littles_law exactly two of number=, rate= and time=. It returns the third.")


def jackson(
    arrival_rates: Sequence[float],
    service_rates: Sequence[float],
    routing: Sequence[Sequence[float]],
    servers: Sequence[int] | None = None,
) -> Network:
    """Return the long-run means of an open network of M/M/c stations.

    Args:
        arrival_rates: The rate of arrivals from outside at each station.
        service_rates: The rate of one busy server at each station.
        routing: `routing[i][j]` is the chance of going from station i to station j. What a row lacks of 1
            is the chance of leaving.
        servers: How many servers each station has. By default each has one.

    Returns:
        The network's `.throughput`, `.in_system` and `.time_in_system`, and in `.stations` the figures of
        `mmck` for each station.

    Example:
        >>> from deskit import jackson
        >>> jackson([1, 0], [2, 3], [[0, 1], [0, 0]]).time_in_system
        1.5
    """
    outside = [_amount(rate, "An arrival rate") for rate in frozen.sequence(arrival_rates, "arrival_rates")]
    if not any(outside):
        raise ModelError("An open network needs arrivals from outside, at one station or more.")
    size = len(outside)
    rates = _one_each(service_rates, size, "service_rates")
    counts = [1] * size if servers is None else _one_each(servers, size, "servers")
    chances = [
        [_amount(chance, f"A chance in routing[{at}]") for chance in _one_each(row, size, f"routing[{at}]")]
        for at, row in enumerate(_one_each(routing, size, "routing"))
    ]
    stations = []
    for at, flow in enumerate(_flows(outside, chances)):
        with located(f"Station {at}"):
            rate = _amount(rates[at], "its service rate", positive=True)
            count = frozen.whole(counts[at], "servers", least=1)
            # Solving for the flows can leave a load of exactly 1 a rounding short of it.
            if flow >= rate * count * (1 - _ROUNDING):
                raise ModelError(f"with a load of {flow / (rate * count):g}, its queue grows without end.")
            stations.append(mmck(flow, rate, count) if flow else SteadyState(0.0, 0.0, 0.0, 0.0, 0.0))
    inside = fsum(station.in_system for station in stations)
    return Network(tuple(stations), fsum(outside), inside, inside / fsum(outside))


def _flows(outside: list[float], chances: list[list[float]]) -> list[float]:
    """The rate into each station, from outside and from the others."""
    import numpy as np

    for at, row in enumerate(chances):
        if fsum(row) > 1 + _ROUNDING:
            raise ModelError(f"The chances in routing[{at}] add up to {fsum(row):g}, which is more than 1.")
    used = sorted(_reached({at for at, rate in enumerate(outside) if rate}, chances))
    exits = {at for at, row in enumerate(chances) if fsum(row) < 1 - _ROUNDING}
    if trapped := set(used) - _reached(exits, list(zip(*chances, strict=True))):
        raise ModelError(f"Nobody at station {min(trapped)} can ever leave, so the network is not open.")
    flows = np.zeros(len(outside))
    among_used = np.array(chances)[np.ix_(used, used)]
    flows[used] = np.linalg.solve(np.eye(len(used)) - among_used.T, np.array(outside)[used])
    return [float(flow) for flow in flows]


def _reached(starts: set[int], chances: Sequence[Sequence[float]]) -> set[int]:
    reached, frontier = set(starts), list(starts)
    while frontier:
        new = {to for to, chance in enumerate(chances[frontier.pop()]) if chance} - reached
        reached |= new
        frontier += new
    return reached


def _one_each(values: object, size: int, what: str) -> tuple[Any, ...]:
    items = frozen.sequence(values, what)
    if len(items) != size:
        raise ModelError(f"{what} must have an entry for each of the {size} stations, but has {len(items)}.")
    return items


def _amount(value: object, what: str, positive: bool = False) -> float:
    if not isinstance(value, Real) or not 0 <= float(value) < inf or (positive and float(value) == 0):
        least = "more than 0" if positive else "0 or more"
        raise ModelError(f"{what} must be a finite number, {least}, but it is {frozen.describe(value)}.")
    return float(value)
