"""A cache that is bounded in bytes, and that shares work in progress."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from typing import Any, cast
from weakref import WeakValueDictionary

from .jobs import POLL_SECONDS, Job, SharedJob, checkpoint, current_job
from .values import Frozen

Key = tuple[Hashable, ...]  # the first part is the entry's group

# An entry counts as this much more than its arrays. That covers its key and its Python objects, and it bounds
# the number of entries, which the garbage collector walks while every thread waits.
ENTRY_BYTES = 32_000
_WEIGHTLESS = (type(None), int, float, str, Frozen)


def size_of(value: object) -> int:
    """The bytes of the arrays in a value. An object that hides its memory must have `nbytes`."""
    total, seen, waiting = 0, set[int](), [value]
    while waiting:
        part = waiting.pop()
        if isinstance(part, _WEIGHTLESS) or id(part) in seen:
            continue
        seen.add(id(part))
        if hasattr(part, "nbytes"):
            total += part.nbytes
        elif isinstance(part, (list, tuple)):
            waiting += part
        elif hasattr(part, "__dict__"):
            waiting += vars(part).values()
    return total


@dataclass(eq=False)
class _Pending:
    """A value that one thread is computing, and that others may wait for."""

    job: SharedJob | None  # None if the computing thread cannot be cancelled
    finished: threading.Event = field(default_factory=threading.Event)
    value: Any = None  # stays None after an error


class Cache:
    """Keeps the values used last, up to `most_bytes`, of the `most_groups` groups used last. Thread-safe.

    A value that it has dropped, or that was too large to keep, is still found while something else holds it.
    """

    def __init__(self, most_bytes: int, most_groups: int) -> None:
        self.most_bytes, self.most_groups = most_bytes, most_groups
        self.nbytes = 0
        self._lock = threading.Lock()
        self._kept: OrderedDict[Key, tuple[Any, int]] = OrderedDict()
        self._groups: OrderedDict[Hashable, set[Key]] = OrderedDict()
        self._alive: WeakValueDictionary[Key, Any] = WeakValueDictionary()
        self._pending: dict[Key, _Pending] = {}

    def get[T](self, key: Key, compute: Callable[[], T]) -> T:
        """The value for a key, computed by whichever thread asks first. It must not be None."""
        job = current_job()
        while True:
            with self._lock:
                if (value := self._find(key)) is not None:
                    return cast(T, value)
                pending = self._pending.get(key)
                if pending is None:
                    pending = self._pending[key] = _Pending(SharedJob(job) if job else None)
                    break
                if pending.job:
                    pending.job.members.append(job or Job())
            while not pending.finished.wait(POLL_SECONDS):
                checkpoint()
            if pending.value is not None:
                return cast(T, pending.value)
        try:
            with pending.job.running() if pending.job else nullcontext():
                pending.value = value = compute()
            self.keep(key, value)
            return value
        finally:
            with self._lock:
                del self._pending[key]
            pending.finished.set()

    def find(self, key: Key) -> Any:
        """The value for a key, or None."""
        with self._lock:
            return self._find(key)

    def _find(self, key: Key) -> Any:
        if key not in self._kept:
            return self._alive.get(key)
        self._kept.move_to_end(key)
        self._groups.move_to_end(key[0])
        return self._kept[key][0]

    def keep(self, key: Key, value: object) -> None:
        size = size_of(value) + ENTRY_BYTES
        with self._lock:
            with suppress(TypeError):  # lists and tuples take no weak reference
                self._alive[key] = value
            if size > self.most_bytes or key in self._kept:
                return
            self._kept[key] = value, size
            self.nbytes += size
            self._groups.setdefault(key[0], set()).add(key)
            self._groups.move_to_end(key[0])
            if len(self._groups) > self.most_groups:
                for old in self._groups.popitem(last=False)[1]:
                    self.nbytes -= self._kept.pop(old)[1]
            while self.nbytes > self.most_bytes:
                old, (_, old_size) = self._kept.popitem(last=False)
                self._groups[old[0]].remove(old)
                self.nbytes -= old_size


@dataclass(frozen=True)
class Scope:
    """The part of a cache whose keys begin with `prefix`. Without a cache, it keeps nothing."""

    cache: Cache | None = None
    prefix: Key = ()

    def within(self, *names: Hashable) -> Scope:
        if self.cache is None:
            return self
        return Scope(self.cache, (*self.prefix, *names))

    def get[T](self, key: Hashable, compute: Callable[[], T]) -> T:
        if self.cache is None:
            return compute()
        return self.cache.get((*self.prefix, key), compute)

    def find(self, key: Hashable) -> Any:
        return self.cache.find((*self.prefix, key)) if self.cache else None

    def keep(self, key: Hashable, value: object) -> None:
        if self.cache:
            self.cache.keep((*self.prefix, key), value)


UNCACHED = Scope()
