"""Intervals for a difference between two methods: wide enough not to invent a winner, and no wider."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..models.data import Data
from .metric import Metric
from .protocol import Protocol

LEVEL = 0.95


@dataclass(frozen=True)
class Difference:
    value: float
    margin: float  # the interval is value ± margin

    @property
    def within_noise(self) -> bool:
        return abs(self.value) <= self.margin


def _t(freedom: float, comparisons: int) -> float:
    """Student's critical value, with Bonferroni's correction for the number of comparisons."""
    from scipy.special import stdtrit

    return float(stdtrit(freedom, 1 - (1 - LEVEL) / (2 * comparisons)))


def _overlap(protocol: Protocol) -> float:
    """Test rows over training rows, where the two come from the same table."""
    return 1 / (protocol.folds - 1) if protocol.kind == "folds" else 0


def split_margin(values: Array, protocol: Protocol, comparisons: int = 1) -> float:
    """The margin for the mean of one value for each split.

    Fresh draws are independent. Folds share training rows, so their variance gets Nadeau and Bengio's
    correction.
    """
    if len(values) < 2:
        return math.inf
    return _t(len(values) - 1, comparisons) * math.sqrt(values.var(ddof=1) * (1 / len(values) + _overlap(protocol)))


def instability(held_out_gains: Array, training_gains: Array) -> float:
    """The share of two methods' disagreement on some rows that changes when they are fitted to other folds.

    It is near 0 for a discriminant with plenty of rows, and near 1 for methods that memorise or only guess.
    """
    change, size = ((held_out_gains - training_gains) ** 2).sum(), (held_out_gains**2).sum()
    return float(change / size) if change < size else 1.0


class RowSampling:
    """How a score would vary if the tested rows, or their groups, were drawn anew."""

    def __init__(self, tested: Data, metric: Metric, protocol: Protocol) -> None:
        self.protocol, self.counts_hits = protocol, metric.counts_hits
        n, n_labels = tested.y.shape
        self.groups = None if tested.groups is None else np.unique(tested.groups, return_inverse=True)[1]
        # A score is a weighted mean of means: one for each label and class, or with plain accuracy for each label.
        self.strata: Array = tested.y.T if metric.class_weights else np.zeros((n_labels, n), np.intp)
        self.weights, self.own_shares = np.empty((n_labels, n)), np.empty((n_labels, n))
        for label, stratum in enumerate(self.strata):
            sizes = np.bincount(stratum)[stratum]
            share = metric.class_weights[label][stratum] if metric.class_weights else 1
            self.weights[label] = share / (sizes * n_labels)
            self.own_shares[label] = self._together(stratum) / sizes
        unit_weights = self._by_unit(self.weights.sum(axis=0))
        # Satterthwaite's count of the units: a few that carry most of the weight count as few.
        self.freedom = float((unit_weights**2).sum() ** 2 / (unit_weights**4).sum()) - 1

    def _together(self, stratum: Array) -> Array | int:
        """How many rows of its own stratum each row's group holds."""
        if self.groups is None:
            return 1
        _, pair, counts = np.unique(
            self.groups * (stratum.max() + 1) + stratum, return_inverse=True, return_counts=True
        )
        return np.asarray(counts[pair])

    def _by_unit(self, values: Array) -> Array:
        return values if self.groups is None else np.bincount(self.groups, values)

    def margin(self, gains: Array, comparisons: int, unsteady: float = 0.0) -> float:
        """`gains` is (n_labels, n): each row's merit under one method, less that under the other.

        The variance is the jackknife's. In folds the rows also train the methods, so it gets the same correction
        as over the splits, and more by their `instability`. What one row does to another's answer the other does
        to it, so that can at most double the variance.
        """
        if self.freedom < 0.5:
            return math.inf
        residuals = np.zeros(gains.shape[1])
        for gain, stratum, weights, own_share in zip(gains, self.strata, self.weights, self.own_shares):
            means = np.bincount(stratum, gain) / np.maximum(np.bincount(stratum), 1)
            alone = own_share == 1  # a stratum within one unit has no other mean to be compared with
            residuals += weights * np.where(alone, gain, (gain - means[stratum]) / np.where(alone, 1, 1 - own_share))
        # One more disagreement than was seen keeps a handful of one-sided ones from looking certain.
        disagreement = gains.any() if self.counts_hits else np.abs(gains).max()
        unseen = (self.weights.sum(axis=0).max() * disagreement) ** 2
        variance = (self._by_unit(residuals) ** 2).sum() + unseen
        return _t(self.freedom, comparisons) * math.sqrt(variance * min(2, 1 + _overlap(self.protocol) + unsteady))
