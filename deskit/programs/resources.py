"""Following a program's resources, containers and stores."""

from collections.abc import Callable, Iterable
from itertools import islice

from simpy import Environment

from deskit.programs import internals
from deskit.programs.internals import AnyResource
from deskit.programs.naming import ByIdentity, Namespace, reachable
from deskit.programs.record import Record
from deskit.programs.wording import Wording

# A program may change a resource's lists by hand, which only a look at every step would see.
_MOST_ALWAYS_LOOKED_AT = 50
_OBJECTS_SEARCHED, _MANY = 5000, 200


class Resources:
    def __init__(self, env: Environment, record: Record, wording: Wording) -> None:
        self._env, self._record, self._wording = env, record, wording
        self._sizes: ByIdentity[tuple[object, ...]] = ByIdentity()
        self._labels: dict[str, tuple[str, ...]] = {}
        """The labels of each resource's figures, by its name."""

    def alive(self) -> list[AnyResource]:
        return self._sizes.alive()

    def look(self, touched: Iterable[AnyResource], groups: Callable[[], list[list[Namespace]]]) -> None:
        """Record those that have changed. `groups` gives the namespaces in which to find a new one's name."""
        record, sizes = self._record, self._sizes
        changed = {id(r): r for r in touched if internals.environment_of(r) is self._env}
        if new := {key: resource for key, resource in changed.items() if not sizes.get(resource)}:
            changed = {**self._name(new, groups()), **changed}
        if len(sizes) <= _MOST_ALWAYS_LOOKED_AT:
            changed.update((id(r), r) for r in self.alive() if internals.sizes(r) != sizes.get(r))
        for resource in changed.values():
            name, (state, figures) = self._wording.name(resource), self._wording.resource(resource)
            sizes[resource], self._labels[name] = internals.sizes(resource), tuple(figures)
            record.resources.setdefault(name, self._labels[name][0])
            record.set("resources", name, state)
            for label, figure in figures.items():
                record.set("values", label, figure)
        if len(sizes) < len(self._labels):
            for name in self._labels.keys() - set(map(self._wording.name, self.alive())):
                record.set("resources", name, None)
                for label in self._labels.pop(name):
                    record.set("values", label, None)

    def _name(self, new: dict[int, AnyResource], groups: list[list[Namespace]]) -> dict[int, AnyResource]:
        """Name them, and return them in the order of the variables that hold them."""
        # Where each entity makes a resource of its own, a wide search for every one would be slow.
        if len(self._record.resources) > _MANY:
            found = reachable(groups[-1], most=_MANY)
        else:
            found = reachable(*groups, most=_OBJECTS_SEARCHED)
        paths = dict(islice(((id(value), path) for path, value in found if id(value) in new), len(new)))
        ordered = {key: new[key] for key in (*paths, *new)}
        for key, resource in ordered.items():
            self._wording.name_resource(resource, paths.get(key))
        return ordered
