"""Counting what a fitted method gets right."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..models.fit import Prediction
from ..models.model import pick

LEAST_PROBABILITY = 1e-15  # log loss counts anything smaller as this, so that one zero is not infinite


@dataclass(frozen=True)
class Tally:
    """Sums over test rows. Tallies add. Each measure is an array with one value for each label."""

    confusions: tuple[Array, ...]  # [true class, predicted class]
    losses: Array
    all_right: int

    @classmethod
    def of(cls, prediction: Prediction, truth: Array) -> Tally:
        """`truth` is (n, n_labels) class positions."""
        confusions, losses = [], []
        for true, chosen, log_proba in zip(truth.T, prediction.labels.T, prediction.log_proba):
            size = log_proba.shape[1]
            confusions.append(np.bincount(true * size + chosen, minlength=size**2).reshape(size, size))
            losses.append(-np.maximum(pick(log_proba.T, true), np.log(LEAST_PROBABILITY)).sum())
        all_right = np.count_nonzero((prediction.labels.T == truth.T).all(axis=0))
        return cls(tuple(confusions), np.array(losses), int(all_right))

    def __add__(self, other: Tally) -> Tally:
        confusions = tuple(a + b for a, b in zip(self.confusions, other.confusions))
        return Tally(confusions, self.losses + other.losses, self.all_right + other.all_right)

    @property
    def n(self) -> int:
        return int(self.confusions[0].sum())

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
    def joint_accuracy(self) -> float:
        """The share of rows with every label right."""
        return self.all_right / self.n
