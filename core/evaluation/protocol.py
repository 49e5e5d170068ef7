"""How samples are split into training and test rows. Every method sees the same splits."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from threading import Lock
from typing import Literal

import numpy as np
from cachetools import LRUCache, cached

from ..base.arrays import Array
from ..base.cache import Scope
from ..base.errors import ClassifuseError
from ..base.params import Param
from ..fitting.cache import cache_for
from ..fitting.models import training_set
from ..models.data import Data
from ..models.folds import assign_folds
from ..models.training import TrainingSet
from ..scene.sampling import (
    TEST_SAMPLES,
    draw,
    fresh_test,
    held_out_mask,
    samples,
    test_counts,
    training,
)
from ..scene.scene import Scene

PARAMS = (
    Param("folds", "Folds", 5, "For tables: each row is tested once in each repeat.", 2, 100),
    Param("repeats", "Repeats", 0, "Fresh draws, or reshuffles of the folds.", 0, 10_000, zero="Automatic"),
    Param("seed", "Seed", 0, "Another number gives other draws or folds.", 0, 20_000),
)
STREAMS = 100_000  # of random numbers, set aside for each seed


@dataclass(frozen=True)
class Split:
    training: TrainingSet
    test: Data
    test_cache: Scope  # stands for the test rows, and keeps what is predicted for them
    rows: Array | None  # the test rows' positions among the scene's samples; None for fresh ones


@dataclass(frozen=True)
class Protocol:
    kind: Literal["draws", "folds", "held-out"]
    folds: int  # 1 unless the kind is "folds"
    repeats: int
    seed: int
    group: str | None  # the name of what stays whole
    n_rows: int
    n_test: int  # in each split, roughly

    @property
    def n_splits(self) -> int:
        return self.folds * self.repeats

    def stream(self, repeat: int) -> int:
        """The random stream of a draw's training samples. The next one is for its test samples."""
        return 2 * (STREAMS * self.seed + repeat)

    def describe(self) -> str:
        if self.kind == "draws":
            times = f", in each of {self.repeats} draws" if self.repeats > 1 else ""
            return f"Trained on {self.n_rows:,} samples and tested on {self.n_test:,} fresh ones{times}"
        if self.kind == "held-out":
            return f"Trained on {self.n_rows - self.n_test:,} rows and tested on {self.n_test:,} held-out rows"
        times = f", repeated {self.repeats} times" if self.repeats > 1 else ""
        whole = f", each {self.group} kept whole" if self.group else ""
        return f"Stratified {self.folds}-fold cross-validation of {self.n_rows:,} rows{whole}{times}"


def plan(scene: Scene, folds: int = 5, repeats: int = 0, seed: int = 0) -> Protocol:
    """Fresh draws for a designed scene, its held-out rows if it has any, and otherwise folds.

    Parameters
    ----------
    scene : Scene
        As from `load_scene`.
    folds : int, default=5
        For cross-validation.
    repeats : int, default=0
        Fresh draws, or reshuffles of the folds. With 0, larger jobs get fewer.
    seed : int, default=0
        Another number gives other draws or folds.

    Returns
    -------
    Protocol
        To pass to `rank` or `sweep`.
    """
    for param, value in zip(PARAMS, (folds, repeats, seed)):
        param.checked(value)
    training(scene)  # refuses a scene without two classes to tell apart
    rows = scene.n_samples
    cells = rows * len(scene.features)
    if scene.designed:
        repeats = repeats or (20 if cells <= 500_000 else 5)
        return Protocol("draws", 1, repeats, seed, None, rows, sum(test_counts(scene)))
    if (test := held_out_mask(scene)) is not None:
        return Protocol("held-out", 1, 1, seed, _group_name(scene), rows, int(test.sum()))
    return cross_validation(scene, folds, repeats or (5 if cells <= 200_000 else 2 if cells <= 2_000_000 else 1), seed)


def _group_name(scene: Scene) -> str | None:
    return (scene.points.group_name or "group") if scene.points and scene.points.groups else None


def cross_validation(scene: Scene, folds: int = 5, repeats: int = 1, seed: int = 0) -> Protocol:
    """Folds of the samples, for a scene without held-out rows."""
    groups, rows = training(scene).groups, scene.n_samples
    folds = min(folds, rows if groups is None else len(np.unique(groups)))
    if folds < 2:
        raise ClassifuseError(f"Cross-validation needs at least two different values of “{_group_name(scene)}”.")
    return Protocol("folds", folds, repeats, seed, _group_name(scene), rows, rows // folds)


def _folds_key(data: Data, protocol: Protocol, repeat: int) -> Hashable:
    """The features play no part, so a drag keeps its folds. Balancing groups again would hold up several frames."""
    return replace(data, x=data.x[:, :0]).digest, protocol, repeat


@cached(LRUCache(2), key=_folds_key, lock=Lock())
def _folds(data: Data, protocol: Protocol, repeat: int) -> Array:
    return assign_folds(data, protocol.folds, np.random.RandomState([protocol.seed, repeat])).astype(np.uint8)


def make_split(scene: Scene, protocol: Protocol, index: int, n_test: int = TEST_SAMPLES) -> Split:
    """Split number `index`, which depends on nothing else. The first draw trains on the samples on screen."""
    repeat, fold = divmod(index, protocol.folds)
    cache = cache_for(scene)
    if protocol.kind == "draws":
        stream = protocol.stream(repeat)
        if stream == 0:
            train = training_set(scene)
        else:
            train = TrainingSet(draw(scene, [blob.count for blob in scene.blobs], stream), cache.within("draw", stream))
        return Split(train, fresh_test(scene, stream + 1, n_test), train.cache.within("test", n_test), None)
    data, test = samples(scene), held_out_mask(scene)
    if test is None:
        cache = cache.within("folds", protocol.folds, protocol.seed, repeat)
        test = cache.get("assignment", lambda: _folds(data, protocol, repeat)) == fold
        train = TrainingSet(data.take(~test), cache.within(fold))
    else:
        train = training_set(scene)
    return Split(train, data.take(test), train.cache.within("test"), np.flatnonzero(test))
