"""How long the window goes without answering while it handles large tables, and what undo costs."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas
from driver import opened, pause, wait_for
from msgspec.structs import replace
from process import megabytes
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog
from timing import Result, seconds

from classifuse.app.dialogs.table_import import ImportDialog
from classifuse.app.window import Window
from classifuse.core.base.blocks import IntBlock
from classifuse.core.fitting.sources import load_scene
from classifuse.core.models.classifiers.catalogue import classifier_choice
from classifuse.core.scene import contents

LONGEST_STALL = 0.1
PROGRESS_WITHIN = 0.5


def _write_table(folder: Path, rows: int, features: int) -> Path:
    random, path = np.random.default_rng(0), folder / f"{rows}x{features}.csv"
    classes = random.integers(3, size=rows)
    values = random.standard_normal((rows, features)) + 0.3 * random.standard_normal((3, features))[classes]
    frame = pandas.DataFrame(values.round(6)).add_prefix("x").assign(label=np.array(list("abc"))[classes])
    frame.to_csv(path, index=False)
    return path


def _watched(title: str, work: Callable[[], object], shows_progress: bool = True) -> Iterator[Result]:
    """The longest gap between the beats of a 2 ms timer, and how soon a dialog came up."""
    beats, dialogs = [time.perf_counter()], list[float]()

    def beat() -> None:
        beats.append(time.perf_counter())
        if isinstance(QApplication.activeModalWidget(), QDialog):
            dialogs.append(beats[-1] - beats[0])

    timer = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    work()
    beat()
    timer.stop()
    took = f"takes {beats[-1] - beats[0]:.1f} s"
    yield Result(f"{title}: longest stall", "100 ms", float(np.diff(beats).max()), LONGEST_STALL, 1, took)
    if shows_progress and dialogs:
        yield Result(f"{title}: until progress shows", "half a second", dialogs[0], PROGRESS_WITHIN, 1)


def _drawn(window: Window) -> None:
    wait_for(lambda: window.workspace.canvas.current)


def _import(window: Window, path: Path) -> None:
    window.files.open(path)
    (dialog,) = window.findChildren(ImportDialog)
    wait_for(dialog.ok.isEnabled)
    dialog.ok.click()
    _drawn(window)


def _delete_row(window: Window, row: int) -> None:
    window.document.edit("Delete", lambda scene: contents.delete(scene, contents.Selection(points=IntBlock([row]))))
    _drawn(window)


def _keep_copy(window: Window) -> None:
    window.recovery.flush()
    wait_for(lambda: not window.recovery.worker.busy)


def _files(folder: Path, rows: int, features: int) -> Iterator[Result]:
    table, size = _write_table(folder, rows, features), f"{rows:,} × {features:,}"
    with opened(load_scene("matrix")) as window:
        yield from _watched(f"Import, {size}", lambda: _import(window, table))
        _delete_row(window, 0)
        yield from _watched(f"Recovery copy, {size}", lambda: _keep_copy(window), shows_progress=False)
        path = window.document.state.path = table.with_suffix(".json")
        yield from _watched(f"Save, {size}", window.files.save)
        window.files.new()
        yield from _watched(f"Open, {size}", lambda: (window.files.open(path), _drawn(window)))
        if rows > features:
            wait_for(lambda: window.workspace.scores.settled)
            pause(3)
            sizes = [megabytes("VmRSS")]
            for row in range(0, rows - 40, rows // 40)[:40]:
                _delete_row(window, row)
                sizes.append(megabytes("VmRSS"))
            wait_for(lambda: window.workspace.scores.settled)
            _keep_copy(window)
            note = f"at most {max(sizes) - sizes[0]:.0f} MB meanwhile, while scoring and keeping a recovery copy"
            added = max(megabytes("VmRSS") - sizes[0], 1)
            yield Result(f"Forty one-row edits, {size}", "300 MB", added, 300, 1, note, "MB")


def _undo_of_a_slow_fit() -> Result:
    scene = load_scene("product-rule")
    scene = contents.change_blobs(scene, [blob.id for blob in scene.blobs], count=16_667)
    slow = replace(scene.recipe, classifier=classifier_choice("svm"))
    with opened(scene) as window:
        window.document.edit("Pick the SVM", lambda scene: replace(scene, recipe=slow))
        for _ in range(3):
            pause(1)
            window.workspace.canvas.zoom(0.8)
        pause(1)
        took = seconds(lambda: (window.document.undo(), _drawn(window)))
    return Result("Undo of an SVM on 50,000 samples, after three zooms", "a second", took, 1, 1)


def stalls() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        yield from _files(Path(folder), 500_000, 20)
        yield from _files(Path(folder), 300, 2_000)
    yield _undo_of_a_slow_fit()
