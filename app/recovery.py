"""Keeping a copy of unsaved work, to offer back if the process is killed.

Each unsaved scene has its own file, which its window holds a lock on. A file whose lock is free was left by a crash.
"""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from time import time_ns

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from ..core.base.files import write_file
from ..core.base.jobs import checkpoint
from ..core.scene.file import scene_parts
from ..core.scene.scene import Scene
from .state import State
from .worker import Worker

EVERY_MS = 700


def folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


def _lock(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


@dataclass(eq=False)
class Copy:
    """A recovery file, and the lock on it."""

    path: Path
    lock: QLockFile
    written: Scene | None = None

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.lock.unlock()


def _remove_abandoned_drafts() -> None:
    """A kill in the middle of writing a copy leaves its draft, which holds rows and is of no use."""
    for draft in folder().glob(".*.tmp"):
        lock = _lock(folder() / draft.name.split(".")[1])
        if lock.tryLock(0):
            with suppress(OSError):
                draft.unlink()
            lock.unlock()


def find_orphan() -> Copy | None:
    """The newest copy that no running window owns, now locked by this one."""
    _remove_abandoned_drafts()
    for path in sorted(folder().glob("*.json"), reverse=True):
        lock = _lock(path)
        if lock.tryLock(0) and path.exists():
            return Copy(path, lock)
    return None


def _new_copy() -> Copy:
    path = folder() / f"{time_ns()}-{secrets.token_hex(4)}.json"
    with suppress(OSError):  # the write then fails too, and says why
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    lock = _lock(path)
    lock.tryLock(0)
    return Copy(path, lock)


class Recovery(QObject):
    def __init__(self, parent: QObject, unsaved: Callable[[], list[State]]) -> None:
        super().__init__(parent)
        self.unsaved = unsaved
        self.copies: dict[State, Copy] = {}
        self._writing = Lock()
        self.worker = Worker(self)
        self._due = QTimer(self, singleShot=True, interval=EVERY_MS)
        self._due.timeout.connect(self.flush)
        self._rested = QTimer(self, singleShot=True, interval=EVERY_MS)
        self._rested.timeout.connect(self.flush)

    def follow(self, continuing: bool) -> None:
        """A gesture's further steps are copied once it rests, since writing a large table would slow them."""
        if continuing:
            self._rested.start()
        elif not self._due.isActive():
            self._due.start()

    def flush(self) -> None:
        states = self.unsaved()
        self._discard([state for state in self.copies if state not in states])
        for state in states:
            if state not in self.copies:
                self.copies[state] = _new_copy()
        if outdated := [(copy, state.scene) for state, copy in self.copies.items() if copy.written is not state.scene]:
            self.worker.submit(partial(self._write, outdated), patience=60)

    def _write(self, outdated: list[tuple[Copy, Scene]]) -> None:
        """Runs on the worker's thread."""
        for copy, scene in outdated:
            with self._writing:
                checkpoint()  # a copy is discarded only after this job has been cancelled
                if copy.written is not scene:
                    write_file(copy.path, scene_parts(scene.without_findings()))
                    copy.written = scene

    def _discard(self, states: list[State]) -> None:
        if states:
            self.worker.cancel()
            with self._writing:
                for state in states:
                    self.copies.pop(state).discard()

    def adopt(self, orphan: Copy, state: State) -> None:
        """Take over a copy that has just been restored, with no moment at which it is nowhere."""
        self._discard([state] if state in self.copies else [])
        orphan.written = state.scene
        self.copies[state] = orphan

    def close(self) -> None:
        """The user has saved or chosen to discard."""
        self._discard(list(self.copies))
