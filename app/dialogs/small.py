"""The small dialogs: starting layouts, the caption, names, shortcuts and About."""

import html
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QPlainTextEdit, QTextBrowser, QVBoxLayout, QWidget

from ... import __version__
from ...core.scene import structure
from ...core.scene.layouts import LAYOUTS, make_layout
from ...core.scene.scene import Scene
from ...resources import ROOT
from ..document import Document
from ..fields import Picker, Text, link, named, row, text_label
from ..forms import Form
from .prompts import Dialog


def _stack(dialog: Dialog, *widgets: QWidget) -> None:
    layout = QVBoxLayout(dialog)
    for widget in (*widgets, dialog.buttons):
        layout.addWidget(widget)


class LayoutDialog(Dialog):
    """The plot behind it previews the layout. It is one edit, so Undo brings the old scene back."""

    def __init__(self, parent: QWidget, document: Document, fit_view: Callable[[], None]) -> None:
        super().__init__(parent, "Start from a layout")
        self.document, self.fit_view = document, fit_view
        self.picker = named(Picker({name: layout.title for name, layout in LAYOUTS.items()}), "Layout", "The shape")
        self.form = Form()
        self.picker.edited.connect(lambda _: self._pick())
        self.form.edited.connect(lambda *_: self._apply())
        self.rejected.connect(self._take_back)
        _stack(self, self.picker, self.form)
        self.setMinimumWidth(340)
        self._pick()

    def _pick(self) -> None:
        self.form.show_values(LAYOUTS[self.picker.value()].params, {})
        self._apply()

    def _apply(self) -> None:
        self.document.edit("Start from a layout", lambda _: make_layout(self.picker.value(), self.form.values), self)
        self.fit_view()

    def _take_back(self) -> None:
        self.document.cancel(self)
        self.fit_view()


class CaptionDialog(Dialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Title and caption")
        scene = document.scene
        self.name = named(Text(), "Title", "Shown in the title bar")
        self.name.setText(scene.title)
        self.caption = named(QPlainTextEdit(scene.caption), "Caption", "Shown above the plots")
        self.caption.setTabChangesFocus(True)
        facts = {0: "Check no hypotheses", **{n: f"Check the hypotheses of Fact {n}" for n in (1, 2, 3)}}
        self.fact = named(Picker(facts), "Fact", "Show live which hypotheses of one of Cicconet's Facts hold")
        self.fact.show_value(scene.fact)
        self.fact.setEnabled(len(scene.labels) == 1)
        _stack(self, text_label("Title"), self.name, text_label("Caption"), self.caption, self.fact)
        self.accepted.connect(lambda: document.edit("Edit the caption", self._change))
        self.resize(520, 300)

    def _change(self, scene: Scene) -> Scene:
        caption = self.caption.toPlainText().strip()
        return replace(scene, title=self.name.text().strip(), caption=caption, fact=self.fact.value())


@dataclass(frozen=True)
class _Nameable:
    """Features or labels, and the edits to them."""

    title: str
    names: Callable[[Scene], list[str]]
    add: Callable[[Scene], Scene]
    rename: Callable[[Scene, int, str], Scene]
    delete: Callable[[Scene, int], Scene]


NAMEABLES = (
    _Nameable(
        "Feature",
        lambda scene: [feature.name for feature in scene.features],
        structure.add_features,
        structure.rename_feature,
        structure.delete_feature,
    ),
    _Nameable(
        "Label",
        lambda scene: [label.name for label in scene.labels],
        structure.add_label,
        lambda scene, label, name: structure.change_label(scene, label, name=name),
        structure.delete_label,
    ),
)


class NamesDialog(Dialog):
    """Add, rename and delete features and labels."""

    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent, "Features and labels", None)
        self.document = document
        self.ok.setAutoDefault(False)
        self.problem = text_label("", "alarm")
        grid = QWidget()
        layout = QGridLayout(grid)
        self.pickers, self.names = {}, {}
        for line, part in enumerate(NAMEABLES):
            title = part.title
            picker = self.pickers[part] = named(Picker(), title, f"The {title.lower()} to edit")
            name = self.names[part] = named(Text(), f"{title} name", f"Rename the {title.lower()}")
            picker.edited.connect(lambda _: self._follow())
            name.edited.connect(partial(self._rename, part))
            add = link("+ New", f"Add a {title.lower()}", partial(self._add, part))
            delete = link("Delete", f"Delete this {title.lower()}", partial(self._delete, part))
            for column, widget in enumerate((text_label(title, wrap=False), picker, name, row(add, delete))):
                layout.addWidget(widget, line, column)
        layout.setColumnStretch(1, 1)
        layout.setColumnStretch(2, 1)
        _stack(self, grid, self.problem)
        document.refused.connect(self.problem.setText)
        self.setMinimumWidth(520)
        self._follow()

    def _follow(self, grown: _Nameable | None = None) -> None:
        for part, picker in self.pickers.items():
            names, index = part.names(self.document.scene), max(picker.currentIndex(), 0)
            picker.set_options(dict(enumerate(names)))
            picker.show_value(len(names) - 1 if part is grown else min(index, len(names) - 1))
            self.names[part].show_value(names[picker.value()])

    def _edit(self, verb: str, part: _Nameable, change: Callable[[Scene], Scene]) -> None:
        self.problem.setText("")
        self.document.edit(f"{verb} a {part.title.lower()}", change)
        self._follow(part if verb == "Add" else None)

    def _add(self, part: _Nameable) -> None:
        self._edit("Add", part, part.add)

    def _rename(self, part: _Nameable, name: str) -> None:
        self._edit("Rename", part, lambda scene: part.rename(scene, self.pickers[part].value(), name))

    def _delete(self, part: _Nameable) -> None:
        self._edit("Delete", part, lambda scene: part.delete(scene, self.pickers[part].value()))


class TextDialog(Dialog):
    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent, title, None)
        self.text = named(QTextBrowser(), title, title)
        _stack(self, self.text)
        self.resize(620, 560)


def shortcuts_dialog(parent: QWidget, groups: Iterable[tuple[str, Iterable[tuple[str, str]]]]) -> TextDialog:
    dialog, lines = TextDialog(parent, "Mouse and keys"), []
    for title, entries in groups:
        lines.append(f"<tr><td colspan=2><h3><br>{html.escape(title)}</h3></td></tr>")
        lines += [f"<tr><td>{html.escape(what)}</td><td>{html.escape(how)}</td></tr>" for what, how in entries]
    dialog.text.setHtml(f"<table width=100% cellspacing=3>{''.join(lines)}</table>")
    return dialog


def about_dialog(parent: QWidget) -> TextDialog:
    dialog = TextDialog(parent, "About Classifuse")
    dialog.text.setMarkdown(
        f"# Classifuse {__version__}\n\nSee how classifiers combine. MIT licence.\n\n## The papers\n\n"
        "Marcelo Cicconet, *On the Product Rule for Classification Problems*.\n\n"
        "Kazuyuki Hiraoka and Taketoshi Mishima, *Complementary Discriminant Analysis for Classification of "
        "Double Attributes*.\n\nThe shared-structure model, the mediated joint and the chain for three or more "
        "labels are our own.\n\n## The data\n\n" + (ROOT / "data" / "CREDITS.md").read_text("utf-8")
    )
    return dialog
