"""Stratified folds, in which every group stays whole. Each function gives every row's fold."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..base.arrays import Array
from .data import Data

Splitter = Callable[[Data, int, np.random.RandomState], Array]

# scikit-learn's grouped splitter takes about a fifth of a millisecond a group.
MOST_BALANCED_GROUPS = 2_000


def assign_folds(data: Data, n_folds: int, random: np.random.RandomState) -> Array:
    """There are never more folds than groups, and none is empty."""
    if data.groups is None:
        return deal_folds(data, n_folds, random)
    group, cell = np.unique(data.groups, return_inverse=True)[1], _cells_in_order_of_rows(data)
    n_folds, cell_sizes = min(n_folds, int(group.max()) + 1), np.bincount(cell)
    if group.max() < MOST_BALANCED_GROUPS and n_folds > 1:
        fold = _balanced(cell, random.permutation(group.max() + 1)[group], n_folds, random)
        if np.bincount(fold, minlength=n_folds).all():
            return fold
    rarest_last = np.argsort(-cell_sizes[cell], kind="stable")
    stratum = np.zeros(group.max() + 1, int)
    stratum[group[rarest_last]] = cell[rarest_last]  # the last write, the group's rarest cell, stays
    return np.asarray(_deal(stratum, n_folds, random)[group])


def inner_folds(data: Data, n_folds: int, random: np.random.RandomState | None = None) -> Array:
    """For learning from held-out rows. One group alone cannot be held out, so then its rows are."""
    if data.groups is not None and (data.groups == data.groups[0]).all():
        data = replace(data, groups=None)
    return assign_folds(data, n_folds, random or np.random.RandomState(0))


def _cells_in_order_of_rows(data: Data) -> Array:
    """Numbered by their first rows, so that the names of the classes do not matter."""
    first_rows = np.unique(data.cells[1], return_index=True)[1]
    return np.asarray(first_rows.argsort().argsort()[data.cells[1]])


def _balanced(cell: Array, group: Array, n_folds: int, random: np.random.RandomState) -> Array:
    from sklearn.model_selection import StratifiedGroupKFold

    # It objects to a cell with fewer rows than there are folds. Repeating that cell's rows leaves its shares alone.
    rows = np.repeat(np.arange(len(cell)), np.where(np.bincount(cell) < n_folds, n_folds, 1)[cell])
    fold = np.empty(len(cell), int)
    splitter = StratifiedGroupKFold(n_folds, shuffle=True, random_state=random)
    for number, (_, test) in enumerate(splitter.split(rows, cell[rows], group[rows])):
        fold[rows[test]] = number
    return fold


def deal_folds(data: Data, n_folds: int, random: np.random.RandomState) -> Array:
    """Deal out each cell's rows in turn. A group goes with its largest cell, so its other cells may bunch."""
    cells, cell = data.cells
    if data.groups is None:
        return _deal(cell, n_folds, random)
    group = np.unique(data.groups, return_inverse=True)[1]
    pairs, sizes = np.unique(group * len(cells) + cell, return_counts=True)
    pairs = pairs[np.argsort(sizes, kind="stable")]
    stratum = np.zeros(group.max() + 1, int)
    stratum[pairs // len(cells)] = pairs % len(cells)  # the last write, its largest cell, stays
    return np.asarray(_deal(stratum, n_folds, random)[group])


def _deal(stratum: Array, n_folds: int, random: np.random.RandomState) -> Array:
    """As StratifiedKFold does; but that refuses when every stratum is smaller than the number of folds."""
    size, order = stratum.max() + 1, random.permutation(len(stratum))
    first = np.full(size, len(stratum))
    np.minimum.at(first, stratum, np.arange(len(stratum)))
    turn = first.argsort().argsort().astype(np.min_scalar_type(size))  # so that class names do not matter
    order = order[np.argsort(turn[stratum[order]], kind="stable")]
    fold = np.empty(len(order), int)
    fold[order] = np.arange(len(order)) % n_folds
    return fold
