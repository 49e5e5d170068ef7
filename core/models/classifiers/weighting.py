"""Fitting scikit-learn estimators to weighted rows, whether or not they take weights."""

from typing import Any

import numpy as np

from ...base.arrays import Array

MOST_REPEATS = 10  # on average; past this, whole weights are resampled like any others


def resampled(x: Any, y: Array, weights: Array | None) -> tuple[Any, Array]:
    """Each row about as often as its weight says, losing no class. Small whole weights are followed exactly."""
    from sklearn.utils import _safe_indexing  # public, in spite of its name

    if weights is None:
        return x, y
    repeats = weights
    if (weights % 1).any() or weights.mean() > MOST_REPEATS:
        repeats = np.diff(np.floor(np.cumsum(weights / weights.mean()) + 0.5), prepend=0)
        _, first_rows, classes = np.unique(y, return_index=True, return_inverse=True)
        repeats[first_rows[np.bincount(classes, repeats) == 0]] = 1
    rows = np.repeat(np.arange(len(y)), repeats.astype(int))
    return _safe_indexing(x, rows), y[rows]


def fit_weighted(estimator: Any, x: Any, y: Array, weights: Array | None) -> Any:
    from sklearn.frozen import FrozenEstimator
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if weights is None or isinstance(estimator, FrozenEstimator):
        return estimator.fit(x, y)
    if isinstance(estimator, Pipeline):
        steps = [name for name, step in estimator.steps if has_fit_parameter(step, "sample_weight")]
        if estimator.steps[-1][0] in steps:
            return estimator.fit(x, y, **{f"{name}__sample_weight": weights for name in steps})
    elif has_fit_parameter(estimator, "sample_weight"):
        return estimator.fit(x, y, sample_weight=weights)
    return estimator.fit(*resampled(x, y, weights))
