"""Immutable, hashable values: the base of every record, and a dictionary to go in one."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Generic, TypeVar, cast

from msgspec import Struct

T = TypeVar("T")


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

    def __or__(self, changes: Mapping[str, Any]) -> "Params":
        return Params({**self._values, **changes})

    def __repr__(self) -> str:
        return repr(self._values)


class lazy(Generic[T]):
    """`functools.cached_property`, without the lock by which Python 3.11 lets only one thread compute at a time."""

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute, self.__doc__ = compute, compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> T:
        if instance is None:
            return cast(T, self)
        value = vars(instance)[self.compute.__name__] = self.compute(instance)
        return value
