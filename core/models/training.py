"""Rows to learn from, and the classifiers that methods fit to them. Each classifier is fitted once."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np

from ..base.arrays import Array
from ..base.cache import UNCACHED, Cache, Scope
from ..base.errors import ClassifuseError
from ..base.logspace import log, normalise
from ..base.registry import PLUGINS
from .classifiers.base import Constant, FittedClassifier
from .classifiers.catalogue import classifier_kind, make_classifier
from .classifiers.moments import summarise
from .data import Data
from .folds import Splitter
from .imputation import impute
from .query import Query
from .specification import Choice, ClassWeights

INNER_FOLDS = 5
SUMMARY_FEATURES = 64  # up to this width, one pass for all the covariances beats one for each classifier
MOST_DIGESTED = 1 << 20  # bytes of features; larger parts are not dragged about
_PARTS = Cache(16 << 20, most_groups=1)  # fits by their rows' digest, which outlive the samples that they came from


@dataclass(frozen=True, eq=False)
class TrainingSet:
    data: Data
    cache: Scope = UNCACHED  # stands for these rows, and keeps what was fitted to them

    _held: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def _once[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        """For what one fit asks for twice, since there may be no cache."""
        if key not in self._held:
            self._held[key] = self.cache.get(key, compute)
        return cast(T, self._held[key])

    @cached_property
    def _imputation(self) -> tuple[Data, Array]:
        return impute(self.data)

    @property
    def means(self) -> Array:
        return self._imputation[1]

    @property
    def imputed(self) -> TrainingSet:
        return TrainingSet(self._imputation[0], self.cache)

    @cached_property
    def compresses(self) -> bool:
        """Whether Gaussian classifiers are better fitted to `summarised`."""
        data, n_features = self.data, self.data.x.shape[1]
        if data.covariances is not None or data.missing is not None or n_features > SUMMARY_FEATURES:
            return False
        return bool(len(data.cells[0]) * n_features <= 4 * len(data))

    @cached_property
    def summarised(self) -> TrainingSet:
        return TrainingSet(self.cache.get("summary", lambda: summarise(self.data)), self.cache.within("summary"))

    def with_priors(self, priors: Sequence[ClassWeights]) -> TrainingSet:
        if all(weights is None for weights in priors):
            return self
        return TrainingSet(self.data.with_priors(priors), self.cache.within("priors", tuple(priors)))

    def subset(self, name: Hashable, rows: Array) -> TrainingSet:
        return TrainingSet(self.data.take(rows), self.cache.within("subset", name))

    def sample(self, most: int) -> TrainingSet:
        if len(self.data) <= most:
            return self
        return self.subset(("sample", most), self.data.sample_rows(most))

    def fit_label(self, label: int, classifier: Choice) -> FittedClassifier:
        """A classifier of one label, on all the features."""
        key = ("label", label, classifier)
        return self.cache.get(key, lambda: make_classifier(classifier).fit(self.data.label(label)))

    def fit_part(self, part: Data, classifier: Choice) -> FittedClassifier:
        """A classifier of some of these rows. With a cache, an edit of the other rows does not refit it."""
        fit = partial(make_classifier(classifier).fit, part)
        if self.cache is UNCACHED or part.source or part.values or part.x.nbytes > MOST_DIGESTED:
            return fit()
        return _PARTS.get((PLUGINS.revision, classifier, part.digest), fit)

    def fit_view(self, features: tuple[int, ...], classifier: Choice) -> FittedClassifier:
        if self.compresses and classifier_kind(classifier).gaussian:
            return self.summarised.fit_view(features, classifier)
        key = ("view", features, classifier)
        return self._once(key, lambda: _fit_where_present(self.data.features(features), classifier))

    def held_out_reports(self, features: tuple[int, ...], classifier: Choice, folds: Splitter) -> Array:
        """(classes, n): a view's log-posteriors for each row, from a fit that did not see it."""

        def compute() -> Array:
            own, kind = self.data.features(features), classifier_kind(classifier)
            if kind.holds_out and (reports := _own_reports(self.fit_view(features, classifier), own)) is not None:
                return reports
            fold = self._folds(folds)
            reports = np.empty((own.sizes[0], len(own)))
            for number in range(fold.max() + 1):
                held = fold == number
                if kind.gaussian and self.compresses:
                    rest = self._summary_without(folds, number).features(features)
                else:
                    rest = own.take(~held)
                reports[:, held] = _fit_where_present(rest, classifier).posterior(Query.of(own.take(held)))
            return normalise(reports)

        return self.cache.get(("held out", features, classifier, folds), compute)

    def seen_when_held_out(self, folds: Splitter) -> Array:
        """A mask of the rows whose class has rows in another fold too."""
        fold, classes = self._folds(folds), self.data.y[:, 0]
        filled = np.zeros((self.data.sizes[0], fold.max() + 1), bool)
        filled[classes, fold] = True
        return np.asarray(filled.sum(axis=1)[classes] > 1)

    def _summary_without(self, folds: Splitter, number: int) -> Data:
        """Of the rows outside one fold. All the views share it."""
        key = ("summary without", folds, number)
        return self._once(key, lambda: summarise(self.data.take(self._folds(folds) != number)))

    def _folds(self, folds: Splitter) -> Array:
        return self._once(("inner folds", folds), lambda: self._inner_folds(folds))

    def _inner_folds(self, folds: Splitter) -> Array:
        fold = folds(self.data, INNER_FOLDS, np.random.RandomState(0))
        if not fold.any():
            raise ClassifuseError("Learning how to combine the views needs at least two groups, to hold one out.")
        return fold


def _fit_where_present(data: Data, choice: Choice) -> FittedClassifier:
    """A view learns from the rows where it has data, unless its classifier can learn from the gaps too."""
    classifier = make_classifier(choice)
    if data.missing is not None and (absent := data.missing.all(axis=1)).any():
        if fitted := classifier.fit_to_gaps(data):
            return fitted
        priors = data.priors()
        if absent.all():
            return Constant(priors)
        data = replace(data.take(_rows_to_learn_from(data)), prior_factors=None).with_priors([priors])
    return classifier.fit(data)


def _rows_to_learn_from(data: Data) -> Array:
    """A class that a view never saw keeps its imputed rows, or the view would veto it everywhere."""
    absent = np.zeros(len(data), bool) if data.missing is None else data.missing.all(axis=1)
    unseen = np.bincount(data.y[~absent, 0], minlength=data.sizes[0]) == 0
    return np.asarray(~absent | unseen[data.y[:, 0]])


def _own_reports(fitted: FittedClassifier, data: Data) -> Array | None:
    """Held-out reports from a classifier that needs no folds for them. Rows without data get the priors."""
    rows = _rows_to_learn_from(data)
    if (posterior := fitted.held_out_posterior(data if rows.all() else data.take(rows))) is None:
        return None
    reports = np.repeat(log(fitted.priors)[:, None], len(data), axis=1)
    reports[:, rows] = normalise(posterior)
    return reports
