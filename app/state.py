"""An open scene, with where it came from and its history."""

from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from ..core.base.files import Stamp
from ..core.fitting.examples import examples
from ..core.scene.contents import Selection
from ..core.scene.scene import Scene
from ..core.scene.slide import Slide


@dataclass(frozen=True)
class UndoStep:
    """An edit's title, and the state on its far side."""

    title: str
    scene: Scene
    selection: Selection


@dataclass(eq=False)
class State:
    scene: Scene
    saved: Scene | None  # as on disk or in the example; None if it exists nowhere else
    path: Path | None = None  # where Save writes
    origin: str | None = None  # an example's name or a path that opens `saved`
    stamp: Stamp | None = None  # of the file at `path`, when it was read or written here
    inputs: tuple[Path, ...] = ()  # the tables that the scene was made from
    selection: Selection = field(default_factory=Selection)
    past: list[UndoStep] = field(default_factory=list)
    future: list[UndoStep] = field(default_factory=list)
    slide: Slide | None = None  # how it was being looked at when another scene took its place

    @property
    def name(self) -> str:
        return self.path.stem if self.path else self.scene.title or "Untitled"

    @property
    def files(self) -> tuple[Path, ...]:
        """Those that an export must not replace."""
        return (*self.inputs, self.path) if self.path else self.inputs

    @property
    def modified(self) -> bool:
        """How it is looked at, as in Single or Compare, is not work that could be lost."""
        if self.saved is None:
            return True
        return replace(self.scene, comparing=self.saved.comparing, slide=self.saved.slide) != self.saved

    @property
    def only_tried(self) -> bool:
        """Whether it is an example that has been played with, but holds none of the user's rows or words."""
        if self.path or self.origin not in examples() or self.saved is None:
            return False
        return self.modified and not _has_own_work(self.scene, self.saved)


def _has_own_work(scene: Scene, example: Scene) -> bool:
    """Rows, words or figure styles. The name of something that was added or deleted does not count."""
    if (scene.points, scene.title, scene.caption) != (example.points, example.title, example.caption):
        return True
    if (scene.figure, scene.charts) != (example.figure, example.charts):
        return True
    if any(feature.name != twin.name for feature, twin in zip(scene.features, example.features)):
        return True
    for label, twin in zip(scene.labels, example.labels):
        names = {class_.id: class_.name for class_ in twin.classes}
        if label.name != twin.name or any(names.get(own.id, own.name) != own.name for own in label.classes):
            return True
    return False


def state_for(path: Path, scene: Scene, stamp: Stamp | None) -> State:
    """For a scene just read from a file. Save never overwrites an example or a picture."""
    example = next((name for name, own in examples().items() if own == path), None)
    writable = example is None and path.suffix.lower() != ".png"
    return State(scene, scene, path.absolute() if writable else None, example or str(path.absolute()), stamp)
