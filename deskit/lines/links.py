"""Joining a line's components, in both directions."""

from collections.abc import Mapping, Sequence
from graphlib import CycleError, TopologicalSorter

from deskit.kernel.errors import ModelError, located, shortened, unknown_name
from deskit.lines.components import Arrivals, Assemble, Assign, Component, Exit, Queue
from deskit.lines.plans import Plan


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
    side_door = component.impatient_to if isinstance(component, Queue) else None
    for target in targets if side_door is None else (*targets, side_door):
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
        fresh = [target for target in plans[frontier.pop()].onward if target not in reached]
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
    for name, plan in plans.items():
        if isinstance(plan.component, Assemble) and sum(name in p.onward for p in plans.values()) < 2:
            raise ModelError(
                f"{plan.component.title}: it joins one entity from each component that leads to it, and "
                "only one does. Name it in another's to=. To group entities from one source, use a Batch."
            )
    _look_ahead(plans)


def _look_ahead(plans: Mapping[str, Plan]) -> None:
    """Settle what depends on the components that follow."""
    for plan in (plan for plan in plans.values() if isinstance(plan.component, Assign)):
        ahead = _ahead(plan, plans)
        splits = [plan, *(other for other in ahead if other.is_passage)]
        if any(p.choice and not p.shares for p in splits) or any(p.preempts and p.priority for p in ahead):
            plan.capacity = 1
    if not any(plan.priority for plan in plans.values()):
        return
    # Entities in one plain queue would otherwise never compete by priority, as only the first may leave.
    for plan in plans.values():
        if isinstance(plan.component, Queue) and plan.order == "fifo" and not plan.is_passage:
            priorities = [other.priority for other in _ahead(plan, plans) if not other.is_passage]
            first = priorities[0]
            if first and first.reads_entity and all(p and p.source == first.source for p in priorities):
                plan.order, plan.rank = "ranked", first


def _ahead(plan: Plan, plans: Mapping[str, Plan]) -> list[Plan]:
    """Return those that an entity may pass or come to in one move."""
    found = [plans[name] for name in plan.targets]
    seen = set(found)
    for other in found:
        fresh = [plans[name] for name in other.targets if other.is_passage and plans[name] not in seen]
        seen.update(fresh)
        found += fresh
    return found


def find_cycle(plans: Mapping[str, Plan]) -> list[str]:
    try:
        TopologicalSorter(
            {name: [f for f in plan.feeders if f in plans] for name, plan in plans.items()}
        ).prepare()
    except CycleError as error:
        return list(error.args[1])
    return []
