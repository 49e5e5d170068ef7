"""Full screen for a projector, stepping through scenes without prompts and without losing work."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from ..core import sources
from ..core.errors import ClassifuseError
from ..core.scene.file import SUFFIX
from ..core.scene.scene import Scene
from ..core.tables.cells import natural_order
from .dialogs import prompts
from .document import State
from .files import state_for

if TYPE_CHECKING:
    from .window import Window


class Presenter:
    """Changes to a slide last until the next one. Unsaved work from before the talk is held, and comes back."""

    def __init__(self, window: Window) -> None:
        self.window, self.document = window, window.document
        self.active = False
        self.slides: list[Path] = []
        self.position = -1
        self.held: State | None = None
        self._first: State | None = None
        self._start = self.document.scene

    def toggle(self) -> None:
        if self.active:
            self.stop()
            return
        state = self.document.state
        folder = state.path.parent if state.path else sources.EXAMPLES
        self._begin(folder, state.path or sources.examples().get(state.origin or ""))

    def present_folder(self) -> None:
        if folder := prompts.ask_open_path(self.window, folder=True):
            if not any(folder.glob(f"*{SUFFIX}")):
                prompts.show_error(self.window, f"There are no scene files in {folder}.")
                return
            self._begin(folder, None)
            self.step(1)

    def _begin(self, folder: Path, current: Path | None) -> None:
        self.slides = sorted(folder.glob(f"*{SUFFIX}"), key=lambda path: natural_order(path.name))
        self.position = self.slides.index(current) if current in self.slides else -1
        if not self.active:
            self.active, self._first, self._start = True, self.document.state, self.document.scene
            self.window.set_presenting(True)

    def step(self, direction: int) -> None:
        position = self.position + direction
        while 0 <= position < len(self.slides):
            path = self.slides[position]
            try:
                opened = sources.open_source(path)
            except ClassifuseError as error:
                self.window.warn(f"Skipped: {error}")
            else:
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
            self.window.canvas.fit()

    def stop_if_holding(self) -> None:
        if self.held:
            self.stop()

    def stop(self) -> None:
        self.active, held, self.held, self._first = False, self.held, None, None
        if held:
            self.document.open(held)
            self.window.tell("Back at the scene with unsaved changes that was open before the talk.")
        self.window.set_presenting(False)
