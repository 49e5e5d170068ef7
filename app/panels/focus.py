"""Picking the class in question."""

from functools import partial

from ...core.scene.recipe import Focus
from ...core.scene.recipes import with_focus
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import Picker, named


def class_options(scene: Scene) -> dict[Focus, str]:
    """Every class by its name, after its label's if there are several."""
    options: dict[Focus, str] = {}
    for index, label in enumerate(scene.labels):
        prefix = f"{label.name}: " if len(scene.labels) > 1 else ""
        options |= {Focus(index, class_.id): prefix + class_.name for class_ in label.classes}
    return options


class FocusPicker(Picker):
    def __init__(self, document: Document) -> None:
        super().__init__()
        named(self, "Class in question", "The class that is set against all the others")
        self.edited.connect(
            lambda focus: document.edit("Change the class in question", partial(with_focus, focus=focus))
        )

    def show_scene(self, scene: Scene) -> None:
        self.set_options(class_options(scene))
        self.show_value(scene.in_question)
