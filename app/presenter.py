"""Full screen for a projector, stepping through scenes without prompts and without losing work."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from ..core.base.errors import ClassifuseError
from ..core.base.names import listing
from ..core.fitting.examples import EXAMPLES, examples
from ..core.scene.file import SUFFIX
from ..core.scene.scene import Scene
from ..core.scene.slide import Slide
from ..core.tables.cells import natural_order
from .dialogs import prompts
from .dialogs.prompts import Button
from .dialogs.reading import read_source
from .document import Document
from .files import Files
from .state import State
from .status import Status


@dataclass(eq=False)
class Stop:
    """One scene of a talk."""

    path: Path | None  # None for a scene that was made or opened during the talk
    state: State | None = None  # once it has been shown
    start: Scene | None = None  # as it first came up

    @property
    def is_work(self) -> bool:
        """Whether it holds edits, or an import, that no scene file has."""
        if self.state is None:
            return False
        edited = self.state.modified and not self.state.only_tried
        return edited or (self.state.origin is None and bool(self.state.inputs))


class Presenter(QObject):
    """Every slide keeps its changes throughout the talk. What is unsaved at the end is asked about, once."""

    switched = Signal(bool)  # a talk began or ended
    moved = Signal()  # to another slide
    was_reset = Signal(object)  # the slide as it first came up

    def __init__(self, parent: QWidget, document: Document, status: Status, files: Files) -> None:
        super().__init__(parent)
        self.dialog_parent, self.document, self.status, self.files = parent, document, status, files
        self.slides: list[Stop] = []
        self.position = 0
        self._before: Stop | None = None  # the scene that was open when the talk began, if it was work
        document.opened.connect(self._place_opened)

    @property
    def active(self) -> bool:
        return bool(self.slides)

    def unsaved(self) -> list[State]:
        """The work that a crash would lose."""
        states = [slide.state for slide in self.slides] or [self.document.state]
        return [state for state in states if state and state.modified]

    def toggle(self) -> None:
        state = self.document.state
        if self.active:
            self.stop()
        else:
            self._begin(state.path.parent if state.path else EXAMPLES)

    def present_folder(self) -> None:
        if not (folder := prompts.ask_folder(self.dialog_parent)):
            return
        if not any(folder.glob(f"*{SUFFIX}")):
            prompts.show_error(self.dialog_parent, f"There are no scene files in {folder}.")
        elif self.stop():
            self._begin(folder)
            self._show_first(range(len(self.slides)), files_only=True)

    def _begin(self, folder: Path) -> None:
        state, paths = self.document.state, sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: natural_order(path.name))
        own = state.path or examples().get(state.origin or "")
        current = Stop(own if own in paths else None, state, state.scene)
        self.slides = [current if path == own else Stop(path) for path in paths]
        if current.path is None:
            self.slides.insert(0, current)
        self.position, self._before = self.slides.index(current), current if current.is_work else None
        self.switched.emit(True)

    def _place_opened(self) -> None:
        state = self.document.state
        if self.active and all(slide.state is not state for slide in self.slides):
            self.position += 1
            self.slides.insert(self.position, Stop(None, state, state.scene))
        self.moved.emit()

    @property
    def number(self) -> str:
        """Such as "3 / 12". Empty outside a talk."""
        return f"{self.position + 1} / {len(self.slides)}" if self.active else ""

    def step(self, direction: int) -> None:
        self._show_first(range(self.position + direction, len(self.slides) if direction > 0 else -1, direction))

    def _show_first(self, positions: range, files_only: bool = False) -> None:
        """Show the first of these slides that can be read."""
        for position in positions:
            slide = self.slides[position]
            if slide.path and slide.state is None:
                try:
                    opened = read_source(self.dialog_parent, slide.path)
                except ClassifuseError as error:
                    self.status.warn(f"Skipped: {error}")
                    continue
                if not isinstance(opened, State):
                    return
                slide.state, slide.start = opened, opened.scene
            if slide.path or not files_only:
                self._show(slide)
                return

    def _show(self, slide: Stop) -> None:
        assert slide.state
        self.position = self.slides.index(slide)
        if slide.state is not self.document.state:
            self.document.open(slide.state)

    def reset(self) -> None:
        """Back to the slide as it first came up; outside a talk, to the scene as it was opened or saved."""
        start = self.slides[self.position].start if self.active else self.document.state.saved
        if start:
            self.document.edit("Reset the scene", lambda _: start)
            self.was_reset.emit(start.slide)

    def stop(self) -> bool:
        """End the talk, if one is on. False if the user decides to go on with it."""
        if not self.active:
            return True
        current = self.slides[self.position]
        stays = self._before or current
        self.document.state.slide = self.document.looking()
        if not self._may_drop([slide for slide in self.slides if slide is not stays and not self._is_kept(slide)]):
            return False
        self._show(stays)
        if stays is not current:
            self.status.tell("Back at the scene with unsaved changes that was open before the talk.")
        self.slides, self._before = [], None
        self.switched.emit(False)
        self.document.changed.emit()  # there is less to keep recovery copies of
        return True

    def _is_kept(self, slide: Stop) -> bool:
        """Whether it can be closed without loss. A copy is made of an example that was tried."""
        state = slide.state
        if state and state.only_tried:
            return self.files.keep_tried(state.name, replace(state.scene, slide=state.slide or Slide()))
        return not slide.is_work

    def _may_drop(self, slides: list[Stop]) -> bool:
        if not slides:
            return True
        names = listing([f"“{slide.state.name}”" for slide in slides if slide.state], 5)
        answer = prompts.ask(
            self.dialog_parent, f"Save the changes made during the talk to {names}?", Button.Save | Button.Discard
        )
        if answer != Button.Save:
            return answer == Button.Discard
        for slide in slides:
            self._show(slide)
            if not self.files.save():
                return False
        return True
