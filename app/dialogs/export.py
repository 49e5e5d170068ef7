"""The export dialog: a live preview beside the figure's style. The style is saved in the scene."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from msgspec.structs import asdict, replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QGuiApplication, QImage, QPixmap, QResizeEvent
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ...core.base.files import write_file
from ...core.base.params import Param
from ...core.display.curve_charts import CHART_NAMES
from ...core.display.panels import layer_applies, panels_of
from ...core.scene.scene import Scene
from ...core.scene.settings import FIGURE_FORMATS, FIGURE_KINDS, FIGURE_PARAMS, LAYER_PARAMS, parse_pixels
from ..document import Document
from ..fields import Picker, named, text_label
from ..forms import Form
from ..worker import Worker
from . import prompts

Maker = Callable[[Scene, str], bytes]  # a scene and a format, such as "png", give the file
TITLES = {"plots": "The plots", "confusion": "Confusion matrix", "curves": "The curves", "sweep": "Error curves"}
KINDS = {suffix: name for suffix, (name, _) in FIGURE_FORMATS.items()}
PREVIEW_PIXELS = 1100


def _preview(make: Maker, scene: Scene, figure: str) -> tuple[bytes, float]:
    """A smaller PNG with the same layout, and how many times larger the real one is."""
    style = scene.style_of(figure)
    changes: dict[str, Any]
    if pixels := parse_pixels(style.pixels):
        factor = max(1.0, max(pixels) / PREVIEW_PIXELS)
        changes = {"pixels": "x".join(str(max(1, round(side / factor))) for side in pixels)}
    else:
        changes = {"dpi": max(30, min(style.dpi, round(PREVIEW_PIXELS * 25.4 / style.width)))}
        factor = style.dpi / changes["dpi"]
    return make(scene.with_style(figure, embed_rows=False, **changes), "png"), factor


def copy_figure(parent: QWidget, make: Maker, scene: Scene, figure: str) -> bool:
    def place(png: bytes) -> None:
        QGuiApplication.clipboard().setImage(QImage.fromData(png))

    work = partial(make, scene.with_style(figure, embed_rows=False), "png")
    return prompts.attempt(parent, "Drawing the figure…", work, place)


def _usual_titles(scene: Scene, figure: str) -> list[str]:
    """One for each panel."""
    if figure == "plots":
        return [panel.title for panel in panels_of(scene)]
    if figure == "curves":
        return list(CHART_NAMES)
    return [label.name for label in scene.labels] if figure == "confusion" else []


class ExportDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, document: Document, makers: Mapping[str, Maker]) -> None:
        super().__init__(parent, "Export a figure", None)
        self.document, self.makers = document, makers
        self.picture = QPixmap()
        self.what = named(Picker({name: TITLES[name] for name in makers}), "Figure", "Which figure to export")
        self.kind = named(Picker(KINDS), "Format", "PDF and SVG stay sharp at any size")
        self.figure_form, self.titles_form, self.layers_form = Form(FIGURE_PARAMS), Form(), Form(LAYER_PARAMS)
        self.preview, self.status = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), text_label("", "faint")
        self.preview.setAccessibleName("Preview")
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.preview.setStyleSheet("background: #9098a3")
        self.tabs = tabs = named(QTabWidget(), "Settings", "The style and the layers are saved in the scene")
        tabs.setFixedWidth(330)
        for title, form in (
            ("Style", self.figure_form),
            ("Panel titles", self.titles_form),
            ("Layers", self.layers_form),
        ):
            form.rows.setContentsMargins(8, 8, 8, 8)
            area = QScrollArea(widgetResizable=True)
            area.setFrameShape(area.Shape.NoFrame)
            area.setWidget(form)
            tabs.addTab(area, title)
        self.copy = self.buttons.addButton("Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.save = self.buttons.addButton("Save…", QDialogButtonBox.ButtonRole.ActionRole)
        named(self.copy, "Copy", "Copy the picture to the clipboard").clicked.connect(self._copy)
        named(self.save, "Save", "Write the file").clicked.connect(self._save)
        left, right, layout = QVBoxLayout(), QVBoxLayout(), QHBoxLayout(self)
        left.addWidget(self.preview, 1)
        left.addWidget(self.status)
        for widget in (self.what, self.kind, tabs, self.buttons):
            right.addWidget(widget)
        layout.addLayout(left, 1)
        layout.addLayout(right)
        self.worker = Worker(self)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._fail)
        for picker in (self.what, self.kind):
            picker.edited.connect(lambda _: self._follow())
        self.figure_form.edited.connect(self._set_style)
        self.titles_form.edited.connect(lambda *_: self._set_titles())
        self.layers_form.edited.connect(self._set_layer)
        document.refused.connect(self.status.setText)
        self.resize(1080, 660)
        self._follow()

    def keyPressEvent(self, event: Any) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # Enter ends a field, and not the dialog
            super().keyPressEvent(event)

    def _set_style(self, name: str, value: Any) -> None:
        self._edit(lambda scene: scene.with_style(self.what.value(), **{name: value}))

    def _set_titles(self) -> None:
        self._set_style("panel_titles", "\n".join(self.titles_form.values.values()).rstrip())

    def _set_layer(self, name: str, shown: bool) -> None:
        self._edit(lambda scene: replace(scene, layers=replace(scene.layers, **{name: shown})))

    def _edit(self, change: Callable[[Scene], Scene]) -> None:
        self._follow(redraw=self.document.edit("Style the figure", change, self))

    def _follow(self, redraw: bool = True) -> None:
        scene, figure = self.document.scene, self.what.value()
        style, usual = scene.style_of(figure), _usual_titles(scene, figure)
        self.figure_form.show_values(FIGURE_PARAMS, asdict(style))
        for name, field in self.figure_form.fields.items():
            self.figure_form.rows.setRowVisible(field, name not in self._idle_settings(len(usual)))
        titles = [Param(str(n), f"Panel {n + 1}", "", "Leave empty for the usual title.") for n in range(len(usual))]
        self.titles_form.show_values(titles, {str(n): own for n, own in enumerate(style.panel_titles.split("\n"))})
        for field, title in zip(self.titles_form.fields.values(), usual):
            field.setPlaceholderText(title)
        self.layers_form.show_values(LAYER_PARAMS, asdict(scene.layers))
        for name, field in self.layers_form.fields.items():
            self.layers_form.rows.setRowVisible(field, layer_applies(scene, name))
        self.tabs.setTabVisible(1, bool(usual))
        self.tabs.setTabVisible(2, figure == "plots")
        if redraw:
            self.status.setText("Drawing…")
            self.worker.submit(partial(_preview, self.makers[figure], scene, figure))

    def _idle_settings(self, n_panels: int) -> set[str]:
        """Those that would make no difference to this figure in this format."""
        scene = self.document.scene
        style = scene.style_of(self.what.value())
        idle = {"panel_titles"} | FIGURE_KINDS[self.what.value()] | FIGURE_FORMATS[self.kind.value()][1]
        if style.pixels.strip():  # it sets the proportions in any format
            idle = (idle | {"height", "dpi"}) - {"pixels"}
        if not scene.private:
            idle.add("embed_rows")
        if n_panels < 2 and not style.letters:
            idle.add("letters")
        return idle

    def _receive(self, result: tuple[bytes, float]) -> None:
        self.picture.loadFromData(result[0])
        size = self.picture.size() * result[1]
        sharp = self.kind.value() not in (".png", ".tiff")
        self.status.setText("Sharp at any size." if sharp else f"About {size.width():,} × {size.height():,} pixels.")
        self._scale()

    def _fail(self, message: str) -> None:
        self.picture = QPixmap()
        self.preview.clear()
        self.status.setText(message)

    def _scale(self) -> None:
        if not self.picture.isNull():
            ratio = self.devicePixelRatioF()
            room = (self.preview.size() - QSize(20, 20)) * ratio
            scaled = self.picture.scaled(
                room, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
            )
            scaled.setDevicePixelRatio(ratio)
            self.preview.setPixmap(scaled)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._scale()

    def _copy(self) -> None:
        self.copy.setFocus()  # ends an edit in a field
        if copy_figure(self, self.makers[self.what.value()], self.document.scene, self.what.value()):
            self.status.setText("Copied.")

    def _save(self) -> None:
        self.save.setFocus()
        scene, make, first = self.document.scene, self.makers[self.what.value()], self.kind.value()
        kinds, inputs = {first: KINDS[first], **KINDS}, self.document.state.files
        if path := prompts.ask_save_path(self, "Export", scene.title or "figure", kinds, inputs):

            def work() -> None:
                from ...core.export.page import kind_of

                write_file(path, make(scene, kind_of(path)))

            if prompts.attempt(self, "Drawing the figure…", work):
                self.status.setText(f"Saved {path}.")
