"""`deskit run`."""

import json
from math import isfinite
from pathlib import Path
from typing import Any

import click

from deskit.analysis.runs import running
from deskit.analysis.runs.result import Result
from deskit.formats.sigma.batch import run_batch
from deskit.formats.trace import write_trace
from deskit.kernel.errors import ModelError, located
from deskit.language.declarations import parse_setting
from deskit.library import load


@click.command()
@click.argument("model")
@click.option("--until", type=float, metavar="T", help="Stop at this time.")
@click.option("--steps", type=int, metavar="N", help="Stop after this many steps.")
@click.option("--seed", type=int, metavar="S", help="Use this seed, not the model's own.")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Change a setting. Repeatable.")
@click.option("--watch", multiple=True, metavar="EXPR", help="Report on an expression. Repeatable.")
@click.option("--trace", type=click.Path(dir_okay=False, path_type=Path), help="Write every step as CSV.")
@click.option("--batch", type=click.Path(path_type=Path), help="Make each run in a SIGMA batch file.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def run(
    model: str,
    until: float | None,
    steps: int | None,
    seed: int | None,
    settings: tuple[str, ...],
    watch: tuple[str, ...],
    trace: Path | None,
    batch: Path | None,
    as_json: bool,
) -> None:
    """Run MODEL, a library name such as jobshop or a TOML or SIGMA file, and print a summary."""
    changes = dict(map(setting, settings))
    loaded = load(model).with_settings(changes)
    if batch:
        if trace or (until, steps, seed) != (None, None, None):
            raise ModelError("A batch file sets --until, --steps, --seed and --trace itself: leave them out.")
        for name, done in run_batch(loaded, batch, watch or None, changes):
            click.echo(json.dumps(_summary(done)) if as_json else f"{name}: {done!r}\n")
        return
    if trace and trace.exists() and Path(model).exists() and trace.samefile(model):
        raise ModelError(f"The trace would overwrite the model file, {model}. Give --trace another name.")
    result = running.run(loaded, until, seed, watch=watch or None, steps=steps)
    if trace:
        write_trace(result, trace)
    click.echo(json.dumps(_summary(result)) if as_json else f"{loaded.name}: {result!r}")


def setting(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ModelError(f"--set {text}: write NAME=VALUE, as in --set machines=2.")
    with located(f"--set {name}"):
        return name.strip(), parse_setting(value)


def _summary(result: Result) -> dict[str, Any]:
    watch = {}
    for text in result.watch:
        path = result.statistics(text)
        figures = {"final": path.final, "time_average": path.mean, "min": path.min, "max": path.max}
        # JSON has no NaN or infinity.
        watch[text] = {name: value if isfinite(value) else None for name, value in figures.items()}
    return {"steps": result.steps, "clock": result.clock, "stopped": result.stopped, "watch": watch}
