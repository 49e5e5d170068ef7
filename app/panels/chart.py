"""Drawing a chart with pyqtgraph."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainterPath, QPolygonF

from ...core.base.arrays import Array
from ...core.display.charts import BAND_OPACITY, Axis, Chart, Series
from ...core.display.look import Look
from ...core.scene.palette import SYMBOLS


def _symbol(name: str) -> QPainterPath:
    path = QPainterPath()
    path.addPolygon(QPolygonF([QPointF(x / 2, -y / 2) for x, y in SYMBOLS[name]]))
    path.closeSubpath()
    return path


def _places(axis: Axis, values: Array | float) -> Array:
    return np.asarray(np.log(values) if axis.logarithmic else values)


def _outline(chart: Chart, look: Look) -> object:
    """All of a chart but its numbers. While this stays the same, the items are kept and only moved."""
    series = [(one.colour, one.symbol, one.dashed, one.strong, one.band is None) for one in chart.series]
    return chart.x, chart.y, series, chart.handle is None, look


class ChartView(pg.PlotWidget):
    """A `compact` one shows the chart's note as its title, and leaves the legend to its owner."""

    dragged = Signal(object, object)  # a place in the chart's coordinates, and the gesture that it is part of
    released = Signal()

    def __init__(self, compact: bool = False) -> None:
        super().__init__(enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        for widget in (self, self.viewport()):
            widget.setAcceptDrops(False)
        self.compact = compact
        self.key = None if compact else self.addLegend(offset=(-10, 10), verSpacing=-6)
        self.text_size = "12px"
        self.gesture: object = None
        self.handle: pg.ScatterPlotItem | None = None
        self._handle_at: tuple[float, float] | None = None
        self._curves: list[pg.PlotDataItem] = []
        self._outline: object = None

    def set_text_size(self, pixels: int) -> None:
        font = self.font()
        font.setPixelSize(pixels)
        self.text_size, self._outline = f"{pixels}px", None
        for axis in (self.getAxis("bottom"), self.getAxis("left")):
            axis.setTickFont(font)
        if self.key:
            self.key.setLabelTextSize(self.text_size)

    def show_chart(self, chart: Chart | None, look: Look) -> None:
        if chart is None or not self.compact or _outline(chart, look) != self._outline:
            self._build(chart, look)
        if chart is None:
            return
        if self.compact:
            self.setTitle(html.escape(chart.note), color=look.ink, size=self.text_size)
        for curve, series in zip(self._curves, chart.series):
            curve.setData(_places(chart.x, series.x), _places(chart.y, series.y))
        self.move_handle(chart)

    def move_handle(self, chart: Chart) -> None:
        if self.handle and chart.handle and chart.handle != self._handle_at:  # each move repaints the whole chart
            self._handle_at = chart.handle
            self.handle.setData([chart.handle[0]], [chart.handle[1]])

    def _build(self, chart: Chart | None, look: Look) -> None:
        self.clear()
        self._handle_at = None
        self._curves, self.handle, self._outline = [], None, chart and _outline(chart, look)
        self.setBackground(look.paper)
        if self.key:
            self.key.setLabelTextColor(look.ink)
            self.key.setBrush(look.paper + "c0")
        drawn_axes = self.getAxis("bottom"), self.getAxis("left")
        for drawn in drawn_axes:
            drawn.setPen(look.faint)
            drawn.setTextPen(look.ink)
            drawn.setVisible(chart is not None)
        if chart is None:
            self.setTitle(None)
            return
        for axis, drawn, set_range in zip((chart.x, chart.y), drawn_axes, (self.setXRange, self.setYRange)):
            # Even with its prefixes switched off, pyqtgraph would show 0.02 as 20 unless their ranges are empty.
            style = {"font-size": self.text_size, "color": look.ink}
            drawn.setLabel(html.escape(axis.title), siPrefixEnableRanges=(), **style)
            ticks = [(float(_places(axis, value)), text) for value, text in axis.ticks]
            drawn.setTicks([ticks] if ticks else None)
            if self.compact:
                drawn.setStyle(maxTickLevel=0)
                drawn.setTickDensity(1.6)
            if axis.limits:
                set_range(*axis.limits, padding=0.04)
        self._curves = [self._add_series(chart, series) for series in chart.series]
        if chart.handle:
            self.handle = pg.ScatterPlotItem(size=12, brush=look.paper, pen=pg.mkPen(look.ink, width=2), antialias=True)
            self.handle.setZValue(2)
            self.addItem(self.handle, ignoreBounds=True)
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor if chart.handle else Qt.CursorShape.ArrowCursor)

    def _add_series(self, chart: Chart, series: Series) -> pg.PlotDataItem:
        if series.band:
            x, wash = _places(chart.x, series.x), QColor(series.colour)
            wash.setAlphaF(BAND_OPACITY)
            edges = [pg.PlotCurveItem(x, _places(chart.y, edge)) for edge in series.band]
            self.addItem(pg.FillBetweenItem(*edges, wash))
        width = 1 if self.compact and not series.strong else 2
        pen = pg.mkPen(
            series.colour, width=width, style=Qt.PenStyle.DashLine if series.dashed else Qt.PenStyle.SolidLine
        )
        marks = {}
        if series.symbol:
            size = 6 if self.compact else 8
            marks = {
                "symbol": _symbol(series.symbol),
                "symbolBrush": series.colour,
                "symbolPen": None,
                "symbolSize": size,
            }
        curve = self.plot([], [], pen=pen, name=html.escape(series.title), antialias=True, **marks)
        curve.setZValue(series.strong)
        return curve

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.handle and event.button() == Qt.MouseButton.LeftButton:
            self.gesture = object()
            self.mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self.gesture:
            place = self.getViewBox().mapSceneToView(self.mapToScene(event.position().toPoint()))
            self.dragged.emit((place.x(), place.y()), self.gesture)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self.gesture:
            self.gesture = None
            self.released.emit()
