"""The chain at one point: the hints that flow between the two labels, and p and q settling round by round."""

import itertools

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from ...core.base.arrays import Array
from ...core.models.model import Exchange
from ...core.scene.label import Label
from ..theme import Theme

Align = Qt.AlignmentFlag
FLOW_LINES, STRIP_LINES = 3.6, 1.25  # heights, in lines of text
FAINTEST = 0.003  # a smaller flow is not drawn
MOST_ROUNDS = 12


def _edges(shares: Array) -> Array:
    return np.concatenate([[0], shares.cumsum()])


class ExchangeView(QWidget):
    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self.theme = theme
        self.exchange: Exchange | None = None
        self.labels: tuple[Label, ...] = ()
        self.setAccessibleName("The chain at the cursor")
        self.hide()

    def show_exchange(self, exchange: Exchange | None, labels: tuple[Label, ...], theme: Theme) -> None:
        self.exchange, self.labels, self.theme = exchange, labels, theme
        self.setVisible(exchange is not None)
        self.setFixedHeight(round(self._line * (FLOW_LINES + 2 * STRIP_LINES + 2.7)))
        self.update()

    @property
    def _line(self) -> float:
        return 1.35 * self.theme.small_text

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.exchange is None:
            return
        line, half = self._line, self.width() / 2
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            font = self.font()
            font.setPixelSize(self.theme.small_text)
            painter.setFont(font)
            for label in (0, 1):
                self._flow(painter, label, QRectF(label * (half + 7), line, half - 7, FLOW_LINES * line))
            self._history(
                painter, QRectF(line, (FLOW_LINES + 1.5) * line, self.width() - line - 1, 2 * STRIP_LINES * line)
            )

    def _write(self, painter: QPainter, box: QRectF, text: str, colour: str, align: Align = Align.AlignHCenter) -> None:
        painter.setPen(QColor(colour))
        text = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, round(box.width()))
        painter.drawText(box, align | Align.AlignVCenter, text)

    def _bar(self, painter: QPainter, box: QRectF, label: int, shares: Array) -> list[QRectF]:
        """The classes' shares, stacked from the top."""
        edges = box.top() + box.height() * _edges(shares)
        parts = [QRectF(box.left(), top, box.width(), bottom - top) for top, bottom in itertools.pairwise(edges)]
        for part, colour in zip(parts, self.theme.look.colours(self.labels[label])):
            painter.fillRect(part, QColor(colour))
        return parts

    def _flow(self, painter: QPainter, label: int, box: QRectF) -> None:
        """The other label's last guess on the left, shared out by the experts into this label's new one."""
        assert self.exchange
        look, line, other = self.theme.look, self._line, 1 - label
        hints = self.exchange.guesses[other][self.exchange.round - 1]  # with no rounds, that is the equilibrium
        flows = self.exchange.matrices[label] * hints
        formula = ("q → p = Pq", "p → q = Qp")[label]
        self._write(painter, QRectF(box.left(), 0, box.width(), line), formula, look.faint)
        side = 1.25 * line
        left, right = box.left() + side, box.right() - side
        # The bands are stacked column by column where they leave, and row by row where they arrive.
        leaving = box.top() + box.height() * _edges(flows.T.ravel())[:-1].reshape(flows.T.shape).T
        arriving = box.top() + box.height() * _edges(flows.ravel())[:-1].reshape(flows.shape)
        colours = look.colours(self.labels[other])
        for own, hint in zip(*np.nonzero(flows > FAINTEST)):
            start, end = QPointF(left, leaving[own, hint]), QPointF(right, arriving[own, hint])
            colour = QColor(colours[hint])
            colour.setAlphaF(0.45)
            painter.fillPath(_ribbon(start, end, box.height() * flows[own, hint]), colour)
        for position, shares, edge in ((other, hints, box.left()), (label, flows.sum(axis=1), right)):
            parts = self._bar(painter, QRectF(edge, box.top(), side, box.height()), position, shares)
            for part, name in zip(parts, self.labels[position].names):
                if part.height() > 0.7 * line:
                    self._write(painter, part, name[:2], "#ffffff")

    def _history(self, painter: QPainter, box: QRectF) -> None:
        assert self.exchange
        look, line, current = self.theme.look, self._line, self.exchange.round
        last = len(self.exchange.guesses[0]) - 2
        rounds = [*range(min(last, MOST_ROUNDS)), last, -1]
        step = box.width() / len(rounds)
        for label, guesses in enumerate(self.exchange.guesses):
            top = box.top() + label * box.height() / 2
            self._write(painter, QRectF(0, top, line, box.height() / 2), "pq"[label], look.ink, Align.AlignLeft)
            for column, number in enumerate(rounds):
                painter.setOpacity(0.35 if current and not 0 <= number <= current else 1)
                self._bar(
                    painter,
                    QRectF(box.left() + column * step + 1.5, top + 1.5, step - 3, box.height() / 2 - 3),
                    label,
                    guesses[number],
                )
            painter.setOpacity(1)
        for column, number in enumerate(rounds):
            deciding, left = number == (current or -1), box.left() + column * step
            text = "∞" if number < 0 else str(number)
            under = QRectF(left - step / 2, box.bottom(), 2 * step, line)
            self._write(painter, under, text, self.theme.accent if deciding else look.faint)
            if deciding:
                painter.setPen(QPen(QColor(self.theme.accent), 1.5))
                painter.drawRoundedRect(QRectF(left, box.top(), step, box.height()), 2, 2)


def _ribbon(start: QPointF, end: QPointF, thickness: float) -> QPainterPath:
    bend, down = QPointF((end.x() - start.x()) / 2, 0), QPointF(0, thickness)
    path = QPainterPath(start)
    path.cubicTo(start + bend, end - bend, end)
    path.lineTo(end + down)
    path.cubicTo(end + down - bend, start + down + bend, start + down)
    return path
