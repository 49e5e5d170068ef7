"""Full screen for a projector, stepping through scenes without prompts and without losing work."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ..core.base.errors import ClassifuseError
from ..core.fitting import sources
from ..core.scene.file import SUFFIX
from ..core.scene.scene import Scene
from ..core.tables.cells import natural_order
from .dialogs import prompts
from .dialogs.reading import read_source
from .document import Document, State, state_for
from .status import Status


class Presenter(QObject):
    """Changes to a slide last until the next one. Unsaved work from before the talk is held, and comes back."""

    switched = Signal(bool)  # a talk began or ended
    was_reset = Signal()

    def __init__(self, parent: QWidget, document: Document, status: Status) -> None:
        super().__init__(parent)
        self.dialog_parent, self.document, self.status = parent, document, status
        self.active = False
        self.slides: list[Path] = []
        self.position = -1
        self.held: State | None = None
        self._first: State | None = None
        self._start = self.document.scene

    def unsaved(self) -> Scene | None:
        """The work that a crash would lose."""
        state = self.held or self.document.state
        return state.scene if state.modified else None

    def toggle(self) -> None:
        if self.active:
            self.stop()
            return
        state = self.document.state
        folder = state.path.parent if state.path else sources.EXAMPLES
        self._begin(folder, state.path or sources.examples().get(state.origin or ""))

    def present_folder(self) -> None:
        if folder := prompts.ask_open_path(self.dialog_parent, folder=True):
            if not any(folder.glob(f"*{SUFFIX}")):
                prompts.show_error(self.dialog_parent, f"There are no scene files in {folder}.")
                return
            self._begin(folder, None)
            self.step(1)

    def _begin(self, folder: Path, current: Path | None) -> None:
        self.slides = sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: natural_order(path.name))
        self.position = self.slides.index(current) if current in self.slides else -1
        if not self.active:
            self.active, self._first, self._start = True, self.document.state, self.document.scene
            self.switched.emit(True)

    def step(self, direction: int) -> None:
        position = self.position + direction
        while 0 <= position < len(self.slides):
            path = self.slides[position]
            try:
                opened = read_source(self.dialog_parent, path)
            except ClassifuseError as error:
                self.status.warn(f"Skipped: {error}")
            else:
                if opened is None:
                    return
                if isinstance(opened, Scene):
                    self._show(position, opened)
                    return
            position += direction

    def _show(self, position: int, scene: Scene) -> None:
        if self.document.state is self._first and self.document.state.modified:
            self.held = self._first
        self.position, self._start = position, scene
        self.document.open(state_for(self.slides[position], scene))

    def reset(self) -> None:
        """Back to the slide as it came up; outside a talk, to the scene as it was opened or saved."""
        start = self._start if self.active else self.document.state.saved
        if start:
            self.document.edit("Reset the scene", lambda _: start)
            self.was_reset.emit()

    def stop_if_holding(self) -> None:
        if self.held:
            self.stop()

    def stop(self) -> None:
        self.active, held, self.held, self._first = False, self.held, None, None
        if held:
            self.document.open(held)
            self.status.tell("Back at the scene with unsaved changes that was open before the talk.")
        self.switched.emit(False)
