"""One plot's plane: from features to plot coordinates and back."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from .scene import Blob


@dataclass(frozen=True, eq=False)
class Frame:
    """A flat plane. With more than two features it is a slice through `through`."""

    directions: Array  # (2, d)
    basis: Array  # (2, d)
    centre: Array  # (d,) projects to (0, 0)
    through: Array  # (d,)
    titles: tuple[str, str]
    axes: tuple[int, int] | None  # the two features, unless the plane mixes them

    flat = True

    @property
    def key(self) -> Hashable:
        """Equal for frames that put the samples in the same places."""
        return self.axes or (self.directions.tobytes(), self.centre.tobytes())

    def project(self, x: Array) -> Array:
        """(..., 2). On feature axes a gap stays NaN; on a mixed plane it counts as the centre."""
        if self.axes:
            return x[..., list(self.axes)]
        offsets = x - self.centre
        offsets[np.isnan(offsets)] = 0
        return np.asarray(offsets @ self.directions.T)

    def lift(self, places: Array) -> Array:
        """(..., d): the points of the slice at these plot coordinates."""
        return np.asarray(self.through - self.project(self.through) @ self.basis + places @ self.basis)

    def shift(self, step: Array) -> Array:
        """(d,) how the features change for a step in the plot."""
        return np.asarray(step @ self.basis)

    def covariance(self, blob: Blob) -> Array:
        return np.asarray(self.directions @ blob.covariance.array @ self.directions.T)
