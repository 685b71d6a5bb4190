"""From a link to the first step, in a site on loopback: python -m benchmarks.site [BUILT SITE]

The peer is the same lesson in JupyterLab, with deskit installed and the server already running.
"""

import sys
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter
from urllib.parse import unquote, urlsplit

from benchmarks.stepper import CLICK_TO_PAINT
from deskit.formats.course import START_PAGE
from deskit.site.build import build_site
from tests.browser.lab import running_lab
from tests.browser.site import browsing
from tests.browser.test_stepper import expect_step, press


def seconds_to_the_first_step(visit) -> float:
    began = perf_counter()
    page = visit()
    page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells').then(() => {})")
    press(page.locator(".dk-stepper"), "Step")
    expect_step(page.locator(".dk-stepper"), 1)
    return perf_counter() - began


def click_to_paint(page) -> float:
    step = page.get_by_role("button", name="Step", exact=True)
    return median(step.evaluate(CLICK_TO_PAINT, '[data-slot="status"]') for _ in range(30))


def measure(folder: Path, scratch: Path) -> None:
    with running_lab(scratch) as lab:
        peer_seconds = seconds_to_the_first_step(lambda: lab.visit(START_PAGE))
        peer_paint = click_to_paint(lab.page)
    with browsing(folder.parent, folder.name) as site:
        asked = set()
        site.page.context.on("request", lambda request: asked.add(unquote(urlsplit(request.url).path)))
        for cache in ("an empty", "a warm"):
            seconds = seconds_to_the_first_step(lambda: site.visit(START_PAGE))
            print(
                f"first step, with {cache} cache: {seconds:.1f} s, {seconds / peer_seconds:.2f} of the peer's"
            )
        files = [path for name in asked if (path := folder.parent / name.lstrip("/")).is_file()]
        assert any(path.suffix == ".wasm" for path in files), "the worker's requests were not seen"
        print(f"fetched, with no compression: {sum(path.stat().st_size for path in files) / 1e6:.1f} MB")
        paint = click_to_paint(site.page)
        print(f"click to paint: median {paint:.0f} ms, {paint / peer_paint:.2f} of the peer's")


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else Path(scratch, "site")
        if not sys.argv[1:]:
            build_site(folder, None, None, "Benchmark", print)
        measure(folder, Path(scratch))


if __name__ == "__main__":
    main()
