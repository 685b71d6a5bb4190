"""`deskit validate`."""

from pathlib import Path

import click


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--refresh", is_flag=True, help="Run the lessons and store their outputs first.")
@click.option("--mutate", is_flag=True, help="Also look for wrong answers that an exercise gives full marks.")
@click.option("--junit", type=click.Path(dir_okay=False, path_type=Path), help="Write a JUnit XML report.")
@click.option(
    "--timeout",
    type=click.IntRange(1),
    default=120,
    metavar="SECONDS",
    show_default=True,
    help="For each cell.",
)
@click.option(
    "--workers", type=click.IntRange(1), metavar="N", help="Notebooks at once. One for each core by default."
)
def validate(
    paths: tuple[Path, ...],
    refresh: bool,
    mutate: bool,
    junit: Path | None,
    timeout: int,
    workers: int | None,
) -> None:
    """Check lessons and exercises: the notebooks in PATHS, or under this folder."""
    from deskit.validation import course, findings

    found = []
    for one in course.validate(course.find_notebooks(paths or [Path()]), refresh, timeout, workers, mutate):
        click.echo(one)
        found.append(one)
    failed = sum(bool(one.faults) for one in found)
    click.echo(f"{len(found) - failed} passed, and {failed} failed.")
    if junit:
        findings.write_junit(found, junit)
    raise SystemExit(1 if failed else 0)
