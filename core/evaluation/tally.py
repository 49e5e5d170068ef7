"""Counting what a fitted method gets right."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..data import Data
from ..jobs import in_chunks
from ..logspace import Array
from ..methods.registry import Fitted
from ..model import pick

LEAST_PROBABILITY = 1e-15  # log loss counts anything smaller as this, so that one zero is not infinite


@dataclass(frozen=True)
class Tally:
    """Sums over test rows. Tallies add. Each measure is an array with one value for each label."""

    confusions: tuple[Array, ...]  # [true class, predicted class]
    losses: Array
    all_right: int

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


def judge(models: Sequence[Fitted], test: Data) -> list[tuple[Tally, Array]]:
    """For each model, its tally and which labels it got right, (n_labels, n).

    Models that share a classifier, and the means that fill gaps, share its scores too.
    """
    hits = np.empty((len(models), len(test.sizes), len(test)), bool)

    def work(rows: slice) -> list[Tally]:
        truth, tallies = test.y[rows].T, []
        shared = models[0].query(test.x[rows])
        for model, right in zip(models, hits):
            query = shared if shared.missing is None or model.means is models[0].means else model.query(test.x[rows])
            confusions, losses = [], []
            for label, (verdict, size) in enumerate(zip(model.model.decide(query), test.sizes)):
                right[label, rows] = verdict.labels == truth[label]
                confusions.append(
                    np.bincount(truth[label] * size + verdict.labels, minlength=size**2).reshape(size, -1)
                )
                losses.append(-np.maximum(pick(verdict.log_proba, truth[label]), np.log(LEAST_PROBABILITY)).sum())
            tallies.append(Tally(tuple(confusions), np.array(losses), int(right[:, rows].all(axis=0).sum())))
        return tallies

    size = min(2_000_000 // test.x.shape[1], *(model.chunk for model in models))
    parts = in_chunks(work, len(test), size)
    return [(sum(tallies[1:], tallies[0]), right) for tallies, right in zip(zip(*parts), hits)]
