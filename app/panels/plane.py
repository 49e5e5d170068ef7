"""The Plane section: which features the plots show, and where the slice passes through the rest."""

from functools import partial
from typing import Any

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.scene.frame import Frame
from ...core.scene.odds import odds_frame, output_views, with_odds_plane
from ...core.scene.plane import frames, with_projection, with_through
from ...core.scene.scene import Plane, Scene
from ...core.scene.structure import put
from ..document import Document
from ..fields import Picker, Slider, form_layout, link, named, row, text_label
from ..theme import Theme
from .focus import FocusPicker
from .section import Section

KINDS = {
    "features": "Two features",
    "linked": "Two linked plots",
    "principal": "Principal plane",
    "discriminant": "Discriminant plane",
    "odds": "Two models' log-odds",
}
SLIDERS = 4  # with more hidden features, a list picks the one to move


def _with_kind(scene: Scene, kind: Any) -> Scene:
    first, size = scene.plane.axes[0], len(scene.features)
    if kind == "odds":
        return with_odds_plane(scene)
    if kind not in ("features", "linked"):
        return with_projection(scene, kind)
    rest = [feature for feature in range(size) if feature not in first] + list(first)
    axes = (first, (rest[0], rest[1])) if kind == "linked" else (first,)
    return replace(scene, plane=Plane(axes, None, scene.plane.through))


def _with_one(pair: tuple[int, int], axis: int, value: int) -> tuple[int, int]:
    """Choosing what the other axis has swaps the two."""
    other = pair[axis] if pair[1 - axis] == value else pair[1 - axis]
    return (other, value) if axis else (value, other)


def _with_axis(scene: Scene, plot: int, axis: int, value: int) -> Scene:
    """`value` is a feature, or among log-odds a view's id."""
    plane = scene.plane
    if plane.odds and odds_frame(scene):
        return replace(scene, plane=replace(plane, odds=_with_one(plane.odds, axis, value)))
    return replace(scene, plane=replace(plane, axes=put(plane.axes, plot, _with_one(plane.axes[plot], axis, value))))


def _span(scene: Scene, feature: int) -> tuple[float, float]:
    values = [
        blob.centre[feature] + side * 3 * blob.covariance.array[feature, feature] ** 0.5
        for blob in scene.blobs
        for side in (-1, 1)
    ]
    if scene.points:
        values += list(scene.points.x.column_ranges[:, feature])
    low, high = (float(np.nan_to_num(bound.reduce(values or [0.0]))) for bound in (np.fmin, np.fmax))
    return (low, high) if high > low else (low - 1 - abs(low), high + 1 + abs(high))


