"""The import dialog: a preview of the table, how it is read, and what each column is for."""

import re
import textwrap
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QHBoxLayout,
    QProgressBar,
    QSizePolicy,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from ...core.errors import ClassifuseError
from ...core.tables.roles import Roles, guess_roles
from ...core.tables.table import SEPARATORS, Table, TableFile
from ..fields import Picker, named, row, text_label
from ..worker import Worker
from .prompts import Dialog

ROLES = {
    "feature": "Feature",
    "label": "Label",
    "group": "Group",
    "split": "Train or test",
    "ignore": "Ignore",
}
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1257",
    "mac-roman",
    "cp932",
    "gb18030",
    "cp949",
    "big5",
)
QUESTIONS = {
    "case": (
        "Classes that differ only in case",
        {None: "Choose…", "merge": "Merge them", "keep": "Keep them apart"},
    ),
    "na": (
        "NA or None among classes",
        {None: "Judge by the file", "class": "Is a class", "missing": "Is missing"},
    ),
}
PREVIEW_ROWS = 12


def _without_options(text: str) -> str:
    """Messages name the command line's options, which have controls here."""
    return re.sub(r" \(--[a-z ]+\)", "", text)


def _read(file: TableFile) -> tuple[Table, Roles]:
    from ...core.tables.reader import read_table

    table = read_table(file)
    return table, guess_roles(table)


