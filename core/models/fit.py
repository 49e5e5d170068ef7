"""The one function that fits a model."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ..base.arrays import Array
from ..base.cache import UNCACHED, Scope
from ..base.errors import ClassifuseError
from ..base.jobs import in_chunks
from ..base.limits import CHAIN_STATES
from .classifiers.catalogue import classifier_kind
from .data import WIDE, Data
from .model import Model
from .query import Query
from .registry import method_of, resolved_method
from .source import Source
from .specification import Choice, Specification, View
from .threshold import Thresholded
from .training import TrainingSet


@dataclass(frozen=True, eq=False)
class Prediction:
    labels: Array  # (n, n_labels) class positions
    tied: Array  # (n, n_labels)
    log_proba: list[Array]  # (n, classes) for each label; empty unless asked for


@dataclass(frozen=True, eq=False)
class FittedModel:
    """A model, with the feature means that it learned for filling gaps."""

    model: Model
    means: Array
    sizes: tuple[int, ...]
    chunk: int  # how many points to decide at once, for the arrays to stay in the processor's cache
    thread_safe: bool

    def query(self, rows: Array, cache: Scope = UNCACHED, source: Source | None = None) -> Query:
        # Turning a wide table costs more than it gains, since its rows are long enough for numpy as they are.
        coords = rows.T if rows.shape[1] > WIDE else np.ascontiguousarray(rows.T)
        gaps = np.isnan(coords)
        if gaps.any():
            return Query(np.where(gaps, self.means[:, None], coords), missing=gaps, source=source, cache=cache)
        return Query(coords, source=source, cache=cache)

    def predict(self, rows: Array, probabilities: bool = False, source: Source | None = None) -> Prediction:
        return predict_together([self], rows, probabilities, source=source)[0]


def predict_together(
    models: Sequence[FittedModel],
    rows: Array,
    probabilities: bool,
    cache: Scope = UNCACHED,
    source: Source | None = None,
) -> list[Prediction]:
    """Each model's prediction for (n, d) rows. An expert that several models share reports only once.

    `cache` stands for these rows, and keeps the slow experts' reports on them for later calls.
    """
    first, n = models[0], len(rows)
    results = [
        Prediction(
            np.empty((len(first.sizes), n), np.intp).T,
            np.empty((len(first.sizes), n), bool).T,
            [np.empty((size, n)).T for size in first.sizes] if probabilities else [],
        )
        for _ in models
    ]

    def work(part: slice) -> None:
        kept = cache.within(part.start, part.stop)
        shared = first.query(rows[part], kept, source and source.take(part))
        for fitted, result in zip(models, results):
            same_filling = shared.missing is None or np.array_equal(fitted.means, first.means)
            query = shared if same_filling else fitted.query(rows[part], source=shared.source)
            for label, decision in enumerate(fitted.model.decide(query)):
                result.labels[part, label], result.tied[part, label] = decision.labels, decision.tied
                if probabilities:
                    result.log_proba[label][part] = decision.log_proba.T

    if n:
        size = min(2_000_000 // rows.shape[1], *(fitted.chunk for fitted in models))
        in_chunks(work, n, size, alone=not all(fitted.thread_safe for fitted in models))
    return results


def expert_views(specification: Specification) -> Sequence[View]:
    """The views to which a method for one label fits a classifier each."""
    method = method_of(specification.method)
    if method.expert_views:
        return method.expert_views(replace(specification, method=resolved_method(specification.method)))
    return specification.views if method.uses_views and method.uses_classifier else ()


def classifiers_in(specification: Specification) -> list[Choice]:
    """The classifiers that the method will fit."""
    method = method_of(specification.method)
    if method.expert_views or method.uses_views:
        return [specification.classifier_of(view) for view in expert_views(specification)]
    return [specification.classifier, *specification.label_classifiers] if method.uses_classifier else []


def takes_moments(specification: Specification) -> bool:
    """Whether means and covariances are all that the fit needs."""
    gaussian = all(classifier_kind(choice).gaussian for choice in classifiers_in(specification))
    return gaussian and method_of(specification.method).takes_moments


def _chunk_size(data: Data, n_views: int) -> int:
    """The same for every method, so that they ask their experts about the same runs of rows."""
    n_cells, n_labels = len(data.cells[0]), len(data.sizes)
    if data.true_parameters:  # the Bayes classifier weighs every blob
        n_cells = max(n_cells, len(data))
    width = max(n_cells, sum(data.sizes)) * (max(n_views, 1) if n_labels == 1 else n_labels)
    if n_labels > 2:
        width = max(width, min(n_cells, CHAIN_STATES.most) ** 2 // 2)
    return int(np.clip(400_000 // width, min(1024, 4_000_000 // width + 1), 24_576))


def fit_model(specification: Specification, training: TrainingSet) -> FittedModel:
    """Fit a specification. Gaps are imputed from these rows alone."""
    if threshold := specification.threshold:
        plain = replace(specification, threshold=None)
        inner = training.cache.get(plain, lambda: fit_model(plain, training))  # moving a threshold refits nothing
        return dataclasses.replace(inner, model=Thresholded(inner.model, threshold))
    method = method_of(specification.method)
    method.check_labels(len(training.data.sizes))
    specification = replace(specification, method=resolved_method(specification.method))
    from_moments, true_parameters = takes_moments(specification), training.data.true_parameters
    if true_parameters and not from_moments:
        raise ClassifuseError("Only the built-in Gaussian classifiers can be fitted to true parameters.")
    if method.needs_truth and not true_parameters:
        raise ClassifuseError(f"“{method.name}” needs the true distribution: call fit_gaussians.")

    means, training = training.means, training.imputed
    data = training.data
    if from_moments and training.compresses:
        training = training.summarised
    model = method.fit(training.with_priors(specification.priors), specification)
    thread_safe = all(classifier_kind(choice).thread_safe for choice in classifiers_in(specification))
    return FittedModel(model, means, data.sizes, _chunk_size(data, len(specification.views)), thread_safe)
