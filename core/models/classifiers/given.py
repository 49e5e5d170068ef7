"""A model's saved outputs as an expert. Nothing is fitted to them."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.errors import ClassifuseError
from ...base.logspace import log
from ..data import Data
from ..query import Query
from .base import Classifier, FittedClassifier

SCALES = {
    "auto": "Judge by the values",
    "probabilities": "Probabilities or counts",
    "log-probabilities": "Log-probabilities",
    "logits": "Logits",
}
ROUNDED = 0.03  # how far from 1 rounded probabilities may sum
NO_CHANCE = -1000.0  # stands for a log-probability of −inf, which a table of features cannot hold


def sum_to_one(values: Array) -> bool:
    """Whether (n, columns) values are probabilities of all the classes."""
    return bool((values >= 0).all() and (np.abs(values.sum(axis=1) - 1) <= ROUNDED).all())


def scale_of(values: Array) -> str:
    """What (n, columns) outputs without gaps are."""
    several = values.shape[1] > 1
    if (values >= 0).all():
        counts = several and (sum_to_one(values / 100) or not (values % 1).any())
        return "probabilities" if counts or (values <= 1 + 1e-6).all() else "logits"
    if (values <= 1e-6).all() and (not several or sum_to_one(np.exp(values))):
        return "log-probabilities"
    return "logits"


@dataclass(frozen=True)
class Given(Classifier):
    """The columns stand in the order of the classes. A `lone` one is for the second of two, unless "first"."""

    scale: str = "auto"
    lone: str = "auto"

    @property
    def first(self) -> bool:
        return self.lone == "first"

    def fit(self, data: Data) -> FittedClassifier:
        n_columns, n_classes = data.x.shape[1], data.sizes[0]
        if n_columns != n_classes and (n_columns, n_classes) != (1, 2):
            raise ClassifuseError(
                f"Saved outputs need one column for each of the {n_classes} classes, but a view has {n_columns}."
            )
        values = data.x if data.missing is None or self.scale != "auto" else data.x[~data.missing.any(axis=1)]
        return FittedGiven(self.resolved(values), data.priors(), data.frequencies())

    def resolved(self, values: Array) -> Given:
        """With its scale known, from (n, columns) values if need be."""
        if self.scale != "auto":
            return self
        return Given(scale_of(values[~np.isnan(values).any(axis=1)]), self.lone)

    def fit_to_gaps(self, data: Data) -> FittedClassifier:
        return self.fit(data)

    def log_scores(self, values: Array) -> Array:
        """(classes, n) from (columns, n), up to a constant for each point. The scale must be known."""
        if self.scale == "log-probabilities":
            values = np.where(values == NO_CHANCE, -np.inf, values)
        if len(values) > 1:
            return log(np.maximum(values, 0)) if self.scale == "probabilities" else values.copy()
        if self.scale == "probabilities":
            own, other = log(values[0].clip(0, 1)), log(1 - values[0].clip(0, 1))
        elif self.scale == "log-probabilities":
            own = np.minimum(values[0], 0)
            other = log(-np.expm1(own))
        else:
            own, other = values[0], np.zeros(values.shape[1])
        return np.stack([own, other] if self.first else [other, own])

    def values(self, log_proba: Array, n_columns: int) -> Array:
        """(columns, n): the outputs that these log-probabilities (classes, n) would be saved as."""
        if n_columns == 1:
            own, other = log_proba if self.first else log_proba[::-1]
            log_proba = (own - other if self.scale == "logits" else own)[None]
        return np.exp(log_proba) if self.scale == "probabilities" else log_proba

    def check(self, values: Array) -> None:
        """Refuse (columns, n) values that are plainly on another scale."""
        if not values.size:
            return
        if self.scale == "probabilities":
            wrong = values.min() < -1e-6 or (len(values) == 1 and values.max() > 1 + 1e-6)
        else:
            wrong = len(values) > 1 and values.min() >= 0 and np.abs(values.sum(axis=0) - 1).max() < 1e-3
            wrong |= self.scale == "log-probabilities" and len(values) == 1 and values.max() > 1e-6
        if wrong:
            raise ClassifuseError(
                f"A view's saved outputs should be {self.scale}, but these run from {values.min():.3g} to "
                f"{values.max():.3g}."
            )


class FittedGiven(FittedClassifier):
    """The outputs are taken to suit the observed frequencies, so other priors shift them."""

    def __init__(self, given: Given, priors: Array, frequencies: Array) -> None:
        self.given, self.priors = given, priors
        self.prior_ratios = priors / np.maximum(frequencies, 1e-300)

    def answer(self, query: Query) -> tuple[Array, Array | None]:
        values = query.rows().T
        gaps = None if query.missing is None else query.missing.any(axis=0)
        if query.plane is None:
            self.given.check(values if gaps is None else values[:, ~gaps])
        scores = self.given.log_scores(values)
        scores += log(self.prior_ratios)[:, None]
        silent = scores.max(axis=0) == -np.inf
        if gaps is not None:
            silent |= gaps
        if not silent.any():
            return scores, None
        scores[:, silent] = log(self.priors)[:, None]
        return scores, silent

    def posterior(self, query: Query) -> Array:
        return self.answer(query)[0]

    def held_out_posterior(self, data: Data) -> Array:
        return self.posterior(Query.of(data))
