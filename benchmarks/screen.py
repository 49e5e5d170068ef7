"""From a real mouse move to changed pixels on the X server. It needs a display, and libXtst."""

import ctypes
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

from timing import FRAME, Result

# Each program shows three classes, and prints where to press and a row of pixels that the regions will change.
OURS = """
from driver import opened, application
from PySide6.QtCore import QPointF
from classifuse.core import load_scene
with opened(load_scene("product-rule"), (1280, 720)) as window:
    plot = window.workspace.canvas.plots[0]
    press = plot.mapToGlobal(QPointF(*plot.mapping.of(window.document.scene.blobs[0].centre))).toPoint()
    row = plot.mapToGlobal(plot.area.bottomLeft() + QPointF(2, -3)).toPoint()
    print(press.x(), press.y(), row.x(), row.y(), int(plot.area.width()) - 4, flush=True)
    application().exec()
"""
THEIRS = """
import numpy as np
from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg
from matplotlib.figure import Figure
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication
from sklearn.inspection import DecisionBoundaryDisplay
from sklearn.naive_bayes import GaussianNB
from classifuse import load_scene, training_rows
x, y = training_rows(load_scene("product-rule"))
x, y = x.to_numpy(), np.unique(y, return_inverse=True)[1]
application, canvas = QApplication([]), FigureCanvasQTAgg(Figure((7, 6), 100))
axes = canvas.figure.add_axes((0.07, 0.07, 0.92, 0.92))
def draw(event):
    moved = x + (y == 0)[:, None] * (np.array([event.x - 250, event.y - 250]) / 85 if event else 0)
    axes.clear()
    model = GaussianNB().fit(moved, y)
    DecisionBoundaryDisplay.from_estimator(model, x, grid_resolution=100, response_method="predict", ax=axes, alpha=0.3)
    axes.scatter(*moved.T, c=y)
    canvas.draw_idle()
canvas.mpl_connect("motion_notify_event", draw)
draw(None)
canvas.setWindowFlag(Qt.WindowType.X11BypassWindowManagerHint)
canvas.setGeometry(0, 0, 700, 600)
canvas.show()
QTimer.singleShot(500, lambda: print(250, 350, 52, 545, 630, flush=True))
application.exec()
"""


class _Image(ctypes.Structure):
    _fields_ = (("sizes", ctypes.c_int * 4), ("data", ctypes.c_void_p))


class _Server:
    def __init__(self) -> None:
        self.x, self.test = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libXtst.so.6")
        self.x.XOpenDisplay.restype, self.x.XGetImage.restype = ctypes.c_void_p, ctypes.POINTER(_Image)
        self.display = ctypes.c_void_p(self.x.XOpenDisplay(None))
        self.root = ctypes.c_ulong(self.x.XDefaultRootWindow(self.display))

    def move(self, across: int, down: int) -> None:
        self.test.XTestFakeMotionEvent(self.display, -1, across, down, 0)
        self.x.XFlush(self.display)

    def press(self, down: bool) -> None:
        self.test.XTestFakeButtonEvent(self.display, 1, down, 0)
        self.x.XFlush(self.display)

    def row(self, left: int, top: int, width: int) -> bytes:
        image = self.x.XGetImage(self.display, self.root, left, top, width, 1, ctypes.c_ulong(-1), 2)
        pixels = ctypes.string_at(image.contents.data, 4 * width)
        self.x.XDestroyImage(image)
        return pixels


def _latency(server: _Server, program: str) -> float:
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_DATA_HOME": home, "PYTHONPATH": sys.path[0]}
        process = subprocess.Popen([sys.executable, "-c", program], env=environment, stdout=subprocess.PIPE)
        try:
            assert process.stdout
            across, down, *row = map(int, process.stdout.readline().split())
            server.move(across, down)
            time.sleep(0.3)
            server.press(True)
            times = []
            for step in range(1, 120):
                before, start = server.row(*row), time.perf_counter()
                server.move(across + round(60 * math.sin(step / 3)), down + round(40 * math.cos(step / 3)) - 40)
                while server.row(*row) == before and time.perf_counter() < start + 1:
                    time.sleep(0.0005)
                times.append(time.perf_counter() - start)
                time.sleep(FRAME)
            return statistics.median(times)
        finally:
            server.press(False)
            process.kill()
            process.wait()


def mouse_to_screen() -> Iterator[Result]:
    if os.environ.get("DISPLAY"):
        server = _Server()
        ours, theirs = zip(*((_latency(server, OURS), _latency(server, THEIRS)) for _ in range(3)))
        times = statistics.median(ours), statistics.median(theirs)
        yield Result("From a mouse move to the X server's pixels", "DecisionBoundaryDisplay at 100×100", *times, 4)
