"""One plot's axes and geometry, and what lies at each of its pixels. Gestures and painting work on this."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QFont, QPaintEvent
from PySide6.QtWidgets import QGraphicsItem, QWidget

from ...core.base.arrays import Array
from ...core.display.probe import Probe
from ...core.scene.scene import Blob
from ..document import Document
from .drawing import Drawing
from .layout import STRIP, Cell
from .mapping import REACH, Mapping, Shape, Target
from .stage import Camera, Stage

MARKER_REACH = 5  # pixels
ALWAYS_HANDLES = 5  # with more blobs than this, handles appear on hover


class PlotView(pg.GraphicsView):
    looked = Signal()  # the camera moved
    pointed = Signal(object)  # the probe under the mouse
    clicked = Signal(int, object)  # this panel's position, and the probe
    menu_wanted = Signal(QPoint)

    def __init__(self, parent: QWidget, document: Document, stage: Stage, index: int) -> None:
        super().__init__(parent)
        self.document, self.stage, self.index = document, stage, index
        self.drawing: Drawing | None = None
        self.hover: Target | None = None
        self.mouse: QPointF | None = None
        self.band: QRectF | None = None
        self._style: object = None
        self._range: object = None
        self._shapes: dict[int, Shape] | None = None
        self._known_shapes: dict[tuple[Blob, float], Shape] = {}  # by blob and tilt, since a drag changes only one
        self._axes_changed = True
        self.exposed = QRect()  # what is being painted
        self.axes = [pg.AxisItem(side, maxTickLength=3) for side in ("bottom", "left")]
        for axis in self.axes:
            self.scene().addItem(axis)
            axis.setStyle(maxTickLevel=0, hideOverlappingLabels=False, tickTextOffset=4)
            axis.setTickDensity(1.5)
            axis.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        # The painting covers every pixel, so nothing needs to be painted under it.
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setBackground(None)
        self.viewport().setAutoFillBackground(False)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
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
        return self.mapping.frame.flat and len({panel.plane for panel in self.stage.panels}) > 1

    @property
    def shapes(self) -> dict[int, Shape]:
        """Each blob's outline, by its id."""
        if self._shapes is None:
            wanted = [(blob, self.stage.tilts.get(blob.id, 0.0)) for blob in self.stage.scene.blobs]
            self._known_shapes = {key: self._known_shapes.get(key) or self.mapping.shape(*key) for key in wanted}
            self._shapes = {blob.id: shape for (blob, _), shape in self._known_shapes.items()}
        return self._shapes

    @property
    def live_part(self) -> QRect:
        """All but the axes and their titles, which hold still during a drag."""
        return QRect(QPoint(int(self.area.left()) - 2, 0), QPoint(self.width(), int(self.area.bottom()) + 2))

    def strip_area(self, axis: int) -> QRectF:
        area, size = self.area, round(STRIP * self.stage.theme.scale)
        if axis:
            return QRectF(area.right() + 4, area.top(), size, area.height())
        return QRectF(area.left(), area.top() - size - 4, area.width(), size)

    def arrange(self, cell: Cell) -> None:
        """Bring the geometry up to date with the stage."""
        stage, theme = self.stage, self.stage.theme
        self.cell, self.area, self.panel = cell, cell.area, stage.panels[self.index]
        area, frame, line = cell.area, stage.frames[self.panel.plane], theme.line
        self.setGeometry(cell.box)
        extent = self.camera.extent(area.width() / area.height())
        self.mapping = Mapping(area, extent, stage.flips, frame)
        self._shapes = None
        if self._style != theme:
            self._style = theme
            self._restyle()
            self._range = None
        if self._range != (view := (cell, extent, stage.flips, frame.titles, frame.key)):
            self._range, self._axes_changed, self._known_shapes = view, True, {}
            for axis, shown in zip(self.axes, cell.axes):
                axis.setVisible(shown)
            self.axes[0].setHeight(line + 6)
            self.axes[1].setWidth(area.left())
            self.axes[0].setGeometry(QRectF(area.left(), area.bottom(), area.width(), line + 6))
            self.axes[1].setGeometry(QRectF(0, area.top(), area.left(), area.height()))
            self.axes[0].setRange(*(extent[1::-1] if stage.flips[0] else extent[:2]))
            self.axes[1].setRange(*(extent[2:] if stage.flips[1] else extent[:1:-1]))
            self.setAccessibleName(f"Plot of {frame.titles[1]} against {frame.titles[0]}. {self.panel.title}")
        self.redraw()

    def _restyle(self) -> None:
        theme = self.stage.theme
        self.lettering, small = QFont(self.font()), QFont(self.font())
        self.lettering.setPixelSize(theme.small_text)
        small.setPixelSize(theme.tick_text)
        for axis in self.axes:
            axis.setPen(None)
            axis.setTickPen(theme.look.faint)
            axis.setTextPen(theme.look.faint)
            axis.setTickFont(small)

    def redraw(self) -> None:
        if not self.stage.holding:
            self.viewport().update(self.rect() if self._axes_changed else self.live_part)
            self._axes_changed = False

    def paintEvent(self, event: QPaintEvent) -> None:
        self.exposed = event.rect()
        super().paintEvent(event)

    def has_handles(self, blob_id: int) -> bool:
        scene, selection = self.stage.scene, self.document.selection
        hovered = self.hover is not None and self.hover.kind in ("centre", "handle", "inside")
        if hovered and self.hover and self.hover.index == blob_id:
            return True
        few = len(scene.blobs) <= ALWAYS_HANDLES and scene.layers.blobs
        return self.panel.with_blobs and (few or selection.blobs == {blob_id})

    @property
    def spots(self) -> Array:
        """(n, 2) the markers' pixels."""
        spots, turn = self.mapping.pixels(self.stage.places[self.panel.plane]), self.stage.turn
        if turn is None or len(turn.start) <= self.index or turn.start[self.index].shape != spots.shape:
            return spots
        start = np.where(np.isnan(turn.start[self.index]), spots, turn.start[self.index])
        return np.asarray(start + (spots - start) * turn.done)

    def marker_at(self, position: QPointF, among: Array) -> int | None:
        """The nearest marker within reach, of those in a mask."""
        gaps = np.nan_to_num(np.hypot(*(self.spots - position.toTuple()).T), nan=np.inf)
        gaps[~(among & self.mapping.frame.shows(self.stage.markers.y))] = np.inf
        if self.stage.scene.layers.samples and gaps.min(initial=np.inf) <= MARKER_REACH:
            return int(gaps.argmin())
        return None

    def target_at(self, position: QPointF) -> Target | None:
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
        rows = self.stage.markers.rows
        if scene.points and (marker := self.marker_at(position, rows >= 0)) is not None:
            return Target("point", int(rows[marker]))
        depth, blob = min(((shape.depth(spot), blob) for blob, shape in self.shapes.items()), default=(2, 0))
        return Target("inside", blob) if depth < 1 else None

    def probe_at(self, position: QPointF) -> Probe:
        """The sample that the mouse is on, or else what the place stands for. With two features those are the same."""
        markers, plane = self.stage.markers, self.panel.plane
        marker = self.marker_at(position, (markers.rows >= 0) | (markers.x.shape[1] > 2))
        if marker is None:
            return self.probe_of(self.mapping.place(position))
        return Probe(np.array(markers.x[marker]), plane, self.stage.places[plane][marker], int(markers.rows[marker]))

    def probe_of(self, place: Array) -> Probe:
        return Probe(self.mapping.frame.lift(place), self.panel.plane, place)

    def pixel_of(self, probe: Probe) -> Array:
        """Where a probe is, which may have been made on another plane."""
        points, row = self.stage.scene.points, probe.sample
        if probe.plane == self.panel.plane:
            return self.mapping.pixels(probe.place)
        if points and row is not None and 0 <= row < self.stage.scene.n_points:
            return np.asarray(self.mapping.of(probe.point[None], points.folds_of(np.array([row])))[0])
        return self.mapping.of(probe.point)
