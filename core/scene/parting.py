"""A plane for each label that parts its classes, and the same plane fitted without each fold of the rows.

Any plane that is fitted to the labels parts the rows that it saw, even if they are noise. So each row is drawn by
the fit that did not see it.
"""

import dataclasses
import math
from collections.abc import Sequence
from contextlib import suppress
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.blocks import Block, IntBlock
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..models.data import Data
from ..models.folds import assign_folds
from ..models.imputation import impute
from ..models.overlap import WhitenedCells, least_overlap
from .odds import output_views, with_odds_plane
from .outliers import winsorised
from .plane import parted_classes
from .projections import projection_onto, telling_axes
from .sampling import draw, held_out_mask, training
from .scene import Plane, Projection, Scene
from .surface import cells_for
from .validation import validated

FOLDS = 5
MOST_ROWS = 20_000
WIDEST_COVARIANCE = 1_500  # with more features, so few rows are taken that the covariance is never formed
BLOB_SAMPLES = 3_000
BLOB_STREAM = 3


class _Rows:
    """The rows that the planes are fitted to. Blobs give samples of their own, which are not those that get drawn."""

    def __init__(self, scene: Scene) -> None:
        data, size = training(scene), len(scene.features)
        n_drawn = scene.n_samples - scene.n_points
        self.point_rows = np.arange(scene.n_points)
        if (test := held_out_mask(scene)) is not None:
            self.point_rows = np.flatnonzero(~test[n_drawn:])
        most = MOST_ROWS if size <= WIDEST_COVARIANCE else min(WIDEST_COVARIANCE, int(0.45 * size))
        points = data.take(np.arange(n_drawn, len(data)))
        self.fold = np.zeros(0, int)
        if len(points):
            chosen = points.sample_rows(most)
            points, self.point_rows = points.take(chosen), self.point_rows[chosen]
            self.fold = 1 + _folds(points)
        total = min(most, BLOB_SAMPLES if scene.designed else n_drawn)
        counts = [math.ceil(blob.count * total / max(n_drawn, 1)) for blob in scene.blobs]
        drawn = draw(scene, counts, BLOB_STREAM)
        data = impute(Data(np.vstack([points.x, drawn.x]), np.vstack([points.y, drawn.y]), scene.sizes))[0]
        self.data = dataclasses.replace(data, x=winsorised(data.x))
        self.centre, self.fold = self.data.x.mean(axis=0), np.pad(self.fold, (0, len(drawn)))
        self.offsets = self.data.x - self.centre
        self._fits: dict[bytes, list[WhitenedCells]] = {}

    def fits(self, cell: Array) -> list[WhitenedCells]:
        """To all the rows, and then without each fold. The labels share them if they have the same cells."""
        if cell.tobytes() not in self._fits:
            data, fits = self.data.relabelled(cell, cell.max() + 1), []
            for fold in range(self.fold.max() + 1):
                checkpoint("Finding the plane", fold / (FOLDS + 1))
                kept = self.fold != fold
                fits.append(WhitenedCells.of(data.take(kept) if fold and kept.any() else data))
            self._fits[cell.tobytes()] = fits
        return self._fits[cell.tobytes()]

    def places(self, directions: Array) -> Array:
        """(n, axes) from (1 + folds, axes, d): each row by the directions that were fitted without it."""
        by_every_fit = np.tensordot(self.offsets, directions, (1, 2))
        return np.asarray(by_every_fit[np.arange(len(self.fold)), self.fold])


def _folds(data: Data) -> Array:
    """Those of the first round of scores. Groups stay whole, unless there are too few to fill the folds."""
    if data.groups is not None and len(np.unique(data.groups)) < FOLDS:
        data = dataclasses.replace(data, groups=None)
    return assign_folds(data, FOLDS, np.random.RandomState([0, 0]))


@cached(LRUCache(1), key=lambda scene: scene.data_key, lock=Lock())
def _rows_of(scene: Scene) -> _Rows:
    return _Rows(scene)


