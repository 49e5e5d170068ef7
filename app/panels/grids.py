"""Small painted tables: heat maps with a column for each class, and plain grids of numbers."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QScrollArea, QToolTip, QWidget

from ...core.display.charts import Grid
from ..fields import plain_tip
from ..theme import Theme

Align = Qt.AlignmentFlag
SMALLEST_TEXT = 8  # pixels
LEAST_NAMES = 40  # the room for the rows' names, however crowded the cells are
KEY = 22  # the room for a row's line of colour
PADDING = 4


def _heading(grid: Grid) -> str:
    if grid.meanings is None:
        return grid.title
    return f"{grid.title}. Rows: {grid.meanings[0].lower()}. Columns: {grid.meanings[1].lower()}"


class Grids(QWidget):
    """Several grids, one under the other. No cell is ever blank or cut: its text is set smaller, and then the
    widget asks for more width.
    """

    def __init__(self, theme: Theme, name: str) -> None:
        super().__init__()
        self.theme, self.stale = theme, False
        self.grids: Sequence[Grid] = ()
        self._longest: list[str] = []  # each grid's widest cell
        self.setAccessibleName(name)

    def show_grids(self, grids: Sequence[Grid], theme: Theme) -> None:
        self.grids, self.theme, self.stale = grids, theme, False
        self._longest = [max((text for row in grid.cells for text in row), key=len) for grid in grids]
        self.setFixedHeight(round(sum(self._height(grid) for grid in grids)))
        self.setMinimumWidth(math.ceil(LEAST_NAMES + self._room_for_cells(SMALLEST_TEXT)) if grids else 0)
        small = [grid for grid in grids if len(grid.rows) * len(grid.columns) <= 36]
        lines = [f"{g.title} {name}: {', '.join(cells)}" for g in small for name, cells in zip(g.rows, g.cells)]
        self.setAccessibleDescription(". ".join(lines))
        self.update()

    def set_stale(self) -> None:
        self.stale = True
        self.update()

    def _font(self, size: int) -> QFont:
        font = self.font()
        font.setPixelSize(size)
        return font

    def _width_of(self, text: str, size: int) -> float:
        return QFontMetricsF(self._font(size)).horizontalAdvance(text)

    def _room_for_cells(self, size: int) -> float:
        pairs = zip(self.grids, self._longest)
        return max(len(grid.cells[0]) * (self._width_of(text, size) + PADDING) for grid, text in pairs)

    def size_to_fit(self, text: str, width: float) -> int:
        sizes = range(self.theme.small_text, SMALLEST_TEXT, -1)
        return next((size for size in sizes if self._width_of(text, size) <= width), SMALLEST_TEXT)

    @property
    def _line(self) -> float:
        return round(1.5 * self.theme.small_text)

    def _step(self, grid: Grid) -> float:
        return min(self._line, max(14 * self._line / len(grid.rows), SMALLEST_TEXT + 4)) if grid.heat else self._line

    def _height(self, grid: Grid) -> float:
        headings = [text for text in (grid.title, grid.columns) if text]
        return self._line * len(headings) + self._step(grid) * len(grid.rows) + 5

    def bodies(self) -> list[tuple[Grid, QRectF]]:
        """Each grid with the box of its cells. The names give way first, and then the cells' text shrinks."""
        if not self.grids:
            return []
        size = self.theme.small_text
        names = max(self._width_of(name, size) for grid in self.grids for name in grid.rows) + 8
        names += KEY * any(grid.keys for grid in self.grids)
        spare = max(self.width() - self._room_for_cells(size) - 8, 0.3 * self.width())
        left, top, bodies = min(names, spare, self.width() - self._room_for_cells(SMALLEST_TEXT)), 0.0, []
        for grid in self.grids:
            top += self._height(grid)
            height = self._step(grid) * len(grid.rows)
            bodies.append((grid, QRectF(left, top - 5 - height, self.width() - left, height)))
        return bodies

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setOpacity(0.4 if self.stale else 1)
            for (grid, body), longest in zip(self.bodies(), self._longest):
                self._paint_names(painter, grid, body)
                self._paint_cells(painter, grid, body, longest)

    def _row_colour(self, grid: Grid, row: int) -> str:
        return self.theme.accent if row == grid.strong else self.theme.look.ink

    def _paint_names(self, painter: QPainter, grid: Grid, body: QRectF) -> None:
        def write(box: QRectF, text: str, colour: str, align: Align) -> None:
            """A little smaller if need be, and only then cut short."""
            size = max(self.size_to_fit(text, box.width()), round(0.8 * self.theme.small_text))
            painter.setFont(self._font(min(size, int(box.height()) - 2)))
            painter.setPen(QColor(colour))
            shortened = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, math.ceil(box.width()))
            painter.drawText(box, align | Align.AlignVCenter, text[:1] if shortened in ("", "…") else shortened)

        line, faint = self._line, self.theme.look.faint
        width, step = body.width() / len(grid.cells[0]), self._step(grid)
        above, indent = body.top() - line if grid.columns else body.top(), KEY if grid.keys else 0
        write(QRectF(0, above - line, self.width(), line), _heading(grid), faint, Align.AlignLeft)
        for column, name in enumerate(grid.columns):
            box = QRectF(body.left() + column * width + 1, above, width - 2, line)
            write(box, name, faint, Align.AlignHCenter if grid.heat else Align.AlignRight)
        for row, name in enumerate(grid.rows):
            top = body.top() + row * step
            if grid.keys:
                painter.fillRect(QRectF(0, top + step / 2 - 1.5, KEY - 6, 3), QColor(grid.keys[row]))
            write(
                QRectF(indent, top, body.left() - 4 - indent, step), name, self._row_colour(grid, row), Align.AlignLeft
            )

    def _paint_cells(self, painter: QPainter, grid: Grid, body: QRectF, longest: str) -> None:
        look, width, step = self.theme.look, body.width() / len(grid.cells[0]), self._step(grid)
        painter.setFont(self._font(min(self.size_to_fit(longest, width - PADDING), int(step) - 3)))
        flags = (Align.AlignHCenter if grid.heat else Align.AlignRight) | Align.AlignVCenter | Qt.TextFlag.TextDontClip
        for row, cells in enumerate(grid.cells):
            colour = self._row_colour(grid, row)
            for column, text in enumerate(cells):
                box = QRectF(body.left() + column * width, body.top() + row * step, width - 1, step - 1)
                if grid.heat:
                    painter.fillRect(box, QColor(*np.rint(grid.heat[0][row, column]).astype(int).tolist()))
                    colour = look.paper if grid.heat[1][row, column] else look.ink
                if text:
                    painter.setPen(QColor(colour))
                    painter.drawText(box, flags, text)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            for grid, body in self.bodies():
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


class Sideways(QScrollArea):
    """For grids that may be wider than their panel: they scroll, and the panel keeps its width."""

    def __init__(self, grids: Grids) -> None:
        super().__init__(widgetResizable=True)
        self.grids = grids
        self.setFrameShape(self.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(grids)
        self.setFixedHeight(0)

    def show_grids(self, grids: Sequence[Grid], theme: Theme) -> None:
        self.grids.show_grids(grids, theme)
        scrolls = self.grids.minimumWidth() > self.width()
        self.setFixedHeight(self.grids.height() + (self.horizontalScrollBar().sizeHint().height() if scrolls else 0))
