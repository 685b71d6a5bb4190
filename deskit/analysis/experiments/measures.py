"""What is measured in each replication. Workers import this, so it loads nothing heavy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from deskit.analysis.runs.result import Result
from deskit.analysis.runs.running import run
from deskit.kernel import frozen
from deskit.kernel.engine import start
from deskit.kernel.errors import ModelError, suggestion
from deskit.language.model import BaseModel

Names = str | Sequence[str] | None
Functions = Mapping[str, Callable[[Result], float]] | None

STOP_RULES = ("steps", "vertex", "occurrence", "condition")


@dataclass(frozen=True)
class Measures:
    """How long each run is, and the figures that are taken from it."""

    watch: tuple[str, ...]
    final: tuple[str, ...]
    tally: tuple[str, ...]
    functions: Mapping[str, Callable[[Result], float]]
    options: Mapping[str, Any]
    """Further arguments for `run`."""

    @classmethod
    def of(
        cls,
        model: BaseModel,
        until: float | None = None,
        seed: int | None = None,
        watch: Names = None,
        *,
        final: Names = None,
        tally: Names = None,
        measure: Functions = None,
        warmup: float = 0.0,
        **stop: Any,
    ) -> "Measures":
        """With nothing asked for, the measures are the model's own watched expressions and tallies."""
        for name in stop:
            if name not in STOP_RULES:
                known = (
                    *STOP_RULES,
                    "until",
                    "seed",
                    "watch",
                    "final",
                    "tally",
                    "measure",
                    "warmup",
                    "workers",
                )
                setting = name in getattr(model, "settings", ())
                hint = f" Use model.with_settings({name}=...)." if setting else suggestion(name, known)
                raise ModelError(f"There is no option named {name}.{hint}")
        engine = start(model, seed, 0)
        if watch is None and final is None and tally is None and measure is None:
            watch = model.watch or model.usual_watch()
            tally = [name for name in model.usual_tallies(engine.tallies) if name not in watch]
        measures = cls(
            _names(watch, "the expressions to watch"),
            _names(final, "the final values"),
            _names(tally, "the tallies"),
            frozen.mapping(measure, "measure"),
            {"until": until, "seed": engine.streams.seed, "warmup": warmup, **stop},
        )
        measures.check(model)
        return measures

    def check(self, model: BaseModel) -> None:
        """Refuse a mistake now, and not in a worker."""
        engine = start(model, self.options["seed"], 0)
        for name in self.tally:
            if name not in engine.tallies:
                raise ModelError(f"No tally is named {name}.{suggestion(name, engine.tallies)}")
        for text in self.watch:
            if text in engine.tallies and text not in engine.variables():
                raise ModelError(f"{text} is a tally, which has no time average. Ask for tally={text!r}.")
        for text in (*self.watch, *self.final):
            engine.observer(text)
        for name, function in self.functions.items():
            if not callable(function):
                raise ModelError(f"The measure {name} must be a function that takes the result of a run.")
        columns = ["replication", *self.columns]
        if not self.columns:
            raise ModelError("There is nothing to measure. Give watch=, final=, tally= or measure=.")
        for name in columns:
            if columns.count(name) > 1:
                raise ModelError(f"Two columns would be named {name}. Use measure= to name one of them.")

    @property
    def columns(self) -> list[str]:
        return [*self.watch, *(f"final {text}" for text in self.final), *self.tally, *self.functions]

    def run(self, model: BaseModel, replication: int) -> Result:
        return run(model, replication=replication, watch=(*self.watch, *self.final), **self.options)

    def taken_from(self, result: Result) -> tuple[float, ...]:
        return (
            *(result.time_average(text) for text in self.watch),
            *(result.statistics(text).final for text in self.final),
            *(result.tally(name).mean for name in self.tally),
            *(_as_figure(name, function(result)) for name, function in self.functions.items()),
        )


def _names(names: Names, what: str) -> tuple[str, ...]:
    return () if names is None else tuple(dict.fromkeys(frozen.texts(names, what)))


def _as_figure(name: str, value: Any) -> float:
    value = value.item() if getattr(value, "shape", None) == () else value
    if not isinstance(value, Real):
        raise ModelError(f"The measure {name} must give one number, but it gave {frozen.describe(value)}.")
    return value if isinstance(value, int) else float(value)
