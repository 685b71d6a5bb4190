"""A generator's successive numbers, as points in a square or a cube."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, suggestion
from deskit.kernel.sources import GENERATORS, Congruential
from deskit.kernel.streams import SeededStream
from deskit.views.svg.random_numbers import pairs_plot, triples_plot
from deskit.widgets.base.controls import bounded_slider, menu
from deskit.widgets.demonstrations.picture_panel import PicturePanel

_COUNT = 2500
_NAMED: dict[str, Congruential | None] = {
    "toy": Congruential(37, 256, increment=1),
    "RANDU": Congruential(65539, 2**31),
    "sigma": GENERATORS["sigma"],
    "Mersenne Twister": None,
}


def numbers_and_period(rule: Congruential) -> tuple[list[float], int | None]:
    """The period is None if no state comes round again among these numbers."""
    z = 1 if rule.seed is None else rule.seed
    numbers, first_seen, period = [], {z: 0}, None
    for at in range(1, _COUNT + 1):
        z = (rule.multiplier * z + rule.increment) % rule.modulus
        period = period or at - first_seen.setdefault(z, at) or None
        numbers.append(z / rule.modulus)
    return numbers, period


class Lattice(PicturePanel):
    """Plot a generator's "pairs", or its "triples" in a cube that can be turned.

    `generator` is a Congruential, or "toy", "RANDU", "sigma" or "Mersenne Twister". `view` is "pairs" or
    "triples", and `turn` is the angle of the cube, from 0 to 180 degrees.

    >>> Lattice(Congruential(3, 7))
    z = (3 * z) % 7
    Its period is 6.
    ...
    """

    def __init__(self, generator: Congruential | str = "toy", view: str = "pairs", turn: float = 70) -> None:
        self._generators = dict(_NAMED)
        if isinstance(generator, Congruential):
            self._generators, generator = {"yours": generator, **_NAMED}, "yours"
        elif not isinstance(generator, str) or generator not in _NAMED:
            raise ModelError(
                f"{frozen.describe(generator)} is not a Congruential(multiplier, modulus), "
                f"or the name of a generator.{suggestion(generator, _NAMED)}"
            )
        super().__init__(
            {
                "generator": menu("generator", list(self._generators), generator),
                "view": menu("view", ["pairs", "triples"], view),
                "turn": bounded_slider("turn", list(map(float, range(181))), turn),
                "tilt": bounded_slider("tilt", range(91), 15),
            }
        )

    def _draw(self, values: Mapping[str, Any]) -> tuple[Markup, Sequence[str]]:
        if rule := self._generators[values["generator"]]:
            numbers, period = numbers_and_period(rule)
            plus = f" + {rule.increment}" if rule.increment else ""
            words = [
                f"`z = ({rule.multiplier} * z{plus}) % {rule.modulus}`",
                f"Its period is {period:,}."
                if period
                else f"It does not repeat within these {_COUNT:,} numbers.",
            ]
        else:
            stream = SeededStream("lattice")
            numbers = [stream.random() for _ in range(_COUNT)]
            words = ["The Mersenne Twister, which deskit uses unless it is told otherwise."]
        if values["view"] == "pairs":
            return pairs_plot(numbers), [
                *words,
                "Each point is two numbers in a row. Only triples can be turned.",
            ]
        picture = triples_plot(numbers, values["turn"], values["tilt"])
        return picture, [*words, "Each point is three numbers in a row. Turn the cube slowly."]
