"""The bars above the plots: the scene's caption, and messages that need no modal box."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QFrame, QHBoxLayout, QToolButton

from ..document import Document
from ..fields import link, row, text_label


class Caption(QFrame):
    def __init__(self, document: Document, edit: Callable[[], None]) -> None:
        super().__init__()
        self.document, self.dismissed, self.has_room = document, False, True
        self.setObjectName("caption")
        self.text = text_label()
        close = link("×", "Hide the caption", lambda: self.set_dismissed(True))
        layout = QHBoxLayout(self)
        layout.setContentsMargins(14, 9, 6, 3)
        layout.addWidget(self.text, 1)
        self.buttons = row(link("Edit", "Edit the title and the caption", edit), close)
        layout.addWidget(self.buttons)
        document.opened.connect(lambda: self.set_dismissed(False))
        document.changed.connect(self.follow)

    def set_dismissed(self, dismissed: bool) -> None:
        self.dismissed = dismissed
        self.follow()

    def follow(self) -> None:
        caption = self.document.scene.caption
        self.text.setText(caption)
        self.setVisible(bool(caption) and self.has_room and not self.dismissed)


class Banner(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.text = text_label()
        self.buttons: dict[str, QToolButton] = {}
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(14, 5, 6, 5)
        self.row.addWidget(self.text, 1)
        self.hide()

    def say(self, message: str, choices: Mapping[str, Callable[[], object]]) -> None:
        for button in self.buttons.values():
            button.hide()
            button.deleteLater()
        self.buttons = {title: link(title, title, action) for title, action in choices.items()}
        for button in self.buttons.values():
            self.row.addWidget(button)
        self.text.setText(message)
        self.show()
