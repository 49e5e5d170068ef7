"""What the estimators share: from scikit-learn's conventions to `Data` and back."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.limits import LARGEST_VALUE
from ..base.names import look_up
from ..models.classifiers.class_columns import with_outputs_matched
from ..models.data import Data
from ..models.fit import FittedModel, Prediction, classifiers_in, fit_model
from ..models.registry import method_of
from ..models.source import Source
from ..models.specification import ClassWeights, EstimatorChoice, Specification
from ..models.training import TrainingSet
from .inputs import class_weights, encode_classes, encode_groups, read_rows, sample_counts, typed_like, unnamed_groups


class MethodEstimator(ClassifierMixin, BaseEstimator):
    """Fits the specification that `_specify` gives.

    With a one-dimensional y, `predict_proba` gives one array. With y as (n, n_labels) it gives a list
    with an array for each label, as scikit-learn's multi-output classifiers do.
    """

    several_labels = True
    _own_estimators = False  # some classifier is the user's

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

    def _listed_estimators(self) -> list[Any]:
        listed = super().get_params(deep=False).get("estimator")
        return list(listed) if isinstance(listed, list | tuple) else []

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters. Those of a list of estimators go by position, as in `estimator__0__alpha`."""
        params: dict[str, Any] = super().get_params(deep)
        for position, estimator in enumerate(self._listed_estimators() if deep else ()):
            params[f"estimator__{position}"] = estimator
            if hasattr(estimator, "get_params"):
                params |= {f"estimator__{position}__{name}": value for name, value in estimator.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters, by the names that `get_params` gives."""
        listed = {name: value for name, value in params.items() if re.match(r"estimator__\d", name)}
        super().set_params(**{name: value for name, value in params.items() if name not in listed})
        for name in sorted(listed):  # a whole estimator before its parameters
            look_up(self.get_params(), name, "parameter")
            estimators, (position, _, inner) = self._listed_estimators(), name.partition("__")[2].partition("__")
            if inner:
                estimators[int(position)] = clone(estimators[int(position)]).set_params(**{inner: listed[name]})
            else:
                estimators[int(position)] = listed[name]
            super().set_params(estimator=estimators)
        return self

    def _read(self, x: Any, reset: bool) -> tuple[Array, Source]:
        given = self._listed_estimators() or [super().get_params(deep=False).get("estimator")]
        return read_rows(self, x, reset, takes_text=any(hasattr(estimator, "fit") for estimator in given))

    def _data(self, x: Any, y: Any, order: Any) -> Data:
        x, source = self._read(x, reset=True)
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
        values, codes = zip(*map(encode_classes, columns, [None] * len(columns) if order is None else order))
        sizes = tuple(map(len, values))
        self.classes_ = values[0] if self._flat else list(values)
        return Data(x, np.column_stack(codes), sizes, values=values, source=source)

    def _fit(self, data: Data) -> Self:
        assert data.values and data.source
        specification = self._specify(data.values)
        if hasattr(self, "feature_names_in_") and len(data.values) == 1:
            classes = list(map(str, data.values[0].tolist()))
            specification = with_outputs_matched(specification, list(self.feature_names_in_), classes)
        self._numeric = _numeric_columns(specification, data.x.shape[1])
        self._check_numeric(data.source)
        self._own_estimators = any(isinstance(choice, EstimatorChoice) for choice in classifiers_in(specification))
        if not self._own_estimators:
            data = replace(data, source=None)
        return self._keep(fit_model(specification, TrainingSet(data)))

    def _check_numeric(self, source: Source) -> None:
        for column in np.flatnonzero(source.text & self._numeric):
            name = source.table.columns[column] if source.is_frame else column
            raise ClassifuseError(
                f"The column “{name}” holds text, but a built-in classifier needs numbers. "
                "Encode it, or give its view a pipeline that does."
            )

    def _keep(self, model: FittedModel) -> Self:
        self.model_ = model
        self.estimators_ = [classifier.estimator for classifier in model.model.classifiers()]
        if exponents := model.model.exponents():
            self.exponents_ = np.array([exponent for _, exponent in exponents])
        return self

    def fit(
        self, X: Any, y: Any, *unnamed: Any, groups: Any = None, sample_weight: Any = None, class_order: Any = None
    ) -> Self:
        """Fit the model.

        Parameters
        ----------
        X : array-like of shape (n, n_features)
            NaN is a gap. Your own estimators get their columns as they are, with text and, if they take them, gaps.
        y : array-like of shape (n,) or (n, n_labels)
            The classes.
        *unnamed
            `groups`, if they cannot be mistaken for weights.
        groups : array-like of shape (n,), optional
            Rows with equal values stay together in the inner folds of stacking and the learned product.
        sample_weight : array-like of shape (n,), optional
            Whole numbers say how often each row counts. Other weights count relative to one another.
        class_order : list of lists, optional
            Each label's classes, to use instead of sorting them. Ties go to the first.

        Returns
        -------
        self
        """
        data = self._data(X, y, class_order)
        if unnamed and unnamed[0] is not None:
            groups = unnamed_groups(unnamed, data)
        if groups is not None:
            data = replace(data, groups=encode_groups(groups, data))
        if sample_weight is not None:
            counts = sample_counts(sample_weight, len(data))
            data = replace(data, counts=counts).take(counts > 0)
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
        covariances, counts = np.asarray(covariances, float), np.asarray(counts, float)
        return self._fit(replace(data, covariances=covariances, counts=counts, true_parameters=True))

    def _predict(self, x: Any, probabilities: bool) -> Prediction:
        check_is_fitted(self, "model_")
        rows, source = self._read(x, reset=False)
        self._check_numeric(source)
        return self.model_.predict(rows, probabilities, source if self._own_estimators else None)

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
        by_label = zip(predicted.reshape(len(truth), -1).T, truth.reshape(len(truth), -1).T)
        right = [typed_like(chosen, true) == true for chosen, true in by_label]
        return float(np.average(np.mean(right, axis=0), weights=sample_weight))

    def _class_weights(self, priors: Any, classes: Sequence[Array]) -> tuple[ClassWeights, ...]:
        """A `priors` argument, as a specification holds it."""
        one_for_all = priors is None or isinstance(priors, str) or self._flat
        return class_weights([priors] * len(classes) if one_for_all else priors, classes)


def _numeric_columns(specification: Specification, n_features: int) -> Array:
    """A mask of the columns that some built-in classifier reads."""
    numeric = np.zeros(n_features, bool)
    method, choices = method_of(specification.method), classifiers_in(specification)
    built_in = not choices or not all(isinstance(choice, EstimatorChoice) for choice in choices)
    if method.labels != (1, 1):
        numeric[:] = built_in
    for view in specification.views if method.labels == (1, 1) else ():
        if method.uses_views and method.uses_classifier:
            built_in = bool(view.weight) and not isinstance(specification.classifier_of(view), EstimatorChoice)
        numeric[list(view.features)] |= built_in
    return numeric
