"""Our own shared-structure model: cell mean = grand mean + one effect for each label + an interaction.

The covariance, the interaction and the confidence are each shrunk by as much as their own noise warrants.
"""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from ...base.arrays import Array
from ...base.limits import UNSEEN
from ..classifiers.base import FittedClassifier
from ..classifiers.gaussian import Linear
from ..classifiers.moments import Moments, moments
from ..classifiers.shrinkage import FLOOR, shrunk_whitening
from ..data import Data

# The means are noisy too, so deciding well takes more shrinkage than estimating the covariance does. With this many
# samples a cell it is doubled. The number was chosen on the first group of tables in benchmarks/few_samples.py.
DOUBLING_SAMPLES = 9
LEAST_TRUST = 0.05  # so that even means which look like pure noise still break a tie between priors


@dataclass(frozen=True, eq=False)
class _Split:
    """The cells' means, taken apart by weighted least squares."""

    effects: list[Array]  # (classes, d) for each label
    interaction: Array  # (cells, d) what the effects leave
    freedom: int  # the interaction's


def fit_shared(data: Data, unseen: bool, first_release: bool) -> tuple[FittedClassifier, Array]:
    """A classifier of cells, and those cells. With `unseen`, they include combinations without rows."""
    by_cell, seen = data.by_cell(), data.cells[0]
    found = moments(by_cell, "pooled")
    centre = found.shares @ found.means
    split = _split_means(found.means - centre, found.counts, seen, data.sizes)
    whitener = _first_release_whitener(found) if first_release else _whitener(found, split)
    size = len(centre)
    effects = [effect @ whitener.T for effect in split.effects]
    if first_release:
        effects = [_shrink_effect(effect, classes, found.counts) for effect, classes in zip(effects, seen.T)]

    cells, priors = seen, by_cell.priors()
    if unseen:
        UNSEEN.check(math.prod(len(np.unique(classes)) for classes in seen.T))
        every = itertools.product(*(np.unique(classes).tolist() for classes in seen.T))
        new = np.array(sorted(set(every) - set(map(tuple, seen.tolist()))), int).reshape(-1, seen.shape[1])
        guesses = np.prod([data.priors(label)[classes] for label, classes in enumerate(new.T)], axis=0)
        cells, priors = np.vstack([seen, new]), np.concatenate([priors, guesses]) / (1 + guesses.sum())
    means = np.sum([effect[classes] for effect, classes in zip(effects, cells.T)], axis=0)
    means[: len(seen)] += _shrink(split.interaction @ whitener.T, found.counts, split.freedom, size)
    scale = 1.0 if first_release else _trust(means[: len(seen)], found.counts, seen, size) ** 0.5
    return Linear(np.arange(len(cells)), scale * means, scale * whitener, centre, priors), cells


def _trust(white_means: Array, counts: Array, cells: Array, n_features: int) -> float:
    """The power to which the likelihoods are raised. It comes to 1 as the samples grow.

    It is the share of the means' spread that is not noise, over the variance of a new sample about an estimated mean.
    """
    n_effects = sum(len(np.unique(classes)) - 1 for classes in cells.T)
    noise, spread = n_features * n_effects, counts @ (white_means**2).sum(axis=1)
    signal = 1 - noise / spread if spread > noise else 0
    return float(max(signal, LEAST_TRUST) / (1 + 1 / counts.mean()))


def _split_means(means: Array, counts: Array, cells: Array, sizes: tuple[int, ...]) -> _Split:
    design = np.hstack([np.eye(size)[classes] for size, classes in zip(sizes, cells.T)])
    root = np.sqrt(counts)[:, None]
    effects, _, rank, _ = np.linalg.lstsq(design * root, means * root)
    return _Split(np.split(effects, np.cumsum(sizes)[:-1]), means - design @ effects, len(cells) - int(rank))


def _whitener(found: Moments, split: _Split) -> Array:
    """Whitens the shrunk covariance within the cells.

    With few samples a cell, the interaction is mostly noise, and so is further evidence about that covariance.
    Its singular values count up to the largest that noise alone would give.
    """
    freedom = found.freedom
    if freedom < 1:
        return found.whitener(shrink=True)
    within, boost = found.covariance.times(found.counts.sum()), 1 + DOUBLING_SAMPLES / found.counts.mean()
    whitener = shrunk_whitening(within.times(1 / freedom), freedom, found.inverse_scale(), boost).rows
    if split.freedom < 1:
        return whitener
    size, weighted = found.means.shape[1], split.interaction * np.sqrt(found.counts)[:, None]
    left, singular, _ = np.linalg.svd(weighted @ whitener.T, full_matrices=False)
    noise_edge = (np.sqrt(size) + np.sqrt(split.freedom)) * np.sqrt(1 + size / freedom)
    excess = 1 - noise_edge / np.maximum(singular, noise_edge)
    noise = weighted - (left * excess) @ (left.T @ weighted)
    noise[:, within.diagonal() == 0] = 0  # a feature without noise within the cells has none between them
    scatter, total = within.plus(noise), freedom + split.freedom
    return shrunk_whitening(scatter.times(1 / total), total, found.inverse_scale(), boost).rows


def _shrink(effects: Array, counts: Array, freedom: int, n_features: int) -> Array:
    """James–Stein shrinkage of whitened effects (m, d), along each principal direction.

    Pure noise would give each direction a mean square of max(1, d / freedom). A direction keeps the
    share of its mean square above that, and more of it for an effect that has more samples than most.
    """
    if freedom < 1:
        return effects
    _, singular, directions = np.linalg.svd(effects * np.sqrt(counts)[:, None], full_matrices=False)
    signal = np.maximum(singular**2 / max(freedom, n_features) - 1, 0)
    ratio = signal * counts[:, None] / counts[counts > 0].mean()
    return np.asarray((effects @ directions.T * ratio / (ratio + 1)) @ directions)


# Scenes saved by release 1.0 ask for its estimate, which the next two functions give.


def _shrink_effect(effect: Array, classes: Array, cell_counts: Array) -> Array:
    counts = np.bincount(classes, cell_counts, len(effect))
    average = counts @ effect / counts.sum()
    return np.asarray(average + _shrink(effect - average, counts, int(np.count_nonzero(counts)) - 1, effect.shape[1]))


def _first_release_whitener(found: Moments) -> Array:
    """Oracle approximating shrinkage towards the diagonal, raising no eigenvalue past the Marchenko–Pastur bound."""
    freedom, scale = found.freedom, found.inverse_scale()
    size = int(np.count_nonzero(scale))
    if freedom < 1 or size == 0:
        return found.whitener()
    values, vectors = np.linalg.eigh(found.pooled * scale * scale[:, None])
    trace, squares = values.sum(), (values**2).sum()
    scatter = (freedom + 1 - 2 / size) * (squares - trace**2 / size)
    weight = min(1.0, ((1 - 2 / size) * squares + trace**2) / scatter) if scatter > 0 else 1.0
    raised = values + weight * (1 - values)
    if freedom > size:
        raised = np.minimum(raised, values / (1 - np.sqrt(size / freedom)) ** 2)
    return np.asarray((vectors * (np.maximum(raised, FLOOR) * found.unbiasing) ** -0.5).T * scale)
