"""A few wild values must not decide a plane, a surface, or what is in view."""

import numpy as np

from ..base.arrays import Array

TAIL = 0.05  # of the rows, at each end
FEWEST_ROWS = 20  # among fewer, no row is an outlier


def _fences(low: Array, high: Array, spans: float) -> tuple[Array, Array]:
    """So many times the span beyond it. Where most values are the same, there are none."""
    reach = np.where(high > low, spans * (high - low), np.inf)
    return low - reach, high + reach


def winsorised(x: Array) -> Array:
    """(n, d) values without gaps, with the wildest of each feature drawn in."""
    if len(x) < FEWEST_ROWS:
        return x
    low, high = np.quantile(x, [TAIL, 1 - TAIL], axis=0, method="nearest")
    return np.asarray(x.clip(*_fences(low, high, spans=2)))


def without_outliers(places: Array, classes: Array) -> Array:
    """The (n, 2) places, with NaN for an outlier. A class whose middle is far out is no outlier, however small."""
    places = places.copy()
    for values in places.T:
        ranked = np.sort(values[~np.isnan(values)])
        if len(ranked) < FEWEST_ROWS:
            continue
        low, high = ranked[int(TAIL * len(ranked))], ranked[-1 - int(TAIL * len(ranked))]
        below, above = _fences(low, high, spans=1)
        for own in np.unique(classes[(values < below) | (values > above)]):
            if len(members := values[(classes == own) & ~np.isnan(values)]) > 2:
                low, high = min(low, np.median(members)), max(high, np.median(members))
        below, above = _fences(low, high, spans=1)
        values[(values < below) | (values > above)] = np.nan
    return places
