"""Finding the slips that beginners make, which leave a model valid but not what was meant."""

import ast
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Literal, NamedTuple

from deskit.kernel.errors import shortened
from deskit.language.conversions import as_written
from deskit.language.scope import Symbol
from deskit.language.tree import Assign, Constant, Draw, Element, Expression, Node, Operation, Variable

# `Q = -1` and `Q=-1` are ways to write minus one, but `Q =- 1` and `Q =-1` are not.
_SIGN_AFTER_EQUALS = re.compile(r"\s*=(\+)|\s+=(-)|=(-)\s")


Stores = Mapping[Symbol, list[Expression]]
"""The values that each variable is assigned."""


class WrittenPart(NamedTuple):
    """A piece of a model: what it is for, its text as written, and its tree."""

    place: str
    role: Literal["time", "condition", "argument", "changes"]
    text: str
    node: Node


class Slip(NamedTuple):
    kind: str
    text: str
    place: str
    advice: str

    @property
    def message(self) -> str:
        return f"{self.place}: `{shortened(self.text)}` {self.advice}"


def slips_in(parts: Iterable[WrittenPart]) -> list[Slip]:
    parts, stores = list(parts), dict[Symbol, list[Expression]]()
    for node in (node for part in parts if part.role == "changes" for node in part.node.walk()):
        if isinstance(node, Assign):
            stores.setdefault(node.target.symbol, []).append(node.value)
    return [slip for part in parts for slip in _slips(part, stores)]


def _slips(part: WrittenPart, stores: Stores) -> Iterator[Slip]:
    place, role, text, node = part
    if role == "changes":
        yield from _swapped_signs(part)
        return
    value = as_written(node)
    if role == "time" and _is_a_test(value):
        advice = (
            "is a condition, but stands where a time goes, so the time is 1 when it is true and 0 when not."
        )
        cure = f" For a condition, write when={text!r}." if place.startswith("Edge") else ""
        yield Slip("condition as delay", text, place, advice + cure)
    elif (
        role == "condition"
        and isinstance(value, Draw)
        and value.type is float
        and value.variate != "discrete"
    ):
        advice = (
            "stands where a condition goes, and is always true. For a time write delay=, and for a chance"
        )
        yield Slip("delay as condition", text, place, f"{advice} compare it, as in `random() < 0.3`.")
    elif role != "condition" and isinstance(value, Constant) and _looks_drawn(value.value):
        advice = (
            "is one fixed number, the same every time. If Python drew it as the model was built, put the "
            'draw in quotes, as in "uniform(3, 8)". To keep it fixed, round it or make it a setting.'
        )
        yield Slip("drawn once", text, place, advice)
    elif role == "time":
        given = stores.get(value.symbol, []) if isinstance(value, Variable | Element) else []
        for source in [value, *given]:
            if power := _mistaken_power(source, stores):
                mean = power.operands[0].source
                advice = f"is e to that power, and not random. For a random time, write exponential({mean})."
                yield Slip("exp for exponential", power.source, place, advice)


def _swapped_signs(part: WrittenPart) -> Iterator[Slip]:
    if "=+" not in part.text and "=-" not in part.text:
        return
    for node in part.node.walk():
        if isinstance(node, Assign) and isinstance(node.syntax, ast.Assign):
            whole, target = (
                ast.get_source_segment(part.text, n) or "" for n in (node.syntax, node.syntax.targets[0])
            )
            if found := _SIGN_AFTER_EQUALS.match(whole, len(target)):
                sign, amount = found[found.lastindex or 0], whole[found.end() :].strip()
                advice = (
                    f"sets {target} to {sign}{amount}. To {'add' if sign == '+' else 'subtract'}, write "
                    f"`{target} {sign}= {amount}`. To set it, write `{target} = {sign}{amount}`."
                )
                yield Slip("sign after =", whole, part.place, advice)


def _is_a_test(node: Node) -> bool:
    match as_written(node):
        case Operation("and" | "or", operands):
            return _is_a_test(operands[-1]) or _is_a_test(operands[0])
    return getattr(as_written(node), "type", None) is bool


def _looks_drawn(number: float) -> bool:
    """Return whether it has all of a double's digits, and is no simple fraction, root or the like."""
    if not isinstance(number, float) or not 1e-9 < number < 1e9 or float(f"{number:.12g}") == number:
        return False
    origins = [
        number,
        number**2,
        number / math.pi,
        math.log(number),
        *([math.exp(number)] if number < 9 else []),
    ]
    return not any(math.isclose(Fraction(x).limit_denominator(20_000), x, rel_tol=1e-14) for x in origins)


def _mistaken_power(time: Node, stores: Stores) -> Operation | None:
    """Return a call of exp, in a time that draws nothing, whose argument looks like a mean."""
    nodes = list(time.walk())
    powers = [node for node in nodes if isinstance(node, Operation) and node.name == "exp"]
    if not powers or _draws(time):
        return None

    def is_a_mean(node: Node) -> bool:
        match node:
            case Operation("*" | "/", operands):
                return all(map(is_a_mean, operands))
            case Variable() | Element():
                role = node.symbol.role
                is_steady_real = (
                    role != "clock"
                    and node.type is float
                    and not any(map(_draws, stores.get(node.symbol, [])))
                )
                return role in ("setting", "data") or is_steady_real
        return isinstance(node, Constant)

    return next((power for power in powers if is_a_mean(power.operands[0])), None)


def _draws(node: Node) -> bool:
    return any(isinstance(part, Draw) for part in node.walk())
