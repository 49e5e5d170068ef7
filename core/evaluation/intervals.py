"""Intervals for a difference between two methods, wide enough not to invent a winner."""

import math
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .protocol import Protocol

LEVEL = 0.95


@dataclass(frozen=True)
class Difference:
    value: float
    margin: float  # the interval is value ± margin

    @property
    def within_noise(self) -> bool:
        return abs(self.value) <= self.margin


def _t(freedom: int, comparisons: int) -> float:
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
        return 1.0
    return _t(len(values) - 1, comparisons) * math.sqrt(values.var(ddof=1) * (1 / len(values) + _overlap(protocol)))


def row_margin(gains: Array, weights: Array, groups: Array | None, protocol: Protocol, comparisons: int) -> float:
    """The margin for Σ gains, where Σ weights is 1, if the rows (or their groups) were drawn anew.

    In folds the rows also train the methods, so the variance gets the same correction as over the splits.
    """
    residuals = gains - weights * gains.sum()
    if groups is not None:
        residuals = np.bincount(np.unique(groups, return_inverse=True)[1], residuals)
    n = len(residuals)
    if n < 2:
        return 1.0
    left_out = residuals * n / (n - 1)  # against the mean of the others, which matters with few groups
    # One more disagreement than was seen keeps a handful of one-sided ones from looking certain.
    unseen = weights.max() ** 2 if gains.any() else 0
    variance = (left_out**2).sum() + unseen
    return _t(n - 1, comparisons) * math.sqrt(variance * (1 + _overlap(protocol)))
