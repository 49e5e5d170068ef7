"""Kernel ridge regression on one-hot classes, with the kernel exp(−2 ‖x − x′‖₁ / median distance).

The features are standardised, and asinh draws in their tails. The ridge is the one that predicts left-out rows
best. Those predictions come free, and they also give the exponent that turns the scores into probabilities.
"""

import os
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.logspace import log
from ..data import Data
from ..exponents import learn_exponents
from ..folds import inner_folds
from ..query import Query
from .base import Classifier, Constant, FittedClassifier
from .ridge import best_ridge, distances, kernel_times, solve_by_landmarks, solve_exactly

MOST_EXACT_ROWS = 10_000
MOST_LANDMARKS = 2_000
MOST_KERNEL_ROWS = 100_000  # a larger table is sampled
LANDMARK_WORK = 1e11  # rows × landmarks² stays under this
TRIAL_ROWS = 400  # the ridge and the median distance are judged on this many
NEIGHBOURHOODS = 16
RIDGES = (0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10)
LANDMARK_FOLDS = 5


def n_landmarks(n_rows: int, n_features: int) -> int:
    """How many rows the kernel is taken against. A function of one or two features needs few."""
    enough = 64 * n_features**2
    if n_rows <= min(2 * enough, MOST_EXACT_ROWS):
        return n_rows
    return min(enough, MOST_LANDMARKS, int((LANDMARK_WORK / min(n_rows, MOST_KERNEL_ROWS)) ** 0.5))


def _neighbourhoods(rows: Array, anchors: Array) -> Array:
    """About `TRIAL_ROWS` positions, nearest to some anchors. The best ridge depends on how densely the rows lie."""
    if len(rows) <= TRIAL_ROWS:
        return np.arange(len(rows))
    taken = np.zeros(len(rows), bool)
    for gaps in distances(rows[anchors], rows):
        gaps[taken] = np.inf
        taken[gaps.argsort(kind="stable")[: TRIAL_ROWS // len(anchors)]] = True
    return np.flatnonzero(taken)


@dataclass(frozen=True)
class KernelRidge(Classifier):
    def fit(self, data: Data) -> FittedClassifier:
        if np.count_nonzero(frequencies := data.frequencies()) == 1:
            return Constant(frequencies)
        sample = data.sample(MOST_KERNEL_ROWS)
        return FittedKernel(sample, data.priors(), keep_reports=sample is data)


class FittedKernel(FittedClassifier):
    def __init__(self, data: Data, priors: Array, keep_reports: bool) -> None:
        self.priors, self.serial = priors, os.urandom(12)
        classes, counts = data.y[:, 0], np.ones(len(data)) if data.counts is None else data.counts
        targets = np.eye(len(priors))[classes] - data.frequencies()
        order = np.random.RandomState(0).permutation(len(data))
        trial = order[:TRIAL_ROWS]

        self.centre = np.median(data.x, axis=0)
        spreads = np.abs(data.x - self.centre).mean(axis=0)
        self.scale, self.sharpness = 1 / np.where(spreads > 0, spreads, np.inf), 1.0
        rows = self._placed(data.x)
        gaps = distances(rows[trial], rows[trial])
        if gaps.any():
            self.sharpness = 2 / float(np.median(gaps[gaps > 0]))
        rows *= self.sharpness
        near = _neighbourhoods(rows, order[:NEIGHBOURHOODS])
        ridges = best_ridge(rows[near], targets[near], RIDGES) / counts

        size = n_landmarks(*rows.shape)
        if size == len(rows):
            self.landmarks = rows
            coefficients, held_out = solve_exactly(rows, targets, ridges, data.groups)
        else:
            self.landmarks = np.unique(rows[order[:size]], axis=0)
            coefficients, held_out = solve_by_landmarks(
                rows, targets, ridges, self.landmarks, inner_folds(data, LANDMARK_FOLDS)
            )

        found = learn_exponents(held_out.T[None], classes, data.counts)
        self.coefficients = coefficients * found.exponents[0]
        self.offset = (found.biases + log(priors))[:, None]
        self._held_out = found.exponents[0] * held_out.T + self.offset if keep_reports else None

    def _placed(self, x: Array) -> Array:
        rows = np.subtract(x, self.centre, order="C")
        rows *= self.scale
        np.arcsinh(rows, out=rows)
        rows *= self.sharpness
        return np.asarray(rows)

    def posterior(self, query: Query) -> Array:
        def scores() -> Array:
            return kernel_times(self._placed(query.rows()), self.landmarks, self.coefficients)

        return np.asarray(np.add(query.cache.get(self.serial, scores).T, self.offset, order="C"))

    def held_out_posterior(self, data: Data) -> Array | None:
        return self._held_out
