"""Solving kernel ridge regression, with each row's score from a fit that did not see it."""

from collections.abc import Sequence

import numpy as np

from ...base.arrays import Array
from ...base.jobs import checkpoint, in_chunks

BLOCK_VALUES = 200_000  # of the kernel at a time, to stay in the processor's cache
BAND = 192  # rows of the kernel matrix that are factored at a time


def distances(rows: Array, others: Array) -> Array:
    from scipy.spatial.distance import cdist

    return np.asarray(cdist(rows, others, "cityblock"))


def _kernel(rows: Array, others: Array) -> Array:
    values = distances(rows, others)
    np.negative(values, out=values)
    return np.asarray(np.exp(values, out=values))


def kernel_times(rows: Array, landmarks: Array, coefficients: Array) -> Array:
    def work(part: slice) -> Array:
        # This way round, it is the few rows that are read again and again, and they stay in the cache.
        return np.asarray(_kernel(landmarks, rows[part]).T @ coefficients)

    return np.vstack(in_chunks(work, len(rows), BLOCK_VALUES // len(landmarks)))


def _inverse_root(rows: Array, ridges: Array) -> list[Array]:
    """The lower triangle R with RᵀR = K⁻¹, as bands of rows that stop at the diagonal.

    SciPy's LAPACK would hold up every other thread, could not be cancelled, and would fight numpy's for the cores.
    """
    bands = in_chunks(lambda part: _kernel(rows[part], rows[: part.stop]), len(rows), BAND)
    for number, band in enumerate(bands):
        checkpoint("Fitting", (number / len(bands)) ** 3)
        size, end = band.shape
        start = end - size
        rest, left = band[:, start:] + np.diag(ridges[start:end]), np.zeros((size, start))
        for done in bands[:number]:
            factor = band[:, : done.shape[1]] @ done.T  # a block of the Cholesky factor
            rest -= factor @ factor.T
            left[:, : done.shape[1]] -= factor @ done
        corner = np.linalg.inv(np.linalg.cholesky(rest))
        band[:, :start], band[:, start:] = corner @ left, corner
    return bands


def solve_exactly(rows: Array, targets: Array, ridges: Array, groups: Array | None) -> tuple[Array, Array]:
    """The coefficients A = K⁻¹Y, and the scores for each row with its group g left out: Y − (K⁻¹)_gg⁻¹ A."""
    bands = _inverse_root(rows, ridges)
    coefficients, diagonal = np.zeros_like(targets), np.zeros(len(rows))
    for band in bands:
        end = band.shape[1]
        coefficients[:end] += band.T @ (band @ targets[:end])
        diagonal[:end] += np.einsum("ij,ij->j", band, band)
    residuals = coefficients / diagonal[:, None]

    if groups is not None and (groups != groups[0]).any():
        names, sizes = np.unique(groups, return_counts=True)
        for name in names[sizes > 1]:
            members = np.flatnonzero(groups == name)
            block = np.zeros((len(members), len(members)))
            for band in bands:
                count = members.searchsorted(band.shape[1])
                columns = band[:, members[:count]]
                block[:count, :count] += columns.T @ columns
            residuals[members] = np.linalg.solve(block, coefficients[members])
    return coefficients, targets - residuals


def solve_by_landmarks(
    rows: Array, targets: Array, ridges: Array, landmarks: Array, fold: Array
) -> tuple[Array, Array]:
    """Nyström's approximation: the coefficients, and each row's scores from the other folds."""
    members = [np.flatnonzero(fold == number) for number in range(fold.max() + 1)]
    size = len(landmarks)
    grams, moments = np.zeros((len(members), size, size)), np.zeros((len(members), size, targets.shape[1]))
    for number, own in enumerate(members):
        for part in np.array_split(own, len(own) // 2_000 + 1):
            checkpoint("Fitting", number / len(members))
            roots = ridges[part, None] ** -0.5
            kernel = _kernel(rows[part], landmarks)
            kernel *= roots
            grams[number] += kernel.T @ kernel
            moments[number] += kernel.T @ (targets[part] * roots)

    gram, moment = grams.sum(axis=0) + _kernel(landmarks, landmarks), moments.sum(axis=0)
    gram[np.arange(size), np.arange(size)] *= 1 + 1e-12  # landmarks may all but coincide
    held_out = np.empty_like(targets)
    for own, own_gram, own_moment in zip(members, grams, moments):
        held_out[own] = kernel_times(rows[own], landmarks, np.linalg.solve(gram - own_gram, moment - own_moment))
    return np.linalg.solve(gram, moment), held_out


def best_ridge(rows: Array, targets: Array, ridges: Sequence[float]) -> float:
    """The one with the least leave-one-out error."""
    values, vectors = np.linalg.eigh(_kernel(rows, rows))
    turned, squares = vectors.T @ targets, vectors**2

    def error(ridge: float) -> float:
        inverse = 1 / (values + ridge)
        residuals = vectors @ (turned * inverse[:, None]) / (squares @ inverse)[:, None]
        return float((residuals**2).sum())

    return min(ridges, key=error)
