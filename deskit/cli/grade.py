"""`deskit grade`."""

import sys
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


@click.command()
@click.argument("submissions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="Where to write the results.",
)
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
@click.option("--variants", type=_FILE, help="The variants.csv that says who was given which problem.")
@click.option("--gradebook", type=_FILE, help="A Canvas or Moodle export to fill in.")
@click.option("--column", metavar="HEADING", help="The gradebook's column. Marks in it may be replaced.")
@click.option(
    "--out-of",
    type=click.FloatRange(0, 10**6, min_open=True),
    metavar="N",
    help="What full automatic marks are worth in the gradebook.",
)
@click.option("--only", metavar="EXERCISE", help="The one exercise to put in the gradebook.")
@click.option("--groups", type=_FILE, help="A table of students and their groups, for Canvas's group work.")
@click.option("--late-penalty", metavar="P", help="What late work loses of its score, as in 10% or 10%/day.")
@click.option("--extensions", type=_FILE, help="A table of students, and the days that each may be late.")
@click.option(
    "--layout",
    type=click.Choice(["folders", "notebooks"]),
    help="Whether each folder or each notebook is a student, where that cannot be told.",
)
@click.option(
    "--timeout",
    type=click.IntRange(1),
    default=60,
    metavar="SECONDS",
    show_default=True,
    help="For each cell.",
)
@click.option("--deadline", type=click.IntRange(1), metavar="SECONDS", help="For the whole run.")
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Notebooks at once. One for each core by default."
)
def grade(out: Path, **options: Any) -> None:
    """Mark SUBMISSIONS: a folder or a zip, of notebooks or of a folder for each student.

    Marking into the same folder again runs only what has changed, and keeps the marks given by hand.

    This runs the students' code with your own rights. It is not a sandbox.
    """
    from deskit.grading.marking.marking_run import MarkingRun, Options
    from deskit.grading.marking.results_folder import holding

    with holding(out) as folder, TemporaryDirectory(prefix="deskit-", ignore_cleanup_errors=True) as scratch:
        marking = MarkingRun(Options(**options), folder, Path(scratch))
        _say(marking.notices)
        try:
            with (
                closing(marking.run()) as steps,
                click.progressbar(steps, len(marking.jobs), "Marking", file=sys.stderr) as bar,
            ):
                for _ in bar:
                    pass
        except KeyboardInterrupt:
            _say([marking.stop()])
            raise
        _say(marking.finish())


def _say(lines: Iterable[str]) -> None:
    """A student's file name must not be able to send commands to the terminal."""
    for line in lines:
        click.echo("".join(character if character.isprintable() else "?" for character in line))
