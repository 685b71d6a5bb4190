"""`deskit grade`."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import click

_FOLDER = click.Path(file_okay=False, path_type=Path)


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option("--out", required=True, type=_FOLDER, help="Where to write the results.")
@click.option(
    "--exercises",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="The masters, for their hidden checks.",
)
@click.option(
    "--seed",
    type=click.IntRange(1, 10**9),
    default=1,
    metavar="S",
    help="The checks' seed. It can be kept secret.",
)
@click.option(
    "--gradebook",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Canvas or Moodle export to fill in.",
)
@click.option("--column", metavar="HEADING", help="The gradebook's column, where it cannot be told.")
@click.option(
    "--timeout",
    type=click.IntRange(1),
    default=60,
    metavar="SECONDS",
    show_default=True,
    help="For each cell.",
)
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Notebooks at once. One for each core by default."
)
def grade(
    submissions: Path,
    out: Path,
    exercises: Path | None,
    seed: int,
    gradebook: Path | None,
    column: str | None,
    timeout: int,
    workers: int | None,
) -> None:
    """Mark SUBMISSIONS: a folder or a zip, of notebooks or of a folder for each student.

    This runs the students' code with your own rights. It is not a sandbox.
    """
    from deskit.grading.marking.marking_run import Round

    with TemporaryDirectory(prefix="deskit-") as scratch:
        marking = Round(submissions, Path(scratch), out, exercises, seed, gradebook, column)
        for basis in dict.fromkeys(marking.bases.values()):
            click.echo(basis)
        try:
            with click.progressbar(
                marking.run(timeout, workers), marking.count, "Marking", file=sys.stderr
            ) as bar:
                for _ in bar:
                    pass
        finally:
            for line in marking.finish():
                click.echo(line)
