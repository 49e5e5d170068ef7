"""One plot's plane: from features to plot coordinates and back."""

from collections.abc import Callable, Hashable
from dataclasses import KW_ONLY, dataclass
from functools import cached_property

import numpy as np

from ..base.arrays import Array
from ..models.query import Query
from .scene import Blob
from .surface import Surface


@dataclass(frozen=True, eq=False)
class Frame:
    """With more than two features, a place stands for a point of the surface, or else of the flat slice."""

    directions: Array  # (2, d)
    basis: Array  # (2, d)
    centre: Array  # (d,) projects to (0, 0)
    through: Array  # (d,) the flat slice passes through this
    titles: tuple[str, str]
    axes: tuple[int, int] | None  # the two features, unless the plane mixes them
    _: KW_ONLY
    held_out: Array | None = None  # (folds, 2, d) the directions as fitted without each fold
    label: int | None = None  # the one whose classes it parts
    parted: tuple[int, ...] = ()  # the positions of those that it shows, if not all
    fit_surface: Callable[[Frame], Surface] | None = None

    @property
    def flat(self) -> bool:
        return self.fit_surface is None

    @cached_property
    def surface(self) -> Surface:
        assert self.fit_surface
        return self.fit_surface(self)

    @cached_property
    def key(self) -> Hashable:
        """Equal for frames that put the samples in the same places."""
        return self.axes or (self.directions.tobytes(), self.centre.tobytes(), self.parted)

    def _by_fold(self) -> Array:
        """(1 + folds, 2, d)"""
        return self.directions[None] if self.held_out is None else np.vstack([self.directions[None], self.held_out])

    def project(self, x: Array, folds: Array | None = None) -> Array:
        """(..., 2). On feature axes a gap stays NaN; on a mixed plane it counts as the centre.

        With `folds`, each of the rows goes where the plane that was fitted without it puts it.
        """
        if self.axes:
            return x[..., list(self.axes)]
        rows, directions = x.reshape(-1, len(self.centre)), self.directions
        if folds is not None:
            directions = self._by_fold().reshape(-1, len(self.centre))
        places = rows @ directions.T - directions @ self.centre
        if (gaps := np.isnan(places[:, 0])).any():
            places[gaps] = np.nan_to_num(rows[gaps] - self.centre) @ directions.T
        if folds is not None and self.held_out is not None:
            places = places.reshape(len(rows), -1, 2)[np.arange(len(rows)), folds] if len(rows) else places[:, :2]
        return np.asarray(places.reshape(*x.shape[:-1], 2))

    def shows(self, y: Array) -> Array:
        """A mask of the (n, labels) rows that are among the classes being parted."""
        if self.label is None or not self.parted:
            return np.ones(len(y), bool)
        return np.isin(y[:, self.label], self.parted)

    def lift(self, places: Array) -> Array:
        """(..., d): the features that these plot coordinates stand for."""
        if self.flat:
            return np.asarray(self.through - self.project(self.through) @ self.basis + places @ self.basis)
        return self.query(places.reshape(-1, 2).T).rows().reshape(*places.shape[:-1], -1)

    def query(self, places: Array) -> Query:
        """The points of the surface at (2, n) places."""
        return self.surface.query(places)

    def point_at(self, places: Array) -> Array:
        """(..., d): as `lift`, but moved so that a new point would be drawn exactly there."""
        points = self.lift(places)
        return points if self.fit_surface is None else np.asarray(points + self.shift(places - self.project(points)))

    def shift(self, step: Array, fold: int = 0) -> Array:
        """(d,) how the features of a row in some fold change for a step in the plot."""
        if fold and self.held_out is not None:
            step = np.linalg.lstsq(self.held_out[fold - 1] @ self.basis.T, step)[0]
        return np.asarray(step @ self.basis)

    def covariance(self, blob: Blob) -> Array:
        return np.asarray(self.directions @ blob.covariance.array @ self.directions.T)
