"""Holding a SimPy program against a deskit model, on times that are scripted so that neither draws any."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from inspect import Parameter, signature
from math import inf
from textwrap import fill
from typing import Any, NamedTuple

from deskit.analysis.equivalence.lockstep import Contender, Runner, end_of_instant, next_time
from deskit.analysis.equivalence.observing import first_difference
from deskit.kernel import frozen, limits
from deskit.kernel.display import view
from deskit.kernel.engine import is_environment, start
from deskit.kernel.errors import ModelError, located, unknown_name
from deskit.kernel.sources import Script
from deskit.kernel.stopping import as_time
from deskit.language.model import BaseModel
from deskit.programs.history import USUAL_STEPS, History, recorded_run
from deskit.programs.playback import Playback
from deskit.programs.readings import reading

Observed = str | Sequence[str] | Mapping[str, str] | None


class Parting(NamedTuple):
    """The first instant that the program ends otherwise than the model, or in which it fails."""

    time: float
    variable: str
    values: tuple[Any, Any]
    """The model's, and the program's."""
    step: int
    """The program's step that is to blame, or its last before that time."""
    message: str


class Finding(NamedTuple):
    parting: Parting | None
    compared: dict[str, str]
    extent: str
    """How far the two were compared, in words."""
    is_whole: bool
    """False if the program's steps ran out before the time that was asked for, or before its own end."""


@dataclass(frozen=True, repr=False)
class ProgramVerdict:
    """What `equivalent` found for a SimPy program. It is true only if the outcome is "alike"."""

    _finding: Finding
    _stepper: Callable[[int], Any]

    @property
    def divergence(self) -> Parting | None:
        return self._finding.parting

    @property
    def outcome(self) -> str:
        return "different" if self.divergence else "alike"

    @property
    def compared(self) -> tuple[str, ...]:
        return tuple(a if a == b else f"{a} with {b}" for a, b in self._finding.compared.items())

    def __bool__(self) -> bool:
        return self.divergence is None

    def open(self) -> Any:
        """Return the stepper on the program, at the event where it goes wrong."""
        if self.divergence is None:
            raise ModelError("No difference was found, so there is nothing to open.")
        return self._stepper(self.divergence.step)

    def __repr__(self) -> str:
        found = self.divergence.message if self.divergence else "No difference was found on these times."
        last = (
            "To step through it, call .open() on this verdict." if self.divergence else self._finding.extent
        )
        paragraphs = f"{self.outcome.capitalize()}. {found}", f"Compared {', '.join(self.compared)}.", last
        return "\n".join(fill(paragraph, 105) for paragraph in paragraphs)


def against_program(
    model: BaseModel, program: Any, observe: Observed, until: float | None, is_program_first: bool
) -> ProgramVerdict:
    if isinstance(observe, Mapping) and is_program_first:
        observe = {ours: theirs for theirs, ours in observe.items()}
    given = inputs_of(model)
    env = program if is_environment(program) else program(**_wanted(program, given))
    if not is_environment(env):
        raise ModelError(
            f"The function must return its simpy.Environment, but it returned {frozen.describe(env)}."
        )
    end = inf if until is None else as_time(until, "until")
    most_steps = USUAL_STEPS if until is None else limits.STEPS_WITHOUT_STOP_RULE
    history, record = recorded_run(env, end_of_instant(end), most_steps)
    finding = compare_with_history(model, history, observe, end)
    return ProgramVerdict(finding, lambda step: view("Stepper")(env, at=step, _playback=Playback(record)))


def inputs_of(model: BaseModel) -> dict[str, Any]:
    """Return the model's settings and scripts by name, with arrays as lists."""
    start(model, None, 0)
    scripts = {name: source.values for name, source in model.streams.items() if isinstance(source, Script)}
    scripted = {name.partition("[")[0] for name in scripts}
    if drawn := [name for name in model.stream_names() if name.partition("[")[0] not in scripted]:
        raise ModelError(
            f"The model draws random numbers from the stream {drawn[0]}, which a SimPy program cannot share. "
            f"Script its times, as in model.with_streams({{{drawn[0]!r}: [3, 1, 4]}})."
        )
    return {name: _as_lists(value) for name, value in {**model.settings, **scripts}.items()}


def _as_lists(value: Any) -> Any:
    return list(map(_as_lists, value)) if isinstance(value, tuple) else value


