"""A user's own scikit-learn classifier. It gets the user's data as it was passed: names, text and gaps."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from ...base.arrays import Array
from ...base.blas import MANY_VALUES, one_blas_thread_if
from ...base.errors import ClassifuseError
from ...base.limits import ROWS
from ..data import Data
from ..query import Query
from ..source import HINT, Source
from .base import Classifier, Constant, FittedClassifier
from .blackbox import FittedBox, estimator_log_scores, gives_log_odds, innermost
from .weighting import fit_weighted


@dataclass(frozen=True, eq=False)
class UsersClassifier(Classifier):
    estimator: Any

    def __post_init__(self) -> None:
        if not hasattr(self.estimator, "predict_proba"):
            name = type(self.estimator).__name__
            raise ClassifuseError(f"{name} gives no probabilities. Wrap it in CalibratedClassifierCV.")

    def fit(self, data: Data) -> FittedClassifier:
        if np.count_nonzero(frequencies := data.frequencies()) == 1:
            return Constant(frequencies)
        assert data.source
        if data.missing is None or not data.missing.any():
            return self._fit(data, data.source, "untried")
        return self.fit_to_gaps(data) or self._fit(data, data.source.filled(data.x, data.missing), "refused")

    def fit_to_gaps(self, data: Data) -> FittedClassifier | None:
        """A pipeline does not declare whether it takes gaps, so the only way to know is to try."""
        assert data.source and data.missing is not None
        if np.count_nonzero(data.frequencies()) == 1:
            return None
        try:
            fitted = self._fit(data, data.source, "learned")
            fitted.scores_of(data.source.take(np.unique(data.missing.argmax(axis=0))))  # a frozen one fitted nothing
        except ValueError:
            return None
        return fitted

    def _fit(self, data: Data, source: Source, gaps: GapHandling) -> FittedUsersClassifier:
        from sklearn.base import clone

        values = data.values[0] if data.values else np.arange(data.sizes[0])
        # Any other estimator may have much to multiply, however small its table.
        with one_blas_thread_if(data.x.size < MANY_VALUES and gives_log_odds(self.estimator)):
            estimator = fit_weighted(clone(self.estimator), source.table, values[data.y[:, 0]], data.counts)
        return FittedUsersClassifier(estimator, values, data, gaps)


GapHandling = Literal["learned", "refused", "untried"]


class FittedUsersClassifier(FittedBox):
    def __init__(self, estimator: Any, values: Array, data: Data, gaps: GapHandling) -> None:
        super().__init__(estimator, values, data, ROWS.most)
        self.gaps, self.reads_gaps = gaps, gaps == "learned"
        weights = _declared_class_weights(innermost(estimator), data.frequencies()[self.slots])
        if weights is not None and data.prior_factors is not None:  # the priors that were asked for replace them
            self.shift = self.shift - np.log(weights)[:, None]
        elif weights is not None:
            self.class_weights = np.ones(len(values))
            self.class_weights[self.slots] = weights

    def log_scores(self, query: Query) -> Array:
        source = query.source
        assert source
        if query.missing is None or not query.missing.any() or self.gaps == "learned":
            return self.scores_of(source)
        if self.gaps == "untried":
            with suppress(ValueError):
                return self.scores_of(source)
        return self.scores_of(source.filled(query.rows(), query.missing.T))

    def scores_of(self, source: Source) -> Array:
        return estimator_log_scores(self.estimator, self._as_it_was_fitted(source))

    def _as_it_was_fitted(self, source: Source) -> Any:
        """The columns that the estimator knows, by name and in its order. A frozen one may know other names."""
        table = source.table
        if not hasattr(self.estimator, "feature_names_in_"):
            named = source.is_frame and all(isinstance(name, str) for name in table.columns)
            return table.to_numpy() if named and hasattr(self.estimator, "n_features_in_") else table
        wanted = list(self.estimator.feature_names_in_)
        if not source.is_frame:
            import pandas

            return pandas.DataFrame(table, columns=wanted)
        lacking = [name for name in wanted if name not in table.columns]
        hints = [name for name in table.columns if str(name).startswith(HINT) and name not in wanted]
        if len(lacking) != len(hints):
            raise ClassifuseError(f"The fitted classifier needs the columns {wanted}, but gets {list(table.columns)}.")
        return table.rename(columns=dict(zip(hints, lacking)))[wanted]


def _declared_class_weights(estimator: Any, frequencies: Array) -> Array | None:
    """The factors by which an estimator's own settings move its priors from the frequencies."""
    settings, inverse = estimator.get_params(deep=False), 1 / np.maximum(frequencies, 1e-300)
    class_weight = settings.get("class_weight")
    if isinstance(class_weight, dict):
        weights = np.array([class_weight.get(value, 1) for value in np.asarray(estimator.classes_).tolist()], float)
    elif (priors := next(_declared_priors(settings), None)) is not None:
        weights = np.asarray(priors, float) * inverse
    elif class_weight in ("balanced", "balanced_subsample") or settings.get("fit_prior") is False:
        weights = inverse
    else:
        return None
    return np.where((frequencies > 0) & (weights > 0), weights, 1)


def _declared_priors(settings: dict[str, Any]) -> Iterator[Any]:
    for name in ("priors", "class_prior"):
        if isinstance(settings.get(name), list | tuple | np.ndarray):
            yield settings[name]
