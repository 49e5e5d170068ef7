"""Stationary distributions of many small Markov chains at once, without ever subtracting.

Confident experts make a chain's matrix the identity in floating point, so solving (M − I)p = 0 reads
the answer from digits that are already lost. The elimination of Grassmann, Taksar and Heyman uses
only the entries off the diagonal, and only adds, multiplies and divides. It is written once, and
runs on plain probabilities, then on logarithms for just the points where something underflowed.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...base.arrays import Array
from ...base.logspace import log_add, log_sum, normalise, softmax

SAFE = 1e-280  # underflow moves a flow by about 1e-308, which cannot disturb flows this large


@dataclass(frozen=True)
class Numbers:
    """A way to hold probabilities, and its arithmetic. Points are on the last axis."""

    zero: float
    one: float
    of: Callable[[float], float]  # a probability, held this way
    rows: Callable[[Array], Array]  # (a, b, n) log scores, normalised over b
    accumulate: Callable[[Array, Array], Any]  # add in place
    multiply: np.ufunc
    divide: np.ufunc
    total: Callable[[Array], Array]  # over the first axis
    compose: Callable[[Array, Array], Array]  # (a, b, n) with (b, c, n)

    def step(self, state: Array, moves: Array) -> Array:
        return np.asarray(self.compose(state[None], moves)[0])


def _matrix_products(a: Array, b: Array) -> Array:
    if len(a) < 12:  # for small matrices, a call to BLAS for each point costs more than it saves
        return np.asarray(np.einsum("abn,bcn->acn", a, b))
    return np.asarray(np.matmul(a, b, axes=[(0, 1)] * 3, out=np.empty((len(a), *b.shape[1:]))))


PLAIN = Numbers(
    0.0,
    1.0,
    float,
    lambda scores: softmax(scores, axis=1),
    lambda a, b: np.add(a, b, out=a),
    np.multiply,
    np.divide,
    lambda values: values.sum(axis=0),
    _matrix_products,
)
LOGS = Numbers(
    -np.inf,
    0.0,
    np.log,
    lambda scores: normalise(scores, axis=1),
    lambda a, b: np.copyto(a, log_add(a, b)),
    np.add,
    np.subtract,
    log_sum,
    lambda a, b: np.stack([log_sum(row[:, None] + b) for row in a]),
)


def eliminate(moves: Array, numbers: Numbers) -> tuple[Array, Array]:
    """The stationary distribution (m, n) of chains `moves[from, to]`, which it overwrites.

    Also returns the smallest flow that it relied on. The chains must be irreducible.
    """
    size = len(moves)
    exits = np.empty(moves.shape[1:])
    exits[0] = numbers.one
    for last in range(size - 1, 0, -1):
        out, back = moves[last, :last], moves[:last, last]
        if last < size - 1:  # add the detours through the states that are already gone
            gone = slice(last + 1, size)
            numbers.accumulate(out, numbers.step(moves[last, gone], moves[gone, :last]))
            numbers.accumulate(back, numbers.step(moves[gone, last], moves[:last, gone].swapaxes(0, 1)))
        exits[last] = numbers.total(out)
        numbers.divide(out, exits[last], out=out)
    state = np.empty_like(exits)
    state[0] = numbers.one
    for last in range(1, size):
        arrivals = numbers.step(state[:last], moves[:last, last, None])[0]
        numbers.divide(arrivals, exits[last], out=state[last])
    numbers.divide(state, numbers.total(state), out=state)
    return state, numbers.multiply(state, exits).min(axis=0)


def _eliminate_logs(moves: Array) -> tuple[Array, Array]:
    """Like `eliminate`, for chains that exact zeros may make reducible. Also says which are unique.

    A vanishing chance of restarting anywhere makes every chain irreducible. Its limit is where a
    uniform start ends up, which does not depend on how the states are numbered.
    """
    size = len(moves)
    reach = moves > -np.inf
    if reach.all():
        return eliminate(moves, LOGS)[0], np.ones(moves.shape[2], bool)
    rarest_path = np.where(reach, moves, 0).min(axis=1).sum(axis=0)
    reach[np.arange(size), np.arange(size)] = True
    for via in range(size):
        reach |= reach[:, via, None] & reach[via]
    recurrent = (reach <= reach.transpose(1, 0, 2)).all(axis=1)
    restart = np.where(recurrent.all(axis=0) & reach.all(axis=(0, 1)), -np.inf, 2 * rarest_path - 60)
    state = eliminate(np.maximum(moves, restart), LOGS)[0]
    return normalise(np.where(recurrent, state, -np.inf)), np.asarray(reach.all(axis=0).any(axis=0))


# Given a number system and which points to take, it returns the chains (m, m, n), and optionally
# the moves (m, k, n) by which a second distribution follows from the stationary one.
Chains = Callable[[Numbers, Any], tuple[Array, Array | None]]


def stationary(chains: Chains) -> tuple[Array, Array]:
    """Log-probabilities (m + k, n) of the stationary and the following distribution, and uniqueness (n,)."""

    def with_follower(state: Array, onward: Array | None, numbers: Numbers) -> Array:
        return state if onward is None else np.concatenate([state, numbers.step(state, onward)])

    with np.errstate(all="ignore"):
        moves, onward = chains(PLAIN, slice(None))
        state, weakest = eliminate(moves, PLAIN)
        result = with_follower(state, onward, PLAIN)
        safe = np.minimum(weakest, result.min(axis=0)) > SAFE
        np.log(result, out=result)
    unique = np.ones(len(safe), bool)
    if not safe.all():
        points = np.flatnonzero(~safe)
        moves, onward = chains(LOGS, points)
        state, unique[points] = _eliminate_logs(moves)
        result[:, points] = with_follower(state, onward, LOGS)
    return result, unique


def at_points(values: Array, points: Any) -> Array:
    """`values[..., points]`, keeping the points contiguous."""
    return values if isinstance(points, slice) else values.take(points, axis=-1)
