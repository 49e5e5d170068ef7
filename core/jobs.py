"""Cancellation and progress for long work, and splitting it across cores.

Long loops call `checkpoint`, which does nothing unless the caller runs them inside a `Job`.
"""

import os
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

import numpy as np

T = TypeVar("T")

CORES = min(os.cpu_count() or 1, 4)

# glibc maps and unmaps every large temporary array, and the page faults cost more than the arithmetic.
# Freeing one big block raises its threshold, after which it reuses memory.
np.empty(30 << 20, np.uint8)


class Cancelled(BaseException):
    """Raised at a checkpoint of a cancelled job. Not an `Exception`, so that nothing swallows it."""


class Job:
    """Work that another thread may cancel. `report(stage, fraction)` runs on the working thread."""

    def __init__(self, report: Callable[[str, float], None] | None = None) -> None:
        self.report = report
        self.cancelled = threading.Event()

    @contextmanager
    def running(self) -> Iterator[None]:
        token = _job.set(self)
        try:
            yield
        finally:
            _job.reset(token)


_job: ContextVar[Job | None] = ContextVar("job", default=None)


def checkpoint(stage: str = "", fraction: float = 0.0) -> None:
    """Stop here if the job was cancelled. With a `stage`, also report progress."""
    job = _job.get()
    if job is None:
        return
    if job.cancelled.is_set():
        raise Cancelled
    if stage and job.report:
        job.report(stage, fraction)


@contextmanager
def quietly() -> Iterator[None]:
    """Inner steps can still be cancelled, but leave the reporting to the outer loop."""
    outer, inner = _job.get(), Job()
    inner.cancelled = outer.cancelled if outer else inner.cancelled
    with inner.running():
        yield


def in_chunks(work: Callable[[slice], T], total: int, size: int, stage: str = "") -> list[T]:
    """Call `work` on consecutive slices of `range(total)`, on several cores when there are many."""

    def step(start: int) -> T:
        checkpoint(stage, start / max(total, 1))
        return work(slice(start, min(start + size, total)))

    starts = range(0, max(total, 1), size)
    if len(starts) < 4 or CORES == 1:
        return [step(start) for start in starts]
    context = copy_context()
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda start: context.copy().run(step, start), starts))
