"""How far to shrink a covariance, judged from the samples alone.

The covariance gets an inverse-Wishart prior, with scale ψI and ν degrees of freedom, and those are chosen by
the marginal likelihood. If the scatter has the eigenvalues w and f degrees of freedom, that is, up to a constant,

    Σ_j [ lnΓ((ν + f − j) / 2) − lnΓ((ν − j) / 2) ] + (ν d / 2) ln ψ − ((ν + f) / 2) Σ_j ln(ψ + w_j)

The shrunk eigenvalues are (w + ψ) / (f + ψ): as if ψ more samples had shown the target. Nothing is tuned, and
nothing jumps where the samples come to outnumber the features. The search is a small grid, to be quick in a drag.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...base.arrays import Array
from .covariance import Covariance

SINGULAR = 1e-10  # an eigenvalue of a correlation matrix below this is rounding error
FLOOR = 1e-6  # the least variance given to such a direction, in the same relative units

_LOG_STRENGTHS = np.linspace(-18, 18, 61)  # the values of ln ψ that are tried
_STRENGTHS = np.exp(_LOG_STRENGTHS)
_EXCESSES = np.geomspace(0.01, 1e7, 46)  # the values of ν − (d − 1) that are tried


def _log_gamma_ratios(prior_freedoms: Array, size: int, freedom: float) -> Array:
    halves = (prior_freedoms[:, None] - np.arange(size)) / 2
    log_gamma = np.vectorize(math.lgamma)  # scipy's would add its import to the start of every command
    return np.asarray((log_gamma(halves + freedom / 2) - log_gamma(halves)).sum(axis=1))


@lru_cache(maxsize=256)
def _pooled_terms(size: int, freedom: float) -> tuple[Array, Array]:
    prior_freedoms = size - 1 + _EXCESSES
    return prior_freedoms, _log_gamma_ratios(prior_freedoms, size, freedom)


@lru_cache(maxsize=1024)
def _class_terms(size: int, freedom: float) -> Array:
    return _log_gamma_ratios(_STRENGTHS + size + 1, size, freedom)


def _informative(eigenvalues: Array, freedom: float) -> Array:
    """Too few samples leave at most d − f eigenvalues at zero. Any more are exact constraints, not evidence."""
    positive = eigenvalues[eigenvalues > SINGULAR]
    return positive if len(positive) < min(len(eigenvalues), math.floor(freedom)) else np.maximum(eigenvalues, 0)


def _at_peak(evidence: Array, log_strengths: Array) -> float:
    """ψ at the top of a parabola through the best three grid points, so that it moves smoothly with the data."""
    best = int(evidence.argmax())
    if not 0 < best < len(evidence) - 1:
        return math.exp(log_strengths[best])
    before, top, after = evidence[best - 1 : best + 2].tolist()
    step = (after - before) / (2 * (2 * top - before - after))
    neighbour = best + 1 if step > 0 else best - 1
    return math.exp(log_strengths[best] + abs(step) * (log_strengths[neighbour] - log_strengths[best]))


def pooled_strength(eigenvalues: Array, freedom: float) -> float:
    """ψ for shrinking a correlation matrix with these eigenvalues towards the identity."""
    scatter = freedom * _informative(eigenvalues, freedom)[:, None]
    size = len(scatter)
    prior_freedoms, gamma_terms = _pooled_terms(size, freedom)
    # For each ν, the best ψ makes the mean of w / (ψ + w) equal to f / (ν + f). Its odds are nearly linear in logs.
    kept = (scatter / (scatter + _STRENGTHS)).sum(axis=0)
    log_odds = np.log(np.maximum(size / kept - 1, 1e-300))
    log_strengths = np.interp(np.log(prior_freedoms / freedom), log_odds, _LOG_STRENGTHS)
    growth = np.log1p(scatter / np.exp(log_strengths)).sum(axis=0)
    evidence = gamma_terms - (prior_freedoms + freedom) / 2 * growth - freedom * size / 2 * log_strengths
    return _at_peak(evidence, log_strengths)


def class_strength(eigenvalues: Sequence[Array], freedoms: Array, separately: bool = False) -> float:
    """One ψ for shrinking every class's covariance towards the pooled one, which the eigenvalues are relative to.

    Here ν = ψ + d + 1, so that the prior's mean is the pooled covariance. With `separately`, each value is a
    variance of its own, and not part of one matrix.
    """
    evidence = np.zeros(len(_STRENGTHS))
    for values, freedom in zip(eigenvalues, freedoms.tolist()):
        values = values[values > SINGULAR] if separately else _informative(values, freedom)
        if freedom <= 0 or not len(values):
            continue
        size, repeats = (1, len(values)) if separately else (len(values), 1)
        growth = np.log1p(freedom * values[:, None] / _STRENGTHS).sum(axis=0)
        evidence += repeats * _class_terms(size, freedom) - (_STRENGTHS + size + 1 + freedom) / 2 * growth
        evidence -= freedom * len(values) / 2 * _LOG_STRENGTHS
    return _at_peak(evidence, _LOG_STRENGTHS) if evidence.any() else 1.0


def shrunk(eigenvalues: Array, freedom: Array | float, strength: float) -> Array:
    return np.asarray((freedom * np.maximum(eigenvalues, 0) + strength) / (freedom + strength))


@dataclass(frozen=True, eq=False)
class Whitening:
    """Rows W, with W Σ Wᵀ = I for a shrunk covariance Σ."""

    seen: Array  # the directions in which the samples vary within their classes
    unseen: Array  # the rest, which have only the prior's variance

    @property
    def rows(self) -> Array:
        return np.vstack([self.seen, self.unseen]) if len(self.unseen) else self.seen


def shrunk_whitening(covariance: Covariance, freedom: float, inverse_scale: Array, boost: float = 1) -> Whitening:
    """For an unbiased covariance, shrunk towards its diagonal with `boost` times the likeliest strength.

    A feature that is constant within every class gets a small share of the variance in `inverse_scale`.
    """
    variances = covariance.diagonal()
    if not variances.all():
        varying = variances > 0
        stepped = np.flatnonzero(~varying & ((inverse_scale > 0) | (not inverse_scale.any())))
        steps = np.zeros((len(stepped), len(variances)))
        steps[np.arange(len(stepped)), stepped] = inverse_scale[stepped] * math.sqrt(1 + freedom / 2)
        if not varying.any():
            return Whitening(steps[:0], steps)
        inner = shrunk_whitening(covariance.of(varying), freedom, inverse_scale[varying], boost)
        rows = np.zeros((len(inner.rows), len(variances)))
        rows[:, varying] = inner.rows
        return Whitening(rows[: len(inner.seen)], np.vstack([rows[len(inner.seen) :], steps]))
    scale = variances**-0.5
    if len(scale) == 1:
        return Whitening(scale[None], np.empty((0, 1)))
    values, vectors = covariance.spectrum(scale)
    n_unseen = int(values.searchsorted(SINGULAR))
    values = np.maximum(shrunk(values, freedom, boost * pooled_strength(values, freedom)), SINGULAR)
    values[:n_unseen] = np.maximum(values[:n_unseen], FLOOR)
    n_omitted = len(values) - vectors.shape[1]
    rows = (vectors * values[n_omitted:] ** -0.5).T * scale
    n_unseen -= n_omitted
    return Whitening(rows[n_unseen:], rows[:n_unseen])
