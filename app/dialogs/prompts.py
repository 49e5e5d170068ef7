"""Short questions and messages, and a progress box for one background task."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QSettings, Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QProgressDialog, QWidget

from ..worker import Worker, close_workers

Button = QMessageBox.StandardButton
OPENABLE = "Scenes and tables (*.json *.png *.csv *.tsv *.txt *.dat *.data *.gz *.xlsx *.xls *.ods);;All files (*)"


def _box(parent: QWidget, icon: QMessageBox.Icon, text: str, buttons: Button) -> QMessageBox:
    box = QMessageBox(icon, "Classifuse", text, buttons, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    return box


def show_error(parent: QWidget, message: str) -> None:
    box = _box(parent, QMessageBox.Icon.Warning, message, Button.Ok)
    box.finished.connect(box.deleteLater)
    box.open()


def ask(parent: QWidget, question: str, buttons: Button) -> Button:
    box = _box(parent, QMessageBox.Icon.Question, question, buttons | Button.Cancel)
    box.setDefaultButton(Button.Save)
    answer = Button(box.exec())
    box.deleteLater()
    return answer


def _run(dialog: QFileDialog) -> Path | None:
    dialog.setDirectory(str(QSettings().value("folder", str(Path.cwd()))))
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    if chosen:
        QSettings().setValue("folder", str(chosen.parent))
    return chosen


def ask_open_path(parent: QWidget, folder: bool = False) -> Path | None:
    dialog = QFileDialog(parent, "Choose a folder of scenes" if folder else "Open", "", "" if folder else OPENABLE)
    dialog.setFileMode(QFileDialog.FileMode.Directory if folder else QFileDialog.FileMode.ExistingFile)
    return _run(dialog)


def ask_save_path(parent: QWidget, title: str, name: str, kinds: Mapping[str, str]) -> Path | None:
    """`kinds` maps each suffix to its description. The first is the default."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    dialog = QFileDialog(parent, title, "", ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))  # added before the dialog asks about overwriting
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile("".join(c if c.isalnum() or c in " -_" else "" for c in name) + next(iter(kinds)))
    return _run(dialog)


def run_task(parent: QWidget, title: str, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
    """Run `work` in the background, with progress and Cancel if it takes a while."""
    box = QProgressDialog(title, "Cancel", 0, 0, parent)
    box.setWindowTitle("Classifuse")
    box.setWindowModality(Qt.WindowModality.WindowModal)
    box.setMinimumDuration(400)
    box.setAutoReset(False)
    worker = Worker(box)

    def progress(stage: str, fraction: float) -> None:
        box.setLabelText(f"{title}\n{stage}: {fraction:.0%}")

    def finish() -> None:
        worker.close()
        box.reset()
        box.hide()
        box.deleteLater()

    def conclude(then: Callable[[Any], object], value: Any) -> None:
        finish()
        then(value)

    worker.progressed.connect(progress)
    for signal, then in ((worker.delivered, done), (worker.failed, partial(show_error, parent))):
        signal.connect(partial(conclude, then))
    box.canceled.connect(finish)
    worker.submit(work)


class Dialog(QDialog):
    """Opened without blocking, and gone with its workers once it is closed."""

    def __init__(self, parent: QWidget, title: str, accept: str | None = "OK") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Ok | standard.Cancel if accept else standard.Close)
        self.ok = self.buttons.button(standard.Ok if accept else standard.Close)
        self.ok.setText(accept or "Close")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)

    def done(self, result: int) -> None:
        close_workers(self)
        super().done(result)
        self.deleteLater()
