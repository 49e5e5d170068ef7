"""The chain run round by round from a blank guess, instead of solved."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from ...base.arrays import Array
from .stationary import LOGS, PLAIN, SAFE, Numbers, at_points

# Given a number system and which points to take: the guesses (m, n) of round 0, 1, 2 and so on.
Guesses = Callable[[Numbers, Any], Iterator[Array]]


def blank_guess(size: int, n: int, numbers: Numbers) -> Array:
    return np.full((size, n), numbers.of(1 / size))


def trading(f: Array, g: Array) -> Guesses:
    """p ← Pq and q ← Qp together, from log scores f[c, s, n] and g[s, c, n]. A guess is p on top of q."""

    def guesses(numbers: Numbers, points: Any) -> Iterator[Array]:
        to_p, to_q = numbers.rows(at_points(f, points)), numbers.rows(at_points(g, points))
        p, q = (blank_guess(len(table), table.shape[2], numbers) for table in (to_q, to_p))
        while True:
            yield np.concatenate([p, q])
            p, q = numbers.step(q, to_p), numbers.step(p, to_q)

    return guesses


def after_rounds(guesses: Guesses, rounds: int) -> Array:
    """The logarithms of one round's guess. Only the points where something underflowed are run on logarithms."""

    def reached(numbers: Numbers, points: Any) -> Array:
        return deque(islice(guesses(numbers, points), rounds + 1), maxlen=1)[0]

    with np.errstate(all="ignore"):
        result = reached(PLAIN, slice(None))
        unsafe = np.flatnonzero(~(result.min(axis=0) > SAFE))
        np.log(result, out=result)
    if len(unsafe):
        result[:, unsafe] = reached(LOGS, unsafe)
    return result
