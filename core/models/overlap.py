"""The plane on which Gaussian cells overlap least.

The samples are whitened by the cells' pooled covariance. Within the span of the cell means, the plane minimises
Σ Φ(−distance / 2) over the pairs of cells that should be apart. Fisher's plane would spend itself on those that are
far apart already.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.errors import ClassifuseError
from ..base.jobs import checkpoint
from ..base.logspace import log, log_sum
from .classifiers.moments import moments
from .data import Data

STARTS = 12
STEPS = 150
SLOPE = 0.851  # 1 / (1 + exp(SLOPE · distance)) stands for Φ(−distance / 2). Real tails are as heavy as its


@dataclass(frozen=True, eq=False)
class WhitenedCells:
    whitener: Array  # (m, d)
    means: Array  # (cells, m)
    counts: Array  # (cells,)

    @classmethod
    def of(cls, data: Data) -> WhitenedCells:
        """`data` has the cells as its one label."""
        found = moments(data, "pooled")
        whitener = found.whitener(shrink=True)
        means, counts = np.zeros((data.sizes[0], len(whitener))), np.zeros(data.sizes[0])
        means[found.classes], counts[found.classes] = (found.means - found.means[0]) @ whitener.T, found.counts
        return cls(whitener, means, counts)

    def span(self, cells: Array) -> tuple[Array, Array]:
        """Some cells' (cells, s) means within their span, and its (s, d) axes. A cell without rows is in the middle."""
        means, present = self.means[cells], self.counts[cells, None] > 0
        offsets = (means - (means * present).sum(axis=0) / max(present.sum(), 1)) * present
        left, lengths, right = np.linalg.svd(offsets, full_matrices=False)
        kept = lengths > 1e-6 * lengths[0]
        return (left * lengths)[:, kept], right[kept] @ self.whitener


def _nearest_orthonormal(matrices: Array) -> Array:
    left, _, right = np.linalg.svd(matrices, full_matrices=False)
    return np.asarray(left @ right)


def _descend(means: Array, weights: Array, planes: Array, rate: float) -> Array:
    """The best (s, 2) plane that gradient descent reaches from any of the (starts, s, 2) planes."""
    velocity, log_weights = np.zeros_like(planes), log(weights + 1e-300)
    for step in range(STEPS + 1):
        planes = _nearest_orthonormal(planes + velocity)
        places = means @ planes
        points = places[..., 0] + 1j * places[..., 1]
        distances = np.abs(points[:, :, None] - points[:, None]) + 1e-9
        sureness = 1 / (1 + np.exp(-SLOPE * distances))
        overlaps = log_weights - SLOPE * distances + np.log(sureness)
        pushes = np.exp(overlaps - overlaps.max(axis=(1, 2), keepdims=True)) * sureness / distances
        slope = means.T @ (pushes.sum(axis=2)[..., None] * places - pushes @ places)
        slope -= planes @ (planes.transpose(0, 2, 1) @ slope)
        slope /= np.linalg.norm(slope, axis=(1, 2), keepdims=True) + 1e-300
        velocity = 0.7 * velocity + rate * (1 - step / STEPS) ** 2 * slope
    return np.asarray(planes[log_sum(overlaps.reshape(len(planes), -1), axis=1).argmin()])


def least_overlap(fits: Sequence[WhitenedCells], cells: Array, sides: Array) -> Array:
    """(fits, axes, d) directions that part those of some cells which are on different `sides`.

    There are two axes, or one if the means lie on a line. Each later fit starts from the first one's plane, and is
    then turned within its own plane to match that.
    """

    def best(fit: WhitenedCells, means: Array, starts: Array, rate: float) -> Array:
        if means.shape[1] <= starts.shape[2]:
            return np.eye(means.shape[1])
        weights = (sides[:, None] != sides) * np.sqrt(np.outer(fit.counts[cells], fit.counts[cells]))
        return _descend(means, weights, starts, rate) if starts.shape[2] == 2 else _nearest_orthonormal(starts[0])

    (means, axes), counts = fits[0].span(cells), fits[0].counts[cells]
    if not len(axes):
        raise ClassifuseError("The classes have the same mean, so no plane parts them.")
    starts = np.random.RandomState(0).standard_normal((STARTS if len(cells) <= 40 else 2, len(axes), 2))
    starts *= np.linalg.norm(means, axis=0)[:, None]
    starts[0] = np.eye(len(axes), 2)  # Fisher's
    plane = best(fits[0], means, starts, rate=0.15)
    member = (np.unique(sides)[:, None] == sides) * counts
    centres = member @ means @ plane / member.sum(axis=1, keepdims=True)
    plane = plane @ np.linalg.svd(centres - centres.mean(axis=0))[2].T  # the sides lie furthest apart across the plot
    places, mixture, directions = means @ plane, plane.T @ np.linalg.pinv(means), [plane.T @ axes]
    for fit in fits[1:]:
        checkpoint()
        means, axes = fit.span(cells)
        if len(axes) < len(mixture):  # the rows that were left out were all that some cell had
            directions.append(directions[0])
            continue
        plane = best(fit, means, (mixture @ means).T[None], rate=0.05)
        turn = _nearest_orthonormal((means @ plane).T @ (places * counts[:, None]))
        directions.append((plane @ turn).T @ axes)
    return np.array(directions)
