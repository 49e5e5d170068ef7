"""Any scikit-learn classifier with probabilities, behind the same interface as the Gaussians."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import Pipeline

from ..data import Data
from ..errors import ClassifuseError
from ..jobs import checkpoint
from ..logspace import Array, log
from ..query import Query
from .base import Classifier, Constant, Scorer

# Their decision function is the log-odds, and keeps the tails that predict_proba rounds away.
LOG_ODDS = (LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis, LogisticRegression)


@dataclass(frozen=True, eq=False)
class BlackBox(Classifier):
    """`train(rows, classes)` returns a fitted scikit-learn classifier."""

    train: Callable[[Any, Array], Any]
    thread_safe: bool = True

    @classmethod
    def of(cls, estimator: Any) -> "BlackBox":
        if not hasattr(estimator, "predict_proba"):
            raise ClassifuseError(
                f"{type(estimator).__name__} gives no probabilities. Wrap it in CalibratedClassifierCV."
            )
        return cls(lambda x, y: clone(estimator).fit(x, y), thread_safe=False)

    def fit(self, data: Data) -> Scorer:
        frequencies = data.frequencies()
        if np.count_nonzero(frequencies) == 1:
            return Constant(frequencies)
        checkpoint("Fitting")
        values = data.values[0] if data.values else np.arange(data.sizes[0])
        estimator = self.train(_table(data.x, data.names), values[data.y[:, 0]])
        return FittedBox(estimator, values, frequencies, data.priors())


class FittedBox(Scorer):
    def __init__(self, estimator: Any, values: Array, frequencies: Array, priors: Array) -> None:
        self.estimator, self.priors = estimator, priors
        slots = {value: slot for slot, value in enumerate(values.tolist())}
        known = np.asarray(estimator.classes_).tolist()
        if strangers := [value for value in known if value not in slots]:
            raise ClassifuseError(f"The fitted classifier knows the class {strangers[0]!r}, which y lacks.")
        self.slots = [slots[value] for value in known]
        self.shift = log(priors / np.maximum(frequencies, 1e-300))[self.slots, None]

    def posterior(self, query: Query) -> Array:
        rows = _table(query.rows(), getattr(self.estimator, "feature_names_in_", None))
        scores = np.full((len(self.priors), query.n), -np.inf)
        if query.n:
            scores[self.slots] = _log_scores(self.estimator, rows).T + self.shift
        speechless = ~(scores.max(axis=0) > -np.inf)
        scores[:, speechless] = log(self.priors)[:, None]
        return scores


def _table(rows: Array, names: Any) -> Any:
    if names is None:
        return rows
    import pandas

    return pandas.DataFrame(rows, columns=list(names))


def _log_scores(estimator: Any, rows: Any) -> Array:
    final = estimator
    while isinstance(final, Pipeline | FrozenEstimator) or hasattr(final, "best_estimator_"):
        if isinstance(final, Pipeline):
            final = final[-1]
        else:
            final = final.estimator if isinstance(final, FrozenEstimator) else final.best_estimator_
    if isinstance(final, LOG_ODDS):
        odds = np.asarray(estimator.decision_function(rows), float)
        return odds if odds.ndim == 2 else np.column_stack([np.zeros(len(odds)), odds])
    if isinstance(final, GaussianNB):
        return np.asarray(estimator.predict_log_proba(rows), float)
    return log(np.asarray(estimator.predict_proba(rows), float))
