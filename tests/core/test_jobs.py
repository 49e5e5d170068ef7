"""Sharing work among the cores."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from classifuse.core.base import jobs


def blas_threads(part=None):
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_blas_keeps_to_one_thread_only_while_helpers_share_the_work(monkeypatch):
    monkeypatch.setattr(jobs, "CORES", 2)
    with threadpool_limits(2):
        if blas_threads() != {2}:
            pytest.skip("this BLAS has no threads to limit")
        assert jobs.in_chunks(blas_threads, 8, 1) == [{1}] * 8
        assert jobs.in_chunks(blas_threads, 8, 1, alone=True) == [{2}] * 8
        assert blas_threads() == {2}
