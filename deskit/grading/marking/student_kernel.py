"""A process that runs a student's cells, and coming back from whatever they do.

It holds an IPython shell, as a Jupyter kernel does, but has no sockets or debugger, and so starts far sooner.
"""

import json
import os
import signal
import sys
import time
from contextlib import suppress
from pathlib import Path
from queue import Empty, Queue
from subprocess import DEVNULL, PIPE, Popen
from threading import Thread
from typing import IO

from deskit.kernel import limits
from deskit.kernel.errors import shortened

_SECONDS_TO_START = 120
_SECONDS_TO_OBEY_AN_INTERRUPT = 3

Reply = dict[str, str]
"""If something went wrong, "error" says what, and "kind" is "name", "overdue" or "other"."""


class KernelLost(Exception):
    """The kernel died or was killed, and what it held is gone."""


class PastDeadline(BaseException):
    """The time for the whole run is up. No check may take this for a fault in an answer."""


class StudentKernel:
    """`folder` is where the cells run. `deadline` is by time.time()."""

    def __init__(self, folder: Path, private: Path, variant: int, timeout: int, deadline: float) -> None:
        self._folder, self._private, self._variant = folder, private, variant
        self.timeout, self.deadline = timeout, deadline
        self.has_timed_out = False
        self._process: Popen[bytes] | None = None
        self._replies: Queue[bytes] = Queue()

    def start(self) -> None:
        self.stop()
        program = f"from deskit.grading.marking.in_kernel import serve; serve({self._variant})"
        paths = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        environment = {
            **os.environ,
            **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1"),
            "IPYTHONDIR": str(self._private),
            "MPLBACKEND": "agg",
            "PYTHONPATH": os.pathsep.join(filter(os.path.isabs, paths)),
        }
        self._process = Popen(
            [sys.executable, "-P", "-c", program],
            cwd=self._folder,
            env=environment,
            stdin=PIPE,
            stdout=PIPE,
            stderr=DEVNULL,
            start_new_session=True,
        )
        self._replies = Queue()
        Thread(target=_relay, args=(self._process.stdout, self._replies), daemon=True).start()
        try:
            self._reply(_SECONDS_TO_START)
        except (Empty, KernelLost):
            raise RuntimeError("the kernel did not start") from None

    def stop(self) -> None:
        """Kill the kernel, and whatever it has started."""
        process, self._process = self._process, None
        if process:
            with suppress(OSError):
                if sys.platform != "win32":
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
            process.wait()
            with suppress(OSError):
                assert process.stdin
                process.stdin.close()

    def ask(self, action: str, **details: object) -> Reply:
        """Have `in_kernel` do something. If it takes too long, it is interrupted, or else killed."""
        assert self._process and self._process.stdin
        with suppress(OSError):  # a kernel that has died is noticed below
            self._process.stdin.write(json.dumps({"action": action, **details}).encode() + b"\n")
            self._process.stdin.flush()
        with suppress(Empty):
            return self._reply(self.timeout)
        self.has_timed_out, overdue = True, f"it was still running after {self.timeout} seconds"
        if sys.platform != "win32":
            self._process.send_signal(signal.SIGINT)
            with suppress(Empty, KernelLost):
                self._reply(_SECONDS_TO_OBEY_AN_INTERRUPT)
                return {"error": f"{overdue}, and was interrupted", "kind": "overdue"}
        raise KernelLost(f"{overdue}, and had to be killed")

    def _reply(self, seconds: float) -> Reply:
        left = self.deadline - time.time()
        try:
            line = self._replies.get(timeout=max(0, min(seconds, left)))
        except Empty:
            if left < seconds:
                raise PastDeadline from None
            raise
        with suppress(ValueError, RecursionError):
            reply = json.loads(line)
            if isinstance(reply, dict) and all(isinstance(value, str) for value in reply.values()):
                return {key: text if key == "data" else shortened(text, 600) for key, text in reply.items()}
        raise KernelLost("its answer could not be read" if line else "it killed the kernel")


def _relay(pipe: IO[bytes], replies: Queue[bytes]) -> None:
    """Pass each line on, and an empty one at the end. A pipe cannot be read with a time limit on Windows."""
    with pipe:
        while (line := pipe.readline(3 * limits.FILE_BYTES)) and replies.empty():
            replies.put(line)
    replies.put(b"")
