"""Spoiling a view's posteriors on purpose, to show how each rule bears it."""

import numpy as np

from ...base.arrays import Array
from ...base.logspace import normalise, softmax
from ..data import Data
from ..query import Query
from ..specification import View

LEAST_POSTERIOR = 1e-3  # a noisy one is raised to this before they are normalised, and so never vetoes outright
WAVES = 12
FREQUENCY = 3.0  # in radians for each standard deviation of the features


def _centre_and_spread(data: Data) -> tuple[Array, Array]:
    centre = np.average(data.x, axis=0, weights=data.counts)
    squares = (data.x - centre) ** 2
    if data.covariances is not None:
        squares += data.covariances.diagonal(axis1=1, axis2=2)
    spread = np.sqrt(np.average(squares, axis=0, weights=data.counts))
    return centre, np.where(spread > 0, spread, np.inf)


class Distortion:
    """Overconfidence raises the posteriors to a power. Noise is then added to each, and they are clipped.

    The noise is the estimation error of Kittler, Hatef, Duin and Matas, *On Combining Classifiers*. Here it is a sum of
    waves over the view's features, seeded by the view's id, so that regions stay regions and results repeat.
    """

    def __init__(self, view: View, data: Data) -> None:
        """`data` has the view's features only."""
        self.overconfidence, self.noise = view.overconfidence, view.noise
        self.absent = data.priors() == 0
        random, size = np.random.RandomState(view.id % 2**32), data.x.shape[1]
        self.centre, spread = _centre_and_spread(data)
        self.frequencies = random.standard_normal((WAVES, size)) * FREQUENCY / np.sqrt(size) / spread
        self.phases = random.uniform(0, 2 * np.pi, WAVES)
        amplitudes = random.standard_normal((data.sizes[0], WAVES))
        self.amplitudes = np.sqrt(2) * amplitudes / np.linalg.norm(amplitudes, axis=1, keepdims=True)  # variance 1

    def __call__(self, scores: Array, query: Query) -> Array:
        """From log scores (classes, n) at points in the view's features."""
        scores = self.overconfidence * scores
        if not self.noise:
            return scores
        errors = self.amplitudes @ np.cos(query.linear(self.frequencies, self.centre, self.phases))
        noisy = np.log(np.maximum(softmax(scores) + self.noise * errors, LEAST_POSTERIOR))
        noisy[self.absent] = -np.inf
        return normalise(noisy)
