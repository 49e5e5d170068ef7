"""Any scikit-learn classifier with probabilities, behind the same interface as the Gaussians."""

import os
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...base.errors import ClassifuseError
from ...base.jobs import checkpoint
from ...base.limits import ROWS
from ...base.logspace import log
from ...base.process import in_process
from ..data import Data
from ..query import Query
from .base import Classifier, Constant, FittedClassifier

# A fit can take seconds past this many values, or this many pairs of rows if it compares them.
SLOW_VALUES = 200_000
SLOW_PAIRS = 3_000**2
# Between two chances to cancel, a classifier that compares rows gets about this many comparisons of values.
BATCH_COMPARISONS = 50_000_000
SMALLEST_BATCH = 256


@dataclass(frozen=True, eq=False)
class BlackBox(Classifier):
    """`train(rows, classes, weights)` returns a fitted scikit-learn classifier. The weights may be None."""

    train: Callable[[Array, Array, Array | None], Any]
    compares_rows: bool = False  # its costs may grow with every pair of rows, as a kernel's do

    def fit(self, data: Data) -> FittedClassifier:
        if np.count_nonzero(frequencies := data.frequencies()) == 1:
            return Constant(frequencies)
        checkpoint("Fitting")
        train = partial(self.train, data.x, data.y[:, 0], data.counts)
        slow = data.x.size > SLOW_VALUES or (self.compares_rows and len(data) ** 2 > SLOW_PAIRS)
        estimator = in_process(train) if slow else train()
        batch = max(SMALLEST_BATCH, BATCH_COMPARISONS // data.x.size) if self.compares_rows else ROWS.most
        return FittedBox(estimator, np.arange(data.sizes[0]), data, batch)


class FittedBox(FittedClassifier):
    """`values` are the classes as the estimator knows them."""

    def __init__(self, estimator: Any, values: Array, data: Data, batch: int) -> None:
        self._estimator, self.priors, self.batch = estimator, data.priors(), batch
        self.serial = os.urandom(12)  # names its reports in a cache, without holding on to it
        slots = {value: slot for slot, value in enumerate(values.tolist())}
        known = np.asarray(estimator.classes_).tolist()
        if strangers := [value for value in known if value not in slots]:
            raise ClassifuseError(f"The fitted classifier knows the class {strangers[0]!r}, which y lacks.")
        self.slots = [slots[value] for value in known]
        self.shift = log(self.priors / np.maximum(data.frequencies(), 1e-300))[self.slots, None]

    @property
    def estimator(self) -> Any:
        return self._estimator

    @cached_property
    def nbytes(self) -> int:
        """Compiled estimators hide their memory, but their pickles show it. The arrays are not copied."""
        import cloudpickle

        arrays: list[pickle.PickleBuffer] = []
        rest = cloudpickle.dumps(self.estimator, pickle.HIGHEST_PROTOCOL, buffer_callback=arrays.append)
        return len(rest) + sum(array.raw().nbytes for array in arrays)

    def log_scores(self, query: Query) -> Array:
        """(n, classes that the estimator knows)"""
        rows, parts = query.rows(), []
        for start in range(0, query.n, self.batch):
            checkpoint()
            parts.append(estimator_log_scores(self.estimator, rows[start : start + self.batch]))
        return np.vstack(parts)

    def answer(self, query: Query) -> tuple[Array, Array | None]:
        scores = np.full((len(self.priors), query.n), -np.inf)
        if query.n:
            scores[self.slots] = query.cache.get(self.serial, partial(self.log_scores, query)).T + self.shift
        silent = ~(scores.max(axis=0) > -np.inf)  # a NaN, or no chance for any class
        scores[:, silent] = log(self.priors)[:, None]
        return scores, silent if silent.any() else None

    def posterior(self, query: Query) -> Array:
        return self.answer(query)[0]


def is_frozen(estimator: Any) -> bool:
    from sklearn.frozen import FrozenEstimator

    return isinstance(estimator, FrozenEstimator)


def innermost(estimator: Any) -> Any:
    """The classifier inside any pipelines, searches and frozen wrappers."""
    from sklearn.frozen import FrozenEstimator
    from sklearn.pipeline import Pipeline

    if isinstance(estimator, Pipeline):
        return innermost(estimator[-1])
    if isinstance(estimator, FrozenEstimator):
        return innermost(estimator.estimator)
    if hasattr(estimator, "best_estimator_"):
        return innermost(estimator.best_estimator_)
    return estimator


def gives_log_odds(estimator: Any) -> bool:
    """The discriminants and logistic regression, whose decision function keeps the tails that predict_proba loses."""
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
    from sklearn.linear_model import LogisticRegression

    return isinstance(estimator, LinearDiscriminantAnalysis | QuadraticDiscriminantAnalysis | LogisticRegression)


def estimator_log_scores(estimator: Any, rows: Any) -> Array:
    from sklearn.naive_bayes import GaussianNB

    final = innermost(estimator)
    if gives_log_odds(final):
        odds = np.asarray(estimator.decision_function(rows), float)
        return odds if odds.ndim == 2 else np.column_stack([np.zeros(len(odds)), odds])
    if isinstance(final, GaussianNB):
        return np.asarray(estimator.predict_log_proba(rows), float)
    return log(np.asarray(estimator.predict_proba(rows), float))
