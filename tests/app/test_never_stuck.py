import gc
import threading
import tracemalloc

import numpy as np
from driving import Key, wait
from helpers import as_table, design, recipe
from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QProgressDialog

from classifuse.app import files
from classifuse.app.document import Document
from classifuse.app.state import State
from classifuse.core.base import process
from classifuse.core.base.blocks import IntBlock
from classifuse.core.base.jobs import checkpoint
from classifuse.core.fitting.sources import load_scene
from classifuse.core.scene import contents
from classifuse.core.scene.plane import frames


def test_a_slow_fit_survives_zooming_and_is_killed_by_undo(user, monkeypatch):
    helpers, call = [], process._Helper.call
    monkeypatch.setattr(process._Helper, "call", lambda self, work: helpers.append(self) or call(self, work))
    user.open(design([(0, 0), (0.5, 0.5)], count=25_000, method=recipe("concatenation")))
    earlier = user.canvas.plots[0].drawing.picture.model
    user.pick("Classifier", "svm")
    wait(lambda: helpers)
    for _ in range(3):
        before = user.canvas.pictures.worker._running
        user.wheel((0, 0), 1)
        wait(lambda before=before: user.canvas.pictures.worker._running is not before)
    assert len(helpers) == 1 and helpers[0].process.poll() is None  # the picture and the scores share one fit
    user.act("undo")
    user.settle()
    assert user.canvas.plots[0].drawing.picture.model is earlier
    wait(lambda: helpers[0].process.returncode is not None)
    assert len(helpers) == 1


def test_undo_shares_the_rows_that_did_not_change(qapp):
    scene = as_table(design(np.eye(2, 20), count=50_000))
    document = Document(State(scene, scene))
    tracemalloc.start()
    for row in range(0, 80_000, 2_000):
        chosen = contents.Selection(points=IntBlock([row]))
        if row % 4_000:
            document.edit("Delete", lambda scene, chosen=chosen: contents.delete(scene, chosen))
        else:
            document.edit(
                "Move", lambda scene, chosen=chosen: contents.move(scene, chosen, frames(scene)[0], np.ones(2))
            )
        assert len(document.scene.points.x.array) == document.scene.n_points
    gc.collect()
    added = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(document.state.past) == 40 and added < 4 * scene.points.x.array.nbytes
    while document.state.past:
        document.undo()
    assert document.scene == scene


def test_a_slow_save_shows_progress_and_can_be_cancelled(user, choose_path, monkeypatch):
    def endless(scene, path):
        assert threading.current_thread() is not threading.main_thread()
        while True:
            checkpoint("Packing rows", 0.5)

    def cancel():
        for box in user.window.findChildren(QProgressDialog):
            if box.isVisible() and "50%" in box.labelText():
                QTest.keyClick(box, Key.Key_Escape)

    monkeypatch.setattr(files, "save_scene", endless)
    user.act("redraw")
    path, watch = choose_path("slow.json"), QTimer(interval=5)
    watch.timeout.connect(cancel)
    watch.start()
    assert not user.window.files.save()
    watch.stop()
    assert user.window.isWindowModified() and not path.exists()


def test_a_drag_with_a_forest_shows_a_rough_picture_first_and_the_true_one_after_a_pause(user):
    user.open(replace(load_scene("product-rule"), recipe=recipe("product", "forest")))
    seen = []

    def picture():
        return user.canvas.plots[0].drawing.picture

    def note():
        forest = user.canvas.model.model.classifiers()[0].estimator[-1]
        seen.append((user.canvas.pictures.shown.quality, len(forest.estimators_), picture().spacing))

    user.canvas.drawn.connect(note)
    user.drag(user.scene.blobs[0].centre, (-2, 1), moves=1, release=False)
    user.settle()
    assert seen[-2:] == [("draft", 10, 8), ("live", 50, 1)]
