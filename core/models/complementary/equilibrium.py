"""Hiraoka and Mishima's equilibrium of two classifiers that trade hints."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ...base.arrays import Array
from ...base.errors import ClassifuseError
from ...base.jobs import in_chunks
from .stationary import Numbers, at_points, stationary


@dataclass(frozen=True)
class Equilibrium:
    """What `equilibrium` returns.

    Attributes
    ----------
    log_p : ndarray of shape (n, S)
    log_q : ndarray of shape (n, C)
        The log-probabilities of the two labels' classes.
    unique : ndarray of shape (n,)
        False where exact zeros leave several equilibria.
    """

    log_p: Array
    log_q: Array
    unique: Array


def solve(f: Array, g: Array) -> tuple[Array, Array, Array]:
    """log p (S, n), log q (C, n) and uniqueness, from log scores f[c, s, n] and g[s, c, n]."""
    if len(g) > len(f):  # eliminate on the smaller chain
        log_q, log_p, unique = solve(g, f)
        return log_p, log_q, unique

    def chains(numbers: Numbers, points: Any) -> tuple[Array, Array]:
        there, back = numbers.rows(at_points(g, points)), numbers.rows(at_points(f, points))
        return numbers.compose(there, back), there

    both, unique = stationary(chains)
    return both[: len(g)], both[len(g) :], unique


def equilibrium(log_f: ArrayLike, log_g: ArrayLike, beta: float = 1.0) -> Equilibrium:
    """Solve p = Pq and q = Qp at n points: the paper's equations (5) to (14).

    The result keeps its relative accuracy however confident the experts are. Where zeros leave several
    equilibria, the one returned is reached from a uniform start.

    Parameters
    ----------
    log_f : array-like of shape (n, S, C)
        log p(s | x, c). −inf is an exact zero.
    log_g : array-like of shape (n, C, S)
        log p(c | x, s).
    beta : float, default=1.0
        Each column is raised to this power and normalised to sum to 1, as in equations (17) and (18).

    Returns
    -------
    Equilibrium
        With `log_p`, `log_q` and `unique`.

    Examples
    --------
    >>> found = equilibrium(np.log([[[0.9, 0.2], [0.1, 0.8]]]), np.log([[[0.6, 0.5], [0.4, 0.5]]]))
    >>> np.exp(found.log_p).round(4)
    array([[0.5914, 0.4086]])
    """
    f, g = np.asarray(log_f, float), np.asarray(log_g, float)
    if f.ndim != 3 or g.shape != (f.shape[0], f.shape[2], f.shape[1]) or 0 in f.shape[1:]:
        raise ClassifuseError(f"log_f must be (n, S, C) and log_g (n, C, S), not {f.shape} and {g.shape}.")
    if not 0 < beta < np.inf:
        raise ClassifuseError(f"beta must be a positive number, not {beta}.")
    n, size_s, size_c = f.shape
    result = Equilibrium(np.empty((n, size_s)), np.empty((n, size_c)), np.empty(n, bool))

    def work(rows: slice) -> None:
        with np.errstate(invalid="ignore"):
            log_p, log_q, unique = solve(_points_last(f[rows], beta), _points_last(g[rows], beta))
        if np.isnan(log_p).any() or np.isnan(log_q).any() or not (unique.all() or _valid(f[rows], g[rows])):
            raise ClassifuseError("log_f and log_g must have no NaN, no +inf and no column of zeros.")
        result.log_p[rows], result.log_q[rows], result.unique[rows] = log_p.T, log_q.T, unique

    in_chunks(work, n, int(np.clip(300_000 // (size_s * size_c), 64, 12_500)))
    return result


def _points_last(tables: Array, beta: float) -> Array:
    result = np.empty(tables.shape[::-1])
    for start in range(0, len(tables), 512):  # in blocks that stay in the cache
        result[..., start : start + 512] = tables[start : start + 512].T
    return result if beta == 1 else np.multiply(result, beta, out=result)


def _valid(f: Array, g: Array) -> bool:
    return bool(np.isfinite(f.max(axis=1)).all() and np.isfinite(g.max(axis=1)).all())
