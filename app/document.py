"""The open scene, its selection and its history. Every edit enters here."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from ..core.base.errors import ClassifuseError
from ..core.base.files import stamp_of
from ..core.display.panels import showing_warning, shown_recipes
from ..core.scene.contents import Selection
from ..core.scene.scene import Scene
from ..core.scene.slide import Slide
from ..core.scene.validation import validated
from .state import State, UndoStep


class Document(QObject):
    """Lives on the window's thread. Workers get its immutable scene, and never the document."""

    opened = Signal()  # another scene altogether; `changed` follows
    changed = Signal()  # the scene, the selection, the current classes or the file
    refused = Signal(str)
    play_wanted = Signal(object)  # a track

    def __init__(self, state: State, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.state = state
        self.gesture: object = None
        self.continuing = False  # the change being announced is a further step of a gesture
        self._classes: tuple[int, ...] = ()
        self.allows: Callable[[str], bool] = lambda warning: True  # asks before a large job
        self.looking: Callable[[], Slide] = Slide  # tells how the scene is being looked at

    @property
    def scene(self) -> Scene:
        return self.state.scene

    @property
    def selection(self) -> Selection:
        return self.state.selection

    @property
    def classes(self) -> tuple[int, ...]:
        """The class id, for each label, that the brush paints."""
        wanted = self._classes + (-1,) * len(self.scene.labels)
        return tuple(one if one in label.ids else label.ids[0] for label, one in zip(self.scene.labels, wanted))

    def as_shown(self) -> Scene:
        """The scene with its zoom, pin and page, for saving."""
        return replace(self.scene, slide=self.looking())

    def open(self, state: State) -> None:
        self.state.slide = self.looking()
        self.state, self.gesture, self._classes = state, None, ()
        self.opened.emit()
        self.changed.emit()

    def select(self, selection: Selection, classes: tuple[int, ...] | None = None) -> None:
        self.state.selection, self.gesture = selection, None
        if classes is None and len(selection.blobs) == 1:
            classes = self.scene.blob(min(selection.blobs)).classes
        self._classes = classes or self._classes
        self.changed.emit()

    def edit(
        self,
        title: str,
        change: Callable[[Scene], Scene],
        gesture: object = None,
        select: Callable[[Scene], Selection] | None = None,
    ) -> bool:
        """Apply a change, unless the result is invalid. Edits with the same `gesture` are one undo step."""
        state = self.state
        try:
            scene = validated(change(state.scene))
        except ClassifuseError as error:
            self.refused.emit(str(error))
            self.changed.emit()  # so that a field shows the scene's value again
            return False
        if scene == state.scene:
            return True
        if gesture is None and not self._may_fit(scene):
            self.refused.emit("Nothing was changed.")
            self.changed.emit()
            return False
        continuing = gesture is not None and gesture == self.gesture
        if not continuing:
            state.past.append(UndoStep(title, state.scene, state.selection))
        self.gesture = gesture
        if scene == state.past[-1].scene:  # the gesture came back to where it began
            state.past.pop()
            self.gesture = None
        state.future.clear()
        kept = state.selection.blobs & {blob.id for blob in scene.blobs}
        same_rows = scene.n_points >= state.scene.n_points
        state.selection = Selection(kept, state.selection.points) if same_rows else Selection(kept)
        state.scene = scene
        if select:
            state.selection = select(scene)
        self.continuing = continuing and self.gesture is not None
        self.changed.emit()
        self.continuing = False
        return True

    def _may_fit(self, scene: Scene) -> bool:
        """Only a change of what is fitted is asked about. The rows were accepted with the earlier choice."""
        recipes, before = shown_recipes(scene), shown_recipes(self.scene)
        if set(recipes) <= set(before) and (scene.views, len(scene.labels)) == (
            self.scene.views,
            len(self.scene.labels),
        ):
            return True
        warning = showing_warning(scene)
        return not warning or warning == showing_warning(self.scene) or self.allows(warning)

    def cancel(self, gesture: object) -> None:
        """Take back a gesture that is still under way."""
        if gesture == self.gesture:
            self._travel(self.state.past, [])

    def undo(self) -> None:
        self._travel(self.state.past, self.state.future)

    def redo(self) -> None:
        self._travel(self.state.future, self.state.past)

    def _travel(self, source: list[UndoStep], target: list[UndoStep]) -> None:
        if source:
            step, state = source.pop(), self.state
            target.append(UndoStep(step.title, state.scene, state.selection))
            state.scene, state.selection, self.gesture = step.scene, step.selection, None
            self.changed.emit()

    def mark_saved(self, scene: Scene, path: Path) -> None:
        self.state.saved, self.state.path, self.state.origin, self.gesture = scene, path, str(path), None
        self.state.stamp = stamp_of(path)
        self.changed.emit()
