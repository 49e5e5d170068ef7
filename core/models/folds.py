"""Dealing rows into folds."""

import numpy as np

from ..base.arrays import Array
from .data import Data


def assign_folds(data: Data, n_folds: int, random: np.random.RandomState) -> Array:
    """Each row's fold: stratified by cell, with every group whole. Never more folds than groups."""
    cells, stratum = data.cells
    unit = np.arange(len(data))
    if data.groups is not None:
        unit = np.unique(data.groups, return_inverse=True)[1]
        pairs, sizes = np.unique(unit * len(cells) + stratum, return_counts=True)
        pairs = pairs[np.argsort(sizes, kind="stable")]
        stratum = np.zeros(unit.max() + 1, int)
        stratum[pairs // len(cells)] = pairs % len(cells)  # the last write, its largest cell, stays
    order = random.permutation(len(stratum))
    first = np.full(len(cells), len(stratum))
    np.minimum.at(first, stratum, np.arange(len(stratum)))
    turn = first.argsort().argsort().astype(np.min_scalar_type(len(cells)))  # so that class names do not matter
    order = order[np.argsort(turn[stratum[order]], kind="stable")]
    fold = np.empty(len(order), int)
    fold[order] = np.arange(len(order)) % n_folds
    return np.asarray(fold[unit])
