"""The part of a plane that is in view at first."""

from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from ..base.arrays import Array, fair_sample
from .frame import Frame
from .markers import MARKERS, markers_key, markers_of
from .outliers import without_outliers
from .sampling import blob_classes, point_classes
from .scene import Scene

Extent = tuple[float, float, float, float]  # left, right, bottom, top

BLOB_REACH = 2.6  # in spreads


@cached(LRUCache(32), key=lambda scene, frame: (markers_key(scene), frame.key), lock=Lock())
def _corners_of_points(scene: Scene, frame: Frame) -> Array:
    assert scene.points
    markers = markers_of(scene)
    kept = (markers.rows >= 0) & frame.shows(markers.y)
    places, classes = markers.places(frame)[kept], markers.y[kept]
    if (test := scene.points.held_out) is not None:
        rows = np.flatnonzero(test.array)
        rows = rows[fair_sample(len(rows), MARKERS)]
        tested = point_classes(scene, scene.points.classes.array[rows])
        places = np.vstack([places, frame.project(scene.points.x.array[rows[frame.shows(tested)]])])
        classes = np.vstack([classes, tested[frame.shows(tested)]])
    if scene.points.imported:
        places = without_outliers(places, classes[:, frame.label or 0])
    return np.array([ends.reduce(places, initial=np.nan) for ends in (np.fmin, np.fmax)])


def data_extent(scene: Scene, frame: Frame) -> Extent:
    """The box around every blob and point, with a margin. A few far rows of a table are left outside."""
    corners = list(_corners_of_points(scene, frame)) if scene.points else []
    for blob, shown in zip(scene.blobs, frame.shows(blob_classes(scene))):
        if shown:
            reach = BLOB_REACH * np.sqrt(frame.covariance(blob).diagonal())
            centre = frame.project(np.array(blob.centre))
            corners += [centre - reach, centre + reach]
    if not corners:
        return (-4.0, 4.0, -4.0, 4.0)
    low, high = np.nan_to_num(np.fmin.reduce(corners)), np.nan_to_num(np.fmax.reduce(corners))
    margin = np.where(high > low, np.maximum(0.05 * (high - low), 1e-11 * abs(high)), np.maximum(0.1 * abs(high), 1))
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return (left, right, bottom, top)


def keeps_shape(scene: Scene, extent: Extent) -> bool:
    """Whether both axes should share one scale, so that a round blob looks round."""
    return not (scene.points and scene.points.imported) and 0.2 < shape_of(extent) < 5


def shape_of(extent: Extent) -> float:
    """Its width over its height."""
    return (extent[1] - extent[0]) / (extent[3] - extent[2])


def widened(extent: Extent, aspect: float) -> Extent:
    """The smallest box around `extent` whose width over height is `aspect`."""
    left, right, bottom, top = extent
    width = max(right - left, (top - bottom) * aspect)
    across, up = (width - (right - left)) / 2, (width / aspect - (top - bottom)) / 2
    return (left - across, right + across, bottom - up, top + up)


def default_extent(scene: Scene, frame: Frame, aspect: float) -> Extent:
    extent = data_extent(scene, frame)
    return widened(extent, aspect) if keeps_shape(scene, extent) else extent


def within(places: Array, extent: Extent) -> Array:
    """A mask of the (n, 2) places."""
    return np.asarray(((places >= extent[::2]) & (places <= extent[1::2])).all(axis=1))
