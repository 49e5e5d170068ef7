"""Opening and saving. A file that fails to open leaves the scene as it was."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QMimeData, QSettings
from PySide6.QtGui import QGuiApplication

from ..core import sources
from ..core.errors import ClassifuseError
from ..core.scene.file import SUFFIX
from ..core.scene.scene import Scene
from ..core.scene.structure import new_scene
from ..core.tables.table import TableFile
from .dialogs import prompts
from .dialogs.prompts import Button
from .document import State
from .recovery import Orphan, find_orphan

if TYPE_CHECKING:
    from .window import Window

RECENT = 8
LARGE = 8_000_000  # bytes; a larger file opens in the background


def local_files(content: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in content.urls() if url.isLocalFile()]


def state_for(path: Path, scene: Scene) -> State:
    """Save never overwrites an example or a picture."""
    example = next((name for name, own in sources.examples().items() if own == path), None)
    writable = example is None and path.suffix.lower() != ".png"
    return State(scene, scene, path.absolute() if writable else None, example or str(path.absolute()))


def recent_files() -> list[str]:
    stored = QSettings().value("recent", [], list)
    return [str(path) for path in stored] if isinstance(stored, list) else []


def _remember(path: Path) -> None:
    if path.parent != sources.EXAMPLES:
        QSettings().setValue("recent", list(dict.fromkeys([str(path.absolute()), *recent_files()]))[:RECENT])


class Files:
    def __init__(self, window: Window) -> None:
        self.window, self.document = window, window.document
        self.orphan: Orphan | None = None

    def may_discard(self) -> bool:
        self.window.end_editing()
        self.window.presenter.stop_if_holding()
        if not self.document.state.modified:
            return True
        question = f"Save the changes to “{self.window.name}”?"
        answer = prompts.ask(self.window, question, Button.Save | Button.Discard)
        return answer == Button.Discard or (answer == Button.Save and self.save())

    def _replace(self, state: State) -> bool:
        if allowed := self.may_discard():
            self.document.open(state)
        return allowed

    def new(self) -> None:
        scene = new_scene()
        self._replace(State(scene, scene))

    def ask_open(self) -> None:
        if path := prompts.ask_open_path(self.window):
            self.open(path)

    def open(self, source: str | Path) -> None:
        try:
            path = sources.locate(source)
            if path.stat().st_size > LARGE:
                prompts.run_task(self.window, "Opening…", partial(sources.open_source, path), partial(self._use, path))
            else:
                self._use(path, sources.open_source(path))
        except ClassifuseError as error:
            prompts.show_error(self.window, str(error))

    def _use(self, path: Path, opened: Scene | TableFile) -> None:
        if isinstance(opened, TableFile):
            self.import_table(opened, path)
        elif self._replace(state_for(path, opened)):
            _remember(path)

    def import_table(self, file: TableFile, path: Path | None = None) -> None:
        from .dialogs.table_import import ImportDialog

        dialog = ImportDialog(self.window, file)

        def accept() -> None:
            scene = dialog.imported.scene
            # A file can be imported again, but pasted rows exist nowhere else.
            if self._replace(State(scene, scene if path else None)):
                dialog.accept()
                if path:
                    _remember(path)

        dialog.buttons.accepted.disconnect()
        dialog.buttons.accepted.connect(accept)
        dialog.open()

    def paste(self) -> None:
        content = QGuiApplication.clipboard().mimeData()
        if content and (paths := local_files(content)):
            self.open(paths[0])
        elif content and content.text().strip():
            self.import_table(TableFile("Pasted table", content.text().encode(errors="replace"), "utf-8"))
        else:
            self.window.warn("The clipboard holds no table. Copy some cells in a spreadsheet first.")

    def save(self, ask: bool = False) -> bool:
        self.window.end_editing()
        path = None if ask else self.document.state.path
        path = path or prompts.ask_save_path(self.window, "Save the scene", self.window.name, {SUFFIX: "Scene"})
        if path is None:
            return False
        try:
            self.document.save(path)
        except ClassifuseError as error:
            prompts.show_error(self.window, str(error))
            return False
        _remember(path)
        self.window.tell(f"Saved {path}")
        return True

    def offer_recovery(self) -> None:
        self.orphan, banner = find_orphan(), self.window.banner
        banner.hide()
        if self.orphan:
            choices = {"Restore": self._restore, "Discard": self._discard, "Later": banner.hide}
            banner.say("Classifuse stopped while a scene had unsaved changes.", choices)

    def _restore(self) -> None:
        assert self.orphan
        try:
            if self._replace(State(sources.load_scene(self.orphan.path), None)):
                self.window.recovery.adopt(self.orphan)
                self.offer_recovery()
        except ClassifuseError as error:
            prompts.show_error(self.window, str(error))

    def _discard(self) -> None:
        assert self.orphan
        self.orphan.discard()
        self.offer_recovery()
