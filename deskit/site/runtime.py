"""The Python that a site carries: Pyodide, and one archive of deskit and the pure packages that it needs."""

import gzip
import json
import re
import shutil
import tarfile
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import Distribution, distribution
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from jupyterlite_pyodide_kernel.constants import PYODIDE_CDN_URL, PYODIDE_VERSION
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from platformdirs import user_cache_path

from deskit.kernel.errors import ModelError
from deskit.site.tools import run_tool

PACKAGES = (
    *("anywidget", "beautifulsoup4", "ipython", "ipywidgets", "lark", "markupsafe", "openpyxl"),
    *("simpy", "tomli-w", "traitlets"),
)
"""What deskit needs in a browser. They are copied from this installation, with what they need in turn."""

# The first two are scripts for the page. The third is large, and IPython completes names without it.
_NOT_NEEDED = {"jupyterlab-widgets", "widgetsnbextension", "jedi"}
_BROWSER = {"sys_platform": "emscripten", "platform_system": "Emscripten", "os_name": "posix", "extra": ""}
_NOT_FOR_A_BROWSER = {".so", ".pyd", ".dll", ".dylib", ".pyc", ".pyi", ".c", ".map"}
# Of the metadata, RECORD and direct_url.json would tell of this computer's folders.
_SPARE_FILES = re.compile(r"^\.\./|/(tests|nbextension|labextension)/|/(RECORD|direct_url\.json)$")
_CORE = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip")
_LOCK = "pyodide-lock.json"
_PACKAGE = Path(__file__).parents[1]
_STATIC = Path(__file__).parent / "static"


def write_runtime(target: Path, kernel_wheels: Path, full: Path | None, scratch: Path) -> dict[str, object]:
    """Fill the folder, and return the options that start.mjs needs. `full` is a whole distribution."""
    source = _unpacked(full, scratch / "pyodide") if full else _core()
    needed = _needed()
    target.mkdir(parents=True)
    for name in _CORE:
        shutil.copyfile(source / name, target / name)
    shutil.copyfile(_STATIC / "start.mjs", target / "start.mjs")
    _write_lock(source, target, set(needed), is_bundled=full is not None)
    files = dict(_files(needed, kernel_wheels))
    of_packages, of_standard_library = _bytecode(files, target, scratch)
    with ZipFile(target / "python_stdlib.zip", "a") as library:
        for name, content in of_standard_library.items():
            library.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    archive = gzip.compress(_as_tar(files | of_packages), compresslevel=6, mtime=0)
    # The name changes with the contents, so that no browser runs an old deskit from its cache.
    # It does not end in .gz, which some servers would have the browser unpack.
    name = f"packages-{sha256(archive).hexdigest()[:12]}.bin"
    (target / name).write_bytes(archive)
    sizes = (path.stat().st_size for path in (target / name, *(target / each for each in _CORE[2:])))
    return {"archive": name, "bytesToFetch": sum(sizes)}


def _core() -> Path:
    """Pyodide without its packages, which npm fetches once."""
    kept = user_cache_path("deskit", ensure_exists=True) / f"pyodide-{PYODIDE_VERSION}"
    if not kept.exists():
        with TemporaryDirectory(dir=kept.parent) as name:
            scratch, package = Path(name), f"pyodide@{PYODIDE_VERSION}"
            purpose = f"fetch {package} with npm. With no network, give --pyodide"
            run_tool(purpose, "npm", "pack", package, folder=scratch)
            _unpacked(next(scratch.glob("*.tgz")), scratch / "unpacked").rename(kept)
    return kept


