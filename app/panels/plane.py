"""The Plane section: which features the plots show, and where the slice passes through the rest."""

from collections.abc import Callable
from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.base.errors import ClassifuseError
from ...core.display.tracks import Track
from ...core.scene.frame import Frame
from ...core.scene.odds import odds_frame, output_views, with_odds_plane
from ...core.scene.parting import with_classes_parted, with_label_planes
from ...core.scene.plane import frames, parted_classes, with_through
from ...core.scene.projections import with_principal_plane
from ...core.scene.recipe import Focus
from ...core.scene.scene import Plane, Scene
from ...core.scene.structure import put
from ..dialogs.prompts import wait_for
from ..document import Document
from ..fields import Picker, Slider, TickList, form_layout, link, named, row, text_label
from ..play_button import PlayButton
from ..theme import Theme
from .focus import FocusPicker, class_options
from .section import Section

KINDS = {
    "classes": "A plane for each label",
    "features": "Two features",
    "linked": "Two linked plots",
    "principal": "Principal plane",
    "discriminant": "Discriminant plane",  # only for a scene that was saved with it
    "odds": "Two models' log-odds",
}
HIDDEN_FEATURES = {True: "A surface through the data", False: "A flat slice"}
SLIDERS = 4  # with more hidden features, a list picks the one to move


def _kind_of(scene: Scene) -> str:
    plane = scene.plane
    if odds_frame(scene):
        return "odds"
    if plane.by_label:
        return "classes"
    return plane.projection.kind if plane.projection else ("features", "linked")[len(plane.axes) - 1]


def _with_kind(scene: Scene, kind: str) -> Scene:
    fitted = {"odds": with_odds_plane, "classes": with_label_planes, "principal": with_principal_plane}
    if kind in fitted:
        return fitted[kind](scene)
    if kind == _kind_of(scene):
        return scene
    plane, first = scene.plane, scene.plane.axes[0]
    rest = [feature for feature in range(len(scene.features)) if feature not in first] + list(first)
    axes = (first, (rest[0], rest[1])) if kind == "linked" else (first,)
    return replace(scene, plane=Plane(axes, through=plane.through, surface=plane.surface))


def _with_surface(scene: Scene, surface: bool) -> Scene:
    return replace(scene, plane=replace(scene.plane, surface=surface))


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


def _with_slice(feature: int, scene: Scene, value: float) -> Scene:
    point = frames(scene)[0].through.copy()
    point[feature] = value
    return with_through(scene, point)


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
        self.kind.edited.connect(lambda kind: self._turn(partial(_with_kind, kind=kind)))
        tip = "Tick some classes, and the plane turns to part just those. With one, it parts that from the rest."
        self.classes = named(TickList(), "Classes to part", tip)
        self.classes.edited.connect(self._tick)
        self.classes_title = text_label("Tick classes to part just those:", "faint")
        tip = "At each place, the features that a sample drawn there would be expected to have; or the same everywhere"
        self.surface = named(Picker(HIDDEN_FEATURES), "Surface or slice", tip)
        self.surface.edited.connect(lambda on: document.edit("Change the plane", partial(_with_surface, surface=on)))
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
            PlayButton(slider, document, partial(self._slice_track, slot))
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
        self.add(self.kind, *self.pairs, self.question, self.classes_title, self.classes, self.surface, self.slice)

    def applies(self) -> bool:
        return len(self.document.scene.features) > 2 or len(output_views(self.document.scene)) > 1

    def watched(self) -> object:
        scene = self.document.scene
        return (
            scene.plane,
            scene.features,
            not scene.plane.surface and scene.data_key,
            scene.views,
            scene.labels,
            scene.focus,
            scene.recipe.classifier,
        )

    def refresh(self) -> None:
        scene = self.document.scene
        frame, models = frames(scene)[0], {view.id: view.name for view in output_views(scene)}
        kind, size = _kind_of(scene), len(scene.features)
        offered = {"odds": len(models) > 1, "discriminant": kind == "discriminant", "classes": size > 2}
        titles = KINDS if len(scene.labels) > 1 else KINDS | {"classes": "A plane that parts the classes"}
        self.kind.set_options({name: title for name, title in titles.items() if offered.get(name, True)})
        self.kind.show_value(kind)
        self.question.setVisible(kind == "odds")
        self.surface.setVisible(kind != "odds" and size > 2)
        self.surface.show_value(scene.plane.surface)
        self.slice.setVisible(frame.flat and size > 2)
        self._show_classes(scene if kind == "classes" else None)
        if kind != "odds":
            self._show_features(scene, frame)
            return
        self.focus.show_scene(scene)
        for plot, pair in enumerate(self.pairs):
            pair.setVisible(plot == 0)
        for picker, view_id in zip(self.axes[0], scene.plane.odds or ()):
            picker.set_options(models)
            picker.show_value(view_id)

    def _show_classes(self, scene: Scene | None) -> None:
        options, ticked = dict[Focus, str](), []
        if scene and (parted := parted_classes(scene)):
            options = {focus: name for focus, name in class_options(scene).items() if scene.sizes[focus.label] > 2}
            ticked = [focus for focus in options if focus.class_id in parted[focus.label]]
        self.classes.show_values(options, ticked, 5)
        for widget in (self.classes, self.classes_title):
            widget.setVisible(bool(options))

    def _turn(self, change: Callable[[Scene], Scene]) -> None:
        """Finding a plane for a large table takes a while."""
        scene = self.document.scene
        try:
            if turned := wait_for(self, "Finding the plane…", partial(change, scene)):
                self.document.edit("Change the plane", lambda _: turned)
        except ClassifuseError as error:
            self.document.refused.emit(str(error))
        self.reload()

    def _tick(self, changed: Focus, _: bool) -> None:
        class_ids = [focus.class_id for focus in self.classes.ticked() if focus.label == changed.label]
        self._turn(partial(with_classes_parted, label=changed.label, class_ids=class_ids))

    def _show_features(self, scene: Scene, frame: Frame) -> None:
        plane = scene.plane
        names = dict(enumerate(feature.name for feature in scene.features))
        for plot, (pickers, pair) in enumerate(zip(self.axes, self.pairs)):
            pair.setVisible(frame.axes is not None and plot < len(plane.axes))
            for picker, feature in zip(pickers, plane.axes[plot % len(plane.axes)]):
                picker.set_options(names)
                picker.show_value(feature)
        if not frame.flat:
            return
        everywhere = set(plane.axes[0]) & set(plane.axes[-1]) if frame.axes else set()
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
        change = partial(_with_slice, self.hidden[slot], value=value)
        self.document.edit("Move the slice", change, self.sliders[slot].gesture)

    def _slice_track(self, slot: int) -> Track:
        scene, feature = self.document.scene, self.hidden[slot]
        low, high = (float(f"{end:.4g}") for end in _span(scene, feature))
        return Track(f"Slice at {scene.features[feature].name}", (low, high), partial(_with_slice, feature))

    def _centre(self) -> None:
        self.document.edit("Move the slice", partial(with_through, point=None))
