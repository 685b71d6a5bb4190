"""`deskit site`."""

from contextlib import suppress
from pathlib import Path

import click

from deskit.site.tools import require_tools


@click.command()
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--course",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of your own notebooks, in place of deskit's course.",
)
@click.option("--title", default="Discrete-event simulation", help="The heading of the front page.")
@click.option(
    "--pyodide",
    type=click.Path(exists=True, path_type=Path),
    help="A full distribution of Pyodide to put in the site, for a classroom with no network.",
)
@click.option("--serve", is_flag=True, help="Then serve the site to this computer, until Ctrl+C.")
@click.option("--port", type=click.IntRange(0, 65535), default=8000, help="The port for --serve (8000).")
def site(out: Path, course: Path | None, title: str, pyodide: Path | None, serve: bool, port: int) -> None:
    """Write to OUT a static site that runs the course in a browser, with nothing installed.

    Any file server can host it. Masters, solutions and hidden checks are left out.
    """
    require_tools()
    from deskit.site.build import build_site
    from deskit.site.preview import preview_server

    build_site(out, course, pyodide, title, click.echo)
    click.echo(f"The site is in {out}.")
    if serve:
        with preview_server(out, port) as server, suppress(KeyboardInterrupt):
            click.echo(f"Open http://127.0.0.1:{server.server_port}/ to see it. Ctrl+C stops the server.")
            server.serve_forever()
