"""Background work that never blocks the window and never piles up: one job runs, and one waits."""

import ctypes
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from queue import SimpleQueue
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from ..core.base.errors import ClassifuseError
from ..core.base.jobs import Cancelled, Job

THREAD = "classifuse-worker"
# A cancelled job that takes longer than this to stop is left to finish unheard. The next one then starts in
# time to take over a fit that the two have in common.
GRACE_MS = 60
CLOSING_SECONDS = 0.05
MOST_ABANDONED = 2
LARGE_JOB_SECONDS = 0.5


@dataclass(eq=False)
class _Run:
    work: Callable[[], Any]
    patience: float
    job: Job
    thread: _Thread | None = None
    started: float = 0.0
    reported: float = 0.0
    muted: bool = False


class _Thread(threading.Thread):
    """Takes one job after another. A thread for each would cost every frame of a drag its start, and memory."""

    def __init__(self) -> None:
        super().__init__(name=THREAD, daemon=True)
        self.tasks: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.start()

    def run(self) -> None:
        while task := self.tasks.get():
            task()
            del task  # or it would hold on to its scene while the thread is idle

    def retire(self) -> None:
        """End after the present job."""
        self.tasks.put(None)


def _return_freed_memory() -> None:
    """glibc keeps what each thread has freed, which after work on a large table is hundreds of megabytes."""
    if sys.platform == "linux" and hasattr(libc := ctypes.CDLL(None), "malloc_trim"):
        libc.malloc_trim(0)


def describe(error: BaseException) -> str:
    if isinstance(error, ClassifuseError):
        return str(error)
    traceback.print_exception(error)
    return f"Something went wrong ({type(error).__name__}: {error})."


class Worker(QObject):
    """All methods run on the window's thread, except `_execute`. So do the signals' receivers.

    Work is a function of immutable values. If it returns an iterator, each item is delivered.
    """

    delivered = Signal(object)
    failed = Signal(str)
    progressed = Signal(str, float)
    finished = Signal()  # nothing is running or waiting any more
    _heard = Signal(object, str, object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._running: _Run | None = None
        self._waiting: _Run | None = None
        self._abandoned: list[_Run] = []
        self._thread: _Thread | None = None
        self._closed = False
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._make_way)
        self._heard.connect(self._hear, Qt.ConnectionType.QueuedConnection)

    @property
    def busy(self) -> bool:
        return self._waiting is not None or (self._running is not None and not self._running.muted)

    @property
    def has_waiting(self) -> bool:
        return self._waiting is not None

    def submit(self, work: Callable[[], Any], patience: float = 0.0) -> None:
        """Replace the waiting job. Once this one runs, a newer one lets it have `patience` seconds.

        With patience, quick jobs finish and are shown, so that a fast drag cannot starve the picture.
        Without, only the newest job is ever heard from.
        """
        if self._closed:
            return
        self._waiting = _Run(work, patience, self.new_job())
        if self._running is None:
            self._start()
        elif not self._running.patience:
            self._stop_running()
        elif not self._timer.isActive():
            left = self._running.started + self._running.patience - time.monotonic()
            self._timer.start(max(0, round(1000 * left)))

    def new_job(self) -> Job:
        return Job()

    def cancel(self) -> None:
        was_busy, self._waiting = self.busy, None
        self._stop_running()
        if was_busy:
            self.finished.emit()

    def close(self) -> None:
        """Cancel everything, and wait a moment for it to stop."""
        self._closed, self._waiting = True, None
        self._stop_running()
        self._timer.stop()
        for thread in filter(None, [self._thread, *(run.thread for run in self._abandoned)]):
            thread.retire()
            thread.join(CLOSING_SECONDS)

    def _stop_running(self) -> None:
        if self._running and not self._running.muted:
            self._running.muted = True
            self._running.job.cancel()
            self._timer.start(GRACE_MS)

    def _make_way(self) -> None:
        if self._running and not self._running.muted:
            self._stop_running()
        elif self._running and len(self._abandoned) < MOST_ABANDONED:
            assert self._thread
            self._abandoned.append(self._running)
            self._thread.retire()
            self._thread = None
            self._start()

    def _start(self) -> None:
        self._timer.stop()
        run = self._running = self._waiting
        self._waiting = None
        if run:
            run.started = run.reported = time.monotonic()
            if self._thread is None:
                self._thread = _Thread()
                self.destroyed.connect(lambda _=None, thread=self._thread: thread.retire())
            run.thread = self._thread
            run.thread.tasks.put(partial(self._execute, run))

    def _execute(self, run: _Run) -> None:
        """Runs on the worker's thread."""

        def tell(kind: str, value: object = None) -> None:
            if not self._closed:
                self._heard.emit(run, kind, value)

        def report(stage: str, fraction: float) -> None:
            if time.monotonic() - run.reported > 0.1:
                run.reported = time.monotonic()
                tell("progress", (stage, fraction))

        run.job.on_progress = report
        try:
            with run.job.running():
                result = run.work()
                items: Iterable[Any] = result if isinstance(result, Iterator) else [result]
                for item in items:
                    tell("item", item)
        except Cancelled:
            pass
        except BaseException as error:  # a plugin's `sys.exit` too, or the thread would take no further job
            tell("error", describe(error))
        finally:
            run.job.on_progress = None
            if time.monotonic() - run.started > LARGE_JOB_SECONDS:
                _return_freed_memory()
            tell("end")

    def _hear(self, run: _Run, kind: str, value: Any) -> None:
        if self._closed:
            return
        if kind == "end":
            if run in self._abandoned:
                self._abandoned.remove(run)
                if self._running and self._running.muted:
                    self._make_way()
                return
            self._start()
            if not self.busy and not run.muted:
                self.finished.emit()
        elif run.muted:
            return
        elif kind == "item":
            self.delivered.emit(value)
        elif kind == "error":
            self.failed.emit(value)
        else:
            self.progressed.emit(*value)


def close_workers(owner: QObject) -> None:
    """Stop every worker and timer under a window or dialog."""
    workers = owner.findChildren(Worker)
    for timer in owner.findChildren(QTimer):
        timer.stop()
    for worker in workers:
        worker.blockSignals(True)
        worker.cancel()
    for worker in workers:
        worker.close()
