"""Short questions and messages, and a progress box for one background task."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QProgressDialog, QWidget

from ...core.base.errors import ClassifuseError
from ...core.base.files import refuse_to_overwrite
from ..fields import text_label
from ..worker import Worker, close_workers

Button = QMessageBox.StandardButton
PROGRESS_MS = 250
OPENABLE = (
    "Scenes and tables (*.json *.png *.csv *.tsv *.tab *.txt *.dat *.data *.gz *.bz2 *.xz *.xlsx *.xls *.ods "
    "*.arff *.libsvm *.svm *.parquet *.npy *.npz *.mat);;All files (*)"
)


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


def choose(parent: QWidget, question: str, answers: Sequence[str]) -> str | None:
    """The answer that the user picks, or None for Cancel. The first is the default."""
    box = _box(parent, QMessageBox.Icon.Question, question, Button.Cancel)
    buttons = {answer: box.addButton(answer, QMessageBox.ButtonRole.AcceptRole) for answer in answers}
    box.setDefaultButton(buttons[answers[0]])
    box.exec()
    box.deleteLater()
    return next((answer for answer, button in buttons.items() if button is box.clickedButton()), None)


def may_start(parent: QWidget, warning: str) -> bool:
    """True at once without a warning, and otherwise if the user wants the job all the same."""
    return not warning or choose(parent, warning, ["Go ahead"]) is not None


def _run(dialog: QFileDialog) -> list[Path]:
    dialog.setDirectory(str(QSettings().value("folder", str(Path.cwd()))))
    chosen = list(map(Path, dialog.selectedFiles())) if dialog.exec() else []
    dialog.deleteLater()
    if chosen:
        QSettings().setValue("folder", str(chosen[0].parent))
    return chosen


def ask_open_paths(parent: QWidget) -> list[Path]:
    dialog = QFileDialog(parent, "Open", "", OPENABLE)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles)
    return _run(dialog)


def ask_folder(parent: QWidget) -> Path | None:
    dialog = QFileDialog(parent, "Choose a folder of scenes")
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return next(iter(_run(dialog)), None)


def plain_name(name: str) -> str:
    """Without the characters that some disks refuse."""
    return "".join(character for character in name if character.isalnum() or character in " -_")


def ask_save_path(
    parent: QWidget, title: str, name: str, kinds: Mapping[str, str], inputs: Sequence[Path]
) -> Path | None:
    """`kinds` maps each suffix to its description. The first is the default. One of the `inputs` is refused."""
    filters = {f"{description} (*{suffix})": suffix for suffix, description in kinds.items()}
    dialog = QFileDialog(parent, title, "", ";;".join(filters))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(next(iter(kinds)))  # added before the dialog asks about overwriting
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(filters[chosen]))
    dialog.selectFile(plain_name(name) + next(iter(kinds)))
    if (path := next(iter(_run(dialog)), None)) is None:
        return None
    # Qt adds no suffix to a name with a dot in it, such as "beta 0.5".
    completed = not re.fullmatch(r"\.[A-Za-z]{2,6}", path.suffix)
    if completed:
        path = path.with_name(f"{path.name}.{dialog.defaultSuffix()}")
    try:
        refuse_to_overwrite(inputs, path)
    except ClassifuseError as error:
        show_error(parent, str(error))
        return None
    if completed and path.exists() and not choose(parent, f"“{path.name}” is there already.", ["Replace it"]):
        return None
    return path


def wait_for[T](parent: QWidget, title: str, work: Callable[[], T]) -> T | None:
    """The result of `work`, or None if the user cancels. A failure raises `ClassifuseError`.

    It runs in the background, and the window goes on painting. Input waits, until a progress box with Cancel
    takes it.
    """
    loop, results, failures = QEventLoop(), list[T](), list[str]()
    worker = Worker(loop)
    worker.delivered.connect(results.append)
    worker.failed.connect(failures.append)
    worker.finished.connect(loop.quit)
    patience = QTimer(loop, singleShot=True, interval=PROGRESS_MS, timerType=Qt.TimerType.PreciseTimer)
    patience.timeout.connect(loop.quit)
    patience.start()
    worker.submit(work)
    loop.exec(QEventLoop.ProcessEventsFlag.ExcludeUserInputEvents)
    patience.stop()
    if worker.busy:
        box = QProgressDialog(title, "Cancel", 0, 0, parent)
        box.setWindowTitle("Classifuse")
        box.setWindowModality(Qt.WindowModality.WindowModal)
        box.setLabel(label := text_label(title, wrap=False))
        box.canceled.connect(worker.cancel)
        worker.progressed.connect(lambda stage, fraction: label.setText(f"{title}\n{stage}: {fraction:.0%}"))
        box.show()
        loop.exec()
        box.hide()
        box.deleteLater()
    worker.close()
    if failures:
        raise ClassifuseError(failures[0])
    return results[0] if results else None


def attempt[T](parent: QWidget, title: str, work: Callable[[], T], then: Callable[[T], object] | None = None) -> bool:
    """Wait for `work`, and pass its result on. False if it was cancelled or failed, which is shown."""
    try:
        finished = wait_for(parent, title, lambda: [work()])
    except ClassifuseError as error:
        show_error(parent, str(error))
        return False
    if finished and then:
        then(finished[0])
    return finished is not None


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