def _with_second_axis(rows: _Rows, first: Array) -> Array:
    """For means on one line: the principal component of what the (1 + folds, 1, d) first axis leaves unexplained."""
    across = rows.places(first)[:, 0]
    slopes = across @ rows.offsets / max(across @ across, 1e-300)
    spreads = rows.offsets.std(axis=0)
    scale = 1 / np.where(spreads > 0, spreads, np.inf)
    rest = (rows.offsets - np.outer(across, slopes)) * scale
    component = np.random.RandomState(0).standard_normal(len(scale))
    for _ in range(50):
        component = rest.T @ (rest @ component)
        component /= np.linalg.norm(component) + 1e-300
    direction = component * scale / max((rest @ component).std(), 1e-9)
    return np.concatenate([first, direction - (slopes @ direction) * first], axis=1)


def _plane(scene: Scene, label: int, class_ids: tuple[int, ...], before: Projection | None) -> Projection:
    rows, own = _rows_of(scene), scene.labels[label]
    cell = cells_for(rows.data.y, scene.sizes, label, rows.data.x[:, scene.categories])
    owners = np.zeros(cell.max() + 1, int)
    owners[cell] = rows.data.y[:, label]
    picked = np.isin(owners, [own.ids.index(class_id) for class_id in class_ids])
    cells = np.flatnonzero(picked) if len(class_ids) > 1 else np.arange(len(owners))
    sides = picked if len(class_ids) == 1 else owners  # one class is parted from all the others
    if len(np.unique(sides[cells])) < 2:
        if class_ids:
            raise ClassifuseError("A plane can only part classes that have samples.")
        cell = rows.data.cells[1]  # every sample has the same class, so the other labels' are parted
        cells = sides = np.arange(cell.max() + 1)
    directions = least_overlap(rows.fits(cell), cells, sides[cells])
    if directions.shape[1] == 1:
        directions = _with_second_axis(rows, directions)
    places = rows.offsets @ directions[0].T
    # The signs follow the earlier plane, so that the plot turns and does not flip; or else the skew.
    guide = rows.offsets @ before.directions.array.T if before else places**2
    directions *= np.where((places * guide).sum(axis=0) < 0, -1, 1)[:, None]
    held_out = Block(directions[1:].reshape(-1, len(rows.centre))) if len(directions) > 1 else None
    return projection_onto("classes", rows.centre, directions[0], rows.offsets, held_out, class_ids)


def _with_planes(scene: Scene, planes: Sequence[Projection], surface: bool) -> Scene:
    rows, points = _rows_of(scene), scene.points
    if points:
        folds = np.zeros(scene.n_points, int)
        folds[rows.point_rows] = rows.fold[: len(rows.point_rows)]
        points = replace(points, folds=IntBlock(folds))
    plane = Plane(scene.plane.axes[:1], through=scene.plane.through, by_label=tuple(planes), surface=surface)
    return replace(scene, points=points, plane=plane)


def with_label_planes(scene: Scene) -> Scene:
    """A plane for each label, on the surface through the data. They then hold still while the scene is edited."""
    return _with_planes(scene, [_plane(scene, label, (), None) for label in range(len(scene.labels))], surface=True)


def with_classes_parted(scene: Scene, label: int, class_ids: Sequence[int]) -> Scene:
    """Turn a label's plane to part just these classes; or one from the rest; or, with none, all of them."""
    picks = parted_classes(scene)
    picks[label] = tuple(sorted(class_ids))
    # The folds are dealt afresh, so the other labels' planes are fitted again too.
    planes = [_plane(scene, index, picks[index], before) for index, before in enumerate(scene.plane.by_label)]
    return _with_planes(scene, planes, scene.plane.surface)


def with_first_picture(scene: Scene) -> Scene:
    """The planes that a table is first shown on. Rows that span no plane keep two of their features."""
    with suppress(ClassifuseError):
        if len(output_views(scene)) > 1:
            return with_odds_plane(scene)
        if len(scene.features) > 2:
            scene = replace(scene, plane=Plane((telling_axes(scene),), surface=True))
            return validated(with_label_planes(scene))
    return scene
