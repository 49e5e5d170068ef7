"""Keeping a copy of unsaved work, to offer back if the process is killed.

Each window has its own file, and holds a lock on it. A file whose lock is free was left by a crash.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from threading import Lock
from time import time_ns

from PySide6.QtCore import QLockFile, QObject, QStandardPaths, QTimer

from ..core.base.errors import ClassifuseError
from ..core.base.files import write_file
from ..core.scene.file import scene_parts
from ..core.scene.scene import Scene
from .worker import Worker

EVERY_MS = 700


def folder() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)) / "recovery"


def _lock(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only once its process is gone
    return lock


@dataclass
class Orphan:
    path: Path
    lock: QLockFile

    def discard(self) -> None:
        self.path.unlink(missing_ok=True)
        self.lock.unlock()


def find_orphan() -> Orphan | None:
    """The newest copy that no running window owns, now locked by this one."""
    for path in sorted(folder().glob("*.json"), reverse=True):
        lock = _lock(path)
        if lock.tryLock(0) and path.exists():
            return Orphan(path, lock)
    return None


class Recovery(QObject):
    def __init__(self, parent: QObject, unsaved: Callable[[], Scene | None]) -> None:
        super().__init__(parent)
        self.unsaved = unsaved
        self.path = folder() / f"{time_ns()}-{secrets.token_hex(4)}.json"
        self.lock = _lock(self.path)
        self._writing = Lock()
        self._wanted: Scene | None = None
        self.worker = Worker(self)
        self._due = QTimer(self, singleShot=True, interval=EVERY_MS)
        self._due.timeout.connect(self.flush)

    def follow(self) -> None:
        if not self._due.isActive():
            self._due.start()

    def flush(self) -> None:
        scene = self.unsaved()
        if scene is not self._wanted:
            if scene is None:
                self.worker.cancel()  # a copy that is still being written is no longer needed
            self._wanted = scene
            self._claim()
            self.worker.submit(partial(self._write, scene), patience=60)

    def _claim(self) -> None:
        if not self.lock.isLocked():
            try:
                self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            except OSError:
                return  # the write then fails too, and says why
            self.lock.tryLock(0)

    def _write(self, scene: Scene | None) -> None:
        """Runs on the worker's thread."""
        with self._writing:
            if scene and self._wanted is not None:
                write_file(self.path, scene_parts(scene))
            elif self.path.exists():
                self.path.unlink()

    def adopt(self, orphan: Orphan) -> None:
        """Take over a copy that has just been restored, with no moment at which it is nowhere."""
        self._claim()
        self.worker.cancel()
        try:
            with self._writing:
                orphan.path.replace(self.path)
        except OSError as error:
            raise ClassifuseError(f"Could not move {orphan.path}: {error.strerror}.") from error
        self._wanted = self.unsaved()
        orphan.lock.unlock()

    def close(self) -> None:
        """The user has saved or chosen to discard."""
        self._wanted = None
        self._write(None)
        self.lock.unlock()
