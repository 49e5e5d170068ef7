"""The bar under the plots that plays a numeric setting."""

from collections.abc import Callable

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QFrame, QSizePolicy, QSlider

from ...core.base.errors import ClassifuseError
from ...core.display.panels import showing_warning
from ...core.display.tracks import Track, frame_seconds, tracks_of
from ...core.scene.scene import Scene
from ...core.scene.validation import validated
from ..document import Document
from ..fields import Number, link, named, row, text_label


class Player(QFrame):
    """A run is one undo step. It takes the next value only once `shown()` says that the last one is on screen."""

    export_wanted = Signal()
    switched = Signal()  # it was opened or closed

    def __init__(self, document: Document, shown: Callable[[], bool]) -> None:
        super().__init__()
        self.document, self.shown = document, shown
        self.track: Track | None = None
        self.base = self._made = document.scene  # the scene that is varied, and the last one made from it
        self.values: list[float] = []
        self.value: float | None = None
        self.playing = False
        self._begun = False  # a value has been taken since the track was loaded, so Play goes on from it
        self._accepted = False  # the user has agreed to this track's large jobs
        self.setObjectName("player")
        self.toggle = link("Play", "Play or pause (Space)", self.play_or_pause)
        self.caption = text_label("", "strong", wrap=False)
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Frame", "Drag through the values")
        self.slider.setMinimumWidth(60)
        self.slider.valueChanged.connect(self._scrub)
        self.ends = [named(Number(), f"Play {end}", f"The value to play {end}") for end in ("from", "to")]
        for end in self.ends:
            end.setButtonSymbols(Number.ButtonSymbols.NoButtons)
            end.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
            end.edited.connect(lambda _: self._set_values())
        export = link("Export…", "Save this as a GIF or as numbered frames", self.export_wanted.emit)
        export.setAccessibleName("Export the animation")
        close = link("×", "Close the player", lambda: self.load(None))
        self.editing = row(self.ends[0], text_label("to", "faint", wrap=False), self.ends[1], export, close)
        self.rows = layout = QBoxLayout(QBoxLayout.Direction.LeftToRight, self)
        layout.setContentsMargins(10, 3, 6, 3)
        back, forward = (
            link("◂", "Step back (,)", lambda: self.step(-1)),
            link("▸", "Step on (.)", lambda: self.step(1)),
        )
        layout.addWidget(row(back, self.toggle, forward, self.caption, self.slider), 1)
        layout.addWidget(self.editing, 0, Qt.AlignmentFlag.AlignRight)
        layout.setSizeConstraint(layout.SizeConstraint.SetNoConstraint)
        self._due = QTimer(self, singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._due.timeout.connect(self.advance)
        document.changed.connect(self._follow)
        self.hide()

    @property
    def ready(self) -> bool:
        """Whether it has a setting to play, and is not behind another page."""
        return self.track is not None and self.isVisible()

    def resizeEvent(self, event: QResizeEvent) -> None:
        """With little room, as on a projector, the range gets a line of its own."""
        size, directions = self.fontMetrics().height(), QBoxLayout.Direction
        for end in self.ends:
            end.setFixedWidth(4 * size)
        self.rows.setDirection(directions.LeftToRight if self.width() > 42 * size else directions.TopToBottom)

    def load(self, track: Track | None, keep_span: bool = False) -> None:
        """Make ready to play a setting of the present scene, or close."""
        self.pause()
        self._begun = self._accepted = False
        self.track, self.base, self._made = track, self.document.scene, self.document.scene
        self.setVisible(track is not None)
        if track:
            self.value = track.present
            for end, value in zip(self.ends, track.span):
                with QSignalBlocker(end):
                    end.setRange(*track.limits)
                if not keep_span:
                    end.show_value(value)
            self._set_values()
        self.switched.emit()

    def play_or_pause(self) -> None:
        if self.playing or not self.ready:
            self.pause()
            return
        self.playing = True
        self.toggle.setText("Pause")
        resuming = self._begun and self.value != self.values[-1]
        self._go(self._next(1) if resuming else 0)

    def pause(self) -> None:
        self.playing = False
        self._due.stop()
        self.toggle.setText("Play")

    def step(self, direction: int) -> None:
        if self.ready:
            self.pause()
            self._go(self._next(direction))

    def advance(self) -> None:
        """Called when the time is up, and when a picture arrives."""
        if self.playing and not self._due.isActive() and self.shown():
            self._go(self._next(1))

    def _next(self, direction: int) -> int:
        if self.value == self.values[-1] and direction > 0 and not self._begun:
            return 0
        if self.value is None or not min(self.values) <= self.value <= max(self.values):
            return 0
        return min(max(self._nearest() + direction, 0), len(self.values) - 1)

    def _nearest(self) -> int:
        return min(range(len(self.values)), key=lambda index: abs(self.values[index] - (self.value or 0)))

    def _scrub(self, index: int) -> None:
        self.pause()
        self._go(index)

    def _go(self, index: int) -> None:
        track, value = self.track, self.values[index]
        assert track

        def change(_: Scene) -> Scene:
            scene = validated(track.scene_at(self.base, value))
            self._confirm(scene)
            self._made = scene
            return scene

        if self.document.edit(f"Play {track.title.lower()}", change, gesture=self.base):
            self.value, self._begun = value, True
        if self.value != value or index == len(self.values) - 1:
            self.pause()
        elif self.playing:
            self._due.start(round(1000 * frame_seconds(len(self.values))))
        self._show()

    def _confirm(self, scene: Scene) -> None:
        """Ask, once, if a value makes a large job of what was not one."""
        warning = "" if self._accepted else showing_warning(scene)
        if warning and warning != showing_warning(self.base):
            self._accepted = self.document.allows(warning)
            if not self._accepted:
                raise ClassifuseError("The player stopped before that value.")

    def _set_values(self) -> None:
        assert self.track
        self.values = self.track.values(*(end.value() for end in self.ends))
        widest = max(self.caption.fontMetrics().horizontalAdvance(self.track.caption(v)) for v in self.values)
        self.caption.setMinimumWidth(min(widest + 14, 300))
        self._show()

    def _show(self) -> None:
        assert self.track
        self.caption.setText(self.track.title if self.value is None else self.track.caption(self.value))
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, len(self.values) - 1)
            self.slider.setValue(self._nearest())

    def _follow(self) -> None:
        """After another edit, a named setting is played from the new scene. Any other may have lost its meaning."""
        if self.track and self.document.scene != self._made:
            self.load(tracks_of(self.document.scene).get(self.track.name), keep_span=True)
