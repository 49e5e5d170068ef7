"""The learned exponents, as bars that follow a drag."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ..fields import named
from ..theme import Theme

MOST_BARS = 8
TIP = "Each expert's weight, temperature and discount for repeating another. The plain product gives every view 1."


class ExponentBars(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.exponents: list[tuple[str, float]] = []
        self.heading = ""
        self._given: object = None
        named(self, "Learned exponents", TIP)
        self.hide()

    @property
    def _line(self) -> int:
        return round(1.5 * self.theme.text)

    def show_exponents(self, exponents: Sequence[tuple[str, float]], theme: Theme) -> None:
        """Of many, only the largest. They keep their order, so that a drag does not shuffle them."""
        if self._given == (given := (list(exponents), theme)):
            return
        self._given = given
        largest = sorted(range(len(exponents)), key=lambda index: -exponents[index][1])[:MOST_BARS]
        self.exponents, self.theme = [exponents[index] for index in sorted(largest)], theme
        self.heading = "Exponents" if len(exponents) <= MOST_BARS else f"The largest of {len(exponents):,} exponents"
        self.setAccessibleDescription(", ".join(f"{name} {value:.2f}" for name, value in self.exponents))
        self.setFixedHeight((len(self.exponents) + 1) * self._line)
        self.setVisible(bool(exponents))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        look, line, metrics, middle = self.theme.look, self._line, self.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        widest = max((metrics.horizontalAdvance(name) for name, _ in self.exponents), default=0)
        left, number = min(widest + 8, self.width() // 2), metrics.horizontalAdvance("00.00") + 4
        room = self.width() - left - number
        full = max([1.0, *(value for _, value in self.exponents)])
        with QPainter(self) as painter:
            painter.setPen(QColor(look.faint))
            painter.drawText(QRectF(0, 0, self.width(), line), middle, self.heading)
            painter.setPen(QColor(look.ink))
            for index, (name, value) in enumerate(self.exponents, 1):
                box = QRectF(0, index * line, self.width(), line)
                painter.drawText(box, middle, metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, left - 6))
                painter.drawText(
                    box, middle | Qt.AlignmentFlag.AlignRight, f"{value:.2f}" if value < 100 else f"{value:.0f}"
                )
                track = QRectF(left, box.top() + 0.27 * line, room, 0.46 * line)
                painter.fillRect(track, QColor(self.theme.wash))
                track.setWidth(room * value / full)
                painter.fillRect(track, QColor(self.theme.accent))
