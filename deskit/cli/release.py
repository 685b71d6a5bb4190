"""`deskit release`."""

import sys
from pathlib import Path

import click

from deskit.kernel.errors import ModelError, located


@click.command()
@click.argument("masters", default="exercises/solutions", type=click.Path(exists=True, path_type=Path))
@click.option(
    "--out", type=click.Path(file_okay=False, path_type=Path), help="Where the students' notebooks go."
)
@click.option(
    "--gradescope", type=click.Path(file_okay=False, path_type=Path), help="Also write autograder zips here."
)
@click.option("--seed", type=click.IntRange(1, 10**9), default=1, metavar="S", help="The autograders' seed.")
@click.option(
    "--students",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A gradebook or a list of the class. Each student gets a copy with numbers of their own.",
)
def release(
    masters: Path, out: Path | None, gradescope: Path | None, seed: int, students: Path | None
) -> None:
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
        if students:
            _release_personal_copies(paths, out, students)
        for path in paths:
            if gradescope:
                archive = gradescope / f"{path.stem}.zip"
                write_autograder(path, archive, seed, out / "variants.csv" if students else None)
                click.echo(archive)
    except OSError as error:
        raise ModelError(f"Cannot write {error.filename}: {error.strerror}.") from None


def _release_personal_copies(masters: list[Path], out: Path, students: Path) -> None:
    """Nothing is written until every variant has been proved."""
    from deskit.grading.authoring.loaded_exercise import load_exercise
    from deskit.grading.authoring.personal_copies import VariantList
    from deskit.grading.authoring.release import Release
    from deskit.grading.gradebooks.roster import Roster
    from deskit.grading.writing import write_if_changed

    roster, list_path = Roster(students), out / "variants.csv"
    if not roster.people:
        raise ModelError(f"There are no students in {students}.")
    variant_list = VariantList(list_path if list_path.exists() else None)
    copies = []
    for master in masters:
        loaded = load_exercise(master)
        if not loaded.exercise.variants:
            click.echo(f"{master.name} has no variants, so everyone gets the same copy.")
            continue
        with loaded.in_its_folder():
            allotments = variant_list.allot(loaded.exercise, roster)
        proved: dict[int, Release] = {}
        with click.progressbar(allotments, label=f"Proving {master.name}", file=sys.stderr) as bar:
            for each in bar:
                with located(f"Variant {each.variant}, for {each.person}"):
                    proved[each.variant] = proved.get(each.variant) or Release(master, each.variant)
                copies.append((each, proved[each.variant]))
        click.echo(f"{master.name}: {len(allotments)} on the list. Different problems: {len(proved)}.")
    if not copies:
        raise ModelError("--students needs an exercise with variants, as in Exercise(..., variants=numbers).")
    write_if_changed(list_path, variant_list.updated([each for each, _ in copies]))
    for each, copy in copies:
        copy.hand_out(out / "students" / each.folder)
    click.echo(f"The copies are in {out / 'students'}. Mark them with --variants {list_path}.")
