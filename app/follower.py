"""Keeping a panel's result up to date, without slowing the plots."""

import threading
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from ..core.base.jobs import Job
from .document import Document
from .worker import Worker

DURING_DRAG_MS = 200
DRAG_SHARE = 0.15  # of the time during a drag, at most


class _RightOfWay:
    """While a frame is on its way, followers wait at their next checkpoint. Two threads would share one interpreter."""

    def __init__(self) -> None:
        self._free, self._until = threading.Event(), 0.0

    def claim(self, seconds: float) -> None:
        self._until = time.monotonic() + seconds
        self._free.clear()

    def release(self) -> None:
        self._free.set()

    def wait(self) -> None:
        self._free.wait(max(0, self._until - time.monotonic()))


RIGHT_OF_WAY = _RightOfWay()


class _Deferring(Job):
    """A fit that others may be waiting for runs as a job of its own, and so never waits."""

    @property
    def must_stop(self) -> bool:
        RIGHT_OF_WAY.wait()
        return super().must_stop


class Follower(Worker):
    """After `ask`, it waits `every_ms` for further changes, and then runs the work that `work_now` gives.

    It does not begin while `must_wait` is true.
    """

    went_stale = Signal()  # what the panel shows has been out of date for `stale_ms`

    def __init__(
        self,
        parent: QObject,
        document: Document,
        work_now: Callable[[], Callable[[], Any]],
        every_ms: int,
        stale_ms: int,
        patience: float,
        must_wait: Callable[[], bool] = lambda: False,
    ) -> None:
        super().__init__(parent)
        self.document, self.work_now, self.every_ms, self.patience = document, work_now, every_ms, patience
        self.must_wait = must_wait
        self._began = self._took = 0.0  # in seconds, of the last work
        self._dragged = 0.0  # when a drag last moved
        self._due = QTimer(self, singleShot=True)
        self._due.timeout.connect(self._begin)
        self._late = QTimer(self, singleShot=True, interval=stale_ms)
        self._late.timeout.connect(self.went_stale)
        self.delivered.connect(self._note_result)
        self.failed.connect(self._note_result)
        document.changed.connect(self._note_edit)

    @property
    def settled(self) -> bool:
        return not (self._due.isActive() or self.busy)

    @property
    def _dragging(self) -> bool:
        return time.monotonic() - self._dragged < DURING_DRAG_MS / 1000

    def ask(self, outdated: bool = True) -> None:
        """`outdated` is false if what the panel shows is still true meanwhile."""
        if not self._due.isActive():
            self._due.start(DURING_DRAG_MS if self._dragging else self.every_ms)
        if outdated and not self._late.isActive():
            self._late.start()

    def cancel(self) -> None:
        self._due.stop()
        self._late.stop()
        super().cancel()

    def new_job(self) -> Job:
        return _Deferring()

    def _note_edit(self) -> None:
        self._dragged = time.monotonic() if self.document.continuing else 0.0

    def _begin(self) -> None:
        if self.must_wait():
            super().cancel()  # what is running is out of date, and in the way
            self._due.start(self.every_ms)
        elif self._dragging and time.monotonic() < self._began + self._took / DRAG_SHARE:
            self._due.start(DURING_DRAG_MS)
        else:
            self._began = time.monotonic()
            self.submit(self.work_now(), self.patience)

    def _note_result(self) -> None:
        self._took = time.monotonic() - self._began
        self._late.stop()
        if self._due.isActive() or self.has_waiting:
            self._late.start()
