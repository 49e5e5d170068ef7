"""The grid of linked plots, which follows the document and takes the commands that act on the view."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPoint, QPointF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from ...core.display.panels import sets_methods_together, with_recipe
from ...core.display.probe import Probe
from ...core.models.fit import FittedModel
from ...core.regions.grid import Viewport
from ...core.scene import contents
from ...core.scene.contents import Selection
from ...core.scene.extent import Extent
from ...core.scene.plane import with_through
from ...core.scene.scene import Scene
from ...core.scene.slide import Slide
from ..document import Document
from ..theme import Theme
from .drawing import Delivery, Request
from .layout import lay_out
from .pictures import Pictures
from .plot import Plot
from .stage import TURN_MS, Stage, Turn

FIRST_MS = 15  # a new scene's picture waits for the panels to be laid out, which a busy worker would slow down
ARROWS = {Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0), Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1)}


class Canvas(QWidget):
    pointed = Signal(object, bool)  # a probe, and whether it is pinned
    menu_wanted = Signal(QPoint)
    picked = Signal(int)  # the position of a panel that was clicked
    drawn = Signal()  # a picture, or the reason why there is none, has arrived

    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__()
        self.document, self.stage = document, Stage(document.scene, theme)
        self.plots: list[Plot] = []
        self._carrying: object = None
        self.pictures = Pictures(self, self.stage)
        self.pictures.received.connect(self._receive)
        self.pictures.repaint_wanted.connect(self.redraw)
        self._first = QTimer(self, singleShot=True, interval=FIRST_MS)
        self._first.timeout.connect(self.refresh)
        self._turning = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=TURN_MS)
        self._turning.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._turning.valueChanged.connect(self._turn_to)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Plots")
        self.setAccessibleDescription("N selects the next blob, and the arrow keys move the selection.")
        self.setMinimumSize(320, 240)
        document.opened.connect(self._open)
        document.changed.connect(self._follow)
        self._open()

    @property
    def current(self) -> bool:
        """Whether the plots show the document's scene, and are at rest."""
        return self.pictures.arrived and not self.pictures.worker.busy and not self.stage.turn

    @property
    def model(self) -> FittedModel | None:
        """That of the scene's own method, as it is on screen."""
        if (shown := self.pictures.shown) is None:
            return None
        request = shown.request
        pairs = zip(request.panels, shown.drawings)
        return next((drawing.picture.model for panel, drawing in pairs if panel.recipe == request.scene.recipe), None)

    def extents(self) -> list[Extent]:
        return [camera.extent(self.aspect) for camera in self.stage.cameras]

    @property
    def aspect(self) -> float:
        return self.plots[0].area.width() / self.plots[0].area.height()

    def _open(self) -> None:
        self.stage.tilts.clear()
        self.stage.turn = None
        self.stage.show(self.document.scene, afresh=True)
        self._forget()
        self._lay_out()
        self._first.start()

    def _forget(self) -> None:
        """Drop pictures that would be wrong, and not merely late, for the new plots."""
        self.pictures.forget()
        self.stage.scores = {}
        for plot in self.plots:
            plot.drawing = None

    def _outline(self) -> object:
        stage = self.stage
        methods = [panel.recipe and panel.recipe.method.name for panel in stage.panels] if stage.scene.comparing else []
        panels = [(panel.label, panel.plane) for panel in stage.panels], methods
        return panels, [frame.key for frame in stage.frames], stage.flips

    def _follow(self) -> None:
        if self.document.scene is self.stage.scene:
            self.redraw()
            return
        before, planes = self._outline(), [frame.key for frame in self.stage.frames]
        spots = [] if self.document.continuing else [plot.spots for plot in self.plots]
        pin = self.stage.pin
        self.stage.show(self.document.scene)
        if pin and self.stage.pin is None:
            self.pin(None)
        if planes != [frame.key for frame in self.stage.frames] and len(spots) == len(self.stage.panels):
            self._turning.stop()
            self.stage.turn = Turn(spots)
            self._turning.start()
        if self._outline() != before:
            self._forget()
        else:
            self.pictures.hold()
        self.refresh(dragging=self.document.gesture is not None)

    def _turn_to(self, done: float) -> None:
        if self.stage.turn:
            self.stage.turn = Turn(self.stage.turn.start, done) if done < 1 else None
            self.redraw()

    def redraw(self) -> None:
        for plot in self.plots:
            plot.redraw()

    def refresh(self, *, dragging: bool = False) -> None:
        """Lay the plots out, and ask for their pictures."""
        self._lay_out()
        if not self.isVisible() or self._first.isActive():
            return
        stage, first, ratio = self.stage, self.plots[0], self.devicePixelRatioF()
        pixels = [round(side * ratio) for side in (first.area.width(), first.area.height())]
        viewports = [Viewport(extent, *pixels) for extent in self.extents()]
        strip = round(first.strip_area(0).height() * ratio)
        look = stage.theme.look
        request = Request(
            stage.scene, stage.panels, stage.frames, viewports, stage.markers, look, ratio, stage.flips, strip, dragging
        )
        self.pictures.ask(request)

    def _lay_out(self) -> None:
        panels = self.stage.panels
        for plot in self.plots[len(panels) :]:
            plot.hide()
            plot.deleteLater()
        del self.plots[len(panels) :]
        for index in range(len(self.plots), len(panels)):
            plot = Plot(self, self.document, self.stage, index)
            plot.looked.connect(self.refresh)
            plot.pointed.connect(self._hover)
            plot.clicked.connect(self._click)
            plot.menu_wanted.connect(self.menu_wanted)
            self.plots.append(plot)
        for plot, cell in zip(self.plots, lay_out(self.stage, self.width(), self.height())):
            plot.arrange(cell)
            plot.show()

    def _receive(self, delivery: Delivery) -> None:
        for plot, drawing in zip(self.plots, delivery.drawings):
            plot.drawing = drawing
        self.drawn.emit()

    def set_theme(self, theme: Theme) -> None:
        self.stage.theme = theme
        self.refresh()

    def show_scores(self, scores: dict[int, str]) -> None:
        self.stage.scores = scores
        if sets_methods_together(self.stage.scene):
            self.redraw()

    def set_tool(self, tool: str) -> None:
        self.stage.tool = tool
        self.redraw()

    def fit(self) -> None:
        self.stage.fit()
        self.refresh()

    def slide(self) -> Slide:
        return self.stage.slide()

    def look_as(self, slide: Slide) -> None:
        self.stage.look_as(slide)
        self.pin(self.stage.pin)
        self.refresh()

    def zoom(self, factor: float) -> None:
        for camera, extent in zip(self.stage.cameras, self.extents()):
            camera.zoom(extent, np.array(extent).reshape(2, 2).mean(axis=1), factor)
        self.refresh()

    def pin(self, probe: Probe | None) -> None:
        self.stage.pin = probe
        self.pointed.emit(probe, probe is not None)
        self.redraw()

    def pin_middle(self) -> None:
        plot = self.plots[0]
        self.document.select(Selection())
        self.pin(plot.probe_of(plot.mapping.middle))
        self.setFocus()

    def slice_at_pin(self) -> None:
        if (pin := self.stage.pin) is not None:
            point = np.where(np.isnan(pin.point), self.stage.frames[0].through, pin.point)
            self.document.edit("Move the slice", partial(with_through, point=point))

    def select_next_blob(self, step: int) -> None:
        ids, chosen = [blob.id for blob in self.document.scene.blobs], self.document.selection.blobs
        position = ids.index(min(chosen)) + step if chosen else min(step, 0)
        self.document.select(Selection(frozenset([ids[position % len(ids)]])))
        self.setFocus()

    def _hover(self, probe: Probe) -> None:
        if self.stage.pin is None:
            self.pointed.emit(probe, False)

    def _click(self, index: int, probe: Probe | None) -> None:
        recipe, scene = self.stage.panels[index].recipe, self.document.scene
        if scene.comparing and recipe and recipe != scene.recipe:
            self.document.edit("Change the method", partial(with_recipe, recipe=recipe))
        elif probe is not None:
            plot, pin = self.plots[index], self.stage.pin
            self.pin(None if pin and np.abs(plot.pixel_of(pin) - plot.pixel_of(probe)).max() < 8 else probe)
        self.picked.emit(index)

    def escape(self) -> bool:
        """Cancel a drag, or else drop the pin and the selection. False if there was nothing to do."""
        for plot in self.plots:
            if gesture := plot.gesture:
                plot.gesture = plot.band = None
                self.document.cancel(gesture)
                plot.redraw()
                return True
        had = self.stage.pin is not None or len(self.document.selection) > 0
        self.pin(None)
        self.document.select(Selection())
        return had

    def place_blob(self, classes: tuple[int, ...], plot: Plot | None = None, position: QPointF | None = None) -> None:
        """Add a blob, by default in the middle of the first plot."""
        mapping = (plot or self.plots[0]).mapping
        place = mapping.middle if position is None else mapping.place(position)
        spreads = 0.07 * min(mapping.area.width(), mapping.area.height()) / np.abs(mapping.scale)
        state, carried = (
            self.document.state,
            self._carrying is not None and self.document.gesture == self._carrying,
        )
        base = state.past[-1].scene if carried else state.scene

        def newest(scene: Scene) -> Selection:
            return Selection(frozenset([scene.blobs[-1].id]))

        def change(_: Scene) -> Scene:
            return contents.place_blob(base, classes, mapping.frame, place, spreads)

        self.document.edit(f"Add blob {base.cell_name(classes)}", change, self._carrying, newest)

    def carry_chip(self, classes: tuple[int, ...], where: QPoint, dropped: bool) -> None:
        """A chip is being dragged at a screen position. Over a plot it is already a live blob."""
        self._carrying = self._carrying or object()
        spots = [(plot, QPointF(plot.mapFromGlobal(where))) for plot in self.plots]
        if over := [(plot, spot) for plot, spot in spots if plot.area.contains(spot) and self.isVisible()]:
            self.place_blob(classes, *over[0])
        else:
            self.document.cancel(self._carrying)
        if dropped:
            self._carrying = None
            self.setFocus()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        direction, selection, mapping = (
            ARROWS.get(Qt.Key(event.key())),
            self.document.selection,
            self.plots[0].mapping,
        )
        if direction is None:
            super().keyPressEvent(event)
            return
        far = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        pixels = np.array(direction) * (20 if far else 2)
        step = pixels / mapping.scale
        if len(selection):
            title = f"Nudge {selection.describe(self.document.scene)}"
            self.document.edit(title, lambda s: contents.move(s, selection, mapping.frame, step), "nudge")
        elif pin := self.stage.pin:
            plot = next((plot for plot in self.plots if plot.panel.plane == pin.plane), self.plots[0])
            self.pin(plot.probe_of(plot.mapping.places(np.nan_to_num(plot.pixel_of(pin)) + pixels)))
        else:
            self.plots[0].camera.zoom(mapping.extent, mapping.middle, 1, 8 * step)
            self.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.DevicePixelRatioChange:
            self.refresh()
        return super().event(event)
