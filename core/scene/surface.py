"""What a sample that is drawn at some place is expected to be: a surface that runs through the data.

    x(u) = Σ_k r_k(u) [μ_k + B (u − m_k)]

Cell k has the mean μ_k, the mean place m_k and, at the place u, the responsibility r_k. B is the regression of the
values on the place within the cells.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from ..base.arrays import Array

LEAST_SPREAD = 1e-6  # the variance within the cells is at least this share of the whole


@dataclass(frozen=True, eq=False)
class Surface:
    middle: Array  # (2,) the mean place, from which places are measured
    gates: Array  # (cells, 3): the logarithms of the responsibilities, from a place and 1
    matrix: Array  # (d, 2 + cells): the values, from a place and the responsibilities

    @classmethod
    def fitted(cls, places: Array, values: Array, cell: Array) -> "Surface":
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
        slopes, means = precision @ sums[:2] / len(places), sums[2:] / counts[:, None]
        pulls = centres @ precision
        gates = np.column_stack([pulls, np.log(counts) - 0.5 * (pulls * centres).sum(axis=1)])
        return cls(middle, gates, np.vstack([slopes, means - centres @ slopes]).T)

    def weights(self, places: Array) -> Array:
        """(2 + cells, n) from (2, n) places: what the matrix multiplies."""
        weights = np.empty((2 + len(self.gates), places.shape[1]))
        np.subtract(places, self.middle[:, None], out=weights[:2])
        weights[2:] = softmax(self.gates[:, :2] @ weights[:2] + self.gates[:, 2:])
        return weights

    def at(self, places: Array) -> Array:
        """(d, n) from (2, n) places."""
        return np.asarray(self.matrix @ self.weights(places))
