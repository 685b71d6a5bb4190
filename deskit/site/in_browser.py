"""What runs in Pyodide as a kernel starts."""

import marshal
import sys
from collections.abc import Callable
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import MAGIC_NUMBER, cache_from_source
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

FETCHED_WHEN_IMPORTED = {
    "dateutil": "python-dateutil",
    "matplotlib": "matplotlib",
    "numpy": "numpy",
    "pandas": "pandas",
    "scipy": "scipy",
}
"""The name of each module, and of its package in Pyodide's distribution."""

# These only look to see whether a package happens to be there.
_ONLY_CURIOUS = {"IPython", "anywidget", "ipywidgets", "openpyxl", "pyodide_kernel", "traitlets"}
_IMPORTED_AT_THE_START = ("deskit.widgets.stepper", "deskit.widgets.demonstrations.question")
_UNCHECKED_BYTECODE = MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)


class PackageFetcher:
    """Fetches a package when it is first imported. JupyterLite sees only the imports in a cell's own text."""

    def find_spec(self, name: str, _path: object = None, _target: object = None) -> ModuleSpec | None:
        if name not in FETCHED_WHEN_IMPORTED or _importer() in _ONLY_CURIOUS:
            return None
        ffi, load = import_module("pyodide.ffi"), import_module("pyodide_js").loadPackage
        if not ffi.can_run_sync():
            # One wait for them all is better than one for each.
            load(ffi.to_js(list(FETCHED_WHEN_IMPORTED.values())))
            raise ModuleNotFoundError(
                f"This needs {name}, which is now being fetched from Pyodide's distribution. Try again in a "
                "minute. If you then see this again, it cannot be reached: check your connection.",
                name=name,
            )
        ffi.run_sync(load(FETCHED_WHEN_IMPORTED[name]))
        invalidate_caches()
        if found := PathFinder.find_spec(name):
            return found
        raise ModuleNotFoundError(
            f"This needs {name}, which comes from Pyodide's distribution, and that cannot be reached. "
            "Check your connection, and run the cell again. For a room with no network, your instructor can "
            "build the site with --pyodide.",
            name=name,
        )


def _importer() -> str:
    frame: FrameType | None = sys._getframe(2)
    while frame and "importlib" in frame.f_globals.get("__name__", ""):
        frame = frame.f_back
    return str(frame.f_globals.get("__name__", "")).partition(".")[0] if frame else ""


def start(before_a_cell: Callable[[str], object]) -> None:
    """Set the kernel up. `before_a_cell` is told which of the page's connections the cell came from."""
    shell = import_module("pyodide_kernel").ipython_shell
    shell.Completer.use_jedi = False
    shell.events.register(
        "pre_run_cell", lambda _: before_a_cell(shell.kernel.get_parent()["header"]["session"])
    )
    shell.set_custom_exc((ModuleNotFoundError,), _show_missing_package)
    _do_without_piplite()
    for name in _IMPORTED_AT_THE_START:
        import_module(name)
    sys.meta_path.append(PackageFetcher())


def _do_without_piplite() -> None:
    """The kernel sets up its installer as it starts, which would fetch micropip from another host."""
    installer = ModuleType("piplite")
    vars(installer).update(piplite=installer, cli=installer, get_transformed_code=_explain_pip)
    sys.modules.update(dict.fromkeys(("piplite", "piplite.piplite", "piplite.cli"), installer))


async def _explain_pip(_arguments: list[str]) -> str:
    """Return the code that is run in place of %pip."""
    advice = "%pip does nothing here. deskit is installed, and importing a package of Pyodide's fetches it."
    return f"print({advice!r})\n"


def _show_missing_package(
    shell: Any, _kind: object, error: ModuleNotFoundError, *_: Any, **_named: Any
) -> None:
    """A package that cannot be fetched is no fault of the code, so its message needs no traceback."""
    if error.name in FETCHED_WHEN_IMPORTED:
        shell._showtraceback(type(error), error, shell.InteractiveTB.get_exception_only(type(error), error))
    else:
        shell.showtraceback()


def write_bytecode(folder: str) -> None:
    """Start as in a browser, and write the bytecode of each module that was imported."""
    start(print)
    packages = Path(__file__).parents[2]
    for module in list(sys.modules.values()):
        path = Path(getattr(module, "__file__", None) or "")
        if path.suffix != ".py":
            continue
        if path.is_relative_to(packages):
            target = Path(folder, "packages", Path(cache_from_source(path)).relative_to(packages))
        else:
            # The standard library is in an archive, where bytecode goes beside its source.
            target = Path(folder, "standard", str(path).partition(".zip/")[2]).with_suffix(".pyc")
        loader: Any = module.__spec__ and module.__spec__.loader
        if hasattr(loader, "get_data"):
            code = compile(loader.get_data(str(path)), path, "exec", dont_inherit=True)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(_UNCHECKED_BYTECODE + marshal.dumps(code))
