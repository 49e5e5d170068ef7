"""What the estimators share: from scikit-learn's conventions to `Data` and back."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import assert_all_finite
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.limits import LARGEST_VALUE, check_shape
from ..base.names import look_up
from ..models.data import Data
from ..models.fit import FittedModel, Prediction, fit_model
from ..models.fusion.combine import checked_priors
from ..models.specification import ClassWeights, Specification
from ..models.training import TrainingSet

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
    positions = {value: position for position, value in enumerate(order)}
    if strangers := [value for value in classes.tolist() if value not in positions]:
        raise ClassifuseError(f"y has the class {strangers[0]!r}, which is not one of {list(order)}.")
    ordered = np.array(order, None if classes.dtype.kind == "U" else classes.dtype)
    return ordered, np.array([positions[value] for value in classes.tolist()])[codes]


class MethodEstimator(ClassifierMixin, BaseEstimator):
    """Fits the specification that `_specify` gives.

    With a one-dimensional y, `predict_proba` gives one array. With y as (n, n_labels) it gives a list
    with an array for each label, as scikit-learn's multi-output classifiers do.
    """

    several_labels = True

    def _specify(self, classes: Sequence[Array]) -> Specification:
        """`classes` has those of each label. By now `n_features_in_` is known."""
        raise NotImplementedError

    def _class_order(self) -> Any:
        """Each label's classes, or None to sort those in y."""
        return None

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
        order = self._class_order() if order is None else order
        if order is not None and len(order) != len(columns):
            raise ClassifuseError(f"y has {len(columns)} label(s), but classes were listed for {len(order)}.")
        values, codes = zip(*map(_encode, columns, [None] * len(columns) if order is None else order))
        sizes = tuple(map(len, values))
        if len(sizes) > 2:
            check_shape(0, 0, {str(label): size for label, size in enumerate(sizes)})
        self.classes_ = values[0] if self._flat else list(values)
        names = tuple(self.feature_names_in_) if hasattr(self, "feature_names_in_") else None
        return Data(x, np.column_stack(codes), sizes, values=values, names=names)

    def _fit(self, data: Data) -> Self:
        assert data.values
        return self._keep(fit_model(self._specify(data.values), TrainingSet(data)))

    def _keep(self, model: FittedModel) -> Self:
        self.model_ = model
        self.estimators_ = [classifier.estimator for classifier in model.model.classifiers()]
        return self

    def fit(self, X: Any, y: Any, groups: Any = None, *, class_order: Any = None) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            NaN is a gap.
        y : array-like of shape (n,) or (n, n_labels)
            The classes.
        groups : array-like of shape (n,), optional
            Rows with equal values stay together in stacking's inner folds.
        class_order : list of lists, optional
            Each label's classes, to use instead of sorting them. Ties go to the first.

        Returns
        -------
        self
        """
        data = self._data(X, y, class_order)
        if groups is not None:
            check_consistent_length(data.x, groups)
            data = replace(data, groups=np.unique(np.asarray(groups), return_inverse=True)[1])
        return self._fit(data)

    def fit_gaussians(self, centres: Any, y: Any, covariances: Any, counts: Any, *, class_order: Any = None) -> Self:
        """Fit to true parameters instead of samples.

        Parameters
        ----------
        centres : array-like of shape (n, n_features)
            One Gaussian for each row.
        y : array-like of shape (n,) or (n, n_labels)
            The classes of each Gaussian.
        covariances : array-like of shape (n, n_features, n_features)
            Their covariances.
        counts : array-like of shape (n,)
            Their weights.
        class_order : list of lists, optional
            As for `fit`.

        Returns
        -------
        self
        """
        data = self._data(centres, y, class_order)
        return self._fit(replace(data, covariances=np.asarray(covariances, float), counts=np.asarray(counts, float)))

    def _predict(self, x: Any, probabilities: bool) -> Prediction:
        check_is_fitted(self, "model_")
        return self.model_.predict(validate_data(self, x, reset=False, **NUMBERS), probabilities)

    def predict(self, X: Any) -> Array:
        """The classes of the rows of X: (n,), or (n, n_labels) if y had that shape."""
        labels = self._predict(X, False).labels
        if self._flat:
            return np.asarray(self.classes_[labels[:, 0]])
        alike = len({classes.dtype.kind for classes in self.classes_}) == 1
        columns = [classes if alike else classes.astype(object) for classes in self.classes_]
        return np.column_stack([classes[chosen] for classes, chosen in zip(columns, labels.T)])

    def predict_log_proba(self, X: Any) -> Any:
        """As `predict_proba`, in logarithms that keep the tails."""
        tables = self._predict(X, True).log_proba
        return tables[0] if self._flat else tables

    def predict_proba(self, X: Any) -> Any:
        """Probabilities (n, n_classes) in the order of `classes_`. With several labels, a list of those."""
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

    def _class_weights(self, priors: Any, classes: Sequence[Array]) -> tuple[ClassWeights, ...]:
        """A `priors` argument, as a specification holds it."""
        by_label = [priors] * len(classes) if priors is None or isinstance(priors, str) or self._flat else priors
        if len(by_label) != len(classes):
            raise ClassifuseError(f"priors needs one entry for each of the {len(classes)} labels.")
        return tuple(map(_label_weights, by_label, classes))


def _label_weights(priors: Any, classes: Array) -> ClassWeights:
    if isinstance(priors, dict):
        priors = [priors.get(value, np.nan) for value in classes.tolist()]
    elif isinstance(priors, str):
        priors = look_up({"observed": None, "equal": np.ones(len(classes))}, priors, "kind of priors")
    return None if priors is None else tuple(checked_priors(priors, len(classes)).tolist())
