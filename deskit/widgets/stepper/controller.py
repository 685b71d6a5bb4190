"""What each of the stepper's controls does, and the frame that is shown afterwards."""

from collections.abc import Callable
from typing import Any

from markupsafe import Markup

from deskit.analysis.equivalence.other_orders import endings, rivals
from deskit.kernel.errors import DeskitError, ModelError, located, suggestion
from deskit.kernel.stopping import StopRule
from deskit.language.declarations import parse_setting
from deskit.language.lists import with_each_list
from deskit.language.parsing import split_commas
from deskit.views.markup import bold, button, joined, tag
from deskit.views.numbers import counted, time_text
from deskit.views.svg.paths import path_plot
from deskit.views.tables import state as state_table
from deskit.views.tables.future import future_table, unsorted_table
from deskit.views.tables.ordering import why_next
from deskit.views.tables.ties import tie_table
from deskit.views.tables.trace import trace_table
from deskit.widgets.base.outcome import Outcome
from deskit.widgets.base.panel import Message
from deskit.widgets.base.typed import typed_number
from deskit.widgets.stepper import page
from deskit.widgets.stepper.prediction import MODES, Predictions
from deskit.widgets.stepper.session import Session


class Controller:
    """The stepper without the browser. An action named "x" is carried out by the method `on_x`."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.view = "graph"
        self.predictions = Predictions()
        self.unfolded = False
        self.followed = 0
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
        self.session.goto(max(0, self.session.engine.steps - 1))

    def on_reset(self, _message: Message) -> None:
        self.session.goto(0)

    def on_goto(self, message: Message) -> None:
        self.session.goto(int(message["key"]))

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
        words = {
            "until": f"Stopped at the last event up to time {target}.",
            "vertex": f"Stopped as {target} occurred.",
            "condition": f"Stopped as {target} is true.",
            "empty": f"The run ended before {unmet}: the future event list is empty.",
            "patience": "Not there yet, after a long run. Ask again to go on.",
        }.get(self.session.run_to(kind, target, hurried))
        self.remark = tag("p", words) if words else Markup()

    def on_view(self, message: Message) -> None:
        views = page.views_of(self.session)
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

    def on_follow(self, message: Message) -> None:
        self.followed = 0 if int(message["key"]) == self.followed else int(message["key"])

    def on_next_move(self, _message: Message) -> None:
        if not self.session.run_to_next_move(self.followed):
            self.remark = tag("p", "It has not moved.")

    def on_unfold(self, _message: Message) -> None:
        self.unfolded = not self.unfolded

    def on_define(self, message: Message) -> None:
        self.definition = self.session.scene.definition(message["key"], self.session.engine)

    def on_explore(self, _message: Message) -> None:
        if found := endings(self.session.engine):
            self.definition = tie_table(found)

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

    def on_settings(self, message: Message) -> None:
        old, changes = self.session, {}
        for field, typed in message.items():
            kind, _, name = field.partition(" ")
            if kind == "setting":
                with located(f"Setting {name}"):
                    changes[name] = parse_setting(typed)
        model, seed = old.model.with_settings(changes), typed_number(message["seed"], "The seed")
        with located("Watch"):
            watch = split_commas(message["watch"])
        if model == old.model and seed == old.engine.streams.seed:
            old.set_watch(watch)
        else:
            self.session = Session(model, seed, old.engine.streams.replication, watch)  # type: ignore[arg-type]
            self.remark = tag("p", "The run starts again, with the new settings.")
        self.view = "graph"

    def slots(self) -> dict[str, Markup]:
        session = self.session
        engine, scene, step = session.engine, session.scene, session.record
        if self._is_guessing_the_event:
            future, remark = unsorted_table(engine), ", not sorted"
        else:
            future, remark = future_table(engine, step, self.unfolded, self.marked), ""
        return {
            "status": page.status(time_text(engine.clock), engine.steps, engine.streams.seed),
            "stage": self._stage(),
            "explanation": scene.explanation(engine, step),
            "note": self._note(self.problem()),
            "pending": joined([counted(len(engine.future), "event"), remark]),
            "future": future,
            "state": scene.state(engine, step),
            "plot": path_plot(session.watch, session.paths.samples(), session.model.time_unit),
            "definition": page.sheet(self.definition, "definition"),
            "opened": page.sheet(self.opened_variable(), "opened"),
        }

    def flags(self) -> dict[str, Any]:
        """Return the state of the controls."""
        return {
            "step": self.session.engine.steps,
            "furthest": self.session.timeline.furthest,
            "over": not self.session.engine.future,
            "problem": bool(self.problem()),
            "view": self.view,
            "predict": self.predictions.mode,
        }

    @property
    def _is_guessing_the_event(self) -> bool:
        return self.predictions.mode == "event" and bool(self.session.engine.future)

    def problem(self) -> str:
        """The last move's failure, or else the invariants that are broken now."""
        if self.outcome.error:
            return self.outcome.error
        engine = self.session.engine
        try:
            return " ".join(map(engine.complaint, engine.broken_invariants()))
        except DeskitError as error:
            return str(error)

    def _stage(self) -> Markup:
        session = self.session
        if self.view == "trace":
            return trace_table(session.watch, session.trace.items(), hide_pending=self._is_guessing_the_event)
        if self.view == "settings":
            return page.settings_form(session)
        if self.view != "graph":
            return session.scene.other_view(self.view, session.engine, self.followed)
        return session.scene.picture(session.engine, session.record, followed=self.followed)

    def _note(self, problem: str) -> Markup:
        alert = self.outcome.alerts(problem)
        if self.predictions.mode and self.session.engine.future:
            return joined([alert, self.remark, self.predictions.prompt(self.session)])
        if self.followed:
            return joined([alert, self.remark, self.journey()])
        engine = self.session.engine
        explore = button("Try the other order", "explore", cls="dk-link") if len(rivals(engine)) > 1 else ""
        upcoming = "" if problem else tag("p", bold("Next: "), why_next(engine), " ", explore)
        return joined([alert, self.remark, upcoming])

    def journey(self) -> Markup:
        """Say where the followed entity is, if there is one."""
        if not self.followed:
            return Markup()
        links = [
            button("Next move", "next_move", cls="dk-link"),
            button("Stop following", "follow", self.followed, cls="dk-link"),
        ]
        where = self.session.scene.journey(self.session.engine, self.followed)
        return joined([tag("p", where), tag("p", joined(links, " · "))])

    def opened_variable(self) -> Markup:
        if not self._opened:
            return Markup()
        session, name = self.session, self._opened
        note = session.model.notes.get(name, "")
        return state_table.unfolded(
            name, with_each_list(session.engine.variables())[name], session.record, note
        )
