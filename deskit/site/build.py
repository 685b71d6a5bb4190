"""Putting a site together."""

import json
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from jupyter_core.paths import jupyter_path

from deskit.kernel.errors import ModelError
from deskit.site.contents import SITE_MARKER, Contents, choose, copy_contents
from deskit.site.pages import write_front_page, write_manual
from deskit.site.runtime import write_runtime
from deskit.site.tools import run_tool

_KERNEL = "@jupyterlite/pyodide-kernel-extension"
_INSTALLED_EXTENSIONS = (_KERNEL, "@jupyter-widgets/jupyterlab-manager", "anywidget")
_OWN_EXTENSIONS = ("widgets/static/labextensions/deskit-panels", "site/static/deskit-site")
_SECONDS_BETWEEN_SAVES = 2


def build_site(
    out: Path, course: Path | None, pyodide: Path | None, title: str, say: Callable[[str], object]
) -> None:
    """Write the site. An earlier one in `out` stays as it was until the new one is whole."""
    out = out.resolve()
    try:
        is_in_use = out.exists() and any(not path.name.startswith(".") for path in out.iterdir())
        if is_in_use and not (out / SITE_MARKER).exists():
            raise ModelError(f"{out} has files in it, and is not a site. Give a new or empty folder.")
        contents = choose(course)
        for name, reason in sorted(contents.left_out.items()):
            say(f"Left out {name}: {reason}.")
        say(f"Publishing notebooks: {len(contents.notebooks)}, other files: {len(contents.other_files)}.")
        with TemporaryDirectory(prefix="deskit-") as scratch:
            _move_into(out, _built(contents, pyodide and pyodide.resolve(), title, Path(scratch)))
    except OSError as error:
        raise ModelError(f"Cannot build the site: {error.filename}: {error.strerror}.") from None


def _built(contents: Contents, pyodide: Path | None, title: str, scratch: Path) -> Path:
    site, lite, python = scratch / "site", scratch / "lite", scratch / "python"
    copy_contents(contents, lite / "files")
    options = write_runtime(python, _installed_extension(_KERNEL) / "static" / "pypi", pyodide, scratch)
    extensions = [
        *map(_installed_extension, _INSTALLED_EXTENSIONS),
        *(Path(__file__).parents[1] / name for name in _OWN_EXTENSIONS),
    ]
    building = {
        "apps": ["lab"],
        "federated_extensions": list(map(str, extensions)),
        # Its own list would drop, in silence, a course's folders with such names as lib and build.
        "ignore_contents": [],
        "ignore_sys_prefix": True,
        "no_sourcemaps": True,
        "output_dir": str(site),
    }
    (lite / "jupyter_lite_config.json").write_text(json.dumps({"LiteBuildConfig": building}), "utf-8")
    (lite / "jupyter-lite.json").write_text(json.dumps(_page_settings(title, options)), "utf-8")
    run_tool("build JupyterLite", sys.executable, "-m", "jupyterlite_core", "build", folder=lite)
    # The usual icon is 300 kB, and is fetched twice.
    shutil.copyfile(site / "icon-120x120.png", site / "lab" / "favicon.ico")
    python.rename(site / "python")
    write_front_page(site, contents, title)
    write_manual(site, contents, title)
    (site / SITE_MARKER).touch()
    # Otherwise GitHub Pages drops the files whose names begin with an underscore.
    (site / ".nojekyll").touch()
    return site


def _page_settings(title: str, options: dict[str, object]) -> dict[str, object]:
    present = ["micropip", "piplite", "ipykernel", "comm", "pyodide-kernel", "jedi", "ipython"]
    kernel = {"pyodideUrl": "./python/start.mjs", "loadPyodideOptions": {**options, "packages": present}}
    settings = {
        "appName": title,
        "exposeAppInBrowser": True,
        "litePluginSettings": {f"{_KERNEL}:kernel": kernel},
        "settingsOverrides": {
            "@jupyterlab/docmanager-extension:plugin": {"autosaveInterval": _SECONDS_BETWEEN_SAVES}
        },
        # Open tabs are forgotten, since each would start a Python of its own on the next visit.
        "enableMemoryStorage": True,
        "workspacesStorageDrivers": ["memoryStorageDriver"],
        "contentsStorageDrivers": ["asyncStorage"],
    }
    return {"jupyter-lite-schema-version": 0, "jupyter-config-data": settings}


def _installed_extension(name: str) -> Path:
    for folder in jupyter_path("labextensions"):
        if Path(folder, name, "package.json").exists():
            return Path(folder, name)
    raise ModelError(f'The JupyterLab extension {name} is missing. Install deskit again, with ".[site]".')


def _move_into(out: Path, site: Path) -> None:
    """What else is in the folder stays, such as a repository or a CNAME file."""
    out.mkdir(parents=True, exist_ok=True)
    for new in sorted(site.iterdir()):
        if (out / new.name).is_dir():
            shutil.rmtree(out / new.name)
        shutil.move(new, out / new.name)
