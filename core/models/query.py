"""Points to classify. They sit on the last, contiguous axis, where numpy is fastest."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ..base.arrays import Array, as_index
from ..base.cache import UNCACHED, Scope
from .data import Data
from .source import Source


@dataclass(frozen=True, eq=False)
class Query:
    """n points with d features.

    The points of a plot are `plane @ coords`, with `plane` (d, m) and a row of ones last among the m `coords`.
    Gaussian classifiers work on those few coordinates, so a pixel costs the same at any d.
    Without a plane, `coords` is the (d, n) array of features.
    """

    coords: Array
    plane: Array | None = None
    missing: Array | None = None  # (d, n), true where a value was imputed
    source: Source | None = None  # the points as a user's estimator knows them
    cache: Scope = UNCACHED  # stands for these points, and keeps slow experts' reports for later queries
    reports: dict[object, tuple[Array, Array | None]] = field(default_factory=dict)  # shared by all who ask

    @classmethod
    def of(cls, data: Data) -> Query:
        """The rows of imputed data."""
        return cls(data.x.T, None, None if data.missing is None else data.missing.T, data.source)

    @property
    def n(self) -> int:
        return int(self.coords.shape[1])

    def rows(self) -> Array:
        """(n, d), as scikit-learn takes them. They are a copy, since an estimator may scale them in place."""
        return (self.coords.copy("K") if self.plane is None else self.plane @ self.coords).T

    def at(self, points: Array) -> Query:
        missing = None if self.missing is None else self.missing[:, points]
        return Query(self.coords.take(points, axis=1), self.plane, missing, self.source and self.source.take(points))

    def features(self, columns: Sequence[int]) -> Query:
        index = as_index(tuple(columns))
        if self.plane is not None:
            return Query(self.coords, self.plane[index])
        missing = None if self.missing is None else self.missing[index]
        return Query(self.coords[index], None, missing, self.source and self.source.features(list(columns)), self.cache)

    def extended(self, constants: Array) -> Query:
        """The same points with constant features appended."""
        if self.plane is not None:
            more = np.zeros((len(constants), len(self.coords)))
            more[:, -1] = constants
            return Query(self.coords, np.vstack([self.plane, more]))
        more = np.repeat(constants[:, None], self.n, axis=1)
        missing = None if self.missing is None else np.pad(self.missing, ((0, len(more)), (0, 0)))
        source = self.source and self.source.extended(more.T)
        return Query(np.vstack([self.coords, more]), None, missing, source, self.cache.within(constants.tobytes()))

    def linear(self, weights: Array, centre: Array, offset: Array) -> Array:
        """(k, n): weights @ (x − centre) + offset. Centring first keeps the digits of offset data."""
        if self.plane is None:
            scores = weights @ (self.coords - centre[:, None])
            scores += offset[:, None]
            return np.asarray(scores)
        reduced = weights @ self.plane
        reduced[:, -1] = weights @ (self.plane[:, -1] - centre) + offset
        return np.asarray(reduced @ self.coords)

    def distances(self, whiteners: Array, centres: Array) -> Array:
        """(k, n): ‖W (x − centre)‖² for k whiteners, each a (d, d) matrix or a (d,) diagonal."""
        diagonal = whiteners.ndim == 2
        if self.plane is None:
            result = np.empty((len(centres), self.n))
            for row, whitener, centre in zip(result, whiteners, centres):
                offsets = self.coords - centre[:, None]
                white = offsets * whitener[:, None] if diagonal else whitener @ offsets
                np.einsum("dn,dn->n", white, white, out=row)
            return result
        planes = self.plane[None].repeat(len(centres), axis=0)
        planes[:, :, -1] -= centres
        reduced = planes * whiteners[:, :, None] if diagonal else whiteners @ planes
        if reduced.shape[1] > len(self.coords):
            reduced = np.asarray(np.linalg.qr(reduced, mode="r"))
        white = (reduced.reshape(-1, len(self.coords)) @ self.coords).reshape(len(centres), -1, self.n)
        if white.shape[1] == 1:
            return np.asarray(np.square(white, out=white)[:, 0])
        return np.asarray(np.einsum("kdn,kdn->kn", white, white))
