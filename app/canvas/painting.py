"""Painting one plot, back to front. Nothing here fits or classifies."""

import math
from functools import lru_cache

import numpy as np
import pyqtgraph as pg
from msgspec.structs import replace
from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QRegion

from ...core.base.arrays import Array, fair_sample
from ...core.display.caveats import caveats, has_caveat
from ...core.display.look import OVERLAYS, RING, Look
from ...core.display.markers import kinds_of, marker_kinds
from ...core.display.panels import OTHERS, sets_methods_together, shared_notes, shown_label
from ...core.display.picture import Boundary, strip_title
from ...core.scene.label import Label
from .layout import has_second_line
from .lettering import PADDING, elided, width_of, write
from .mapping import Shape, Target
from .sprites import sprite, sprites, stamp
from .view import PlotView

Align = Qt.AlignmentFlag
ELIDE = Qt.TextElideMode.ElideMiddle
WRAP = Qt.TextFlag.TextWordWrap
THICKENING = QPointF(0.6, 0), QPointF(0, 0.6)  # three hairlines take a quarter of the time of one wider dashed line
BOLD = (-0.55, 0, 0.55)  # likewise for a selected outline
CROWDED = 420  # pixels along a plot's shorter side
KEYS = {"bayes": "Dashed", "expert": "Dotted", "hinted": "Dashed", "distance": "Rings"}
KEYS |= {"elsewhere": "Hollow", "errors": "Ringed", "ties": "Hatched"}
# The weight and the dashes of each overlay that is a line.
LINES: dict[str, tuple[float, list[float]]] = {
    "bayes": (1, [5, 5]),
    "expert": (1.6, [1, 2.2]),
    "hinted": (1.6, [4, 2]),
    "distance": (1, []),
}


def _point(position: complex) -> QPointF:
    return QPointF(position.real, position.imag)


