"""The grid of linked plots, and the flow from the document's scene to their pictures."""

from functools import partial

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPoint, QPointF, Qt, QTimer, QVariantAnimation, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from ...core.display.panels import sets_methods_together, with_recipe
from ...core.display.picture import Picture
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
from ..worker import Worker
from .drawing import Delivery, Drawing, Request, draw
from .layout import lay_out
from .plot import Plot
from .stage import Stage, Turn

PATIENCE = 0.2  # seconds that a running picture may take before the next edit cancels it
PAUSE_MS = 350  # after this long without an edit, every pixel is checked
DRAFT_MS = 150  # during a drag, a draft stands for this long before the slow picture is begun
PROMPT_MS = 35  # handles wait for a picture that comes within this time, and both are painted together
SLOW_MS = 300  # after this long without a picture, the old one is shown as out of date
FIRST_MS = 15  # a new scene's picture waits for the panels to be laid out, which a busy worker would slow down
TURN_MS = 600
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
        self.request: Request | None = None
        self.shown: Delivery | None = None
        self._carrying: object = None
        self.worker = Worker(self)
        self.worker.delivered.connect(self._receive)
        self.worker.failed.connect(self._fail)
        self.worker.progressed.connect(self._progress)
        self.worker.finished.connect(self._rest)
        self._pause = QTimer(self, singleShot=True)
        self._pause.timeout.connect(self.refine)
        self._slow = QTimer(self, singleShot=True, interval=SLOW_MS)
        self._slow.timeout.connect(partial(self._wait, "Working…"))
        self._hold = QTimer(self, singleShot=True, interval=PROMPT_MS)
        self._hold.timeout.connect(self._let_go)
        self._first = QTimer(self, singleShot=True, interval=FIRST_MS)
        self._first.timeout.connect(self.refresh)
        self._turning = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=TURN_MS)
        self._turning.setEasingCurve(QEasingCurve.Type.InOutCubic)
        self._turning.valueChanged.connect(self._turn_to)
        self._prompt = False
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Plots")
        self.setAccessibleDescription("N selects the next blob, and the arrow keys move the selection.")
        self.setMinimumSize(320, 240)
        document.opened.connect(self._open)
        document.changed.connect(self._follow)
        self._open()

    @property
    def arrived(self) -> bool:
        """Whether the picture that was asked for last has come."""
        return self.shown is not None and self.shown.request is self.request and self.shown.quality != "draft"

    @property
    def current(self) -> bool:
        """Whether the plots show the document's scene, and are at rest."""
        return self.arrived and not self.worker.busy and not self.stage.turn

    @property
    def model(self) -> FittedModel | None:
        """That of the scene's own method, as it is on screen."""
        if self.shown is None:
            return None
        request = self.shown.request
        pairs = zip(request.panels, self.shown.drawings)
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
        self.worker.cancel()
        self.stage.scores, self.shown = {}, None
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
        elif self._prompt and not self.stage.holding:
            self.stage.holding = True
            self._hold.start()
        self.refresh(dragging=self.document.gesture is not None)

    def _turn_to(self, done: float) -> None:
        if self.stage.turn:
            self.stage.turn = Turn(self.stage.turn.start, done) if done < 1 else None
            self.redraw()

    def _let_go(self, prompt: bool = False) -> None:
        self._hold.stop()
        self.stage.holding, self._prompt = False, prompt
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
        self.request = Request(
            stage.scene, stage.panels, stage.frames, viewports, stage.markers, look, ratio, stage.flips, strip, dragging
        )
        self._pause.stop()
        self.worker.submit(partial(draw, self.request, self.request.first_pass), PATIENCE)
        if not self._slow.isActive() and not stage.waiting:
            self._slow.start()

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

    def refine(self) -> None:
        """From a draft to the live picture, or from that to every pixel."""
        self._pause.stop()
        if self.shown and self.shown.request is self.request and not self.worker.busy:
            self.worker.submit(partial(draw, self.request, "live" if self.shown.quality == "draft" else "thorough"))

    def _receive(self, delivery: Delivery) -> None:
        self.shown, self.stage.waiting = delivery, ""
        self._slow.stop()
        if delivery.request is not self.request:
            self._slow.start()
        for plot, drawing in zip(self.plots, delivery.drawings):
            plot.drawing = drawing
        self._let_go(1000 * delivery.seconds < PROMPT_MS if delivery.quality != "thorough" else self._prompt)
        self.drawn.emit()

    def _fail(self, message: str) -> None:
        if self.request:
            blank = Drawing(Picture(self.request.viewports[0], message))
            self._receive(Delivery(self.request, [blank] * len(self.plots), "thorough"))

    def _rest(self) -> None:
        if self.shown and self.shown.quality == "draft":
            self._pause.start(DRAFT_MS if self.shown.request.dragging else 0)
        elif self.shown and self.shown.quality == "live":
            self._pause.start(PAUSE_MS + (TURN_MS if self.stage.turn else 0))

    def _progress(self, stage: str, fraction: float) -> None:
        if self.stage.waiting:
            self._wait(f"{stage}… {fraction:.0%}" if fraction else f"{stage}…")

    def _wait(self, text: str) -> None:
        self.stage.waiting = text
        self.redraw()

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
