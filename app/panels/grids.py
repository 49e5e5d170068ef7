"""Small painted tables: heat maps with a column for each class, and plain grids of numbers."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from ...core.display.charts import Grid
from ..fields import plain_tip
from ..theme import Theme

Align = Qt.AlignmentFlag
SMALLEST_TEXT = 6  # pixels
KEY = 22  # the room for a row's line of colour


def _heading(grid: Grid) -> str:
    if grid.meanings is None:
        return grid.title
    return f"{grid.title}. Rows: {grid.meanings[0].lower()}. Columns: {grid.meanings[1].lower()}"


class Grids(QWidget):
    """Several grids, one under the other. A cell too small for its text shows it in a tooltip."""

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self.theme, self.stale = theme, False
        self.grids: Sequence[Grid] = ()
        self.setAccessibleName(name)

    def show_grids(self, grids: Sequence[Grid], theme: Theme) -> None:
        self.grids, self.theme, self.stale = grids, theme, False
        self.setFixedHeight(round(sum(self._height(grid) for grid in grids)))
        small = [grid for grid in grids if len(grid.rows) * len(grid.columns) <= 36]
        lines = [f"{g.title} {name}: {', '.join(cells)}" for g in small for name, cells in zip(g.rows, g.cells)]
        self.setAccessibleDescription(". ".join(lines))
        self.update()

    def set_stale(self) -> None:
        self.stale = True
        self.update()

    @property
    def _line(self) -> float:
        return round(1.5 * self.theme.text)

    def _step(self, grid: Grid) -> float:
        return min(self._line, 14 * self._line / len(grid.rows)) if grid.heat else self._line

    def _height(self, grid: Grid) -> float:
        headings = [text for text in (grid.title, grid.columns) if text]
        return self._line * len(headings) + self._step(grid) * len(grid.rows) + 5

    def _bodies(self) -> list[tuple[Grid, QRectF]]:
        """Each grid with the box of its cells."""
        widest = max((self.fontMetrics().horizontalAdvance(name) for g in self.grids for name in g.rows), default=0)
        widest += KEY * any(grid.keys for grid in self.grids)
        left, top, bodies = (
            min(widest + 8, (0.4 if any(len(g.cells[0]) > 1 for g in self.grids) else 0.7) * self.width()),
            0.0,
            [],
        )
        for grid in self.grids:
            top += self._height(grid)
            height = self._step(grid) * len(grid.rows)
            bodies.append((grid, QRectF(left, top - 5 - height, self.width() - left, height)))
        return bodies

    def paintEvent(self, event: QPaintEvent) -> None:
        look, line, metrics = self.theme.look, self._line, self.fontMetrics()
        with QPainter(self) as painter:
            painter.setOpacity(0.4 if self.stale else 1)

            def write(box: QRectF, text: str, colour: str, align: Align, whole: bool = False) -> None:
                """Text that must stay `whole` is set smaller to fit. Other text is cut short."""
                font, squeeze = self.font(), box.width() / max(metrics.horizontalAdvance(text), 1)
                if squeeze < 1 and whole:
                    font.setPixelSize(max(1, int(self.theme.text * squeeze)))
                elif squeeze < 1:
                    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(box.width()))
                if box.height() >= 0.7 * line and not 0 < font.pixelSize() < SMALLEST_TEXT:
                    painter.setFont(font)
                    painter.setPen(QColor(colour))
                    painter.drawText(box, align | Align.AlignVCenter, text)

            for grid, body in self._bodies():
                width, step = body.width() / len(grid.cells[0]), self._step(grid)
                align = Align.AlignHCenter if grid.heat else Align.AlignRight
                above = body.top() - line if grid.columns else body.top()
                write(QRectF(0, above - line, self.width(), line), _heading(grid), look.faint, Align.AlignLeft)
                for column, name in enumerate(grid.columns):
                    write(
                        QRectF(body.left() + column * width, above, width, line).adjusted(3, 0, 0, 0),
                        name,
                        look.faint,
                        align,
                    )
                for row, (name, cells) in enumerate(zip(grid.rows, grid.cells)):
                    top, colour = (
                        body.top() + row * step,
                        self.theme.accent if row == grid.strong else look.ink,
                    )
                    indent = KEY if grid.keys else 0
                    if grid.keys:
                        painter.fillRect(QRectF(0, top + step / 2 - 1.5, KEY - 6, 3), QColor(grid.keys[row]))
                    write(QRectF(indent, top, body.left() - 4 - indent, step), name, colour, Align.AlignLeft)
                    for column, text in enumerate(cells):
                        box = QRectF(body.left() + column * width, top, width - 1, step - 1)
                        if grid.heat:
                            painter.fillRect(box, QColor(*np.rint(grid.heat[0][row, column]).astype(int).tolist()))
                            colour = look.paper if grid.heat[1][row, column] else look.ink
                        write(box, text, colour, align, whole=True)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            for grid, body in self._bodies():
                if body.contains(event.pos()) and grid.columns:
                    row = min(int((event.y() - body.top()) / self._step(grid)), len(grid.rows) - 1)
                    column = min(
                        int((event.x() - body.left()) / body.width() * len(grid.columns)),
                        len(grid.columns) - 1,
                    )
                    text = f"{grid.rows[row]}, {grid.columns[column]}: {grid.cells[row][column] or 0}"
                    QToolTip.showText(event.globalPos(), plain_tip(text), self)
            return True
        return super().event(event)
