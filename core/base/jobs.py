"""Cancellation and progress for long work, and splitting it across cores.

Long loops call `checkpoint`, which does nothing unless the caller runs them inside a `Job`.
"""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from contextvars import ContextVar, copy_context

import numpy as np

from .blas import one_blas_thread_if

HANDOVER_SECONDS = 0.3
POLL_SECONDS = 0.02  # how often a job that waits looks whether it was cancelled
CORES = min(os.process_cpu_count() or 1, 4)
_HELPERS = ThreadPoolExecutor(max(CORES - 1, 1), "classifuse-helper")

# glibc maps and unmaps every large temporary array, and the page faults cost more than the arithmetic.
# Freeing one big block raises its threshold, after which it reuses memory.
np.empty(30 << 20, np.uint8)


class Cancelled(BaseException):
    """Raised at a checkpoint of a cancelled job. Not an `Exception`, so that nothing swallows it."""


class Job:
    """Work that another thread may cancel. `on_progress(stage, fraction)` runs on the working thread."""

    def __init__(self, on_progress: Callable[[str, float], None] | None = None) -> None:
        self.on_progress = on_progress
        self._cancelled_at = math.inf

    def cancel(self) -> None:
        self._cancelled_at = min(self._cancelled_at, time.monotonic())

    @property
    def cancelled_at(self) -> float:
        """Infinite while the work is still wanted."""
        return self._cancelled_at

    @property
    def must_stop(self) -> bool:
        return self.cancelled_at < math.inf

    def report(self, stage: str, fraction: float) -> None:
        if on_progress := self.on_progress:
            on_progress(stage, fraction)

    @contextmanager
    def running(self) -> Iterator[None]:
        token = _job.set(self)
        try:
            yield
        finally:
            _job.reset(token)


class SharedJob(Job):
    """Work that several jobs wait for. It stops once none of them has wanted it for a moment.

    That moment lets a job's successor, such as the picture after a zoom, take the work over.
    """

    def __init__(self, first: Job) -> None:
        super().__init__()
        self.members = [first]

    @property
    def cancelled_at(self) -> float:
        return max(member.cancelled_at for member in self.members)

    @property
    def must_stop(self) -> bool:
        return time.monotonic() > self.cancelled_at + HANDOVER_SECONDS

    def report(self, stage: str, fraction: float) -> None:
        for member in self.members:
            member.report(stage, fraction)


_job: ContextVar[Job | None] = ContextVar("job", default=None)
_quiet: ContextVar[bool] = ContextVar("quiet", default=False)


def current_job() -> Job | None:
    return _job.get()


def checkpoint(stage: str = "", fraction: float = 0.0) -> None:
    """Stop here if the job was cancelled. With a `stage`, also report progress."""
    job = _job.get()
    if job is None:
        return
    if job.must_stop:
        raise Cancelled
    if stage and not _quiet.get():
        job.report(stage, fraction)


@contextmanager
def quietly() -> Iterator[None]:
    """Inner steps can still be cancelled, but leave the reporting to the outer loop."""
    token = _quiet.set(True)
    try:
        yield
    finally:
        _quiet.reset(token)


def in_chunks[T](work: Callable[[slice], T], total: int, size: int, stage: str = "", alone: bool = False) -> list[T]:
    """Call `work` on even, consecutive slices of `range(total)`, none longer than `size`.

    The calling thread takes slices in turn with whichever helpers are free, so it never waits for one to start.
    """
    count = max(1, -(-total // size))
    waiting, results = deque(range(count)), dict[int, T]()

    def take_turns() -> None:
        try:
            for number in _drained(waiting):
                checkpoint(stage, number / count)
                results[number] = work(slice(total * number // count, total * (number + 1) // count))
        finally:
            waiting.clear()  # after an error, the others stop too

    # On fewer than four slices, passing the interpreter's lock costs more than a helper saves.
    n_helpers = 0 if alone or count < 4 else CORES - 1
    with one_blas_thread_if(n_helpers > 0):  # the cores are taken already
        helpers = [_HELPERS.submit(copy_context().run, take_turns) for _ in range(n_helpers)]
        try:
            take_turns()
        finally:
            failures = [helper.exception() for helper in helpers if not helper.cancel()]
    for failure in filter(None, failures):
        raise failure
    return [results[number] for number in range(count)]


def _drained(queue: deque[int]) -> Iterator[int]:
    with suppress(IndexError):
        while True:
            yield queue.popleft()
