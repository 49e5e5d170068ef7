"""Small controls with a name and a tooltip each. They report what the user does, never what code sets."""

import html
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDoubleSpinBox,
    QFormLayout,
    QHBoxLayout,
    QLabel,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QSizePolicy,
    QSlider,
    QToolButton,
    QWidget,
)


def plain_tip(text: str) -> str:
    """A tooltip that shows users' text as typed, and wraps."""
    return f"<p>{html.escape(text)}</p>"


def plain_title(text: str) -> str:
    """For menus and buttons, where & would mark a shortcut."""
    return text.replace("&", "&&")


def named[W: QWidget](widget: W, name: str, tip: str) -> W:
    widget.setAccessibleName(name)
    widget.setToolTip(plain_tip(tip))
    return widget


def text_label(text: str = "", kind: str = "", wrap: bool = True) -> QLabel:
    label = QLabel(text)
    label.setTextFormat(Qt.TextFormat.PlainText)
    label.setWordWrap(wrap)
    label.setObjectName(kind)
    if wrap:
        label.setMinimumWidth(1)  # a long word must not widen the panel
    return label


def link(title: str, tip: str, action: Callable[[], object]) -> QToolButton:
    button = named(QToolButton(), title if title[-1:].isalpha() else tip, tip)
    button.setText(title)
    button.setObjectName("link")
    button.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    button.clicked.connect(lambda: action())
    return button


def row(*widgets: QWidget, stretch: bool = False) -> QWidget:
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(4)
    for widget in widgets:
        layout.addWidget(widget)
    if stretch:
        layout.addStretch()
    return holder


def end_editing(widget: QWidget) -> None:
    """Commit what is being typed anywhere in a widget's window."""
    if field := widget.window().focusWidget():
        field.clearFocus()
        field.setFocus()


def form_layout(parent: QWidget) -> QFormLayout:
    layout = QFormLayout(parent)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setHorizontalSpacing(8)
    layout.setVerticalSpacing(5)
    layout.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
    return layout


def _flexible(widget: QWidget) -> None:
    widget.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
    widget.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    widget.setMinimumWidth(64)


def _is_for_the_scene(event: QEvent, field: QLineEdit | None) -> bool:
    """Undo and Redo belong to the scene, unless something is being typed."""
    if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent) or not field:
        return False
    history = QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo
    return any(map(event.matches, history)) and not field.isModified()


class Picker(QComboBox):
    edited = Signal(object)

    def __init__(self, options: Mapping[Any, str] | None = None) -> None:
        super().__init__()
        self.values: list[Any] = []
        self._options: object = None
        _flexible(self)
        self.setMaxVisibleItems(24)
        self.setSizeAdjustPolicy(self.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)  # measures no item
        self.set_options(options or {})
        self.activated.connect(lambda index: self.edited.emit(self.values[index]))

    def set_options(self, options: Mapping[Any, str]) -> None:
        if self._options != list(options.items()):
            self._options, self.values = list(options.items()), list(options)
            self.clear()
            self.addItems(list(options.values()))

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(480, self.view().sizeHintForColumn(0) + 30))
        super().showPopup()

    def value(self) -> Any:
        return self.values[self.currentIndex()] if self.currentIndex() >= 0 else None

    def show_value(self, value: Any) -> None:
        self.setCurrentIndex(self.values.index(value) if value in self.values else -1)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # the wheel scrolls the panel


class Number(QDoubleSpinBox):
    """A number of any size, shown to five figures. Leaving it untouched never rounds it."""

    edited = Signal(object)
    whole = mixed = _typed = False

    def __init__(self, low: float = -1e100, high: float = 1e100, whole: bool = False, zero: str = "") -> None:
        super().__init__()
        self.whole = whole
        _flexible(self)
        self.setDecimals(0 if whole else 120)
        self.setRange(low, min(high, 1e100))
        self.setSpecialValueText(zero)
        self.setKeyboardTracking(False)
        self.setSingleStep(1 if whole else 0.1)
        self.setCorrectionMode(self.CorrectionMode.CorrectToNearestValue)
        self.editingFinished.connect(self._finish)
        self.valueChanged.connect(self._announce)

    def event(self, event: QEvent) -> bool:
        return _is_for_the_scene(event, self.lineEdit()) or super().event(event)

    def _finish(self) -> None:
        self.lineEdit().setModified(False)
        if self.mixed and self._typed:  # the number typed happens to be the hidden one, so no change was signalled
            self._announce(self.value())
        self._typed = False

    def _announce(self, value: float) -> None:
        self.edited.emit(round(value) if self.whole else value)

    def show_values(self, values: Sequence[float]) -> None:
        """The value of several things, or "mixed"."""
        self.show_value(values[0], not all(math.isclose(value, values[0], rel_tol=1e-7) for value in values))

    def show_value(self, value: float, mixed: bool = False) -> None:
        if (value, mixed) != (self.value(), self.mixed):
            self.mixed = mixed
            with QSignalBlocker(self):
                self.setValue(value)

    def textFromValue(self, value: float) -> str:
        return "mixed" if self.mixed else f"{value:.0f}" if self.whole else f"{value:.5g}"

    def valueFromText(self, text: str) -> float:
        if text == self.textFromValue(self.value()):
            return self.value()
        thousands = self.whole and re.fullmatch(r"\d{1,3}(,\d{3})+", text.strip())
        try:
            value = float(text.replace("−", "-").replace(",", "" if thousands else "."))
        except ValueError:
            return self.minimum() if text == self.specialValueText() != "" else self.value()
        self._typed = True
        return min(max(value, self.minimum()), self.maximum()) if math.isfinite(value) else self.value()

    def validate(self, text: str, position: int) -> Any:
        return QValidator.State.Acceptable, text, position

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()


