"""Markers as small pixmaps, stamped many at a time."""

from functools import lru_cache

from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPixmap, QPolygonF

from ...core.base.arrays import Array
from ...core.display.markers import MarkerKind
from ...core.scene.palette import SYMBOLS


@lru_cache(maxsize=512)
def sprites(kinds: tuple[MarkerKind, ...], radius: float, ratio: float) -> QPixmap:
    """A square for each kind, one under another."""
    side = 2 * round((max(1.5 * radius * kind.size + kind.line for kind in kinds) + 1) * ratio)
    pixmap = QPixmap(side, side * len(kinds))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for index, kind in enumerate(kinds):
            painter.resetTransform()
            painter.translate(side / 2, side * (index + 0.5))
            painter.scale(ratio, ratio)
            painter.setPen(QPen(QColor(kind.edge), kind.line) if kind.edge else QPen(Qt.PenStyle.NoPen))
            painter.setBrush(QColor(kind.fill))
            size = radius * kind.size
            painter.drawPolygon(QPolygonF([QPointF(x * size, -y * size) for x, y in SYMBOLS[kind.symbol]]))
    return pixmap


@lru_cache(maxsize=512)
def sprite(symbol: str, fill: str | None, edge: str | None, radius: float, ratio: float, width: float = 0.7) -> QPixmap:
    return sprites((MarkerKind(symbol, fill or "transparent", edge, 1, width),), radius, ratio)


def stamp(painter: QPainter, pixmap: QPixmap, positions: Array, ratio: float, kinds: Array | int = 0) -> None:
    """Draw one of the sprites centred on each of (n, 2) positions, in one call."""
    if len(positions):
        fragments, side = PrimitiveArray(QPainter.PixmapFragment, 10), pixmap.width()
        fragments.resize(len(positions))
        table = fragments.ndarray()
        table[:, :2] = (positions * ratio).round() / ratio
        table[:, 2:] = 0, 0, side, side, 1 / ratio, 1 / ratio, 0, 1
        table[:, 3] = side * kinds
        painter.drawPixmapFragments(*fragments.drawargs(), pixmap)  # type: ignore[call-arg]
