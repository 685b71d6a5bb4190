"""Joining a line's components, in both directions."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from deskit.kernel.errors import ModelError, located, shortened, unknown_name
from deskit.lines.components import Arrivals, Component, Exit
from tests.lines.earlier.plans import Plan


def targets_of(components: Sequence[Component]) -> dict[str, tuple[str, ...]]:
    by_name: dict[str, Component] = {}
    for component in components:
        if component.name in by_name:
            raise ModelError(f"Two components are named {component.name}. Give each a name of its own.")
        by_name[component.name] = component
    targets = {}
    for component, following in zip(components, [*components[1:], None], strict=True):
        with located(component.title):
            targets[component.name] = (
                () if isinstance(component, Exit) else _checked(component, following, by_name)
            )
    return targets


def _checked(
    component: Component, following: Component | None, by_name: Mapping[str, Component]
) -> tuple[str, ...]:
    if not component.to and following is None:
        raise ModelError("it leads nowhere. Put an Exit after it, or give it to=.")
    targets = component.to or (following.name if following else "",)
    for target in targets:
        if target not in by_name:
            raise unknown_name(f"no component is named {target}.", target, by_name)
        if isinstance(by_name[target], Arrivals):
            raise ModelError(
                f"it leads into {target}, but nothing can enter Arrivals. Say where it goes, with to=."
            )
    if len(set(targets)) < len(targets):
        raise ModelError("to= names a component twice.")
    return targets


def link_back(plans: Mapping[str, Plan]) -> None:
    """Tell each component who feeds it, and refuse a line that has loose ends."""
    for name, plan in plans.items():
        for target in plan.targets:
            plans[target].feeders.append(name)
    sources = [name for name, plan in plans.items() if isinstance(plan.component, Arrivals)]
    if not sources:
        raise ModelError("A line needs Arrivals, to make its entities.")
    reached, frontier = set(sources), sources
    while frontier:
        fresh = [target for target in plans[frontier.pop()].targets if target not in reached]
        reached.update(fresh)
        frontier += fresh
    for name, plan in plans.items():
        if name not in reached:
            raise ModelError(
                f"{plan.component.title}: no entity can reach it. Name it in another component's to=."
            )
    timeless = {name: plan for name, plan in plans.items() if plan.time is None or plan.is_passage}
    if cycle := find_cycle(timeless):
        path = shortened(" -> ".join(cycle), 200)
        raise ModelError(
            f"An entity could go round {path} for ever, in no time. Put a Process or a Path in the loop."
        )


def find_cycle(plans: Mapping[str, Plan]) -> list[str]:
    try:
        TopologicalSorter(
            {name: [f for f in plan.feeders if f in plans] for name, plan in plans.items()}
        ).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
