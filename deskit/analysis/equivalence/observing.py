"""What two runs are compared on, and where their values first differ.

Each thing that is compared is known by a label: an expression, the name of an array or a list,
"the tally wait", or one of an engine's own outputs, such as "the order of leaving".
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from math import isclose
from typing import Any, NamedTuple

from deskit.kernel.engine import Engine
from deskit.kernel.errors import SimulationError

# Two ways to write one formula can differ in the last digits, and those differences add up over a run.
TOLERANCE = 1e-9

TALLY = "the tally "
# Together these show any change in what was observed, and none depends on the order of the observations.
_FIGURES = ("count", "total", "least value", "greatest value", "standard deviation")


class Difference(NamedTuple):
    name: str
    left: Any
    right: Any


class Overlap(NamedTuple):
    """The labels of all that a user could see in two runs, sorted by whether it can be compared."""

    shared: tuple[str, ...]
    scratch: tuple[str, ...] = ()
    only_first: tuple[str, ...] = ()
    only_second: tuple[str, ...] = ()
    was_chosen: bool = False
    """Whether the user said what to compare, so that the rest was not looked for."""


def overlap(first: Engine, second: Engine) -> Overlap:
    ours, theirs = _labels(first), _labels(second)
    usages = first.usages(), second.usages()
    scratch = [name for name in ours | theirs if _is_scratch({usage.get(name) for usage in usages})]
    for name in scratch:
        ours.pop(name, None)
        theirs.pop(name, None)
    return Overlap(
        tuple(label for label in ours if label in theirs),
        tuple(scratch),
        tuple(label for label in ours if label not in theirs),
        tuple(label for label in theirs if label not in ours),
    )


def _labels(engine: Engine) -> dict[str, None]:
    # A tally with an index is compared as a part of its family.
    tallies = (TALLY + name for name in engine.tallies if "[" not in name)
    return dict.fromkeys([*engine.variables(), *engine.outputs(), *tallies])


def _is_scratch(usages: set[str | None]) -> bool:
    """A variable that one model builds up is never scratch, since the other may have lost it by mistake.

    A parameter of one may be carried by the other, because a `*` call can do without parameters.
    """
    if "accumulated" in usages:
        return False
    return "parameter" in usages or ("working" in usages and "carried" not in usages)


def watcher(engine: Engine, label: str) -> Callable[[], Any]:
    """Return a function that gives the present value of whatever has that label."""
    if label.startswith(TALLY) and label.removeprefix(TALLY).partition("[")[0] in engine.tallies:
        return lambda: _tally_figures(engine, label.removeprefix(TALLY))
    if output := engine.outputs().get(label):
        return output
    whole = engine.variables().get(label.strip())
    return whole.plain if hasattr(whole, "plain") else engine.observer(label)  # type: ignore[union-attr]


class _TallyFigures(dict[str, tuple[float, ...]]):
    """A tally and the members of its family, leaving out any with no observations."""

    def __str__(self) -> str:
        several = len(self) > 1
        parts = (
            f"{f'{name}: ' if several else ''}count {count}, total {total:.6g}, sd {spread:.4g}"
            for name, (count, total, _, _, spread) in self.items()
        )
        return "; ".join(parts) or "count 0"


def _tally_figures(engine: Engine, wanted: str) -> _TallyFigures:
    family = f"{wanted}["
    return _TallyFigures(
        (name, (tally.count, tally.total, tally.min, tally.max, tally.std if tally.count > 1 else 0.0))
        for name, tally in engine.tallies.items()
        if (name == wanted or name.startswith(family)) and tally.count
    )


def values_of(watchers: Iterable[Callable[[], Any]]) -> list[Any]:
    """Return what each watcher gives, or None for an expression that has no value just now."""
    values = []
    for value in watchers:
        try:
            values.append(value())
        except SimulationError:
            values.append(None)
    return values


def first_difference(label: str, left: Any, right: Any) -> Difference | None:
    """Return where two values differ, down to the element. Reals are equal within the tolerance."""
    if left == right:
        return None
    if isinstance(left, _TallyFigures) and isinstance(right, _TallyFigures):
        return next(filter(None, _differences_of_tallies(left, right)), None)
    is_sequence = isinstance(left, list | tuple) and isinstance(right, list | tuple)
    if is_sequence and len(left) == len(right):
        found = (
            first_difference(f"{label}[{at}]".replace("][", ", "), *pair)
            for at, pair in enumerate(zip(left, right, strict=True))
        )
        inner = next(filter(None, found), None)
        # A subscript suits a variable, and not a phrase such as "the order of leaving".
        return Difference(label, left, right) if inner and label.startswith("the ") else inner
    are_reals = {type(left), type(right)} in ({float}, {int, float})
    if are_reals and (
        isclose(left, right, rel_tol=TOLERANCE, abs_tol=TOLERANCE) or (left != left and right != right)
    ):
        return None
    return Difference(label, left, right)


def _differences_of_tallies(left: _TallyFigures, right: _TallyFigures) -> Iterator[Difference | None]:
    # Two tallies of different names are compared member by member.
    sides = [{name.partition("[")[2]: figures for name, figures in side.items()} for side in (left, right)]
    names = {name.partition("[")[2]: name for name in (*right, *left)}
    for index, name in names.items():
        for figure, *pair in zip(_FIGURES, *(side.get(index, (0,)) for side in sides), strict=False):
            yield first_difference(f"the {figure} of {TALLY}{name}", *pair)


def differences(engines: Sequence[Engine], labels: Sequence[Sequence[str]] = ()) -> list[Difference]:
    """Return all that differs between two runs as they now stand.

    `labels` has a list for each run. Without it, all that the two share is compared.
    """
    labels = labels or [overlap(*engines).shared] * 2
    values = [
        values_of([watcher(engine, label) for label in own])
        for engine, own in zip(engines, labels, strict=True)
    ]
    return list(filter(None, map(first_difference, labels[0], *values)))


def visible_state(engine: Engine) -> dict[str, Any]:
    """Return all that `equivalent` would compare of a run, by label."""
    return {label: watcher(engine, label)() for label in overlap(engine, engine).shared}