def _wanted(function: Callable[..., Any], given: Mapping[str, Any]) -> dict[str, Any]:
    wanted = {}
    for name, parameter in signature(function).parameters.items():
        if parameter.kind is Parameter.VAR_KEYWORD:
            return dict(given)
        if name in given:
            wanted[name] = given[name]
        elif parameter.default is Parameter.empty and parameter.kind is not Parameter.VAR_POSITIONAL:
            sentence = f"The function takes {name}, but the model has no setting or script of that name."
            raise unknown_name(sentence, name, given)
    return wanted


def compare_with_history(model: BaseModel, history: History, observe: Observed, until: float) -> Finding:
    """Compare them at the end of every instant. A number that the program has not made yet counts as 0."""
    if history["was_run_before"]:
        raise ModelError(
            "The environment has already been run. Leave out env.run, and hand it over as it is."
        )
    rows, engine = history["rows"], start(model, None, 0)
    values: dict[str, float] = {label: 0 for row in rows for label in row["values"]}
    pairs = _pairs(observe, [name for name in engine.variables() if name in values])
    with located("In the model"):
        runner = Runner(Contender(model, list(pairs)), engine)
    last = len(rows) - 1
    failure = Parting(rows[last]["time"], "", (None, None), last, _failure(history))
    try:
        readings = [reading(text, values, values, lambda: time) for text in pairs.values()]
    except ModelError:
        if not history["has_failed"]:
            raise
        return Finding(failure, pairs, "", True)
    step, time = 0, min(0.0, rows[0]["time"])
    while time <= until and time < inf:
        end, first, before = end_of_instant(time), step, [read() for read in readings]
        if history["has_failed"] and failure.time <= end:
            return Finding(failure, pairs, "", True)
        if history["next_time"] <= end:
            return Finding(
                None, pairs, f"That was before time {time:.6g}, or {last:,} of SimPy's steps.", False
            )
        runner.run_through(end, limits.STEPS_WITHOUT_STOP_RULE)
        if runner.error and runner.error.kind == "stream ran out" and time > 0:
            return Finding(None, pairs, f"That was before time {time:.6g}, when a script ran out.", True)
        if runner.error:
            raise runner.error.reworded(f"The model fails. {runner.error}")
        blamed: dict[int, int] = {}
        while step <= last and rows[step]["time"] <= end:
            values.update(rows[step]["values"])
            now = [read() for read in readings]
            blamed.update((at, step) for at in range(len(now)) if step and now[at] != before[at])
            before, step = now, step + 1
        for at, (text, expected) in enumerate(zip(pairs.values(), runner.values(), strict=True)):
            if first_difference(text, expected, before[at]):
                parting = _parting(
                    history, time, text, (expected, before[at]), blamed.get(at), first, step - 1
                )
                return Finding(parting, pairs, "", True)
        time = min(next_time(engine), rows[step]["time"] if step <= last else history["next_time"])
    extent = "to the end of both runs" if time == inf else f"up to time {until:.6g}"
    return Finding(None, pairs, f"That was {extent}, in {last:,} of SimPy's steps.", True)


def _pairs(observe: Observed, shared: list[str]) -> dict[str, str]:
    if isinstance(observe, Mapping):
        pairs = dict(observe)
    else:
        pairs = {
            text: text for text in (shared if observe is None else frozen.texts(observe, "what is observed"))
        }
    if not pairs:
        raise ModelError(
            "There is nothing to compare. Pair the model's names with the program's, "
            "as in observe={'Q': 'len(till.queue)'}."
        )
    return pairs


def _failure(history: History) -> str:
    row = history["rows"][-1]
    return f"At time {row['time']:.6g}: {' '.join(row['mistakes'][-1:])}"


def _parting(
    history: History,
    time: float,
    text: str,
    values: tuple[Any, Any],
    blamed: int | None,
    first: int,
    last: int,
) -> Parting:
    rows, step = history["rows"], max(0, last if blamed is None else blamed)
    expected, given = (f"{value:.10g}" if isinstance(value, float) else value for value in values)
    event = f"step {step:,}, “{rows[step]['event']}”"
    if blamed is not None:
        cause = f"It was changed by {event}."
    elif not step:
        cause = "No event of the program has run by then."
    elif last >= first:
        cause = f"No event changed it at that time. The last was {event}."
    else:
        cause = f"The program has no event at that time. Its last was {event}, at {rows[step]['time']:.6g}."
    mistakes = [message for row in rows[: last + 1] for message in row["mistakes"]]
    found = f"At time {time:.6g}, {text} is {given} in the program, and should be {expected}."
    return Parting(time, text, values, step, " ".join([found, cause, *mistakes[:1]]))
