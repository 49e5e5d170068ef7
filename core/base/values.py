"""Immutable, hashable values: the base of every record, and a dictionary to go in one."""

from collections.abc import Iterator, Mapping
from typing import Any

from msgspec import Struct


class Frozen(Struct, frozen=True, forbid_unknown_fields=True, cache_hash=True):
    """A record that compares by value. `msgspec.structs.replace` gives a changed copy."""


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

    def __or__(self, changes: Mapping[str, Any]) -> Params:
        return Params({**self._values, **changes})

    def __repr__(self) -> str:
        return repr(self._values)
