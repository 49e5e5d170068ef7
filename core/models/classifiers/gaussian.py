"""Gaussian classifiers, Fisher's linear discriminant among them.

No result depends on a feature's units or offset (for the isotropic model: on a common scale).
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.limits import FIT_BYTES
from ...base.logspace import log
from ..data import Data
from ..query import Query
from .base import Classifier, Constant, FittedClassifier
from .moments import Moments, Needs, moments, prior_weight
from .shrinkage import SINGULAR, class_strength, shrunk


@dataclass(frozen=True)
class Gaussian(Classifier):
    """A Gaussian for each class.

    `covariance` is "pooled" (Fisher's linear discriminant), "full", "diagonal" or "isotropic".
    `dimensions` is Fisher's L: how many leading discriminant directions to keep, 0 for all.
    `shrinkage` is "auto", or "none" for the textbook estimate.
    """

    covariance: str = "pooled"
    dimensions: int = 0
    shrinkage: str = "auto"

    def fit(self, data: Data) -> FittedClassifier:
        needs: Needs = "pooled" if self.covariance == "pooled" else "per class" if self.covariance == "full" else "none"
        if needs == "per class":
            FIT_BYTES.check(full_covariance_bytes(data.x.shape[1], data.sizes[0]))
        found, shrink = moments(data, needs), shrinks(self.shrinkage, data)
        if len(found.classes) == 1:
            return Constant(data.priors())
        if self.covariance != "pooled":
            return Quadratic(found, *SHAPES[self.covariance](found, shrink), data.priors())
        centre, whitener = found.shares @ found.means, found.whitener(shrink)
        if 0 < self.dimensions < min(len(found.classes) - 1, len(whitener)):
            whitener = discriminants(found, whitener)[: self.dimensions]
        return Linear(found.classes, (found.means - centre) @ whitener.T, whitener, centre, data.priors())


def full_covariance_bytes(n_features: int, n_classes: int) -> int:
    """The most that a fit holds at once: about four matrices for each class."""
    return 34 * n_classes * n_features**2


def shrinks(shrinkage: str, data: Data) -> bool:
    return shrinkage == "auto" and not data.true_parameters


def discriminants(found: Moments, whitener: Array) -> Array:
    """Fisher's directions as rows, best first, scaled to unit variance within the classes."""
    white = (found.means - found.shares @ found.means) @ whitener.T
    weighted = white * np.sqrt(found.shares)[:, None]
    return np.asarray(np.linalg.svd(weighted, full_matrices=len(white) < 3)[2] @ whitener)


class Linear(FittedClassifier):
    """Unit Gaussians at `white_means`, in the space `whitener @ (x − centre)`."""

    def __init__(self, classes: Array, white_means: Array, whitener: Array, centre: Array, priors: Array) -> None:
        self.priors, self.centre = priors, centre
        self.weights = np.zeros((len(priors), len(centre)))
        self.weights[classes] = white_means @ whitener
        self.offset = np.zeros(len(priors))
        self.offset[classes] = np.log(np.maximum(priors[classes], 1e-300)) - 0.5 * (white_means**2).sum(axis=1)
        self.impossible = None if priors.all() else priors == 0

    def posterior(self, query: Query) -> Array:
        scores = query.linear(self.weights, self.centre, self.offset)
        if self.impossible is not None:
            scores[self.impossible] = -np.inf
        return scores

    def kernel(self, query: Query) -> Array:
        return self.without_priors(self.posterior(query))  # every class has the same normaliser


class LinearStack:
    """Several linear classifiers of the same features and classes, which answer in one matrix product."""

    def __init__(self, members: Sequence[Linear]) -> None:
        self.count, self.centre = len(members), members[0].centre
        self.weights = np.vstack([member.weights for member in members])
        self.offset = np.concatenate([own.offset + own.weights @ (self.centre - own.centre) for own in members])
        self.impossible = np.flatnonzero(np.concatenate([member.priors == 0 for member in members]))

    def posteriors(self, query: Query) -> Array:
        """(members, classes, n)"""
        scores = query.linear(self.weights, self.centre, self.offset)
        scores[self.impossible] = -np.inf
        return scores.reshape(self.count, len(scores) // self.count, query.n)


class Quadratic(FittedClassifier):
    def __init__(self, found: Moments, whiteners: Array, log_normalisers: Array, priors: Array) -> None:
        self.classes, self.means, self.whiteners, self.priors = found.classes, found.means, whiteners, priors
        self.offset = log(priors)
        self.offset[self.classes] += log_normalisers

    def kernel(self, query: Query) -> Array:
        exponents = query.distances(self.whiteners, self.means)
        exponents *= -0.5
        if len(self.classes) == len(self.priors):
            return exponents
        scores = np.full((len(self.priors), query.n), -np.inf)
        scores[self.classes] = exponents
        return scores

    def posterior(self, query: Query) -> Array:
        scores = self.kernel(query)
        scores += self.offset[:, None]
        return scores


def _class_unbiasing(found: Moments) -> Array:
    return np.asarray(found.counts / np.maximum(found.freedoms, 1))


def _shrunk_full(found: Moments) -> tuple[Array, Array]:
    common, freedoms = found.shrunk_whitening(), found.freedoms
    white = common.seen @ found.covariances @ common.seen.T * _class_unbiasing(found)[:, None, None]
    # The classes are compared with their own average. Against the shrunk one, the shrinkage itself would
    # look like a difference between them.
    average = (freedoms @ white.diagonal(axis1=1, axis2=2) / max(found.freedom, 1)) ** -0.5
    strength = class_strength(list(np.linalg.eigvalsh(white * average * average[:, None])), freedoms)
    values, vectors = np.linalg.eigh(white)
    values = shrunk(values, freedoms[:, None], strength)
    own = (vectors * values[:, None, :] ** -0.5).transpose(0, 2, 1) @ common.seen
    shared = np.broadcast_to(common.unseen, (len(own), *common.unseen.shape))
    return np.concatenate([own, shared], axis=1), -0.5 * np.log(values).sum(axis=1)


def _shrunk_variances(variances: Array, freedoms: Array) -> Array:
    """(classes, m) unbiased variances, relative to the pooled ones, shrunk towards 1."""
    return shrunk(variances, freedoms[:, None], class_strength(list(variances), freedoms, separately=True))


def _full(found: Moments, shrink: bool) -> tuple[Array, Array]:
    """Without shrinkage, a class's covariance leans on the pooled one only where it is singular."""
    if shrink:
        return _shrunk_full(found)
    common = found.whitener()
    unit = np.eye(len(common))
    repair = unit - common @ found.pooled @ common.T  # whatever the pooled covariance needed
    values, vectors = np.linalg.eigh(common @ found.covariances @ common.T + repair)
    constant = ~found.variances.any(axis=1)  # such a class's values are only the repair's rounding error
    singular = constant | (values[:, 0] < SINGULAR * values[:, -1].clip(1e-6))
    weight = prior_weight(len(common), found.counts - 1) * singular
    values = values + weight[:, None] * (1 - values)
    whiteners = (vectors * values[:, None, :] ** -0.5).transpose(0, 2, 1) @ common
    return whiteners, -0.5 * np.log(values).sum(axis=1)


def _diagonal(found: Moments, shrink: bool) -> tuple[Array, Array]:
    scale = found.inverse_scale()
    relative = found.variances * scale**2
    if shrink:
        unbiased = relative * _class_unbiasing(found)[:, None] / found.unbiasing
        varying = relative.any(axis=0)
        relative = np.full(relative.shape, prior_weight(1, found.freedom))
        relative[:, varying] = _shrunk_variances(unbiased[:, varying], found.freedoms) * found.unbiasing
    else:
        relative = np.where(relative > 0, relative, prior_weight(1, found.freedoms)[:, None])
    return scale * relative**-0.5, -0.5 * np.log(relative[:, scale > 0]).sum(axis=1)


def _isotropic(found: Moments, shrink: bool) -> tuple[Array, Array]:
    scale = found.inverse_scale()
    used = scale > 0
    size = max(int(used.sum()), 1)
    variances = found.variances.sum(axis=1) / size
    pooled = found.shares @ variances or (scale[used] ** -2.0).sum() / size or 1.0
    if shrink:
        pooled *= found.unbiasing
        unbiased = variances * _class_unbiasing(found) / pooled
        variances = pooled * _shrunk_variances(unbiased[:, None], size * found.freedoms)[:, 0]
    else:
        variances = np.where(variances > 0, variances, pooled * prior_weight(1, found.freedoms))
    return used * variances[:, None] ** -0.5, -0.5 * used.sum() * np.log(variances / pooled)


# Each gives every class's whitener, and the logarithm of its density's normaliser.
SHAPES = {"full": _full, "diagonal": _diagonal, "isotropic": _isotropic}
