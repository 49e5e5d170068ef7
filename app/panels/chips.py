"""The palette: a chip for each class, or a grid with one for each combination."""

import itertools
import math
from collections import Counter
from typing import Any

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QKeyEvent, QMouseEvent, QPainter, QPen
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableWidget, QTableWidgetItem

from ...core.base.limits import CLASSES
from ...core.scene.label import Class, Label
from ...core.scene.scene import Scene
from ...core.scene.structure import put
from ..canvas.sprites import sprite, stamp
from ..fields import plain_tip
from ..theme import Theme

HEADING = 24
ROW = 28
MOST_ROWS = 10
MOST_COMBINATIONS = CLASSES.most


def class_icon(class_: Class) -> QIcon:
    return QIcon(sprite(class_.symbol, class_.colour, None, 5, 2))


def cell_counts(scene: Scene) -> Counter[tuple[int, ...]]:
    counts = Counter(scene.points.classes.row_counts if scene.points else {})
    for blob in scene.blobs:
        counts[blob.classes] += blob.count
    return counts


class _Chip(QStyledItemDelegate):
    def __init__(self, palette: Chips) -> None:
        super().__init__(palette)
        self.chips = palette

    def paint(self, painter: QPainter, option: Any, index: Any) -> None:
        chips, theme = self.chips, self.chips.theme
        cell = chips.cell(index.row(), index.column())
        classes = [label.by_id(class_id) for label, class_id in zip(chips.scene.labels, cell)]
        box, current, count = (
            QRectF(option.rect).adjusted(1.5, 1.5, -1.5, -1.5),
            cell == chips.chosen,
            chips.counts[cell],
        )
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(QColor(theme.accent if current else theme.edge), 2 if current and chips.hasFocus() else 1))
        painter.setBrush(QColor(theme.wash if current else theme.look.paper))
        painter.drawRoundedRect(box, 6, 6)
        alone, ratio = len(classes) == 1, chips.devicePixelRatioF()
        step = min(11.0, (box.width() - 10) / len(classes))
        start = box.left() + 13 if alone else box.center().x() - step * (len(classes) - 1) / 2
        painter.setOpacity(1 if count or alone else 0.35)
        for slot, class_ in enumerate(classes):
            pixmap = sprite(class_.symbol, class_.colour, None, 5 if alone else 4, ratio)
            stamp(painter, pixmap, np.array([[start + step * slot, box.center().y()]]), ratio)
        if alone:
            inner, middle = box.adjusted(27, 0, -8, 0), Qt.AlignmentFlag.AlignVCenter
            painter.setPen(QColor(theme.look.faint))
            used = painter.boundingRect(inner, middle, f"{count:,}").width()
            painter.drawText(inner, middle | Qt.AlignmentFlag.AlignRight, f"{count:,}")
            name = painter.fontMetrics().elidedText(
                classes[0].name, Qt.TextElideMode.ElideRight, int(inner.width() - used - 6)
            )
            painter.setPen(QColor(theme.look.ink))
            painter.drawText(inner, middle, name)
        painter.restore()


