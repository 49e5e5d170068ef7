"""Class means and covariances, and the scale-free repair of singular ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from ...base.arrays import Array
from ..data import Data
from .covariance import Covariance
from .shrinkage import FLOOR, SINGULAR, Whitening, shrunk_whitening

FEWEST_THIN = 100  # features, below which the whole covariance costs next to nothing


@dataclass(frozen=True)
class Moments:
    """Of the k classes that have rows. Covariances divide by n."""

    classes: Array  # (k,)
    counts: Array  # (k,)
    means: Array  # (k, d)
    variances: Array  # (k, d)
    covariances: Array  # (k, d, d), or (1, d, d) when pooled, or empty when only variances were asked for
    root: Array | None = None  # (n, d) for a wide table, instead of the pooled covariance rootᵀ root

    @cached_property
    def shares(self) -> Array:
        return np.asarray(self.counts / self.counts.sum())

    @cached_property
    def covariance(self) -> Covariance:
        """The pooled one."""
        if self.root is not None:
            return Covariance(self.root, self.means - self.means[0])
        if len(self.covariances) == 1:
            return Covariance(self.covariances[0])
        return Covariance(np.einsum("k,kij->ij", self.shares, self.covariances))

    @property
    def pooled(self) -> Array:
        return self.covariance.matrix

    @cached_property
    def freedoms(self) -> Array:
        """(k,) each class's degrees of freedom."""
        return np.asarray(np.maximum(self.counts - 1, 0))

    @cached_property
    def freedom(self) -> float:
        return float(self.freedoms.sum())

    def inverse_scale(self) -> Array:
        """(d,) one over each feature's spread within classes, or failing that between them.

        A feature that is constant throughout gets 0, which removes it.
        """
        shares = self.shares
        variance = shares @ self.variances
        if variance.all():
            return np.asarray(variance**-0.5)
        offsets = self.means - self.means[0]
        variance = np.where(variance > 0, variance, shares @ (offsets - shares @ offsets) ** 2)
        return np.asarray(np.where(variance > 0, variance, np.inf) ** -0.5)

    @property
    def unbiasing(self) -> float:
        """The factor from the pooled covariance to its unbiased estimate."""
        return float(self.counts.sum() / self.freedom) if self.freedom > 0 else 1.0

    def shrunk_whitening(self) -> Whitening:
        return shrunk_whitening(self.covariance.times(self.unbiasing), self.freedom, self.inverse_scale())

    def whitener(self, shrink: bool = False) -> Array:
        """(d', d) W with W Σ Wᵀ = I for the pooled covariance Σ: shrunk, or else repaired only if singular.

        With fewer degrees of freedom than features, Σ is shrunk towards its diagonal. Otherwise the
        features are truly collinear, and the empty directions get a small floor.
        """
        if shrink:
            return self.shrunk_whitening().rows
        scale = self.inverse_scale()
        values, vectors = self.covariance.spectrum(scale)
        if values[0] < SINGULAR:
            size = int(np.count_nonzero(scale))
            if self.freedom < size and np.count_nonzero(values >= SINGULAR) < size:
                values = values + prior_weight(size, self.freedom) * (1 - values)
            values = np.where(values < SINGULAR, FLOOR, values)
        return np.asarray((vectors * values[-vectors.shape[1] :] ** -0.5).T * scale)


def prior_weight(size: float, freedom: Array | float) -> Array:
    """How much a singular covariance leans on its target: as if that had been seen size + 1 times."""
    return np.asarray((size + 1) / (size + 1 + np.maximum(freedom, 0)))


Needs = Literal["none", "pooled", "per class"]  # which covariances are wanted, besides the variances


def moments(data: Data, covariances: Needs) -> Moments:
    if data.covariances is not None and data.counts is not None:
        return _merge_gaussians(data.x, data.y[:, 0], data.counts, data.covariances)
    rows, counts, means, variances, scatters = [], [], [], [], list[Array]()
    thin = covariances == "pooled" and data.x.shape[1] > max(FEWEST_THIN, 2 * len(data))
    roots = []
    for row, count, mean, residuals in data.centred_cells():
        rows.append(row)
        counts.append(count)
        means.append(mean)
        variances.append(np.einsum("dn,dn->d", residuals, residuals) / count)
        if covariances == "per class":
            scatters.append(residuals @ residuals.T / count)
        elif thin:
            roots.append(residuals.T / data.n_samples**0.5)
        elif covariances == "pooled" and scatters:
            scatters[0] += residuals @ residuals.T
        elif covariances == "pooled":
            scatters.append(residuals @ residuals.T)
    if covariances == "pooled" and scatters:
        scatters[0] /= data.n_samples
    root = np.vstack(roots) if thin else None
    return Moments(
        data.y[rows, 0], np.array(counts, float), np.array(means), np.array(variances), np.array(scatters), root
    )


def summarise(data: Data) -> Data:
    """One Gaussian row for each cell: all that a Gaussian classifier needs."""
    parts = [(row, mean, r @ r.T / count, count) for row, count, mean, r in data.centred_cells()]
    rows, means, covariances, counts = map(np.array, zip(*parts))
    return replace(data.take(rows), x=means, covariances=covariances, counts=counts.astype(float), groups=None)


def _merge_gaussians(centres: Array, y: Array, row_counts: Array, row_covariances: Array) -> Moments:
    classes = np.flatnonzero(np.bincount(y))
    if len(classes) == len(y):
        order = y.argsort()
        counts, means, covariances = row_counts[order], centres[order], row_covariances[order]
    else:
        slot = classes.searchsorted(y)
        share = (y == classes[:, None]) * row_counts
        counts = share.sum(axis=1)
        share /= counts[:, None]
        anchors = centres[share.argmax(axis=1)]
        means = anchors + share @ (centres - anchors[slot])
        offsets = centres - means[slot]
        covariances = np.tensordot(share, row_covariances + offsets[:, :, None] * offsets[:, None, :], 1)
    return Moments(classes, counts, means, covariances.diagonal(axis1=1, axis2=2), covariances)
