"""The planes that a scene shows."""

from functools import partial
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from msgspec.structs import replace

from ..base.arrays import Array
from .frame import Frame
from .markers import markers_key, markers_of
from .odds import OddsFrame, odds_frame
from .outliers import without_outliers
from .projections import axis_titles
from .sampling import samples
from .scene import Projection, Scene
from .surface import Surface, cells_for


def mean_point(scene: Scene) -> Array:
    total = np.zeros(len(scene.features))
    if scene.blobs:
        total += np.array([blob.count for blob in scene.blobs]) @ np.array([blob.centre for blob in scene.blobs])
    if scene.points:
        total += scene.n_points * scene.points.x.column_means
    return total / max(scene.n_samples, 1)


@cached(LRUCache(32), key=lambda scene, frame: (markers_key(scene), frame.key, frame.label), lock=Lock())
def _surface(scene: Scene, frame: Frame) -> Surface:
    markers = markers_of(scene)
    x, y = markers.x, markers.y
    places = without_outliers(markers.places(frame), y[:, frame.label or 0])
    kept = frame.shows(y) & ~np.isnan(places).any(axis=1)
    if not kept.any():  # there is nothing to run through, so it lies flat
        return Surface(
            frame.project(frame.through), frame.through, np.zeros((1, 3)), np.pad(frame.basis.T, ((0, 0), (0, 1)))
        )
    if not kept.all():
        x, y, places = x[kept], y[kept], places[kept]
    surface = Surface.fitted(places, x, cells_for(y, scene.sizes, frame.label or 0, x[:, scene.categories]))
    for axis, feature in enumerate(frame.axes or ()):  # a feature that is shown needs no guess
        surface.mean[feature], surface.matrix[feature] = surface.middle[axis], np.eye(surface.matrix.shape[1])[axis]
    return surface


def parted_classes(scene: Scene) -> list[tuple[int, ...]]:
    """For each label's plane, the ids of the classes that were picked for it and still exist."""
    pairs = zip(scene.labels, scene.plane.by_label)
    return [tuple(class_id for class_id in plane.classes if class_id in label.ids) for label, plane in pairs]


def frames(scene: Scene) -> list[Frame]:
    """One for each label, or for each linked plot, or else just one."""
    if odds := odds_frame(scene):
        return [odds]
    plane, size = scene.plane, len(scene.features)
    through = np.zeros(2)
    if size != 2:
        through = mean_point(scene) if plane.through is None else np.array(plane.through)
    fit_surface = partial(_surface, scene) if plane.surface and size > 2 else None

    def mixed(projection: Projection, label: int | None = None, class_ids: tuple[int, ...] = ()) -> Frame:
        parted = tuple(map(scene.labels[label or 0].ids.index, class_ids))
        return Frame(
            projection.directions.array,
            projection.basis.array,
            np.array(projection.centre),
            through,
            axis_titles(projection, scene.features, scene.views),
            None,
            held_out=projection.held_out.array.reshape(-1, 2, size) if projection.held_out else None,
            label=label,
            parted=parted if len(parted) > 1 else (),
            fit_surface=fit_surface,
        )

    def chosen(across: int, up: int) -> Frame:
        picker = np.zeros((2, size))
        picker[0, across] = picker[1, up] = 1
        titles = (scene.features[across].name, scene.features[up].name)
        return Frame(picker, picker, np.zeros(size), through, titles, (across, up), fit_surface=fit_surface)

    if plane.by_label:
        return [mixed(own, label, ids) for label, (own, ids) in enumerate(zip(plane.by_label, parted_classes(scene)))]
    return [mixed(plane.projection)] if plane.projection else [chosen(*pair) for pair in plane.axes]


def plane_of(scene: Scene, label: int) -> int:
    """The position in `frames(scene)` of the first plane on which a label is drawn."""
    return label if scene.plane.by_label and not odds_frame(scene) else 0


def sample_places(scene: Scene, frame: Frame) -> Array:
    """(n, 2) where each of the scene's samples is drawn."""
    folds = None
    if scene.points:
        folds = np.pad(scene.points.folds_of(slice(None)), (scene.n_samples - scene.n_points, 0))
    return frame.project(samples(scene).x, folds)


def slice_note(scene: Scene, frame: Frame) -> str:
    """Says in words what the plot takes for granted, unless that is simply the surface through the data."""
    size = len(scene.features)
    if isinstance(frame, OddsFrame):
        return frame.note(scene.labels[0].names)
    if size == 2 or not frame.flat:
        return ""
    hidden = [index for index in range(size) if frame.axes and index not in frame.axes]
    if 0 < len(hidden) <= 3:
        return "Slice at " + ", ".join(f"{scene.features[i].name} = {frame.through[i]:.4g}" for i in hidden)
    return f"Slice of {size} features, through " + ("their mean" if scene.plane.through is None else "a chosen point")


def with_through(scene: Scene, point: Array | None) -> Scene:
    """A flat slice through this point, or through the mean."""
    through = None if point is None else tuple(point.tolist())
    return replace(scene, plane=replace(scene.plane, through=through, surface=False))
