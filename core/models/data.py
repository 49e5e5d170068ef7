"""Training data, in the one form that every method fits."""

import hashlib
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..base.arrays import Array, as_index
from .source import Source

RAKING_ROUNDS = 50
RARE_ROWS = 100
WIDE = 32  # features; with fewer, numpy is faster along the rows of a table that has been turned on its side
MOST_COUNTED = 1 << 20  # up to this many possible combinations, counting them all beats sorting the rows


@dataclass(frozen=True, eq=False)
class Data:
    """Labelled rows.

    With `counts` and `covariances`, each row stands for a whole Gaussian. That is how true parameters
    are fitted, and how many samples are summarised once for several Gaussian classifiers.
    """

    x: Array  # (n, d); NaN is a gap
    y: Array  # (n, n_labels) class positions
    sizes: tuple[int, ...]  # classes in each label, with or without rows
    counts: Array | None = None  # (n,) how many samples each row stands for
    covariances: Array | None = None  # (n, d, d)
    true_parameters: bool = False  # the Gaussians are known, not estimated, so there is nothing to shrink
    prior_factors: Array | None = None  # (n,) factors that turn observed frequencies into the wanted priors
    groups: Array | None = None  # (n,) rows that stay together in every split
    missing: Array | None = None  # (n, d), true where a value was imputed
    values: tuple[Array, ...] | None = None  # the classes as a user's estimator knows them
    source: Source | None = None  # the rows as a user's estimator knows them

    def __len__(self) -> int:
        return len(self.x)

    @property
    def n_samples(self) -> float:
        return len(self) if self.counts is None else float(self.counts.sum())

    @property
    def digest(self) -> bytes:
        """Equal only for the same rows. It does not cover `values` and `source`."""
        arrays = self.x, self.y, self.counts, self.covariances, self.prior_factors, self.groups, self.missing
        shapes = [None if part is None else part.shape for part in arrays]
        digest = hashlib.blake2b(repr((shapes, self.sizes, self.true_parameters)).encode())
        for part in arrays:
            if part is not None:
                digest.update(part.tobytes())
        return digest.digest()

    def take(self, rows: Array) -> Data:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows

        def taken(part: Array | None) -> Array | None:
            return None if part is None else part[rows]

        return replace(
            self,
            x=self.x.take(rows, axis=0),
            y=self.y.take(rows, axis=0),
            counts=taken(self.counts),
            covariances=taken(self.covariances),
            prior_factors=taken(self.prior_factors),
            groups=taken(self.groups),
            missing=taken(self.missing),
            source=self.source and self.source.take(rows),
        )

    def sample_rows(self, most: int) -> Array:
        """The positions of about `most` rows, always the same ones. A rare cell keeps more than its share."""
        if len(self) <= most:
            return np.arange(len(self))
        cell = self.cells[1]
        sizes = np.bincount(cell)
        chances = np.maximum(most / len(self), min(RARE_ROWS, most / len(sizes)) / sizes)
        return np.flatnonzero(np.random.RandomState(0).random_sample(len(self)) < chances[cell])

    def sample(self, most: int) -> Data:
        return self if len(self) <= most else self.take(self.sample_rows(most))

    def features(self, columns: Sequence[int]) -> Data:
        index, picker = list(columns), as_index(tuple(columns))
        whole_runs = isinstance(picker, slice) and len(index) > WIDE
        return replace(
            self,
            x=np.ascontiguousarray(self.x[:, picker]) if whole_runs else self.x.take(index, axis=1),
            covariances=None if self.covariances is None else self.covariances[:, index][:, :, index],
            missing=None if self.missing is None else self.missing[:, index],
            source=self.source and self.source.features(index),
        )

    def extended(self, columns: Array) -> Data:
        """With more features, each constant within a row."""
        extra = (0, columns.shape[1])
        covariances = None if self.covariances is None else np.pad(self.covariances, ((0, 0), extra, extra))
        return replace(
            self,
            x=np.hstack([self.x, columns]),
            covariances=covariances,
            missing=None if self.missing is None else np.pad(self.missing, ((0, 0), extra)),
            source=self.source and self.source.extended(columns),
        )

    def label(self, index: int) -> Data:
        values = self.values and (self.values[index],)
        return replace(self, y=self.y[:, index : index + 1], sizes=(self.sizes[index],), values=values)

    def relabelled(self, classes: Array, size: int) -> Data:
        return replace(self, y=classes[:, None], sizes=(size,), values=None)

    def frequencies(self, label: int = 0) -> Array:
        return _shares(self.y[:, label], self.counts, self.sizes[label])

    def priors(self, label: int = 0) -> Array:
        if self.prior_factors is None:
            return self.frequencies(label)
        weights = self.prior_factors if self.counts is None else self.prior_factors * self.counts
        if not weights.any():
            return self.frequencies(label)
        return _shares(self.y[:, label], weights, self.sizes[label])

    @cached_property
    def cells(self) -> tuple[Array, Array]:
        """The class combinations that have rows, (m, n_labels), and each row's position among them."""
        return combinations_of(self.y, self.sizes)

    def by_cell(self) -> Data:
        """One label whose classes are the occupied cells."""
        cells, position = self.cells
        return self.relabelled(position, len(cells))

    def centred_cells(self) -> Iterator[tuple[int, float, Array, Array]]:
        """For each occupied cell: one of its rows, its number of samples, its mean, and its (d, n) residuals.

        Rows that count more than once have their residuals scaled, so that R Rᵀ is the scatter.
        Measuring from a row of the cell makes the residuals of a constant feature exactly zero.
        """
        cells, position = self.cells
        order = np.argsort(position.astype(np.min_scalar_type(len(cells))), kind="stable")
        ends = np.cumsum(np.bincount(position))
        for start, end in zip([0, *ends], ends):
            first = order[start]
            rows = self.x.take(order[start:end], axis=0)
            if rows.shape[1] > WIDE:
                residuals = np.subtract(rows, self.x[first], out=rows.astype(float, copy=False)).T
            else:
                residuals = np.subtract(rows.T, self.x[first, :, None], order="C")
            counts = None if self.counts is None else self.counts[order[start:end]]
            total = end - start if counts is None else counts.sum()
            shift = (residuals.sum(axis=1) if counts is None else residuals @ counts) / total
            residuals -= shift[:, None]
            if counts is not None:
                residuals *= np.sqrt(counts)
            yield first, float(total), self.x[first] + shift, residuals

    def with_priors(self, wanted: Sequence[ArrayLike | None]) -> Data:
        """Reweight the rows until each label's priors are as wanted (None: as observed), by raking."""
        targets = [(label, np.asarray(weights, float)) for label, weights in enumerate(wanted) if weights is not None]
        if not targets:
            return self
        cells, position = self.cells
        observed = np.bincount(position, self.counts)
        factors = np.ones(len(cells))
        for _ in range(RAKING_ROUNDS if len(targets) > 1 else 1):
            for label, target in targets:
                classes = cells[:, label]
                shares = _shares(classes, observed * factors, self.sizes[label])[classes]
                factors = factors * (target / target.sum())[classes] / np.maximum(shares, 1e-300)
        return replace(self, prior_factors=factors[position])


def combinations_of(classes: Array, sizes: tuple[int, ...]) -> tuple[Array, Array]:
    """The distinct rows of (n, n_labels) class positions, sorted, and each row's position among them."""
    if math.prod(sizes) > MOST_COUNTED:
        cells, position = np.unique(classes, axis=0, return_inverse=True)
        return cells, position.ravel()
    flat = np.ravel_multi_index(tuple(classes.T), sizes)
    occupied = np.bincount(flat, minlength=1) > 0
    cells = np.stack(np.unravel_index(np.flatnonzero(occupied), sizes), axis=1)
    return cells, (np.cumsum(occupied) - 1)[flat]


def _shares(classes: Array, weights: Array | None, size: int) -> Array:
    totals = np.bincount(classes, weights, size)
    return np.asarray(totals / totals.sum())