def _unpacked(source: Path, scratch: Path) -> Path:
    folder = source
    if source.is_file():
        try:
            with tarfile.open(source) as archive:
                archive.extractall(folder := scratch, filter="data")
        except (tarfile.TarError, EOFError):
            raise ModelError(f"{source} is not a tar archive of Pyodide, or it is damaged.") from None
    found = next((path.parent for depth in ("", "*/") for path in folder.glob(depth + _LOCK)), folder)
    wanted = f"Give pyodide-{PYODIDE_VERSION}.tar.bz2, from Pyodide's releases, or its unpacked folder."
    if missing := [name for name in (_LOCK, *_CORE) if not (found / name).is_file()]:
        raise ModelError(f"{source} has no {missing[0]}. {wanted}")
    if f'"{PYODIDE_VERSION}"'.encode() not in (found / "pyodide.mjs").read_bytes():
        raise ModelError(f"{source} is another version of Pyodide. {wanted}")
    return found


def _write_lock(source: Path, target: Path, carried: set[str], is_bundled: bool) -> None:
    """List the packages that can be fetched later: those of the distribution that the site does not carry."""
    lock = json.loads((source / _LOCK).read_bytes())
    lock["packages"] = {name: entry for name, entry in lock["packages"].items() if name not in carried}
    for entry in lock["packages"].values():
        entry["depends"] = [name for name in entry["depends"] if canonicalize_name(name) not in carried]
        if not is_bundled:
            entry["file_name"] = f"{PYODIDE_CDN_URL}/{entry['file_name']}"
        elif (source / entry["file_name"]).is_file():
            shutil.copyfile(source / entry["file_name"], target / entry["file_name"])
        elif entry["name"] in ("numpy", "scipy", "pandas", "matplotlib"):
            raise ModelError(f"That is not a full distribution of Pyodide: it has no {entry['file_name']}.")
    (target / _LOCK).write_text(json.dumps(lock), encoding="utf-8")


def _needed() -> dict[str, Distribution]:
    found: dict[str, Distribution] = {}
    waiting = list(PACKAGES)
    while waiting:
        name = canonicalize_name(waiting.pop())
        if name not in found and name not in _NOT_NEEDED:
            found[name] = distribution(name)
            requirements = map(Requirement, found[name].requires or ())
            waiting += [
                each.name for each in requirements if not each.marker or each.marker.evaluate(_BROWSER)
            ]
    return found


def _files(needed: dict[str, Distribution], kernel_wheels: Path) -> Iterator[tuple[str, bytes]]:
    for name, package in needed.items():
        if not package.files:
            raise ModelError(
                f"The installation of {name} does not list its files. Install it again with pip."
            )
        for file in package.files:
            if not _SPARE_FILES.search(file.as_posix()) and file.suffix not in _NOT_FOR_A_BROWSER:
                yield file.as_posix(), file.read_binary()
    for path in _PACKAGE.rglob("*"):
        inside = path.relative_to(_PACKAGE)
        is_spare = inside.parts[0] == "course" or any(part.startswith(".") for part in inside.parts)
        if path.is_file() and not is_spare and path.suffix not in _NOT_FOR_A_BROWSER:
            yield f"deskit/{inside.as_posix()}", path.read_bytes()
    for pattern in ("ipykernel-*.whl", "pyodide_kernel-*.whl"):
        with ZipFile(next(kernel_wheels.glob(pattern))) as wheel:
            yield from ((name, wheel.read(name)) for name in wheel.namelist())


def _bytecode(files: dict[str, bytes], pyodide: Path, scratch: Path) -> Iterator[dict[str, bytes]]:
    """Yield the bytecode of the packages, and then of the standard library, that a kernel starts with.

    Compiling is most of the time that Python takes to start, so it is done here, by the same Python.
    """
    (compiled := scratch / "bytecode").mkdir()
    (archive := scratch / "packages.tar").write_bytes(_as_tar(files))
    arguments = _STATIC / "compile.mjs", pyodide, archive, compiled
    run_tool("start deskit in Pyodide", "node", *arguments, folder=scratch)
    for part in (compiled / "packages", compiled / "standard"):
        yield {path.relative_to(part).as_posix(): path.read_bytes() for path in sorted(part.rglob("*.pyc"))}


def _as_tar(files: dict[str, bytes]) -> bytes:
    with tarfile.open(fileobj=(packed := BytesIO()), mode="w") as archive:
        for name, content in sorted(files.items()):
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, BytesIO(content))
    return packed.getvalue()
