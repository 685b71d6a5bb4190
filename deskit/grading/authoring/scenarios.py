"""Short runs of the solution, recorded so that a student's model can be held against them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from deskit.grading.authoring import probes
from deskit.grading.authoring.probes import Run, Slip
from deskit.language.model import BaseModel

_ROWS_WITHOUT_SCRIPTS = 30


@dataclass(frozen=True)
class Scenario:
    name: str
    observe: Sequence[str]
    until: float
    scripts: Mapping[str, Any]
    seed: int

    def record(self, solution: BaseModel) -> dict[str, Any]:
        if unused := self.unused_streams(solution):
            raise LookupError(f"The solution draws nothing from the stream {unused[0]}.")
        recording: dict[str, Any] = {
            "rows": probes.record(self._scripted(solution), self.observe, self.until)
        }
        if self.scripts:
            plain = probes.record(Run(solution, self.seed), self.observe, self.until, _ROWS_WITHOUT_SCRIPTS)
            recording |= {"draws": self._scripted_draws(solution), "unscripted": plain}
        return recording

    def first_slip(self, model: BaseModel, recording: dict[str, Any]) -> Slip | None:
        slip = probes.against_recording(self._scripted(model), self.observe, self.until, recording["rows"])
        # A script stands for the finished variate, so it is unfair to `3 * exponential(1)` where the solution
        # has `exponential(3)`. A model that writes its draws another way may prove itself without the script.
        if slip and set(self._scripted_draws(model)) - set(recording.get("draws", ())):
            rows = recording["unscripted"]
            if not probes.against_recording(Run(model, self.seed), self.observe, rows[-1][0], rows):
                return None
        return slip

    def unused_streams(self, model: BaseModel) -> list[str]:
        drawn = set(model.stream_names())
        return [key for key in self.scripts if key not in drawn and key.partition("[")[0] not in drawn]

    def _scripted(self, model: BaseModel) -> Run:
        unused = self.unused_streams(model)
        usable = {key: script for key, script in self.scripts.items() if key not in unused}
        return Run(model.with_streams(usable), self.seed)

    def _scripted_draws(self, model: BaseModel) -> list[str]:
        return sorted(f"{stream}: {text}" for stream, text in model.scope.draws if stream in self.scripts)
