"""Drives the real window with mouse events. It uses the display if there is one, and never the user's settings."""

import atexit
import math
import os
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from PySide6.QtCore import QEvent, QEventLoop, QObject, QPointF, QSettings, Qt, QTimer
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication
from timing import FRAME

from classifuse.app import recovery
from classifuse.app.canvas.plot import Plot
from classifuse.app.launch import start_qt
from classifuse.app.window import Window
from classifuse.core.base.blocks import IntBlock
from classifuse.core.scene.contents import Selection
from classifuse.core.scene.scene import Scene


@cache
def application() -> QApplication:
    if not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")) and os.name == "posix":
        os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder.name)
    recovery.folder = lambda: Path(folder.name) / "recovery"
    return start_qt()


def wait_for(condition: Callable[[], object]) -> None:
    tick = QTimer(interval=20)
    tick.start()
    while not condition():
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def pause(seconds: float) -> None:
    loop = QEventLoop()
    timer = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(loop.quit)
    timer.start(max(0, round(1000 * seconds)))
    loop.exec()


def settle(window: Window) -> None:
    canvas = window.workspace.canvas
    wait_for(
        lambda: (
            canvas.current
            and canvas.pictures.shown
            and canvas.pictures.shown.quality == "thorough"
            and window.workspace.scores.settled
        )
    )
    pause(0.15)


@contextmanager
def opened(scene: Scene, size: tuple[int, int] = (1920, 1080), plot: int = 0) -> Iterator[Window]:
    """A window of this size, or one whose plot has this side."""
    application()
    window = Window((), scene)
    window.document.allows = lambda warning: True  # nobody is there to accept a long job
    window.setWindowFlag(Qt.WindowType.X11BypassWindowManagerHint)
    window.setWindowState(Qt.WindowState.WindowNoState)
    window.setGeometry(0, 0, *size)
    window.show()
    pause(0.2)
    for _ in range(3 if plot else 0):
        area = window.workspace.canvas.plots[0].area
        window.resize(window.width() + plot - int(area.width()), window.height() + plot - int(area.height()))
        pause(0.2)
    settle(window)
    yield window
    window.document.state.saved = window.document.scene
    window.close()
    window.deleteLater()
    pause(0.05)
    QSettings().clear()


def mouse(plot: Plot, kind: QEvent.Type, position: QPointF) -> None:
    left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
    button, held = (
        none if kind == QEvent.Type.MouseMove else left,
        none if kind == QEvent.Type.MouseButtonRelease else left,
    )
    event = QMouseEvent(kind, position, plot.mapToGlobal(position), button, held, Qt.KeyboardModifier.NoModifier)
    QApplication.sendEvent(plot.viewport(), event)


class _Painted(QObject):
    """Knows which scene each plot last painted: its handles, and its regions."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self.canvas = window.workspace.canvas
        self.last: dict[QObject, tuple[object, object]] = {}
        for plot in self.canvas.plots:
            plot.viewport().installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint and self.canvas.pictures.shown:
            self.last[watched] = self.canvas.stage.scene, self.canvas.pictures.shown.request.scene
        return False

    def shows(self, regions: bool) -> bool:
        scenes = [self.last.get(plot.viewport(), (None, None))[regions] for plot in self.canvas.plots]
        return all(scene is self.canvas.document.scene for scene in scenes)


def edit_times(
    window: Window, edit: Callable[[int], None], frames: int = 150, regions: bool = True, paced: bool = True
) -> list[float]:
    """Seconds from each edit, which gets the frame's number, until every plot has painted it."""
    painted, times = _Painted(window), []
    for frame in range(frames):
        before, began = window.document.scene, time.perf_counter()
        edit(frame)
        if window.document.scene is before:
            continue
        wait_for(lambda: painted.shows(regions))
        times.append(time.perf_counter() - began)
        if paced:
            pause(FRAME - times[-1])
    assert len(times) > frames / 2, "the edits changed nothing"
    return times


def drag_times(window: Window, frames: int = 150, regions: bool = True, paced: bool = True) -> list[float]:
    """In a table, a whole class is dragged."""
    scene, plot = window.document.scene, window.workspace.canvas.plots[0]
    if scene.blobs:
        start = QPointF(*plot.mapping.of(scene.blobs[len(scene.blobs) // 2].centre))
    else:
        assert scene.points
        rows = (scene.points.classes.array[:, -1] == 0).nonzero()[0]
        start = QPointF(*plot.mapping.of_rows(scene.points, rows[:1])[0])
        target = plot.target_at(start)
        window.document.select(Selection(points=IntBlock(sorted({*rows.tolist(), target.index if target else 0}))))
    mouse(plot, QEvent.Type.MouseButtonPress, start)

    def place(frame: int) -> QPointF:
        return start + QPointF(math.cos(frame / 9), math.sin(frame / 9)) * plot.area.height() / 12

    times = edit_times(window, lambda frame: mouse(plot, QEvent.Type.MouseMove, place(frame)), frames, regions, paced)
    mouse(plot, QEvent.Type.MouseButtonRelease, place(frames - 1))
    return times
