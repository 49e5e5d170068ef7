"""The large probabilities of an equilibrium, which are all that a decision needs.

With many classes the far ones underflow at nearly every point, and running the whole chain on logarithms takes
several times as long. So each probability is raised to a floor instead. If every class can soon reach the likeliest,
that moves the equilibrium by less than floor × classes × steps / chance, which is far below rounding.
"""

import numpy as np

from ...base.arrays import Array
from .stationary import PLAIN, eliminate

LOG_FLOOR = -92.0  # 10⁻⁴⁰
STEPS = 6
LEAST_CHANCE = 1e-18


def _floored(scores: Array) -> Array:
    shares = scores - scores.max(axis=1, keepdims=True)
    np.exp(np.maximum(shares, LOG_FLOOR, out=shares), out=shares)
    shares *= 1 / shares.sum(axis=1, keepdims=True)
    return np.asarray(shares)


class LeadingEquilibrium:
    """From log scores f[c, s, n] and g[s, c, n]. Where it is not `sure`, the chain must be solved exactly."""

    def __init__(self, f: Array, g: Array) -> None:
        self.to_p, self.to_q = _floored(f), _floored(g)
        moves = PLAIN.compose(self.to_q, self.to_p)
        self.p = eliminate(moves.copy(), PLAIN)[0]
        self.q = PLAIN.step(self.p, self.to_q)

        likeliest = self.p.argmax(axis=0), np.arange(self.p.shape[1])
        chance = np.zeros(self.p.shape)  # of reaching it, from each class
        for _ in range(STEPS):
            chance[likeliest] = 1
            chance = np.einsum("abn,bn->an", moves, chance)
        self.sure: Array = np.asarray(chance.min(axis=0) > LEAST_CHANCE)

    def joint(self, s: Array, c: Array) -> Array:
        """(cells, n) the mean of f·q and g·p."""
        return np.asarray((self.to_p[c, s] * self.q[c] + self.to_q[s, c] * self.p[s]) / 2)
