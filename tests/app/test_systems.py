"""What differs between systems, keyboards and pointing devices."""

import errno
import os
import subprocess
import sys

import numpy as np
import pytest
from driving import Keys, Mouse
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QKeySequence, QNativeGestureEvent, QPointingDevice, QWheelEvent
from PySide6.QtWidgets import QApplication, QMessageBox

from classifuse.app import actions
from classifuse.app.cli import commands, main
from classifuse.core import load_scene


def test_a_pinch_zooms_about_the_fingers_and_two_fingers_pan(user):
    plot, spot = user.canvas.plots[0], user.spot((1, 1))
    scale, viewport, device = plot.mapping.scale, plot.viewport(), QPointingDevice.primaryPointingDevice()
    zoom = Qt.NativeGestureType.ZoomNativeGesture
    pinch = QNativeGestureEvent(zoom, device, 2, spot, spot, viewport.mapToGlobal(spot), np.log(2), QPointF())
    QApplication.sendEvent(viewport, pinch)
    np.testing.assert_allclose([*plot.mapping.scale / scale, *plot.mapping.place(spot)], [2, 2, 1, 1])
    step, phase = QPoint(30, -10), Qt.ScrollPhase.ScrollUpdate
    QApplication.sendEvent(
        viewport, QWheelEvent(spot, spot, step, 2 * step, Mouse.NoButton, Keys.NoModifier, phase, False)
    )
    np.testing.assert_allclose(plot.mapping.place(spot + QPointF(step)), [1, 1])


def test_help_has_the_systems_own_names_for_keys(qapp, monkeypatch):
    class OnAMac(QKeySequence):
        def toString(self, _):
            return super().toString().replace("Ctrl+", "⌘").replace("Shift+", "⇧")

    monkeypatch.setattr(actions, "QKeySequence", OnAMac)
    text = " ".join(how for _, how in actions._mouse_help())
    assert "⌘-drag" in text and "⇧-click" in text and "Ctrl" not in text


@pytest.mark.parametrize(("typed", "count"), [("2,4", 2), ("1,200", 1200), ("7.0", 7)])
def test_a_comma_in_a_whole_number_is_a_thousands_mark_only_where_it_could_be(user, typed, count):
    user.type("Samples", typed)
    assert user.scene.blobs[0].count == count


def test_a_name_with_a_dot_gets_its_suffix_and_never_replaces_a_file_unasked(user, choose_path):
    path = choose_path("beta 0.5").with_name("beta 0.5.json")
    user.act("save")
    assert load_scene(path) == user.scene
    user.act("redraw")
    assert "there already" in user.answering(QMessageBox.StandardButton.Cancel, lambda: user.act("save-as"))
    assert load_scene(path) != user.scene


def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    (tmp_path / "t.csv").write_text("x,class\n" + "".join(f"{n}.5,{'α名'[n // 6]}\n" for n in range(12)), "utf-8")
    command = [sys.executable, "-m", "classifuse", "predict", "t.csv", "t.csv"]
    run = subprocess.run(command, cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "cp1252"}, capture_output=True)
    assert {"α", "名"} <= set(run.stdout.decode())


def test_a_pipe_that_windows_has_closed_is_no_error(monkeypatch):
    def closed(*_, **__):
        raise OSError(errno.EINVAL, "Invalid argument")

    with monkeypatch.context() as patch:
        patch.setattr(commands, "print", closed, raising=False)
        patch.setattr(sys, "platform", "win32")
        patch.setattr(os, "dup2", lambda new, _: os.close(new))
        assert main(["examples"]) == 0
