"""What a slide shows above its plots in a talk: its number, its title and the key to the classes."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QGridLayout, QWidget

from ...core.display.panels import shown_label
from ...core.scene.plane import frames
from ..canvas.sprites import sprite, stamp
from ..document import Document
from ..fields import text_label
from ..theme import Theme

MOST_LINES = 3


class ClassKey(QWidget):
    """Each class's marker and name, flowing like words."""

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self.document, self.theme = document, theme
        self.entries: list[tuple[str, str | None, str]] = []  # words, a symbol or None for a heading, and a colour
        self.setAccessibleName("Class key")
        document.changed.connect(self.follow)

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.follow()

    def follow(self) -> None:
        if not self.isVisible() or self.document.continuing:
            return
        scene, look, self.entries = self.document.scene, self.theme.look, []
        for index in range(len(scene.labels)):
            label = shown_label(scene, index, frames(scene)[0])
            if len(scene.labels) > 1:
                self.entries.append((f"{label.name}:", None, look.faint))
            keys = [(class_.name, class_.symbol, colour) for class_, colour in zip(label.classes, look.colours(label))]
            self.entries.extend(dict.fromkeys(keys))  # classes that are drawn as one come once
        self.setAccessibleDescription(" ".join(words for words, _, _ in self.entries))
        self.setFixedHeight(round(self._boxes()[-1].bottom()))
        self.update()

    def _boxes(self) -> list[QRectF]:
        """Of as many entries as have room."""
        size, left, top, boxes = self.theme.text, 0.0, 0.0, []
        for words, symbol, _ in self.entries:
            width = self.fontMetrics().horizontalAdvance(words) + size * (1.7 if symbol else 0.5)
            if left and left + width > self.width():
                left, top = 0.0, top + 1.3 * size
            if top > (MOST_LINES - 0.5) * 1.3 * size:
                break
            boxes.append(QRectF(left, top, width, 1.3 * size))
            left += width
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        size, ratio, boxes = self.theme.text, self.devicePixelRatioF(), self._boxes()
        entries = (
            self.entries if len(boxes) == len(self.entries) else [*self.entries[: len(boxes) - 1], ("…", None, "")]
        )
        with QPainter(self) as painter:
            for box, (words, symbol, colour) in zip(boxes, entries):
                if symbol:
                    marker = sprite(symbol, colour, None, round(0.3 * size), ratio)
                    stamp(painter, marker, np.array([[box.left() + 0.4 * size, box.center().y()]]), ratio)
                painter.setPen(QColor(self.theme.look.ink if symbol else self.theme.look.faint))
                painter.drawText(box.adjusted(size if symbol else 0, 0, 0, 0), Qt.AlignmentFlag.AlignVCenter, words)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.follow()

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()


class SlideHeading(QFrame):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self.document = document
        self.setObjectName("slide")
        self.title, self.number = text_label("", "title"), text_label("", "faint", wrap=False)
        self.key = ClassKey(document, theme)
        layout = QGridLayout(self)
        layout.setContentsMargins(14, 6, 12, 0)
        layout.setVerticalSpacing(0)
        layout.addWidget(self.title, 0, 0)
        layout.addWidget(self.number, 0, 1)
        layout.addWidget(self.key, 1, 0, 1, 2)
        layout.setColumnStretch(0, 1)
        document.changed.connect(self._follow)
        self.hide()

    def show_number(self, number: str) -> None:
        """With none, the talk is over."""
        self.number.setText(number)
        self.setVisible(bool(number))
        self._follow()

    def _follow(self) -> None:
        self.title.setText(self.document.scene.title or self.document.state.name)