def _import(table: Table, roles: Roles) -> Any:
    from ...core.tables.importing import import_table

    try:
        return import_table(table, roles)
    except ClassifuseError as error:
        return error


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, file: TableFile) -> None:
        super().__init__(parent, f"Import {file.name}", "Import")
        self.file = file
        self.table: Table | None = None
        self.imported: Any = None
        self.pickers: list[Picker] = []
        self.reading = {
            "sheet": self._picker("Sheet", {}),
            "encoding": self._picker("Encoding", {name: name for name in ENCODINGS}),
            "separator": self._picker("Separator", SEPARATORS),
            "decimal": self._picker("Decimal mark", {None: "not shown", ".": "point", ",": "comma"}),
            "header": self._picker("Header", {True: "yes", False: "none"}),
        }
        self.answers = {name: self._picker(*question) for name, question in QUESTIONS.items()}
        self.holders = {
            name: row(text_label(picker.accessibleName(), wrap=False), picker)
            for name, picker in (self.reading | self.answers).items()
        }
        self.grid = named(QTableWidget(), "Columns", "Select several columns to give them all one role or view")
        self.grid.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectColumns)
        self.grid.verticalHeader().setDefaultSectionSize(25)
        self.grid.horizontalHeader().setDefaultSectionSize(118)
        self.grid.setTabKeyNavigation(False)
        self.grid.itemChanged.connect(self._name_view)
        self.summary, self.problem = text_label(), text_label("", "alarm")
        self.progress = named(QProgressBar(), "Progress", "Reading the table")
        top, layout = QHBoxLayout(), QVBoxLayout(self)
        for name in self.reading:
            top.addWidget(self.holders[name])
            self.reading[name].edited.connect(partial(self._reread, name))
        top.addStretch()
        top.setSpacing(22)
        layout.addLayout(top)
        hint = "Labels are predicted from features. Rows of one group, such as a speaker, are never split in a test."
        layout.addWidget(text_label(hint, "faint"))
        layout.addWidget(self.grid, 1)
        for widget in (
            self.summary,
            self.problem,
            *(self.holders[name] for name in QUESTIONS),
            self.progress,
            self.buttons,
        ):
            layout.addWidget(widget)
        for name in (*QUESTIONS, "sheet"):
            self.holders[name].hide()
        for picker in self.answers.values():
            picker.edited.connect(lambda _: self._try())
        self.worker = Worker(self)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._fail)
        self.worker.progressed.connect(self._progress)
        self.worker.finished.connect(self.progress.hide)
        self.resize(1080, 580)
        self._submit(partial(_read, file))

    @staticmethod
    def _picker(title: str, options: dict[Any, str]) -> Picker:
        picker = named(Picker(options), title, f"{title}: change it if the preview looks wrong")
        picker.setFixedWidth(138)
        picker.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        return picker

    def _submit(self, work: Any) -> None:
        self.imported = None
        self.ok.setEnabled(False)
        self.progress.setRange(0, 0)
        self.progress.show()
        self.worker.submit(work)

    def _progress(self, stage: str, fraction: float) -> None:
        self.progress.setRange(0, 100)
        self.progress.setFormat(f"{stage} %p%")
        self.progress.setValue(round(100 * fraction))

    def _reread(self, name: str, value: Any) -> None:
        self.file, self.table = replace(self.file, **{name: value}), None
        self.grid.setColumnCount(0)
        self._submit(partial(_read, self.file))

    def _fail(self, message: str) -> None:
        self.summary.setText("")
        self.problem.setText(_without_options(message))

    def _receive(self, result: Any) -> None:
        if isinstance(result, tuple):
            self._show_table(*result)
            self._try()
        elif isinstance(result, ClassifuseError):
            self._fail(str(result))
            if setting := getattr(result, "setting", None):
                self.holders[setting].show()
        else:
            self.imported, scene = result, result.scene
            labels = " and ".join(
                f"{each.name} ({textwrap.shorten(', '.join(each.names), 90, placeholder=' …')})"
                for each in scene.labels
            )
            views = f" in {len(scene.views)} views" * (len(scene.labels) == 1)
            first = f"{scene.n_points:,} rows. {len(scene.features):,} features{views} predict {labels}."
            self.summary.setText(_without_options("\n".join([first, *result.notes])))
            self.problem.setText("")
            if any("--na" in note for note in result.notes):
                self.holders["na"].show()
            self.ok.setEnabled(True)
            self.ok.setDefault(True)

    def _show_table(self, table: Table, roles: Roles) -> None:
        self.table, file = table, table.file
        self.reading["sheet"].set_options({name: name for name in table.sheets})
        self.reading["encoding"].set_options({name: name for name in (file.encoding or "", *ENCODINGS)})
        for name, picker in self.reading.items():
            picker.show_value(getattr(file, name))
            self.holders[name].setVisible(name not in (("encoding", "separator") if table.sheets else ("sheet",)))
        given = {roles.group: "group", roles.split: "split"} | dict.fromkeys(roles.features, "feature")
        given |= dict.fromkeys(roles.labels, "label")
        shown, self.pickers = table.rows[:PREVIEW_ROWS], []
        with QSignalBlocker(self.grid):
            self.grid.setRowCount(2 + len(shown))
            self.grid.setColumnCount(len(table.columns))
            self.grid.setVerticalHeaderLabels(["Role", "View", *map(str, shown)])
            self.grid.setHorizontalHeaderLabels(table.names)
            for index, column in enumerate(table.columns):
                picker = named(Picker(ROLES), f"Role of {column.name}", f"What “{column.name}” is for")
                picker.show_value(given.get(index, "ignore"))
                picker.edited.connect(partial(self._set_role, index))
                self.pickers.append(picker)
                self.grid.setCellWidget(0, index, picker)
                self.grid.setItem(1, index, QTableWidgetItem(roles.views.get(index, "")))
                for number in range(len(shown)):
                    item = QTableWidgetItem(column.cell(number))
                    item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
                    self.grid.setItem(2 + number, index, item)

    def _together(self, column: int) -> list[int]:
        selected = [index.column() for index in self.grid.selectionModel().selectedColumns()]
        return selected if column in selected else [column]

    def _set_role(self, column: int, role: str) -> None:
        single = role in ("group", "split")
        for picker in self.pickers:
            if single and picker.value() == role:
                picker.show_value("ignore")
        for index in [column] if single else self._together(column):
            self.pickers[index].show_value(role)
        self._try()

    def _name_view(self, item: QTableWidgetItem) -> None:
        with QSignalBlocker(self.grid):
            for index in self._together(item.column()):
                if index != item.column():
                    self.grid.setItem(1, index, QTableWidgetItem(item.text()))
        self._try()

    def _try(self) -> None:
        if self.table is None:
            return

        def having(role: str) -> tuple[int, ...]:
            return tuple(index for index, picker in enumerate(self.pickers) if picker.value() == role)

        views = {index: item.text().strip() for index in having("feature") if (item := self.grid.item(1, index))}
        self.grid.setRowHidden(1, len(having("label")) > 1)  # views matter with one label
        group, split = (next(iter(having(role)), None) for role in ("group", "split"))
        answers = {name: picker.value() for name, picker in self.answers.items()}
        roles = Roles(having("label"), having("feature"), views, group, split, **answers)
        self._submit(partial(_import, self.table, roles))
