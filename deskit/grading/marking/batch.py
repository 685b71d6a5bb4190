"""Marking several notebooks at a time, in workers that never outlive the run."""

import os
import signal
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace
from multiprocessing import get_context
from threading import Thread
from typing import Any

from deskit.grading.marking.jobs import Conditions, Job, mark_job, running_kernels
from deskit.grading.marking.marksheets import Marksheet


def mark_all(jobs: Sequence[Job], conditions: Conditions, workers: int) -> Generator[Marksheet, None, None]:
    """Yield each job's marks, as it is finished. Closing the iterator stops the workers at once."""
    context, waiting = get_context("spawn"), deque(jobs)
    # However this process ends, its end of the pipe closes, and the workers see that.
    lifeline, held_end = context.Pipe(duplex=False)

    def new_worker() -> ProcessPoolExecutor:
        """A pool of one, so that a crash costs a single notebook."""
        return ProcessPoolExecutor(1, context, initializer=_begin, initargs=(lifeline,))

    idle = [new_worker() for _ in range(min(workers, len(waiting)))]
    busy: dict[Future[Marksheet], tuple[Job, ProcessPoolExecutor]] = {}
    try:
        while waiting or busy:
            while waiting and idle:
                job, worker = waiting.popleft(), idle.pop()
                busy[worker.submit(mark_job, job, conditions)] = job, worker
            for future in wait(busy, return_when=FIRST_COMPLETED).done:
                job, worker = busy.pop(future)
                try:
                    sheet = future.result()
                except Exception as error:
                    sheet = replace(job.sheet, problem=f"The marker failed: {type(error).__name__}: {error}")
                    worker.shutdown()
                    worker = new_worker()
                idle.append(worker)
                yield sheet
    finally:
        held_end.close()
        for worker in (*idle, *(worker for _, worker in busy.values())):
            worker.shutdown()
        lifeline.close()


def _begin(lifeline: Any) -> None:
    # Ctrl+C reaches every process of the terminal, and it is for the main one to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ.update(OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    Thread(target=_end_with, args=(lifeline,), daemon=True).start()


def _end_with(lifeline: Any) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv()
    for kernel in list(running_kernels):
        kernel.stop()
    os._exit(0)
