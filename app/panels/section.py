"""A titled, collapsible part of a side panel, which follows the document."""

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication, QFrame, QScrollArea, QToolButton, QVBoxLayout, QWidget

from ..document import Document
from ..fields import named
from ..theme import Theme

DURING_DRAG_MS = 60  # the plots come first, so during a drag the panels follow only this often


class Section(QWidget):
    """Subclasses say what they depend on in `watched`, and are refreshed only when that changes."""

    def __init__(self, document: Document, theme: Theme, title: str, tip: str, expanded: bool = True) -> None:
        super().__init__()
        self.document, self.theme, self.title = document, theme, title
        self.heading = named(QToolButton(), title, tip)
        self.heading.setObjectName("heading")
        self.heading.setCheckable(True)
        self.heading.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.content = QWidget()
        self.body = QVBoxLayout(self.content)
        self.body.setContentsMargins(0, 2, 0, 6)
        self.body.setSpacing(6)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.setSpacing(0)
        layout.addWidget(self.heading)
        layout.addWidget(self.content)
        self._seen: object = self
        self.editing = True  # false in a talk, until the controls are asked for
        self._fold(expanded)
        self.heading.toggled.connect(self._toggle)
        self._soon = QTimer(self, singleShot=True, interval=DURING_DRAG_MS)
        self._soon.timeout.connect(self.follow)
        document.changed.connect(self._changed)
        document.refused.connect(self._forget)  # a field may hold the value that was refused

    def add(self, *widgets: QWidget) -> None:
        for widget in widgets:
            self.body.addWidget(widget)

    def _fold(self, expanded: bool) -> None:
        self.heading.setChecked(expanded)
        self.heading.setText(("▾  " if expanded else "▸  ") + self.title.upper())
        self.content.setHidden(not expanded)

    def _toggle(self, expanded: bool) -> None:
        self._fold(expanded)
        self.follow()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        self.reload()

    def set_editing(self, editing: bool) -> None:
        if editing != self.editing:
            self.editing = editing
            self.heading.setVisible(editing or not self.heading.isChecked())
            self.reload()

    def _forget(self) -> None:
        self._seen = self

    def reload(self) -> None:
        self._forget()
        self.follow()

    def _changed(self) -> None:
        if not self.document.continuing:
            self.follow()
        elif not self._soon.isActive():
            self._soon.start()

    def follow(self) -> None:
        applies = self.applies()
        if self.parent() and self.isHidden() == applies:
            self.setVisible(applies)
        if applies and self.heading.isChecked() and (watched := self.watched()) != self._seen:
            self._seen = watched
            self.refresh()

    def applies(self) -> bool:
        return True

    def watched(self) -> object:
        return self.document.scene

    def refresh(self) -> None:
        raise NotImplementedError


class SidePanel(QScrollArea):
    """Scrolls up and down, and is never narrower than what it holds."""

    def __init__(self, name: str, sections: list[Section], width: int) -> None:
        super().__init__()
        self.least, self.sections = width, sections
        self.inner = QWidget()
        layout = QVBoxLayout(self.inner)
        layout.setContentsMargins(12, 6, 10, 6)
        layout.setSpacing(2)
        for section in sections:
            layout.addWidget(section)
            section.setVisible(section.applies())
            section.follow()
        layout.addStretch(1)
        self.setWidget(self.inner)
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumWidth(width)
        self.setAccessibleName(name)

    def reveal(self, section: Section, last: QWidget) -> None:
        """Scroll down to the end of one of a section's parts, but not past the section's start."""
        QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)
        bar, end = self.verticalScrollBar(), last.mapTo(self.inner, last.rect().bottomLeft()).y() + 6
        bar.setValue(min(max(bar.value(), end - self.viewport().height()), section.y()))

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            needed = self.inner.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
            self.setMinimumWidth(max(self.least, needed))
        return super().event(event)
