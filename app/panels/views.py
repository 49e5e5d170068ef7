"""The Views section: which features each classifier sees, and its weight."""

import dataclasses
from functools import partial
from typing import Any

from msgspec.structs import asdict
from PySide6.QtWidgets import QWidget

from ...core.base.params import Param
from ...core.display.tracks import Track, param_track
from ...core.models.specification import VIEW_PARAMS, with_params
from ...core.scene import structure
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import Picker, Text, TickList, form_layout, link, named, row, text_label
from ..forms import Form
from ..theme import Theme
from .method import ClassifierEditor
from .section import Section


class ViewsSection(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Views", "Groups of features, each with its own classifier", False)
        self._index = 0
        self.picker = named(Picker(), "View to edit", "Which view to edit")
        self.name = named(Text(), "View name", "Rename the view")
        self.numbers = Form(VIEW_PARAMS, (document, self._track))
        self.features = named(TickList(), "Features of the view", "Views may overlap")
        self.classifier = ClassifierEditor(document, self._classifier_track, inherits=True)
        holder = QWidget()
        rows = form_layout(holder)
        rows.addRow(text_label("Name", wrap=False), self.name)
        self.delete = link("Delete", "Delete this view", self._delete)
        self.group = link("Group", "Select some features by dragging over them, and make them one view", self._group)
        self.group.setEnabled(False)
        self.features.setSelectionMode(TickList.SelectionMode.ExtendedSelection)
        self.features.itemSelectionChanged.connect(lambda: self.group.setEnabled(bool(self.features.selectedItems())))
        new = link("+ New", "Add a view of all the features", self._add)
        buttons = row(new, self.group, self.delete, stretch=True)
        self.add(self.picker, holder, self.numbers, self.features, self.classifier, buttons)
        self.picker.edited.connect(self._pick)
        self.name.edited.connect(lambda name: self._change(name=name))
        self.numbers.edited.connect(lambda name, value, gesture: self._change(gesture, **{name: round(value, 12)}))
        self.features.edited.connect(lambda *_: self._change(features=tuple(self.features.ticked())))
        self.classifier.edited.connect(lambda choice, gesture: self._change(gesture, classifier=choice))

    @property
    def index(self) -> int:
        return min(self._index, len(self.document.scene.views) - 1)

    def applies(self) -> bool:
        return len(self.document.scene.labels) == 1

    def watched(self) -> object:
        return self.document.scene.views, self.document.scene.features, self.index

    def refresh(self) -> None:
        scene = self.document.scene
        view, count = scene.views[self.index], len(scene.views)
        self.picker.set_options({n: f"{view.name}  ({n + 1} of {count})" for n, view in enumerate(scene.views)})
        self.picker.show_value(self.index)
        self.name.show_value(view.name)
        self.numbers.show_values(VIEW_PARAMS, asdict(view))
        self.features.show_values(dict(enumerate(feature.name for feature in scene.features)), view.features, 6)
        self.classifier.show_choice(view.classifier)
        self.delete.setEnabled(count > 1)

    def _track(self, param: Param) -> Track:
        view = self.document.scene.views[self.index]

        def scene_at(scene: Scene, value: float) -> Scene:
            return structure.change_view(scene, view.id, **{param.name: value})

        return param_track(dataclasses.replace(param, title=f"{param.title} of {view.name}"), None, scene_at)

    def _classifier_track(self, param: Param) -> Track:
        view = self.document.scene.views[self.index]

        def scene_at(scene: Scene, value: float) -> Scene:
            assert view.classifier
            return structure.change_view(scene, view.id, classifier=with_params(view.classifier, {param.name: value}))

        return param_track(param, None, scene_at)

    def _pick(self, index: int) -> None:
        self._index = index
        self.follow()

    def _change(self, gesture: object = None, **changes: Any) -> None:
        view = self.document.scene.views[self.index]
        self.document.edit(
            f"Change view {view.name}", partial(structure.change_view, view_id=view.id, **changes), gesture
        )

    def _add(self) -> None:
        if self.document.edit("Add a view", structure.add_view):
            self._pick(len(self.document.scene.views) - 1)

    def _group(self) -> None:
        selected = sorted(index.row() for index in self.features.selectedIndexes())
        if self.document.edit("Group features", partial(structure.group_features, features=selected)):
            self.features.clearSelection()
            self._pick(len(self.document.scene.views) - 1)

    def _delete(self) -> None:
        view = self.document.scene.views[self.index]
        self.document.edit("Delete a view", partial(structure.delete_view, view_id=view.id))
