"""From a lattice that is coarser than the pixels to the pixels themselves.

A cell is the square between four lattice points. Where their classes differ, the boundary is known to cross its edges
at certain places. Each of those is joined by a spoke to their mean, which makes a straight line of two crossings
and a junction of three or four. The spokes part the cell among its corners.
"""

from functools import cache

import numpy as np

from ..base.arrays import Array
from .edges import Crossings

# Places in a cell are complex numbers. Corners go round anticlockwise, and edge k runs between corners k and k + 1.
CORNERS = np.array([0, 1, 1 + 1j, 1j])
EDGE_STARTS = np.array([[0], [1], [1j], [0]], np.complex64)  # each one's left or lower end
EDGE_DIRECTIONS = np.array([[1], [1j], [1], [1j]], np.complex64)


@cache
def _pixel_terms(spacing: int) -> Array:
    """(spacing², 3): across, up and 1, for the centres of a cell's pixels, row by row."""
    up, across = (np.indices((spacing, spacing)).reshape(2, -1) + 0.5) / spacing
    return np.column_stack([across, up, np.ones(spacing**2)]).astype(np.float32)


@cache
def _corner_weights(spacing: int) -> Array:
    """(spacing², 4), for bilinear interpolation."""
    across, up, _ = _pixel_terms(spacing).T[:, :, None]
    return np.asarray((1 - abs(across - CORNERS.real)) * (1 - abs(up - CORNERS.imag)), np.float32)


class MixedCells:
    """The n cells that a boundary runs through. Each is `spacing` pixels a side."""

    def __init__(self, labels: Array, crossings: Crossings, spacing: int) -> None:
        self.spacing, width = spacing, labels.shape[1]
        starts = crossings.row * width + crossings.column
        mixed = np.zeros(labels.shape, bool)
        mixed.ravel()[starts] = True
        mixed.ravel()[starts - np.where(crossings.upward, 1, width)] = True  # the cell on the edge's other side
        mixed[-1] = mixed[:, -1] = False
        first = mixed.ravel().nonzero()[0]
        self.row = first // width
        self.column = first - self.row * width
        self._corners = first + np.array([[0], [1], [width + 1], [width]])
        self._classes = labels.take(self._corners)

        shares = np.full(2 * labels.size, 0.5, np.float32)  # the edges across, and then the edges up
        shares[starts + crossings.upward * labels.size] = crossings.share
        edges = first + np.array([[0], [labels.size + 1], [width], [labels.size]])
        ends = EDGE_STARTS + EDGE_DIRECTIONS * shares.take(edges)
        self._crossed = self._classes != self._classes[[1, 2, 3, 0]]
        self._hub = (ends * self._crossed).sum(axis=0) / self._crossed.sum(axis=0, dtype=np.float32)
        self._spokes = ends - self._hub

    def classes(self) -> Array:
        """(spacing², n) those of each cell's pixels.

        Corner k gets the pixels that lie to the left of spoke k − 1 and not of spoke k. The hub is never outside
        the spokes' ends, so no such sector exceeds a half-plane. What is left over belongs to corner 0.
        """
        spokes = self._spokes
        lines = np.stack([-spokes.imag, spokes.real, (spokes * self._hub.conj()).imag], axis=1)
        left_of = _pixel_terms(self.spacing) @ lines > 0
        between = left_of[:-1] > left_of[1:]
        classes = np.where(between[0], self._classes[1], self._classes[0])
        for corner in (2, 3):
            np.copyto(classes, self._classes[corner], where=between[corner - 1])
        return np.asarray(classes)

    def interpolated(self, values: Array) -> Array:
        """(spacing², n) at each cell's pixels, from values on the lattice."""
        return np.asarray(_corner_weights(self.spacing) @ values.take(self._corners))

    def pixels(self, width: int) -> Array:
        """(spacing², n) where each cell's pixels are, in a flattened image of this width."""
        steps = np.arange(self.spacing)
        return np.asarray(
            (steps[:, None] * width + steps).reshape(-1, 1) + (self.row * width + self.column) * self.spacing
        )

    def boundary(self) -> tuple[Array, Array]:
        """Pixel coordinates of points along the boundaries, across and up, at most a pixel apart."""
        spokes = self._spokes[self._crossed] * self.spacing
        hubs = ((self.column + 1j * self.row + self._hub) * self.spacing - (0.5 + 0.5j))[self._crossed.nonzero()[1]]
        counts = np.ceil(np.abs(spokes)).astype(np.intp)
        steps = np.arange(counts.sum()) - (counts.cumsum() - counts - 0.5).repeat(counts)
        points = hubs.repeat(counts) + (spokes / counts).repeat(counts) * steps
        return points.real, points.imag
