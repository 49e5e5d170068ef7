"""What a press, drag and release on a plot do. Each gesture is at most one undo step."""

import cmath
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt

from ...core.base.arrays import Array
from ...core.base.blocks import IntBlock
from ...core.display.look import ELLIPSE
from ...core.scene import contents
from ...core.scene.contents import Selection
from ...core.scene.plane import with_through
from ...core.scene.sampling import point_classes
from ...core.scene.scene import Scene
from .mapping import Target
from .view import PlotView

SLACK = 3  # pixels of movement that still count as a click


class Gesture:
    """Works from the scene as it was at the press, so that rounding never builds up."""

    def __init__(self, plot: PlotView, start: QPointF) -> None:
        self.plot, self.document, self.stage, self.start = plot, plot.document, plot.stage, start
        self.mapping, self.before = plot.mapping, plot.document.scene
        self.latest = self.before
        self.moved = False

    def move(self, position: QPointF) -> None:
        self.moved |= (position - self.start).manhattanLength() > SLACK
        if self.moved and self.document.scene == self.latest:  # else something else has edited it, such as Undo
            self.drag(position)

    def edit(self, title: str, change: Callable[[Scene], Scene]) -> None:
        self.document.edit(title, change, self)
        self.latest = self.document.scene

    def drag(self, position: QPointF) -> None:
        pass

    def release(self) -> None:
        pass

    def shift(self, position: QPointF) -> Array:
        """How far the mouse has come, in plot coordinates."""
        return np.asarray(np.array((position - self.start).toTuple()) / self.mapping.scale)


class Pan(Gesture):
    def __init__(self, plot: PlotView, start: QPointF, click: Callable[[], None]) -> None:
        super().__init__(plot, start)
        self.click = click

    def drag(self, position: QPointF) -> None:
        self.plot.setCursor(Qt.CursorShape.ClosedHandCursor)
        self.plot.camera.zoom(self.mapping.extent, self.mapping.middle, 1, -self.shift(position))
        self.plot.looked.emit()

    def release(self) -> None:
        if not self.moved:
            self.click()


class Move(Gesture):
    def __init__(self, plot: PlotView, start: QPointF, clicked: Selection) -> None:
        super().__init__(plot, start)
        self.selection, self.clicked = self.document.selection, clicked

    def drag(self, position: QPointF) -> None:
        frame, step = self.mapping.frame, self.shift(position)
        title = f"Move {self.selection.describe(self.before)}"
        self.edit(title, lambda _: contents.move(self.before, self.selection, frame, step))

    def release(self) -> None:
        if not self.moved:
            self.document.select(self.clicked)


class Reshape(Gesture):
    """The handle follows the mouse, which sets its axis's length and the tilt."""

    def __init__(self, plot: PlotView, start: QPointF, target: Target) -> None:
        super().__init__(plot, start)
        self.target, self.shape = target, plot.shapes[target.index]

    def drag(self, position: QPointF) -> None:
        axis, radii, blob = self.target.axis, list(self.shape.radii), self.target.index
        offset = position - self.start
        arm = self.shape.handles[axis] + complex(offset.x(), offset.y()) - self.shape.centre
        radii[axis] = max(abs(arm), 2.0)
        tilt = cmath.phase(arm) + axis * math.pi / 2
        if abs(abs(arm) * math.sin(2 * tilt)) < 2 * SLACK:  # snap upright, so that stretching need not tilt
            tilt = round(tilt / (math.pi / 2)) * math.pi / 2
        self.stage.tilts[blob] = tilt
        scale = self.mapping.scale * ELLIPSE
        covariance = contents.covariance_of(radii[0], radii[1], tilt) / scale / scale[:, None]
        title = f"Reshape {Selection(frozenset([blob])).describe(self.before)}"
        self.edit(title, lambda _: contents.reshape_blobs(self.before, [blob], self.mapping.frame, covariance))


class MoveSlice(Gesture):
    def drag(self, position: QPointF) -> None:
        frame = self.mapping.frame
        self.edit(
            "Move the slice",
            lambda scene: with_through(scene, frame.through + self.shift(position) @ frame.basis),
        )


