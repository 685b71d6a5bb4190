"""Telling the variables that hold a model's state from those that an event only works with."""

from deskit.kernel.abilities import Usage
from deskit.language.effects import any_of
from deskit.language.program import Program
from deskit.language.tree import Assign, Variable


def usages(program: Program) -> dict[str, Usage]:
    """Return how each name is used. One that is only ever assigned, or never mentioned, is left out."""
    events, stores = program.events.values(), [node for node in program.walk() if isinstance(node, Assign)]
    total, targets = any_of(event.effects for event in events), {id(store.target) for store in stores}
    scalars = {name for name, symbol in program.scope.symbols.items() if symbol.type in (int, float)}
    from_themselves = {
        store.target.symbol.name for store in stores if store.target in list(store.value.walk())
    }
    weakest_first: dict[Usage, set[str] | frozenset[str]] = {
        "working": {
            n.symbol.name for n in program.walk() if isinstance(n, Variable) and id(n) not in targets
        },
        "parameter": {parameter.target.symbol.name for event in events for parameter in event.parameters},
        "carried": total.reads | (total.changes - scalars),
        "accumulated": (total.bumps | (from_themselves & total.reads)) & scalars,
    }
    return {name: usage for usage, names in weakest_first.items() for name in names}
