"""A kernel that runs a student's cells, and comes back from whatever they do."""

import json
import os
from contextlib import suppress
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from nbclient import NotebookClient
from nbclient.exceptions import CellTimeoutError, DeadKernelError
from nbclient.util import run_sync
from nbformat import v4

from deskit.grading.marking.kernels import QUIET, kernel_manager
from deskit.kernel import limits
from deskit.kernel.errors import shortened

_SECONDS_TO_START = 120
_SECONDS_TO_OBEY_AN_INTERRUPT = 3
_MOST_MESSAGES_FROM_A_CELL = 20_000
UNCOLLECTED = "The answer could not be collected"
_IN_KERNEL = "__import__('deskit.grading.marking.in_kernel', fromlist=['_'])"


class KernelLost(Exception):
    """The kernel died or was killed, and what it held is gone."""


class _Client(NotebookClient):
    messages = 0
    error = ""

    def process_message(self, msg: dict[str, Any], cell: Any, cell_index: int) -> Any:
        """Keep no output, so that a flood of it takes no memory."""
        self.messages += 1
        if self.messages == _MOST_MESSAGES_FROM_A_CELL:
            self.km.provisioner.process.kill()  # type: ignore[union-attr]
        if msg["msg_type"] == "error":
            self.error = shortened(f"{msg['content']['ename']}: {msg['content']['evalue']}".rstrip(": "), 300)
        return super().process_message(msg, cell, cell_index) if msg["msg_type"] == "status" else None


class StudentKernel:
    def __init__(self, scratch: Path, timeout: int) -> None:
        self.folder, self._private, self._timeout = scratch / "work", scratch, timeout
        self._mailbox = scratch / "mailbox"
        self._client: _Client | None = None

    def start(self) -> None:
        self.stop()
        manager = kernel_manager(self._private)
        self._client = client = _Client(v4.new_notebook(), km=manager, allow_errors=True, log=QUIET)  # type: ignore[no-untyped-call]
        client.iopub_timeout, client.record_timing = 2, False
        environment = {
            **os.environ,
            **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "LOKY_MAX_CPU_COUNT"), "1"),
            "IPYTHONDIR": str(self._private / "ipython"),
            "MPLBACKEND": "agg",
        }
        client.start_new_kernel(cwd=self.folder, env=environment, stdout=DEVNULL, stderr=DEVNULL)
        client.start_new_kernel_client()
        if error := self._execute(
            f"{_IN_KERNEL}.begin({str(self._mailbox)!r}, get_ipython())", _SECONDS_TO_START
        ):
            raise RuntimeError(f"The kernel could not be prepared: {error}")

    def stop(self) -> None:
        """Kill the kernel, and whatever it has started."""
        client, self._client = self._client, None
        if client and client.km:
            with suppress(RuntimeError, OSError):
                run_sync(client.km.shutdown_kernel)(now=True)  # type: ignore[arg-type]
            if client.kc:
                client.kc.stop_channels()

    def run(self, source: str) -> str:
        """Say what went wrong, if anything did. A cell that takes too long is interrupted, or else killed."""
        try:
            return self._execute(source, self._timeout)
        except CellTimeoutError:
            assert self._client and self._client.km
            run_sync(self._client.km.interrupt_kernel)()  # type: ignore[arg-type]
        overdue = f"it was still running after {self._timeout} seconds"
        try:
            self._execute("None", _SECONDS_TO_OBEY_AN_INTERRUPT)
        except (CellTimeoutError, KernelLost):
            raise KernelLost(f"{overdue}, and had to be killed") from None
        return f"{overdue}, and was interrupted"

    def ask(self, request: str, enclosure: str = "") -> dict[str, str]:
        """Call a function of `in_kernel`, and collect its reply."""
        self._mailbox.unlink(missing_ok=True)
        self._mailbox.write_text(enclosure, encoding="utf-8")
        if error := self.run(f"{_IN_KERNEL}.{request}"):
            return {"failed": f"{UNCOLLECTED}: {error}."}
        with suppress(OSError, ValueError, RecursionError), self._mailbox.open("rb") as file:
            reply = json.loads(file.read(3 * limits.FILE_BYTES))
            if isinstance(reply, dict) and all(isinstance(value, str) for value in reply.values()):
                return reply
        return {"failed": "The answer could not be read."}

    def _execute(self, source: str, timeout: int) -> str:
        client = self._client
        assert client
        client.timeout, client.messages, client.error = timeout, 0, ""
        client.nb.cells = [cell := v4.new_code_cell(source)]  # type: ignore[no-untyped-call]
        try:
            client.execute_cell(cell, 0, store_history=False)
        except DeadKernelError:
            flooded = client.messages >= _MOST_MESSAGES_FROM_A_CELL
            raise KernelLost("it made too much output" if flooded else "it killed the kernel") from None
        return client.error
