"""Training data, in the one form that every method fits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from .logspace import Array


@dataclass(frozen=True, eq=False)
class Data:
    """Labelled rows.

    With `count` and `spread`, each row stands for a whole Gaussian. That is how true parameters
    are fitted, and how many samples are summarised once for several Gaussian classifiers.
    """

    x: Array  # (n, d); NaN is a gap
    y: Array  # (n, n_labels) class positions
    sizes: tuple[int, ...]  # classes in each label, with or without rows
    count: Array | None = None  # (n,)
    spread: Array | None = None  # (n, d, d)
    tilt: Array | None = None  # (n,) factors that turn observed frequencies into the wanted priors
    groups: Array | None = None  # (n,) rows that stay together in every split
    missing: Array | None = None  # (n, d), true where a value was imputed
    values: tuple[Array, ...] | None = None  # the classes as a user's estimator knows them
    names: tuple[str, ...] | None = None  # the columns as a user's estimator knows them
    memo: dict[Any, Any] = field(default_factory=dict, init=False)  # fits that several methods share

    def __len__(self) -> int:
        return len(self.x)

    def take(self, rows: Array) -> Data:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        parts = (self.count, self.spread, self.tilt, self.groups, self.missing)
        count, spread, tilt, groups, missing = (None if part is None else part[rows] for part in parts)
        x, y = self.x.take(rows, axis=0), self.y.take(rows, axis=0)
        return Data(x, y, self.sizes, count, spread, tilt, groups, missing, self.values, self.names)

    def features(self, columns: Sequence[int]) -> Data:
        index = list(columns)
        return replace(
            self,
            x=self.x.take(index, axis=1),
            spread=None if self.spread is None else self.spread[:, index][:, :, index],
            missing=None if self.missing is None else self.missing[:, index],
            names=self.names and tuple(self.names[column] for column in index),
        )

    def extended(self, columns: Array) -> Data:
        """With more features, each constant within a row."""
        extra = (0, columns.shape[1])
        spread = None if self.spread is None else np.pad(self.spread, ((0, 0), extra, extra))
        return replace(self, x=np.hstack([self.x, columns]), spread=spread, missing=None, names=None)

    def label(self, index: int) -> Data:
        values = self.values and (self.values[index],)
        return replace(self, y=self.y[:, index : index + 1], sizes=(self.sizes[index],), values=values)

    def relabelled(self, classes: Array, size: int) -> Data:
        return replace(self, y=classes[:, None], sizes=(size,), values=None)

    def frequencies(self, label: int = 0) -> Array:
        return _shares(self.y[:, label], self.count, self.sizes[label])

    def priors(self, label: int = 0) -> Array:
        if self.tilt is None:
            return self.frequencies(label)
        weights = self.tilt if self.count is None else self.tilt * self.count
        if not weights.any():
            return self.frequencies(label)
        return _shares(self.y[:, label], weights, self.sizes[label])

    @cached_property
    def cells(self) -> tuple[Array, Array]:
        """The class combinations that have rows, (m, n_labels), and each row's position among them."""
        flat = np.ravel_multi_index(tuple(self.y.T), self.sizes)
        occupied = np.bincount(flat, minlength=1) > 0
        cells = np.stack(np.unravel_index(np.flatnonzero(occupied), self.sizes), axis=1)
        return cells, (np.cumsum(occupied) - 1)[flat]

    def by_cell(self) -> Data:
        """One label whose classes are the occupied cells."""
        cells, position = self.cells
        return self.relabelled(position, len(cells))

    def centred_cells(self) -> Iterator[tuple[int, Array, Array]]:
        """For each occupied cell: one of its rows, its mean, and its (d, n) residuals.

        Measuring from a row of the cell makes the residuals of a constant feature exactly zero.
        """
        cells, position = self.cells
        order = np.argsort(position.astype(np.min_scalar_type(len(cells))), kind="stable")
        ends = np.cumsum(np.bincount(position))
        for start, end in zip([0, *ends], ends):
            first = order[start]
            residuals = np.subtract(self.x.take(order[start:end], axis=0).T, self.x[first, :, None], order="C")
            shift = residuals.sum(axis=1) / (end - start)
            residuals -= shift[:, None]
            yield first, self.x[first] + shift, residuals

    @cached_property
    def summary(self) -> Data:
        """One Gaussian row for each cell: all that a Gaussian classifier needs."""
        parts = [(row, mean, r @ r.T / r.shape[1], r.shape[1]) for row, mean, r in self.centred_cells()]
        rows, means, spread, count = map(np.array, zip(*parts))
        return replace(self.take(rows), x=means, spread=spread, count=count.astype(float), groups=None)

    def with_priors(self, wanted: Sequence[Array | None]) -> Data:
        """Tilt the rows until each label's priors are as wanted (None: as observed), by raking."""
        if all(target is None for target in wanted):
            return self
        cells, position = self.cells
        observed = np.bincount(position, self.count)
        tilt = np.ones(len(cells))
        for _ in range(50):
            for classes, size, target in zip(cells.T, self.sizes, wanted):
                if target is not None:
                    shares = _shares(classes, observed * tilt, size)[classes]
                    tilt = tilt * target[classes] / np.maximum(shares, 1e-300)
        return replace(self, tilt=tilt[position])

    @cached_property
    def filled(self) -> tuple[Data, Array]:
        """These rows with each gap set to its feature's mean, and those means."""
        gaps = np.isnan(self.x)
        if not gaps.any():
            return replace(self), np.einsum("nd->d", self.x) / len(self)
        anchor = np.nan_to_num(np.fmax.reduce(self.x, axis=0))  # keeps a constant feature exactly constant
        means = anchor + np.nansum(self.x - anchor, axis=0) / np.maximum((~gaps).sum(axis=0), 1)
        return replace(self, x=np.where(gaps, means, self.x), missing=gaps), means

    def folds(self, n_folds: int, random: np.random.RandomState) -> Array:
        """Each row's fold: stratified by cell, with every group whole. Never more folds than groups."""
        cells, stratum = self.cells
        unit = np.arange(len(self))
        if self.groups is not None:
            unit = np.unique(self.groups, return_inverse=True)[1]
            pairs, sizes = np.unique(unit * len(cells) + stratum, return_counts=True)
            pairs = pairs[np.argsort(sizes, kind="stable")]
            stratum = np.zeros(unit.max() + 1, int)
            stratum[pairs // len(cells)] = pairs % len(cells)  # the last write, its largest cell, stays
        order = random.permutation(len(stratum))
        first = np.full(len(cells), len(stratum))
        np.minimum.at(first, stratum, np.arange(len(stratum)))
        turn = first.argsort().argsort().astype(np.min_scalar_type(len(cells)))  # so that class names do not matter
        order = order[np.argsort(turn[stratum[order]], kind="stable")]
        fold = np.empty(len(order), int)
        fold[order] = np.arange(len(order)) % n_folds
        return np.asarray(fold[unit])


def _shares(classes: Array, weights: Array | None, size: int) -> Array:
    totals = np.bincount(classes, weights, size)
    return np.asarray(totals / totals.sum())
