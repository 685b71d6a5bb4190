"""Running a model straight through."""

from collections.abc import Sequence

from deskit.analysis.runs.line_result import LineResult
from deskit.analysis.runs.result import Result
from deskit.kernel import frozen
from deskit.kernel.engine import Model, start
from deskit.kernel.errors import ModelError
from deskit.kernel.stopping import StopRule, as_time
from deskit.lines.engine import LineEngine
from deskit.lines.model import Line


def run(
    model: Model,
    until: float | None = None,
    seed: int | None = None,
    replication: int = 0,
    watch: str | Sequence[str] | None = None,
    *,
    steps: int | None = None,
    vertex: str | None = None,
    occurrence: int = 1,
    condition: str | None = None,
    warmup: float = 0.0,
) -> Result:
    """Run until the first stop rule is met, or the list is empty.

    The rules are a time (`until`), a number of `steps`, an `occurrence` of a `vertex`, and a
    `condition`. Statistics leave out what happens before `warmup`. `watch` is the model's own by default.
    """
    rule = StopRule(until, steps, vertex, occurrence, condition)
    if rule == StopRule():
        rule = StopRule(**getattr(model, "stop", {}))
    warmup = as_time(warmup, "warmup")
    if rule.until is not None and warmup > rule.until:
        raise ModelError(f"The warm-up ends at {warmup:g}, after the run does at {rule.until:g}.")
    if occurrence != 1 and vertex is None:
        raise ModelError("occurrence= counts a vertex, so give vertex= too.")
    engine = start(model, seed, replication)
    watched = model.watch if watch is None else frozen.texts(watch, "the expressions to watch")
    if isinstance(model, Line) and isinstance(engine, LineEngine):
        return LineResult(model, engine, rule, watched, warmup)
    return Result(model, engine, rule, watched, warmup)
