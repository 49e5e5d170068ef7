"""Text for the plots, kept as pixmaps. Laying it out again would cost each frame of a drag more than the markers."""

from functools import lru_cache

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPixmap

PADDING = QMarginsF(6, 3, 6, 3)
PILL_OPACITY = 0.86


@lru_cache(maxsize=256)
def width_of(text: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(text)


@lru_cache(maxsize=256)
def elided(text: str, font: QFont, where: Qt.TextElideMode, width: float) -> str:
    return QFontMetricsF(font).elidedText(text, where, width)


def write(painter: QPainter, box: QRectF, text: str, colour: str, flags: int, pill: str = "") -> None:
    """As `QPainter.drawText`. With a `pill` colour, on a rounded and translucent backing."""
    if text:
        ratio = painter.device().devicePixelRatioF()
        corner, pixmap = _written(text, painter.font(), box.width(), box.height(), flags, colour, pill, ratio)
        painter.drawPixmap(box.topLeft() + corner, pixmap)


@lru_cache(maxsize=128)
def _written(
    text: str, font: QFont, width: float, height: float, flags: int, colour: str, pill: str, ratio: float
) -> tuple[QPointF, QPixmap]:
    box = QRectF(0, 0, width, height)
    padded = QFontMetricsF(font).boundingRect(box, flags, text).marginsAdded(PADDING)
    covered = padded.toAlignedRect()
    pixmap = QPixmap(covered.size() * ratio)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.translate(-covered.topLeft())
        if pill:
            backing = QColor(pill)
            backing.setAlphaF(PILL_OPACITY)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(backing)
            painter.drawRoundedRect(padded, 5, 5)
        painter.setFont(font)
        painter.setPen(QColor(colour))
        painter.drawText(box, flags, text)
    return QPointF(covered.topLeft()), pixmap
