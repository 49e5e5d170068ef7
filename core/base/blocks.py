"""Read-only arrays that compare by value. An edited copy shares the rows that did not change."""

import os
import weakref
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array

PIECE_BYTES = 1 << 19


@dataclass(frozen=True, eq=False)
class Piece:
    """Consecutive rows, which remember their statistics for every block that shares them. Gaps do not count."""

    rows: Array

    @cached_property
    def largest(self) -> float:
        return float(np.fmax.reduce(np.abs(self.rows), axis=None, initial=0))

    @cached_property
    def ranges(self) -> Array:
        columns = np.ascontiguousarray(self.rows.T)
        return np.stack([np.fmin.reduce(columns, axis=1), np.fmax.reduce(columns, axis=1)])

    @cached_property
    def sums_and_counts(self) -> Array:
        sums = np.einsum("nd->d", self.rows)
        if not np.isnan(sums).any():
            return np.stack([sums, np.full(len(sums), len(self.rows))])
        return np.stack([np.nansum(self.rows, axis=0), (~np.isnan(self.rows)).sum(axis=0)])

    @cached_property
    def row_counts(self) -> Counter[tuple[int, ...]]:
        if self.rows.shape[1] == 1:
            values, counts = np.unique(self.rows, return_counts=True)
            return Counter(dict(zip(zip(values.tolist()), counts.tolist())))
        key = np.zeros(len(self.rows), np.int64)
        for column in self.rows.T:
            distinct = np.unique(column)
            if key.max(initial=0) > 1 << 40:  # renumber, or many columns would overflow
                key = np.unique(key, return_inverse=True)[1]
            key = key * len(distinct) + distinct.searchsorted(column)
        _, first, counts = np.unique(key, return_index=True, return_counts=True)
        return Counter(dict(zip(map(tuple, self.rows[first].tolist()), counts.tolist())))


def _split(rows: Array) -> list[Piece]:
    if rows.nbytes <= PIECE_BYTES:
        return [Piece(rows)]
    step = PIECE_BYTES // rows[0].nbytes + 1
    return [Piece(rows[start : start + step]) for start in range(0, len(rows), step)]


class Block:
    """An array of floats, held in pieces.

    An edit copies only the pieces that it touches, so a long undo history of a large table stays small.
    """

    dtype = "<f8"
    # An edited block stays joined into one array for as long as something uses that. This is one such use.
    _latest_joined: ClassVar[deque[Array]] = deque(maxlen=1)

    def __init__(self, values: ArrayLike) -> None:
        whole = np.array(values, dtype=self.dtype, order="C", ndmin=1)
        whole.flags.writeable = False
        self._hold(_split(whole), whole)

    def _hold(self, pieces: Sequence[Piece], whole: Array | None) -> None:
        self.pieces, self._whole = tuple(pieces), whole
        self.shape: tuple[int, ...] = (sum(len(piece.rows) for piece in pieces), *pieces[0].rows.shape[1:])
        self.serial = os.urandom(12)  # names these values without holding on to them
        self._joined: weakref.ref[Array] | None = None

    def _edited(self, pieces: Sequence[Piece]) -> Self:
        filled = [piece for piece in pieces if len(piece.rows)] or pieces[:1]
        if len(filled) == 1:
            return type(self)(filled[0].rows)
        block = object.__new__(type(self))
        block._hold(filled, None)
        return block

    @property
    def array(self) -> Array:
        if self._whole is not None:
            return self._whole
        joined = self._joined() if self._joined else None
        if joined is None:
            joined = np.concatenate([piece.rows for piece in self.pieces])
            joined.flags.writeable = False
            self._joined = weakref.ref(joined)
            self._latest_joined.append(joined)
        return joined

    def _spans(self) -> Iterator[tuple[slice, Piece]]:
        start = 0
        for piece in self.pieces:
            yield slice(start, start + len(piece.rows)), piece
            start += len(piece.rows)

    def keeping(self, keep: Array) -> Self:
        """Only the rows where a mask is true."""
        return self._edited(
            [piece if keep[span].all() else Piece(piece.rows[keep[span]]) for span, piece in self._spans()]
        )

    def changing(self, rows: Array, change: Callable[[Array, Array], Array]) -> Self:
        """With `change` applied to the rows at some positions. It gets a few at a time, and their positions."""
        pieces, rows = [], np.sort(rows)
        for span, piece in self._spans():
            inside = rows[slice(*rows.searchsorted([span.start, span.stop]))] - span.start
            if len(inside):
                changed = piece.rows.copy()
                changed[inside] = change(changed[inside], inside + span.start)
                piece = Piece(changed)
            pieces.append(piece)
        return self._edited(pieces)

    def extended(self, rows: ArrayLike) -> Self:
        last = np.concatenate([self.pieces[-1].rows, np.asarray(rows, self.dtype)])
        return self._edited([*self.pieces[:-1], *_split(last)])

    def __hash__(self) -> int:
        return hash((self.shape, (self.pieces[0].rows[:1].ravel()[:8] + 0).tobytes()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Block) or self.shape != other.shape:
            return False
        pairs = [(ours.rows, theirs.rows) for ours, theirs in zip(self.pieces, other.pieces) if ours is not theirs]
        if any(len(ours) != len(theirs) for ours, theirs in pairs):
            pairs = [(self.array, other.array)]
        return all(np.array_equal(ours, theirs, equal_nan=True) for ours, theirs in pairs)

    def __getstate__(self) -> dict[str, Any]:
        return {"array": self.array, "serial": self.serial}

    def __setstate__(self, state: dict[str, Any]) -> None:
        whole = state["array"]
        whole.flags.writeable = False
        self._hold(_split(whole), whole)
        self.serial = state["serial"]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.array!r})"

    @cached_property
    def largest(self) -> float:
        """The greatest magnitude, gaps aside."""
        return max(piece.largest for piece in self.pieces)

    @cached_property
    def column_ranges(self) -> Array:
        """(2, columns): the least and the greatest value, gaps aside."""
        ends = np.vstack([piece.ranges for piece in self.pieces])
        return np.stack([np.fmin.reduce(ends), np.fmax.reduce(ends)])

    @cached_property
    def column_means(self) -> Array:
        """Gaps aside. A column without values gets 0."""
        sums, counts = np.sum([piece.sums_and_counts for piece in self.pieces], axis=0)
        return np.asarray(sums / np.maximum(counts, 1))


class TextBlock(Block):
    """One text for each row, as its UTF-8 bytes padded with zeros."""

    dtype = "u1"
    _latest_joined: ClassVar[deque[Array]] = deque(maxlen=1)


class IntBlock(Block):
    dtype = "<i4"
    _latest_joined: ClassVar[deque[Array]] = deque(maxlen=4)

    @cached_property
    def row_counts(self) -> Counter[tuple[int, ...]]:
        """How often each distinct row occurs."""
        return sum((piece.row_counts for piece in self.pieces), Counter())
