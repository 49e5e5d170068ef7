"""The small button inside a number's field that plays it."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit

from ..core.display.tracks import Track
from .canvas.sprites import sprite
from .document import Document
from .fields import Number, Slider, plain_tip

BUTTON_COLOUR = "#4a8fd6"  # it shows on light and dark alike


class PlayButton(QObject):
    """Inside a number's field. A `shy` one shows only while the field has the mouse or the focus."""

    def __init__(
        self, field: Number | Slider, document: Document, track: Callable[[], Track], shy: bool = False
    ) -> None:
        number = field.number if isinstance(field, Slider) else field
        super().__init__(number)
        self.number = number
        number.setButtonSymbols(Number.ButtonSymbols.NoButtons)  # the arrow keys and the wheel still step it
        icon = QIcon(sprite("triangle-right", BUTTON_COLOUR, None, 4.5, 2))
        self.action = number.lineEdit().addAction(icon, QLineEdit.ActionPosition.TrailingPosition)
        self.action.setText(f"Play {number.accessibleName()}")
        self.action.setToolTip(plain_tip("Play this setting, or export it as an animation"))
        self.action.triggered.connect(lambda: document.play_wanted.emit(track()))
        if shy:
            self.action.setVisible(False)
            number.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kinds = QEvent.Type
        if event.type() in (kinds.Enter, kinds.Leave, kinds.FocusIn, kinds.FocusOut):
            self.action.setVisible(self.number.underMouse() or self.number.hasFocus())
        return False
