"""Drawing a chart with pyqtgraph."""

import html

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPolygonF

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


class ChartView(pg.PlotWidget):
    def __init__(self) -> None:
        super().__init__(enableMenu=False)
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setAcceptDrops(False)
        self.legend = self.addLegend(offset=(-10, 10), verSpacing=-6)

    def show_chart(self, chart: Chart | None, look: Look) -> None:
        self.clear()
        self.setBackground(look.paper)
        self.legend.setLabelTextColor(look.ink)
        self.legend.setBrush(look.paper + "c0")
        drawn_axes = self.getAxis("bottom"), self.getAxis("left")
        for drawn in drawn_axes:
            drawn.setPen(look.faint)
            drawn.setTextPen(look.ink)
            drawn.enableAutoSIPrefix(False)
            drawn.setVisible(chart is not None)
        if chart is None:
            return
        for axis, drawn in zip((chart.x, chart.y), drawn_axes):
            drawn.setLabel(html.escape(axis.title))
            drawn.setTicks(
                [[(float(_places(axis, value)), text) for value, text in axis.ticks]] if axis.ticks else None
            )
        for series in chart.series:
            self._add_series(chart, series)

    def _add_series(self, chart: Chart, series: Series) -> None:
        x, wash = _places(chart.x, series.x), QColor(series.colour)
        wash.setAlphaF(BAND_OPACITY)
        self.addItem(pg.FillBetweenItem(*(pg.PlotCurveItem(x, _places(chart.y, edge)) for edge in series.band), wash))
        pen = pg.mkPen(series.colour, width=2, style=Qt.PenStyle.DashLine if series.dashed else Qt.PenStyle.SolidLine)
        marks = {}
        if series.symbol:
            marks = {"symbol": _symbol(series.symbol), "symbolBrush": series.colour, "symbolPen": None, "symbolSize": 8}
        self.plot(x, _places(chart.y, series.y), pen=pen, name=html.escape(series.title), antialias=True, **marks)
