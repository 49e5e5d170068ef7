"""The samples that get drawn."""

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np
from cachetools import LRUCache, cached

from ..base.arrays import Array, fair_sample
from ..models.fit import FittedModel
from .frame import Frame
from .sampling import blob_classes, blob_samples, point_classes
from .scene import Scene

MARKERS = 4_000  # over all the panels; past this a fair sample is drawn


@dataclass(frozen=True, eq=False)
class Markers:
    """Training samples: those of the blobs, and then points."""

    x: Array  # (n, d)
    y: Array  # (n, labels) class positions
    rows: Array  # (n,) among the scene's points, or −1 for a blob's sample
    folds: Array  # (n,) as in `Points.folds`
    total: int
    _places: dict[Hashable, Array] = field(default_factory=dict, init=False)
    _labels: WeakKeyDictionary[FittedModel, Array] = field(default_factory=WeakKeyDictionary, init=False)

    def places(self, frame: Frame) -> Array:
        """(n, 2)"""
        if frame.key not in self._places:
            self._places[frame.key] = frame.project(self.x, self.folds)
        return self._places[frame.key]

    def labels_by(self, model: FittedModel) -> Array:
        """(n, labels) what a model gives them, worked out once for all the planes and every zoom."""
        if model not in self._labels:
            self._labels[model] = model.predict(self.x).labels
        return self._labels[model]

    @property
    def note(self) -> str:
        return f"Showing {len(self.x):,} of {self.total:,} samples" if len(self.x) < self.total else ""


def markers_of(scene: Scene, n_panels: int = 1) -> Markers:
    limit = MARKERS if n_panels == 1 else max(600, MARKERS // n_panels)
    return _markers(scene, min(limit, scene.n_samples))


def markers_key(scene: Scene) -> Hashable:
    """Equal for scenes with the same markers."""
    return scene.data_key, scene.points and scene.points.folds and scene.points.folds.serial


@cached(LRUCache(2), key=lambda scene, limit: (markers_key(scene), limit), lock=Lock())
def _markers(scene: Scene, limit: int) -> Markers:
    points, rows, total = scene.points, None, scene.n_samples
    if points and points.held_out:
        rows = np.flatnonzero(points.held_out.array == 0)
        total -= scene.n_points - len(rows)
    share = min(1.0, limit / max(total, 1))
    counts = [math.ceil(blob.count * share) for blob in scene.blobs]
    x = np.concatenate([np.empty((0, len(scene.features))), *map(blob_samples, scene.blobs, counts)])
    y, chosen, folds = np.repeat(blob_classes(scene), counts, axis=0), np.empty(0, int), np.empty(0, int)
    if points:
        size = scene.n_points if rows is None else len(rows)
        chosen = fair_sample(size, math.ceil(size * share))
        chosen = chosen if rows is None else rows[chosen]
        own = points.x.array if len(chosen) == scene.n_points else points.x.array[chosen]
        x = np.vstack([x, own]) if len(x) else own
        y = np.vstack([y, point_classes(scene, points.classes.array[chosen])])
        folds = points.folds_of(chosen)
    of_blobs = np.zeros(sum(counts), int)
    return Markers(x, y, np.concatenate([of_blobs - 1, chosen]), np.concatenate([of_blobs, folds]), total)
