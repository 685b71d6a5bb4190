"""Checking each component against the line's settings, and translating its expressions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import partial
from math import fsum, inf
from typing import Any

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located
from deskit.language import tree
from deskit.language.built_ins import Use
from deskit.language.conversions import plain
from deskit.language.declarations import declare, evaluate
from deskit.language.expressions import Checker
from deskit.language.model import Expression
from deskit.language.parsing import parse_expression
from deskit.language.python import Printer
from deskit.language.statements import ChangeChecker
from deskit.language.workspace import Workspace
from deskit.lines.components import (
    FIRST_OPEN,
    ROUND_ROBIN,
    Arrivals,
    Bag,
    Component,
    Entry,
    Path,
    Process,
    Queue,
)
from tests.lines.earlier.timetables import Counted, Listed, Stepped

_SPLITS = (
    f"A split is {FIRST_OPEN!r}, {ROUND_ROBIN!r}, a list of probabilities such as [0.5, 0.5] for a random "
    "choice, or an expression that gives a position in to=."
)


class Formula:
    """A component's expression, or its block of changes, checked and compiled."""

    def __init__(self, source: Expression, checked: tree.Expression | tree.Block) -> None:
        self.source, printer = str(source), Printer()
        self._is_block = isinstance(checked, tuple)
        if isinstance(checked, tuple):
            printer.block(checked)
            self.tree: tree.Node = tree.Group(checked)
            self._code = printer.compiled("<line>")
        else:
            self.tree, self._code = checked, printer.function_of(checked)
        roles = {symbol.role for symbol in self.tree.symbols()}
        self.needs_entity = self._is_block or not roles.isdisjoint(("attribute", "label"))
        self.reads_line = "figure" in roles

    def bound_to(self, names: dict[str, Any]) -> Callable[[], Any]:
        return partial(exec, self._code, names) if self._is_block else eval(self._code, names)


@dataclass
class Plan:
    """A component, with its numbers worked out."""

    component: Component
    targets: tuple[str, ...]
    python: str
    """What translated code calls its station."""
    capacity: float = inf
    order: str = "any"
    """Who may leave: "any" that is ready, or only the front of a "fifo", "lifo" or "ranked" line."""
    time: Formula | None = None
    rank: Formula | None = None
    changes: Formula | None = None
    choice: Formula | None = None
    shares: tuple[float, ...] = ()
    timetable: Listed | Counted | Stepped | None = None
    gaps: Formula | None = None
    rate: Formula | None = None
    peak: float = 0.0
    limit: float = inf
    until: float = inf
    feeders: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.arrive, self.done = f"{self.component.name}.arrive", f"{self.component.name}.done"

    def formulas(self) -> list[Formula]:
        return list(filter(None, (self.time, self.rank, self.changes, self.choice, self.gaps, self.rate)))

    @property
    def is_passage(self) -> bool:
        """Whether entities go straight through, never stopping in it."""
        return self.capacity == 0 and isinstance(self.component, Entry | Queue)


