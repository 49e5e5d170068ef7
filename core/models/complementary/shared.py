"""Our own shared-structure model: cell mean = grand mean + one effect for each label + an interaction.

Every part is shrunk by as much as its own noise warrants. Nothing here is a tuned constant.
"""

import itertools

import numpy as np

from ...base.arrays import Array
from ..classifiers.base import FittedClassifier
from ..classifiers.gaussian import Linear
from ..classifiers.moments import FLOOR, Moments, moments
from ..data import Data


def fit_shared(data: Data, unseen: bool) -> tuple[FittedClassifier, Array]:
    """A classifier of cells, and those cells. With `unseen`, they include combinations without rows."""
    by_cell, seen = data.by_cell(), data.cells[0]
    found = moments(by_cell, "pooled")
    centre, whitener = found.shares @ found.means, _shrunk_whitener(found)
    white = (found.means - centre) @ whitener.T

    design = np.hstack([np.eye(size)[classes] for size, classes in zip(data.sizes, seen.T)])
    root = np.sqrt(found.counts)[:, None]
    fitted, _, rank, _ = np.linalg.lstsq(design * root, white * root)
    interaction = _shrink(white - design @ fitted, found.counts, len(seen) - int(rank))
    effects = []
    for effect, size, classes in zip(np.split(fitted, np.cumsum(data.sizes)[:-1]), data.sizes, seen.T):
        counts = np.bincount(classes, found.counts, size)
        average = counts @ effect / counts.sum()
        effects.append(average + _shrink(effect - average, counts, int(np.count_nonzero(counts)) - 1))

    cells, priors = seen, by_cell.priors()
    if unseen:
        every = itertools.product(*(np.unique(classes).tolist() for classes in seen.T))
        new = np.array(sorted(set(every) - set(map(tuple, seen.tolist()))), int).reshape(-1, seen.shape[1])
        guesses = np.prod([data.priors(label)[classes] for label, classes in enumerate(new.T)], axis=0)
        cells, priors = np.vstack([seen, new]), np.concatenate([priors, guesses]) / (1 + guesses.sum())
    means = np.sum([effect[classes] for effect, classes in zip(effects, cells.T)], axis=0)
    means[: len(seen)] += interaction
    return Linear(np.arange(len(cells)), means, whitener, centre, priors), cells


def _shrunk_whitener(found: Moments) -> Array:
    """Whitens the within-cell covariance, after oracle approximating shrinkage towards its diagonal.

    Sampling noise deflates an eigenvalue by at most the Marchenko–Pastur factor, so none is raised by
    more. That protects strongly correlated features, whose small eigenvalues are real.
    """
    freedom, scale = found.freedom, found.inverse_scale()
    size = int(np.count_nonzero(scale))
    if freedom < 1 or size == 0:
        return found.whitener()
    values, vectors = np.linalg.eigh(found.pooled * scale * scale[:, None])
    trace, squares = values.sum(), (values**2).sum()
    scatter = (freedom + 1 - 2 / size) * (squares - trace**2 / size)
    weight = min(1.0, ((1 - 2 / size) * squares + trace**2) / scatter) if scatter > 0 else 1.0
    shrunk = values + weight * (1 - values)
    if freedom > size:
        shrunk = np.minimum(shrunk, values / (1 - np.sqrt(size / freedom)) ** 2)
    unbiased = np.maximum(shrunk, FLOOR) * found.counts.sum() / freedom
    return np.asarray((vectors * unbiased**-0.5).T * scale)


def _shrink(effects: Array, counts: Array, freedom: int) -> Array:
    """James–Stein shrinkage of whitened effects (m, d), along each principal direction.

    Pure noise would give each direction a mean square of max(1, d / freedom). A direction keeps the
    share of its mean square above that, and more of it for an effect that has more samples than most.
    """
    if freedom < 1:
        return effects
    _, singular, directions = np.linalg.svd(effects * np.sqrt(counts)[:, None], full_matrices=False)
    signal = np.maximum(singular**2 / max(freedom, effects.shape[1]) - 1, 0)
    ratio = signal * counts[:, None] / counts[counts > 0].mean()
    return np.asarray((effects @ directions.T * ratio / (ratio + 1)) @ directions)
