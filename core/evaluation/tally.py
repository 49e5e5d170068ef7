"""Counting what a fitted method gets right."""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..models.fit import Prediction
from ..models.model import pick
from ..models.threshold import doubtful
from .chances import Chances

LEAST_PROBABILITY = 1e-15  # log loss counts anything smaller as this, so that one zero is not infinite


def row_losses(log_proba: Array, truth: Array) -> Array:
    """(n,) from (n, classes)."""
    return np.asarray(-np.maximum(pick(log_proba.T, truth), np.log(LEAST_PROBABILITY)))


@dataclass(frozen=True)
class Tally:
    """Sums over test rows. Tallies add. Each measure is an array with one value for each label."""

    confusions: tuple[Array, ...]  # [true class, predicted class]
    losses: Array
    all_right: float
    kept: Array  # (2, n_labels): the rows that were not rejected, and how many of those were right
    areas: Array  # (2, n_labels): AUC × rows, and those rows. Zeros unless a study ranks by it

    @classmethod
    def of(cls, prediction: Prediction, truth: Array, reject: float = 0.0) -> Tally:
        """`truth` is (n, n_labels) class positions."""
        confusions, losses, kept = [], [], []
        for true, chosen, log_proba in zip(truth.T, prediction.labels.T, prediction.log_proba):
            size = log_proba.shape[1]
            confusions.append(np.bincount(true * size + chosen, minlength=size**2).reshape(size, size))
            losses.append(row_losses(log_proba, true).sum())
            hits = (true == chosen)[~doubtful(log_proba.T, reject)] if reject else true == chosen
            kept.append((len(hits), np.count_nonzero(hits)))
        all_right = np.count_nonzero((prediction.labels.T == truth.T).all(axis=0))
        return cls(tuple(confusions), np.array(losses), int(all_right), np.array(kept).T, np.zeros((2, len(kept))))

    @classmethod
    def expected(cls, prediction: Prediction, chances: Chances, reject: float = 0.0) -> Tally:
        """Each row counts towards every class, by its true chance of being that one."""
        confusions, losses, kept = [], [], []
        for true, chosen, log_proba in zip(chances.by_label, prediction.labels.T, prediction.log_proba):
            confusions.append(np.stack([np.bincount(chosen, shares, len(true)) for shares in true]))
            losses.append(-(true * np.maximum(log_proba.T, np.log(LEAST_PROBABILITY))).sum())
            hits = pick(true, chosen)
            hits = hits[~doubtful(log_proba.T, reject)] if reject else hits
            kept.append((len(hits), hits.sum()))
        all_right = chances.all_right(prediction.labels) if len(kept) > 1 else float(confusions[0].trace())
        return cls(tuple(confusions), np.array(losses), all_right, np.array(kept).T, np.zeros((2, len(kept))))

    def __add__(self, other: Tally) -> Tally:
        confusions = tuple(a + b for a, b in zip(self.confusions, other.confusions))
        losses, all_right = self.losses + other.losses, self.all_right + other.all_right
        return Tally(confusions, losses, all_right, self.kept + other.kept, self.areas + other.areas)

    @property
    def n(self) -> int:
        return round(float(self.confusions[0].sum()))

    @property
    def accuracy(self) -> Array:
        return np.array([confusion.trace() / self.n for confusion in self.confusions])

    @property
    def recalls(self) -> list[Array]:
        """NaN for a class without test rows."""
        return [c.diagonal() / np.where(c.any(axis=1), c.sum(axis=1), np.nan) for c in self.confusions]

    @property
    def balanced_accuracy(self) -> Array:
        return np.array([np.nanmean(recall) for recall in self.recalls])

    @property
    def log_loss(self) -> Array:
        return self.losses / self.n

    @property
    def auc(self) -> Array:
        """Each class against the rest, averaged over the classes and then over the splits."""
        return np.asarray(self.areas[0] / np.where(self.areas[1] > 0, self.areas[1], np.nan))

    @property
    def coverage(self) -> Array:
        return np.asarray(self.kept[0] / self.n)

    @property
    def kept_accuracy(self) -> Array:
        """NaN where every row was rejected."""
        return np.asarray(self.kept[1] / np.where(self.kept[0] > 0, self.kept[0], np.nan))

    @property
    def joint_accuracy(self) -> float:
        """The share of rows with every label right."""
        return self.all_right / self.n
