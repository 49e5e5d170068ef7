"""Immutable, hashable containers for the parts of a scene that Python's own types do not cover."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..logspace import Array


class Block:
    """A read-only array that compares by value."""

    dtype = "<f8"

    def __init__(self, values: ArrayLike) -> None:
        self.array: Array = np.array(values, dtype=self.dtype, order="C")
        self.array.flags.writeable = False
        flat = self.array.ravel()
        self._hash = hash((self.array.shape, (flat[:: len(flat) // 64 + 1] + 0).tobytes()))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Block) or self._hash != other._hash:
            return False
        return self is other or np.array_equal(self.array, other.array, equal_nan=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.array,)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.array!r})"

    @cached_property
    def largest(self) -> float:
        """The greatest magnitude, gaps aside."""
        return float(np.fmax.reduce(np.abs(self.array), axis=None, initial=0))

    @cached_property
    def column_means(self) -> Array:
        known = np.maximum((~np.isnan(self.array)).sum(axis=0), 1)
        return np.asarray(np.nansum(self.array, axis=0) / known)


class IntBlock(Block):
    dtype = "<i4"

    @cached_property
    def row_counts(self) -> dict[tuple[int, ...], int]:
        """How often each distinct row occurs."""
        key = np.zeros(len(self.array), np.int64)
        for column in self.array.T:
            distinct = np.unique(column)
            key = key * len(distinct) + distinct.searchsorted(column)
        _, first, counts = np.unique(key, return_index=True, return_counts=True)
        return dict(zip(map(tuple, self.array[first].tolist()), counts.tolist()))


class Params(Mapping[str, Any]):
    """A read-only dictionary. `params | {...}` gives a changed copy."""

    def __init__(self, values: Mapping[str, Any] | None = None) -> None:
        self._values = dict(values or {})

    def __getitem__(self, name: str) -> Any:
        return self._values[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values.items()))

    def __eq__(self, other: object) -> bool:
        return self._values == (other._values if isinstance(other, Params) else other)

    def __or__(self, changes: Mapping[str, Any]) -> "Params":
        return Params({**self._values, **changes})

    def __repr__(self) -> str:
        return f"Params({self._values!r})"
