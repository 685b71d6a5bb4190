"""What the stepper's controls do for every kind of model."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from markupsafe import Markup

from deskit.kernel.errors import ModelError, suggestion
from deskit.kernel.stopping import StopRule
from deskit.views.markup import bold, button, joined, tag
from deskit.views.numbers import counted
from deskit.views.tables.future import ROWS_IN_VIEW, future_table, unsorted_table
from deskit.views.tables.trace import trace_table
from deskit.widgets.base.outcome import Outcome
from deskit.widgets.base.panel import Message
from deskit.widgets.base.typed import typed_number
from deskit.widgets.stepper.prediction import MODES, Predictions
from deskit.widgets.stepper.session import BaseSession

Run = TypeVar("Run", bound=BaseSession)


class BaseController(ABC, Generic[Run]):
    """The stepper without the browser. An action named "x" is carried out by the method `on_x`."""

    def __init__(self, session: Run) -> None:
        self.session = session
        self.view = "graph"
        self.predictions = Predictions()
        self.unfolded = False
        self._opened = self._chased = ""
        self._return_to: int | None = None
        self._forget_remarks()

    def _forget_remarks(self) -> None:
        self.outcome, self.remark, self.definition = Outcome(), Markup(), Markup()
        self.marked: int | None = None
        self._chasing = ""

    def handle(self, message: Message) -> None:
        self.perform(lambda: getattr(self, f"on_{message['action']}")(message), message["action"])

    def perform(self, move: Callable[[], object], action: str = "") -> None:
        """Make a move. A failure of the model is kept, to be shown beside the step. A bug is raised."""
        self._chased = self._chasing
        self._forget_remarks()
        if not action.startswith("why"):
            self._return_to = None
        self.outcome.attempt(move)
        if bug := self.outcome.bug:
            self._forget_remarks()
            raise bug

    def on_step(self, _message: Message) -> None:
        self.session.step()

    def on_play(self, message: Message) -> None:
        self.session.advance(StopRule(steps=self.session.engine.steps + int(message["key"])), hurried=True)

    def on_back(self, _message: Message) -> None:
        self.session.goto(max(self.session.first, self.session.engine.steps - 1))

    def on_reset(self, _message: Message) -> None:
        self.session.goto(self.session.first)

    def on_goto(self, message: Message) -> None:
        self.session.goto(max(self.session.first, int(message["key"])))

    def on_instant(self, _message: Message) -> None:
        if self.session.next_instant(hurried=True) == "patience":
            self.outcome.error = (
                "The clock has not moved on. Step from here, to see which events keep scheduling each other."
            )

    def on_run_to(self, message: Message) -> None:
        kind = message["kind"]
        target = typed_number(message[kind], "The time") if kind == "time" else message[kind]
        self.run_to(kind, target, hurried=True)

    def run_to(self, kind: str, target: Any, hurried: bool = False) -> None:
        unmet = {"time": f"time {target}", "vertex": f"{target} occurred"}.get(kind, f"{target} was true")
        stopped = self.session.run_to(kind, target, hurried)
        why = "" if self.session.engine.future else ": the future event list is empty"
        words = {
            "until": f"Stopped at the last event up to time {target}.",
            "vertex": f"Stopped as {target} occurred.",
            "condition": f"Stopped as {target} is true.",
            "empty": f"The run ended before {unmet}{why}.",
            "mistake": f"Stopped at a mistake, before {unmet}.",
            "patience": "Not there yet, after a long run. Ask again to go on.",
        }.get(stopped)
        self.remark = tag("p", words) if words else Markup()

    def on_view(self, message: Message) -> None:
        views = self.views()
        if message["key"] not in views:
            raise ModelError(f"There is no view called {message['key']}.{suggestion(message['key'], views)}")
        self.view, self._opened = message["key"], ""

    def on_predict(self, message: Message) -> None:
        if message["key"] not in MODES:
            raise ModelError("predict must be 'event', 'value' or False.")
        self.predictions.mode = message["key"]

    def on_guess_event(self, message: Message) -> None:
        self.remark = self.predictions.guess_event(self.session, int(message["key"]))

    def on_guess_value(self, message: Message) -> None:
        self.remark = self.predictions.guess_value(self.session, message["subject"], message["guess"])

    def on_unfold(self, _message: Message) -> None:
        self.unfolded = not self.unfolded

    def on_open(self, message: Message) -> None:
        self._opened = message["key"]

    def on_close(self, message: Message) -> None:
        if message.get("key") != "definition":
            self._opened = ""

    def on_why_event(self, message: Message) -> None:
        step, self.marked = map(int, message["key"].split())
        cause = f"Step {step:,} scheduled it." if step else "It starts the run, so no event scheduled it."
        self._visit(step, f"{cause} It is marked in the list.")

    def on_why_value(self, message: Message) -> None:
        label, now = message["key"], self.session.engine.steps
        # A second click on the same variable goes on to the change before.
        step = self.session.last_change(label, now - 1 if self._chased == label else now)
        self._chasing = label
        if step:
            self._visit(step, f"Step {step:,} changed {label}. Click it again for the change before.")
        else:
            self._visit(now, f"No {'earlier ' if self._chased == label else ''}step has changed {label}.")

    def _visit(self, step: int, why: str) -> None:
        origin = self.session.engine.steps if self._return_to is None else self._return_to
        self._return_to = origin
        self.session.goto(step)
        link = button(f"Return to {origin:,}", "goto", origin, cls="dk-link") if origin != step else ""
        self.remark = tag("p", bold("Why? "), why, " ", link)

    def flags(self) -> dict[str, Any]:
        """Return the state of the controls."""
        return {
            "step": self.session.engine.steps,
            "furthest": self.session.timeline.furthest,
            "over": self.session.is_over,
            "problem": bool(self.problem()),
            "view": self.view,
            "predict": self.predictions.mode,
        }

    @property
    def _is_guessing_the_event(self) -> bool:
        return self.predictions.mode == "event" and not self.session.is_over

    def problem(self) -> str:
        """Return what is wrong now, which stops Play."""
        return self.outcome.error

    def _future_slots(self, room: int = ROWS_IN_VIEW) -> dict[str, Markup]:
        engine = self.session.engine
        if self._is_guessing_the_event:
            future, remark = unsorted_table(engine), ", not sorted"
        else:
            future, remark = future_table(engine, self.session.record, self.unfolded, self.marked, room), ""
        return {"pending": joined([counted(len(engine.future), "event"), remark]), "future": future}

    def _trace(self) -> Markup:
        session = self.session
        return trace_table(session.watch, session.trace.items(), hide_pending=self._is_guessing_the_event)

    def _note(self, problem: str) -> Markup:
        alert = self.outcome.alerts(problem)
        if self.predictions.mode and not self.session.is_over:
            # The prompt keeps its place among the elements, and so its box keeps the focus.
            return joined([tag("div", alert, self.remark), self.predictions.prompt(self.session)])
        return joined([alert, self.remark, self._outlook(problem)])

    @abstractmethod
    def _outlook(self, problem: str) -> Markup:
        """Say what comes next."""

    @abstractmethod
    def views(self) -> dict[str, str]:
        """Return the titles of the tabs, by view."""

    @abstractmethod
    def page(self) -> Markup: ...

    @abstractmethod
    def slots(self) -> dict[str, Markup]: ...

    @abstractmethod
    def picture(self) -> Markup:
        """Return the HTML that a reader sees when there is no kernel."""

    @abstractmethod
    def summary(self) -> str: ...
