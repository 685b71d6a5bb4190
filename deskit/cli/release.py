"""`deskit release`."""

from pathlib import Path

import click

from deskit.kernel.errors import ModelError


@click.command()
@click.argument("masters", default="exercises/solutions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Where the students' notebooks go."
)
@click.option(
    "--gradescope", type=click.Path(file_okay=False, path_type=Path), help="Also write autograder zips here."
)
@click.option("--seed", type=click.IntRange(1, 10**9), default=1, metavar="S", help="The autograders' seed.")
def release(masters: Path, out: Path | None, gradescope: Path | None, seed: int) -> None:
    """Make students' notebooks from MASTERS, a notebook or a folder (exercises/solutions by default).

    By default they go above a folder named solutions, and otherwise in a folder named release.
    """
    from deskit.grading.authoring.release import default_folder
    from deskit.grading.authoring.release import release as release_one
    from deskit.grading.gradebooks.gradescope import write_autograder

    paths = sorted(masters.glob("*.ipynb")) if masters.is_dir() else [masters]
    if not paths:
        raise ModelError(f"There is no notebook in {masters}.")
    out = out or default_folder(paths[0])
    try:
        for folder in filter(None, (out, gradescope)):
            folder.mkdir(parents=True, exist_ok=True)
        for path in paths:
            click.echo(release_one(path, out))
            if gradescope:
                write_autograder(path, archive := gradescope / f"{path.stem}.zip", seed)
                click.echo(archive)
    except OSError as error:
        raise ModelError(f"Cannot write {error.filename}: {error.strerror}.") from None