class PlaneSection(Section):
    def __init__(self, document: Document, theme: Theme) -> None:
        super().__init__(document, theme, "Plane", "Which two directions the plots show")
        self.kind = named(Picker(KINDS), "Plane", "Two features, or a plane that mixes them all")
        self.kind.edited.connect(lambda kind: self.document.edit("Change the plane", partial(_with_kind, kind=kind)))
        self.axes = [
            [named(Picker(), f"Plot {plot + 1}: {way}", f"The feature shown {way}") for way in ("across", "up")]
            for plot in (0, 1)
        ]
        self.pairs = [row(*pickers) for pickers in self.axes]
        for plot, axis in np.ndindex(2, 2):
            self.axes[plot][axis].edited.connect(partial(self._pick_axis, plot, axis))
        self.feature = named(Picker(), "Feature to slice", "Which hidden feature to move the slice along")
        self.feature.edited.connect(lambda _: self.reload())
        holder = QWidget()
        self.rows = form_layout(holder)
        self.sliders = [Slider(0, 1, bounded=False) for _ in range(SLIDERS)]
        self.titles = [text_label(wrap=False) for _ in self.sliders]
        self.hidden: list[int] = []
        for slot, (title, slider) in enumerate(zip(self.titles, self.sliders)):
            self.rows.addRow(title, named(slider, "Slice", "Where the slice passes"))
            slider.edited.connect(partial(self._slide, slot))
        self.rows.setRowWrapPolicy(self.rows.RowWrapPolicy.WrapLongRows)
        self.centre = link("Through the mean", "Centre the slice", self._centre)
        self.slice = QWidget()
        layout = QVBoxLayout(self.slice)
        layout.setContentsMargins(0, 0, 0, 0)
        for widget in (
            text_label("The plot is a slice at:", "faint"),
            self.feature,
            holder,
            row(self.centre, stretch=True),
        ):
            layout.addWidget(widget)
        self.focus = FocusPicker(document)
        self.question = row(text_label("Class", wrap=False), self.focus)
        self.add(self.kind, *self.pairs, self.question, self.slice)

    def applies(self) -> bool:
        return len(self.document.scene.features) > 2 or len(output_views(self.document.scene)) > 1

    def watched(self) -> object:
        scene = self.document.scene
        return (
            scene.plane,
            scene.features,
            scene.data_key,
            scene.views,
            scene.labels,
            scene.focus,
            scene.recipe.classifier,
        )

    def refresh(self) -> None:
        scene = self.document.scene
        frame, models = frames(scene)[0], {view.id: view.name for view in output_views(scene)}
        self.kind.set_options({kind: title for kind, title in KINDS.items() if kind != "odds" or len(models) > 1})
        self.question.setVisible(not frame.flat)
        self.slice.setVisible(frame.flat and len(scene.features) > 2)
        if frame.flat:
            self._show_slice(scene, frame)
            return
        self.kind.show_value("odds")
        self.focus.show_scene(scene)
        for plot, pair in enumerate(self.pairs):
            pair.setVisible(plot == 0)
        for picker, view_id in zip(self.axes[0], scene.plane.odds or ()):
            picker.set_options(models)
            picker.show_value(view_id)

    def _show_slice(self, scene: Scene, frame: Frame) -> None:
        plane = scene.plane
        names = dict(enumerate(feature.name for feature in scene.features))
        self.kind.show_value(plane.projection.kind if plane.projection else list(KINDS)[len(plane.axes) - 1])
        for plot, (pickers, pair) in enumerate(zip(self.axes, self.pairs)):
            pair.setVisible(not plane.projection and plot < len(plane.axes))
            for picker, feature in zip(pickers, plane.axes[plot % len(plane.axes)]):
                picker.set_options(names)
                picker.show_value(feature)
        everywhere = set() if plane.projection else set(plane.axes[0]) & set(plane.axes[-1])
        self.hidden = [feature for feature in names if feature not in everywhere]
        self.feature.setVisible(len(self.hidden) > SLIDERS)
        if len(self.hidden) > SLIDERS:
            self.feature.set_options({feature: names[feature] for feature in self.hidden})
            self.hidden = [self.feature.value()]
        for slot, (title, slider) in enumerate(zip(self.titles, self.sliders)):
            if self.rows.isRowVisible(slot) != (slot < len(self.hidden)):
                self.rows.setRowVisible(slot, slot < len(self.hidden))
            if slot < len(self.hidden):
                feature = self.hidden[slot]
                title.setText(names[feature][:24])
                slider.setAccessibleName(f"Slice at {names[feature]}")
                slider.low, slider.high = _span(scene, feature)
                slider.show_value(float(f"{frame.through[feature]:.12g}"))
        self.centre.setEnabled(plane.through is not None)

    def _pick_axis(self, plot: int, axis: int, feature: int) -> None:
        self.document.edit("Change the plane", partial(_with_axis, plot=plot, axis=axis, value=feature))

    def _slide(self, slot: int, value: float) -> None:
        point = frames(self.document.scene)[0].through.copy()
        point[self.hidden[slot]] = value
        self.document.edit("Move the slice", partial(with_through, point=point), self.sliders[slot].gesture)

    def _centre(self) -> None:
        self.document.edit("Move the slice", partial(with_through, point=None))
