"""One plot's axes and geometry, and what lies at each of its pixels. Gestures and painting work on this."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QGraphicsItem, QWidget

from ...core.base.arrays import Array
from ...core.display.picture import strip_views
from ..document import Document
from .drawing import Drawing
from .mapping import REACH, Mapping, Shape, Target
from .stage import Camera, Stage

STRIP = 20
ALWAYS_HANDLES = 5  # with more blobs than this, handles appear on hover


class PlotView(pg.GraphicsView):
    looked = Signal()  # the camera moved
    pointed = Signal(object)  # the point under the mouse, in all the features
    clicked = Signal(int, object)  # this panel's position, and the point
    menu_wanted = Signal(QPoint)

    def __init__(self, parent: QWidget, document: Document, stage: Stage, index: int) -> None:
        super().__init__(parent)
        self.document, self.stage, self.index = document, stage, index
        self.drawing: Drawing | None = None
        self.hover: Target | None = None
        self.mouse: QPointF | None = None
        self.band: QRectF | None = None
        self.title_lines = 1
        self._style: object = None
        self._range: object = None
        self.axes = [pg.AxisItem(side, maxTickLength=3) for side in ("bottom", "left")]
        for axis in self.axes:
            self.scene().addItem(axis)
            axis.setStyle(maxTickLevel=0, hideOverlappingLabels=False, tickTextOffset=4)
            axis.setTickDensity(1.5)
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        for widget in (self, self.viewport()):
            widget.setAcceptDrops(False)  # files go to the window
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # keys go to the canvas
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)

    @property
    def camera(self) -> Camera:
        return self.stage.cameras[self.panel.plane]

    @property
    def shows_slice(self) -> bool:
        """The slice's point is worth dragging when another plot depends on it."""
        return len({panel.plane for panel in self.stage.panels}) > 1

    def strip_area(self, axis: int) -> QRectF:
        area, size = self.area, round(STRIP * self.stage.theme.scale)
        if axis:
            return QRectF(area.right() + 4, area.top(), size, area.height())
        return QRectF(area.left(), area.top() - size - 4, area.width(), size)

    def arrange(self) -> None:
        """Bring the geometry up to date with the stage."""
        stage, theme = self.stage, self.stage.theme
        self.panel, comparing = stage.panels[self.index], stage.scene.comparing
        frame = stage.frames[self.panel.plane]
        line = round(1.25 * theme.text)
        strips = [any(axis in strip_views(stage.scene, shown) for shown in stage.frames) for axis in (0, 1)]
        self.title_height = 6 + line * self.title_lines if self.panel.title else 6
        room = round(STRIP * theme.scale) + 4
        above, beside = (room if strip else 0 for strip in strips)
        left, top = round((30 if comparing else 52) * theme.scale), self.title_height + above
        width, height = self.width() - left - 10 - beside, self.height() - top - 2 * line - 8
        self.area = area = QRectF(left, top, max(width, 8), max(height, 8))
        extent = self.camera.extent(area.width() / area.height())
        self.mapping = Mapping(area, extent, stage.flips, frame)
        self.shapes: dict[int, Shape] = {
            blob.id: self.mapping.shape(blob, stage.tilts.get(blob.id, 0.0)) for blob in stage.scene.blobs
        }
        if self._style != theme:
            self._style = theme
            self._restyle()
        if self._range != (view := (area, extent, stage.flips)):
            self._range = view
            self.axes[0].setHeight(line + 6)
            self.axes[1].setWidth(left)
            self.axes[0].setGeometry(QRectF(area.left(), area.bottom(), area.width(), line + 6))
            self.axes[1].setGeometry(QRectF(0, area.top(), area.left(), area.height()))
            self.axes[0].setRange(*(extent[1::-1] if stage.flips[0] else extent[:2]))
            self.axes[1].setRange(*(extent[2:] if stage.flips[1] else extent[:1:-1]))
            self.setAccessibleName(f"Plot of {frame.titles[1]} against {frame.titles[0]}. {self.panel.title}")
        self.redraw()

    def _restyle(self) -> None:
        theme = self.stage.theme
        self.lettering, small = QFont(self.font()), QFont(self.font())
        self.lettering.setPixelSize(theme.text)
        small.setPixelSize(round(0.88 * theme.text))
        self.setBackground(theme.look.paper)
        for axis in self.axes:
            axis.setPen(None)
            axis.setTickPen(theme.look.faint)
            axis.setTextPen(theme.look.faint)
            axis.setTickFont(small)

    def redraw(self) -> None:
        if not self.stage.holding:
            self.viewport().update()

    def has_handles(self, blob_id: int) -> bool:
        scene, selection = self.stage.scene, self.document.selection
        hovered = self.hover is not None and self.hover.kind in ("centre", "handle", "inside")
        if selection.blobs == {blob_id} or (hovered and self.hover and self.hover.index == blob_id):
            return True
        return len(scene.blobs) <= ALWAYS_HANDLES and scene.layers.blobs and not scene.comparing

    def target_at(self, position: QPointF, most_values: float = np.inf) -> Target | None:
        scene, spot = self.stage.scene, complex(position.x(), position.y())
        if not self.area.contains(position) or self.stage.tool != "move":
            return None
        near = [(abs(shape.centre - spot) - 2, Target("centre", blob)) for blob, shape in reversed(self.shapes.items())]
        for blob, shape in self.shapes.items():
            if scene.layers.blobs or self.has_handles(blob):
                near += [
                    (abs(handle - spot), Target("handle", blob, axis)) for axis, handle in enumerate(shape.handles)
                ]
        if self.shows_slice:
            near.append((abs(complex(*self.mapping.of(self.mapping.frame.through)) - spot), Target("slice")))
        distance, target = min(near, key=lambda pair: pair[0], default=(np.inf, None))
        if distance <= REACH * self.stage.theme.scale:
            return target
        if scene.points and scene.layers.samples and scene.points.x.array.size <= most_values:
            gaps = np.nan_to_num(np.hypot(*(self.mapping.of(scene.points.x.array) - position.toTuple()).T), nan=np.inf)
            if gaps.min() <= 5:
                return Target("point", int(gaps.argmin()))
        depth, blob = min(((shape.depth(spot), blob) for blob, shape in self.shapes.items()), default=(2, 0))
        return Target("inside", blob) if depth < 1 else None

    def point_at(self, position: QPointF, target: Target | None) -> Array:
        """A sample's own features if the mouse is on one, and otherwise the point of the slice."""
        if target and target.kind == "point" and self.stage.scene.points:
            return np.array(self.stage.scene.points.x.array[target.index])
        return self.mapping.frame.lift(self.mapping.place(position))
