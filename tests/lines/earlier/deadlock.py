"""Finding components that wait for each other."""

from collections.abc import Mapping
from graphlib import CycleError, TopologicalSorter

from tests.lines.earlier.handover import Handover
from tests.lines.earlier.stations import Station


def deadlock_at(start: Station, stations: Mapping[str, Station], handover: Handover) -> tuple[str, ...]:
    """A cycle of full components that nothing can ever leave, if `start` is in one or waits for one."""
    waits_for: dict[str, list[str]] = {}
    unexplored = [start.name]
    while unexplored:
        station = stations[unexplored.pop()]
        if station.name in waits_for:
            continue
        leavers = list(station.leavers())
        # Work in hand may yet free a place, unless it is stuck behind the front of the line.
        if station.is_open or (station.busy and not (station.plan.order == "fifo" and leavers)):
            return ()
        waits_for[station.name] = [route[-1] for entity in leavers for route in handover.routes(entity)]
        unexplored += waits_for[station.name]
    return _cycle_in(waits_for)


def _cycle_in(waits_for: Mapping[str, list[str]]) -> tuple[str, ...]:
    try:
        TopologicalSorter(waits_for).prepare()
    except CycleError as error:
        return tuple(reversed(error.args[1]))
    return ()
