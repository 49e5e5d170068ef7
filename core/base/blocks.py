"""Read-only arrays that compare by value. An edited copy shares the rows that did not change."""

import os
import weakref
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Array

PIECE_BYTES = 1 << 19


class Block:
    """An array of floats, held as pieces of consecutive rows.

    An edit copies only the pieces that it touches, so a long undo history of a large table stays small.
    """

    dtype = "<f8"
    # An edited block stays joined into one array for as long as something uses that. This is one such use.
    _latest_joined: ClassVar[deque[Array]] = deque(maxlen=1)

    def __init__(self, values: ArrayLike) -> None:
        whole = np.array(values, dtype=self.dtype, order="C", ndmin=1)
        whole.flags.writeable = False
        self._whole: Array | None = whole
        self._hold(self._split(whole))

    @staticmethod
    def _split(rows: Array) -> list[Array]:
        if rows.nbytes <= PIECE_BYTES:
            return [rows]
        step = PIECE_BYTES // rows[0].nbytes + 1
        return [rows[start : start + step] for start in range(0, len(rows), step)]

    def _hold(self, pieces: Sequence[Array]) -> None:
        self.pieces = tuple(pieces)
        self.shape: tuple[int, ...] = (sum(map(len, pieces)), *pieces[0].shape[1:])
        self.serial = os.urandom(12)  # names these values without holding on to them
        self._joined: weakref.ref[Array] | None = None

    def _edited(self, pieces: Sequence[Array]) -> Self:
        filled = [piece for piece in pieces if len(piece)] or pieces[:1]
        if len(filled) == 1:
            return type(self)(filled[0])
        block = object.__new__(type(self))
        block._whole = None
        block._hold(filled)
        return block

    @property
    def array(self) -> Array:
        if self._whole is not None:
            return self._whole
        joined = self._joined() if self._joined else None
        if joined is None:
            joined = np.concatenate(self.pieces)
            joined.flags.writeable = False
            self._joined = weakref.ref(joined)
            self._latest_joined.append(joined)
        return joined

    def _spans(self) -> Iterator[tuple[slice, Array]]:
        start = 0
        for piece in self.pieces:
            yield slice(start, start + len(piece)), piece
            start += len(piece)

    def keeping(self, keep: Array) -> Self:
        """Only the rows where a mask is true."""
        return self._edited([piece if keep[span].all() else piece[keep[span]] for span, piece in self._spans()])

    def changing(self, rows: Array, change: Callable[[Array], Array]) -> Self:
        """With `change` applied to the rows at some positions. It may be given them a few at a time."""
        pieces, rows = [], np.sort(rows)
        for span, piece in self._spans():
            inside = rows[slice(*rows.searchsorted([span.start, span.stop]))] - span.start
            if len(inside):
                piece = piece.copy()
                piece[inside] = change(piece[inside])
            pieces.append(piece)
        return self._edited(pieces)

    def extended(self, rows: ArrayLike) -> Self:
        last = np.concatenate([self.pieces[-1], np.asarray(rows, self.dtype)])
        return self._edited([*self.pieces[:-1], *self._split(last)])

    def __hash__(self) -> int:
        return hash((self.shape, (self.pieces[0][:1].ravel()[:8] + 0).tobytes()))

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Block) or self.shape != other.shape:
            return False
        ours, theirs = self.pieces, other.pieces
        if list(map(len, ours)) != list(map(len, theirs)):
            ours, theirs = (self.array,), (other.array,)
        return all(a is b or np.array_equal(a, b, equal_nan=True) for a, b in zip(ours, theirs))

    def __getstate__(self) -> dict[str, Any]:
        return {"array": self.array, "serial": self.serial}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._whole = whole = state["array"]
        whole.flags.writeable = False
        self._hold(self._split(whole))
        self.serial = state["serial"]

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.array!r})"

    @cached_property
    def largest(self) -> float:
        """The greatest magnitude, gaps aside."""
        return max(float(np.fmax.reduce(np.abs(piece), axis=None, initial=0)) for piece in self.pieces)

    @cached_property
    def column_ranges(self) -> Array:
        """(2, columns): the least and the greatest value, gaps aside."""
        lowest = np.fmin.reduce([np.fmin.reduce(piece) for piece in self.pieces])
        return np.stack([lowest, np.fmax.reduce([np.fmax.reduce(piece) for piece in self.pieces])])

    @cached_property
    def column_means(self) -> Array:
        """Gaps aside. A column without values gets 0."""
        total, known = np.zeros(self.shape[1:]), np.zeros(self.shape[1:])
        for piece in self.pieces:
            gaps = np.isnan(piece)
            if gaps.any():
                piece = np.where(gaps, 0, piece)
                known -= gaps.sum(axis=0)
            total += np.einsum("nd->d", piece)
            known += len(piece)
        return total / np.maximum(known, 1)


class IntBlock(Block):
    dtype = "<i4"
    _latest_joined: ClassVar[deque[Array]] = deque(maxlen=4)

    @cached_property
    def row_counts(self) -> dict[tuple[int, ...], int]:
        """How often each distinct row occurs."""
        rows = self.array
        key = np.zeros(len(rows), np.int64)
        for column in rows.T:
            distinct = np.unique(column)
            key = key * len(distinct) + distinct.searchsorted(column)
        _, first, counts = np.unique(key, return_index=True, return_counts=True)
        return dict(zip(map(tuple, rows[first].tolist()), counts.tolist()))
