"""`deskit convert`."""

from pathlib import Path

import click

from deskit.cli.run import setting
from deskit.formats.model_file import PICTURES, save
from deskit.kernel.errors import ModelError
from deskit.library import load


@click.command()
@click.argument("model")
@click.argument("out", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Change a setting. Repeatable.")
@click.option("--force", is_flag=True, help="Replace OUT if it exists.")
def convert(model: str, out: Path, settings: tuple[str, ...], force: bool) -> None:
    """Write MODEL, a library name or a TOML or SIGMA file, to OUT.

    OUT ends in .toml or .py, in .svg, .pdf or .png for a picture, or in .tex for an event graph as TikZ.
    """
    if out.suffix.lower() not in (".toml", ".py", *PICTURES):
        raise ModelError(
            f"{out}: the name must end in .toml, .py, .svg, .pdf, .png or .tex, to say which to write."
        )
    if out.exists() and not force:
        raise ModelError(f"{out} exists already. Give another name, or --force to replace it.")
    save(load(model).with_settings(dict(map(setting, settings))), out)
    click.echo(f"Wrote {out}.")