class Planner:
    def __init__(self, settings: Mapping[str, Any], attributes: Mapping[str, float]) -> None:
        self._settings = settings
        self.scope = declare(settings, {}, {})
        self._constants = Workspace(self.scope)
        self._only_settings = declare(settings, {}, {})
        with located("Every entity has a number, and the time when it was born"):
            self.scope.declare("number", "label", int, 0)
            self.scope.declare("born", "label", float, 0.0)
        for name, value in attributes.items():
            with located(f"Attribute {name}"):
                self.scope.declare(name, "attribute", type(value), value)

    def fill(self, plan: Plan) -> None:
        """Call this once every component's figures are in the scope."""
        self._name = (component := plan.component).name
        match component:
            case Arrivals():
                self._arrivals(plan, component)
            case Entry():
                plan.capacity = 0
            case Queue():
                plan.capacity, plan.order = self._size(component.capacity, "capacity"), component.order
                plan.time = None if component.transit == 0 else self._formula(component.transit)
                plan.rank = None if component.rank is None else self._formula(component.rank)
                if plan.capacity == 0 and plan.time and not self._is_zero(component.transit):
                    raise ModelError("with a capacity of 0 it cannot hold an entity for a transit time.")
            case Process():
                plan.capacity, plan.time = (
                    self._size(component.places, "places"),
                    self._formula(component.time),
                )
                plan.order, plan.changes = (
                    "fifo" if component.stacked else "any",
                    self._changes(component.changes),
                )
            case Path() | Bag():
                plan.capacity, plan.time = (
                    self._size(component.capacity, "capacity"),
                    self._formula(component.time),
                )
                plan.order = "fifo" if isinstance(component, Path) else "any"
        self._split(plan)

    def _split(self, plan: Plan) -> None:
        split, count = plan.component.split, len(plan.targets)
        if isinstance(split, tuple):
            plan.shares = tuple(map(self._constant, split))
            if len(split) != count or min(plan.shares) < 0 or not abs(fsum(plan.shares) - 1) <= 1e-6:
                raise ModelError(
                    f"the split needs {count} probabilities, one for each name in to=, which are not "
                    f"negative and add up to 1. It has {list(plan.shares)}."
                )
            self.scope.streams[f"{self._name}.split"] = None
        elif split not in (FIRST_OPEN, ROUND_ROBIN):
            try:
                checker = Checker(self.scope, Use.EDGE, self._name, has_entity=True)
                position = checker.integer(parse_expression(str(split)), "a position in to=")
            except ModelError as error:
                near = get_close_matches(str(split), (FIRST_OPEN, ROUND_ROBIN), n=1)
                hint = f"Did you mean {near[0]}?" if near else _SPLITS
                raise error.reworded(f"in the split, {error} {hint}") from None
            plan.choice = Formula(split, position)

    def _arrivals(self, plan: Plan, source: Arrivals) -> None:
        plan.limit, plan.until = self._size(source.limit, "limit"), self._amount(source.until, "until", inf)
        plan.changes = self._changes(source.changes)
        has_blocks = source.counts is not None or self._is_array(source.rate)
        if has_blocks != (source.block is not None):
            raise ModelError("block=, the length of a block, goes with counts= or with a list of rates.")
        if source.spacing != "even" and source.counts is None:
            raise ModelError("spacing= goes with counts=.")
        if source.peak is not None and (source.rate is None or has_blocks):
            raise ModelError("peak= goes with a rate that is an expression.")
        block = 1.0 if source.block is None else self._amount(source.block, "the block")
        if block == 0:
            raise ModelError("the block must be longer than 0.")
        if source.gaps is not None:
            plan.gaps = self._formula(source.gaps, has_entity=False)
        elif source.times is not None:
            plan.timetable = Listed([self._amount(time, "a time") for time in self._array(source.times)])
        elif source.counts is not None:
            counts = [frozen.whole(self._constant(count), "a count") for count in self._array(source.counts)]
            plan.timetable = Counted(counts, block, source.spacing == "random")
        elif has_blocks:
            plan.timetable = Stepped(
                [self._amount(rate, "a rate") for rate in self._array(source.rate)], block
            )
        else:
            self._varying_rate(plan, str(source.rate), source.peak)
        if source.rate is not None or source.spacing == "random":
            self.scope.streams[self._name] = None

    def _varying_rate(self, plan: Plan, rate: str, peak: Expression | None) -> None:
        with located("a rate can use only the settings and the clock"):
            checked = Checker(self._only_settings, Use.OBSERVATION).text(rate)
        if peak is None and "clock" in checked.effects.reads:
            raise ModelError("a rate that varies needs peak=, the most that it ever reaches.")
        plan.rate = self._formula(rate, has_entity=False)
        plan.peak = self._amount(rate if peak is None else peak, "the peak rate")

    def _formula(self, text: Expression, has_entity: bool = True) -> Formula:
        return Formula(text, plain(Checker(self.scope, Use.EDGE, self._name, has_entity).text(text)))

    def _changes(self, text: str) -> Formula | None:
        block = ChangeChecker(self.scope, self._name, has_entity=True).changes(text)
        return Formula(text, block) if block else None

    def _constant(self, value: Expression) -> Any:
        return evaluate(parse_expression(value), self._constants) if isinstance(value, str) else value

    def _is_zero(self, value: Expression) -> bool:
        return self._settings.get(str(value)) == 0 or value in ("0", "0.0")

    def _size(self, value: Expression, what: str) -> float:
        size = self._constant(value)
        if size != inf and (size < 0 or size != int(size)):
            raise ModelError(f"the {what} must be a whole number, 0 or more, but it is {size:g}.")
        return inf if size == inf else int(size)

    def _amount(self, value: Expression, what: str, allowed: float = 0) -> float:
        amount = self._constant(value)
        if not (0 <= amount < inf or amount == allowed):
            raise ModelError(f"{what} must be finite and not negative, but it is {amount:g}.")
        return float(amount)

    def _is_array(self, value: object) -> bool:
        return isinstance(self._settings.get(value) if isinstance(value, str) else value, tuple)

    def _array(self, value: Any) -> tuple[Expression, ...]:
        numbers = self._settings.get(value) if isinstance(value, str) else value
        if not isinstance(numbers, tuple) or any(isinstance(item, tuple) for item in numbers):
            raise ModelError(f"{frozen.describe(value)} must be a list of numbers, or a setting that is one.")
        return numbers
