"""The plane being shown: from features to plot coordinates and back."""

from threading import Lock
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block
from ..base.errors import ClassifuseError
from ..models.classifiers.gaussian import discriminants
from ..models.classifiers.moments import moments
from ..models.imputation import impute
from .frame import Frame
from .odds import OddsFrame, odds_frame
from .sampling import training
from .scene import Plane, Projection, Scene

Extent = tuple[float, float, float, float]  # left, right, bottom, top


def mean_point(scene: Scene) -> Array:
    total = np.zeros(len(scene.features))
    if scene.blobs:
        total += np.array([blob.count for blob in scene.blobs]) @ np.array([blob.centre for blob in scene.blobs])
    if scene.points:
        total += scene.n_points * scene.points.x.column_means
    return total / max(scene.n_samples, 1)


def frames(scene: Scene) -> list[Frame]:
    if odds := odds_frame(scene):
        return [odds]
    plane, size = scene.plane, len(scene.features)
    through = np.zeros(2) if size == 2 else mean_point(scene) if plane.through is None else np.array(plane.through)
    if mixed := plane.projection:
        word = "Principal component" if mixed.kind == "principal" else "Discriminant"
        titles = (f"{word} 1", f"{word} 2")
        return [Frame(mixed.directions.array, mixed.basis.array, np.array(mixed.centre), through, titles, None)]
    result = []
    for across, up in plane.axes:
        picker = np.zeros((2, size))
        picker[0, across] = picker[1, up] = 1
        titles = (scene.features[across].name, scene.features[up].name)
        result.append(Frame(picker, picker, np.zeros(size), through, titles, (across, up)))
    return result


def slice_note(scene: Scene, frame: Frame) -> str:
    """Says in words that the plot is a slice, and where. Empty with two features."""
    size = len(scene.features)
    if isinstance(frame, OddsFrame):
        names, notes = scene.labels[0].names, []
        if len(names) > 2:
            notes.append(f"{names[frame.position]} against its nearest rival, {names[frame.rival]}")
        if len(scene.views) > 2:
            notes.append("The other views say what they usually do here")
        return ". ".join(notes)
    if size == 2:
        return ""
    hidden = [index for index in range(size) if frame.axes and index not in frame.axes]
    if 0 < len(hidden) <= 3:
        return "Slice at " + ", ".join(f"{scene.features[i].name} = {frame.through[i]:.4g}" for i in hidden)
    return f"Slice of {size} features, through " + ("their mean" if scene.plane.through is None else "a chosen point")


def with_projection(scene: Scene, kind: Literal["principal", "discriminant"]) -> Scene:
    """Show the principal plane of the standardised features, or Fisher's plane for the cells."""
    data = impute(training(scene))[0]
    centre = data.x.mean(axis=0)
    offsets = data.x - centre
    if kind == "discriminant":
        found = moments(data.by_cell(), "pooled")
        directions = discriminants(found, found.whitener())[:2]
    else:
        whole = moments(data.relabelled(np.zeros(len(data), int), 1), "pooled")
        scale = whole.inverse_scale()
        directions = whole.covariance.spectrum(scale)[1][:, :-3:-1].T * scale
    places = offsets @ directions.T
    signs = np.where((places**3).sum(axis=0) < 0, -1, 1)  # a sign that does not depend on the solver
    directions, places = directions * signs[:, None], places * signs
    basis, _, rank, _ = np.linalg.lstsq(places, offsets, rcond=1e-9)
    if rank < 2:
        raise ClassifuseError("The samples lie along one line, so they span no plane.")
    projection = Projection(kind, tuple(centre.tolist()), Block(directions), Block(basis))
    return replace(scene, plane=Plane(scene.plane.axes[:1], projection, scene.plane.through))


def with_telling_axes(scene: Scene) -> Scene:
    """Show the feature that best parts the first label's classes, and of the rest the last label's."""
    data, chosen = impute(training(scene))[0], list[int]()
    for label in (0, len(scene.labels) - 1):
        found = moments(data.label(label), "none")
        apart = found.shares @ ((found.means - found.shares @ found.means) * found.inverse_scale()) ** 2
        apart[[index for index, feature in enumerate(scene.features) if feature.level is not None]] = -1
        apart[chosen] = -2
        chosen.append(int(apart.argmax()))
    return replace(scene, plane=Plane(((min(chosen), max(chosen)),)))


def with_through(scene: Scene, point: Array | None) -> Scene:
    return replace(scene, plane=replace(scene.plane, through=None if point is None else tuple(point.tolist())))


@cached(LRUCache(2), key=lambda x, frame: (x.serial, frame.key), lock=Lock())
def _projected_ranges(x: Block, frame: Frame) -> Array:
    return Block(np.vstack([frame.project(piece.rows) for piece in x.pieces])).column_ranges


def data_extent(scene: Scene, frame: Frame) -> Extent:
    """The box around every blob and point, with a margin."""
    corners = []
    for blob in scene.blobs:
        reach = 2.9 * np.sqrt(frame.covariance(blob).diagonal())
        centre = frame.project(np.array(blob.centre))
        corners += [centre - reach, centre + reach]
    if scene.points and frame.axes:
        corners += list(frame.project(scene.points.x.column_ranges))
    elif scene.points:
        corners += list(_projected_ranges(scene.points.x, frame))
    if not corners:
        return (-4.0, 4.0, -4.0, 4.0)
    low, high = np.nan_to_num(np.fmin.reduce(corners)), np.nan_to_num(np.fmax.reduce(corners))
    margin = np.where(high > low, np.maximum(0.05 * (high - low), 1e-11 * abs(high)), np.maximum(0.1 * abs(high), 1))
    (left, bottom), (right, top) = (low - margin).tolist(), (high + margin).tolist()
    return (left, right, bottom, top)


def keeps_shape(scene: Scene, extent: Extent) -> bool:
    """Whether both axes should share one scale, so that a round blob looks round."""
    ratio = (extent[1] - extent[0]) / (extent[3] - extent[2])
    return not (scene.points and scene.points.imported) and 0.2 < ratio < 5


def widened(extent: Extent, aspect: float) -> Extent:
    """The smallest box around `extent` whose width over height is `aspect`."""
    left, right, bottom, top = extent
    width = max(right - left, (top - bottom) * aspect)
    across, up = (width - (right - left)) / 2, (width / aspect - (top - bottom)) / 2
    return (left - across, right + across, bottom - up, top + up)


def default_extent(scene: Scene, frame: Frame, aspect: float) -> Extent:
    extent = data_extent(scene, frame)
    return widened(extent, aspect) if keeps_shape(scene, extent) else extent
