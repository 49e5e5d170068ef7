"""Roughly what a classifier costs to fit and to test on a two-core laptop, from the shape of its rows alone.

The figures only need to tell seconds from many minutes, and megabytes from gigabytes.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

from ..specification import Choice
from .gaussian import full_covariance_bytes
from .kernel import MOST_KERNEL_ROWS, TRIAL_ROWS, n_landmarks

MULTIPLY = 2e-11  # seconds for one multiplication in a large matrix product
EIGEN = 1.5e-10  # seconds for a symmetric eigenproblem, for each unit of its size cubed


@dataclass(frozen=True)
class Effort:
    seconds: float = 0.0
    memory: float = 0.0  # bytes

    def __add__(self, other: Effort) -> Effort:
        return Effort(self.seconds + other.seconds, self.memory + other.memory)

    def repeated(self, times: float) -> Effort:
        return Effort(self.seconds * times, self.memory)


def _pooled(n: int, d: int, k: int) -> Effort:
    size = min(d, 2 * n)
    return Effort(5e-4 + 1e-8 * n * d + 2 * MULTIPLY * n * d * size + EIGEN * size**3, 32 * d * size)


def _full(n: int, d: int, k: int) -> Effort:
    return Effort(1e-3 + MULTIPLY * n * d**2 * (2 + k / 2) + 2 * EIGEN * k * d**3, full_covariance_bytes(d, k))


def _kernel(n: int, d: int, k: int) -> Effort:
    rows, size = min(n, MOST_KERNEL_ROWS), n_landmarks(n, d)
    values = rows * size * (0.75 if size == n else 2) + n * size / 4
    solving = size**3 * 0.75 if size == n else size**2 * (rows + 4 * size)
    seconds = EIGEN * 3 * min(n, TRIAL_ROWS) ** 3 + values * (4 + 0.3 * d) * 1e-9 + MULTIPLY * solving
    return Effort(seconds, 16 * rows * d)


def _sorting(n: int) -> float:
    return 1.5e-8 * n * math.log2(n + 1)


# By name, from the rows, features and classes, and the classifier's parameters.
_EFFORTS: dict[str, Callable[..., Effort]] = {
    "lda": lambda n, d, k, **_: _pooled(n, d, k),
    "qda": lambda n, d, k, **_: _full(n, d, k),
    "kernel": _kernel,
    "logistic": lambda n, d, k, **_: Effort(0.01 + 3e-8 * n * (d + 10) * k**0.5),
    "knn": lambda n, d, k, /, **_: Effort(n / 4 * min(n * (2 + 0.03 * d), 1000 * 2.0 ** min(d, 30)) * 1e-9),
    "svm": lambda n, d, k, **_: Effort(n**2 * (20 + 0.5 * d) * 1e-9),
    "tree": lambda n, d, k, **_: Effort(_sorting(n) * d),
    "forest": lambda n, d, k, trees, **_: Effort(trees * (1e-3 + _sorting(n) * d**0.5), 20 * trees * n * (k + 8) / 8),
    "boosting": lambda n, d, k, rounds, **_: Effort(rounds * (k if k > 2 else 1) * (1e-3 + d * (2e-5 + 3e-9 * n))),
    "mlp": lambda n, d, k, units, epochs: Effort(epochs * (1e-3 + n * (2e-6 + 3e-10 * d * units))),
}


def classifier_effort(choice: Choice, n_rows: int, n_features: int, n_classes: int) -> Effort:
    """A classifier that is not listed above counts as one pass over its rows."""
    if choice.name not in _EFFORTS:
        return Effort(1e-8 * n_rows * n_features)
    return _EFFORTS[choice.name](n_rows, n_features, n_classes, **choice.params)
