"""A form for any list of declared parameters."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from ..core.base.params import Param
from ..core.display.tracks import Track
from ..core.scene.recipes import options_of
from ..core.scene.scene import Scene
from .document import Document
from .fields import Number, Picker, Slider, Switch, Text, form_layout, named, text_label
from .play_button import PlayButton

Field = Number | Picker | Slider | Switch | Text


def _field(param: Param) -> Field:
    if param.options or param.among:
        return Picker(param.options)
    if isinstance(param.default, bool):
        return Switch(param.title)
    if isinstance(param.default, str):
        return Text()
    if param.slider:
        return Slider(param.low, param.high, logarithmic=param.low > 0)
    number = Number(param.low, param.high, isinstance(param.default, int), param.zero)
    number.setStepType(number.StepType.DefaultStepType if number.whole else number.StepType.AdaptiveDecimalStepType)
    return number


class Form(QWidget):
    edited = Signal(str, object, object)  # the parameter's name, its value, and the gesture that it is part of

    def __init__(
        self, params: Sequence[Param] = (), plays: tuple[Document, Callable[[Param], Track]] | None = None
    ) -> None:
        """With `plays`, each number gets a button that plays its track in that document."""
        super().__init__()
        self.plays = plays
        self.rows = form_layout(self)
        self.params: tuple[Param, ...] = ()
        self.fields: dict[str, Any] = {}
        self.values: dict[str, Any] = {}
        self.show_values(params, {})

    def show_values(self, params: Sequence[Param], values: Mapping[str, Any], scene: Scene | None = None) -> None:
        if tuple(params) != self.params:
            self._build(tuple(params))
        self.values = {param.name: values.get(param.name, param.default) for param in params}
        context = {**self.values, "n_labels": len(scene.labels) if scene else 2}
        for index, param in enumerate(params):
            field = self.fields[param.name]
            if param.among and scene:
                field.set_options(options_of(scene, param))
            field.show_value(self.values[param.name])
            self.rows.setRowVisible(index, param.applies(context))

    def _build(self, params: tuple[Param, ...]) -> None:
        while self.rows.count():
            taken = self.rows.takeRow(0)
            for item in filter(None, (taken.labelItem, taken.fieldItem)):
                if widget := item.widget():
                    widget.hide()
                    widget.deleteLater()
        self.params, self.fields = params, {}
        for param in params:
            field = self.fields[param.name] = named(_field(param), param.title, param.help)
            field.edited.connect(partial(self._edit, param.name))
            if self.plays and isinstance(field, Number | Slider):
                PlayButton(field, self.plays[0], partial(self.plays[1], param))
            if isinstance(field, Switch):
                self.rows.addRow(field)
            else:
                self.rows.addRow(text_label(param.title, wrap=False), field)

    def _edit(self, name: str, value: Any) -> None:
        self.values[name] = value
        field = self.fields[name]
        field.show_value(value)
        self.edited.emit(name, value, field.gesture if isinstance(field, Slider) else None)