class _Groove(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Slider(QWidget):
    """A slider beside its number. `gesture` stays the same throughout one drag."""

    edited = Signal(object)
    STEPS = 200

    def __init__(self, low: float, high: float, logarithmic: bool = False, bounded: bool = True) -> None:
        super().__init__()
        self.low, self.high, self.logarithmic = low, high, logarithmic
        self.gesture: object = None
        self.slider, self.number = (
            _Groove(Qt.Orientation.Horizontal),
            Number(low, high) if bounded else Number(),
        )
        self.slider.setRange(0, self.STEPS)
        self.slider.setMinimumWidth(36)
        self.number.setButtonSymbols(Number.ButtonSymbols.NoButtons)
        self.number.setMinimumWidth(72)
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.slider, 3)
        layout.addWidget(self.number, 1)
        self.slider.sliderPressed.connect(lambda: self._set_gesture(object()))
        self.slider.sliderReleased.connect(lambda: self._set_gesture(None))
        self.slider.valueChanged.connect(self._slid)
        self.number.edited.connect(self.edited)

    def setAccessibleName(self, name: str) -> None:
        for part in (self.slider, self.number):
            part.setAccessibleName(name)

    def _set_gesture(self, gesture: object) -> None:
        self.gesture = gesture

    def _slid(self, step: int) -> None:
        share, low, high = step / self.STEPS, self.low, self.high
        if self.logarithmic:
            value = float(f"{low * (high / low) ** share:.2g}")
        else:
            value = round(low + (high - low) * share, 2 - math.floor(math.log10(high - low)))
        self.edited.emit(min(max(value, low), high))

    def show_value(self, value: float) -> None:
        self.number.show_value(value)
        low, high = self.low, self.high
        share = math.log(value / low) / math.log(high / low) if self.logarithmic else (value - low) / (high - low)
        if not self.slider.isSliderDown():
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(min(max(share, 0), 1) * self.STEPS))


class Switch(QCheckBox):
    edited = Signal(object)

    def __init__(self, title: str) -> None:
        super().__init__(plain_title(title))
        self.clicked.connect(lambda: self.edited.emit(self.isChecked()))

    def show_value(self, value: bool) -> None:
        self.setChecked(value)


class Text(QLineEdit):
    edited = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        _flexible(self)
        self.editingFinished.connect(self._finish)

    def event(self, event: QEvent) -> bool:
        return _is_for_the_scene(event, self) or super().event(event)

    def _finish(self) -> None:
        if self.isModified():
            self.setModified(False)
            self.edited.emit(self.text().strip())

    def show_value(self, value: str) -> None:
        if value != self.text():
            self.setText(value)
            self.setCursorPosition(0)


class ProgressBar(QProgressBar):
    def show_progress(self, stage: str, fraction: float) -> None:
        self.setRange(0, 100)
        self.setFormat(f"{stage} %p%")
        self.setValue(round(100 * fraction))


class TickList(QListWidget):
    edited = Signal(object, bool)  # the value, and whether it is now ticked

    def __init__(self) -> None:
        super().__init__()
        self.values: list[Any] = []
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWordWrap(True)
        self.setAlternatingRowColors(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.itemChanged.connect(self._changed)

    def _changed(self, item: QListWidgetItem) -> None:
        self.edited.emit(self.values[self.row(item)], item.checkState() == Qt.CheckState.Checked)

    def show_values(self, options: Mapping[Any, str], ticked: Iterable[Any], rows: int = 8) -> None:
        chosen, self.values = set(ticked), list(options)
        with QSignalBlocker(self):
            while self.count() > len(options):
                self.takeItem(self.count() - 1)
            for index, (value, title) in enumerate(options.items()):
                if index == self.count():
                    self.addItem("")
                item = self.item(index)
                item.setText(title)
                item.setToolTip(plain_tip(title))
                item.setCheckState(Qt.CheckState.Checked if value in chosen else Qt.CheckState.Unchecked)
        self.setFixedHeight(min(len(options), rows) * (self.fontMetrics().height() + 4) + 2 * self.frameWidth() + 2)

    def ticked(self) -> list[Any]:
        return [v for i, v in enumerate(self.values) if self.item(i).checkState() == Qt.CheckState.Checked]
