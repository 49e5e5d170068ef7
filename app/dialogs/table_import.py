"""The import dialog: a preview of the table, how it is read, and what each column is for."""

import textwrap
from collections.abc import Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import (
    QHBoxLayout,
    QSizePolicy,
    QVBoxLayout,
    QWidget,
)

from ...core.base.errors import ClassifuseError
from ...core.base.names import listing
from ...core.base.process import in_process
from ...core.fitting.importing import Imported, import_table
from ...core.tables.roles import Roles, guess_roles
from ...core.tables.table import SEPARATORS, Table, TableFile
from ..fields import Picker, ProgressBar, Text, link, named, row, text_label
from ..worker import Worker
from .column_grid import ColumnGrid
from .prompts import Dialog
from .reading import warmed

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
LARGE_TABLE_BYTES = 500_000  # parsing more, once unpacked, could hold the interpreter long enough to be felt
ANSWERS = {
    "case": (
        "Classes that differ only in case",
        {None: "Choose…", "merge": "Merge them", "keep": "Keep them apart"},
    ),
    "na": (
        "NA or None among classes",
        {None: "Judge by the file", "class": "Is a class", "missing": "Is missing"},
    ),
    "sentinel": (
        "A number such as −999",
        {None: "Choose…", "missing": "Is missing", "value": "Is a value"},
    ),
}


def _table_and_roles(files: Sequence[TableFile], id_name: str | None) -> tuple[Table, Roles]:
    from ...core.tables.joining import join_tables
    from ...core.tables.reader import read_table

    table = join_tables(list(map(read_table, files)), id_name)
    return replace(table, file=replace(table.file, content=b"")), guess_roles(table)


def _read(files: Sequence[TableFile], id_name: str | None) -> tuple[Table, Roles]:
    work = partial(_table_and_roles, files, id_name)
    return in_process(work) if sum(len(file.content) for file in files) > LARGE_TABLE_BYTES else work()


def _with_labels(table: Table, labels: list[str]) -> tuple[Table, Roles]:
    return table, guess_roles(table, labels)


def _import(table: Table, roles: Roles) -> Imported | ClassifuseError:
    try:
        imported = import_table(table, roles)
    except ClassifuseError as error:
        return error
    warmed(imported.scene)
    return imported


