"""The Classes section: the palette, and the editor of one class."""

from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QColorDialog, QMenu, QWidget

from ...core.display.tracks import Track
from ...core.scene import contents, structure
from ...core.scene.contents import Selection
from ...core.scene.label import Class
from ...core.scene.palette import COLOURS, SYMBOLS
from ...core.scene.scene import Scene
from ..document import Document
from ..fields import Number, Picker, Text, form_layout, link, named, plain_title, row, text_label
from ..play_button import PlayButton
from ..theme import Theme
from .chips import Chips, class_icon
from .section import Section


class ClassesSection(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Classes", "The classes, and chips to drag onto the plot")
        self._label = 0
        self.chips = named(Chips(document.scene, theme), "Class chips", "Drag a chip onto the plot to add a blob")
        self.chips.chosen_cell.connect(self._choose_cell)
        self.chips.chosen_class.connect(self.choose_class)
        document.opened.connect(self._lay_out_afresh)
        self.label_picker = named(Picker(), "Label to edit", "Which label's class to edit")
        self.label_picker.edited.connect(self._pick_label)
        self.name = named(Text(), "Class name", "Rename the class")
        self.name.edited.connect(lambda name: self._change("Rename", name=name or self.current.name))
        self.chips.opened.connect(self._rename)
        self.swatch = link("", "Change the colour or the symbol", lambda: self.swatch.showMenu())
        self.swatch.setAccessibleName("Class colour and symbol")
        self.looks = QMenu(self)
        self.looks.aboutToShow.connect(self._fill_looks)
        self.swatch.setMenu(self.looks)
        self.swatch.setPopupMode(self.swatch.ToolButtonPopupMode.InstantPopup)
        self.prior = named(Number(1e-9, 1e9), "Prior", "This class's weight among the typed priors")
        self.prior.edited.connect(lambda prior: self._change("Set the prior of", prior=prior))
        PlayButton(self.prior, document, self._prior_track)
        editor = QWidget()
        self.rows = form_layout(editor)
        self.rows.addRow(text_label("Label", wrap=False), self.label_picker)
        self.rows.addRow(text_label("Name", wrap=False), row(self.name, self.swatch))
        self.rows.addRow(text_label("Prior", wrap=False), self.prior)
        self.delete = link("Delete", "Delete this class, with its blobs and points", self.delete_class)
        duplicate = link("Duplicate", "A new class with copies of this one's blobs", self.duplicate_class)
        buttons = row(link("+ New", "Add a class", self.add_class), duplicate, self.delete, stretch=True)
        self.add(self.chips, text_label("Drag a chip onto the plot.", "faint"), editor, buttons)

    @property
    def label(self) -> int:
        return min(self._label, len(self.document.scene.labels) - 1)

    @property
    def current(self) -> Class:
        return self.document.scene.labels[self.label].by_id(self.document.classes[self.label])

    def watched(self) -> object:
        scene = self.document.scene
        counts = [(blob.classes, blob.count) for blob in scene.blobs], scene.points and scene.points.classes
        return scene.labels, counts, self.document.classes, self.label

    def refresh(self) -> None:
        scene = self.document.scene
        self.chips.theme = self.theme
        self.chips.show_scene(scene, self.document.classes)
        self.label_picker.set_options(dict(enumerate(label.name for label in scene.labels)))
        self.label_picker.show_value(self.label)
        self.rows.setRowVisible(0, len(scene.labels) > 1)
        self.name.show_value(self.current.name)
        self.swatch.setIcon(class_icon(self.current))
        self.prior.show_value(self.current.prior)
        self.rows.setRowVisible(2, scene.labels[self.label].priors == "typed")
        self.delete.setEnabled(scene.sizes[self.label] > 1)

    def _prior_track(self) -> Track:
        label, class_ = self.label, self.current

        def scene_at(scene: Scene, prior: float) -> Scene:
            return structure.change_class(scene, label, class_.id, prior=float(prior))

        return Track(f"Prior of {class_.name}", (class_.prior / 100, class_.prior * 100), scene_at, logarithmic=True)

    def _rename(self) -> None:
        self.name.setFocus()
        self.name.selectAll()

    def _lay_out_afresh(self) -> None:
        self.chips.n_labels = 0
        self._forget()

    def _pick_label(self, label: int) -> None:
        self._label = label
        self.follow()

    def _choose_cell(self, cell: tuple[int, ...]) -> None:
        blobs = frozenset(blob.id for blob in self.document.scene.blobs if blob.classes == cell)
        self.document.select(Selection(blobs), cell)

    def choose_class(self, label: int, class_id: int) -> None:
        self._label = label
        members = contents.class_members(self.document.scene, label, class_id)
        self.document.select(members, structure.put(self.document.classes, label, class_id))

    def _edit(self, verb: str, change: Any, **changes: Any) -> bool:
        change = partial(change, label=self.label, class_id=self.current.id, **changes)
        return self.document.edit(f"{verb} class {self.current.name}", change)

    def _change(self, verb: str, **changes: Any) -> None:
        self._edit(verb, structure.change_class, **changes)
        self.reload()

    def _choose_newest(self) -> None:
        self.choose_class(self.label, self.document.scene.labels[self.label].ids[-1])

    def add_class(self) -> None:
        if self.document.edit("Add a class", partial(structure.add_class, label=self.label)):
            self._choose_newest()

    def duplicate_class(self) -> None:
        if self._edit("Duplicate", structure.duplicate_class):
            self._choose_newest()

    def delete_class(self) -> None:
        self._edit("Delete", structure.delete_class)

    def _fill_looks(self) -> None:
        self.looks.clear()
        for number, colour in enumerate(COLOURS[:10], 1):
            icon = class_icon(replace(self.current, colour=colour))
            self.looks.addAction(icon, f"Colour {number}", partial(self._change, "Recolour", colour=colour))
        self.looks.addAction("Other colour…", self._ask_colour)
        self.looks.addSeparator()
        for symbol in SYMBOLS:
            icon, title = (
                class_icon(replace(self.current, symbol=symbol)),
                symbol.replace("-", " ").capitalize(),
            )
            self.looks.addAction(icon, plain_title(title), partial(self._change, "Restyle", symbol=symbol))

    def _ask_colour(self) -> None:
        colour = QColorDialog.getColor(QColor(self.current.colour), self, "Class colour")
        if colour.isValid():
            self._change("Recolour", colour=colour.name())
