"""A ranking's table, which fits the width that it is given."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem

from ...core.scene.slide import RankingResult
from ..fields import plain_tip

ESSENTIAL_COLUMNS = 4  # the method, its score, its difference from the best and its standing
PADDING = 14


def _two_lines(title: str) -> str:
    """Broken at the space that is nearest to its middle."""
    spaces = [index for index, letter in enumerate(title) if letter == " "]
    if not spaces:
        return title
    middle = min(spaces, key=lambda index: abs(2 * index - len(title)))
    return f"{title[:middle]}\n{title[middle + 1 :]}"


def _item(text: str, column: int) -> QTableWidgetItem:
    item = QTableWidgetItem(text)
    side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
    item.setTextAlignment(side | Qt.AlignmentFlag.AlignVCenter)
    return item


class RankingTable(QTableWidget):
    """It never scrolls sideways. Long names wrap, and then the last columns give way; a row's tip has them all."""

    def __init__(self) -> None:
        super().__init__()
        self.setEditTriggers(self.EditTrigger.NoEditTriggers)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setSelectionMode(self.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setTabKeyNavigation(False)
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(24)
        self.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.horizontalHeader().setHighlightSections(False)

    def set_text_size(self, pixels: int) -> None:
        self.verticalHeader().setMinimumSectionSize(round(1.6 * pixels) + 5)
        self._fit()

    def show_ranking(self, ranking: RankingResult | None) -> None:
        header, rows = (ranking.header, ranking.rows) if ranking else ((), ())
        self.setColumnCount(len(header))
        self.setRowCount(len(rows))
        for column, title in enumerate(header):
            self.setHorizontalHeaderItem(column, _item(_two_lines(title), column))
        for number, row in enumerate(rows):
            figures = "; ".join(f"{title} {text}" for title, text in zip(header[1:], row.cells[1:]) if text)
            for column, text in enumerate(row.cells):
                item = _item(text, column)
                item.setToolTip(plain_tip(f"{row.cells[0]}. {figures}. Recall. {row.recalls}"))
                self.setItem(number, column, item)
        self._fit()

    def _natural_width(self, column: int) -> int:
        items = [self.horizontalHeaderItem(column), *(self.item(row, column) for row in range(self.rowCount()))]
        lines = [line for item in items if item for line in item.text().split("\n")]
        return max(map(self.fontMetrics().horizontalAdvance, lines), default=0) + PADDING

    def _fit(self) -> None:
        if not self.columnCount():
            return
        names, *widths = map(self._natural_width, range(self.columnCount()))
        room, least_for_names = self.viewport().width(), min(names, 11 * self.fontMetrics().height())
        while len(widths) >= ESSENTIAL_COLUMNS and least_for_names + sum(widths) > room:
            widths.pop()
        for column in range(1, self.columnCount()):
            self.setColumnHidden(column, column > len(widths))
        spare = max(0, room - names - sum(widths)) // (len(widths) + 1)
        widths = [width + spare for width in widths]
        for column, width in enumerate([room - sum(widths), *widths]):
            self.setColumnWidth(column, width)
        self.resizeRowsToContents()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()
