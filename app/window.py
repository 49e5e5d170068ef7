"""The main window: it makes the parts and connects them. Data flows from the document outwards."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow

from ..core.base.registry import PLUGINS
from ..core.fitting import sources
from ..core.fitting.examples import FIRST_EXAMPLE, examples
from ..core.scene.scene import Scene
from ..resources import ROOT
from .actions import Parts, action_table
from .appearance import Appearance
from .dialogs.prompts import may_start, show_error
from .document import Document
from .exports import Exports
from .fields import end_editing
from .files import Files, local_files
from .menus import Menus
from .presenter import Presenter
from .recovery import Recovery
from .rescue import Rescue
from .state import State, state_for
from .status import Status
from .theme import Theme
from .worker import close_workers
from .workspace import Workspace

USUAL_SIZE = QSize(1440, 860)
TALK_KEYS = "Page Up and Page Down: scenes    R: reset    F4: controls    Esc: leave"


class Window(QMainWindow):
    """With `returns_scene`, its caller takes the scene afterwards, so closing loses nothing and asks nothing."""

    closed = Signal()

    def __init__(
        self,
        paths: Sequence[Path] = (),
        scene: Scene | None = None,
        inputs: Sequence[Path] = (),
        returns_scene: bool = False,
    ) -> None:
        super().__init__()
        self.returns_scene = returns_scene
        first = examples()[FIRST_EXAMPLE]
        state = state_for(first, sources.load_scene(first), None)
        self.document = document = Document(state, self)
        self.appearance = Appearance(self)
        self._dress(self.appearance.theme)
        self.status = status = Status(self.appearance)
        self.workspace = workspace = Workspace(document, self.appearance.theme)
        self.files = Files(workspace, document, status, lambda: self.presenter.active)
        self.presenter: Presenter = Presenter(workspace, document, status, self.files)
        self.recovery = Recovery(self, self.presenter.unsaved)
        self.rescue = Rescue(workspace.banner, self.recovery, self.files)
        self.exports = Exports(workspace.canvas, workspace.player, document, status, self.files.save)
        parts = Parts(
            document, workspace, self.files, self.exports, self.presenter, self.appearance, status, self.close
        )
        self.menus = Menus(self.menuBar(), action_table(parts), document, self.files.open)
        self.addActions(list(self.menus.actions.values()))  # so that the keys work while the menu bar is hidden
        self.addToolBar(self.menus.toolbar)
        self.setCentralWidget(workspace)
        self.setStatusBar(status)
        self.setWindowIcon(QIcon(str(ROOT / "icons" / "classifuse.svg")))
        self.setAcceptDrops(True)
        workspace.canvas.setFocus()
        self._connect()
        self._restore_layout()
        self._follow()
        self.rescue.offer()
        if problems := PLUGINS.problems():
            show_error(self, "\n".join(problems.values()))
        if scene and returns_scene:
            document.open(State(scene, scene))
        elif scene:
            self.files.replace(State(scene, scene, inputs=tuple(inputs)))
        elif paths:
            self.files.open(*paths)

    def _connect(self) -> None:
        self.document.changed.connect(self._follow)
        self.document.changed.connect(lambda: self.recovery.follow(self.document.continuing))
        self.document.allows = partial(may_start, self)
        self.document.refused.connect(self.status.warn)
        self.appearance.changed.connect(self._dress)
        self.appearance.changed.connect(self.workspace.set_theme)
        self.presenter.switched.connect(self._set_presenting)
        self.recovery.worker.failed.connect(lambda why: self.status.warn(f"No recovery copy is being kept. {why}"))
        self.workspace.arranged.connect(self._follow)
        self.workspace.canvas.menu_wanted.connect(self.menus.show_context)
        self.workspace.ranking_export_wanted.connect(self.exports.ranking)
        self.workspace.sweep_export_wanted.connect(self.exports.sweep)
        self.workspace.player.export_wanted.connect(self.exports.animation)
        self.presenter.was_reset.connect(self.workspace.canvas.look_as)
        self.presenter.moved.connect(self._show_number)

    def _show_number(self) -> None:
        self.workspace.heading.show_number(self.presenter.number)

    def _follow(self) -> None:
        if self.document.continuing and self.isWindowModified():
            return
        self.setWindowTitle(f"{self.document.state.name.replace('[*]', '[*][*]')}[*] – Classifuse")
        self.setWindowModified(self.document.state.modified)
        self.menus.follow()
        self.status.hint.setText(TALK_KEYS if self.presenter.active else "F1: mouse and keys")

    def _dress(self, theme: Theme) -> None:
        QApplication.setPalette(theme.palette())
        self.setStyleSheet(theme.style_sheet())

    def _set_presenting(self, presenting: bool) -> None:
        self.workspace.set_presenting(presenting)
        self._show_number()
        if presenting:
            self.status.clearMessage()
        self.appearance.set_projector(presenting)
        for bar in (self.menuBar(), self.menus.toolbar):
            bar.setVisible(not presenting)
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if presenting else self.windowState() & ~full)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            QTimer.singleShot(0, self, lambda: self.files.open(*paths))  # a prompt must not hold up the sender

    def _restore_layout(self) -> None:
        settings = QSettings()
        room = self.screen().availableSize()
        self.resize(room.boundedTo(USUAL_SIZE))
        if room.height() < USUAL_SIZE.height() + 40:  # no room to spare for the frame
            self.setWindowState(Qt.WindowState.WindowMaximized)
        if isinstance(stored := settings.value("geometry"), QByteArray):
            self.restoreGeometry(stored)
        self.workspace.restore_layout(settings, self.width())

    def closeEvent(self, event: QCloseEvent) -> None:
        end_editing(self)
        if not (self.presenter.stop() and (self.returns_scene or self.files.may_discard())):
            event.ignore()
            return
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        self.workspace.save_layout(settings)
        settings.sync()
        close_workers(self)
        self.recovery.close()
        self.rescue.close()
        self.closed.emit()
