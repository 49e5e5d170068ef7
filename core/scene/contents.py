"""Edits to what a scene holds: its blobs and points. Each returns a new scene."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block, IntBlock
from ..base.limits import CELLS
from ..models.classifiers.moments import moments
from ..models.classifiers.shrinkage import FLOOR
from ..models.imputation import impute
from .frame import Frame
from .sampling import training
from .scene import Blob, Points, Scene

NEW_BLOB_SAMPLES = 100


@dataclass(frozen=True)
class Selection:
    blobs: frozenset[int] = frozenset()  # ids
    points: IntBlock = IntBlock([])  # row positions  # noqa: RUF009 (it is immutable)

    def __len__(self) -> int:
        return len(self.blobs) + len(self.points.array)

    def __or__(self, other: Selection) -> Selection:
        return Selection(self.blobs | other.blobs, IntBlock(np.union1d(self.points.array, other.points.array)))

    def __sub__(self, other: Selection) -> Selection:
        return Selection(self.blobs - other.blobs, IntBlock(np.setdiff1d(self.points.array, other.points.array)))

    def describe(self, scene: Scene) -> str:
        """Such as "blob B" or "12 points"."""
        if len(self) == 1:
            return f"blob {scene.cell_name(scene.blob(min(self.blobs)).classes)}" if self.blobs else "a point"
        if not self.blobs:
            return f"{len(self):,} points"
        return f"{len(self):,} blobs and points" if len(self.points.array) else f"{len(self):,} blobs"


def everything(scene: Scene) -> Selection:
    return Selection(frozenset(blob.id for blob in scene.blobs), IntBlock(np.arange(scene.n_points)))


def class_members(scene: Scene, label: int, class_id: int) -> Selection:
    """With two labels, a whole row or column of the class grid."""
    rows = np.flatnonzero(scene.points.classes.array[:, label] == class_id) if scene.points else np.empty(0)
    return Selection(frozenset(blob.id for blob in scene.blobs if blob.classes[label] == class_id), IntBlock(rows))


def _next_seed(*ingredients: int) -> int:
    return zlib.crc32(repr(ingredients).encode())


def _map_blobs(scene: Scene, ids: Iterable[int], change: Callable[[Blob], Blob]) -> Scene:
    chosen = set(ids)
    return replace(scene, blobs=tuple(change(blob) if blob.id in chosen else blob for blob in scene.blobs))


def change_blobs(scene: Scene, ids: Iterable[int], **changes: Any) -> Scene:
    return _map_blobs(scene, ids, lambda blob: replace(blob, **changes))


def add_blobs(scene: Scene, blobs: Iterable[Blob], aside: bool = False) -> Scene:
    """Add blobs, each with a new id and seed. `aside` moves them by their spread, to show copies."""
    result = list(scene.blobs)
    for blob_id, blob in enumerate(blobs, max((blob.id for blob in result), default=-1) + 1):
        centre = np.array(blob.centre)
        if aside:
            centre += np.sqrt(blob.covariance.array.diagonal())
        seed = _next_seed(blob_id, result[-1].seed if result else blob.seed)
        result.append(replace(blob, id=blob_id, seed=seed, centre=tuple(centre.tolist())))
    return replace(scene, blobs=tuple(result))


def place_blob(scene: Scene, classes: tuple[int, ...], frame: Frame, place: Array, spreads: Array) -> Scene:
    """A new blob at a place in the plot. It is like the last one, or else has these two spreads."""
    centre = tuple((frame.point_at(place) + frame.shift(np.zeros(2))).tolist())  # log-odds refuse any shift
    if scene.blobs:
        last = scene.blobs[-1]
        covariance = Block(np.diag(last.covariance.array.diagonal()))
        return add_blobs(scene, [Blob(0, classes, centre, covariance, last.count or NEW_BLOB_SAMPLES, 0)])
    variances = np.full(len(centre), float(np.mean(spreads**2)))
    if scene.points:
        seen = np.nan_to_num(scene.points.x.array - scene.points.x.column_means).var(axis=0) / 9
        variances = np.where(seen > 0, seen, variances)
    blob = Blob(0, classes, centre, Block(np.diag(variances)), NEW_BLOB_SAMPLES, 0)
    return add_blobs(scene, [_reshaped(blob, frame, np.diag(spreads**2))])


def ellipse_of(covariance: Array, tilt_near: float = 0.0) -> tuple[float, float, float]:
    """The two spreads and the tilt (radians, within an eighth of a turn of `tilt_near`) of a 2 × 2 matrix."""
    (a, b), (_, c) = covariance.tolist()
    if abs(b) + abs(a - c) <= 1e-12 * (a + c):
        return a**0.5, c**0.5, tilt_near
    tilt = 0.5 * float(np.arctan2(2 * b, a - c))
    turns = round((tilt_near - tilt) / (np.pi / 2))
    large = (a + c) / 2 + float(np.hypot((a - c) / 2, b))
    spreads = large**0.5, (max(a * c - b * b, 0) / large) ** 0.5
    return spreads[turns % 2], spreads[1 - turns % 2], tilt + turns * np.pi / 2


def covariance_of(first: float, second: float, tilt: float) -> Array:
    axes = np.array([[np.cos(tilt), -np.sin(tilt)], [np.sin(tilt), np.cos(tilt)]]) * [first, second]
    return np.asarray(axes @ axes.T)


def _reshaped(blob: Blob, frame: Frame, covariance: Array) -> Blob:
    # Stretching the plane, and not overwriting a block, keeps the whole matrix positive definite.
    stretch = np.linalg.cholesky(covariance) @ np.linalg.inv(np.linalg.cholesky(frame.covariance(blob)))
    change = np.eye(len(blob.centre)) - frame.basis.T @ frame.directions + frame.basis.T @ stretch @ frame.directions
    full = change @ blob.covariance.array @ change.T
    return replace(blob, covariance=Block((full + full.T) / 2))


def reshape_blobs(scene: Scene, ids: Iterable[int], frame: Frame, covariance: Array) -> Scene:
    """Give blobs this 2 × 2 covariance in the plot's plane."""
    covariance = covariance + 1e-12 * np.diag(covariance.diagonal())
    return _map_blobs(scene, ids, lambda blob: _reshaped(blob, frame, covariance))


