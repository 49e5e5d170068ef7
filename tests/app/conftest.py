import threading
from pathlib import Path

import matplotlib
import pytest
from driving import User, wait
from PySide6.QtCore import QEvent, QSettings
from PySide6.QtGui import QFont, QFontDatabase
from PySide6.QtWidgets import QApplication

from classifuse.app import recovery
from classifuse.app.dialogs import prompts
from classifuse.app.window import Window


@pytest.fixture(scope="session")
def font(qapp):
    """The same on every system. Off screen on Windows, Qt has none, and would draw wide boxes."""
    QFontDatabase.addApplicationFont(str(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf"))
    qapp.setFont(QFont("DejaVu Sans"))


@pytest.fixture
def windows(font, qapp, qtbot, tmp_path, monkeypatch):
    """Opens windows with settings of their own, and checks that they leave no thread behind."""
    qapp.setOrganizationName("classifuse-tests")
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(tmp_path / "settings"))
    monkeypatch.setattr(recovery, "folder", lambda: tmp_path / "recovery")
    opened = []

    def open_window(*arguments, size=(1280, 720)):
        opened.append(window := Window(*arguments))
        window.showNormal()
        if size:
            window.resize(*size)
        user = User(window)
        user.settle()
        return user

    yield open_window
    for window in opened:
        window.presenter.slides = []
        window.document.state.saved = window.document.scene
        window.close()
        window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    wait(lambda: not any(thread.name == "classifuse-worker" for thread in threading.enumerate()))
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture
def user(windows):
    return windows()


@pytest.fixture
def choose_path(monkeypatch, tmp_path):
    """Stands in for the system's file dialog."""

    def choose(name):
        monkeypatch.setattr(prompts, "_run", lambda dialog: dialog.deleteLater() or ([tmp_path / name] if name else []))
        return name and tmp_path / name

    return choose
