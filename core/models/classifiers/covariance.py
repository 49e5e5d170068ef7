"""A covariance matrix, which for a wide table is never formed."""

from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array


@dataclass(frozen=True, eq=False)
class Covariance:
    """Held as its (d, d) `values`; or, with far fewer rows than features, as rows R whose RᵀR it is."""

    values: Array
    directions: Array | None = None  # with rows: the others that matter, such as those between the class means

    @property
    def thin(self) -> bool:
        return self.directions is not None

    @property
    def matrix(self) -> Array:
        return self.values.T @ self.values if self.thin else self.values

    def diagonal(self) -> Array:
        return np.asarray(np.einsum("nd,nd->d", self.values, self.values) if self.thin else self.values.diagonal())

    def times(self, factor: float) -> Covariance:
        return Covariance(self.values * (factor**0.5 if self.thin else factor), self.directions)

    def plus(self, rows: Array) -> Covariance:
        """With the scatter of more rows added."""
        return Covariance(np.vstack([self.values, rows]) if self.thin else self.values + rows.T @ rows, self.directions)

    def of(self, features: Array) -> Covariance:
        if self.directions is None:
            return Covariance(self.values[np.ix_(features, features)])
        return Covariance(self.values[:, features], self.directions[:, features])

    def spectrum(self, scale: Array) -> tuple[Array, Array]:
        """With each feature scaled: all d eigenvalues, rising, and the eigenvectors (d, m) of the last m.

        A thin covariance gives only those that span its rows and `directions`. The rest have the eigenvalue 0,
        and no linear classifier has any use for them.
        """
        if self.directions is None:
            values, vectors = np.linalg.eigh(self.values * scale * scale[:, None])
            return values, vectors
        basis, coordinates = np.linalg.qr((np.vstack([self.values, self.directions]) * scale).T)
        rows = coordinates[:, : len(self.values)]
        values, vectors = np.linalg.eigh(rows @ rows.T)
        return np.concatenate([np.zeros(len(scale) - len(values)), np.maximum(values, 0)]), basis @ vectors
