"""Which theme is in use: the user's choice, the system's, and whether a talk is on."""

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QGuiApplication

from .theme import Theme


class Appearance(QObject):
    changed = Signal(object)  # the theme

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.name = str(QSettings().value("theme", "system"))
        self.theme = Theme.named(self.name)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system)

    def choose(self, name: str) -> None:
        self.name = name
        QSettings().setValue("theme", name)
        self.set_projector(self.theme.projector)

    def set_projector(self, projector: bool) -> None:
        self.theme = Theme.named(self.name, projector)
        self.changed.emit(self.theme)

    def _follow_system(self) -> None:
        self.set_projector(self.theme.projector)
