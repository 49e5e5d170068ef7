"""Keeping BLAS to one thread, for small products while the other cores have work of their own."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from threading import Lock
from typing import Any

_LIMITING = Lock()


@cache
def _pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so only the first thread to ask sets it and puts it back."""
    if not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _pools().limit(limits=1):
            yield
    finally:
        _LIMITING.release()
