"""The two interfaces: a classifier before and after fitting."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Array
from ...base.errors import ClassifuseError
from ...base.logspace import log, softmax
from ..data import Data
from ..query import Query


class FittedClassifier(ABC):
    """A fitted classifier. Each method gives (classes, n) logarithms, up to a constant for each point.

    A class without training rows scores −inf.
    """

    priors: Array
    reads_gaps = False  # it learned from gaps, so it answers for a row that has nothing else
    class_weights: Array | None = None  # (classes,) factors that it applies to the priors by itself

    @property
    def estimator(self) -> Any:
        """What users see in `estimators_`: the scikit-learn estimator inside, if there is one."""
        return self

    def predict_proba(self, X: ArrayLike) -> Array:
        """(n, classes) for rows of the features that this classifier was fitted to."""
        return softmax(self.posterior(Query(np.asarray(X, float).T))).T

    @abstractmethod
    def posterior(self, query: Query) -> Array: ...

    def answer(self, query: Query) -> tuple[Array, Array | None]:
        """The posterior, and a mask (n,) of the points about which it has nothing to say, if there are any."""
        return self.posterior(query), None

    def held_out_posterior(self, data: Data) -> Array | None:
        """For each of its training rows, as if it had not seen that row's group. None if that takes folds."""
        return None

    def without_priors(self, posterior: Array) -> Array:
        """The density."""
        return np.asarray(posterior - log(np.where(self.priors > 0, self.priors, 1))[:, None])

    def kernel(self, query: Query) -> Array:
        """The density without its normaliser, as in Cicconet's equations (1) and (2)."""
        raise ClassifuseError("Only Gaussian classifiers have kernels. Let the views report posteriors.")


class Classifier(ABC):
    """An unfitted classifier for data with one label."""

    @abstractmethod
    def fit(self, data: Data) -> FittedClassifier: ...

    def fit_to_gaps(self, data: Data) -> FittedClassifier | None:
        """Fit to the rows with their gaps unfilled. None if this classifier cannot take gaps."""
        return None


class Constant(FittedClassifier):
    """The priors, everywhere: for data with one class, and for the majority baseline."""

    def __init__(self, priors: Array) -> None:
        self.priors = priors

    def posterior(self, query: Query) -> Array:
        return np.repeat(log(self.priors)[:, None], query.n, axis=1)

    def kernel(self, query: Query) -> Array:
        return self.without_priors(self.posterior(query))
