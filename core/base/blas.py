"""Keeping BLAS to one thread, on small jobs and on those that we share among the cores ourselves.

numpy and SciPy each bring a pool of threads, which spin between calls, and so take the cores from each other.
"""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache
from threading import Lock
from typing import Any

MANY_VALUES = 1_000_000  # in a table, for more threads to pay
_LIMITING = Lock()


@cache
def _pools(with_scipy: bool) -> Any:
    """Searching the loaded libraries takes milliseconds, so it is done again only once SciPy's has come."""
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def one_blas_thread_if(wanted: bool) -> AbstractContextManager[None]:
    return _one_blas_thread() if wanted else nullcontext()


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """The limit holds for the whole process, so only the first thread to ask sets it and puts it back."""
    if not _LIMITING.acquire(blocking=False):
        yield
        return
    try:
        with _pools("scipy.linalg" in sys.modules).limit(limits=1):
            yield
    finally:
        _LIMITING.release()
