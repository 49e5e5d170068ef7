"""Whole processes: launch time, memory and idling. Memory is read from /proc, so it needs Linux."""

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from timing import Result, race

EMPTY_WINDOW = """
import os, pyqtgraph as pg
class Plot(pg.PlotWidget):
    def paintEvent(self, event):
        super().paintEvent(event)
        os._exit(0)
application = pg.mkQApp()
window = Plot()
window.show()
application.exec()
"""
FIRST_REGIONS = """
import os
from classifuse.app.cli import main
from classifuse.app.canvas.painting import Painting
paint = Painting.paint
def paint_and_leave(self):
    paint(self)
    if self.plot.drawing:
        os._exit(0)
Painting.paint = paint_and_leave
main()
"""


def _python(*arguments: str) -> str:
    with tempfile.TemporaryDirectory() as home:
        settings = {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        if not os.environ.get("DISPLAY"):
            settings["QT_QPA_PLATFORM"] = "offscreen"
        command = [sys.executable, *arguments]
        return subprocess.run(command, env=os.environ | settings, check=True, capture_output=True, text=True).stdout


def launch() -> Iterator[Result]:
    times = race(lambda: _python("-c", FIRST_REGIONS), lambda: _python("-c", EMPTY_WINDOW), 7, 1)
    yield Result("Launch to first painted regions", "an empty pyqtgraph window", *times, 0.5)


def memory() -> Iterator[Result]:
    from library import write_million

    peak, early, late, idle = map(float, _python(__file__, "product-rule", "10000").split())
    yield Result("Peak memory, opening example", "300 MB", peak, 300, 1, unit="MB")
    yield Result("Memory after 10,000 frames", "after 1,000", late, early, 0.97, unit="MB")
    yield Result("CPU time in 3 idle seconds", "1% of a core", idle, 0.03, 1)
    with tempfile.TemporaryDirectory() as folder:
        peak = float(_python(__file__, str(write_million(folder)), "0").split()[0])
    yield Result("Peak memory, a million rows", "1 GB", peak, 1000, 1, unit="MB")


def megabytes(field: str) -> float:
    match = re.search(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())
    assert match
    return int(match[1]) * 1024 / 1e6


def _measure(source: str, frames: int) -> None:
    from driver import drag_times, opened, pause, settle

    from classifuse.core import load_scene

    with opened(load_scene(source)) as window:
        sizes = []
        for count in (frames // 10, frames - frames // 10) if frames else ():
            drag_times(window, count, paced=False)
            settle(window)
            sizes.append(megabytes("VmRSS"))
        pause(1)
        before = time.process_time()
        pause(3)
        print(megabytes("VmHWM"), *sizes, time.process_time() - before)


if __name__ == "__main__":
    _measure(sys.argv[1], int(sys.argv[2]))
