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
from deskit.views.svg.intervals import hundred_intervals
from deskit.widgets.controls import slot
from deskit.widgets.dials import Dial, DialWidget
from deskit.widgets.panel import Message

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


class HundredIntervals(DialWidget):
    """A hundred experiments of `n` observations each, and how many of their intervals cover the true mean.

    The generated `data` are "normal", or a queue's waits from "separate runs" or from "one run".
    """

    def __init__(self, n: int = 10, level: float = 0.95, data: str = "normal", seed: int = 1) -> None:
        if frozen.whole(n, "n", least=2) > SIZES[-1]:
            raise ModelError(f"n may be at most {SIZES[-1]:,}.")
        if frozen.text(data, "data") not in DATA:
            raise ModelError(f"There are no data named {data}.{suggestion(data, DATA)}")
        self._dials = {
            "data": Dial("data", list(DATA), list(DATA).index(data), is_menu=True),
            "n": Dial.among("observations", SIZES, n),
            "level": Dial.among("level", (0.5, 0.8, 0.9, 0.95, 0.99), as_level(level), style=".0%"),
        }
        self._seed = frozen.whole(seed, "The seed")
        self._choice: tuple[object, ...] = ()
        self._counts: list[int] = []
        self._intervals: list[Interval] = []
        self._act({"action": "slide"})
        controls = (dial.control(name) for name, dial in self._dials.items())
        form = tag("form", *controls, button("Another hundred", "again", cls="dk-main"))
        self._open("dk-hundred", form, slot("words"), slot("problem"), slot("plot"))

    def _act(self, message: Message) -> None:
        data, n, level = choice = tuple(dial.value for dial in self._dials.values())
        if choice == self._choice and message["action"] != "again":
            return
        earlier = self._counts if choice == self._choice else []
        streams = (SeededStream.named(self._seed, len(earlier), str(place)) for place in range(100))
        self._intervals = [interval_of(DATA[data].draw(stream, n), level) for stream in streams]
        self._counts = [*earlier, sum(TRUE_MEAN in found for found in self._intervals)]
        self._choice, self._problem = choice, ""

    def _headline(self) -> str:
        return f"{self._counts[-1]} of these 100 intervals cover the true mean."

    def _slots(self) -> dict[str, Markup]:
        width = fmean(found.half_width for found in self._intervals)
        more = f" Their mean half-width is {width:.2f}."
        if len(self._counts) > 1:
            more += f" Of all {100 * len(self._counts):,} so far, {fmean(self._counts):.1f}% do."
        about = tag("p", DATA[self._dials["data"].value].words, cls="dk-quiet")
        return {
            "words": joined([tag("p", bold(self._headline()), more, role="status"), about]),
            # One scale throughout, so that a change in width can be seen.
            "plot": hundred_intervals(self._intervals, TRUE_MEAN, reach=6),
        }

    def _operate(self) -> None:
        self._turn_each_dial()
        self._handle({"action": "again"})

    def __repr__(self) -> str:
        return f"{self._headline()}\n" + ", ".join(f"{d.label}: {d.text}" for d in self._dials.values())
