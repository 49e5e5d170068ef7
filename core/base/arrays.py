"""The type of every array, and ways to pick from one."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@lru_cache(maxsize=4)
def fair_sample(total: int, count: int) -> Array:
    """The rising positions of at most `count` rows, always the same ones."""
    if count >= total:
        return np.arange(total)
    return np.sort(np.random.default_rng(0).choice(total, count, replace=False))


@lru_cache(maxsize=256)
def as_index(positions: tuple[int, ...]) -> slice | Array:
    """A slice if they are consecutive, so that picking them copies nothing."""
    if positions and positions == tuple(range(positions[0], positions[0] + len(positions))):
        return slice(positions[0], positions[0] + len(positions))
    return np.array(positions, np.intp)
