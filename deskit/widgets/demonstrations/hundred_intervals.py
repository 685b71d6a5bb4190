"""A hundred confidence intervals round a mean that is known."""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from markupsafe import Markup

from deskit.analysis.output.intervals import Interval, as_level, interval_of
from deskit.kernel import frozen
from deskit.kernel.errors import ModelError, suggestion
from deskit.kernel.streams import SeededStream
from deskit.views.markup import bold, button, joined, tag
from deskit.views.static_output import as_image
from deskit.views.svg.intervals import hundred_intervals
from deskit.widgets.base.assets import styles
from deskit.widgets.base.controls import labelled, menu, slider
from deskit.widgets.base.panel import Message, Panel, slot

LOAD = 0.8
TRUE_MEAN = LOAD / (1 - LOAD)
"""The long-run mean wait in an M/M/1 queue whose services have mean 1. All the data share it."""
SIZES = (2, 3, 5, 10, 20, 50, 100, 200, 500, 1000)


def _settled_wait(stream: SeededStream) -> float:
    return stream.exponential(1 / (1 - LOAD)) if stream.random() < LOAD else 0.0


def _waits_in_one_run(stream: SeededStream, n: int) -> list[float]:
    """Lindley's recursion. The first wait is from the long-run distribution, so there is no start-up bias."""
    waits = [_settled_wait(stream)]
    while len(waits) < n:
        waits.append(max(0.0, waits[-1] + stream.exponential(1) - stream.exponential(1 / LOAD)))
    return waits


class Data(NamedTuple):
    words: str
    draw: Callable[[SeededStream, int], list[float]]


DATA = {
    "normal": Data(
        "Independent draws from a normal distribution.",
        lambda stream, n: [stream.normal(TRUE_MEAN, 2) for _ in range(n)],
    ),
    "separate runs": Data(
        f"One customer's wait from each of several runs of a queue at load {LOAD}: independent, but skewed.",
        lambda stream, n: [_settled_wait(stream) for _ in range(n)],
    ),
    "one run": Data(
        f"The waits of successive customers in one run of a queue at load {LOAD}.", _waits_in_one_run
    ),
}


class HundredIntervals(Panel):
    """A hundred experiments of `n` observations each, and how many of their intervals cover the true mean.

    The generated `data` are "normal", or a queue's waits from "separate runs" or from "one run". `level` is
    the intervals' confidence level, and `seed` chooses the random numbers.

    >>> print(repr(HundredIntervals(n=20, level=0.9)).splitlines()[-1])
    data: normal, observations: 20, level: 90%
    """

    _css = styles("demonstrations.css")

    def __init__(self, n: int = 10, level: float = 0.95, data: str = "normal", seed: int = 1) -> None:
        if frozen.whole(n, "n", least=2) > SIZES[-1]:
            raise ModelError(f"n may be at most {SIZES[-1]:,}.")
        if frozen.text(data, "data") not in DATA:
            raise ModelError(f"There are no data named {data}.{suggestion(data, DATA)}")
        self._choices = {
            "data": menu("data", list(DATA), data),
            "observations": slider(SIZES, n),
            "level": slider((0.5, 0.8, 0.9, 0.95, 0.99), as_level(level), ".0%"),
        }
        self._seed = frozen.whole(seed, "The seed")
        self._on_change()
        again = button("Another hundred", "again", cls="dk-main")
        controls = tag("div", *map(labelled, self._choices), again, cls="dk-sliders")
        super().__init__(
            "dk-demonstration dk-hundred", joined([controls, slot("words"), slot("plot")]), self._choices
        )

    def _on_change(self) -> None:
        self._draw_a_hundred(earlier=[])

    def _on_again(self, _message: Message) -> None:
        self._draw_a_hundred(self._counts)

    def _draw_a_hundred(self, earlier: list[int]) -> None:
        """`earlier` says how many intervals covered the mean in each hundred so far."""
        data, n, level = (control.value for control in self._choices.values())
        streams = (SeededStream.named(self._seed, len(earlier), str(place)) for place in range(100))
        self._intervals: list[Interval] = [
            interval_of(DATA[data].draw(stream, n), level) for stream in streams
        ]
        self._counts: list[int] = [*earlier, sum(TRUE_MEAN in found for found in self._intervals)]

    def _headline(self) -> str:
        return f"{self._counts[-1]} of these 100 intervals cover the true mean."

    def _slots(self) -> dict[str, Markup]:
        width = fmean(found.half_width for found in self._intervals)
        more = f" Their mean half-width is {width:.2f}."
        if len(self._counts) > 1:
            more += f" Of all {100 * len(self._counts):,} so far, {fmean(self._counts):.1f}% do."
        about = tag("p", DATA[self._choices["data"].value].words, cls="dk-quiet")
        return {
            "words": joined([tag("p", bold(self._headline()), more, role="status"), about]),
            # One scale throughout, so that a change in width can be seen.
            "plot": hundred_intervals(self._intervals, TRUE_MEAN, reach=6),
        }

    def _picture(self) -> Markup:
        slots = self._slots()
        return joined([slots["words"], as_image(slots["plot"])])

    def __repr__(self) -> str:
        settings = (f"{name}: {control.label}" for name, control in self._choices.items())
        return f"{self._headline()}\n{', '.join(settings)}"
