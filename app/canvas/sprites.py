"""Markers as small pixmaps, stamped many at a time."""

from functools import lru_cache

from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from ...core.base.arrays import Array
from ...core.scene.palette import SYMBOLS


@lru_cache(maxsize=512)
def sprite(symbol: str, fill: str | None, edge: str | None, radius: float, ratio: float, width: float = 0.7) -> QPixmap:
    side = 2 * round((1.5 * radius + width + 1) * ratio)
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(side / 2, side / 2)
        painter.scale(ratio, ratio)
        painter.setPen(QPen(QColor(edge), width) if edge else QPen(Qt.PenStyle.NoPen))
        painter.setBrush(QColor(fill or "transparent"))
        painter.drawPolygon(QPolygonF([QPointF(x * radius, -y * radius) for x, y in SYMBOLS[symbol]]))
    return pixmap


def stamp(painter: QPainter, pixmap: QPixmap, positions: Array, ratio: float) -> None:
    """Draw a sprite centred on each of (n, 2) positions, in one call."""
    if len(positions):
        fragments = PrimitiveArray(QPainter.PixmapFragment, 10)
        fragments.resize(len(positions))
        table = fragments.ndarray()
        table[:, :2] = (positions * ratio).round() / ratio
        table[:, 2:] = 0, 0, pixmap.width(), pixmap.height(), 1 / ratio, 1 / ratio, 0, 1
        painter.drawPixmapFragments(*fragments.drawargs(), pixmap)  # type: ignore[call-arg]
