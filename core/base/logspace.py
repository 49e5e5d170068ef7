"""Arithmetic on logarithms of probabilities. Exact zeros are −inf, and raise no warning."""

import numpy as np

from .arrays import Array

LOWEST = float(np.finfo(np.float64).min)
SAFE_EXPONENT = 400.0  # exp of plus or minus this leaves room for sums and products
NEGLIGIBLE = -80.0  # beside a term of 1, anything smaller vanishes; and exp is slow where it underflows


def log(values: Array) -> Array:
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(values))


def log_sum(values: Array, axis: int = 0) -> Array:
    """log Σ exp along an axis. scipy's version is several times slower on many short columns."""
    top = values.max(axis, keepdims=True)
    shifted = values - np.maximum(top, LOWEST)
    np.maximum(shifted, NEGLIGIBLE, out=shifted)
    return np.asarray(np.log(np.exp(shifted, out=shifted).sum(axis)) + top.squeeze(axis))


def log_add(a: Array, b: Array) -> Array:
    """`numpy.logaddexp`, from operations that numpy vectorises."""
    top = np.maximum(a, b)
    gap = np.minimum(a, b)
    gap -= np.maximum(top, LOWEST)
    np.exp(np.maximum(gap, NEGLIGIBLE, out=gap), out=gap)
    top += np.log1p(gap, out=gap)
    return np.asarray(top)


def log_proba_of(odds: Array) -> Array:
    """log p, from log(p / (1 − p))."""
    return np.asarray(np.minimum(odds, 0) - np.log1p(np.exp(-np.abs(odds))))


def normalise(scores: Array, axis: int = 0) -> Array:
    """Log-probabilities from log scores. A column needs one finite score."""
    shifted = scores - scores.max(axis, keepdims=True)
    shifted -= np.log(np.exp(shifted).sum(axis, keepdims=True))
    return np.asarray(shifted)


def softmax(scores: Array, axis: int = 0) -> Array:
    """Probabilities from log scores. A column needs one finite score."""
    top = scores.max(axis, keepdims=True)
    if top.min(initial=0) > -20 and top.max(initial=0) < SAFE_EXPONENT:  # in range already, which saves a pass
        shares = np.exp(scores)
    else:
        shares = scores - top
        np.exp(shares, out=shares)
    shares *= 1 / shares.sum(axis, keepdims=True)
    return np.asarray(shares)


def log_sum_by(values: Array, keys: Array, size: int) -> Array:
    """(size, n): log Σ exp of the rows of `values` that share each key."""
    result = np.full((size, values.shape[1]), -np.inf)
    for key in np.unique(keys):
        result[key] = log_sum(values[keys == key])
    return result