def redraw(scene: Scene) -> Scene:
    return replace(scene, blobs=tuple(replace(blob, seed=_next_seed(blob.seed, blob.id)) for blob in scene.blobs))


def move(scene: Scene, selection: Selection, frame: Frame, step: Array) -> Scene:
    """Move blobs and points by a step in the plot. Each fold of the points is drawn by directions of its own."""
    shift, points, rows = frame.shift(step), scene.points, selection.points.array
    scene = _map_blobs(scene, selection.blobs, lambda b: replace(b, centre=tuple((b.centre + shift).tolist())))
    if points is None or not len(rows):
        return scene
    folds = points.folds_of(slice(None))
    shifts = np.array([frame.shift(step, fold) for fold in range(folds.max() + 1)])
    x = points.x.changing(rows, lambda values, positions: values + shifts[folds[positions]])
    return replace(scene, points=replace(points, x=x))


def relabel(scene: Scene, selection: Selection, label: int, class_id: int) -> Scene:
    def change(blob: Blob) -> Blob:
        return replace(blob, classes=(*blob.classes[:label], class_id, *blob.classes[label + 1 :]))

    if scene.points and len(selection.points.array):
        is_label = np.arange(len(scene.labels)) == label
        classes = scene.points.classes.changing(
            selection.points.array, lambda rows, _: np.where(is_label, class_id, rows)
        )
        scene = replace(scene, points=replace(scene.points, classes=classes))
    return _map_blobs(scene, selection.blobs, change)


def keep_points(scene: Scene, keep: Array) -> Scene:
    if (points := scene.points) is None or keep.all():
        return scene
    if not keep.any():
        return replace(scene, points=None)
    kept = replace(
        points,
        x=points.x.keeping(keep),
        classes=points.classes.keeping(keep),
        groups=points.groups and points.groups.keeping(keep),
        held_out=points.held_out and points.held_out.keeping(keep),
        ids=points.ids and points.ids.keeping(keep),
        folds=points.folds and points.folds.keeping(keep),
    )
    return replace(scene, points=kept)


def delete(scene: Scene, selection: Selection) -> Scene:
    keep = np.ones(scene.n_points, bool)
    keep[selection.points.array] = False
    return replace(keep_points(scene, keep), blobs=tuple(b for b in scene.blobs if b.id not in selection.blobs))


def add_points(scene: Scene, x: Array, classes: tuple[int, ...]) -> Scene:
    """New training points, each a group of its own."""
    ids = np.tile(classes, (len(x), 1))
    if (old := scene.points) is None:
        return replace(scene, points=Points(Block(x), IntBlock(ids)))
    points = replace(
        old,
        x=old.x.extended(x),
        classes=old.classes.extended(ids),
        groups=old.groups and old.groups.extended(old.groups.largest + 1 + np.arange(len(x))),
        held_out=old.held_out and old.held_out.extended(np.zeros(len(x))),
        folds=old.folds and old.folds.extended(np.zeros(len(x))),
        ids=old.ids and old.ids.extended(np.zeros((len(x), old.ids.shape[1]))),
    )
    return replace(scene, points=points)


def fit_blobs(scene: Scene) -> Scene:
    """Replace the samples by one Gaussian for each cell, so that real data becomes a design."""
    data = impute(training(scene))[0]
    CELLS.check(len(data.cells[0]) * len(scene.features) ** 2, "the blobs' covariances")
    found = moments(data.by_cell(), "per class")
    scale = found.inverse_scale()
    variances = np.where(scale > 0, scale, 1) ** -2.0
    blobs = []
    for cell, count, mean, covariance in zip(data.cells[0], found.counts, found.means, found.covariances):
        if count <= len(mean):  # too few rows to span the features: lean on the other cells
            covariance = (count * covariance + found.pooled + np.diag(variances)) / (count + 2)
        covariance = (covariance + covariance.T) / 2 + FLOOR * np.diag(variances)
        classes = tuple(label.ids[slot] for label, slot in zip(scene.labels, cell))
        blobs.append(Blob(0, classes, tuple(mean.tolist()), Block(covariance), int(count), 0))
    return add_blobs(replace(scene, blobs=(), points=None), blobs)
