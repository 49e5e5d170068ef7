"""Opening and saving. A file that fails to open leaves the scene as it was."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QSettings, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from ..core.base.errors import ClassifuseError
from ..core.base.files import stamp_of
from ..core.display.panels import showing_warning
from ..core.fitting import sources
from ..core.fitting.examples import EXAMPLES
from ..core.scene.file import SUFFIX, save_scene
from ..core.scene.scene import Scene
from ..core.scene.structure import new_scene
from ..core.tables.table import TableFile
from . import recovery
from .dialogs import prompts
from .dialogs.prompts import Button, plain_name
from .dialogs.reading import read_source, read_table_files
from .document import Document
from .fields import end_editing
from .state import State
from .status import Status

RECENT = 8
TRIED = 20  # how many tried examples are kept
PLACING_MS = 150


def local_files(content: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in content.urls() if url.isLocalFile()]


def recent_files() -> list[str]:
    stored = QSettings().value("recent", [], list)
    return [str(path) for path in stored] if isinstance(stored, list) else []


def _tried_folder() -> Path:
    return recovery.folder().with_name("tried")


def tried_examples() -> list[Path]:
    """The newest first."""
    return sorted(_tried_folder().glob(f"*{SUFFIX}"), key=os.path.getmtime, reverse=True)


def _remember(path: Path) -> None:
    if path.parent not in (EXAMPLES, _tried_folder()):
        QSettings().setValue("recent", list(dict.fromkeys([str(path.absolute()), *recent_files()]))[:RECENT])


class Files:
    """`parent` is for the dialogs. While `presenting()`, a scene that is replaced stays among the slides."""

    def __init__(self, parent: QWidget, document: Document, status: Status, presenting: Callable[[], bool]) -> None:
        self.parent, self.document, self.status, self.presenting = parent, document, status, presenting

    def may_discard(self) -> bool:
        end_editing(self.parent)
        if self.presenting() or not self.document.state.modified:
            return True
        if self.document.state.only_tried and self.keep_tried(self.document.state.name, self.document.as_shown()):
            return True
        question = f"Save the changes to “{self.document.state.name}”?"
        answer = prompts.ask(self.parent, question, Button.Save | Button.Discard)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def keep_tried(self, name: str, scene: Scene) -> bool:
        """Nobody is asked to save an example that they have only tried, but Open recent brings it back."""
        path = _tried_folder() / f"{plain_name(name)} (tried {datetime.now():%Y-%m-%d %H.%M.%S}){SUFFIX}"

        def keep() -> bool:
            path.parent.mkdir(parents=True, exist_ok=True)
            save_scene(scene, path)
            for old in tried_examples()[TRIED:]:
                old.unlink()
            return True

        with suppress(ClassifuseError):  # the user is then asked after all
            if prompts.wait_for(self.parent, "Keeping a copy…", keep):
                self.status.tell(f"“{name}” as you left it is under File ▸ Open recent.")
                return True
        return False

    def replace(self, state: State) -> bool:
        """Put another scene in the document, unless the user wants to keep this one."""
        if allowed := prompts.may_start(self.parent, showing_warning(state.scene)) and self.may_discard():
            self.document.open(state)
        return allowed

    def new(self) -> None:
        scene = new_scene()
        self.replace(State(scene, scene))

    def ask_open(self) -> None:
        if paths := prompts.ask_open_paths(self.parent):
            self.open(*paths)

    def open(self, *names: str | Path) -> None:
        """A scene or a table, or several tables to be joined."""
        try:
            paths = list(map(sources.locate, names))
            opened = read_source(self.parent, paths[0]) if len(paths) == 1 else read_table_files(self.parent, paths)
        except ClassifuseError as error:
            prompts.show_error(self.parent, str(error))
            return
        if isinstance(opened, State):
            if paths[0].parent == _tried_folder():  # it will be cleared away in time, so Save asks for a place
                opened.path = opened.origin = None
            if self.replace(opened):
                _remember(paths[0])
        elif opened:
            self.import_table([opened] if isinstance(opened, TableFile) else opened, paths)

    def import_table(self, files: Sequence[TableFile], paths: Sequence[Path] = ()) -> None:
        from .dialogs.table_import import ImportDialog

        dialog = ImportDialog(self.parent, files)

        def accept() -> None:
            assert dialog.imported
            scene, inputs = dialog.imported.scene, tuple(path.absolute() for path in paths)
            # A file can be imported again, but pasted rows exist nowhere else.
            if self.replace(State(scene, scene if inputs else None, inputs=inputs)):
                dialog.accept()
                if len(paths) == 1:
                    _remember(paths[0])

        dialog.buttons.accepted.disconnect()
        dialog.buttons.accepted.connect(accept)
        if self.parent.isVisible():
            dialog.open()
        else:  # a dialog centres itself on the window, which the desktop has yet to place
            QTimer.singleShot(PLACING_MS, dialog, dialog.open)

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and (paths := local_files(content)):
            self.open(*paths)
        elif content and content.text().strip():
            self.import_table([TableFile("Pasted table", content.text().encode(errors="replace"), "utf-8")])
        else:
            self.status.warn("The clipboard holds no table. Copy some cells in a spreadsheet first.")

    def _place_to_save(self, ask: bool) -> Path | None:
        state = self.document.state
        if state.path and not ask:
            if stamp_of(state.path) in (None, state.stamp):
                return state.path
            question = f"“{state.path.name}” has been changed by another window or program since it was opened here."
            answer = prompts.choose(self.parent, question, ["Save as…", "Replace it"])
            if answer != "Save as…":
                return state.path if answer else None
        return prompts.ask_save_path(self.parent, "Save the scene", state.name, {SUFFIX: "Scene"}, state.inputs)

    def save(self, ask: bool = False) -> bool:
        end_editing(self.parent)
        path, scene = self._place_to_save(ask), self.document.as_shown()
        if path is None or not prompts.attempt(self.parent, f"Saving {path.name}…", partial(save_scene, scene, path)):
            return False
        self.document.mark_saved(scene, path)
        _remember(path)
        self.status.tell(f"Saved {path}")
        return True
