"""Works the window as a user does: with mouse, key and drop events. It waits on conditions, never on the clock."""

import warnings

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage, QMouseEvent, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog, QListWidget, QMessageBox, QWidget

from classifuse.app.state import State
from classifuse.core import load_scene

Key, Keys, Mouse = Qt.Key, Qt.KeyboardModifier, Qt.MouseButton
PRESS, MOVE, RELEASE = QEvent.Type.MouseButtonPress, QEvent.Type.MouseMove, QEvent.Type.MouseButtonRelease


def wait(condition, seconds=30):
    deadline, tick = QTimer(singleShot=True), QTimer()
    deadline.start(1000 * seconds)
    tick.start(5)
    QApplication.processEvents()
    while not condition():
        assert deadline.isActive(), "timed out"
        QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def send(widget, kind, position, button=Mouse.LeftButton, keys=Keys.NoModifier):
    position = QPointF(position)
    pressed, held = Mouse.NoButton if kind == MOVE else button, Mouse.NoButton if kind == RELEASE else button
    QApplication.sendEvent(widget, QMouseEvent(kind, position, widget.mapToGlobal(position), pressed, held, keys))


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)[..., :3].astype(int)


class User:
    def __init__(self, window):
        self.window, self.document, self.workspace = window, window.document, window.workspace
        self.canvas = window.workspace.canvas

    @property
    def scene(self):
        return self.document.scene

    @property
    def steps(self):
        return [step.title for step in self.document.state.past]

    def open(self, source):
        scene = load_scene(source) if isinstance(source, str) else source
        self.document.open(State(scene, scene))
        self.settle()

    def settle(self):
        wait(lambda: self.canvas.current)
        wait(lambda: self.canvas.current)  # a changed caption resizes the plots

    def scored(self):
        wait(lambda: self.workspace.scores.settled and self.workspace.scores.result)
        return self.workspace.scores.result[1]

    def spot(self, place, plot=0):
        return (
            place
            if isinstance(place, QPointF)
            else QPointF(*self.canvas.plots[plot].mapping.pixels(np.array(place, float)))
        )

    def mouse(self, kind, place, plot=0, **how):
        send(self.canvas.plots[plot].viewport(), kind, self.spot(place, plot), **how)

    def hover(self, place, plot=0):
        self.mouse(MOVE, place, plot, button=Mouse.NoButton)

    def click(self, place, plot=0, **how):
        self.mouse(PRESS, place, plot, **how)
        self.mouse(RELEASE, place, plot, **how)

    def drag(self, start, end, plot=0, release=True, moves=5, **how):
        start, end = self.spot(start, plot), self.spot(end, plot)
        self.mouse(PRESS, start, plot, **how)
        for step in range(1, moves + 1):
            self.mouse(MOVE, start + (end - start) * (step / moves), plot, **how)
        if release:
            self.mouse(RELEASE, end, plot, **how)

    def wheel(self, place, steps, plot=0):
        self.wheel_on(self.canvas.plots[plot].viewport(), steps, self.spot(place, plot))

    def wheel_on(self, widget, steps, spot=None):
        spot, turn = spot or QPointF(5, 5), QPoint(0, 120 * steps)
        event = QWheelEvent(
            spot, spot, QPoint(), turn, Mouse.NoButton, Keys.NoModifier, Qt.ScrollPhase.NoScrollPhase, False
        )
        QApplication.sendEvent(widget, event)

    def carry_chip(self, row, column, place, plot=0):
        chips = self.workspace.classes.chips
        start = chips.visualRect(chips.model().index(row, column)).center()
        end = chips.viewport().mapFromGlobal(self.canvas.plots[plot].mapToGlobal(self.spot(place, plot)))
        for kind, position in ((PRESS, start), (MOVE, end + QPointF(9, 9)), (MOVE, end), (RELEASE, end)):
            send(chips.viewport(), kind, position)

    def key(self, key, keys=Keys.NoModifier):
        if QApplication.activeWindow() is not self.window:
            self.window.activateWindow()
            wait(self.window.isActiveWindow)
        QTest.keyClick(QApplication.focusWidget() or self.window, key, keys)

    def act(self, name):
        self.window.menus.actions[name].trigger()

    def control(self, name, within=None):
        """The visible control with this accessible name."""
        QApplication.processEvents()
        found = [
            w for w in (within or self.window).findChildren(QWidget) if w.accessibleName() == name and w.isVisible()
        ]
        assert found, f"no visible control is called {name}"
        return found[-1]

    def press(self, name, within=None):
        button = self.control(name, within)
        QTest.mouseClick(button, Mouse.LeftButton, pos=QPoint(8, button.height() // 2))

    def type(self, name, text, within=None):
        field = self.control(name, within)
        field.selectAll()
        QTest.keyClicks(field, str(text))
        QTest.keyClick(field, Key.Key_Return)

    def pick(self, name, value, within=None):
        picker = self.control(name, within)
        picker.showPopup()
        picker.view().setCurrentIndex(picker.model().index(picker.values.index(value), 0))
        QTest.keyClick(picker.view(), Key.Key_Return)

    def tick(self, name, text):
        items = self.control(name)
        assert isinstance(items, QListWidget)
        items.setCurrentItem(items.findItems(text, Qt.MatchFlag.MatchExactly)[0])
        QTest.keyClick(items, Key.Key_Space)

    def drop(self, *paths):
        content, target = QMimeData(), self.canvas.plots[0].viewport()
        content.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # older Qt takes only a QPoint
                event = kind(QPoint(99, 99), Qt.DropAction.CopyAction, content, Mouse.LeftButton, Keys.NoModifier)
            QApplication.sendEvent(target, event)
        QApplication.processEvents()

    def dialog(self, kind=QDialog):
        wait(lambda: any(each.isVisible() for each in self.window.findChildren(kind)))
        return next(each for each in self.window.findChildren(kind) if each.isVisible())

    def message(self):
        box = self.dialog(QMessageBox)
        box.accept()
        return box.text()

    def answering(self, button, action):
        """Run an action that asks a question, and click this answer. Returns the question."""
        asked, watch = [], QTimer(interval=5)

        def answer():
            for box in self.window.findChildren(QMessageBox):
                if box.isVisible() and not asked:
                    asked.append(box.text())
                    box.button(button).click()

        watch.timeout.connect(answer)
        watch.start()
        action()
        wait(lambda: asked)
        watch.stop()
        return asked[0]

    def fill(self, place, plot=0):
        """The class whose tint is on the screen around a place, or None."""
        view, spot = self.canvas.plots[plot], self.spot(place, plot).toPoint()
        patch = pixels(view.grab().toImage())[spot.y() - 9 : spot.y() + 10, spot.x() - 9 : spot.x() + 10]
        label = self.scene.labels[view.panel.label]
        gaps = np.abs(self.window.appearance.theme.look.fills(label) - np.median(patch, axis=(0, 1))).max(axis=1)
        return label.names[gaps.argmin()] if gaps.min() < 9 else None
