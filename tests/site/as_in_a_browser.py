"""Run the notebooks that are named on the command line, with no threads, processes or machine code."""

import json
import os
import sys
import threading
from pathlib import Path

from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config


def refuse_a_thread(_thread):
    raise RuntimeError("can't start new thread")


def refuse_a_process(event, _arguments):
    if event in ("subprocess.Popen", "os.fork", "os.posix_spawn", "os.system"):
        raise OSError("emscripten does not support processes.")


def main(paths):
    # On a new computer, matplotlib lists the fonts with a thread and a process. Pyodide's copy does not.
    import matplotlib.pyplot

    matplotlib.use("agg")
    sys.modules.update(dict.fromkeys(("pygraphviz", "llvmlite", "joblib", "_multiprocessing", "psutil")))
    threading.Thread.start = refuse_a_thread
    sys.addaudithook(refuse_a_process)
    shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
    for path in map(Path, paths):
        os.chdir(path.parent)
        shell.reset()
        for cell in json.loads(path.read_bytes())["cells"]:
            if cell["cell_type"] == "code":
                shell.run_cell("".join(cell["source"])).raise_error()
        print(f"Ran {path.name}")


if __name__ == "__main__":
    main(sys.argv[1:])