def _see_through(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@lru_cache(maxsize=16)
def _as_shown(label: Label, look: Look) -> Label:
    return replace(
        label, classes=tuple(replace(c, colour=shown) for c, shown in zip(label.classes, look.colours(label)))
    )


@lru_cache(maxsize=4)
def _path_of(stroke: Boundary, middle: tuple[float, ...], scale: tuple[float, ...]) -> QPainterPath:
    """In pixels from the middle of a plot. The panels of Compare share the Bayes boundary."""
    return QPainterPath(pg.arrayToQPath(*((stroke.places - middle) * scale).T, connect="finite"))


class Painting:
    def __init__(self, plot: PlotView, painter: QPainter) -> None:
        self.plot, self.painter, self.stage, self.mapping = plot, painter, plot.stage, plot.mapping
        self.scene, self.theme, self.look = self.stage.scene, self.stage.theme, self.stage.theme.look
        label = shown_label(self.scene, plot.panel.label, self.mapping.frame)
        self.label, self.kinds = _as_shown(label, self.look), marker_kinds(label, self.look)
        self.area, self.ratio = plot.area, plot.devicePixelRatioF()
        drawing = plot.drawing
        self.covered = self.mapping.rectangle(drawing.extent) if drawing and drawing.image is not None else QRectF()
        self.side = min(self.area.width(), self.area.height())
        self.radius = self.look.marker_radius(len(self.stage.markers.x)) * min(1, 0.36 + self.side / 720)
        self.radius = round(self.radius * 4) / 4

    def paint(self) -> None:
        painter = self.painter
        self._paper()
        self._headings()
        if not self.plot.live_part.contains(self.plot.exposed):
            self._axis_titles()
        self._strips()
        painter.setClipRect(self.area)
        self._regions()
        self._samples()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if not self.stage.turn:
            self._boundaries()
            self._blobs()
            self._pointers()
            self._notes()
        painter.setClipping(False)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        current = self.scene.comparing and self.plot.panel.recipe == self.scene.recipe
        painter.setPen(QPen(QColor(self.theme.accent if current else self.theme.edge), 2 if current else 1))
        painter.drawRect(self.area.adjusted(-1, -1, current, current))

    def _paper(self) -> None:
        """Wherever the regions will not cover it."""
        bare = QRegion(self.plot.exposed) - QRegion(self.covered.intersected(self.area).toRect().adjusted(1, 1, -1, -1))
        paper = QColor(self.look.paper)
        for rectangle in bare:  # type: ignore[attr-defined]
            self.painter.fillRect(rectangle, paper)

    def _headings(self) -> None:
        plot, cell, area, metrics = self.plot, self.plot.cell, self.area, self.painter.fontMetrics()
        line, heading = metrics.height(), QRectF(area.left(), 0, area.width(), cell.title_height - 3)
        if has_second_line(self.scene):
            self._score_and_caveat(heading)
            heading.adjust(0, 0, 0, -line)
        title = elided(plot.panel.title, plot.lettering, ELIDE, area.width() * (1.8 if cell.title_lines > 1 else 1))
        write(self.painter, heading, title, self.look.ink, Align.AlignBottom | WRAP)

    def _axis_titles(self) -> None:
        plot, cell, area, metrics = self.plot, self.plot.cell, self.area, self.painter.fontMetrics()
        line = metrics.height()
        footer = QRectF(area.left(), plot.height() - line - 2, area.width(), line)
        boxes = footer, QRectF(-area.bottom(), 2, area.height(), line)
        for axis, (box, title) in enumerate(zip(boxes, self.mapping.frame.titles)):
            if cell.axes[axis]:
                self.painter.save()
                self.painter.rotate(-90 * axis)
                title = elided(title, plot.lettering, Qt.TextElideMode.ElideRight, box.width())
                write(self.painter, box, title, self.look.ink, Align.AlignCenter)
                self.painter.restore()

    def _score_and_caveat(self, box: QRectF) -> None:
        """Each in the longest wording that fits. The score comes first, and is never cut."""
        font = self.plot.lettering
        if sets_methods_together(self.scene) and (score := self.stage.scores.get(self.plot.index)):
            room = box.width() * (0.6 if has_caveat(self.scene) else 1)
            score = score if width_of(score, font) <= room else score.split()[-1]
            write(self.painter, box, score, self.theme.accent, Align.AlignBottom | Qt.TextFlag.TextDontClip)
            box = box.adjusted(width_of(score, font) + 10, 0, 0, 0)
        if self.plot.drawing and not self.stage.waiting and not self.stage.turn:
            picture = self.plot.drawing.picture
            wordings = caveats(picture.agreement, picture.outside)
            text = next((text for text in wordings if width_of(text, font) <= box.width()), "")
            write(self.painter, box, text, self.look.faint, Align.AlignBottom)

    def _strips(self) -> None:
        if (drawing := self.plot.drawing) is None or not drawing.strips:
            return
        spread = self.mapping.rectangle(drawing.picture.viewport.extent)
        for axis, image in drawing.strips.items():
            band = self.plot.strip_area(axis)
            along = band if axis else spread
            other = spread if axis else band
            self.painter.setClipRect(band)
            self.painter.drawImage(QRectF(along.left(), other.top(), along.width(), other.height()), image)
            self.painter.save()
            self.painter.translate(band.topRight() if axis else band.topLeft())
            self.painter.rotate(90 * axis)
            box = QRectF(6, 0, max(band.width(), band.height()), min(band.width(), band.height()))
            write(self.painter, box, strip_title(drawing.picture.strips[axis][0]), self.look.ink, Align.AlignVCenter)
            self.painter.restore()

    def _regions(self) -> None:
        drawing = self.plot.drawing
        if drawing and drawing.image is not None:
            self.painter.drawImage(self.covered, drawing.image)
            if turn := self.stage.turn:  # the new regions appear as the markers arrive
                self.painter.fillRect(self.area, _see_through(self.look.paper, 1 - turn.done**8))
            elif self.stage.waiting:
                self.painter.fillRect(self.area, _see_through(self.look.paper, 0.55))

    def _rings(self, pixels: Array, colour: str, width: float) -> None:
        pixmap = sprite("circle", None, colour, RING * self.radius, self.ratio, width)
        stamp(self.painter, pixmap, pixels[self.mapping.visible(pixels)], self.ratio)

    def _markers(self, pixels: Array, classes: Array, shown: Array, hollow: Array | None = None) -> None:
        order, kinds = kinds_of(classes, len(self.label.classes), shown, hollow)
        visible = self.mapping.visible(pixels)[order]
        stamp(
            self.painter,
            sprites(self.kinds, self.radius, self.ratio),
            pixels[order[visible]],
            self.ratio,
            kinds[visible],
        )

    def _samples(self) -> None:
        mapping, markers, drawing, panel = self.mapping, self.stage.markers, self.plot.drawing, self.plot.panel
        spots, rings = self.plot.spots, {}
        # By row, so that a ring stays on its sample while the regions catch up with a drag.
        if drawing and drawing.markers == len(spots) and not (self.stage.waiting or self.stage.turn):
            rings = drawing.picture.rings
        if drawing and drawing.picture.dots and not self.stage.turn:
            places, classes = drawing.picture.dots
            self._markers(mapping.pixels(places), classes, shown=np.zeros(len(classes), bool))
        if self.scene.layers.samples and panel.with_samples:
            self._markers(spots, markers.y[:, panel.label], mapping.frame.shows(markers.y), rings.get("elsewhere"))
            if "errors" in rings:
                self._rings(spots[rings["errors"]], self.look.alarm, 1.2)
        chosen = self.plot.document.selection.points.array
        if len(chosen) and self.scene.points and not self.stage.turn:
            rows = chosen[fair_sample(len(chosen), 3000)]
            all_drawn = len(markers.x) == self.scene.n_points and not self.scene.blobs
            self._rings(spots[rows] if all_drawn else mapping.of_rows(self.scene.points, rows), self.theme.accent, 1.6)

    def _thin(self, colour: QColor, weight: float = 1) -> QPen:
        # At a width of one pixel or less, Qt has a much faster way to draw a line.
        return QPen(colour, weight * self.look.line / 1.4)

    def _boundaries(self) -> None:
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        for stroke in self.plot.drawing.picture.boundaries if self.plot.drawing and not self.stage.waiting else ():
            weight, dashes = LINES[stroke.kind]
            colour = self.look.stroke(self.scene, self.plot.panel.label, stroke.kind, stroke.index)
            pen = self._thin(QColor(colour), weight if self.theme.projector else 1)
            pen.setDashPattern([length * weight * self.look.line / 1.4 / pen.widthF() for length in dashes])
            path = _path_of(stroke, tuple(self.mapping.middle), tuple(self.mapping.scale)).translated(
                self.area.center()
            )
            self.painter.strokePath(path, pen)
            for offset in THICKENING if weight > 1 and not self.theme.projector else ():
                self.painter.strokePath(path.translated(offset), pen)

    def _outline(self, shape: Shape, pen: QPen, offsets: tuple[float, ...] = (0,)) -> None:
        """`offsets` are in widths of the pen."""
        if max(shape.radii) < 1e5:
            self.painter.save()
            self.painter.translate(_point(shape.centre))
            self.painter.rotate(math.degrees(shape.tilt))
            self.painter.setPen(pen)
            for offset in offsets:
                self.painter.drawEllipse(QPointF(), *(radius + offset * pen.widthF() for radius in shape.radii))
            self.painter.restore()

    def _knob(self, position: complex, symbol: str, fill: str, edge: str, radius: float, width: float) -> None:
        pixmap = sprite(symbol, fill, edge, radius * self.theme.scale, self.ratio, width * self.theme.scale)
        if self.area.marginsAdded(QMarginsF(20, 20, 20, 20)).contains(_point(position)):
            side = pixmap.width() / self.ratio
            corner = position - complex(side, side) / 2
            self.painter.drawPixmap(QRectF(corner.real, corner.imag, side, side).toRect(), pixmap)

    def _blobs(self) -> None:
        plot, look, selected = self.plot, self.look, self.plot.document.selection.blobs
        small = min(1, 0.42 + self.side / 600)
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        blobs = self.scene.blobs
        if not plot.panel.with_blobs:  # only the one under the mouse
            blobs = tuple(blob for blob in blobs if plot.has_handles(blob.id))
        owners = [self.label.by_id(blob.classes[plot.panel.label]) for blob in blobs]
        for blob, owner in zip(blobs, owners):
            if blob.id in selected:
                self._outline(plot.shapes[blob.id], self._thin(QColor(owner.colour)), BOLD)
            elif self.scene.layers.blobs:
                self._outline(plot.shapes[blob.id], self._thin(_see_through(owner.colour, 0.8)))
        for blob, owner in zip(blobs, owners):
            shape, hot = plot.shapes[blob.id], plot.hover == Target("centre", blob.id)
            edge = look.ink if hot or blob.id in selected else look.paper
            self._knob(shape.centre, "circle", owner.colour, edge, round((8.5 if hot else 7) * small), 2)
            self._knob(shape.centre, owner.symbol, look.paper, look.paper, round(5 * small) / 2, 0.1)
            if plot.has_handles(blob.id):
                for axis, handle in enumerate(shape.handles):
                    size = 6 if plot.hover == Target("handle", blob.id, axis) else 4.25
                    self._knob(handle, "circle", look.paper, owner.colour, size, 1.8)

    def _pointers(self) -> None:
        plot, painter, look = self.plot, self.painter, self.look
        if plot.shows_slice:
            size = 9.5 if plot.hover == Target("slice") else 8
            self._knob(complex(*self.mapping.of(self.mapping.frame.through)), "plus", look.ink, look.paper, size, 1.5)
        if self.stage.pin is not None:
            self._knob(complex(*plot.pixel_of(self.stage.pin)), "diamond", look.paper, look.ink, 4.5, 2)
        painter.setPen(QPen(QColor(self.theme.accent), 1.3))
        painter.setBrush(_see_through(self.theme.accent, 0.1))
        if plot.band:
            painter.drawRect(plot.band)
        if plot.mouse is not None and self.stage.tool != "move":
            painter.drawEllipse(plot.mouse, self.stage.brush, self.stage.brush)

    def _pill(self, text: str, within: QRectF, flags: int, colour: str) -> None:
        painter = self.painter
        font = painter.font()
        font.setPixelSize(max(self.theme.tick_text, min(self.theme.small_text, round(self.side / 20))))
        painter.setFont(font)
        write(painter, within.marginsRemoved(PADDING), text, colour, flags | WRAP, pill=self.look.paper)

    def _notes(self) -> None:
        plot, inner = self.plot, self.area.adjusted(6, 6, -6, -6)
        picture = plot.drawing.picture if plot.drawing else None
        notes = list(picture.notes) if picture and not self.stage.waiting else []
        first_on_plane = all(panel.plane != plot.panel.plane for panel in self.stage.panels[: plot.index])
        if plot.index == 0 or (first_on_plane and not plot.panel.label):
            notes = shared_notes(self.scene, self.mapping.frame, self.stage.markers) + notes
        if picture and not self.scene.comparing and plot.panel.with_blobs:
            shown = {*picture.hatches, *(stroke.kind for stroke in picture.boundaries)}
            shown |= {name for name, rows in picture.rings.items() if len(rows)}
            if picture.agreement is not None and self.side < CROWDED:  # the line above the plot has to do
                shown.discard("elsewhere")
            keys = [f"{word}: {OVERLAYS[name]}" for name, word in KEYS.items() if name in shown]
            if OTHERS.id in self.label.ids and not self.theme.projector:  # a slide has its own key
                keys.insert(0, f"Grey: {OTHERS.name}")
            if text := "\n".join(keys):
                self._pill(text, inner, Align.AlignBottom | Align.AlignLeft, self.look.faint)
        if any(notes):
            self._pill("\n".join(filter(None, notes)), inner, Align.AlignTop | Align.AlignLeft, self.look.ink)
        if self.stage.waiting and plot.panel.recipe:
            self._pill(self.stage.waiting, inner, Align.AlignBottom | Align.AlignRight, self.theme.accent)
        elif picture and picture.problem:
            self._pill(
                picture.problem, inner.adjusted(10, 0.1 * inner.height(), -10, 0), Align.AlignHCenter, self.look.ink
            )
