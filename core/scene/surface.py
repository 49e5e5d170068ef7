"""What a sample that is drawn at some place is expected to be: a surface that runs through the data.

    x(u) = Σ_k r_k(u) [μ_k + B (u − m_k)]

Cell k has the mean μ_k, the mean place m_k and, at the place u, the responsibility r_k. B is the regression of the
values on the place within the cells.
"""

from dataclasses import dataclass

import numpy as np

from ..base.arrays import Array
from ..base.logspace import NEGLIGIBLE, SAFE_EXPONENT
from ..models.data import combinations_of
from ..models.query import Query

MOST_CELLS = 64
ROWS_A_CELL = 10  # on average
LEAST_SPREAD = 1e-6  # the variance within the cells is at least this share of the whole


def cells_for(y: Array, sizes: tuple[int, ...], label: int, categories: Array) -> Array:
    """Each row's cell, from 0: its combination of classes, or just its class where those are too many to learn.

    `categories` has the rows' 0-or-1 features. A cell that mixes two categories is two clouds, so they part the
    cells further where there are rows enough. One label is shown well without that, and with smoother boundaries.
    """
    most = min(MOST_CELLS, len(y) / ROWS_A_CELL)
    cells, cell = combinations_of(y, sizes)
    if len(cells) <= most:
        for column in categories.T if len(sizes) > 1 else ():
            parts, finer = np.unique(2 * cell + (column > 0.5), return_inverse=True)
            cell = finer if len(parts) <= most else cell
        return cell
    return combinations_of(y[:, [label]], (sizes[label],))[1]


@dataclass(frozen=True, eq=False)
class Surface:
    middle: Array  # (2,) the mean place, from which places are measured
    mean: Array  # (d,) likewise, of the values
    gates: Array  # (cells, 3): the logarithms of the responsibilities, from a place and 1
    matrix: Array  # (d, 2 + cells): the values, from a place and the responsibilities

    @classmethod
    def fitted(cls, places: Array, values: Array, cell: Array) -> Surface:
        """From (n, 2) places, (n, d) values, and each row's cell. A gap in the values counts as its cell's mean."""
        member = (np.unique(cell)[:, None] == cell).astype(float)
        counts, middle = member.sum(axis=1), places.mean(axis=0)
        if (gaps := np.isnan(values)).any():
            known = np.where(gaps, 0, values)
            overall = known.sum(axis=0) / np.maximum((~gaps).sum(axis=0), 1)
            means = (member @ known + 1e-9 * overall) / (member @ ~gaps + 1e-9)
            values = np.where(gaps, member.T @ means, values)
        places = places - middle
        centres = member @ places / counts[:, None]
        residuals = places - member.T @ centres
        scale = np.sqrt((places**2).mean(axis=0))
        scale[scale == 0] = 1
        within = (residuals / scale).T @ (residuals / scale) / len(places) + LEAST_SPREAD * np.eye(2)
        precision = np.linalg.inv(within) / scale / scale[:, None]
        sums = np.vstack([residuals.T, member]) @ values  # one pass over the values
        sums[:2] -= np.outer(residuals.sum(axis=0), values[0])  # rounding, which a large offset would magnify
        slopes, means = precision @ sums[:2] / len(places), sums[2:] / counts[:, None]
        pulls = centres @ precision
        gates = np.column_stack([pulls, np.log(counts) - 0.5 * (pulls * centres).sum(axis=1)])
        mean = counts @ means / len(places)
        return cls(middle, mean, gates, np.vstack([slopes, means - mean - centres @ slopes]).T)

    def query(self, places: Array) -> Query:
        """Its points at (2, n) places, in as few coordinates as they need, whatever the number of features."""
        size, offsets = len(self.mean), np.ones((3, places.shape[1]))
        np.subtract(places, self.middle[:, None], out=offsets[:2])
        shares = self.gates @ offsets
        reach = np.abs(self.gates) @ np.abs(offsets).max(axis=1, initial=0)
        if not reach.max() < SAFE_EXPONENT:
            shares -= shares.max(axis=0)
            np.maximum(shares, NEGLIGIBLE, out=shares)
        np.exp(shares, out=shares)
        if size >= self.matrix.shape[1]:
            shares /= shares.sum(axis=0)
            return Query(np.vstack([offsets[:2], shares, offsets[2]]), np.column_stack([self.matrix, self.mean]))
        coords = np.vstack([self.matrix[:, 2:], np.ones(len(shares))]) @ shares
        coords /= coords[-1].copy()
        coords[:-1] += self.matrix[:, :2] @ offsets[:2]
        return Query(coords, np.column_stack([np.eye(size), self.mean]))
