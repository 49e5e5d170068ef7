"""The main window: it puts the parts together and connects them. Data flows from the document outwards."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace
from PySide6.QtCore import QByteArray, QSettings, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QGuiApplication, QIcon
from PySide6.QtWidgets import QApplication, QMainWindow, QSplitter, QStackedWidget, QVBoxLayout, QWidget

from ..core import sources
from ..core.scene.scene import Scene
from ..resources import ROOT
from .canvas.canvas import Canvas
from .document import Document, State
from .fields import text_label
from .files import Files, local_files, state_for
from .menus import Menus
from .panels.bars import Banner, Caption
from .panels.classes import ClassesSection
from .panels.compare import CompareSection
from .panels.facts import FactSection
from .panels.inspector import Inspector
from .panels.method import MethodSection
from .panels.plane import PlaneSection
from .panels.probe import ProbeSection
from .panels.scores import ScoresSection
from .panels.section import Section, SidePanel
from .panels.views import ViewsSection
from .presenter import Presenter
from .recovery import Recovery
from .theme import Theme
from .worker import close_workers

if TYPE_CHECKING:
    from .exports import Exports
    from .panels.experiment import Experiment

USUAL_SIZE = QSize(1440, 860)
LEFT, RIGHT = 244, 296
TALK_KEYS = "Page Up and Page Down: scenes    R: reset    F4: classes and numbers    Esc: leave"


class Window(QMainWindow):
    def __init__(self, path: Path | None = None, scene: Scene | None = None) -> None:
        super().__init__()
        first = sources.examples()[sources.FIRST_EXAMPLE]
        state = State(scene, scene) if scene else state_for(first, sources.load_scene(first))
        self.document = document = Document(state, self)
        self.theme_name = str(QSettings().value("theme", "system"))
        self.theme = theme = Theme.named(self.theme_name)
        self._dress()
        self.experiment: Experiment | None = None
        self.tools_shown = True
        self.canvas = Canvas(document, theme)
        self.classes, self.inspector = ClassesSection(document, theme), Inspector(document, theme)
        self.plane, self.views = PlaneSection(document, theme), ViewsSection(document, theme)
        self.method, self.compare = MethodSection(document, theme), CompareSection(document, theme)
        self.facts, self.scores = FactSection(document, theme), ScoresSection(document, theme)
        self.probe = ProbeSection(document, theme)
        self.files, self.presenter = Files(self), Presenter(self)
        self.recovery = Recovery(self, self._unsaved)
        self.banner, self.caption = Banner(), Caption(document, self.ask_caption)
        self._assemble()
        self.menus = Menus(self)
        self.addToolBar(self.menus.toolbar)
        self._connect()
        self._restore_layout()
        self._follow()
        self.files.offer_recovery()
        if path:
            self.files.open(path)

    def _assemble(self) -> None:
        self.left = SidePanel("Scene", [self.compare, self.classes, self.plane, self.inspector, self.views], LEFT)
        self.right = SidePanel("Results", [self.facts, self.method, self.scores, self.probe], RIGHT)
        self.pages, centre, plots = QStackedWidget(), QWidget(), QWidget()
        self.pages.addWidget(plots)
        self.pages.setMinimumSize(self.canvas.minimumSize())  # no page may push the window off the screen
        for holder, top, rest in ((plots, self.caption, self.canvas), (centre, self.banner, self.pages)):
            layout = QVBoxLayout(holder)
            layout.setContentsMargins(0, 0, 0, 0)
            layout.setSpacing(0)
            layout.addWidget(top)
            layout.addWidget(rest, 1)
        plots.setAutoFillBackground(True)
        plots.setBackgroundRole(self.palette().ColorRole.Base)
        self.caption.follow()
        self.splitter = QSplitter(handleWidth=1, childrenCollapsible=False)
        for stretch, widget in ((0, self.left), (1, centre), (0, self.right)):
            self.splitter.addWidget(widget)
            self.splitter.setStretchFactor(self.splitter.count() - 1, stretch)
        self.setCentralWidget(self.splitter)
        self.hint = text_label("", "faint", wrap=False)
        self.hint.setContentsMargins(0, 0, 8, 0)
        self.statusBar().addPermanentWidget(self.hint)
        self.statusBar().setSizeGripEnabled(False)
        self.setWindowIcon(QIcon(str(ROOT / "icons" / "classifuse.svg")))
        self.setAcceptDrops(True)
        self.canvas.setFocus()

    def _connect(self) -> None:
        self.document.changed.connect(self._follow)
        self.document.changed.connect(self.recovery.follow)
        self.document.opened.connect(self._show_plots)
        self.document.refused.connect(self.warn)
        self.recovery.worker.failed.connect(lambda message: self.warn(f"No recovery copy is being kept. {message}"))
        self.canvas.pointed.connect(self.probe.point_at)
        self.canvas.pointed.connect(lambda _, pinned: self.menus.follow() if pinned else None)
        self.probe.pinned_shown.connect(lambda: self.right.ensureWidgetVisible(self.probe.notes, 0, 6))
        self.canvas.menu_wanted.connect(self.menus.show_context)
        self.classes.chips.carried.connect(self.canvas.carry_chip)
        self.classes.chips.placed.connect(self.canvas.place_blob)
        self.scores.panel_scores.connect(self.canvas.show_scores)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._retheme)
        self._quiet = QTimer(self, singleShot=True, interval=8000)
        self._quiet.timeout.connect(self._end_warning)

    @property
    def exports(self) -> Exports:
        from .exports import Exports

        return Exports(self)

    @property
    def name(self) -> str:
        state = self.document.state
        return state.path.stem if state.path else state.scene.title or "Untitled"

    @property
    def mode(self) -> str:
        return "experiment" if self.pages.currentIndex() else "compare" if self.document.scene.comparing else "single"

    def _unsaved(self) -> Scene | None:
        state = self.presenter.held or self.document.state
        return state.scene if state.modified else None

    def _follow(self) -> None:
        if self.document.continuing and self.isWindowModified():
            return
        self.setWindowTitle(f"{self.name.replace('[*]', '[*][*]')}[*] – Classifuse")
        self.setWindowModified(self.document.state.modified)
        self.menus.follow()
        self.hint.setText(TALK_KEYS if self.presenter.active else "F1: mouse and keys")

    def tell(self, message: str) -> None:
        self.statusBar().setStyleSheet("")
        self.statusBar().showMessage(message, 8000)

    def warn(self, message: str) -> None:
        """In the status bar, so that nothing moves or pops up during a drag."""
        self.statusBar().setStyleSheet(f"QStatusBar {{ color: {self.theme.look.alarm}; font-weight: 600 }}")
        self.statusBar().showMessage(message, self._quiet.interval())
        self._quiet.start()

    def _end_warning(self) -> None:
        self.statusBar().setStyleSheet("")

    def end_editing(self) -> None:
        """Commit what is being typed in a field."""
        if field := self.focusWidget():
            field.clearFocus()
            field.setFocus()

    def escape(self) -> None:
        if not self.canvas.escape() and self.presenter.active:
            self.presenter.stop()

    def set_tool(self, tool: str) -> None:
        self.canvas.set_tool(tool)
        self.tell(self.menus.actions[tool].statusTip())

    def set_mode(self, mode: str) -> None:
        if mode != "experiment":
            self.document.edit(f"Show {mode.capitalize()}", lambda s: replace(s, comparing=mode == "compare"))
        elif self.experiment is None:
            from .panels.experiment import Experiment

            self.experiment = Experiment(self.document, self.theme, self.exports)
            self.pages.addWidget(self.experiment)
        self.pages.setCurrentIndex(int(mode == "experiment"))
        self._arrange()

    def _arrange(self) -> None:
        presenting = self.presenter.active
        self.left.setVisible(self.tools_shown and self.mode != "experiment")
        self.right.least = round(RIGHT * (1.3 if presenting else 1))
        self.right.setMinimumWidth(self.right.least)
        for bar in (self.menuBar(), self.menus.toolbar):
            bar.setVisible(not presenting)
        self._follow()

    def toggle_tools(self) -> None:
        self.tools_shown = not self.tools_shown
        self._arrange()

    def _show_plots(self) -> None:
        self.pages.setCurrentIndex(0)
        self._arrange()

    def set_presenting(self, presenting: bool) -> None:
        self.tools_shown = not presenting
        if presenting:
            self._desk = self.splitter.saveState()
            self.pages.setCurrentIndex(0)
        self._retheme()
        self._arrange()
        full = Qt.WindowState.WindowFullScreen
        self.setWindowState(self.windowState() | full if presenting else self.windowState() & ~full)
        if not presenting:
            # Once the panels have shrunk with their text, or they would stay wide.
            QTimer.singleShot(100, self, lambda: self.splitter.restoreState(self._desk))
        self.canvas.setFocus()

    def set_theme(self, name: str) -> None:
        self.theme_name = name
        QSettings().setValue("theme", name)
        self._retheme()

    def _dress(self) -> None:
        QApplication.setPalette(self.theme.palette())
        self.setStyleSheet(self.theme.style_sheet())

    def _retheme(self) -> None:
        self.theme = Theme.named(self.theme_name, self.presenter.active)
        self._dress()
        self.canvas.set_theme(self.theme)
        for section in self.findChildren(Section):
            section.set_theme(self.theme)
        if self.experiment:
            self.experiment.sweep.set_theme(self.theme)

    def ask_layout(self) -> None:
        from .dialogs.small import LayoutDialog

        LayoutDialog(self, self.document, self.canvas.fit).open()

    def ask_caption(self) -> None:
        from .dialogs.small import CaptionDialog

        self.caption.set_dismissed(False)
        CaptionDialog(self, self.document).open()

    def ask_names(self) -> None:
        from .dialogs.small import NamesDialog

        NamesDialog(self, self.document).open()

    def show_keys(self) -> None:
        from .dialogs.small import shortcuts_dialog

        shortcuts_dialog(self, self.menus.help()).open()

    def show_about(self) -> None:
        from .dialogs.small import about_dialog

        about_dialog(self).open()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        if paths := local_files(event.mimeData()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()
            QTimer.singleShot(0, self, lambda: self.files.open(paths[0]))  # a prompt must not hold up the sender

    def _restore_layout(self) -> None:
        settings = QSettings()
        room = self.screen().availableSize()
        self.resize(room.boundedTo(USUAL_SIZE))
        if room.height() < USUAL_SIZE.height() + 40:  # no room to spare for the frame
            self.setWindowState(Qt.WindowState.WindowMaximized)
        self.splitter.setSizes([LEFT, self.width() - LEFT - RIGHT, RIGHT])
        for key, restore in (("geometry", self.restoreGeometry), ("splitter", self.splitter.restoreState)):
            if isinstance(stored := settings.value(key), QByteArray):
                restore(stored)
        for section in self.findChildren(Section):
            section.heading.setChecked(bool(settings.value(f"open/{section.title}", section.heading.isChecked(), bool)))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.presenter.active:
            self.presenter.stop()
        if not self.files.may_discard():
            event.ignore()
            return
        settings = QSettings()
        settings.setValue("geometry", self.saveGeometry())
        self.left.show()
        settings.setValue("splitter", self.splitter.saveState())
        for section in self.findChildren(Section):
            settings.setValue(f"open/{section.title}", section.heading.isChecked())
        settings.sync()
        close_workers(self)
        self.recovery.close()
        if self.files.orphan:
            self.files.orphan.lock.unlock()
