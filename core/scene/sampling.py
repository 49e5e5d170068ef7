"""From a scene to data.

A blob's standard-normal draws depend on its seed alone. So a drag moves its samples without reshuffling
them, and a larger count only appends. They come from `RandomState`, whose stream NumPy has frozen.
"""

from collections.abc import Sequence
from threading import Lock, local

import numpy as np
from cachetools import LRUCache, cached

from ..base.arrays import Array
from ..base.blocks import Block
from ..base.errors import ClassifuseError
from ..models.data import Data
from .scene import Blob, Scene

TEST_SAMPLES = 9_000

_own = local()


def _size(array: Array) -> int:
    return int(array.nbytes) + 2_000


@cached(LRUCache(64 << 20, _size), lock=Lock())
def _draws(seed: int, stream: int, count: int, size: int) -> Array:
    if not hasattr(_own, "random"):
        _own.random = np.random.RandomState()  # one for each thread: making one costs ten times as much as seeding it
    _own.random.seed([seed, stream])
    return np.asarray(_own.random.standard_normal((count, size)))


@cached(LRUCache(64 << 20, lambda root: 16 * _size(root)), lock=Lock())
def covariance_root(covariance: Block) -> Array:
    """The Cholesky factor. It changes smoothly with the covariance, so the samples do too."""
    return np.linalg.cholesky(covariance.array)


def blob_samples(blob: Blob, count: int, stream: int = 0) -> Array:
    """The first `count` samples of a blob. Stream 0 is the scene's own; others are independent of it."""
    draws = _draws(blob.seed, stream, count, len(blob.centre))
    return np.asarray((covariance_root(blob.covariance) @ draws.T + np.array(blob.centre)[:, None]).T)


def blob_classes(scene: Scene) -> Array:
    """(blobs, labels) class positions."""
    lookups = [{class_id: slot for slot, class_id in enumerate(label.ids)} for label in scene.labels]
    rows = [[lookup[class_id] for lookup, class_id in zip(lookups, blob.classes)] for blob in scene.blobs]
    return np.array(rows, np.intp).reshape(-1, len(lookups))


def point_classes(scene: Scene, ids: Array) -> Array:
    return np.stack([label.positions(column) for label, column in zip(scene.labels, ids.T)], axis=1)


def draw(scene: Scene, counts: Sequence[int], stream: int = 0) -> Data:
    """So many samples of each blob."""
    parts = [blob_samples(blob, count, stream) for blob, count in zip(scene.blobs, counts)]
    x = np.concatenate([np.empty((0, len(scene.features))), *parts], out=np.empty((sum(counts), len(scene.features))))
    return Data(x, np.repeat(blob_classes(scene), counts, axis=0), scene.sizes)


def test_counts(scene: Scene, total: int = TEST_SAMPLES) -> list[int]:
    scale = min(total, 4_000_000 // len(scene.features)) / scene.n_samples
    return [blob.count and max(1, round(blob.count * scale)) for blob in scene.blobs]


def fresh_test(scene: Scene, stream: int = 1, total: int = TEST_SAMPLES) -> Data:
    """New samples of a designed scene, in the blobs' proportions."""
    return draw(scene, test_counts(scene, total), stream)


def samples(scene: Scene) -> Data:
    """Every sample: the blobs' in order, then the points, held-out ones included."""
    data = draw(scene, [blob.count for blob in scene.blobs])
    if (points := scene.points) is None:
        return data
    x = np.vstack([data.x, points.x.array]) if len(data) else points.x.array
    y = np.vstack([data.y, point_classes(scene, points.classes.array)])
    groups = np.concatenate([-1 - np.arange(len(data)), points.groups.array]) if points.groups else None
    return Data(x, y, scene.sizes, groups=groups)


def held_out_mask(scene: Scene) -> Array | None:
    """Which of `samples` are test rows, if any are."""
    if scene.points is None or scene.points.held_out is None or not scene.points.held_out.largest:
        return None
    return np.pad(scene.points.held_out.array > 0, (scene.n_samples - scene.n_points, 0))


def _slots(data: Data) -> int:
    """The last two small sets of samples are kept, but only one large set."""
    return 2 if data.x.nbytes > 16 << 20 else 1


@cached(LRUCache(2, _slots), key=lambda scene: scene.data_key, lock=Lock())
def training(scene: Scene) -> Data:
    """The rows that the scene's method is fitted to."""
    data, test = samples(scene), held_out_mask(scene)
    if test is not None:
        data = data.take(~test)
    if not len(data):
        raise ClassifuseError("There are no samples yet. Drag a class onto the plot, or paint with the brush.")
    if len(data.cells[0]) < 2:
        raise ClassifuseError("Only one class has samples. Drag another class onto the plot.")
    return data


def truth(scene: Scene) -> Data:
    """The true blobs, as data that a Gaussian classifier can fit."""
    if not scene.designed:
        raise ClassifuseError("The true distribution is known only when every sample comes from a blob.")
    counts = np.array([blob.count for blob in scene.blobs], float)
    centres = np.array([blob.centre for blob in scene.blobs])
    covariances = np.stack([blob.covariance.array for blob in scene.blobs])
    return Data(centres, blob_classes(scene), scene.sizes, counts, covariances, true_parameters=True).take(counts > 0)
