"""The Selection section: everything that can be dragged, as numbers to type."""

import math
from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from ...core.base.arrays import Array
from ...core.base.limits import LABELS, ROWS
from ...core.display.tracks import Track
from ...core.scene import contents
from ...core.scene.extent import data_extent
from ...core.scene.frame import Frame
from ...core.scene.plane import frames
from ...core.scene.scene import Blob, Scene
from ..document import Document
from ..fields import Number, Picker, form_layout, link, named, row, text_label
from ..play_button import PlayButton
from ..theme import Theme
from .section import Section


class Inspector(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Selection", "The selected blobs and points")
        self._tilt_before = 0.0
        self.summary = text_label("", "faint")
        self.plane = named(Picker(), "Plot", "Whose coordinates to edit")
        self.plane.edited.connect(lambda _: self.reload())
        self.centre = [named(Number(), f"Centre {way}", f"The position {way}") for way in ("across", "up")]
        self.spread = [named(Number(1e-90), f"Spread {way}", f"Standard deviation {way}") for way in ("across", "up")]
        self.correlation = named(Number(-0.9999, 0.9999), "Correlation", "Between the two features, in this blob")
        self.tilt = named(Number(-360, 360), "Tilt", "Turns the ellipse anticlockwise, in degrees")
        self.tilt.setSingleStep(5)
        self.count = named(Number(0, ROWS.most, whole=True), "Samples", "How many samples each blob gives")
        self.count.setSingleStep(10)
        self.classes = [named(Picker(), f"Class {n + 1}", "Relabel the selection") for n in range(LABELS.most)]
        self.class_titles = [text_label() for _ in self.classes]
        holder = QWidget()
        self.rows = form_layout(holder)
        fields = {"Plot": self.plane, "Centre": row(*self.centre), "Spread": row(*self.spread)}
        fields |= {"Correlation": self.correlation, "Tilt (°)": self.tilt, "Samples": self.count}
        for title, field in fields.items():
            self.rows.addRow(text_label(title, wrap=False), field)
        for label, (title_label, picker) in enumerate(zip(self.class_titles, self.classes)):
            self.rows.addRow(title_label, picker)
            picker.edited.connect(partial(self._relabel, label))
        for axis in (0, 1):
            self._wire(self.centre[axis], "Move", partial(self._centre_track, axis))
            self._wire(self.spread[axis], "Reshape", partial(self._spread_track, axis))
        self._wire(self.correlation, "Reshape", self._correlation_track)
        self._wire(self.tilt, "Reshape", self._tilt_track)
        self._wire(self.count, "Resample", self._count_track)
        self.duplicate = link("Duplicate", "Copy the selected blobs", self.duplicate_blobs)
        self.buttons = row(self.duplicate, link("Delete", "Delete the selection", self.delete), stretch=True)
        self.add(self.summary, holder, self.buttons)

    @property
    def frame(self) -> Frame:
        planes = frames(self.document.scene)
        return planes[min(max(self.plane.currentIndex(), 0), len(planes) - 1)]

    @property
    def blobs(self) -> list[Blob]:
        """The selected blobs, or all of them when nothing is selected."""
        selection = self.document.selection
        return [blob for blob in self.document.scene.blobs if blob.id in selection.blobs or not len(selection)]

    def _middle(self) -> Array:
        scene, rows = self.document.scene, self.document.selection.points.array
        centres = np.array([blob.centre for blob in self.blobs]).reshape(-1, len(scene.features))
        places = [self.frame.project(centres)]
        if scene.points:
            places.append(self.frame.project(scene.points.x.array[rows], scene.points.folds_of(rows)))
        return np.asarray(np.nan_to_num(np.vstack(places)).mean(axis=0))

    def watched(self) -> object:
        scene = self.document.scene
        return self.document.selection, scene.data_key, scene.labels, scene.plane

    def refresh(self) -> None:
        scene, selection, blobs = self.document.scene, self.document.selection, self.blobs
        chosen, by_label = len(selection) > 0, [label.name for label in scene.labels]
        self.plane.set_options(dict(enumerate(by_label if scene.plane.by_label else ["First plot", "Second plot"])))
        hint = "Click a centre or a point, or Shift-drag a box."
        if blobs:
            hint += " These apply to every blob:"
        text = selection.describe(scene) if chosen else hint
        self.summary.setText(text[:1].upper() + text[1:])
        shown = [
            len(frames(scene)) > 1 and chosen,  # the plot
            chosen,  # the centre
            bool(blobs),  # the spread
            bool(blobs),  # the correlation
            chosen and bool(blobs),  # the tilt
            bool(blobs),  # the samples
        ]
        for index, visible in enumerate(shown + [chosen and n < len(scene.labels) for n in range(LABELS.most)]):
            if self.rows.isRowVisible(index) != visible:
                self.rows.setRowVisible(index, visible)
        self.buttons.setVisible(chosen)
        self.duplicate.setEnabled(bool(selection.blobs))
        if blobs:
            self._show_shapes(np.array(list(map(self.frame.covariance, blobs))))
            self.count.show_values([blob.count for blob in blobs])
        if not chosen:
            return
        for field, value in zip(self.centre, self._middle()):
            field.show_value(value)
        rows = scene.points.classes.array[selection.points.array] if scene.points else np.empty((0, len(scene.labels)))
        for index, (label, picker) in enumerate(zip(scene.labels, self.classes)):
            ids = {blob.classes[index] for blob in blobs} | set(np.unique(rows[:, index]).tolist())
            self.class_titles[index].setText(label.name if len(scene.labels) > 1 else "Class")
            picker.set_options(dict(zip(label.ids, label.names)))
            picker.show_value(ids.pop() if len(ids) == 1 else None)

    def _show_shapes(self, covariances: Array) -> None:
        spreads, covariance = np.sqrt(covariances.diagonal(axis1=1, axis2=2)), covariances[0]
        for centre, field, values in zip(self.centre, self.spread, spreads.T):
            field.show_values(values.tolist())
            for number in (centre, field):
                number.setSingleStep(10.0 ** math.floor(math.log10(values[0] / 2)))
        self.correlation.show_values(((covariances[:, 0, 1] / spreads.prod(axis=1)).round(9) + 0).tolist())
        first, second, tilt = contents.ellipse_of(covariance, math.radians(self.tilt.value()))
        self._tilt_before = tilt
        self.tilt.setEnabled(not math.isclose(first, second, rel_tol=1e-6))
        self.tilt.show_value(round(math.degrees(tilt), 7) + 0 if self.tilt.isEnabled() else 0)

    def _edit(self, verb: str, change: Callable[[Scene], Scene]) -> None:
        selection = self.document.selection
        what = selection.describe(self.document.scene) if len(selection) else "every blob"
        self.document.edit(f"{verb} {what}", change)

    def _wire(self, field: Number, verb: str, track: Callable[[], Track]) -> None:
        """A value that is typed and one that is played change the scene in the same way."""
        field.edited.connect(lambda value: self._edit(verb, lambda scene: track().scene_at(scene, value)))
        PlayButton(field, self.document, track, shy=True)

    def _centre_track(self, axis: int) -> Track:
        frame, selection, start = self.frame, self.document.selection, self._middle()[axis]
        low, high = (float(f"{end:.4g}") for end in data_extent(self.document.scene, frame)[2 * axis : 2 * axis + 2])

        def scene_at(scene: Scene, value: float) -> Scene:
            return contents.move(scene, selection, frame, (value - start) * np.eye(2)[axis])

        return Track(self.centre[axis].accessibleName(), (low, high), scene_at)

    def _shape_track(self, title: str, span: tuple[float, float], change: Callable[[Array, float], Array]) -> Track:
        """`change` takes a blob's covariance on the plane, and the value."""
        frame, blobs = self.frame, self.blobs

        def scene_at(scene: Scene, value: float) -> Scene:
            for blob in blobs:
                scene = contents.reshape_blobs(scene, [blob.id], frame, change(frame.covariance(blob), value))
            return scene

        return Track(title, span, scene_at)

    def _spread_track(self, axis: int) -> Track:
        def change(covariance: Array, value: float) -> Array:
            factors = np.where(np.arange(2) == axis, value / math.sqrt(covariance[axis, axis]), 1)
            return np.asarray(covariance * factors * factors[:, None])

        field = self.spread[axis]
        low, high = (float(f"{factor * field.value():.2g}") for factor in (0.25, 2.5))
        return self._shape_track(field.accessibleName(), (low, high), change)

    def _correlation_track(self) -> Track:
        def change(covariance: Array, value: float) -> Array:
            across, up = np.sqrt(covariance.diagonal())
            return np.where(np.eye(2), covariance, value * across * up)

        return self._shape_track("Correlation", (-0.95, 0.95), change)

    def _tilt_track(self) -> Track:
        before = self._tilt_before

        def change(covariance: Array, degrees: float) -> Array:
            return contents.covariance_of(*contents.ellipse_of(covariance, before)[:2], math.radians(degrees))

        return self._shape_track("Tilt (°)", (0, 180), change)

    def _count_track(self) -> Track:
        ids = [blob.id for blob in self.blobs]

        def scene_at(scene: Scene, count: float) -> Scene:
            return contents.change_blobs(scene, ids, count=count)

        return Track("Samples", (3, 300), scene_at, whole=True, logarithmic=True, limits=(0, 1e100))

    def _relabel(self, label: int, class_id: int) -> None:
        self._edit("Relabel", lambda scene: contents.relabel(scene, self.document.selection, label, class_id))

    def duplicate_blobs(self) -> None:
        blobs = self.blobs

        def copies(scene: Scene) -> contents.Selection:
            return contents.Selection(frozenset(blob.id for blob in scene.blobs[-len(blobs) :]))

        self.document.edit("Duplicate", lambda scene: contents.add_blobs(scene, blobs, aside=True), select=copies)

    def delete(self) -> None:
        self._edit("Delete", partial(contents.delete, selection=self.document.selection))
