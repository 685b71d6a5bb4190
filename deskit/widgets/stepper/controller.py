"""The stepper's controls and frames for an event graph or a line."""

from markupsafe import Markup

from deskit.analysis.equivalence.other_orders import endings, rivals
from deskit.kernel.errors import DeskitError, located
from deskit.language.declarations import parse_setting
from deskit.language.lists import with_each_list
from deskit.language.parsing import split_commas
from deskit.views.markup import bold, button, joined, tag
from deskit.views.numbers import time_text
from deskit.views.static_output import run_as_html, run_as_text
from deskit.views.svg.paths import path_plot
from deskit.views.tables import state as state_table
from deskit.views.tables.ordering import why_next
from deskit.views.tables.ties import tie_table
from deskit.widgets.base.panel import Message
from deskit.widgets.base.typed import typed_number
from deskit.widgets.stepper import page
from deskit.widgets.stepper.base_controller import BaseController
from deskit.widgets.stepper.session import Session


class Controller(BaseController[Session]):
    followed = 0

    def views(self) -> dict[str, str]:
        return page.views_of(self.session)

    def page(self) -> Markup:
        return page.page(self.session)

    def picture(self) -> Markup:
        return run_as_html(self.session.scene, self.session.engine, self.session.record)

    def summary(self) -> str:
        return run_as_text(self.session.scene, self.session.engine)

    def on_follow(self, message: Message) -> None:
        self.followed = 0 if int(message["key"]) == self.followed else int(message["key"])

    def on_next_move(self, _message: Message) -> None:
        if not self.session.run_to_next_move(self.followed):
            self.remark = tag("p", "It has not moved.")

    def on_define(self, message: Message) -> None:
        self.definition = self.session.scene.definition(message["key"], self.session.engine)

    def on_explore(self, _message: Message) -> None:
        if found := endings(self.session.engine):
            self.definition = tie_table(found)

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
        return {
            "status": page.status(time_text(engine.clock), engine.steps, f"seed {engine.streams.seed}"),
            "stage": self._stage(),
            "explanation": scene.explanation(engine, step),
            "note": self._note(self.problem()),
            **self._future_slots(),
            "state": scene.state(engine, step),
            "plot": path_plot(session.watch, session.paths.samples(), session.model.time_unit),
            "definition": page.sheet(self.definition, "definition"),
            "opened": page.sheet(self.opened_variable(), "opened"),
        }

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
            return self._trace()
        if self.view == "settings":
            return page.settings_form(session)
        if self.view != "graph":
            return session.scene.other_view(self.view, session.engine, self.followed)
        return session.scene.picture(session.engine, session.record, followed=self.followed)

    def _outlook(self, problem: str) -> Markup:
        if self.followed:
            return self.journey()
        engine = self.session.engine
        explore = button("Try the other order", "explore", cls="dk-link") if len(rivals(engine)) > 1 else ""
        return Markup() if problem else tag("p", bold("Next: "), why_next(engine), " ", explore)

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
