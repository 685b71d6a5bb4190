"""Set deskit up in .venv, then open the course or run the tests.

python3 start.py [FOLDER] [-- JUPYTERLAB OPTIONS]
python3 start.py test [PYTEST OPTIONS]
"""

import hashlib
import os
import signal
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("DESKIT_VENV") or HERE / ".venv").absolute()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_PYTHON = (3, 11)


def install(extras: str) -> None:
    """Does nothing if this has been done since the dependencies last changed, so it needs no network."""
    fingerprint = hashlib.sha256((HERE / "pyproject.toml").read_bytes() + bytes(HERE)).hexdigest()[:16]
    stamp = ENVIRONMENT / f"deskit-{fingerprint}{extras}"
    if stamp.exists() and PYTHON.exists():
        return
    print(f"Installing deskit in {ENVIRONMENT}. The first time, this takes a few minutes.", flush=True)
    if subprocess.call([sys.executable, "-m", "venv", str(ENVIRONMENT)]):
        sys.exit("Python could not make an environment. On Debian or Ubuntu, install python3-venv first.")
    pip = [str(PYTHON), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=HERE):
        sys.exit("The installation failed, for the reason above. It needs an internet connection.")
    # Long runs are quicker with this extra. It has no wheel for some machines, and deskit works without it.
    fast = [*pip, "--only-binary", "llvmlite", "--editable", ".[fast]"]
    if subprocess.call(fast, cwd=HERE, stderr=subprocess.DEVNULL):
        print("llvmlite could not be installed, so long runs will take longer.")
    stamp.touch()


def main(arguments: list) -> None:  # type: ignore[type-arg]  # list[str] would stop an old Python too early
    if sys.version_info < OLDEST_PYTHON:
        sys.exit(f"deskit needs Python 3.11 or later, and this is {sys.version.split()[0]}.")
    if arguments[:1] in (["-h"], ["--help"]):
        print(__doc__)
        return
    if arguments[:1] == ["test"]:
        install("[test]")
        os.chdir(HERE)
        command = [str(PYTHON), "-m", "pytest", *arguments[1:]]
    else:
        install("")
        command = [str(PYTHON), "-m", "deskit", "lab", *arguments]
    if os.name == "posix":
        os.execv(command[0], command)
    # Windows sends Ctrl+C to the child too. It must be left to shut down, and not be killed from here.
    # A handler, unlike SIG_IGN, is not inherited.
    signal.signal(signal.SIGINT, lambda *_: None)
    sys.exit(subprocess.call(command))


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit("Stopped. Run this again to finish the installation.")
