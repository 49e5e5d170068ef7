"""The classifiers that guess one label given the others as a hint."""

import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ..classifiers.base import FittedClassifier
from ..classifiers.catalogue import make_classifier
from ..data import combinations_of
from ..query import Query
from ..specification import Choice
from ..training import TrainingSet


@dataclass(frozen=True, eq=False)
class HintedExpert:
    """Log scores (classes, n) for one label, given one hint."""

    fitted: FittedClassifier
    hint: Array | None = None  # one-hot features to append
    allowed: Array | None = None  # (classes,) those seen together with this hint

    def __call__(self, query: Query) -> Array:
        if self.hint is None or self.allowed is None:
            return self.fitted.posterior(query)
        scores = self.fitted.posterior(query.extended(self.hint))
        if not self.allowed.all():
            scores[~self.allowed] = -np.inf
            scores[:, scores.max(axis=0) == -np.inf] = np.where(self.allowed, 0, -np.inf)[:, None]
        return scores


def hints_of(cells: Array, sizes: tuple[int, ...], label: int) -> Array:
    """For each cell, the position of its other labels' classes among those combinations that occur."""
    others = cells.copy()
    others[:, label] = 0
    return combinations_of(others, sizes)[1]


def fit_experts(training: TrainingSet, label: int, classifier: Choice, kind: str) -> list[HintedExpert]:
    """One expert for each hint, in the order of `hints_of`.

    "independent" trains a classifier for each hint, as in the paper's section 3.2. "hint" trains one
    with the hint appended to x, as its section 4 proposes.
    """
    key = ("hinted", label, classifier, kind)
    return training.cache.get(key, lambda: _fit_experts(training, label, classifier, kind))


def _fit_experts(training: TrainingSet, label: int, classifier: Choice, kind: str) -> list[HintedExpert]:
    data = training.data
    cells, position = data.cells
    cell_hints = hints_of(cells, data.sizes, label)
    row_hints, own = cell_hints[position], data.label(label)
    hints = range(cell_hints.max() + 1)
    if kind == "independent":
        return [HintedExpert(training.fit_part(own.take(row_hints == hint), classifier)) for hint in hints]
    others = [other for other in range(len(data.sizes)) if other != label]
    one_hot = np.hstack([np.eye(data.sizes[other])[cells[:, other]] for other in others])
    fitted = make_classifier(classifier).fit(own.extended(one_hot[position]))
    classes = np.arange(data.sizes[label])
    return [
        HintedExpert(fitted, one_hot[cell_hints == hint][0], np.isin(classes, cells[cell_hints == hint, label]))
        for hint in hints
    ]


def connected_groups(cells: Array, sizes: tuple[int, ...]) -> Array:
    """Number the groups of cells between which no chain of single-label changes leads."""
    if len(cells) == math.prod(sizes):
        return np.zeros(len(cells), int)
    group = np.arange(len(cells))
    hints = [hints_of(cells, sizes, label) for label in range(len(sizes))]
    while True:
        before = group
        for hint in hints:
            lowest = np.full(len(cells), len(cells))
            np.minimum.at(lowest, hint, group)
            group = lowest[hint]
        if (group == before).all():
            return np.unique(group, return_inverse=True)[1]
