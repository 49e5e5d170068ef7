"""The area under the ROC curve, row by row, as DeLong, DeLong and Clarke-Pearson take it apart."""

import numpy as np

from ..base.arrays import Array
from ..models.threshold import class_odds


def from_the_top(scores: Array, marked: Array) -> tuple[Array, Array, Array]:
    """For each distinct score, falling: that score, how many rows reach it, and the sum of their marks."""
    order = np.argsort(-scores, kind="stable")
    ranked = scores[order]
    ends = np.flatnonzero(np.append(ranked[1:] != ranked[:-1], True))
    return ranked[ends], ends + 1, np.cumsum(marked[order])[ends]


def roc_rates(n_taken: Array, n_true: Array) -> tuple[Array, Array]:
    """The false and the true positive rates, starting from 0, for the counts of `from_the_top`."""
    n_false = n_taken - n_true
    return np.append(0, n_false) / n_false[-1], np.append(0, n_true) / n_true[-1]


def expected_areas(log_proba: Array, chances: Array) -> Array:
    """Each class's area against the rest, when a row counts towards both by its (classes, n) true chances."""
    areas = np.full(len(chances), np.nan)
    for position, own in enumerate(chances):
        if 0 < own.mean() < 1:
            false_rates, true_rates = roc_rates(*from_the_top(class_odds(log_proba.T, position), own)[1:])
            areas[position] = np.trapezoid(true_rates, false_rates)
    return areas


def _share_below(scores: Array, others: Array) -> Array:
    """For each score, the share of the others that it beats. A tie counts half."""
    others = np.sort(others)
    return np.asarray((others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / (2 * len(others)))


def placements(log_proba: Array, truth: Array) -> tuple[Array, Array]:
    """From (n, classes): each class's area against the rest (NaN if it has none), and each row's merit.

    The classes' mean of their rows' mean merits varies from sample to sample as the mean area does.
    """
    counts = np.bincount(truth, minlength=log_proba.shape[1])
    areas, merits = np.full(len(counts), np.nan), np.zeros(len(truth))
    for position in np.flatnonzero((counts > 0) & (counts < len(truth))).tolist():
        odds, own = class_odds(log_proba.T, position), truth == position
        beaten = _share_below(odds[own], odds[~own])
        areas[position] = beaten.mean()
        merits[own] += beaten
        merits[~own] += (1 - _share_below(odds[~own], odds[own])) * counts[truth[~own]] / (~own).sum()
    return areas, merits