class ImportDialog(Dialog):
    def __init__(self, parent: QWidget, files: Sequence[TableFile]) -> None:
        super().__init__(parent, f"Import {listing([file.name for file in files], 4)}", "Import")
        self.files = list(files)
        self.table: Table | None = None
        self.imported: Imported | None = None
        self._undecided = False  # about the label
        self.reading = {
            "sheet": self._picker("Sheet", {}),
            "encoding": self._picker("Encoding", {name: name for name in ENCODINGS}),
            "separator": self._picker("Separator", SEPARATORS),
            "decimal": self._picker("Decimal mark", {None: "automatic", ".": "point", ",": "comma"}),
            "header": self._picker("Header", {True: "yes", False: "none"}),
        }
        self.answers = {name: self._picker(*question) for name, question in ANSWERS.items()}
        self.holders = {
            name: row(text_label(picker.accessibleName(), wrap=False), picker)
            for name, picker in (self.reading | self.answers).items()
        }
        self.grid = named(ColumnGrid(), "Columns", "Select several columns to give them all one role or view")
        self.grid.edited.connect(self._try)
        self.summary, self.problem = text_label(), text_label("", "alarm")
        self.progress = named(ProgressBar(), "Progress", "Reading the table")
        top, layout = QHBoxLayout(), QVBoxLayout(self)
        for name in self.reading:
            top.addWidget(self.holders[name])
            self.reading[name].edited.connect(partial(self._reread, name))
        self.id = named(Text(), "Match rows by", "The id column that the files share, or none to go by position")
        self.id.edited.connect(lambda _: self._read_files())
        self.id.setFixedWidth(138)
        self.id.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if len(files) > 1:
            top.addWidget(row(text_label("Match rows by", wrap=False), self.id))
        top.addStretch()
        top.setSpacing(22)
        layout.addLayout(top)
        hint = "Labels are predicted from features. Rows of one group, such as a speaker, are never split in a test."
        group = link("Group into a view", "Drag over some columns first, or Ctrl-click them", self.grid.group_selected)
        hints = QHBoxLayout()
        hints.addWidget(text_label(hint, "faint"), 1)
        hints.addWidget(group)
        layout.addLayout(hints)
        layout.addWidget(self.grid, 1)
        for widget in (
            self.summary,
            self.problem,
            *(self.holders[name] for name in ANSWERS),
            self.progress,
            self.buttons,
        ):
            layout.addWidget(widget)
        for name in (*ANSWERS, "sheet"):
            self.holders[name].hide()
        for picker in self.answers.values():
            picker.edited.connect(lambda _: self._try())
        self.worker = Worker(self)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._fail)
        self.worker.progressed.connect(self.progress.show_progress)
        self.worker.finished.connect(self.progress.hide)
        self.resize(1080, 580)
        self._read_files()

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

    def _reread(self, name: str, value: Any) -> None:
        self.files = [replace(file, **{name: value}) for file in self.files]
        self._read_files()

    def _read_files(self) -> None:
        self.table = None
        self.grid.clear()
        self._submit(partial(_read, self.files, self.id.text().strip() or None))

    def _fail(self, message: str) -> None:
        self.summary.setText("")
        self.problem.setText(message)

    def _receive(self, result: tuple[Table, Roles] | Imported | ClassifuseError) -> None:
        if isinstance(result, tuple):
            self._show_table(*result)
            self._try()
        elif isinstance(result, ClassifuseError):
            self._fail(str(result))
            self._offer(result.setting)
        else:
            self._show_imported(result)

    def _offer(self, setting: str) -> None:
        if setting in ANSWERS:
            self.holders[setting].show()

    def _show_imported(self, imported: Imported) -> None:
        self.imported, scene = imported, imported.scene
        labels = " and ".join(
            f"{label.name} ({textwrap.shorten(', '.join(label.names), 90, placeholder=' …')})" for label in scene.labels
        )
        views = f" in {len(scene.views)} views" if len(scene.labels) == 1 else ""
        first = f"{scene.n_points:,} rows. {len(scene.features):,} features{views} predict {labels}."
        self.summary.setText("\n".join([first, *(note.text for note in imported.notes)]))
        self.problem.setText("")
        for note in imported.notes:
            self._offer(note.setting)
        self.ok.setEnabled(True)
        self.ok.setDefault(True)

    def _show_table(self, table: Table, roles: Roles) -> None:
        self.table, self._undecided, file = table, not roles.labels, table.file
        self.reading["sheet"].set_options({name: name for name in table.sheets})
        self.reading["encoding"].set_options({name: name for name in (file.encoding or "", *ENCODINGS)})
        detected = asdict(file)
        for name, picker in self.reading.items():
            picker.show_value(detected[name])
            self.holders[name].setVisible(detected["header" if name == "decimal" else name] is not None)
        self.id.setPlaceholderText("position" if table.id is None else table.names[table.id])
        self.grid.show_table(table, roles)

    def _try(self) -> None:
        if self.table is None:
            return
        grid = self.grid
        labels = [self.table.names[column] for column in grid.having("label")]
        if labels and self._undecided:  # what is a feature, or a copy, depends on the label
            self._undecided = False
            self._submit(partial(_with_labels, self.table, labels))
            return
        views = {column: grid.views[column] for column in grid.having("feature")}
        group, split, id_column = (next(iter(grid.having(role)), None) for role in ("group", "split", "id"))
        answers = {name: picker.value() for name, picker in self.answers.items()}
        roles = Roles(grid.having("label"), grid.having("feature"), views, group, split, id_column, **answers)
        self._submit(partial(_import, self.table, roles))
