"""What each of the stepper's controls does, and the frame that is shown afterwards."""

from collections.abc import Callable, Mapping
from typing import Any

from markupsafe import Markup

from deskit.analysis.equivalence.other_orders import endings, rivals
from deskit.kernel.errors import DeskitError, ModelError, located, suggestion, warnings_to
from deskit.kernel.stopping import StopRule
from deskit.language.declarations import parse_setting
from deskit.language.parsing import split_commas
from deskit.views.markup import bold, button, joined, tag
from deskit.views.numbers import counted, time_text
from deskit.views.svg.paths import path_plot
from deskit.views.tables import state as state_table
from deskit.views.tables.future import future_table, unsorted_table
from deskit.views.tables.ordering import why_next
from deskit.views.tables.ties import tie_table
from deskit.views.tables.trace import trace_table
from deskit.widgets import controls
from deskit.widgets.prediction import MODES, Predictions
from deskit.widgets.session import Session
from deskit.widgets.typed import typed_number

Message = Mapping[str, Any]


class Panel:
    """The stepper without the browser. An action named "x" is carried out by the method `on_x`."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.view = "graph"
        self.predictions = Predictions()
        self.unfolded = False
        self.followed = 0
        self.bug: Exception | None = None
        self._opened = self._chased = ""
        self._return_to: int | None = None
        self._forget_remarks()

    def _forget_remarks(self) -> None:
        self._warnings: list[str] = []
        self.remark, self.definition, self.error = Markup(), Markup(), ""
        self.marked: int | None = None
        self._chasing = ""

    def handle(self, message: Message) -> None:
        self.perform(lambda: getattr(self, f"on_{message['action']}")(message), message["action"])

    def perform(self, move: Callable[[], object], action: str = "") -> None:
        """Make a move. A failure is shown in the panel, since a widget's exceptions go unseen."""
        self._chased = self._chasing
        self._forget_remarks()
        if not action.startswith("why"):
            self._return_to = None
        try:
            with warnings_to(self._warnings.append):
                move()
        except DeskitError as error:
            self.error = str(error)
        except KeyboardInterrupt:
            self.remark = tag("p", "Interrupted.")
        except Exception as error:
            self.error, self.bug = f"deskit itself failed, which is a bug: {error!r}", error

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
            self.error = (
                "The clock has not moved on. Step from here, to see which events keep scheduling each other."
            )

    def on_run_to(self, message: Message) -> None:
        kind = message["kind"]
        target = typed_number(message[kind], "The time") if kind == "time" else message[kind]
        self.run_to(kind, target, hurried=True)

    def run_to(self, kind: str, target: Any, hurried: bool = False) -> None:
        words = {
            "until": f"Stopped at the last event up to time {target}.",
            "vertex": f"Stopped as {target} occurred.",
            "condition": f"Stopped as {target} is true.",
            "patience": "Not there yet, after a long run. Ask again to go on.",
        }.get(self.session.run_to(kind, target, hurried))
        self.remark = tag("p", words) if words else Markup()

    def on_view(self, message: Message) -> None:
        views = controls.views_of(self.session)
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

    def frame(self) -> dict[str, Any]:
        """All that the browser needs: HTML for each slot of the page, and the state of the controls."""
        session = self.session
        engine, scene, step = session.engine, session.scene, session.record
        problem = self.problem()
        guessing = self.predictions.mode == "event" and bool(engine.future)
        slots = {
            "status": controls.status(time_text(engine.clock), engine.steps, engine.streams.seed),
            "stage": self._stage(),
            "explanation": scene.explanation(engine, step),
            "note": self._note(problem),
            "pending": counted(len(engine.future), "event") + (", not sorted" if guessing else ""),
            "future": unsorted_table(engine)
            if guessing
            else future_table(engine, step, self.unfolded, self.marked),
            "state": scene.state(engine, step),
            "plot": path_plot(session.watch, session.samples.items(), session.model.time_unit),
            "definition": controls.sheet(self.definition, "definition"),
            "opened": controls.sheet(self.opened_variable(), "opened"),
        }
        return {
            "slots": {name: str(html) for name, html in slots.items()},
            "step": engine.steps,
            "furthest": session.timeline.furthest,
            "over": not engine.future,
            "problem": bool(problem),
            "view": self.view,
            "predict": self.predictions.mode,
        }

    def problem(self) -> str:
        """The last move's failure, or else the invariants that are broken now."""
        if self.error:
            return self.error
        engine = self.session.engine
        try:
            return " ".join(map(engine.complaint, engine.broken_invariants()))
        except DeskitError as error:
            return str(error)

    def _stage(self) -> Markup:
        session = self.session
        if self.view == "trace":
            return trace_table(session.watch, session.trace.items())
        if self.view == "settings":
            return controls.settings_form(session)
        if self.view != "graph":
            return session.scene.other_view(self.view, session.engine, self.followed)
        return session.scene.picture(session.engine, session.record, followed=self.followed)

    def _note(self, problem: str) -> Markup:
        alert = tag("p", bold("⚠ "), problem, cls="dk-wrong", role="alert") if problem else ""
        alert = joined([alert, *(tag("p", bold("Warning: "), text, role="alert") for text in self._warnings)])
        if self.predictions.mode and self.session.engine.future:
            return joined([alert, self.remark, self.predictions.prompt(self.session)])
        if self.followed:
            links = [
                button("Next move", "next_move", cls="dk-link"),
                button("Stop following", "follow", self.followed, cls="dk-link"),
            ]
            journey = self.session.scene.journey(self.session.engine, self.followed)
            return joined([alert, self.remark, tag("p", journey), tag("p", joined(links, " · "))])
        engine = self.session.engine
        explore = button("Try the other order", "explore", cls="dk-link") if len(rivals(engine)) > 1 else ""
        upcoming = "" if problem else tag("p", bold("Next: "), why_next(engine), " ", explore)
        return joined([alert, self.remark, upcoming])

    def opened_variable(self) -> Markup:
        if not self._opened:
            return Markup()
        session, name = self.session, self._opened
        note = session.model.notes.get(name, "")
        return state_table.unfolded(name, session.engine.variables()[name], session.record, note)
