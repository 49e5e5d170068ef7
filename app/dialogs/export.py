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
from ...core.scene.scene import Scene
from ...core.scene.settings import FIGURE_PARAMS, LAYER_PARAMS, parse_pixels
from ..document import Document
from ..fields import Picker, named, text_label
from ..forms import Form
from ..worker import Worker
from . import prompts

Maker = Callable[[Scene, str], bytes]  # a scene and "png", "svg" or "pdf" give the file
KINDS = {".png": "PNG image", ".pdf": "PDF, vector", ".svg": "SVG, vector"}
PREVIEW_PIXELS = 1100


def without_rows(scene: Scene) -> Scene:
    return replace(scene, figure=replace(scene.figure, embed_rows=False))


def _preview(make: Maker, scene: Scene) -> tuple[bytes, float]:
    """A smaller PNG with the same layout, and how many times larger the real one is."""
    style = scene.figure
    if pixels := parse_pixels(style.pixels):
        factor = max(1.0, max(pixels) / PREVIEW_PIXELS)
        smaller = replace(style, pixels="x".join(str(max(1, round(side / factor))) for side in pixels))
    else:
        smaller = replace(style, dpi=max(30, min(style.dpi, round(PREVIEW_PIXELS * 25.4 / style.width))))
        factor = style.dpi / smaller.dpi
    return make(without_rows(replace(scene, figure=smaller)), "png"), factor


def copy_figure(parent: QWidget, make: Maker, scene: Scene) -> bool:
    def place(png: bytes) -> None:
        QGuiApplication.clipboard().setImage(QImage.fromData(png))

    return prompts.attempt(parent, "Drawing the figure…", partial(make, without_rows(scene), "png"), place)


class ExportDialog(prompts.Dialog):
    def __init__(self, parent: QWidget, document: Document, makers: Mapping[str, Maker]) -> None:
        super().__init__(parent, "Export a figure", None)
        self.document, self.makers = document, makers
        self.picture = QPixmap()
        self.what = named(Picker({name: name for name in makers}), "Figure", "Which figure to export")
        self.kind = named(Picker(KINDS), "Format", "PDF and SVG stay sharp at any size")
        self.figure_form, self.layers_form = Form(FIGURE_PARAMS), Form(LAYER_PARAMS)
        self.preview, self.status = QLabel(alignment=Qt.AlignmentFlag.AlignCenter), text_label("", "faint")
        self.preview.setAccessibleName("Preview")
        self.preview.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.preview.setStyleSheet("background: #9098a3")
        tabs = named(QTabWidget(), "Settings", "The style and the layers are saved in the scene")
        tabs.setFixedWidth(330)
        for title, form in (("Style", self.figure_form), ("Layers", self.layers_form)):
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
        self.layers_form.edited.connect(self._set_layer)
        document.refused.connect(self.status.setText)
        self.resize(1080, 660)
        self._follow()

    def keyPressEvent(self, event: Any) -> None:
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter):  # Enter ends a field, and not the dialog
            super().keyPressEvent(event)

    def _set_style(self, name: str, value: Any) -> None:
        self._edit(lambda scene: replace(scene, figure=replace(scene.figure, **{name: value})))

    def _set_layer(self, name: str, shown: bool) -> None:
        self._edit(lambda scene: replace(scene, layers=replace(scene.layers, **{name: shown})))

    def _edit(self, change: Callable[[Scene], Scene]) -> None:
        self._follow(redraw=self.document.edit("Style the figure", change, self))

    def _follow(self, redraw: bool = True) -> None:
        scene = self.document.scene
        self.figure_form.show_values(FIGURE_PARAMS, asdict(scene.figure))
        self.layers_form.show_values(LAYER_PARAMS, asdict(scene.layers))
        self.figure_form.rows.setRowVisible(self.figure_form.fields["embed_rows"], scene.private)
        if redraw:
            self.status.setText("Drawing…")
            self.worker.submit(partial(_preview, self.makers[self.what.value()], scene))

    def _receive(self, result: tuple[bytes, float]) -> None:
        self.picture.loadFromData(result[0])
        size = self.picture.size() * result[1]
        sharp = self.kind.value() != ".png"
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
        if copy_figure(self, self.makers[self.what.value()], self.document.scene):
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