def _covered(plot: PlotView, scene: Scene, covers: Callable[[Array], Any]) -> Selection:
    """The blob centres and points whose pixels pass a test."""
    centres = np.array([blob.centre for blob in scene.blobs]).reshape(-1, len(scene.features))
    blobs = frozenset(blob.id for blob, hit in zip(scene.blobs, covers(plot.mapping.of(centres))) if hit)
    rows = np.empty(0, np.intp)
    if points := scene.points:
        shown = plot.mapping.frame.shows(point_classes(scene, points.classes.array))
        rows = np.flatnonzero(covers(plot.mapping.of_rows(points)) & shown)
    return Selection(blobs, IntBlock(rows))


class Band(Gesture):
    def drag(self, position: QPointF) -> None:
        self.plot.band = QRectF(self.start, position).normalized()
        self.plot.redraw()

    def release(self) -> None:
        if box := self.plot.band:
            low, high = box.topLeft().toTuple(), box.bottomRight().toTuple()
            found = _covered(self.plot, self.before, lambda pixels: ((pixels >= low) & (pixels <= high)).all(axis=1))
            self.document.select(self.document.selection | found)


class Stroke(Gesture):
    """Dabs at the press, and then at even steps along the mouse's path."""

    def __init__(self, plot: PlotView, start: QPointF) -> None:
        super().__init__(plot, start)
        self.last, self.moved = np.array(start.toTuple()), True
        self.dab(self.last[None])

    def drag(self, position: QPointF) -> None:
        path, gap = np.array(position.toTuple()) - self.last, self.stage.brush / 2
        length = float(np.hypot(*path))
        if steps := int(length / gap):
            spots = self.last + np.arange(1, steps + 1)[:, None] * path * gap / length
            self.last = spots[-1]
            self.dab(spots)

    def dab(self, spots: Array) -> None:
        raise NotImplementedError


class Paint(Stroke):
    def dab(self, spots: Array) -> None:
        random, mapping = np.random.default_rng(self.document.scene.n_points), self.mapping
        spots = spots.repeat(max(1, round(self.stage.brush / 8)), axis=0)
        scatter = (
            self.stage.brush * np.sqrt(random.random(len(spots))) * np.exp(1j * math.tau * random.random(len(spots)))
        )
        places = mapping.places(spots + scatter.view(float).reshape(-1, 2))
        classes = self.document.classes
        title = f"Paint {self.before.cell_name(classes)}"
        self.edit(title, lambda scene: contents.add_points(scene, mapping.frame.point_at(places), classes))


class Erase(Stroke):
    def dab(self, spots: Array) -> None:
        def covers(pixels: Array) -> Array:
            return np.asarray(
                np.logical_or.reduce([np.hypot(*(pixels - spot).T) <= self.stage.brush for spot in spots])
            )

        self.edit("Erase", lambda scene: contents.delete(scene, _covered(self.plot, scene, covers)))


def begin(plot: PlotView, position: QPointF, button: Qt.MouseButton, keys: Qt.KeyboardModifier) -> Gesture:
    """The gesture that a press starts."""
    document, scene, target = plot.document, plot.document.scene, plot.target_at(position)
    chosen = Selection()
    if target and target.kind in ("centre", "handle"):
        chosen = Selection(frozenset([target.index]))
    elif target and target.kind == "point":
        chosen = Selection(points=IntBlock([target.index]))
    already = len(document.selection | chosen) == len(document.selection)

    def menu() -> None:
        if not already:
            document.select(chosen)
        plot.menu_wanted.emit(plot.mapToGlobal(position.toPoint()))

    def click() -> None:
        document.select(chosen)
        plot.clicked.emit(plot.index, plot.probe_at(position))

    if button != Qt.MouseButton.LeftButton:
        return Pan(plot, position, menu if button == Qt.MouseButton.RightButton else lambda: None)
    if plot.stage.tool != "move":
        return (Paint if plot.stage.tool == "brush" else Erase)(plot, position)
    if keys & Qt.KeyboardModifier.ShiftModifier:
        if len(chosen):
            document.select(document.selection - chosen if already else document.selection | chosen)
        return Band(plot, position)
    if target == Target("slice"):
        return MoveSlice(plot, position)
    if target and target.kind == "handle":
        document.select(chosen)
        return Reshape(plot, position, target)
    # A stray drag must not move real data, so an imported row is selected first and moved second.
    if not len(chosen) or (not chosen.blobs and not already and scene.points and scene.points.imported):
        return Pan(plot, position, click)
    if keys & Qt.KeyboardModifier.ControlModifier and target and chosen.blobs:
        label = plot.panel.label
        chosen, already = contents.class_members(scene, label, scene.blob(target.index).classes[label]), False
    if not already:
        document.select(chosen)
    return Move(plot, position, chosen)
