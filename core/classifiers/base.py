"""The two interfaces: a classifier before and after fitting."""

from abc import ABC, abstractmethod

import numpy as np

from ..data import Data
from ..errors import ClassifuseError
from ..logspace import Array, log
from ..query import Query


class Scorer(ABC):
    """A fitted classifier. Each method gives (classes, n) logarithms, up to a constant for each point.

    A class without training rows scores −inf.
    """

    priors: Array

    @abstractmethod
    def posterior(self, query: Query) -> Array: ...

    def density(self, query: Query) -> Array:
        return np.asarray(self.posterior(query) - log(np.where(self.priors > 0, self.priors, 1))[:, None])

    def kernel(self, query: Query) -> Array:
        """The density without its normaliser, as in Cicconet's equations (1) and (2)."""
        raise ClassifuseError("Only Gaussian classifiers have kernels. Let the views report posteriors.")


class Classifier(ABC):
    """An unfitted classifier for data with one label."""

    takes_moments = False  # whether rows may stand for whole Gaussians
    thread_safe = True  # whether several threads may ask a fitted one for scores at once

    @abstractmethod
    def fit(self, data: Data) -> Scorer: ...


class Constant(Scorer):
    """The priors, everywhere: for data with one class, and for the majority baseline."""

    def __init__(self, priors: Array) -> None:
        self.priors = priors

    def posterior(self, query: Query) -> Array:
        return np.repeat(log(self.priors)[:, None], query.n, axis=1)

    def kernel(self, query: Query) -> Array:
        return self.density(query)
