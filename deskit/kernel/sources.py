"""What a model can put in place of a stream's usual random numbers."""

from dataclasses import dataclass, fields
from typing import Any

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, located, suggestion

ENDINGS = ("error", "never", "repeat")


@dataclass(frozen=True)
class Script:
    """Finished variates, handed out in order.

    `then` says what a draw past the end does: "error", "never" (a delay
    schedules nothing) or "repeat".
    """

    values: tuple[float, ...]
    then: str = "error"

    def __post_init__(self) -> None:
        values = tuple(map(frozen.number, frozen.sequence(self.values, "a script's values")))
        object.__setattr__(self, "values", values)
        if self.then not in ENDINGS:
            raise ModelError(f"a script cannot end with then={self.then!r}.{suggestion(self.then, ENDINGS)}")
        if self.then == "repeat" and not values:
            raise ModelError("an empty script has nothing to repeat.")

    def __repr__(self) -> str:
        ending = "" if self.then == "error" else f", then={self.then!r}"
        return f"Script({list(self.values)}{ending})"


@dataclass(frozen=True)
class Congruential:
    """The generator z = (multiplier * z + increment) mod modulus, with U = z / modulus.

    It starts from its own `seed` if it has one, and otherwise from the run's.
    """

    multiplier: int
    modulus: int
    increment: int = 0
    seed: int | None = None

    def __post_init__(self) -> None:
        for name, least in (("multiplier", 1), ("modulus", 2), ("increment", 0), ("seed", 0)):
            if name != "seed" or self.seed is not None:
                value = frozen.whole(getattr(self, name), f"a generator's {name}", least)
                object.__setattr__(self, name, value)
        if not max(self.multiplier, self.increment) < self.modulus <= 2**64:
            raise ModelError("a generator's modulus must exceed its multiplier and increment, up to 2**64.")
        if self.seed is not None:
            self.check_seed(self.seed)

    def check_seed(self, seed: int) -> None:
        least = 0 if self.increment else 1
        if not least <= seed < self.modulus:
            raise ModelError(
                f"this generator cannot use the seed {seed}: give one from {least} to {self.modulus - 1}."
            )

    def jump(self, z: int, draws: int) -> int:
        """The state after that many draws, without making them."""
        a, c, m = self.multiplier, self.increment, self.modulus
        series = draws if a == 1 else (pow(a, draws, m * (a - 1)) - 1) // (a - 1)
        return (pow(a, draws, m) * z + c * series) % m


GENERATORS = {
    "sigma": Congruential(16807, 2**31 - 1),
    "law": Congruential(630360016, 2**31 - 1),
}

Generator = Congruential | str
Source = Script | Generator


def as_generator(value: object) -> Generator:
    if isinstance(value, dict):
        return frozen.build(Congruential, value)
    if isinstance(value, Congruential) or (isinstance(value, str) and value in GENERATORS):
        return value
    raise ModelError(
        f"{frozen.describe(value)} is no generator. Give 'sigma', 'law' or Congruential(multiplier, modulus)."
    )


def as_source(name: str, value: Any) -> Source:
    """A stream's source, from any of the ways to write one."""
    with located(f"Stream {name}"):
        if isinstance(value, Script):
            return value
        if isinstance(value, dict) and ("values" in value or "then" in value):
            return frozen.build(Script, value)
        return Script(value) if frozen.is_sequence(value) else as_generator(value)


def as_table(source: Source) -> Any:
    """The source as plain data, which `as_source` reads back."""
    if isinstance(source, str):
        return source
    values = {field.name: getattr(source, field.name) for field in fields(source)}
    return {name: value for name, value in values.items() if value is not None}