class Chips(QTableWidget):
    chosen_cell = Signal(object)
    chosen_class = Signal(int, int)  # a label's position and a class id: a whole row or column
    carried = Signal(object, QPoint, bool)  # the cell, the screen position, and whether it was dropped
    placed = Signal(object)
    opened = Signal()  # a double click

    def __init__(self, scene: Scene, theme: Theme) -> None:
        super().__init__()
        self.scene, self.theme = scene, theme
        self.chosen: tuple[int, ...] = ()
        self.counts = cell_counts(scene)
        self._across: int | None = None  # the label that runs along the columns
        self.n_labels = 0  # when that was chosen. Only a change of this turns the grid, and never a new class
        self._rows: list[tuple[int, ...]] = []
        self._press: tuple[QPointF, tuple[int, ...]] | None = None
        self._dragging = False
        self.setObjectName("palette")
        self.setItemDelegate(_Chip(self))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setIconSize(QSize(13, 13))
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.horizontalHeader().setMinimumSectionSize(34)
        self.horizontalHeader().setFixedHeight(HEADING)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(ROW)
        self.verticalHeader().setMaximumWidth(96)
        for header, pick in ((self.horizontalHeader(), self._column), (self.verticalHeader(), self._row)):
            header.setTextElideMode(Qt.TextElideMode.ElideRight)
            header.setHighlightSections(False)
            header.sectionClicked.connect(pick)

    def _column(self, column: int) -> None:
        if self._across is not None:
            self.chosen_class.emit(self._across, self.scene.labels[self._across].ids[column])

    def _row(self, row: int) -> None:
        self.chosen_class.emit(int(self._across == 0), self._rows[row][0])

    def cell(self, row: int, column: int) -> tuple[int, ...]:
        rest, across = self._rows[row], self._across
        return rest if across is None else (*rest[:across], self.scene.labels[across].ids[column], *rest[across:])

    def show_scene(self, scene: Scene, chosen: tuple[int, ...]) -> None:
        self.scene, self.chosen, self.counts = scene, chosen, cell_counts(scene)
        several = len(scene.labels) > 1
        if self.n_labels != len(scene.labels):
            self.n_labels = len(scene.labels)
            self._across = min(reversed(range(self.n_labels)), key=scene.sizes.__getitem__) if several else None
        down = [label for index, label in enumerate(scene.labels) if index != self._across]
        self._rows = self._combinations(down)
        columns = scene.labels[self._across].classes if self._across is not None else ()
        self.setRowCount(len(self._rows))
        self.setColumnCount(len(columns) or 1)

        def heading(name: str) -> QTableWidgetItem:
            item = QTableWidgetItem(name)
            item.setToolTip(plain_tip(f"{name}: click to select all of it, then drag any one to move them together"))
            return item

        for column, class_ in enumerate(columns):
            self.setHorizontalHeaderItem(column, heading(class_.name))
        for row, ids in enumerate(self._rows):
            self.setVerticalHeaderItem(row, heading(", ".join(label.by_id(i).name for label, i in zip(down, ids))))
            for column in range(self.columnCount()):
                cell, item = self.cell(row, column), QTableWidgetItem()
                item.setText(f"{scene.cell_name(cell)}: {self.counts[cell]:,} samples")
                item.setToolTip(plain_tip(f"{item.text()}. Drag onto the plot, or press Enter, to add a blob."))
                self.setItem(row, column, item)
                if cell == chosen:
                    self.setCurrentCell(row, column)
        self.horizontalHeader().setVisible(several)
        self.verticalHeader().setVisible(several)
        extra = HEADING if several else 0
        if len(columns) > 4:
            extra += 16  # for a scroll bar
        self.setFixedHeight(min(len(self._rows), MOST_ROWS) * ROW + extra + 2)

    def _combinations(self, down: list[Label]) -> list[tuple[int, ...]]:
        """A row for each combination of these labels' classes; or, of very many, for the commonest."""
        if math.prod(len(label.ids) for label in down) <= MOST_COMBINATIONS:
            return list(itertools.product(*(label.ids for label in down)))
        assert self._across is not None
        cells = [self.chosen, *(cell for cell, _ in self.counts.most_common(MOST_COMBINATIONS))]
        return sorted({put(cell, self._across) for cell in cells})

    def mousePressEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self._press, self._dragging = (event.position(), self.cell(index.row(), index.column())), False
            self.chosen_cell.emit(self._press[1])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        self.opened.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._press:
            self._dragging |= (event.position() - self._press[0]).manhattanLength() > 4
            if self._dragging:
                self.viewport().setCursor(Qt.CursorShape.ClosedHandCursor)
                self.carried.emit(self._press[1], event.globalPosition().toPoint(), False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        press, self._press = self._press, None
        self.viewport().setCursor(Qt.CursorShape.OpenHandCursor)
        if press and self._dragging:
            self.carried.emit(press[1], event.globalPosition().toPoint(), True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.placed.emit(self.chosen)
            return
        super().keyPressEvent(event)
        if self.currentRow() >= 0 and (cell := self.cell(self.currentRow(), self.currentColumn())) != self.chosen:
            self.chosen_cell.emit(cell)
