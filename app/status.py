"""The status bar: messages that need no answer. Nothing moves or pops up, so they are safe during a drag."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStatusBar

from .appearance import Appearance
from .fields import text_label

SHOWN_MS = 8000


class Status(QStatusBar):
    def __init__(self, appearance: Appearance) -> None:
        super().__init__()
        self.appearance = appearance
        self.hint = text_label("", "faint", wrap=False)
        self.hint.setContentsMargins(0, 0, 8, 0)
        self.addPermanentWidget(self.hint)
        self.setSizeGripEnabled(False)
        self._calm = QTimer(self, singleShot=True, interval=SHOWN_MS)
        self._calm.timeout.connect(self._end_warning)

    def tell(self, message: str) -> None:
        self._end_warning()
        self.showMessage(message, SHOWN_MS)

    def warn(self, message: str) -> None:
        self.setStyleSheet(f"QStatusBar {{ color: {self.appearance.theme.look.alarm}; font-weight: 600 }}")
        self.showMessage(message, SHOWN_MS)
        self._calm.start()

    def _end_warning(self) -> None:
        self.setStyleSheet("")
