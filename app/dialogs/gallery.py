"""The gallery of examples."""

import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon, QKeyEvent
from PySide6.QtWidgets import QGridLayout, QScrollArea, QToolButton, QVBoxLayout, QWidget

from ...core.fitting.examples import example_groups, example_words, thumbnail_of
from ..fields import named, plain_title, text_label
from .prompts import Dialog

THUMBNAIL = QSize(160, 80)
COLUMNS = 6


class Gallery(Dialog):
    def __init__(self, parent: QWidget, open_file: Callable[[Path], None]) -> None:
        super().__init__(parent, "Examples", None)
        self.open_file = open_file
        sheet = QWidget()
        grid = QGridLayout(sheet)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(2)
        for group, paths in example_groups().items():
            top = grid.rowCount()
            grid.addWidget(text_label(group, "strong"), top, 0, 1, COLUMNS)
            for number, path in enumerate(paths):
                grid.addWidget(
                    self._button(path), top + 1 + number // COLUMNS, number % COLUMNS, Qt.AlignmentFlag.AlignTop
                )
        area = QScrollArea(widgetResizable=True)
        area.setFrameShape(area.Shape.NoFrame)
        area.setWidget(sheet)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QVBoxLayout(self)
        layout.addWidget(area)
        layout.addWidget(self.buttons)
        self.resize((sheet.sizeHint() + QSize(44, 70)).boundedTo(parent.window().size() - QSize(30, 40)))

    def _button(self, path: Path) -> QToolButton:
        title, caption = example_words(path)
        button = named(QToolButton(), title, caption)
        button.setText(plain_title(textwrap.fill(title, 26)))
        button.setIcon(QIcon(str(thumbnail_of(path))))
        button.setIconSize(THUMBNAIL)
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        button.setFixedWidth(THUMBNAIL.width() + 26)
        button.clicked.connect(partial(self._choose, path))
        return button

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter opens the example that has the focus."""
        focused = self.focusWidget()
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and isinstance(focused, QToolButton):
            focused.click()
        else:
            super().keyPressEvent(event)

    def _choose(self, path: Path) -> None:
        open_file = self.open_file
        self.accept()
        open_file(path)
