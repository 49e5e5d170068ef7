"""What the estimators share: from scikit-learn's conventions to `Data` and back."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ..data import Data
from ..errors import LARGEST_VALUE, ClassifuseError
from ..fusion.combine import checked_priors
from ..logspace import Array
from ..methods.declaration import Method, Setup
from ..methods.registry import Prediction, fit, takes_moments
from ..scene.validation import check_shape

NUMBERS: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}


def _encode(column: Array, order: Any) -> tuple[Array, Array]:
    """The classes, sorted unless an order is given, and each row's position among them."""
    import pandas

    codes, found = pandas.factorize(column, sort=True)  # hashing, which is many times faster than sorting
    if (codes < 0).any():
        raise ClassifuseError(f"y has a missing value (NaN) in row {np.argmax(codes < 0)}. Drop such rows first.")
    classes = np.asarray(found, column.dtype)
    if classes.dtype.kind not in "biuU":  # those are classes for certain
        assert_all_finite(classes, input_name="y")
        check_classification_targets(np.resize(classes, 3 * len(classes)))
    if order is None:
        return classes, codes
    ranking = np.argsort([list(order).index(each) for each in classes])
    return classes[ranking], ranking.argsort()[codes]


class MethodEstimator(ClassifierMixin, BaseEstimator):
    """Fits the method that `_plan` names.

    With a one-dimensional y, `predict_proba` gives one array. With y as (n, n_labels) it gives a list
    with an array for each label, as scikit-learn's multi-output classifiers do.
    """

    priors: Any = None
    several_labels = True

    def _plan(self, n_labels: int) -> tuple[Method, Setup]:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.target_tags.multi_output = tags.classifier_tags.multi_label = self.several_labels
        return tags

    def _data(self, x: Any, y: Any, order: Any) -> Data:
        x = validate_data(self, x, **NUMBERS)
        if y is None:
            raise ValueError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        if self.several_labels and hasattr(y, "columns"):
            columns = [np.asarray(y.iloc[:, index]) for index in range(y.shape[1])]
        elif self.several_labels and np.asarray(y).ndim == 2:
            columns = list(np.asarray(y).T)
        else:
            columns = [column_or_1d(y, warn=True)]
        self._flat = not (self.several_labels and (hasattr(y, "columns") or np.asarray(y).ndim == 2))
        check_consistent_length(x, *columns)
        if max(np.fmax.reduce(x, axis=None), -np.fmin.reduce(x, axis=None)) > LARGEST_VALUE:
            raise ClassifuseError("X holds a value beyond ±1e100.")
        values, codes = zip(*map(_encode, columns, [None] * len(columns) if order is None else order))
        sizes = tuple(map(len, values))
        if len(sizes) > 2:
            check_shape(0, 0, {str(label): size for label, size in enumerate(sizes)})
        self.classes_ = values[0] if self._flat else list(values)
        names = getattr(self, "feature_names_in_", None)
        return Data(x, np.column_stack(codes), sizes, values=values, names=None if names is None else tuple(names))

    def _fit(self, data: Data) -> Self:
        wanted = self.priors
        if wanted is not None:
            each = [wanted] * len(data.sizes) if isinstance(wanted, str) or self._flat else wanted
            if len(each) != len(data.sizes):
                raise ClassifuseError(f"priors needs one entry for each of the {len(data.sizes)} labels.")
            data = data.with_priors([_priors(one, classes) for one, classes in zip(each, data.values or ())])
        method, setup = self._plan(len(data.sizes))
        if data.spread is not None and not takes_moments(method, setup):
            raise ClassifuseError("Only the built-in Gaussian classifiers can be fitted to true parameters.")
        if data.spread is None and method.needs_truth:
            raise ClassifuseError(f"“{method.name}” needs the true distribution: call fit_gaussians.")
        self.fitted_ = fit(method, data, setup)
        return self

    def fit(self, X: Any, y: Any, groups: Any = None, *, class_order: Any = None) -> Self:
        """NaN in X is a gap. Rows with equal `groups` stay together in stacking's inner folds.

        `class_order` lists each label's classes, to use instead of sorting them. Ties go to the first.
        """
        data = self._data(X, y, class_order)
        if groups is not None:
            check_consistent_length(data.x, groups)
            data = replace(data, groups=np.unique(np.asarray(groups), return_inverse=True)[1])
        return self._fit(data)

    def fit_gaussians(self, centres: Any, y: Any, covariances: Any, counts: Any, *, class_order: Any = None) -> Self:
        """Fit to true parameters: a Gaussian for each row of `centres`, weighted by `counts`."""
        data = self._data(centres, y, class_order)
        return self._fit(replace(data, spread=np.asarray(covariances, float), count=np.asarray(counts, float)))

    def _predict(self, x: Any, probabilities: bool) -> Prediction:
        check_is_fitted(self, "fitted_")
        return self.fitted_.predict(validate_data(self, x, reset=False, **NUMBERS), probabilities)

    def predict(self, X: Any) -> Array:
        labels = self._predict(X, False).labels
        if self._flat:
            return np.asarray(self.classes_[labels[:, 0]])
        alike = len({classes.dtype.kind for classes in self.classes_}) == 1
        columns = [classes if alike else classes.astype(object) for classes in self.classes_]
        return np.column_stack([classes[chosen] for classes, chosen in zip(columns, labels.T)])

    def predict_log_proba(self, X: Any) -> Any:
        tables = self._predict(X, True).log_proba
        return tables[0] if self._flat else tables

    def predict_proba(self, X: Any) -> Any:
        found = self._predict(X, True)
        tables = [np.exp(table) for table in found.log_proba]
        for table, chosen in zip(tables, found.labels.T):
            # Where rounding has levelled the chosen class with another, argmax should still find it.
            rows = np.flatnonzero(table.argmax(axis=1) != chosen)
            top = table[rows].max(axis=1, initial=0)
            level = table[rows, chosen[rows]] >= top * (1 - 1e-8)
            table[rows[level], chosen[rows[level]]] = np.nextafter(top[level], 1)
        return tables[0] if self._flat else tables

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Accuracy, averaged over the labels."""
        predicted = self.predict(X)
        truth = np.asarray(y, object if predicted.dtype == object else None).reshape(predicted.shape)
        return float(np.average((predicted == truth).reshape(len(truth), -1).mean(axis=1), weights=sample_weight))


def _priors(wanted: Any, classes: Array) -> Array | None:
    if isinstance(wanted, dict):
        wanted = [wanted.get(each, np.nan) for each in classes.tolist()]
    if wanted is None or (isinstance(wanted, str) and wanted == "observed"):
        return None
    if isinstance(wanted, str) and wanted != "equal":
        raise ClassifuseError(f"priors must be None, “equal” or a number for each class, not “{wanted}”.")
    return checked_priors(np.ones(len(classes)) if isinstance(wanted, str) else wanted, len(classes))
