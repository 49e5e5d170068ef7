"""The import dialog's preview: the first rows of a table, under each column's role and view."""

from functools import partial
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QTableView

from ...core.base.names import joint_name
from ...core.tables.roles import Roles
from ...core.tables.table import Table
from ..fields import Picker, named

ROLE_TITLES = {
    "feature": "Feature",
    "label": "Label",
    "group": "Group",
    "split": "Train or test",
    "id": "Id",
    "ignore": "Ignore",
}
ROLE_ROW, VIEW_ROW, FIRST_ROW = range(3)
PREVIEW_ROWS = 12

Index = QModelIndex | QPersistentModelIndex


class _Preview(QAbstractTableModel):
    view_named = Signal(int, str)

    def __init__(self, table: Table, views: list[str]) -> None:
        super().__init__()
        self.table, self.views = table, views
        self.headings = ["Role", "View", *map(str, table.rows[:PREVIEW_ROWS])]

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.headings)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.table.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole):
            return None
        return self.table.columns[section].name if orientation == Qt.Orientation.Horizontal else self.headings[section]

    def data(self, index: Index, role: int = 0) -> str | None:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.EditRole) or index.row() == ROLE_ROW:
            return None
        if index.row() == VIEW_ROW:
            return self.views[index.column()]
        column, row = self.table.columns[index.column()], index.row() - FIRST_ROW
        cell = column.cell(row)
        if column.values is not None and "e" in cell:  # shortened, or the cell's edge would cut off the exponent
            return f"{column.values[row]:.5g}"
        return cell

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.row() == VIEW_ROW else flags

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.view_named.emit(index.column(), value.strip())
        return True


class ColumnGrid(QTableView):
    """A column gets its picker only when it scrolls into view, since a table may have thousands."""

    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.roles: list[str] = []
        self.views: list[str] = []
        self._preview: _Preview | None = None
        self._pickers: dict[int, Picker] = {}
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectColumns)
        self.verticalHeader().setDefaultSectionSize(25)
        self.horizontalHeader().setDefaultSectionSize(118)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setTabKeyNavigation(False)
        self.horizontalScrollBar().valueChanged.connect(self._add_pickers)
        self.horizontalHeader().sectionResized.connect(self._add_pickers)

    def show_table(self, table: Table, roles: Roles) -> None:
        given = {roles.group: "group", roles.split: "split", roles.id: "id"} | dict.fromkeys(roles.features, "feature")
        given |= dict.fromkeys(roles.labels, "label")
        columns = range(len(table.columns))
        self.roles = [given.get(column, "ignore") for column in columns]
        self.views = [roles.views.get(column, "") for column in columns]
        preview = _Preview(table, self.views)
        preview.view_named.connect(self._name_view)
        self._use(preview)

    def clear(self) -> None:
        self._use(None)

    def _use(self, preview: _Preview | None) -> None:
        self._pickers = {}
        self.setModel(preview)
        self._preview = preview
        self._add_pickers()

    def having(self, role: str) -> tuple[int, ...]:
        return tuple(column for column, own in enumerate(self.roles) if own == role)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._add_pickers()

    def _add_pickers(self) -> None:
        if self._preview is None:
            return
        first, last = self.columnAt(0), self.columnAt(self.viewport().width())
        for column in range(max(first, 0), len(self.roles) if last < 0 else last + 1):
            if column not in self._pickers:
                name = self._preview.table.columns[column].name
                picker = self._pickers[column] = named(Picker(ROLE_TITLES), f"Role of {name}", f"What “{name}” is for")
                picker.edited.connect(partial(self._set_role, column))
                self.setIndexWidget(self._preview.index(ROLE_ROW, column), picker)
        self._show_roles()

    def _show_roles(self) -> None:
        for column, picker in self._pickers.items():
            picker.show_value(self.roles[column])
        self.setRowHidden(VIEW_ROW, len(self.having("label")) > 1)  # views matter with one label

    def _together(self, column: int) -> list[int]:
        selected = [index.column() for index in self.selectionModel().selectedColumns()]
        return selected if column in selected else [column]

    def _set_role(self, column: int, role: str) -> None:
        if role in ("group", "split", "id"):  # only one column can have these
            for other in self.having(role):
                self.roles[other] = "ignore"
            self.roles[column] = role
        else:
            for other in self._together(column):
                self.roles[other] = role
        self._show_roles()
        self.edited.emit()

    def group_selected(self) -> None:
        """Make one view of the selected features."""
        selected = {index.column() for index in self.selectionModel().selectedColumns()} if self._preview else set()
        if self._preview and (features := [column for column in self.having("feature") if column in selected]):
            self._name_view(features[0], joint_name([self._preview.table.names[column] for column in features]))

    def _name_view(self, column: int, name: str) -> None:
        for other in self._together(column):
            self.views[other] = name
        self.viewport().update()
        self.edited.emit()
