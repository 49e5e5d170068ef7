"""The area under the ROC curve, row by row, as DeLong, DeLong and Clarke-Pearson take it apart."""

import numpy as np

from ..base.arrays import Array
from ..models.threshold import class_odds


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
