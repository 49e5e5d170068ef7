"""One plot: a view that paints itself and follows the mouse."""

import math
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QPainter, QWheelEvent
from PySide6.QtWidgets import QGraphicsItem, QWidget

from ..document import Document
from . import gestures
from .painting import Painting
from .stage import Stage
from .view import PlotView

CURSORS = {"centre": Qt.CursorShape.OpenHandCursor, "handle": Qt.CursorShape.SizeAllCursor}
CURSORS |= {"point": Qt.CursorShape.PointingHandCursor, "slice": Qt.CursorShape.OpenHandCursor}


class _Surface(QGraphicsItem):
    def __init__(self, plot: PlotView) -> None:
        super().__init__()
        self.plot = plot
        self.setZValue(-1)  # under the axes

    def boundingRect(self) -> QRectF:
        return QRectF(0, 0, 1e4, 1e4)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.setFont(self.plot.lettering)
        Painting(self.plot, painter).paint()


class Plot(PlotView):
    def __init__(self, parent: QWidget, document: Document, stage: Stage, index: int) -> None:
        super().__init__(parent, document, stage, index)
        self.gesture: gestures.Gesture | None = None
        self.surface = _Surface(self)
        self.scene().addItem(self.surface)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.parentWidget().setFocus(Qt.FocusReason.MouseFocusReason)
        if self.gesture is None and self.area.contains(event.position()):
            self.gesture = gestures.begin(self, event.position(), event.button(), event.modifiers())
        elif self.stage.scene.comparing:
            self.clicked.emit(self.index, None)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mouse = position = event.position()
        if self.stage.tool != "move":
            self.redraw()
        if self.gesture:
            self.gesture.move(position)
            return
        hover = self.target_at(position)
        if hover != self.hover:
            self.hover = hover
            self.redraw()
        inside = self.area.contains(position)
        plain = Qt.CursorShape.CrossCursor if inside else Qt.CursorShape.ArrowCursor
        self.setCursor(CURSORS.get(hover.kind if hover else "", plain))
        if inside:
            self.pointed.emit(self.probe_at(position))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (gesture := self.gesture) and not event.buttons():
            gesture.move(event.position())
            self.gesture = None
            gesture.release()
            if gesture.moved and self.area.contains(event.position()):
                self.pointed.emit(self.probe_at(event.position()))
            self.band = None
            self.redraw()

    def wheelEvent(self, event: QWheelEvent) -> None:
        """A wheel zooms. Two fingers on a trackpad pan, since a pinch is there to zoom."""
        steps, fingers = event.angleDelta().y() / 120, event.phase() != Qt.ScrollPhase.NoScrollPhase
        if self.gesture:
            return
        if self.stage.tool != "move" and not event.modifiers():
            self.stage.brush = min(max(self.stage.brush * 1.15**steps, 2), 200)
            self.redraw()
        elif fingers and not event.modifiers() and not event.pixelDelta().isNull():
            shift = -np.array(event.pixelDelta().toTuple()) / self.mapping.scale
            self.camera.zoom(self.mapping.extent, self.mapping.middle, 1, shift)
            self.looked.emit()
        elif steps:
            self._zoom(event.position(), 0.85**steps)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            if not self.gesture:
                self._zoom(QPointF(self.mapFromGlobal(event.globalPosition())), math.exp(-event.value()))
            return True
        return bool(super().viewportEvent(event))

    def _zoom(self, position: QPointF, factor: float) -> None:
        self.camera.zoom(self.mapping.extent, self.mapping.place(position), factor)
        self.looked.emit()

    def leaveEvent(self, event: QEvent) -> None:
        self.mouse = self.hover = None
        self.redraw()
